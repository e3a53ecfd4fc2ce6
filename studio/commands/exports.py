"""Tables and figures of the solution, written in the background. A stale one is never written."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QMenu

from solver import editing, export
from solver.csv_files import write_table
from solver.fitting import compare
from solver.model.links import input_files
from solver.solution import Solution
from studio import dialogs
from studio.canvas.area import PlotArea
from studio.commands.base import Commands, command
from studio.commands.files import file_stem
from studio.status import percent
from studio.workspace import Workspace

_TABLES = "Table (*.csv)"
_FIGURES = "PNG picture (*.png);;PDF document (*.pdf);;SVG drawing (*.svg)"
_COLUMNS = 400  # of an exported field

Writer = Callable[[Solution, Path], object]


class ExportCommands(Commands):
    def __init__(self, workspace: Workspace, menu: QMenu, area: PlotArea) -> None:
        super().__init__(workspace)
        self.area = area
        self.menu = menu = menu.addMenu("&Export")
        tip = "Export the figure"
        self.quick = command(
            menu, "&Figure (PNG, PDF, SVG)…", self.figure, "Ctrl+E", "mdi6.export", tip
        )
        self.quick.setIconText("Export")
        command(menu, "Surface &Profile (CSV)…", self.profile, "Ctrl+Shift+E", "mdi6.chart-line")
        command(menu, "F&ield on a Grid (CSV)…", self.field, icon="mdi6.grid")
        menu.addSeparator()
        command(menu, "&All Results to a Folder…", self.folder, icon="mdi6.folder-outline")

    def _view(self) -> export.View:
        screen = self.area.section.frame
        return export.View(screen.left, screen.right, screen.bottom, screen.top)

    def _figure_options(self) -> dict[str, Any]:
        shown = self.area.field.quantity
        return {"quantity": "u" if shown == "modulus" else shown, "view": self._view()}

    def figure(self) -> None:
        options, overlays = self._figure_options(), self.area.profile.overlays()

        def write(solution: Solution, path: Path) -> None:
            data = compare(solution)
            export.write_figure(solution, path, overlays=overlays, observations=data, **options)

        self.write("figure", _FIGURES, ".png", write)

    def profile(self) -> None:
        left, right, *_ = self._view()
        self.write(
            "profile", _TABLES, "-profile.csv", lambda s, p: export.write_profile(s, p, left, right)
        )

    def field(self) -> None:
        view, screen = self._view(), self.area.section.frame
        x = np.linspace(view.left, view.right, _COLUMNS)
        y = np.linspace(view.bottom, view.top, round(_COLUMNS * screen.height / screen.width) + 1)
        self.write("field", _TABLES, "-field.csv", lambda s, p: export.write_field(s, p, x, y))

    def table(self, read: Callable[[Solution], dict[str, Any]], name: str) -> None:
        self.write("table", _TABLES, f"-{name}.csv", lambda s, p: write_table(read(s), p))

    def folder(self) -> None:
        options = self._figure_options()
        options["verify"] = self.results.verification is not None

        def write(solution: Solution, folder: Path) -> None:
            export.write_results(solution, folder, **options)

        if (solution := self._solution()) and (
            folder := dialogs.ask_folder(self.window, "Export all results into a new folder here")
        ):
            wish = folder / f"{file_stem(self.document.model)}-results"
            self._run("results", write, solution, editing.free_path(wish))

    def write(self, what: str, kinds: str, ending: str, writer: Writer) -> None:
        """Ask for a file, and write it from the current solution."""
        if solution := self._solution():
            wish = file_stem(self.document.model) + ending
            path = dialogs.ask_save(self.window, f"Export the {what}", kinds, wish)
            if path and path.resolve() in input_files(solution.model):
                text = f"The model reads {path.name}. Choose another name."
                dialogs.tell(self.window, "The file is in use", text)
            elif path:
                self._run(what, writer, solution, path)

    def _solution(self) -> Solution | None:
        self.document.check_grids()
        solution = self.results.current
        if solution is None:
            text = "The model has not been solved yet."
            if self.results.stale:
                text = "The result is stale: the model has changed since it was solved."
            dialogs.tell(self.window, "Nothing to export", f"{text} Solve it, and export then.")
        elif not solution.converged:
            error = percent(solution.error_estimate)
            text = f"This result has not converged: its error is about {error} of the slip."
            if not dialogs.ask(self.window, "Not converged", text, "Export anyway"):
                return None
        return solution

    def _run(self, what: str, writer: Writer, solution: Solution, path: Path) -> None:
        self.tasks.run(
            f"Exporting the {what}",
            lambda _: writer(solution, path),
            done=lambda _: self.workspace.say(f"Exported {path}"),
        )
