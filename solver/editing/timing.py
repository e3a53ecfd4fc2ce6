"""The time scales of a model, and the years that suit them."""

from contextlib import suppress

import numpy as np
from pydantic import ValidationError

from solver.arrays import as_complex
from solver.editing.objects import tidy
from solver.editing.outlines import relief_of
from solver.errors import InputError
from solver.model import Grid, Material, Model, Time, Transient, formula, limits
from solver.model.grid import read_grid
from solver.model.schema import describe
from solver.physics.rheology import YEAR
from solver.quantities import some_years, years
from solver.units import PASCALS

_PHASES = (0, 0.05, 0.25, 0.5, 0.95)  # of a cycle
_DECADES = 2, 4  # the fewest and the most that suggested years span


def evolves(model: Model) -> bool:
    """Whether its result differs between times. Steady slip gives one velocity, in any rock."""
    if model.units and model.units.per_year:
        return any(fault.recurrence for fault in model.faults)
    return model.is_viscous or any(fault.afterslip for fault in model.faults)


def maxwell_time(model: Model, material: Material) -> float | None:
    """Viscosity over modulus, in years, at the material's point. None if it has no such time."""
    if model.units and material.viscosity is not None:
        with suppress(InputError, formula.FormulaError), np.errstate(all="ignore"):
            viscosity, modulus = (_value(model, material, key) for key in ("viscosity", "modulus"))
            return _in_years(model, viscosity, modulus)
    return None


def kelvin_time(model: Model, material: Material) -> float | None:
    """The same for its transient element."""
    transient = material.transient
    return _in_years(model, transient.viscosity, transient.modulus) if transient else None


def usual_transient(model: Model, material: Material) -> Transient:
    """A first guess: the material's own modulus, and a tenth of its viscosity."""
    with suppress(InputError, formula.FormulaError, ValidationError), np.errstate(all="ignore"):
        modulus, viscosity = (_value(model, material, key) for key in ("modulus", "viscosity"))
        return Transient(modulus=tidy(modulus, 3), viscosity=tidy((viscosity or 1e19) / 10, 3))
    return Transient(modulus=30, viscosity=1e18)


def _in_years(model: Model, viscosity: float, modulus: float) -> float | None:
    if not (model.units and 0 < viscosity < np.inf and 0 < modulus < np.inf):
        return None
    return viscosity / (modulus * PASCALS[model.units.modulus] * YEAR)


def _value(model: Model, material: Material, key: str) -> float:
    value = getattr(material, key)
    deepest = min((p for f in model.faults for p in f.points), key=lambda p: p[1], default=(0, -1))
    z = as_complex([material.at or deepest])
    if isinstance(value, Grid):
        return value.scale * float(read_grid(value.grid, model.units, key)(z)[0])
    if isinstance(value, str):
        return float(formula.in_rock(value, z, relief_of(model.ground).depth(z))[0])
    return value


def suggested_years(model: Model) -> tuple[float, ...] | None:
    """Phases of the longest cycle, or powers of ten from the shortest time scale up."""
    if not evolves(model):
        return None
    if longest := max((fault.recurrence or 0 for fault in model.faults), default=0):
        return tuple(tidy(min(longest, limits.YEARS) * phase, 3) for phase in _PHASES)
    scales = [time(model, m) for m in model.materials for time in (maxwell_time, kelvin_time)]
    scales += [fault.afterslip for fault in model.faults]
    powers = np.log10([scale for scale in scales if scale] or [1]).round().clip(-4, 5).astype(int)
    decades = np.clip(np.ptp(powers) + 1, *_DECADES)
    return 0.0, *(float(f"1e{powers.min() + step}") for step in range(decades + 1))


def keep_years(before: Model, after: Model) -> Model:
    """`after`, with years that follow its time scales, unless the user has chosen others."""
    if (after.time, after.variants) != (before.time, before.variants):  # a variant has its own
        return after
    if (old := suggested_years(before)) == (new := suggested_years(after)):
        return after
    if after.times.years not in (old, Time().years):
        return after
    time = after.times.replace(years=new or Time().years)
    return after.replace(time=None if time == Time() else time)


def in_words(model: Model) -> list[str]:
    """A sentence for each part of the model that brings in time, and one for its years."""
    lines = []
    for index, material in enumerate(model.materials):
        times = {"Maxwell": maxwell_time(model, material), "Kelvin": kelvin_time(model, material)}
        if found := [f"a {name} time of {years(tidy(t, 3))}" for name, t in times.items() if t]:
            name = describe("materials", index, material.name)
            lines.append(f"{name} has {' and '.join(found)}.")
    for index, fault in enumerate(model.faults):
        name = describe("faults", index, fault.name)
        if fault.afterslip:
            lines.append(f"{name} slips as ln(1 + time / {years(fault.afterslip)}).")
        if fault.recurrence:
            last = f"{years(fault.elapsed)} before time 0" if fault.elapsed else "at time 0"
            less = ", less its steady slip" * fault.back_slip
            lines.append(f"{name} breaks every {years(fault.recurrence)}, last {last}{less}.")
    more = " List other times under [time] years." * (evolves(model) and not model.time)
    return [*lines, f"It will be solved at {some_years(model.times.years)}.{more}"]
