"""Drawing profiles, observations and fields on Matplotlib axes."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from solver import quantities
from solver.arrays import Real, arc_lengths, as_rows
from solver.export import page
from solver.export.figure import Observed
from solver.export.view import View
from solver.geometry.adjacency import OUTSIDE
from solver.model.units import Units, unit_of
from solver.plots import scales
from solver.plots.field import lattice
from solver.solution import Samples, Solution

_CELLS = 100_000  # of a field's image; the line of a fault is wider than one of them
_ROUND = [1, 2, 5, 10]
_HALO = [withStroke(linewidth=2.6, foreground="white")]


def draw_profiles(
    axes: Axes, profiles: Sequence[tuple[str, Samples]], name: str, units: Units | None
) -> None:
    """A quantity along the ground. The first profile is solid and the others are dashed."""
    first = getattr(profiles[0][1], name)
    size = np.abs(first[np.isfinite(first)])
    largest = size.max(initial=0)
    if name != "u" and size.size:  # strain is unbounded at some traces
        largest = min(largest, 4 * np.percentile(size, 98))
    power = scales.exponent(largest)
    axes.grid(color="0.92", linewidth=0.5)
    axes.set_axisbelow(True)
    colours = [page.INK, *page.LINE_COLOURS]
    for i, ((label, samples), colour) in enumerate(zip(profiles, cycle(colours))):
        values = getattr(samples, name) / 10.0**power
        axes.plot(samples.x, values, "--" if i else "-", color=colour, linewidth=1.2, label=label)
    if 0 < largest < size.max(initial=0):
        low, high = np.clip([np.nanmin(first), np.nanmax(first)], -largest, largest) / 10.0**power
        axes.set_ylim(low - 0.05 * (high - low), high + 0.05 * (high - low))
    axes.set_ylabel(page.fitted(quantities.label(name, units, power), axes))


def draw_observations(
    axes: Axes, below: Axes, solution: Solution, observations: Sequence[Observed]
) -> None:
    """Sites with 1-sigma bars on the profile of u, and observed minus modelled under it."""
    looks = zip(cycle(page.LINE_COLOURS[1:]), cycle("os^Dv"))
    for data, (colour, marker) in zip(observations, looks, strict=False):
        u = data.u - data.offset
        crowded = len(u) > 500
        look: dict[str, Any] = {"fmt": marker, "color": colour, "rasterized": crowded}
        look |= {
            "zorder": 1.5,
            "markersize": 1 if crowded else 3,
            "elinewidth": 0.2 if crowded else 0.7,
        }
        axes.errorbar(data.x, u, data.sigma, label=data.label, **look)
        below.errorbar(data.x, u - solution.at(data.x).u, data.sigma, **look)
    below.axhline(0, color=page.INK, linewidth=0.6)
    unit = unit_of("u", solution.model.units)
    below.set_ylabel(f"Residual\n({unit})" if unit else "Residual")


def draw_field(axes: Axes, solution: Solution, name: str, view: View) -> None:
    """A quantity in the rock, with its colour bar, under the ground, boundaries and faults."""
    units = solution.model.units
    values = _image(solution, name, view, axes.bbox.width / axes.bbox.height)
    low, high = scales.limits(name, values)
    scale = 10.0 ** (power := scales.exponent(high))
    image = axes.imshow(
        values / scale,
        cmap=ListedColormap(scales.colours(name)),
        vmin=low / scale,
        vmax=high / scale,
        extent=view,
        origin="lower",
        aspect="auto",
        interpolation="none",
    )
    clipped = int((values < low).any()) + 2 * int((values > high).any())
    extend = ("neither", "min", "max", "both")[clipped]
    known = values[np.isfinite(values)]
    ticks = known[:1] / scale if known.size and np.ptp(known) == 0 else MaxNLocator(5, steps=_ROUND)
    page.colour_bar(axes, image, quantities.label(name, units, power), extend=extend, ticks=ticks)
    _draw_lines(axes, solution, view)
    axes.set(xlim=view[:2], ylim=view[2:], ylabel=quantities.label("y", units))


def draw_sense(axes: Axes, solution: Solution, view: View) -> None:
    """Beside each fault, a dot where the rock moves toward the viewer and a cross where away."""
    section = solution.section
    if len(section.faults) > 6:
        return
    left, right, bottom, top = view
    points = np.array(axes.bbox.size) * 72 / axes.figure.dpi / (right - left, top - bottom)
    for line in section.faults:
        z = section.frame.unscaled(line.vertices)
        shown = z.real.clip(left, right) + 1j * z.imag.clip(bottom, top)
        along = arc_lengths(shown)
        ends = np.interp(along[-1] * np.array([0.45, 0.55]), along, shown)
        chord = complex(*np.diff(as_rows(ends), axis=0)[0] * points)
        sense = np.sign(line.slip[np.abs(line.slip).argmax()])
        if abs(chord) < 0.8 or not sense:
            continue
        aside = as_rows(np.array(1j * sense * chord / abs(chord))) * 7 / points
        for side, mark, size in ((1, ".", 3), (-1, "x", 3.6)):
            x, y = as_rows(ends.mean()) + side * aside
            axes.plot(x, y, "o", ms=6, mfc="white", mec=page.INK, mew=0.6, zorder=5)
            axes.plot(x, y, mark, ms=size, color=page.INK, mew=0.6, zorder=5)


def _image(solution: Solution, name: str, view: View, shape: float) -> Real:
    """The values at the centres of the cells. One that the ground cuts has the rock's value."""
    section = solution.section
    rows = round((_CELLS / shape) ** 0.5)
    x = np.linspace(view.left, view.right, 2 * round(rows * shape) + 1)[1::2]
    y = np.linspace(view.bottom, view.top, 2 * rows + 1)[1::2]
    z = section.frame.scaled(x + 1j * y[:, None])
    if name == "modulus":
        values = section.modulus(section.in_rock(z))
    else:
        values = lattice(solution, name, x, y)
    in_rock = (section.ground.depth(z) > 0).sum(axis=0)
    row = np.arange(rows)[:, None]
    values = np.take_along_axis(values, np.minimum(row, in_rock - 1), axis=0)
    beside = np.pad(in_rock, 1, mode="edge")
    return np.where((row <= np.maximum(beside[:-2], beside[2:])) & (in_rock > 0), values, np.nan)


