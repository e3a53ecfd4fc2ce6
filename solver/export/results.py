"""The folder of results that `solve`, `fit` and `batch` write."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from solver import quantities
from solver.errors import InputError
from solver.export.animation import check_animated, write_animation
from solver.export.bundle import essentials, write_bundle
from solver.export.figure import FIGURE_FORMATS, write_history, write_page
from solver.export.folder import PROFILE, RunFolder
from solver.export.points import read_points
from solver.export.summary import SUMMARY, summarise, write_summary
from solver.export.tables import (
    write_blocks,
    write_columns,
    write_field,
    write_profile,
    write_samples,
)
from solver.files import Destination, write_bytes
from solver.fitting.likelihood import DataMisfit, compare
from solver.fitting.sites import read_sites
from solver.geometry import Section
from solver.model import Model, limits
from solver.model.links import input_files
from solver.model.methods import METHODS
from solver.physics import coulomb
from solver.physics.coulomb import FRICTION, Receiver
from solver.plots.along import along_faults
from solver.plots.pages import solution_page
from solver.plots.profile import Profile
from solver.plots.timeline import Timeline
from solver.plots.view import checked_view, default_view
from solver.solution import Solution
from solver.time.field import Kind
from solver.verification import Verification, verify

FAULT_STRESS = "fault-stress.csv"
MODEL_COPY, WEIGHTS, ANIMATION = "solved.toml", "weights.safetensors", "animation.gif"


@dataclass(frozen=True)
class Outputs:
    """What is wanted besides the profile, the summary and the copy of the model."""

    at: Path | None = None  # a table of x and y, for points.csv
    grid: Sequence[int] | None = None  # the columns and rows of field.csv, which covers the view
    figures: Sequence[str] = ("png",)
    quantity: str | None = None  # the field in the figures; by default it follows the model
    view: Sequence[float] | None = None  # left, right, bottom, top
    verify: bool = False  # solve by the other method too, for verify.csv and a dashed profile
    motion: str | None = None  # "arrows", "grid" or "none", over the field in the figures
    receiver: Sequence[float] | None = None  # its dip and rake, for the column coulomb
    friction: float | None = None  # the receiver's, and that along the faults
    fault_stress: bool = False  # write fault-stress.csv, the stress along every fault
    kind: Kind = "total"  # or "change" or "velocity", in the tables and the figures
    figure_time: float | None = None  # of the field in the figures; by default the last
    animate: bool = False  # write animation.gif

    def __post_init__(self) -> None:
        if self.at is not None:
            object.__setattr__(self, "at", Path(self.at).absolute())
        if self.friction is not None:
            coulomb.check("friction", self.friction)
            if self.receiver is None and not self.fault_stress:
                raise InputError("a friction needs a receiver: give its dip and its rake.")
        quantities.check(self.quantity or "u", bool(self.plane))
        quantities.check_motion(self.motion or "none")
        quantities.check_kind(self.kind)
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
    def plane(self) -> Receiver | None:
        """The receiver with its friction."""
        if self.receiver is None:
            return None
        if len(self.receiver) != 2:
            raise InputError("a receiver is two angles: its dip and its rake.")
        dip, rake = self.receiver
        return Receiver(dip, rake, FRICTION if self.friction is None else self.friction)

    @property
    def inputs(self) -> list[Path]:
        return [self.at] if self.at else []

    def check_time(self, model: Model) -> None:
        """Raises InputError if the model lacks the time that these outputs need."""
        if self.kind != "total" and not model.changes_with_time:
            raise InputError(f"Nothing changes with time in this model, so it has no {self.kind}.")
        if self.animate:
            check_animated(model, inf if METHODS[model.solver.method].relaxes else 0)
        if not 0 <= (self.figure_time or 0) <= (end := Timeline.of(model).end):
            cause = f"The time of the figure must be from 0 to {end:g}, the model's last."
            raise InputError(f"{cause} Add a later one to [time] years.")

    def figure_names(self, stem: str) -> list[str]:
        return [f"{stem}.{kind}" for kind in dict.fromkeys(self.figures)]


class ResultsFolder:
    """Made before a solve, so that a wrong folder or table is reported before time is spent."""

    def __init__(
        self, path: Destination, section: Section, outputs: Outputs, more: Sequence[str] = ()
    ) -> None:
        """`more` names the other files that the run will write."""
        self.outputs, self._model = outputs, section.model
        self._points = read_points(outputs.at, section) if outputs.at else None
        read_sites(section.model)
        outputs.check_time(section.model)
        wanted = {"points.csv": outputs.at, "field.csv": outputs.grid, "verify.csv": outputs.verify}
        wanted[FAULT_STRESS] = outputs.fault_stress
        wanted[ANIMATION] = outputs.animate
        self._names = [PROFILE, *filter(wanted.get, wanted), *outputs.figure_names("figure")]
        trains = METHODS[section.model.solver.method].trains
        self._losses = ["loss.csv", *outputs.figure_names("loss")]
        names = [*self._names, *(self._losses if trains else ()), *more]
        self.folder = RunFolder(Path(path), names, input_files(section.model) + outputs.inputs)

    def write(self, solution: Solution, summary: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Write everything, and return the summary. `summary` holds more keys for it."""
        check = verify(solution) if self.outputs.verify else None
        with self.folder.draft() as draft:
            return self.fill(draft, solution, check, summary or {})

    def fill(
        self, draft: Path, solution: Solution, check: Verification | None, more: Mapping[str, Any]
    ) -> dict[str, Any]:
        """Write the files of a solve into the folder's draft, with `more` keys in the summary."""
        data = compare(solution.at_time(0))
        solution = replace(solution, receiver=self.outputs.plane).with_kind(self.outputs.kind)
        self._write_field(draft, solution, check, data)
        files = [*self._names, self._write_model(draft, solution.model)]
        if METHODS[solution.method].trains:
            files += self._write_training(draft, solution)
        misfit = {"chi2": data.chi2, "observations": data.count} if data.sets else {}
        summary = {**summarise(solution, check), **misfit, **more, "files": files}
        return write_summary(summary | self.folder.inventory(draft), draft)

    def receive(self, files: Mapping[str, bytes]) -> dict[str, Any]:
        """Take the files that `write` made on another machine, and return their summary."""
        with self.folder.draft() as draft:
            return self.fill_from(draft, files, self._model)

    def fill_from(self, draft: Path, files: Mapping[str, bytes], model: Model) -> dict[str, Any]:
        # The copy of the model is made here, beside those of the links that this folder has.
        summary, names = json.loads(files[SUMMARY]), [self._write_model(draft, model)]
        for name in (*self._names, *self._losses, WEIGHTS):
            if name in files:
                names.append(self.folder.free_name(name) if name == WEIGHTS else name)
                write_bytes(files[name], draft / names[-1])
        return write_summary(summary | {"files": names} | self.folder.inventory(draft), draft)

    def _write_field(
        self, draft: Path, solution: Solution, check: Verification | None, data: DataMisfit
    ) -> None:
        outputs, overlays = self.outputs, []
        sites = (each.sites.x[each.sites.used] for each in data.sets)
        x = np.concatenate([solution.section_span(5), *sites])
        left, right = (x.min(), x.max()) if outputs.view is None else outputs.view[:2]
        write_profile(solution, draft / PROFILE, left, right)
        if check:
            x = solution.profile(left, right).x
            other = replace(check.other, receiver=solution.receiver).with_kind(solution.kind)
            theirs = other.at(x, time=solution.times)
            offset = check.offset * (solution.kind == "total")
            write_samples(theirs.replace(u=theirs.u + offset), draft / "verify.csv")
            overlays.append(Profile.of(check.other, "check", check.offset))
        if self._points:
            blocks = (each.at(*self._points) for each in solution.each_time())
            write_blocks(blocks, draft / "points.csv", solution)
        if outputs.fault_stress:
            read = partial(along_faults, friction=outputs.friction)
            write_columns(read, solution, draft / FAULT_STRESS)
        if outputs.grid:
            box = default_view(solution) if outputs.view is None else outputs.view
            x = np.linspace(box[0], box[1], outputs.grid[0])
            y = np.linspace(box[2], box[3], outputs.grid[1])
            write_field(solution, draft / "field.csv", x, y)
        self._write_figures(draft, solution, overlays, data)

    def _write_figures(
        self, draft: Path, solution: Solution, overlays: Sequence[Profile], data: DataMisfit
    ) -> None:
        outputs = self.outputs
        look: dict[str, Any] = {
            "quantity": outputs.quantity,
            "view": outputs.view,
            "overlays": overlays,
        }
        if outputs.figures:
            time = outputs.figure_time
            page = solution_page(solution, **look, data=data, style=outputs.motion, time=time)
            for name in outputs.figure_names("figure"):
                write_page(page, draft / name)
        if outputs.animate:
            path = draft / ANIMATION
            write_animation(solution, path, **look, observations=data, motion=outputs.motion)

    def _write_model(self, draft: Path, model: Model) -> str:
        name = self.folder.free_name(MODEL_COPY)
        write_bundle(essentials(model), self.folder.path / name, draft)
        return name

    def _write_training(self, draft: Path, solution: Solution) -> list[str]:
        """The history, and any weights. The run may have started from earlier ones."""
        from solver.methods.neural.weights import save_weights

        for name in self._losses:
            write_history(solution, draft / name)
        if solution.progress.details.get("networks") == 0:  # there was nothing to learn
            return self._losses
        name = self.folder.free_name(WEIGHTS)
        save_weights(solution, draft / name)
        return [*self._losses, name]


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
    if (own := solution.receiver) and "receiver" not in outputs:
        outputs = {"receiver": (own.dip, own.rake), "friction": own.friction} | outputs
    outputs.setdefault("kind", solution.kind)
    results = ResultsFolder(folder, solution.section, Outputs(**outputs))
    return results.write(solution, summary)
