"""Whole figures: which charts they hold, in rows of what height, and their caption."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from solver import quantities
from solver.editing.timing import evolves
from solver.model.methods import METHODS
from solver.plots.chart import Axis, Chart, Line
from solver.plots.field import follows_time, section_frames
from solver.plots.frames import ProfileFrames, curve_label, family_times
from solver.plots.loss import loss_chart
from solver.plots.motion import motion_frames
from solver.plots.profile import (
    Profile,
    profile_chart,
    residual_chart,
    site_points,
)
from solver.plots.view import PANEL_SHAPE, View, checked_view, default_view
from solver.solution import Samples, Solution

if TYPE_CHECKING:
    from solver.fitting.likelihood import DataMisfit

PANEL_WIDTH = 5.4  # inches, as are the heights of rows
_MOTION_CELL = 0.19  # between arrows, or the lines of a grid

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
    quantity: str | None,
    view: Sequence[float] | None,
    overlays: Sequence[Overlay],
    data: "DataMisfit | None",
    style: str | None = None,
    time: float | None = None,
) -> Page:
    """The profiles, with any data and their residuals, over a quantity and the structure.

    `style` is that of the motion within the section. There is a profile for each of the solution's
    times, and the quantity is shown at `time`, or else at the last.
    """
    now = solution.at_time(solution.times[-1] if time is None else time)
    return solution_pages(solution, quantity, view, overlays, data, style)(now)


def solution_pages(
    solution: Solution,
    quantity: str | None,
    view: Sequence[float] | None,
    overlays: Sequence[Overlay],
    data: "DataMisfit | None",
    style: str | None,
    stops: Sequence[Solution] = (),
) -> Callable[[Solution], Page]:
    """The same for any time. With `stops` they are frames, with scales that suit those times."""
    model, units = solution.model, solution.units
    data = data if solution.kind == "total" else None
    quantity = quantity or ("coulomb" if solution.receiver else quantities.usual(model))
    quantities.check(quantity, bool(solution.receiver))
    style = style or quantities.usual_motion(quantity)
    quantities.check_motion(style)
    sites = site_points(data) if data else []
    x = np.concatenate([[], *(points.x for points in sites)])
    view = default_view(solution, x) if view is None else checked_view(view)
    curves = ProfileFrames([Profile.of(solution), *(Profile(*o) for o in overlays)], view[:2])
    section_rows = _section_frames(solution, quantity, style, view, stops)
    family = family_times(solution.times) if evolves(model) else ()

    def page(now: Solution) -> Page:
        profiles = curves.at(now, family, stops)
        if family and not stops:  # the curve of a listed time keeps its colour
            own = profiles[0]._replace(label=curve_label(now.time))
            profiles[:1] = [own] * (now.time not in family)
        rows = motion_rows(profiles, now, data)
        if data and sites and not stops:
            rows.append(Row(0.8, [residual_chart(site_points(data, residuals=True), units)]))
        if (name := quantities.QUANTITIES[quantity].profile) not in ("", *quantities.MOTIONS):
            rows.append(Row(1.1, [profile_chart(profiles, name, units).without_legend()]))
        sections, key = section_rows(now)
        caption = _outcome(now) + exaggeration(view, sections[0].height) + key
        caption += _about(now, quantity) + (
            "" if stops else _about_time(solution, now, bool(sites))
        )
        return Page(model.name, rows + sections, caption, not now.converged)

    return page


def motion_rows(
    profiles: Sequence[Profile], solution: Solution, data: "DataMisfit | None"
) -> list[Row]:
    """A row for each motion of the ground, with its data. The first names the profiles."""
    rows: list[Row] = []
    model, units = solution.model, solution.units
    for name in quantities.MOTIONS:
        sites = site_points(data, motion=name) if data else []
        if sites or name in model.motions:
            named = [each._replace(label="") for each in profiles] if rows else profiles
            chart = profile_chart(named, name, units, sites)
            if model.has_dip_slip:
                title = quantities.title(name, units)
                label = chart.y.label.replace(title, quantities.direction(name))
                chart = replace(chart, y=replace(chart.y, label=label))
            rows.append(Row((1.2 if model.has_dip_slip else 1.7) + 0.3 * bool(sites), [chart]))
    return rows


def _section_frames(
    solution: Solution, quantity: str, style: str, view: View, stops: Sequence[Solution]
) -> Callable[[Solution], tuple[list[Row], str]]:
    """The quantity with the motion over it, and the structure; and the scale of that motion."""
    true_height = PANEL_WIDTH * (view.top - view.bottom) / (view.right - view.left)
    usual = PANEL_WIDTH / PANEL_SHAPE
    height = true_height if 0.6 * usual <= true_height <= 1.7 * usual else usual
    size = complex(PANEL_WIDTH, height)
    names = dict.fromkeys([quantity, quantity if stops else quantities.structure(solution.model)])
    pictures = [section_frames(solution, name, view, size, stops) for name in names]
    motion = motion_frames(solution, style, view, size / _MOTION_CELL)

    def rows(now: Solution) -> tuple[list[Row], str]:
        charts = [picture(now) for picture in pictures]
        charts[:-1] = [replace(chart, x=Axis()) for chart in charts[:-1]]
        key = f" {moved.key}." if (moved := motion(now, stops)) else ""
        if evolves(now.model) and (stops or follows_time(quantity)):
            # A caption that changed could change the height of a frame.
            note, key = (f".{key}" * bool(key), "") if stops else ("", key)
            charts[0] = replace(charts[0], note=f"At {quantities.years(now.time)}{note}")
        if moved:
            x, y = moved.lines.real, moved.lines.imag
            lines = Line(x, y, colour="background", width=0.9), Line(x, y, colour="ink", width=0.45)
            charts[0] = replace(charts[0], items=[*charts[0].items, *lines])
        return [Row(height, [chart]) for chart in charts], key

    return rows


def _about_time(solution: Solution, now: Solution, sites: bool) -> str:
    text = " White rock is elastic." * solution.model.is_viscous
    if evolves(solution.model):
        drawn, listed = len(family_times(solution.times)), len(set(solution.times))
        text += f" Of {listed} times, {drawn} are drawn." * (0 < drawn < listed)
        text += f" The time is {quantities.years(now.time)}." * (not drawn)
        text += " The residuals are those at the data's own time." * sites
    return text


def _about(solution: Solution, quantity: str) -> str:
    text = " All values are changes since just after time 0." * (solution.kind == "change")
    return text + _about_quantity(solution, quantity)


def _about_quantity(solution: Solution, quantity: str) -> str:
    if quantity != "viscosity" and quantity not in quantities.offered(solution.model):
        return f" {quantities.title(quantity)} is zero, as no fault slips in its direction."
    if (plane := solution.receiver) and quantities.QUANTITIES[quantity].needs_receiver:
        numbers = f"rake {plane.rake:g}°, friction {plane.friction:g}"
        return f" Positive Coulomb stress promotes {plane.in_words} ({numbers})."
    return ""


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


def solved_by(solution: Solution, converged: bool) -> str:
    return f"Solved by {METHODS[solution.method].phrase}{'' if converged else ', NOT CONVERGED'}."


def _outcome(solution: Solution) -> str:
    text = solved_by(solution, solution.converged)
    if np.isfinite(solution.error_estimate):
        error = "Real error" if METHODS[solution.method].trains else "Estimated error"
        error += f" in {quantities.listed(solution.model.motions)}"
        text += f" {error}: {solution.error_estimate:.1e} of the largest slip."
    return text


def exaggeration(view: View, height: float) -> str:
    stretch = height / PANEL_WIDTH * (view.right - view.left) / (view.top - view.bottom)
    return "" if round(stretch, 2) == 1 else f" Vertical exaggeration {float(f'{stretch:.2g}'):g}."
