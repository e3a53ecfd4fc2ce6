"""A quantity over the section, under the ground, the boundaries and the faults."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import shapely
from numpy.typing import ArrayLike

from solver import quantities
from solver.arrays import Complex, Real, as_complex, as_rows
from solver.geometry import Section
from solver.geometry.adjacency import OUTSIDE
from solver.model import Model, Units
from solver.plots import scales
from solver.plots.chart import Area, Axis, Chart, ColourScale, Image, Item, Line, Range
from solver.plots.sense import sense_items, sense_note
from solver.plots.view import View
from solver.solution import Solution

_CELLS = 100_000  # of a figure's image; the line of a fault is wider than one of them
_MEASURED = 20_000  # of them, from which a scale is found for each of many times


def lattice(
    solution: Solution, name: str, x: ArrayLike, y: ArrayLike, other: Solution | None = None
) -> Real:
    """A quantity on a lattice, one row for each y. The sky is NaN.

    So is all of the "difference", if there is no `other` solution. It is this one's motion less
    the other's, in the component in which they differ most.
    """
    if name == "difference":
        ours, theirs = solution.grid(x, y), other.grid(x, y) if other else None
        gaps = np.array(
            [getattr(ours, u) - getattr(theirs, u, np.nan) for u in solution.model.motions]
        )
        return np.take_along_axis(gaps, np.abs(gaps).argmax(axis=0)[None], axis=0)[0]
    if name == "residual":
        return np.abs(solution.residual(x, y))
    if quantities.QUANTITIES[name].of_rock:
        return rock_lattice(solution.section, name, x, y)
    return getattr(solution.grid(x, y), name)


def rock_lattice(section: Section, name: str, x: ArrayLike, y: ArrayLike) -> Real:
    """The same for the modulus or the logarithm of the viscosity, which need no solution."""
    z = section.frame.scaled(np.asarray(x) + 1j * np.asarray(y)[:, None])
    rock = section.ground.depth(z) > 0
    values = np.full(z.shape, np.nan)
    z = section.in_rock(z[rock])
    values[rock] = section.modulus(z) if name == "modulus" else np.log10(section.viscosity(z))
    return values


def follows_time(name: str) -> bool:
    """Whether a quantity is a sum over a solution's terms."""
    return name in quantities.COLUMNS and not quantities.QUANTITIES[name].of_rock


def held_limits(name: str, terms: Real, stops: Sequence[Solution]) -> Range | None:
    """Those of a colour scale that suits all the `stops`, for a lattice of `by_term` values."""
    stride = round((terms[0].size / _MEASURED) ** 0.5) or 1
    few = np.ascontiguousarray(terms[:, ::stride, ::stride])
    values = (stop.sum(few) for stop in stops)
    found = [scales.limits(name, each) for each in values if np.nan_to_num(each).any()]
    return max(found, key=lambda limits: limits[1], default=None)


def colour_scale(
    name: str, values: Real, units: Units | None, limits: Range | None = None
) -> tuple[ColourScale, Real]:
    """The scale for some values of a quantity, and those values in the unit that it states."""
    low, high = limits or scales.limits(name, values)
    if name == "viscosity":
        values = np.minimum(values, high)
    factor = 10.0 ** (power := scales.exponent(high))
    label = quantities.label(name, units, power)
    return ColourScale(scales.colours(name), (low / factor, high / factor), label), values / factor


def into_sky(values: Real, cells: int) -> Real:
    """Rows from the bottom up, with the rock's values carried some cells up into the sky.

    The sky is then painted over them exactly, which leaves no steps along the ground.
    """
    values = values.copy()
    for _ in range(cells):
        values[1:] = np.where(np.isnan(values[1:]), values[:-1], values[1:])
    return values


def section_chart(solution: Solution, name: str, view: View, inches: complex) -> Chart:
    """The picture for a panel of width + i height. That of the rock has the marks of sense."""
    return section_frames(solution, name, view, inches)(solution)


def section_frames(
    solution: Solution, name: str, view: View, inches: complex, stops: Sequence[Solution] = ()
) -> Callable[[Solution], Chart]:
    """The same for the solution at any time. With `stops`, the colours suit all of those times."""
    shape, costly = inches.real / inches.imag, follows_time(name) and len(solution.weights) > 3
    rows = round((_CELLS / (3 if costly else 1) / shape) ** 0.5)
    x = np.linspace(view.left, view.right, 2 * round(rows * shape) + 1)[1::2]
    y = np.linspace(view.bottom, view.top, 2 * rows + 1)[1::2]
    if not (stops and follows_time(name)):
        return lambda now: _chart(now, name, view, inches, lattice(now, name, x, y), None)
    terms = np.hstack([lattice(solution.by_term(), name, x, part) for part in np.array_split(y, 4)])
    limits = held_limits(name, terms, stops)
    return lambda now: _chart(now, name, view, inches, now.sum(terms), limits)


def _chart(
    solution: Solution, name: str, view: View, inches: complex, values: Real, limits: Range | None
) -> Chart:
    section, units, (rows, columns) = solution.section, solution.units, values.shape
    structure = quantities.QUANTITIES[name].of_rock
    scale, values = colour_scale(name, values, units, limits)
    ground = section.elevation(np.linspace(view.left, view.right, columns))
    steepest = np.abs(np.diff(ground)).max() * rows / (view.top - view.bottom)  # in cells
    values = into_sky(values, min(int(steepest) + 2, rows))
    image = Image(np.array(view[:2]), np.array(view[2:]), values=values)
    marks = sense_items(solution.model, view, inches) if structure else []
    return Chart(
        [image, *_curves(section, view), *marks],
        Axis(quantities.label("x", units), view[:2]),
        Axis(quantities.label("y", units), view[2:]),
        scale,
        legend="right" if solution.model.faults[0].hangs_right else "left",  # a note avoids its dip
        note=sense_note(solution.model) if structure else "",
        inset=_inset(solution.model) if structure else None,
    )


def _inset(model: Model) -> Chart | None:
    if not (model.place and model.place.inset):
        return None
    from solver.plots.map import inset_chart  # it needs pandas and pyproj, which are slow to import

    return inset_chart(model)


def _curves(section: Section, view: View) -> list[Item]:
    width, height = view.right - view.left, view.top - view.bottom
    around = view.left - width, view.bottom - height, view.right + width, view.top + height

    def near(lines: Iterable[Complex]) -> tuple[Real, Real]:
        """Endless parts are cut off, as a renderer loses precision far outside its axes."""
        whole = shapely.MultiLineString([as_rows(section.frame.unscaled(z)) for z in lines])
        parts = shapely.get_parts(shapely.clip_by_rect(whole, *around))
        z = [np.append(as_complex(part.coords), complex(np.nan, np.nan)) for part in parts]
        x, y = as_rows(np.concatenate([np.zeros(0, complex), *z])).T
        return x, y

    edges = section.edges
    inner = near(np.stack([edges.start, edges.end], axis=1)[edges.right != OUTSIDE])
    faults = near(line.vertices for line in section.faults)
    x, y = as_rows(section.frame.unscaled(section.ground.vertices)).T
    x = x.clip(x[1:-1].min(initial=around[0]), x[1:-1].max(initial=around[2]))  # its ends are level
    above = max(view.top, y.max()) + height
    return [
        Area(np.append(x, x[[-1, 0]]), np.append(y, [above, above]), colour="background"),
        Line(x, y, colour="ink", width=0.67),
        Line(*inner, colour="ink", width=0.38),
        Line(*faults, colour="background", width=2.2),
        Line(*faults, colour=(0.0, 0.0, 0.0), width=1.25),
    ]
