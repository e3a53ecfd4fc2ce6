"""Every quantity that a solution gives: its dimension, how it follows from the field, its look.

An entry here is a column of every table, a choice of `--quantity`, and an item of the window's
menus. The command line's help reads this module, so it must not import NumPy.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from solver.errors import InputError
from solver.model.units import Units, unit_of

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_RATES = {"Displacement": "Velocity", "Strain": "Strain rate", "Stress": "Stress rate"}


class State(NamedTuple):
    """The rock at a row of points, in the model's units. All but the modulus go by component."""

    displacement: Any  # u and, with dip-slip, ux and uy
    strain: Any  # xz and yz and, with dip-slip, xx, yy and xy
    stress: Any  # in MPa
    modulus: Any


@dataclass(frozen=True)
class Quantity:
    noun: str
    component: str
    dimension: str  # as `unit_of` names it
    value: Callable[[State], Any] | None  # None if it is no column, and only shown as a picture
    profile: str = ""  # the quantity along the ground that a figure draws with its picture
    colour_map: str = "vik"  # one of Crameri's scientific colour maps; "_r" reverses it
    signed: bool = True  # its colours are centred on zero
    singular: bool = True  # it is unbounded at the tip of a fault with uniform slip
    compares: bool = False  # it takes a second solution, which only the window has
    in_plane: bool = False  # only dip-slip causes it


def _in_plane(part: str, index: int, component: str, profile: str) -> Quantity:
    """One component of a part of the State, in plane strain."""
    moves = part == "displacement"
    return Quantity(
        part.capitalize(),
        component,
        "u" if moves else part,
        lambda state: getattr(state, part)[index],
        profile,
        singular=not moves,
        in_plane=True,
    )


# Along the free ground the yz components are next to nothing, so their figures show xz there.
QUANTITIES = {
    "u": Quantity("Displacement", "u", "u", lambda s: s.displacement[0], "u", singular=False),
    "strain_xz": Quantity("Strain", "xz", "strain", lambda s: s.strain[0], "strain_xz"),
    "strain_yz": Quantity("Strain", "yz", "strain", lambda s: s.strain[1], "strain_xz"),
    "stress_xz": Quantity("Stress", "xz", "stress", lambda s: s.stress[0], "stress_xz"),
    "stress_yz": Quantity("Stress", "yz", "stress", lambda s: s.stress[1], "stress_xz"),
    "modulus": Quantity(
        "Shear modulus",
        "",
        "modulus",
        lambda s: s.modulus,
        colour_map="lapaz_r",
        signed=False,
        singular=False,
    ),
    "ux": _in_plane("displacement", 1, "ux", "ux"),
    "uy": _in_plane("displacement", 2, "uy", "uy"),
    "strain_xx": _in_plane("strain", 2, "xx", "strain_xx"),
    "strain_yy": _in_plane("strain", 3, "yy", "strain_yy"),
    "strain_xy": _in_plane("strain", 4, "xy", "strain_xx"),
    "stress_xx": _in_plane("stress", 2, "xx", "stress_xx"),
    "stress_yy": _in_plane("stress", 3, "yy", "stress_xx"),
    "stress_xy": _in_plane("stress", 4, "xy", "stress_xx"),
    "residual": Quantity("Residual", "", "", None, colour_map="lajolla_r", signed=False),
    "difference": Quantity("Difference in", "u", "u", None, singular=False, compares=True),
}

COLUMNS = {name: quantity.value for name, quantity in QUANTITIES.items() if quantity.value}
PROFILES = tuple(name for name, quantity in QUANTITIES.items() if quantity.profile)
FIGURES = tuple(name for name, quantity in QUANTITIES.items() if not quantity.compares)
FIELDS = tuple(dict.fromkeys(["modulus", *FIGURES]))  # as menus list them: what is drawn first


def columns(dip_slip: bool) -> list[str]:
    """Those that the tables of a model with or without dip-slip have, after x and y."""
    return [name for name in COLUMNS if dip_slip or not QUANTITIES[name].in_plane]


def check(name: str) -> None:
    if name not in FIGURES:
        raise InputError(f'the quantity must be one of {", ".join(FIGURES)}, not "{name}".')


def title(name: str, units: Units | None = None) -> str:
    """A quantity's name in words. With slip per year, it is a rate. x and y stay as they are."""
    if name not in QUANTITIES:
        return name
    noun = QUANTITIES[name].noun
    noun = _RATES.get(noun, noun) if units and units.per_year else noun
    return f"{noun} {QUANTITIES[name].component}".strip()


def unit(name: str, units: Units | None, power: int = 0) -> str:
    """The unit of a quantity or a coordinate, for values that are divided by 10^power."""
    plain = unit_of(QUANTITIES[name].dimension if name in QUANTITIES else name, units)
    if not power:
        return plain
    return f"10{str(power).translate(_SUPERSCRIPTS)} {plain.replace('1/', '/')}".strip()


def label(name: str, units: Units | None, power: int = 0) -> str:
    """The label of an axis, such as "Stress xz (MPa)"."""
    return with_unit(title(name, units), unit(name, units, power))


def with_unit(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text
