"""The natural sizes of a parameter in a fit. They follow from its dimension, and from the data.

A dimension that is not named here is taken to be positive, and is measured against its own value.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from solver.editing.slip import peak
from solver.fitting.free import Bounds
from solver.fitting.likelihood import Likelihood
from solver.geometry.curves import Relief
from solver.geometry.plausibility import typical_modulus
from solver.model import Fault, Model, plausible
from solver.parameters import Parameter, value_of
from solver.units import METRES, PASCALS, factor

_CONTRAST = 100.0  # by which a modulus, a factor or a decay time may differ from the drawn one
_VISCOSITIES = 1e17, 1e22  # Pa s, from the weakest lower crust to the mantle under a shield
_CYCLES = 10.0  # by which a recurrence may differ from the drawn one
_LATE = 0.999  # the share of a cycle that may have elapsed
_FAST = 200.0  # mm/yr; hardly any fault is faster
_CRUST, _MEGATHRUST = 40e3, 100e3  # m; a fault is hardly locked deeper, without and with dip-slip
_UNSEEN = 100.0  # slip may be this many times the range of the data


def largest_slip(model: Model, fault: Fault, key: str) -> float:
    """The size of one component."""
    return abs(peak(fault.replace(slip=getattr(fault, key)), Relief(model.ground)))


def search_bounds(
    model: Model, which: Parameter, data: Likelihood, low: float, high: float
) -> Bounds:
    """Data that fix nothing would send a value off for ever. Stop it where nothing is plausible."""
    if which.kind.logarithmic:
        return _by_factors(model, which, low if low > 0 else -np.inf, high)
    if which.key == "recurrence":
        value = value_of(model, which)
        return _filled(low or -np.inf, high, min(value, high) / _CYCLES, value * _CYCLES)
    if which.key == "elapsed":  # see `cycle_bounds`
        return low, high
    if which.kind.linear:
        fastest = 0.999 * _in_slips(model, which, 1.0, "m/yr")
        return _filled(low, high, -fastest, fastest)
    if which.kind.dimension == "x":
        return _filled(low, high, data.x.min() - data.span, data.x.max() + data.span)
    return _filled(low, high, 0, 3 * data.span)


def _by_factors(model: Model, which: Parameter, low: float, high: float) -> Bounds:
    value = value_of(model, which)
    least, most = value / _CONTRAST, value * _CONTRAST
    if which.kind.dimension == "viscosity":
        least, most = min(_VISCOSITIES[0], value / 3), max(_VISCOSITIES[1], value * 3)
    low, high = _filled(low, high, least, most)
    if which.kind.field == "modulus" and model.units:
        stiffest = 0.999 * plausible.STIFFEST / PASCALS[model.units.modulus]
        typical = typical_modulus(which.object_in(model), model) or value
        high = min(high, stiffest * value / typical)
    return low if 0 < low < high else high / _CONTRAST, high


def cycle_bounds(
    model: Model,
    members: Mapping[Parameter, Sequence[Parameter]],
    bounds: Mapping[Parameter, Bounds],
) -> dict[Parameter, Bounds]:
    """Those of each recurrence and time elapsed, narrowed so that the second is the shorter."""
    free = {(p.index, p.key): bounds[first] for first, group in members.items() for p in group}
    found = {}
    for first in (which for which in members if which.key in ("recurrence", "elapsed")):
        low, high = bounds[first]
        for which in members[first]:
            fault = which.object_in(model)
            if which.key == "elapsed":
                longest = free.get((which.index, "recurrence"), [fault.recurrence])[-1]
                high = min(high, _LATE * longest)
            else:
                low = max(low, free.get((which.index, "elapsed"), [fault.elapsed])[0] / _LATE)
        if low >= high:
            cause = f'the bounds of "{first.name}" leave more time elapsed than a recurrence.'
            raise model.error(f"[fit]: {cause}")
        found[first] = low, high
    return found


def prior_bounds(
    model: Model,
    fitted: Model,
    which: Parameter,
    data: Likelihood,
    given: Bounds,
    searched: Bounds,
    needed: float,
) -> Bounds:
    """Narrower than those of the search, since a uniform prior weighs most where it is widest.

    Two deep faults with great and opposite slips fit any data about as well as the truth does, and
    in far more ways. The bounds reach at least as far as `needed`.
    """
    low, high = searched
    if which.kind.linear:
        most = _in_slips(model, which, _FAST, "mm/yr")
        if np.isinf(most):
            most = _UNSEEN * max(data.signal, data.noise) / _unit_slip(model, which)
    elif which.kind.dimension == "depth":
        deepest = _MEGATHRUST if which.object_in(fitted).dip_slip else _CRUST
        most = deepest / METRES[model.units.length] if model.units else data.span * deepest / 200e3
    else:
        return low, high
    most = max(most, needed)
    least, most = _filled(*given, -most, most)
    return max(low, least), min(high, most)


def typical_change(
    model: Model, data: Likelihood, which: Parameter, value: float, fault_depth: float
) -> float:
    """The change over which u changes a good deal."""
    if which.key == "elapsed":
        return max(value, which.object_in(model).recurrence / 20)
    length = max(fault_depth, data.span / 200)
    return {"depth": length, "x": length, "angle": 45}.get(which.kind.dimension, abs(value))


def unresolved_error(model: Model, which: Parameter, data: Likelihood, value: float) -> float:
    """The error from which the value says nothing."""
    if which.kind.logarithmic:
        return value
    if which.kind.dimension == "time":
        return value / 2 if which.key == "recurrence" else which.object_in(model).recurrence / 4
    return {
        "slip": max(abs(value), data.signal / 2),
        "factor": max(abs(value), 1),
        "depth": max(value / 2, data.span / 20),
        "x": data.span / 4,
        "angle": 30,
    }[which.kind.dimension]


def _filled(low: float, high: float, least: float, most: float) -> Bounds:
    """Bounds with any open end closed, and with room between them."""
    room = (most - least) / 3
    return (
        low if np.isfinite(low) else least if least < high else high - room,
        high if np.isfinite(high) else most if most > low else low + room,
    )


def _in_slips(model: Model, which: Parameter, rate: float, unit: str) -> float:
    """The value of a linear parameter that gives a slip rate; infinite unless slip is a rate."""
    if not (model.units and model.units.per_year):
        return np.inf
    return rate * (factor(unit, model.units.slip) or 1) / _unit_slip(model, which)


def _unit_slip(model: Model, which: Parameter) -> float:
    """The slip for which a linear parameter is 1."""
    scales = which.kind.dimension == "factor"
    return (scales and largest_slip(model, which.object_in(model), which.kind.field)) or 1.0
