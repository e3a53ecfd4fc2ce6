"""The figures of a fit: the data with the model, the corner plot, and the tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

import numpy as np

from solver import quantities
from solver.fitting.epochs import Epoch
from solver.fitting.likelihood import DataMisfit
from solver.fitting.misfit import MisfitMap
from solver.fitting.result import FitResult
from solver.model import Model, Outcome
from solver.options import DEFAULTS, FigureOptions
from solver.plots.body import Body
from solver.plots.chart import Axis, Chart, Item, Line, shortened
from solver.plots.epochs import AT_DATA, model_at_data, time_series_chart
from solver.plots.fit import misfit_chart, slip_chart
from solver.plots.frames import ProfileFrames
from solver.plots.pages import Page, Row, solved_by
from solver.plots.posterior import band_areas, contour_chart, corner_charts
from solver.plots.profile import Overlay, Profile, excluded_points, site_points
from solver.plots.solution_page import motion_chart
from solver.plots.tables import TextTable, chi2_text, data_table, parameter_table, value_lines
from solver.plots.view import View, fit_view
from solver.time.field import Kind

_MOST_VALUES = 4  # that are listed among the data; more would hide them, and go in the caption
_WIDE = 170  # millimetres, from which they fit beside a single panel of the last row
MOST_IN_CORNER = 12
_OVERLAY: dict[str, Any] = {"style": "dashdot", "width": 0.7}
# What a fit's figure may have beyond a solution's. The options are checked by these before a fit.
FIT_PANELS = "line-of-sight", "slip", "time-series", "contours"
FIT_CURVES = "Least squares", "Fitted model", "95% band", "Excluded", "68%", "95%"
_LINEARISED = "Errors are linearised, 1σ, and widened by the misfit where that is over the sigmas."


@dataclass(frozen=True, eq=False)
class Sheet:
    """A figure that is no stack of rows: tables, or the triangle of a corner plot."""

    title: str
    caption: str
    warn: bool
    tables: Sequence[TextTable] = ()
    corner: Sequence[Sequence[Chart]] = ()


def fit_page(
    result: FitResult,
    misfit: MisfitMap | tuple[str, ...] | None,
    overlays: Sequence[Overlay],
    options: FigureOptions = DEFAULTS,
    time: float | None = None,
    kind: Kind = "total",
) -> Page:
    """Data, model, residuals and structure, over any slip and the contours of two parameters.

    The data are drawn as they were measured. Any field, and any stress on faults, is of this `kind`
    and at `time`. By default that is 0 for the total, and otherwise the model's last.
    """
    solution, data = result.solution, result.comparison
    view = fit_view(solution, data.x) if options.view is None else View(*options.view)
    label = "Least squares" if result.posterior else "Fitted model"
    profiles = [Profile(label, solution, "result"), *(Profile(*each) for each in overlays)]
    measured, details = _data_charts(result, profiles, view), _details(result, misfit)
    usual = [*(name for name, _ in measured), "residuals", "structure", *details]
    shown = solution.with_kind(kind)
    body = Body(
        [profiles[0]._replace(source=shown), *profiles[1:]],
        view,
        options,
        dict.fromkeys(usual, True) | {"field": False},
    )
    charts = [chart for name, chart in measured if name in body.shown]
    *values, chi2 = (shortened(line, 80) for line in fit_lines(result))
    below = [chart for name, chart in details.items() if name in body.shown]
    lines, few = "\n".join([*values, chi2]), len(values) <= _MOST_VALUES and not options.narrow
    aside = few and len(below) == 1 and options.width >= _WIDE
    among = few and len(charts) == 1 and not aside
    charts[:1] = [replace(chart, note=lines * among) for chart in charts[:1]]
    rows = [Row(2.2 if len(charts) == 1 else 1.5, [chart]) for chart in charts]
    said = [f"{line}." for line in (*values, chi2) if not (among or aside)]
    said += [solved_by(solution, result.converged), _errors(result)]
    said.append("Offsets are taken out of the data.")
    if {"field", "fault-stress"}.intersection(body.shown) and kind == "change":
        said.append("In the section and on faults, values are changes since just after time 0.")
    time = shown.times[-1] if time is None and kind != "total" else time
    now = shown if time is None else shown.at_time(time)
    page = body.page(now, rows + body.residuals(data, solution), said, result.converged)
    page = page if label in page.curves else replace(page, result=AT_DATA)
    last = Row(1.55, below, narrow=True, aside=lines * aside)
    return replace(page, rows=[*page.rows, *[last] * bool(below)])


def _details(result: FitResult, misfit: MisfitMap | tuple[str, ...] | None) -> dict[str, Chart]:
    """The contours of a posterior need no map of the misfit, but only the names of a pair."""
    details = {"slip": slip_chart(result)} if result.distributions else {}
    if series := time_series_chart(result.comparison, result.model.units):
        details["time-series"] = series
    if misfit and result.posterior:
        pair = misfit if isinstance(misfit, tuple) else misfit.names
        details["contours"] = contour_chart(result.posterior, *pair)
    elif misfit and not isinstance(misfit, tuple):
        details["contours"] = misfit_chart(misfit)
    return details


def fit_lines(result: FitResult) -> list[str]:
    """The values with their uncertainties, and last of all the misfit."""
    lines = value_lines(result.model.outcome) if result.model.outcome else []
    lines += [f"{found.parameter.title}, {found}" for found in result.distributions]
    counts = f"{result.comparison.count:,} sites, {result.freedom:.6g} degrees of freedom"
    return [*lines, f"χ² = {chi2_text(result.chi2)}: {counts}"]


def corner_sheet(result: FitResult) -> Sheet:
    assert result.posterior
    names, converged = result.posterior.names, result.posterior.converged
    caption = (
        f"The posterior, from {result.posterior.effective_draws:,.0f} effective draws"
        f"{'' if converged else ', NOT CONVERGED'}. The shades hold 68 and 95% of it, and the "
        f"marks are its medians. {_noise(result.model)}"
    )
    if len(names) > MOST_IN_CORNER:
        caption += f" These are the first {MOST_IN_CORNER} of {len(names)} parameters."
    charts = corner_charts(result.posterior, names[:MOST_IN_CORNER])
    return Sheet(result.model.name, caption, not converged, corner=charts)


def table_sheet(model: Model, outcome: Outcome, current: bool) -> Sheet:
    said = ["STALE: the model has been edited since this fit."] * (not current)
    if outcome.criterion is None:
        said.append(_LINEARISED)
    else:
        said += [f"Intervals have equal tails. DIC = {outcome.criterion:.1f}.", _noise(model)]
    tables = [table for table in (parameter_table(outcome), data_table(outcome)) if table.rows]
    caption = " ".join([*said, *outcome.warnings])
    return Sheet(model.name, caption, not (current and outcome.converged), tables)


def _data_charts(
    result: FitResult, profiles: Sequence[Profile], view: View
) -> list[tuple[str, Chart]]:
    """By panel: one for each measured component and kind of motion, and one for each data set that
    mixes components."""
    model, data, solution = result.model, result.comparison, result.solution
    frames, few = ProfileFrames(profiles, view[:2]), [each.sites.epochs.few for each in data.sets]
    epochs = list(dict.fromkeys(chain(*few)))
    if all(few) and len(epochs) == 1 and epochs[0].kind == "total":
        drawn, epochs = frames.at(solution.at_time(epochs[0].time)), []
    else:  # each epoch has curves of its own, unless the model is the same at all of them
        drawn = frames.at(solution)[:1] if data.curves is None else []
    mixed = [index for index, each in enumerate(data.sets) if each.mixed]
    charts = []
    for kind, name in product(("total", "change"), quantities.MOTIONS):
        if sites := site_points(data, motion=name, leaving=mixed, kind=kind):
            sites.append(excluded_points(data, motion=name, leaving=mixed, kind=kind))
            own = drawn if kind == "total" else []
            chart = motion_chart(own, solution, name, sites)
            curves = [] if own else model_at_data(data, name, kind)
            curves += _overlays(frames, [e for e in epochs if e.kind == kind], name, data)
            items = [*band_areas(result.posterior, name, kind), *curves, *chart.items]
            label = chart.y.label.replace(" (", ", change (" if kind == "change" else " (")
            charts.append((name, replace(chart, items=items, y=replace(chart.y, label=label))))
    seen = (_line_of_sight_chart(data, index, model, profiles[0].label) for index in mixed)
    return charts + [("line-of-sight", chart) for chart in seen]


def _overlays(
    frames: ProfileFrames, epochs: Sequence[Epoch], name: str, data: DataMisfit
) -> list[Item]:
    """At each of these epochs. Their colours follow those of the data."""
    return [
        Line(each.samples.x, getattr(each.samples, name), each.label, **_OVERLAY, colour=colour)
        for epoch in epochs
        for colour, each in enumerate(frames.others_at(epoch), len(data.series) + 1)
    ]


def _line_of_sight_chart(misfit: DataMisfit, index: int, model: Model, curve: str) -> Chart:
    """A data set as it was measured, with what the model gives at each of its sites."""
    data = misfit.sets[index]
    sites, kind = data.sites, data.sites.epochs.kind
    others = [i for i in range(len(misfit.sets)) if i != index]
    # As a data set that looks straight at a motion that is its own prediction.
    motion, look = np.zeros((2, len(sites.x), 3))
    motion[:, 2], look[:, 2] = data.predicted - data.frame, 1
    seen = replace(data, sites=replace(sites, look=look), motion=motion)
    sets = tuple(seen if i == index else each for i, each in enumerate(misfit.sets))
    points = site_points(replace(misfit, sets=sets), leaving=others, kind=kind)
    order = np.lexsort([sites.x, sites.epochs.rank])
    breaks = np.flatnonzero(np.diff(sites.epochs.rank[order])) + 1  # each epoch has its own curve
    x, u = (np.insert(values[order], breaks, np.nan) for values in (sites.x, motion[:, 2]))
    noun = "Line of sight" + ", change" * (kind == "change")
    label = quantities.with_unit(noun, quantities.unit("u", model.units))
    return Chart([Line(x, u, curve), *points], y=Axis(label), grid=True)


def _errors(result: FitResult) -> str:
    if result.posterior:
        return f"Values are the posterior's medians, and bands hold 95%. {_noise(result.model)}"
    return _LINEARISED


def _noise(model: Model) -> str:
    if model.fitting.noise == "given":
        return "The sigmas are trusted, and the errors taken as independent."
    return "Each data set's real error, and its correlation, are learnt from the data."
