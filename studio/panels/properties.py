"""The panel that shows the page of the selected object, or the options of the tool in use."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from solver import editing
from solver.editing import Ref
from studio import widgets
from studio.forms import Form
from studio.workspace import Workspace

_TITLES = {
    "": "Name and units",
    "faults": "Fault",
    "boundaries": "Boundary",
    "materials": "Material",
    "strokes": "Brush stroke",
    "observations": "Data set",
}


class Page(QWidget):
    """The properties of one kind of object."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace, self.document = workspace, workspace.document

    def arrange(self, *parts: QWidget) -> None:
        widgets.fill(QVBoxLayout(self), *parts, spacing=8)

    @property
    def ref(self) -> Ref:
        assert self.document.selection
        return self.document.selection

    @property
    def item(self) -> Any:
        return editing.get(self.document.model, self.ref)

    def form(self, *arguments: Any, **options: Any) -> Form:
        form = Form(*arguments, **options)
        form.edited.connect(self.apply)
        return form

    def apply(self, item: Any) -> None:
        title = _TITLES.get(self.ref.table, self.ref.table).lower()
        self.document.edit(editing.put(self.document.committed, self.ref, item), f"Edit {title}")

    def refresh(self) -> None:
        raise NotImplementedError


class Properties(QScrollArea):
    finished = Signal()  # Enter or Esc was pressed in one of its fields

    def __init__(self, workspace: Workspace, pages: dict[str, Callable[[Workspace], Page]]) -> None:
        """`pages` make the page for the objects of each table, when it is first needed."""
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self._makers = pages
        self._pages: dict[str, QWidget] = {}
        self._tool: tuple[str, QWidget] | None = None
        self.page: QWidget | None = None
        self._title = widgets.heading()
        self._body = widgets.column(spacing=0)
        self.setWidget(widgets.column(self._title, self._body, None, margin=9, spacing=8))
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(270)
        self._later = QTimer(self, singleShot=True, interval=120)
        self._later.timeout.connect(self._update)
        self._document.changed.connect(self._follow)
        self._document.selected.connect(self._update)

    def sizeHint(self) -> QSize:
        return QSize(300, 420)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Escape):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def show_options(self, title: str, options: QWidget | None) -> None:
        self._tool = (title, options) if options else None
        self._update()

    def _follow(self) -> None:
        if not self._document.previewing:
            self._update()
        elif not self._later.isActive():  # a drag needs its frames more
            self._later.start()

    def _update(self) -> None:
        table = self._document.selection.table if self._document.selection else ""
        if not self._tool and table not in self._pages:
            self._pages[table] = self._makers[table](self._workspace)
        title, page = self._tool or (_TITLES.get(table, table.capitalize()), self._pages[table])
        if page is not self.page:
            if self.page:
                self.page.hide()
            if (layout := self._body.layout()) and layout.indexOf(page) < 0:
                layout.addWidget(page)
            self.page = page
            self._title.setText(title)
            self.verticalScrollBar().setValue(0)
            page.show()
        if isinstance(page, Page):
            page.refresh()
