"""The figure of a fit: data, model, residuals and structure, over the values and their errors."""

import textwrap
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solver import quantities
from solver.export import View, page, panels
from solver.export.figure import Overlay
from solver.fitting.misfit import CONFIDENCE, MisfitMap
from solver.fitting.result import Estimate, FitResult, SlipDistribution
from solver.model.observations import compass_of
from solver.model.units import unit_of
from solver.solution import Solution

_SECTION, _SMALL = 1.25, 1.55  # heights of panels, in inches
_MOST_LINES = 8  # of values; more would hide the data


def make_figure(result: FitResult, misfit: MisfitMap | None, overlays: Sequence[Overlay]) -> Figure:
    solution, view, units = result.solution, _view(result), result.model.units
    small = bool(misfit) + bool(result.distributions)
    profiles = [
        (label, other.profile(view.left, view.right) if isinstance(other, Solution) else other)
        for label, other in [("Fitted model", solution), *overlays]
    ]
    with page.style():
        heights = [2.2, 0.8, _SECTION] + [0.25, _SMALL] * bool(small)
        figure, (top, middle, section, *rest) = page.stacked(heights, result.model.name)
        panels.draw_profiles(top, profiles, "u", units)
        densest_first = sorted(result.comparison.observed(), key=lambda data: -len(data.x))
        panels.draw_observations(top, middle, solution, densest_first)
        _draw_excluded(top, result)
        _annotate(top, result)
        panels.draw_field(section, solution, "modulus", view)
        panels.draw_sense(section, solution, view)
        section.set(xlim=view[:2], xlabel=quantities.label("x", units))
        section.tick_params(labelbottom=True)
        _draw_compass(section, result)
        below = _side_by_side(figure, rest, small) if small else []
        if result.distributions:
            _draw_slip(below[0], result.distributions, unit_of("depth", units))
        if misfit:
            _draw_misfit(below[-1], misfit)
        page.footnote(figure, _caption(result, view), warn=not result.converged)
    return figure


def _view(result: FitResult) -> View:
    """All the sites, and the rock at true scale if that shows the faults well."""
    solution, frame = result.solution, result.solution.section.frame
    x = np.concatenate([solution.section_span(0.5), *(d.sites.x for d in result.comparison.sets)])
    left, right = x.min() - 0.04 * np.ptp(x), x.max() + 0.04 * np.ptp(x)
    true_scale = (right - left) * _SECTION / page.PANEL_WIDTH
    sky = solution.at(np.linspace(left, right, 200)).y.max() - frame.origin.imag
    height = np.clip(true_scale, 1.4 * frame.length + sky, 4 * frame.length + sky)
    top = frame.origin.imag + sky + 0.05 * height
    return View(left, right, top - height, top)


def _draw_excluded(axes: Axes, result: FitResult) -> None:
    sets = [data.observed(~data.sites.used) for data in result.comparison.sets]
    x, u = np.concatenate([d.x for d in sets]), np.concatenate([d.u - d.offset for d in sets])
    if len(x):
        limits = axes.get_ylim()  # a wild site is excluded for being far off
        axes.plot(x, u, "x", color="0.5", markersize=3.5, mew=0.7, label="Excluded")
        axes.set_ylim(limits)


def _annotate(axes: Axes, result: FitResult) -> None:
    """The legend and the values, in the two corners that a step leaves empty."""
    u = axes.lines[0].get_ydata(orig=False)
    rising = np.mean(u[: len(u) // 2]) < np.mean(u[len(u) // 2 :])  # type: ignore[arg-type, index]
    page.legend(axes)
    axes.get_legend().set_loc("upper left" if rising else "upper right")  # type: ignore[union-attr]
    *values, misfit = (textwrap.shorten(line, 70, placeholder=" …") for line in result.lines())
    lines = [*(values if len(values) <= _MOST_LINES else ()), misfit]
    x, side = (0.985, "right") if rising else (0.015, "left")
    text = "\n".join(lines)
    axes.text(x, 0.03, text, ha=side, transform=axes.transAxes, fontsize=7, linespacing=1.4)


def _draw_compass(axes: Axes, result: FitResult) -> None:
    ends = compass_of(result.model.observations)
    for x, name, side in zip((0, 1), ends, ("left", "right"), strict=False):
        axes.annotate(
            name, (x, 0), (0, -26), "axes fraction", "offset points", ha=side, weight="bold"
        )


def _name(estimate: Estimate) -> str:
    return textwrap.shorten(estimate.parameter.title, 48, placeholder=" …")


def _side_by_side(figure: Figure, stacked: Sequence[Axes], count: int) -> list[Axes]:
    """Panels with their own x, in the place of the last two of the stack: a gap and a row."""
    box = stacked[1].get_position()
    letters = figure.texts[-2:]
    for axes in stacked:
        axes.remove()
    width, step = 0.4 * box.width, 0.6 * box.width
    for i, letter in enumerate(letters):
        letter.set(visible=i < count, position=(letters[1].get_position()[0] + i * step, box.y1))
    return [figure.add_axes((box.x0 + i * step, box.y0, width, box.height)) for i in range(count)]


def _draw_slip(axes: Axes, distributions: Sequence[SlipDistribution], unit: str) -> None:
    by_depth = all(found.steep for found in distributions)
    for found, colour in zip(distributions, cycle(page.LINE_COLOURS)):
        place = found.depth if by_depth else found.t
        axes.fill_betweenx(place, found.low, found.high, color=colour, alpha=0.25, linewidth=0)
        axes.plot(found.slip, place, color=colour, label=found.parameter.name.rpartition(".")[0])
    axes.axvline(0, color=page.INK, linewidth=0.5)
    axes.margins(y=0)
    axes.invert_yaxis()
    axes.set_xlabel(_labelled("Slip", distributions[0].parameter.unit))
    axes.set_ylabel(_labelled("Depth", unit) if by_depth else "Place along the fault, t")
    if len(distributions) > 1:
        page.legend(axes)


def _draw_misfit(axes: Axes, misfit: MisfitMap) -> None:
    x, y, chi2 = misfit.smooth()
    shades = ("#6baed6", "#b3d3ea", "#e3eef8")
    axes.contourf(x, y, chi2, [-np.inf, *misfit.levels], colors=shades)
    lines = axes.contour(x, y, chi2, misfit.levels, colors=page.INK, linewidths=0.5)
    axes.clabel(lines, fmt=dict(zip(misfit.levels, CONFIDENCE, strict=True)), fontsize=6)
    axes.plot(misfit.across.value, misfit.up.value, "+", color=page.INK)
    axes.set_xlabel(_labelled(_name(misfit.across), misfit.across.parameter.unit))
    axes.set_ylabel(_labelled(_name(misfit.up).replace(": ", ":\n"), misfit.up.parameter.unit))


def _labelled(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text


def _caption(result: FitResult, view: View) -> str:
    text = "" if result.converged else "NOT CONVERGED. "
    text += "Errors are formal, 1σ"
    if result.reduced_chi2 > 1:
        text += f"; the misfit scales them, and any band shown, by {result.reduced_chi2**0.5:.2g}"
    stretch = _SECTION / page.PANEL_WIDTH * (view.right - view.left) / (view.top - view.bottom)
    text += ". Offsets are taken out of the data."
    return text if round(stretch, 2) == 1 else f"{text} Vertical exaggeration {stretch:.2g}."
