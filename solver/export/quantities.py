"""What can be shown as a field: names, labels, colours and limits, for figures and the window."""

from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from solver.arrays import Real
from solver.errors import InputError
from solver.model.units import Units, unit_of
from solver.solution import Solution


@dataclass(frozen=True)
class Quantity:
    title: str
    colour_map: str  # one of Crameri's scientific colour maps; "_r" reverses it
    signed: bool = True  # its colours are centred on zero
    singular: bool = True  # it is unbounded at the tip of a fault with uniform slip


QUANTITIES = {
    "modulus": Quantity("Shear modulus", "lapaz_r", signed=False, singular=False),
    "u": Quantity("Displacement u", "vik", singular=False),
    "strain_xz": Quantity("Strain xz", "vik"),
    "strain_yz": Quantity("Strain yz", "vik"),
    "stress_xz": Quantity("Stress xz", "vik"),
    "stress_yz": Quantity("Stress yz", "vik"),
    "residual": Quantity("Residual", "lajolla_r", signed=False),
}

METHOD_TITLES = {
    "auto": "Automatic",
    "trefftz": "Trefftz",
    "paper": "Paper network",
    "fem": "Finite elements",
}


def checked_quantity(name: str) -> None:
    if name not in QUANTITIES:
        raise InputError(f'the quantity must be one of {", ".join(QUANTITIES)}, not "{name}".')


def title(name: str, units: Units | None = None) -> str:
    """A quantity's name in words. With slip per year, it is a rate."""
    words = QUANTITIES[name].title if name in QUANTITIES else name
    if units and units.per_year:
        words = words.replace("Displacement", "Velocity")
        return words.replace("Strain", "Strain rate").replace("Stress", "Stress rate")
    return words


def label(name: str, units: Units | None, exponent: int = 0) -> str:
    """The label of an axis, such as "Stress xz (MPa)", for values in units of 10^exponent."""
    unit = unit_of(name, units)
    if exponent:
        power = str(exponent).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
        unit = f"10{power} {unit.replace('1/', '/')}".strip()
    return f"{title(name, units)} ({unit})" if unit else title(name, units)


def exponent(largest: float) -> int:
    """The power of ten, a multiple of 3, to take out of values so that they read well."""
    return (
        0 if not 0 < largest < np.inf or 0.05 <= largest < 1e4 else 3 * int(np.log10(largest) // 3)
    )


def lattice(solution: Solution, name: str, x: ArrayLike, y: ArrayLike) -> Real:
    """A quantity on a lattice, one row for each y. The sky is NaN."""
    if name == "residual":
        return np.abs(solution.residual(x, y))
    return getattr(solution.grid(x, y), name)


def limits(name: str, values: Real) -> tuple[float, float]:
    """The range of a colour scale, which a singular tip does not stretch."""
    quantity, values = QUANTITIES[name], values[np.isfinite(values)]
    if not values.size:
        return -1.0 * quantity.signed, 1.0
    if name == "modulus":
        # The margin keeps the softest rock from the colour of the sky, and the stiffest from
        # that of the lines.
        low, high = float(values.min()), float(values.max())
        spread = max(high - low, 0.5 * high)
        return max(low - 0.15 * spread, 0.0), high + 0.3 * spread
    size = np.abs(values)
    top = float((np.percentile(size, 99) if quantity.singular else 0) or size.max() or 1)
    return (-top if quantity.signed else 0.0), top


def colours(name: str) -> Real:
    """A quantity's colour map, as 256 rows of red, green and blue from 0 to 1."""
    return colour_table(QUANTITIES[name].colour_map)


@cache
def colour_table(table: str) -> Real:
    # Importing cmcrameri would load pyplot and all its maps, which takes half a second.
    package = find_spec("cmcrameri")
    assert package and package.origin
    rows = np.loadtxt(Path(package.origin).parent / "cmaps" / f"{table.removesuffix('_r')}.txt")
    return rows[::-1] if table.endswith("_r") else rows
