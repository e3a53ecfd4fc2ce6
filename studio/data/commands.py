"""The Data menu."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu

from solver import editing
from studio import dialogs
from studio.commands.base import Commands, command
from studio.commands.exports import ExportCommands, export_stem
from studio.data.overlay import Overlay
from studio.data.panel import FitPanel
from studio.worker import Worker
from studio.workspace import Workspace

if TYPE_CHECKING:
    from studio.data.imports import Imports

_IMPORTS = {
    "velocities": ("GNSS &Velocities or Levelling", "mdi6.map-marker-radius-outline"),
    "profile": ("a &Profile (GNSS, Offsets, InSAR)", "mdi6.chart-scatter-plot"),
    "relief": ("&Relief", "mdi6.image-filter-hdr"),
    "seismic": ("a &Seismic Model", "mdi6.layers-outline"),
}
_FIGURES = "PDF document (*.pdf);;PNG picture (*.png);;SVG drawing (*.svg)"


class DataCommands(Commands):
    def __init__(
        self,
        workspace: Workspace,
        menu: QMenu,
        overlay: Overlay,
        panel: FitPanel,
        exports: ExportCommands,
    ) -> None:
        super().__init__(workspace)
        self._fitter, self._overlay, self._panel = workspace.fitter, overlay, panel
        self._exports = exports
        self._imports: Imports | None = None
        self._loader = Worker(self)
        for kind, (title, icon) in _IMPORTS.items():
            command(menu, f"Import {title}…", partial(self._import, kind), icon=icon)
        menu.addSeparator()
        self._swath = command(menu, "Move the S&wath…", self._move_swath)
        self._zoom = command(menu, "&Zoom to the Sites", overlay.zoom_to_sites)
        menu.addSeparator()
        command(menu, "&Fit", self._fit, "F7", "mdi6.chart-bell-curve-cumulative")
        details = command(menu, "&Details of the Fit…", panel.show_report)
        menu.addSeparator()
        figure = command(menu, "Export the Fit's Fi&gure…", self._export_figure)
        self._residuals = command(menu, "Export Data and Residua&ls…", self._export_residuals)
        folder = command(menu, "Export the Fitted &Model and All Results…", self._export_all)
        self._fitted = details, figure, folder
        menu.aboutToShow.connect(self._enable)

    def _enable(self) -> None:
        self._swath.setEnabled(bool(self._imports and self._imports.projected() is not None))
        for action in (self._zoom, self._residuals):
            action.setEnabled(self._overlay.comparison is not None)
        for action in self._fitted:
            action.setEnabled(self._fitter.current is not None)

    def _import(self, kind: str) -> None:
        self._loader.submit(lambda _: import_module("solver.data"))  # while the user finds the file
        title = f"Import {_IMPORTS[kind][0].replace('&', '')}"
        if path := dialogs.ask_open(self.window, title, "All files (*)"):
            from studio.data.imports import Imports

            self._imports = self._imports or Imports(self.workspace, self._overlay.reveal)
            getattr(self._imports, kind)(path)

    def _move_swath(self) -> None:
        if self._imports:
            self._imports.move_swath()

    def _fit(self) -> None:
        self.workspace.reveal("Fit")
        if self._panel.run.isEnabled() and not self._fitter.running:
            self._panel.start_or_stop()

    def _export_residuals(self) -> None:
        from solver.export.fit import write_residuals
        from solver.fitting import compare

        self._exports.write(
            "residuals",
            "Table (*.csv)",
            "-residuals.csv",
            lambda solution, path: write_residuals(compare(solution), path),
        )

    def _export_figure(self) -> None:
        from solver.export.fit import write_fit_figure

        result, misfit = self._fitter.current, self._fitter.misfit
        overlays = self._exports.area.profile.overlays()
        wish = f"{export_stem(result.solution)}-fit.pdf" if result else ""
        if result and (
            path := dialogs.ask_save(self.window, "Export the fit's figure", _FIGURES, wish)
        ):
            self._exports.start(
                "fit", lambda: write_fit_figure(result, path, misfit, overlays), path
            )

    def _export_all(self) -> None:
        from solver.export.fit import write_fit

        result, misfit = self._fitter.current, self._fitter.misfit
        options = {"verify": self.results.verification is not None, "figures": ("png", "pdf")}
        if result and (parent := dialogs.ask_folder(self.window, "Export into a new folder here")):
            folder = editing.free_path(parent / f"{export_stem(result.solution)}-fit")
            self._exports.start("fit", lambda: write_fit(result, folder, misfit, **options), folder)
