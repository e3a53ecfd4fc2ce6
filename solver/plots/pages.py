"""Whole figures: which charts they hold, in rows of what height, and their caption."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from solver import quantities
from solver.model.methods import METHODS
from solver.model.observations import compass_of
from solver.plots.chart import Axis, Chart, shortened
from solver.plots.field import section_chart
from solver.plots.fit import misfit_chart, slip_chart
from solver.plots.loss import loss_chart
from solver.plots.profile import (
    Profile,
    excluded_points,
    profile_chart,
    residual_chart,
    site_points,
)
from solver.plots.view import PANEL_SHAPE, View, checked_view, default_view, fit_view
from solver.solution import Samples, Solution

if TYPE_CHECKING:
    from solver.fitting.likelihood import DataMisfit
    from solver.fitting.misfit import MisfitMap
    from solver.fitting.result import FitResult

PANEL_WIDTH = 5.4  # inches, as are the heights of rows
_FIT_SECTION = 1.25
_MOST_VALUES = 8  # that a fit's figure lists; more would hide the data

Overlay = Profile | tuple[str, Solution | Samples]  # a label, and a profile or what gives one


class Row(NamedTuple):
    """A chart whose x has no label shares the x of the row below."""

    height: float
    charts: Sequence[Chart]
    narrow: bool = False  # it has room for two charts, side by side


@dataclass(frozen=True, eq=False)
class Page:
    title: str
    rows: Sequence[Row]
    caption: str
    warn: bool = False  # the caption says that the result cannot be relied on


def solution_page(
    solution: Solution,
    quantity: str,
    view: Sequence[float] | None,
    overlays: Sequence[Overlay],
    data: "DataMisfit | None",
) -> Page:
    """The profile, with any data and their residuals, over a quantity and the structure."""
    quantities.check(quantity)
    units, sites = solution.model.units, site_points(data) if data else []
    x = np.concatenate([[], *(points.x for points in sites)])
    view = default_view(solution, x) if view is None else checked_view(view)
    profiles = _profiles(Profile.of(solution), overlays, view)
    rows = [Row(2.0 if sites else 1.7, [profile_chart(profiles, "u", units, sites)])]
    if data and sites:
        rows.append(Row(0.8, [residual_chart(site_points(data, residuals=True), units)]))
    if (name := quantities.QUANTITIES[quantity].profile) not in ("", "u"):
        unnamed = [profile._replace(label="") for profile in profiles]
        rows.append(Row(1.1, [profile_chart(unnamed, name, units)]))

    true_height = PANEL_WIDTH * (view.top - view.bottom) / (view.right - view.left)
    usual = PANEL_WIDTH / PANEL_SHAPE
    height = true_height if 0.6 * usual <= true_height <= 1.7 * usual else usual
    size = complex(PANEL_WIDTH, height)
    if quantity != "modulus":
        field = section_chart(solution, quantity, view, size)
        rows.append(Row(height, [replace(field, x=Axis())]))
    rows.append(Row(height, [section_chart(solution, "modulus", view, size)]))
    caption = _outcome(solution) + _exaggeration(view, height)
    return Page(solution.model.name, rows, caption, warn=not solution.converged)


def loss_page(solution: Solution) -> Page:
    """The history against the step, and against the time."""
    rows = [Row(2.2, [loss_chart(solution, against)]) for against in ("step", "seconds")]
    if not rows[0].charts[0].items:  # there was nothing to learn, and the note says why
        note = textwrap.fill(solution.progress.note, 90)
        rows = [
            Row(
                0.7,
                [
                    Chart(
                        x=Axis("Step", (0, 1), whole=True),
                        y=Axis("Loss", (0, 1), whole=True),
                        note=note,
                    )
                ],
            )
        ]
    return Page(solution.model.name, rows, _outcome(solution), warn=not solution.converged)


def fit_page(result: "FitResult", misfit: "MisfitMap | None", overlays: Sequence[Overlay]) -> Page:
    """Data, model, residuals and structure, over any slip and map of the misfit."""
    solution, data, units = result.solution, result.comparison, result.model.units
    x = np.concatenate([each.sites.x for each in data.sets])
    view = fit_view(solution, x, PANEL_WIDTH / _FIT_SECTION)
    profiles = _profiles(Profile("Fitted model", solution, "result"), overlays, view)
    profile = profile_chart(profiles, "u", units, [*site_points(data), excluded_points(data)])
    *values, chi2 = (shortened(line, 70) for line in result.lines())
    note = "\n".join([*(values if len(values) <= _MOST_VALUES else ()), chi2])
    section = section_chart(solution, "modulus", view, complex(PANEL_WIDTH, _FIT_SECTION))
    compass = replace(section.x, ends=compass_of(result.model.observations))
    rows = [
        Row(2.2, [replace(profile, note=note)]),
        Row(0.8, [residual_chart(site_points(data, residuals=True), units)]),
        Row(_FIT_SECTION, [replace(section, x=compass)]),
    ]
    details = [slip_chart(result)] if result.distributions else []
    details += [misfit_chart(misfit)] if misfit else []
    if details:
        rows.append(Row(1.55, details, narrow=True))

    caption = f"{_method(solution, result.converged)} Errors are formal, 1σ"
    if result.reduced_chi2 > 1:
        caption += f"; the misfit scales them, and any band, by {result.reduced_chi2**0.5:.2g}"
    caption += f". Offsets are taken out of the data.{_exaggeration(view, _FIT_SECTION)}"
    return Page(result.model.name, rows, caption, warn=not result.converged)


def _profiles(first: Profile, overlays: Sequence[Overlay], view: View) -> list[Profile]:
    return [Profile(*each).sampled(view.left, view.right) for each in (first, *overlays)]


def _method(solution: Solution, converged: bool) -> str:
    return f"Solved by {METHODS[solution.method].phrase}{'' if converged else ', NOT CONVERGED'}."


def _outcome(solution: Solution) -> str:
    text = _method(solution, solution.converged)
    if np.isfinite(solution.error_estimate):
        error = "Real error" if METHODS[solution.method].trains else "Estimated error"
        text += f" {error} in u: {solution.error_estimate:.1e} of the largest slip."
    return text


def _exaggeration(view: View, height: float) -> str:
    stretch = height / PANEL_WIDTH * (view.right - view.left) / (view.top - view.bottom)
    return "" if round(stretch, 2) == 1 else f" Vertical exaggeration {float(f'{stretch:.2g}'):g}."
