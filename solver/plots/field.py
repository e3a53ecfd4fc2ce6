"""A quantity over the section, under the ground, the boundaries and the faults."""

import numpy as np
from numpy.typing import ArrayLike

from solver import quantities
from solver.arrays import Complex, Real
from solver.editing import slip
from solver.editing.outlines import outline, relief_of
from solver.geometry import Section
from solver.geometry.adjacency import OUTSIDE
from solver.geometry.curves import Relief
from solver.model import Fault, Units
from solver.plots import scales
from solver.plots.chart import Area, Axis, Chart, ColourScale, Image, Item, Line, Points
from solver.plots.view import View
from solver.solution import Solution

_CELLS = 100_000  # of a figure's image; the line of a fault is wider than one of them
_MARKED = 6  # faults, beyond which a figure leaves out their marks of sense
_MARK_GAP = 7 / 72  # inches from a fault to each of those


def lattice(
    solution: Solution, name: str, x: ArrayLike, y: ArrayLike, other: Solution | None = None
) -> Real:
    """A quantity on a lattice, one row for each y. The sky is NaN.

    So is all of the "difference", which is u less that of the `other` solution, if there is none.
    """
    if name == "difference":
        return solution.grid(x, y).u - (other.grid(x, y).u if other else np.nan)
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
    marks = _marks(solution, view, inches) if structure else []
    return Chart(
        [image, *_curves(section, view), *marks],
        Axis(quantities.label("x", units), view[:2]),
        Axis(quantities.label("y", units), view[2:]),
        scale,
    )


def sense_marks(
    fault: Fault, relief: Relief, view: View, size: complex, gap: float
) -> tuple[complex, complex] | None:
    """Where to mark the side of a fault that comes toward the viewer, and the other side.

    The view is drawn at a `size` of width + i height, and each mark lies `gap` from the fault.
    """
    if len(outline(fault)) < 2:
        return None
    t = np.linspace(0.05, 0.95, 37)
    z, normal, amount = slip.along(fault, relief, t)
    dx, dy = (view.right - view.left) / size.real, (view.top - view.bottom) / size.imag
    usable = np.minimum(z.real - view.left, view.right - z.real) > 0.8 * gap * dx
    usable &= np.minimum(z.imag - view.bottom, view.top - z.imag) > 0.8 * gap * dy
    usable &= (relief.depth(z) > 0) & np.isfinite(amount) & (amount != 0)
    if not usable.any():
        return None
    weight = np.where(usable, np.abs(np.nan_to_num(amount)) ** 0.3 * (1 - np.abs(t - 0.5)), -1)
    i = weight.argmax()
    drawn = complex(normal[i].real * dx, normal[i].imag * dy) * np.sign(amount[i])
    aside = gap * complex(drawn.real * dx, drawn.imag * dy) / abs(drawn)
    return z[i] + aside, z[i] - aside


def _marks(solution: Solution, view: View, inches: complex) -> list[Item]:
    """A ringed dot where the rock moves toward the viewer, and a ringed cross where away."""
    faults, relief = solution.model.faults, relief_of(solution.model.ground)
    if len(faults) > _MARKED:
        return []
    pairs = (sense_marks(fault, relief, view, inches, _MARK_GAP) for fault in faults)
    toward, away = np.reshape([pair for pair in pairs if pair], (-1, 2)).T
    both = np.append(toward, away)
    return [
        Points(both.real, both.imag, colour="ink", size=1.75),
        Points(both.real, both.imag, colour="background", size=1.4),
        Points(toward.real, toward.imag, colour="ink", size=0.4),
        Points(away.real, away.imag, colour="ink", marker="cross"),
    ]


def _curves(section: Section, view: View) -> list[Item]:
    width, height = view.right - view.left, view.top - view.bottom

    def near(z: Complex) -> tuple[Real, Real]:
        """Endless parts are level or upright, so pulling their far ends in does not bend them."""
        finite = section.frame.unscaled(z[np.abs(z) < section.frame.reach])
        x, y = np.append(finite.real, view[:2]), np.append(finite.imag, view[2:])
        z = section.frame.unscaled(z)
        return (
            z.real.clip(x.min() - width, x.max() + width),
            z.imag.clip(y.min() - height, y.max() + height),
        )

    gap, edges = complex(np.nan, np.nan), section.edges
    inner = np.stack([edges.start, edges.end, edges.end + gap], axis=1)[edges.right != OUTSIDE]
    faults = near(np.concatenate([np.append(line.vertices, gap) for line in section.faults]))
    x, y = near(section.ground.vertices)
    above = max(view.top, y.max()) + height
    return [
        Area(np.append(x, x[[-1, 0]]), np.append(y, [above, above]), colour="background"),
        Line(x, y, colour="ink", width=0.67),
        Line(*near(inner.ravel()), colour="ink", width=0.38),
        Line(*faults, colour="background", width=2.2),
        Line(*faults, colour=(0.0, 0.0, 0.0), width=1.25),
    ]
