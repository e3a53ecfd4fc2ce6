"""The main window: it makes the parts, and lays them out."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QImageReader
from PySide6.QtWidgets import QMainWindow, QSplitter

from solver.editing.timing import evolves
from studio import NAME, storage, theme, widgets
from studio.canvas.area import PlotArea
from studio.commands.base import command
from studio.commands.edits import EditCommands
from studio.commands.exports import ExportCommands
from studio.commands.files import FileCommands
from studio.commands.help import HelpCommands
from studio.commands.solving import SolveCommands
from studio.commands.times import TimeCommands
from studio.commands.tools import ToolCommands
from studio.commands.variants import VariantCommands
from studio.commands.views import ViewCommands
from studio.data.commands import DataCommands
from studio.data.fitting import FitCommands
from studio.data.map_dock import MapDock
from studio.data.overlay import Overlay
from studio.data.page import DataSetPage
from studio.data.panel import FitPanel
from studio.data.priors import FitPage
from studio.data.report import Report
from studio.data.variants import VariantsPanel
from studio.docks import Docks
from studio.document import blank
from studio.panels import curves, settings
from studio.panels.fault_stress import FaultStressPanel
from studio.panels.material import MaterialPage
from studio.panels.problems import ProblemList
from studio.panels.properties import Page, Properties
from studio.panels.receiver import ReceiverBar
from studio.panels.tabs import Tabs
from studio.panels.time import TimePage
from studio.panels.tree import ModelTree
from studio.plots.along import ProbePanel
from studio.plots.loss import LossPlot
from studio.plots.series import SeriesPanel
from studio.status import StatusBar
from studio.toolbar import tool_bar
from studio.worker import close_workers
from studio.workspace import Workspace

_SHARES = [700, 300]  # of the height, for the plots and for an open panel under them
_LAYOUT = 2  # of the panels; a saved arrangement of another layout is passed over
_MENUS = ("&File", "&Edit", "&View", "&Model", "&Data", "&Solve", "E&xamples", "&Help")


class MainWindow(QMainWindow):
    tools: ToolCommands

    def __init__(self) -> None:
        super().__init__()
        self.workspace = workspace = Workspace(self)
        self.document, self.results = workspace.document, workspace.results
        self.area = area = PlotArea(workspace)
        self.section, self.profile, self.field = area.section, area.profile, area.field
        self._make_panels()
        self._make_commands()
        self._lay_out()
        beside = {"Model": self.tree, "Properties": self.properties, "Problems": self.problems}
        self.docks = Docks(self, self.views.panels, {**beside, "Map": self.map})
        self.problems.counted.connect(self._count_problems)
        workspace.revealed.connect(self.raise_panel)
        theme.notifier().changed.connect(self._restyle)
        self.document.changed.connect(self._retitle)
        self.document.history.cleanChanged.connect(self._retitle)
        self.setAcceptDrops(True)
        self._restyle()
        self._restore_layout()
        self.document.open(blank())

    def _make_panels(self) -> None:
        workspace = self.workspace
        self.status, self.overlay = StatusBar(workspace, self.field), Overlay(workspace, self.area)
        self.tree, self.problems = ModelTree(workspace), ProblemList(workspace, self.section)
        self.loss, self.fit = LossPlot(workspace), FitPanel(workspace)
        self.report = Report(workspace)
        self.map = MapDock(workspace, self.overlay)
        self.probe, self.fault_stress = ProbePanel(workspace), FaultStressPanel(workspace)
        self.series = SeriesPanel(workspace)
        pages: dict[str, Callable[[Workspace], Page]] = {
            "": settings.ModelPage,
            "ground": curves.GroundPage,
            "faults": curves.FaultPage,
            "boundaries": curves.BoundaryPage,
            "strokes": curves.StrokePage,
            "materials": MaterialPage,
            "observations": partial(DataSetPage, overlay=self.overlay),
            "fit": FitPage,
            "time": TimePage,
            "solver": settings.SolverPage,
            "backdrop": lambda w: settings.BackdropPage(
                w, partial(self.tools.use, self.tools.scale)
            ),
        }
        self.properties = Properties(workspace, pages)
        self.properties.finished.connect(self.section.setFocus)  # where letters choose tools
        self.section.hovered.connect(self.status.read_out)

    def _make_commands(self) -> None:
        workspace, area = self.workspace, self.area
        self.menus = menus = {n.replace("&", ""): self.menuBar().addMenu(n) for n in _MENUS}
        self.files = FileCommands(workspace, menus["File"], menus["Examples"])
        self.exports = ExportCommands(workspace, menus["File"], area)
        menus["File"].addSeparator()
        command(menus["File"], "&Quit", self.close, "Ctrl+Q")
        self.tools = ToolCommands(
            workspace, menus["Model"], area, self.properties, self.probe, self.series
        )
        self.views = ViewCommands(workspace, menus["View"], area)
        self.times = TimeCommands(workspace, menus["View"], self.tools.actions[self.tools.series])
        self.edits = EditCommands(workspace, menus["Edit"], self.tools.select, self.views.fit)
        self.solving = SolveCommands(workspace, menus["Solve"], self.tools)
        self.help = HelpCommands(workspace, menus)
        DataCommands(workspace, menus["Data"], self.overlay, self.exports, self.map)
        self.fitting = FitCommands(
            workspace, menus["Data"], self.overlay, self.fit, self.report, self.exports
        )
        self.pinning = VariantCommands(workspace, menus["Solve"])
        self.variants = VariantsPanel(workspace, self.pinning, self.fitting.variants)
        workspace.reframed.connect(self.views.fit.trigger)
        self.files.introduced.connect(self.solving.training.train.trigger)
        self.tree.itemPressed.connect(self.tools.rest)
        self.tree.customContextMenuRequested.connect(lambda: self.edits.show_menu(None))
        for panel in (self.probe, self.fault_stress):
            panel.export.connect(self.exports.table)
        self.series.export.connect(self.exports.series)

    def _lay_out(self) -> None:
        self.tabs = Tabs(
            {
                "Loss": self.loss,
                "Fit": self.fit,
                "Posterior": self.report,
                "Variants": self.variants,
                "Stress": self.fault_stress,
                "Probe": self.probe,
                "Series": self.series,
            }
        )
        self.tabs.switched.connect(self._follow_tabs)
        self.document.opened.connect(self._close_emptied)
        for signal in (self.document.changed, self.results.changed, self.probe.moved):
            signal.connect(self._offer_tabs)
        for action in self.tools.actions.values():  # a tool needs the section in view
            action.triggered.connect(self._close_report)
        self._split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        self._plots = widgets.column(self.area, self.times.bar, spacing=0)
        self._split.addWidget(self._plots)
        self._split.addWidget(self.tabs)
        self._split.setSizes(_SHARES)
        self._split.setSizePolicy(self.area.sizePolicy())
        head, foot = (
            self.views.bar(*self.edits.snaps),
            widgets.row(self.tabs.bar, self.tools.hint, None),
        )
        widgets.stretch(self.tools.hint)
        self._head = head
        self.receiver = ReceiverBar(self.workspace)
        self.setCentralWidget(widgets.column(head, self.receiver, self._split, foot, spacing=0))
        self.setStatusBar(self.status)
        fitting = [self.fitting.fit, self.pinning.pin, self.pinning.half_space]
        self.addToolBar(
            tool_bar(self.edits, self.tools, self.solving, fitting, [self.exports.quick])
        )
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

    def _close_emptied(self) -> None:
        if self.tabs.currentWidget() in (self.loss, self.probe, self.series, self.report):
            self.tabs.open(None)
        if not self.document.model.place:
            self.docks.by_title["Map"].hide()

    def _close_report(self) -> None:
        if self.report.isVisible():
            self.tabs.open(None)

    def _offer_tabs(self) -> None:
        model = self.document.committed
        for title, content in {
            "Loss": self.results.training.solution,
            "Fit": model.observations,
            "Posterior": model.outcome,
            "Variants": model.variants,
            "Stress": model.faults,
            "Probe": self.probe.line,
            "Series": evolves(model),
        }.items():
            self.tabs.offer(title, bool(content))

    def _follow_tabs(self) -> None:
        before = self.section.frame
        # The posterior's tables and plots take the place of the section, and of all about it.
        for part in (self._head, self._plots, self.tools.hint):
            part.setHidden(self.tabs.buttons["Posterior"].isChecked())
        self._split.refresh()
        if layout := self._plots.layout():
            layout.activate()
        choosing = self.tools.actions[self.tools.series].isChecked()
        if self.series.isVisible() and self.series.place is None and not choosing:
            self.tools.use(self.tools.series)
        if self.section.frame.height < before.height:
            self.section.keep_bottom(before, self.document.model)
        self.section.redraw()  # the probe's line shows with its panel

    def _count_problems(self, count: int) -> None:
        """An empty drawing has none that are worth a panel."""
        model = self.document.model
        self.docks.show_problems(count * bool(model.faults or model.boundaries))

    def raise_panel(self, title: str) -> None:
        self.tabs.open(title) if title in self.tabs.panels else self.docks.reveal(title)

    def _restore_layout(self) -> None:
        first_layout = self.saveState()
        self.views.reset.triggered.connect(lambda: self.restoreState(first_layout))
        self.views.reset.triggered.connect(lambda: self._split.setSizes(_SHARES))
        room = self.screen().availableSize() - QSize(4, 36)  # for the frame and the title bar
        self.resize(QSize(1360, 820).boundedTo(room))
        kept = storage.settings()
        for key, restore in (
            ("geometry", self.restoreGeometry),
            ("panels", lambda state: self.restoreState(state, _LAYOUT)),
            ("plots", self.area.restoreState),
        ):
            if isinstance(state := kept.value(key), QByteArray):
                restore(state)
        self._count_problems(0)

    def _restyle(self) -> None:
        self.setStyleSheet(theme.style_sheet())
        self.docks.restyle()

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
        take = self.tools.load_backdrop if picture else self.files.open
        QTimer.singleShot(0, self, partial(take, path))

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        kept = storage.settings()
        kept.setValue("geometry", self.saveGeometry())
        kept.setValue("panels", self.saveState(_LAYOUT))
        kept.setValue("plots", self.area.saveState())
        self.hide()
        self.workspace.watcher.stop()
        close_workers(self)
        self.workspace.recovery.discard()
        self.document.history.blockSignals(True)  # it would signal again as it is destroyed
