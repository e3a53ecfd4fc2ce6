"""Figures as files. Matplotlib is slow to import, so it is loaded when the first is drawn."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from solver.csv_files import write_table
from solver.errors import InputError
from solver.files import Destination, write_bytes
from solver.model.links import input_files
from solver.plots.fit_pages import Sheet
from solver.plots.pages import Overlay, Page, loss_page, solution_page
from solver.solution import Solution

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from solver.fitting.likelihood import DataMisfit

FIGURE_FORMATS = ("png", "pdf", "svg")


def write_figure(
    solution: Solution,
    path: Destination,
    *,
    quantity: str | None = None,
    view: Sequence[float] | None = None,
    overlays: Sequence[Overlay] = (),
    observations: "DataMisfit | None" = None,
    dpi: float = 200,
    motion: str | None = None,
    time: float | None = None,
) -> None:
    """Write a PNG, PDF or SVG file, by the ending of `path`. It is 183 mm wide.

    `quantity` is the field that is shown, `view` is (left, right, bottom, top), and overlays are
    dashed over the profile. The observations, from `solver.fitting.compare`, get error bars and a
    panel of residuals. With dip-slip, `motion` draws "arrows", a deformed "grid" or "none".
    There is a profile for each of the solution's times; the field is at `time`, or at the last.
    """
    page = solution_page(solution, quantity, view, overlays, observations, motion, time)
    write_page(page, path, input_files(solution.model), dpi)


def make_figure(
    solution: Solution,
    quantity: str | None = None,
    view: Sequence[float] | None = None,
    overlays: Sequence[Overlay] = (),
    observations: "DataMisfit | None" = None,
    dpi: float = 200,
    motion: str | None = None,
    time: float | None = None,
) -> "Figure":
    """The Matplotlib figure that `write_figure` saves."""
    from solver.export.page import lay_out

    page = solution_page(solution, quantity, view, overlays, observations, motion, time)
    return lay_out(page, dpi)


def write_history(solution: Solution, path: Destination) -> None:
    """Each term of the loss, and the error, against the step and the seconds.

    A path that ends in .csv gets the table, and any other the figure.
    """
    if Path(path).suffix.lower() == ".csv":
        write_table(solution.history.columns(), path, input_files(solution.model))
    else:
        write_page(loss_page(solution), path, input_files(solution.model))


def write_page(
    page: Page | Sheet, path: Destination, inputs: Sequence[Path] = (), dpi: float = 200
) -> None:
    """Write any figure, in the format that the ending of `path` names."""
    from solver.export import sheet
    from solver.export.page import encoded, lay_out

    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FIGURE_FORMATS:
        raise InputError("a figure's name must end in .png, .pdf or .svg.", source=Path(path))
    figure = sheet.lay_out(page, dpi) if isinstance(page, Sheet) else lay_out(page, dpi)
    write_bytes(encoded(figure, kind), path, inputs)
