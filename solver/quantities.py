"""Every quantity that a solution gives: its dimension, how it follows from the field, its look.

An entry here is a column of every table, a choice of `--quantity`, and an item of the window's
menus. The command line's help reads this module, so it must not import NumPy.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from solver.errors import InputError
from solver.model import Model
from solver.model.units import Units, unit_of
from solver.physics.coulomb import Receiver

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LISTED_TIMES = 8
_ON_FAULTS = "shear_stress", "reverse_shear_stress", "normal_stress", "rake_shear_stress"
_RATES = {"Displacement": "Velocity", "Strain": "Strain rate", "Stress": "Stress rate"}
_RATES |= {"Coulomb stress": "Coulomb stress rate"}

MOTIONS = {"ux": "horizontal", "uy": "vertical", "u": "along strike"}
TIME_KINDS = {"total": "Total", "change": "Change since time 0", "velocity": "Velocity"}
MOTION_STYLES = ("arrows", "grid", "none")  # in which the section shows ux and uy


class State(NamedTuple):
    """The rock at a row of points, in the model's units. All but the modulus go by component."""

    displacement: Any  # u and, with dip-slip, ux and uy
    strain: Any  # xz and yz and, with dip-slip, xx, yy and xy
    stress: Any  # the same and then zz, in MPa
    modulus: Any
    receiver: Receiver | None = None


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
    needs_receiver: bool = False
    of_rock: bool = False  # it is drawn by the user, and needs no solution


def _coulomb(state: State) -> Any:
    assert state.receiver
    return state.receiver.coulomb(state.stress[:5])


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
        of_rock=True,
    ),
    "ux": _in_plane("displacement", 1, "ux", "ux"),
    "uy": _in_plane("displacement", 2, "uy", "uy"),
    "strain_xx": _in_plane("strain", 2, "xx", "strain_xx"),
    "strain_yy": _in_plane("strain", 3, "yy", "strain_yy"),
    "strain_xy": _in_plane("strain", 4, "xy", "strain_xx"),
    "stress_xx": _in_plane("stress", 2, "xx", "stress_xx"),
    "stress_yy": _in_plane("stress", 3, "yy", "stress_xx"),
    "stress_xy": _in_plane("stress", 4, "xy", "stress_xx"),
    "stress_zz": _in_plane("stress", 5, "zz", "stress_zz"),
    "coulomb": Quantity("Coulomb stress", "", "stress", _coulomb, needs_receiver=True),
    "viscosity": Quantity(
        "Viscosity",
        "",
        "log_viscosity",
        None,
        colour_map="bilbao",
        signed=False,
        singular=False,
        of_rock=True,
    ),
    "residual": Quantity("Residual", "", "", None, colour_map="lajolla_r", signed=False),
    "difference": Quantity("Difference in motion", "", "u", None, singular=False, compares=True),
}

COLUMNS = {name: quantity.value for name, quantity in QUANTITIES.items() if quantity.value}
PROFILES = tuple(name for name, quantity in QUANTITIES.items() if quantity.profile)
FIGURES = tuple(name for name, quantity in QUANTITIES.items() if not quantity.compares)
FIELDS = tuple(dict.fromkeys(["modulus", *FIGURES]))  # as menus list them: what is drawn first


def columns(dip_slip: bool, receiver: bool = False) -> list[str]:
    """Those of a table after x and y, with or without dip-slip and a receiver."""
    return [
        name
        for name in COLUMNS
        if (dip_slip or not QUANTITIES[name].in_plane)
        and (receiver or not QUANTITIES[name].needs_receiver)
    ]


def offered(model: Model) -> list[str]:
    """All but those that show nothing, because no fault slips that way or no rock flows."""
    return [
        name
        for name, quantity in QUANTITIES.items()
        if (not quantity.profile or ("ux" if quantity.in_plane else "u") in model.motions)
        and (name != "viscosity" or model.is_viscous)
    ]


