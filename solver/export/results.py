"""The folder of results that `solve`, `fit` and `batch` write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from solver import quantities
from solver.errors import InputError
from solver.export.bundle import distinct_names, essentials, save_with_links
from solver.export.figure import FIGURE_FORMATS, write_figure
from solver.export.output import prepare_folder
from solver.export.points import read_points
from solver.export.summary import SUMMARY, read_summary, summarise, write_summary
from solver.export.tables import write_field, write_samples
from solver.files import Destination, among, reported, write_bytes
from solver.fitting.likelihood import DataMisfit, compare
from solver.fitting.sites import read_sites
from solver.geometry import Section
from solver.model import limits
from solver.model.links import input_files
from solver.model.methods import METHODS
from solver.plots.view import checked_view, default_view
from solver.solution import Samples, Solution

if TYPE_CHECKING:
    from solver.verification import Verification

PROFILE, MODEL_COPY, WEIGHTS = "surface.csv", "solved.toml", "weights.safetensors"
_OCCASIONAL = {"points.csv", "field.csv", "verify.csv", *(f"figure.{f}" for f in FIGURE_FORMATS)}


@dataclass(frozen=True)
class Outputs:
    """What is wanted besides the profile, the summary and the copy of the model."""

    at: Path | None = None  # a table of x and y, for points.csv
    grid: Sequence[int] | None = None  # the columns and rows of field.csv, which covers the view
    figures: Sequence[str] = ("png",)
    quantity: str = "u"  # the field in the figures
    view: Sequence[float] | None = None  # left, right, bottom, top
    verify: bool = False  # solve by the other method too, for verify.csv and a dashed profile

    def __post_init__(self) -> None:
        if self.at is not None:
            object.__setattr__(self, "at", Path(self.at).absolute())
        quantities.check(self.quantity)
        if self.view is not None:
            checked_view(self.view)
        if not set(self.figures) <= set(FIGURE_FORMATS):
            raise InputError(f"the formats of a figure are {', '.join(FIGURE_FORMATS)}.")
        if self.grid and (min(self.grid) < 2 or self.grid[0] * self.grid[1] > limits.GRID_CELLS):
            raise InputError(
                f"a grid needs at least 2 columns and 2 rows, and at most {limits.GRID_CELLS:,} "
                f"points, not {self.grid[0]} by {self.grid[1]}."
            )

    @property
    def inputs(self) -> list[Path]:
        return [self.at] if self.at else []

    @property
    def names(self) -> list[str]:
        """The files that are written."""
        wanted = {"points.csv": self.at, "field.csv": self.grid, "verify.csv": self.verify}
        figures = (f"figure.{kind}" for kind in dict.fromkeys(self.figures))
        return [PROFILE, *(name for name, asked in wanted.items() if asked), *figures]


class ResultsFolder:
    """Made before a solve, so that a wrong folder or table is reported before time is spent.

    No file that the run reads is ever written over.
    """

    def __init__(self, path: Destination, section: Section, outputs: Outputs) -> None:
        self.path, self.outputs = Path(path), outputs
        self._inputs = input_files(section.model) + outputs.inputs
        self._points = read_points(outputs.at, section) if outputs.at else None
        read_sites(section.model)
        prepare_folder(self.path, [*outputs.names, SUMMARY], self._inputs)

    def write(
        self,
        solution: Solution,
        summary: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """Write everything, and return the summary. `summary` holds more keys for it."""
        observations = compare(solution)
        misfit = (
            {"chi2": observations.chi2, "observations": observations.count}
            if observations.sets
            else {}
        )
        outputs, verification = self.outputs, self._verified(solution)
        profile = self._profile(solution, observations)
        self._clear()
        write_samples(profile, self.path / PROFILE)
        overlays = []
        if verification:
            other = verification.other.at(profile.x)
            other = other.replace(u=other.u + verification.offset)
            overlays.append((METHODS[verification.other.method].title, other))
            write_samples(other, self.path / "verify.csv")
        if self._points:
            write_samples(solution.at(*self._points), self.path / "points.csv")
        if outputs.grid:
            box = outputs.view or default_view(solution)
            x = np.linspace(box[0], box[1], outputs.grid[0])
            y = np.linspace(box[2], box[3], outputs.grid[1])
            write_field(solution, self.path / "field.csv", x, y)
        for kind in outputs.figures:
            write_figure(
                solution,
                self.path / f"figure.{kind}",
                quantity=outputs.quantity,
                view=outputs.view,
                overlays=overlays,
                observations=observations,
            )
        files = outputs.names + self._keep_model(solution)
        # The summary comes last, so that it marks a whole set of results.
        whole = {**summarise(solution, verification), **misfit, **(summary or {}), "files": files}
        return write_summary(whole, self.path)

    def receive(self, files: Mapping[str, bytes]) -> dict[str, Any]:
        """Take the files that `write` made on another machine, and return their summary."""
        self._clear()
        for name in sorted(files, key=lambda name: name == SUMMARY):
            if not among(self.path / name, self._inputs):
                prepare_folder((self.path / name).parent)
                write_bytes(files[name], self.path / name)
        return read_summary(self.path)

    def _verified(self, solution: Solution) -> "Verification | None":
        if not self.outputs.verify:
            return None
        from solver.verification import verify

        return verify(solution)

    def _profile(self, solution: Solution, observations: DataMisfit) -> Samples:
        if self.outputs.view is not None:
            return solution.profile(self.outputs.view[0], self.outputs.view[1])
        x = np.concatenate(
            [
                solution.section_span(5),
                *(data.sites.x[data.sites.used] for data in observations.sets),
            ]
        )
        return solution.profile(x.min(), x.max())

    def _clear(self) -> None:
        """Remove an earlier run's summary, and those of its files that would pass for ours."""
        stale = _OCCASIONAL.intersection(map(str, read_summary(self.path).get("files", ())))
        with reported(self.path):
            for name in (SUMMARY, *stale.difference(self.outputs.names)):
                if not among(self.path / name, self._inputs):
                    (self.path / name).unlink(missing_ok=True)

    def _keep_model(self, solution: Solution) -> list[str]:
        """The copy of the model, and any weights. The run may have started from earlier ones."""
        written = []
        if not among(self.path / MODEL_COPY, self._inputs):
            save_with_links(essentials(solution.model), self.path / MODEL_COPY)
            written.append(MODEL_COPY)
        if solution.method == "paper":
            from solver.methods.paper import save_weights

            taken = [WEIGHTS] if among(self.path / WEIGHTS, self._inputs) else []
            written += distinct_names([WEIGHTS], taken)
            save_weights(solution, self.path / written[-1])
        return written


def write_results(
    solution: Solution,
    folder: Destination,
    *,
    summary: Mapping[str, Any] | None = None,
    **outputs: Any,
) -> dict[str, Any]:
    """Write what `python -m solver solve` does, and return the summary.

    The other keywords are the fields of `Outputs`.
    """
    results = ResultsFolder(folder, solution.section, Outputs(**outputs))
    return results.write(solution, summary)
