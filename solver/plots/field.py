"""A quantity over the section, under the ground, the boundaries and the faults."""

from collections.abc import Iterable

import numpy as np
import shapely
from numpy.typing import ArrayLike

from solver import quantities
from solver.arrays import Complex, Real, as_complex, as_rows
from solver.geometry import Section
from solver.geometry.adjacency import OUTSIDE
from solver.model import Model, Units
from solver.plots import scales
from solver.plots.chart import Area, Axis, Chart, ColourScale, Image, Item, Line
from solver.plots.sense import sense_items, sense_note
from solver.plots.view import View
from solver.solution import Solution

_CELLS = 100_000  # of a figure's image; the line of a fault is wider than one of them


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
    return getattr(solution.grid(x, y), name)


def modulus_lattice(section: Section, x: Real, y: Real) -> Real:
    """The same for the modulus, which needs no solution."""
    z = section.frame.scaled(x + 1j * y[:, None])
    rock = section.ground.depth(z) > 0
    values = np.full(z.shape, np.nan)
    values[rock] = section.modulus(section.in_rock(z[rock]))
    return values


def colour_scale(name: str, values: Real, units: Units | None) -> tuple[ColourScale, Real]:
    """The scale for some values of a quantity, and those values in the unit that it states."""
    low, high = scales.limits(name, values)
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
    """The picture for a panel of width + i height. That of the modulus has the marks of sense."""
    section, units = solution.section, solution.model.units
    shape = inches.real / inches.imag
    rows = round((_CELLS / shape) ** 0.5)
    x = np.linspace(view.left, view.right, 2 * round(rows * shape) + 1)[1::2]
    y = np.linspace(view.bottom, view.top, 2 * rows + 1)[1::2]
    structure = name == "modulus"
    values = modulus_lattice(section, x, y) if structure else lattice(solution, name, x, y)
    scale, values = colour_scale(name, values, units)
    steepest = np.abs(np.diff(section.elevation(x))).max() / (y[1] - y[0])  # in cells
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
