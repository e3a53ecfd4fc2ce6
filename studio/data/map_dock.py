"""Holds the Map panel, which is made when it is first shown, since it needs pandas and pyproj."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QVBoxLayout, QWidget

from studio import widgets
from studio.data.overlay import Overlay
from studio.worker import Worker
from studio.workspace import Workspace

if TYPE_CHECKING:
    from studio.data.map_panel import MapPanel


class MapDock(QWidget):
    def __init__(self, workspace: Workspace, overlay: Overlay) -> None:
        super().__init__()
        self._parts, self._loader = (workspace, overlay), Worker(self)
        self._layout = QVBoxLayout(self)
        self.panel: MapPanel | None = None
        self.setMinimumWidth(370)

    def showEvent(self, event: Any) -> None:
        if not (self.panel or self._loader.busy):
            self._loader.submit(lambda _: import_module("solver.plots.map"), done=self._fill)

    def _fill(self, _: object) -> None:
        from studio.data.map_panel import MapPanel

        self.panel = MapPanel(*self._parts)
        widgets.fill(self._layout, self.panel)
