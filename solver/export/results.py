"""The folder of results that `solve`, `fit` and `batch` write."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from math import inf
from pathlib import Path
from typing import Any

import numpy as np

from solver.csv_files import take_units
from solver.errors import InputError
from solver.export.animation import check_animated, write_animation
from solver.export.bundle import essentials, write_bundle
from solver.export.figure import unused_options, write_history, write_page
from solver.export.folder import PROFILE, RunFolder
from solver.export.points import read_points
from solver.export.summary import SUMMARY, summarise, write_summary
from solver.export.tables import (
    write_blocks,
    write_curves,
    write_fault_stress,
    write_field,
    write_profile,
    write_samples,
)
from solver.files import Destination, write_bytes
from solver.fitting.likelihood import DataMisfit, compare
from solver.fitting.sites import read_sites
from solver.geometry import Section
from solver.model import Model
from solver.model.links import input_files
from solver.model.methods import METHODS
from solver.options import MODEL_CURVE, FigureOptions, Outputs
from solver.plots.along import STRESS_CURVES
from solver.plots.epochs import AT_DATA
from solver.plots.fit_pages import FIT_CURVES, FIT_PANELS
from solver.plots.frames import curve_label
from solver.plots.pages import Page
from solver.plots.profile import Profile
from solver.plots.sections import panel_size
from solver.plots.solution_page import solution_page
from solver.plots.stress_panels import stressed_faults
from solver.plots.timeline import Timeline
from solver.plots.variants import variant_profiles
from solver.plots.view import View, default_view
from solver.quantities import MOTIONS
from solver.solution import Solution
from solver.verification import Verification, verify

FAULT_STRESS, CURVES = "fault-stress.csv", "curves.csv"
MODEL_COPY, WEIGHTS, ANIMATION = "solved.toml", "weights.safetensors", "animation.gif"


def _check(outputs: Outputs, model: Model, fitted: bool) -> None:
    """Raises InputError if the outputs ask for a time, a panel or a curve that the model lacks."""
    if outputs.kind != "total" and not model.changes_with_time:
        raise InputError(f"Nothing changes with time in this model, so it has no {outputs.kind}.")
    if outputs.animate:
        check_animated(model, inf if METHODS[model.solver.method].relaxes else 0)
    if not 0 <= (outputs.figure_time or 0) <= (end := Timeline.of(model).end):
        cause = f"The time of the figure must be from 0 to {end:g}, the model's last."
        raise InputError(f"{cause} Add a later one to [time] years.")
    if outputs.variants and not model.variants:
        raise model.error("The model has no variants.")
    if outputs.view is not None:
        panel_size(View(*outputs.view), outputs)
    stressed_faults(model, outputs)
    panels = [*model.motions, "strain", "field", "structure", "fault-stress"]
    panels += [*MOTIONS, "residuals"] * bool(model.observations)
    curves = [MODEL_CURVE, *(data.label for data in model.observations)]
    if model.changes_with_time:  # the labels of data then go on with their epochs, or give a place
        curves.append(AT_DATA)
        starts = ("x = ", *(data.label.casefold() for data in model.observations))
        curves += [name for name in outputs.labels if name.casefold().startswith(starts)]
    curves += [variant.name for variant in model.variants if outputs.variants]
    curves += [method.title for method in METHODS.values() if outputs.verify]
    curves += [curve_label(time) for time in model.times.years if model.changes_with_time]
    curves += STRESS_CURVES if outputs.on_faults else ()
    outputs.check_names(panels + [*FIT_PANELS] * fitted, curves + [*FIT_CURVES] * fitted)


class ResultsFolder:
    """Made before a solve, so that a wrong folder or table is reported before time is spent."""

    def __init__(
        self, path: Destination, section: Section, outputs: Outputs, more: Sequence[str] = ()
    ) -> None:
        """`more` names the other files that a fit will write."""
        self.outputs, self._model = outputs, section.model
        self._points = read_points(outputs.at, section) if outputs.at else None
        read_sites(section.model)
        _check(outputs, section.model, fitted=bool(more))
        wanted = {"points.csv": outputs.at, "field.csv": outputs.grid, "verify.csv": outputs.verify}
        wanted |= {FAULT_STRESS: outputs.fault_stress, CURVES: outputs.variants}
        wanted |= {ANIMATION: outputs.animate}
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
        self,
        draft: Path,
        solution: Solution,
        check: Verification | None,
        more: Mapping[str, Any],
        pages: Sequence[Page] = (),
    ) -> dict[str, Any]:
        """Write the files of a solve into the folder's draft, with `more` keys in the summary.

        `pages` are the figures that the draft holds already.
        """
        data = compare(solution.at_time(0))
        solution = replace(solution, receiver=self.outputs.plane).with_kind(self.outputs.kind)
        overlays = self._write_tables(draft, solution, check, data)
        pages = [*pages, *self._write_figures(draft, solution, overlays, data)]
        files = [*self._names, self._write_model(draft, solution.model)]
        if METHODS[solution.method].trains:
            files += self._write_training(draft, solution)
        misfit = {"chi2": data.chi2, "observations": data.count} if data.sets else {}
        summary = {**summarise(solution, check), **misfit, **more, "files": files}
        summary["columns"] = take_units(draft)
        if pages and (unused := unused_options(pages, solution.model, self.outputs)):
            summary["unused_options"] = unused  # to refuse them now would lose the result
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

    def _write_tables(
        self, draft: Path, solution: Solution, check: Verification | None, data: DataMisfit
    ) -> list[Profile]:
        """Returns the curves that the result is compared with."""
        outputs, overlays = self.outputs, []
        sites = (each.sites.x[each.sites.used] for each in data.sets)
        x = np.concatenate([solution.section.span(5), *sites])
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
            write_fault_stress(solution, draft / FAULT_STRESS, outputs.friction)
        if outputs.variants:
            overlays += variant_profiles(solution.model, data, outputs)
            write_curves(solution, draft / CURVES, overlays, left, right)
        if outputs.grid:
            box = default_view(solution) if outputs.view is None else outputs.view
            x = np.linspace(box[0], box[1], outputs.grid[0])
            y = np.linspace(box[2], box[3], outputs.grid[1])
            write_field(solution, draft / "field.csv", x, y)
        return overlays

    def _write_figures(
        self, draft: Path, solution: Solution, overlays: Sequence[Profile], data: DataMisfit
    ) -> list[Page]:
        outputs, pages = self.outputs, []
        if outputs.figures:
            pages.append(solution_page(solution, outputs, overlays, data, outputs.figure_time))
            for name in outputs.figure_names("figure"):
                write_page(pages[0], draft / name, options=outputs)
        if outputs.animate:  # it has its own resolution, and the variants are among the overlays
            names = {field.name for field in fields(FigureOptions)} - {"dpi", "variants"}
            look = {name: getattr(outputs, name) for name in names}
            look |= {"overlays": overlays, "observations": data}
            write_animation(solution, draft / ANIMATION, **look)
        return pages

    def _write_model(self, draft: Path, model: Model) -> str:
        name = self.folder.free_name(MODEL_COPY)
        write_bundle(essentials(model, self.outputs.variants), self.folder.path / name, draft)
        return name

    def _write_training(self, draft: Path, solution: Solution) -> list[str]:
        """The history, and any weights. The run may have started from earlier ones."""
        from solver.methods.neural.weights import save_weights

        for name in self._losses:
            write_history(solution, draft / name, self.outputs)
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
