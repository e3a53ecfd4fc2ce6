"""The main window: it makes the parts, and lays them out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QImageReader
from PySide6.QtWidgets import (
    QAbstractButton,
    QDockWidget,
    QMainWindow,
    QMenu,
    QSizePolicy,
    QSplitter,
    QTabWidget,
    QWidget,
)

from studio import NAME, data, storage, theme, widgets
from studio.canvas import overlays
from studio.canvas.drawing import Drawing
from studio.canvas.field import FieldLayer
from studio.canvas.picking import Snapping
from studio.canvas.view import SectionView
from studio.commands.base import command
from studio.commands.edits import EditCommands
from studio.commands.exports import ExportCommands
from studio.commands.files import FileCommands
from studio.commands.help import HelpCommands
from studio.commands.solving import SolveCommands
from studio.commands.tools import ToolCommands
from studio.commands.views import ViewCommands
from studio.document import Document, blank
from studio.panels import curves, settings
from studio.panels.material import MaterialPage
from studio.panels.problems import ProblemList
from studio.panels.properties import Properties
from studio.panels.tree import ModelTree
from studio.plots.along import FaultStressPanel, ProbePanel
from studio.plots.base import Strip
from studio.plots.loss import LossPlot
from studio.plots.profile import ProfilePlot
from studio.recovery import Recovery
from studio.results import Results
from studio.sketcher import Sketcher
from studio.status import StatusBar
from studio.toolbar import tool_bar
from studio.worker import close_workers

_Area = Qt.DockWidgetArea
_MENUS = ("&File", "&Edit", "&View", "&Model", "&Data", "&Solve", "E&xamples", "&Help")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.document = Document(self)
        self.results = Results(self.document, self)
        self.sketcher = Sketcher(self.document, self)
        self.recovery = Recovery(self.document, self)
        self.snapping = Snapping()
        self._docks: dict[QWidget, QDockWidget] = {}
        self._make_views()
        self._make_panels()
        self._make_commands()
        self._lay_out()
        self._dock_panels()
        self.problems.counted.connect(self._count_problems)
        theme.notifier().changed.connect(self._restyle)
        self.document.changed.connect(self._retitle)
        self.document.history.cleanChanged.connect(self._retitle)
        self.document.noted.connect(self.say)
        self.setAcceptDrops(True)
        data.install(self)
        self._restyle()
        self._first_layout = self.saveState()
        self._restore_layout()
        self.document.open(blank())

    def _make_views(self) -> None:
        document, results = self.document, self.results
        self.section, self.profile = SectionView(), ProfilePlot(document, results)
        self.section.share_x(self.profile)
        self.field = FieldLayer(self.section, self.sketcher, results)
        self.mesh = overlays.MeshLayer(self.section, results)
        self.backdrop = overlays.BackdropLayer(self.section, document)
        self.drawing = Drawing(document, self.sketcher)
        self.section.layers = [
            self.field.paint,
            self.mesh.paint,
            self.drawing.paint_sky,
            self.backdrop.paint,
            partial(overlays.paint_grid, self.snapping),
            self.drawing.paint,
            partial(overlays.paint_exaggeration, self.section),
        ]
        self.status = StatusBar(document, self.sketcher, results, self.field)
        self.tasks = self.status.tasks
        self.hint = widgets.ElidedLabel(colour="muted")
        self.section.hovered.connect(self.status.read_out)
        document.changed.connect(self.section.redraw)
        for signal in (document.selected, self.sketcher.changed):
            signal.connect(self.section.redraw)

    def _make_panels(self) -> None:
        document, results = self.document, self.results
        self.tree, self.properties = ModelTree(document, self.sketcher), Properties(document)
        self.loss, self.problems = (
            LossPlot(results),
            ProblemList(document, self.sketcher, self.section),
        )
        self.probe, self.fault_stress = (
            ProbePanel(document, results),
            FaultStressPanel(document, results),
        )
        self.properties.finished.connect(self.section.setFocus)  # where letters choose tools
        pages: dict[str, Callable[[Document], QWidget]] = {
            "": partial(settings.ModelPage, tasks=self.tasks),
            "ground": curves.GroundPage,
            "faults": curves.FaultPage,
            "boundaries": curves.BoundaryPage,
            "strokes": curves.StrokePage,
            "materials": MaterialPage,
            "solver": settings.SolverPage,
            "backdrop": partial(
                settings.BackdropPage, scale=lambda: self.tools.use(self.tools.scale)
            ),
        }
        for table, page in pages.items():
            self.properties.register(table, partial(page, document))

    def _make_commands(self) -> None:
        self.menus: dict[str, QMenu] = {
            n.replace("&", ""): self.menuBar().addMenu(n) for n in _MENUS
        }
        self.data_menu = self.menus["Data"]
        self.files = FileCommands(self, self.menus["File"])
        self.exports = ExportCommands(self, self.menus["File"])
        self.menus["File"].addSeparator()
        command(self.menus["File"], "&Quit", self.close, "Ctrl+Q")
        self.tools = ToolCommands(self, self.menus["Model"])
        self.edits = EditCommands(self, self.menus["Edit"])
        self.views = ViewCommands(self, self.menus["View"])
        self.solving = SolveCommands(self, self.menus["Solve"])
        self.help = HelpCommands(self, self.menus["Help"])
        self.section.layers.append(self.tools.probe.paint_line)
        self.tools.rest()

    def _lay_out(self) -> None:
        self._plots = QSplitter(Qt.Orientation.Vertical)
        self._plots.setChildrenCollapsible(False)
        for plot, share in ((self.profile, 2), (self.section, 4)):
            self._plots.addWidget(plot)
            self._plots.setStretchFactor(self._plots.indexOf(plot), share)
        self._plots.setSizes([200, 400])
        self._plots.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.hint.setContentsMargins(8, 3, 8, 3)
        self.setCentralWidget(widgets.column(self.views.bar(), self._plots, self.hint, spacing=0))
        self.setStatusBar(self.status)
        self.addToolBar(tool_bar(self))
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def _dock_panels(self) -> None:
        self.setTabPosition(_Area.AllDockWidgetAreas, QTabWidget.TabPosition.South)
        self.addDockWidget(_Area.LeftDockWidgetArea, self._dock("Model", self.tree))
        upper, lower = self._dock("Properties", self.properties), self._dock("Loss", self.loss)
        self.addDockWidget(_Area.RightDockWidgetArea, upper)
        self.addDockWidget(_Area.RightDockWidgetArea, lower)
        tabs = {"Problems": self.problems, "Probe": self.probe, "Stress": self.fault_stress}
        for title, widget in tabs.items():
            self.tabifyDockWidget(lower, self._dock(title, widget))
        lower.raise_()
        for panel in (self.probe, self.fault_stress):
            self._docks[panel].visibilityChanged.connect(panel.set_shown)
            self._docks[panel].visibilityChanged.connect(self.section.redraw)
        self.resizeDocks([upper, lower], [400, 230], Qt.Orientation.Vertical)
        self.resizeDocks([self._docks[self.tree], upper], [165, 300], Qt.Orientation.Horizontal)

    def _count_problems(self, count: int) -> None:
        """Problems come to the front as they arise, and give way again once they are mended."""
        dock, model = self._docks[self.problems], self.document.model
        dock.setWindowTitle(f"Problems ({count})" if count else "Problems")
        if count and (model.faults or model.boundaries):
            dock.raise_()
        elif not dock.visibleRegion().isEmpty():
            self._docks[self.loss].raise_()

    def _dock(self, title: str, widget: QWidget) -> QDockWidget:
        self._docks[widget] = dock = QDockWidget(title, self)
        dock.setObjectName(title)
        dock.setWidget(widget)
        self.views.panels.addAction(dock.toggleViewAction())
        return dock

    def add_panel(self, title: str, widget: QWidget) -> QDockWidget:
        """A panel that shares the place of Properties."""
        dock = self._dock(title, widget)
        self.tabifyDockWidget(self._docks[self.properties], dock)
        self._docks[self.properties].raise_()
        return dock

    def raise_panel(self, widget: QWidget) -> None:
        self._docks[widget].show()
        self._docks[widget].raise_()

    def add_strip(self) -> Strip:
        """A plot between the profile and the section, which shares their x."""
        strip = Strip()
        self.section.share_x(strip)
        self._plots.insertWidget(self._plots.indexOf(self.section), strip)
        self._plots.setSizes([200, *[80] * (self._plots.count() - 2), 400])
        return strip

    def say(self, text: str) -> None:
        self.status.showMessage(text, 3000 + 50 * len(text))

    def remember(self, key: str, action: QAction) -> None:
        """Keep whether a command is checked from one run to the next."""
        if storage.settings().value(key, action.isChecked(), bool) != action.isChecked():
            action.trigger()
        action.toggled.connect(lambda on: storage.settings().setValue(key, on))

    def reset_layout(self) -> None:
        self.restoreState(self._first_layout)
        self._plots.setSizes([200, *[80] * (self._plots.count() - 2), 400])

    def _restore_layout(self) -> None:
        room = self.screen().availableSize() - QSize(4, 36)  # for the frame and the title bar
        self.resize(QSize(1360, 820).boundedTo(room))
        kept = storage.settings()
        for key, restore in (
            ("geometry", self.restoreGeometry),
            ("panels", self.restoreState),
            ("plots", self._plots.restoreState),
        ):
            if isinstance(state := kept.value(key), QByteArray):
                restore(state)

    def _restyle(self) -> None:
        self.setStyleSheet(theme.style_sheet())
        for name, icon in (("close", "mdi6.close"), ("float", "mdi6.dock-window")):
            for button in self.findChildren(QAbstractButton, f"qt_dockwidget_{name}button"):
                button.setIcon(theme.icon(icon))  # Fusion's own are black in any theme

    def _retitle(self) -> None:
        self.setWindowTitle(f"{self.document.title.replace('[*]', '')}[*] — {NAME}")
        self.setWindowModified(self.document.modified)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()[:1]):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        """A picture becomes the backdrop, and anything else is opened as a model."""
        path = Path(event.mimeData().urls()[0].toLocalFile())
        picture = not QImageReader.imageFormat(str(path)).isEmpty()
        event.acceptProposedAction()
        # Later, so that the program it was dragged from does not wait on a question.
        QTimer.singleShot(
            0, self, partial(self.tools.load_backdrop if picture else self.files.open, path)
        )

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        kept = storage.settings()
        kept.setValue("geometry", self.saveGeometry())
        kept.setValue("panels", self.saveState())
        kept.setValue("plots", self._plots.saveState())
        self.hide()
        close_workers(self)
        self.recovery.discard()
        self.document.history.blockSignals(True)  # it would signal again as it is destroyed