def _draw_lines(axes: Axes, solution: Solution, view: View) -> None:
    section, unscaled = solution.section, solution.section.frame.unscaled
    width, height = view.right - view.left, view.top - view.bottom

    def near(z: np.ndarray) -> Real:
        """Endless parts are level or upright, so pulling their far ends in does not bend them."""
        far = np.abs(z) >= section.frame.reach
        rows = as_rows(unscaled(z))
        lowest = np.minimum(rows[~far].min(axis=0, initial=np.inf), (view.left, view.bottom))
        highest = np.maximum(rows[~far].max(axis=0, initial=-np.inf), (view.right, view.top))
        return rows.clip(lowest - (width, height), highest + (width, height))

    x, y = near(section.ground.vertices).T
    axes.fill_between(x, y, max(view.top, y.max()) + height, color="white", lw=0, zorder=0.4)
    axes.plot(x, y, color=page.INK, linewidth=0.8)
    edges = section.edges
    inner = near(np.stack([edges.start, edges.end], axis=1)[edges.right != OUTSIDE])
    axes.add_collection(
        LineCollection(list(inner), colors=page.INK, linewidths=0.45), autolim=False
    )
    for line in section.faults:
        look: dict[str, Any] = {
            "linewidth": 1.5,
            "solid_capstyle": "butt",
            "path_effects": _HALO,
            "zorder": 2.2,
        }
        axes.plot(*near(line.vertices).T, color="black", **look)