def usual(model: Model) -> str:
    """The quantity that is shown until another is chosen."""
    return "uy" if model.has_dip_slip else "u"


def structure(model: Model) -> str:
    """The property of the rock that a figure shows under its result."""
    return "viscosity" if model.is_viscous else "modulus"


def usual_motion(name: str) -> str:
    """Arrows go with a picture of the displacement, and would hide the detail of any other."""
    return "arrows" if name in MOTIONS else "none"


def chosen(name: str | None, model: Model, receiver: bool) -> str:
    """The field of a figure: the one that is named, or else the one that suits the model."""
    name = name or ("coulomb" if receiver else usual(model))
    check_receiver(name, receiver)
    return name


def check_receiver(name: str, receiver: bool) -> None:
    if QUANTITIES[name].needs_receiver and not receiver:
        raise InputError("Coulomb stress needs a receiver: give its dip and its rake.")


def check_choice(noun: str, value: str, choices: Collection[str]) -> None:
    if value not in choices:
        raise InputError(f'the {noun} must be one of {", ".join(choices)}, not "{value}".')


def years(time: float) -> str:
    """Such as "0.5 years"."""
    return f"{time:.6g} year{'s' * (time != 1)}"


def some_years(times: Sequence[float]) -> str:
    """Such as "0, 1 and 10 years", or "40 times from 0 to 100 years"."""
    if len(times) > _LISTED_TIMES:
        return f"{len(times)} times from {min(times):.6g} to {years(max(times))}"
    return listed([*(f"{time:.6g}" for time in times[:-1]), years(times[-1])])


def listed(names: Sequence[str]) -> str:
    """Such as "ux, uy and u"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def title(name: str, units: Units | None = None) -> str:
    """A quantity's name in words. With slip per year, it is a rate. x and y stay as they are."""
    if name not in QUANTITIES:
        return name
    return f"{noun(name, units)} {QUANTITIES[name].component}".strip()


def noun(name: str, units: Units | None) -> str:
    """The same without its component."""
    word = QUANTITIES[name].noun
    return _RATES.get(word, word) if units and units.per_year else word


def direction(name: str) -> str:
    """A motion's name beside the others, such as "Vertical, uy"."""
    return f"{MOTIONS[name].capitalize()}, {name}"


def unit(name: str, units: Units | None, power: int = 0) -> str:
    """The unit of a quantity or a coordinate, for values that are divided by 10^power."""
    plain = unit_of(QUANTITIES[name].dimension if name in QUANTITIES else name, units)
    if not power:
        return plain
    return f"{power_of_ten(power)} {plain.replace('1/', '/')}".strip()


def power_of_ten(power: int) -> str:
    return f"10{str(power).translate(_SUPERSCRIPTS)}"


def label(name: str, units: Units | None, power: int = 0) -> str:
    """The label of an axis, such as "Stress xz (MPa)"."""
    return with_unit(title(name, units), unit(name, units, power))


def motion_label(units: Units | None, power: int = 0) -> str:
    """That of an axis which holds any component of the motion."""
    return with_unit(noun("u", units), unit("u", units, power))


def with_unit(text: str, unit: str) -> str:
    return f"{text} ({unit})" if unit else text


def amount(number: str, unit: str) -> str:
    """Such as "12 km" or "30°"."""
    return f"{number} {unit}".strip().replace(" °", "°")


def column_units(units: Units | None) -> dict[str, str]:
    """The unit of each column that a table of a solution may have. A pure number has "1".

    A model without units has none for its lengths, motions, strains and stresses.
    """
    found = {name: unit(name, units) for name in ("x", "y", "depth", *COLUMNS)}
    found |= {"distance": found["x"]} | dict.fromkeys(_ON_FAULTS, found["stress_xz"])
    found = {name: text or "1" * bool(units) for name, text in found.items()}
    return found | {"time": "yr", "t": "1", "rake": "degree", "friction": "1"}
