"""Variants side by side: their table, and their profiles among the data."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.polynomial import Polynomial

from solver import quantities
from solver.arrays import Real
from solver.editing.variants import model_of
from solver.fitting.epochs import covering
from solver.fitting.likelihood import DataMisfit
from solver.fitting.variants import Candidate, assess
from solver.model import Model
from solver.model.observations import COMPONENTS
from solver.options import FigureOptions
from solver.parameters import title_of
from solver.plots.profile import Profile, Shift, heights
from solver.plots.tables import TextTable, chi2_text, figures
from solver.solution import Samples

_UNSEEN = 0.25  # of a usual error bar: two curves that are closer than this are drawn as one


def scores_table(compared: Sequence[Candidate]) -> TextTable:
    """A row for each. With several data sets, each has a column of its own chi2."""
    sets = next((each.misfit.sets for each in compared if each.misfit), ())
    labels = [data.sites.table.label for data in sets] if sets[1:] else []
    best = min((each.criterion for each in compared if each.criterion is not None), default=0)
    rows = []
    for each in compared:
        misfit, criterion = each.misfit, each.criterion
        parts = [misfit.chi2, *(data.chi2 for data in misfit.sets)] if misfit else []
        chi2 = [*map(chi2_text, parts)] or [""] * (1 + len(labels))
        scores = ["", ""] if criterion is None else [f"{criterion:.1f}", f"{criterion - best:.1f}"]
        rows.append([each.name, *chi2[: 1 + len(labels)], *scores, remark(each)])
    headings = ["Variant", "χ²", *(f"χ² of {label}" for label in labels), "DIC", "ΔDIC", "Note"]
    return TextTable.of(headings, rows)


def values_table(compared: Sequence[Candidate]) -> TextTable:
    """A row for each parameter, with its median and 95% interval in a column for each variant."""
    rows: dict[tuple[str, str], list[str]] = {}
    for column, each in enumerate(compared):
        for row in each.outcome.parameters if each.outcome else ():
            median, _, wide, _ = figures(row)
            if median:
                cells = rows.setdefault((row.name, row.unit), [""] * len(compared))
                cells[column] = f"{median} ({wide})" + f", {row.note}" * bool(row.note)
    return TextTable(
        ["Parameter", *(each.name for each in compared)],
        [[quantities.with_unit(title_of(name), unit), *row] for (name, unit), row in rows.items()],
    )


def remark(candidate: Candidate) -> str:
    """Why its row cannot be taken at face value, or lacks a criterion."""
    outcome = candidate.outcome
    if candidate.problem or not candidate.solution:
        return candidate.problem
    if not (candidate.solution.converged and (not outcome or outcome.converged)):
        return "not converged"
    if outcome:
        return "no posterior" if outcome.criterion is None else ""
    return "stale fit" if candidate.model.outcome else "not fitted" if candidate.misfit else ""


def variant_profiles(
    model: Model, plotted: DataMisfit | None, options: FigureOptions
) -> list[Profile]:
    """If the options ask for them, the variants that are not hidden, among data as `plotted`."""
    names = [variant.name for variant in model.variants if options.variants and not variant.hidden]
    sets = plotted.sets if plotted else ()
    # Each variant has years of its own, which may end before those that are drawn.
    times = np.hstack([model.times.years, *(data.sites.epochs.times for data in sets)])
    profiles = []
    for name in names:
        each = assess(name, covering(model_of(model, name), times))
        if not each.solution:
            raise model.error(f'Variant "{name}": {each.problem}')
        offset = own_offsets(each.misfit, plotted) if each.misfit and plotted else 0.0
        profiles.append(Profile(name, each.solution, "pin", offset))
    return profiles


def own_offsets(own: DataMisfit, plotted: DataMisfit) -> Shift:
    """What moves a variant's profile, so that the data as `plotted` miss it by its `own` residuals.

    The data are drawn less the offsets that suit another model. The widest data set moves the
    whole curve, and any other that needs another offset gets a piece of curve along its sites.
    """
    moves = {kind: _move(own, plotted, kind) for kind in ("total", "change")}
    return lambda samples, kind: moves[kind](samples) if kind in moves else samples


def _move(own: DataMisfit, plotted: DataMisfit, kind: str) -> Callable[[Samples], Samples]:
    """By the data sets that measure one kind of motion."""
    widest, pieces = dict[str, Polynomial](), []
    for name in COMPONENTS:
        shifts = _shifts(own, plotted, name, kind)
        for x, shift, unseen in sorted(shifts, key=lambda each: -np.ptp(each[0])):
            if np.abs(shift(x) - widest.setdefault(name, shift)(x)).max() > unseen:
                pieces.append((name, shift, x.min(), x.max()))

    def moved(samples: Samples) -> Samples:
        x, gap = samples.x, np.full(len(samples.x), np.nan)
        columns = {name: getattr(samples, name) + shift(x) for name, shift in widest.items()}
        for name, shift, left, right in pieces:  # a row without values parts each from the last
            along = np.where((x >= left) & (x <= right), getattr(samples, name) + shift(x), np.nan)
            piece = {"x": x, name: along}
            columns = {
                key: np.concatenate([old, [x[-1] if key == "x" else np.nan], piece.get(key, gap)])
                for key, old in (vars(samples) | columns).items()
            }
        return samples.replace(**columns)

    return moved


def _shifts(
    own: DataMisfit, plotted: DataMisfit, name: str, kind: str
) -> Iterator[tuple[Real, Polynomial, float]]:
    """For each data set that is drawn on one component: its x, the shift, and how small is nil."""
    component = COMPONENTS.index(name)
    for ours, drawn in zip(own.sets, plotted.sets, strict=True):
        sites = drawn.sites
        shown = sites.used & (drawn.component == component)
        if shown.any() and sites.epochs.kind == kind:
            x, look = sites.x[shown], sites.look[shown, component]
            apart = heights(drawn)[shown] - ours.residual[shown] / look
            apart -= ours.motion[shown, component]
            degree = int(sites.table.ramp and np.ptp(x) > 0)
            shift = Polynomial(np.polyfit(x, apart, degree)[::-1])
            yield x, shift, _UNSEEN * float(np.median(sites.sigma[shown] / np.abs(look)))
