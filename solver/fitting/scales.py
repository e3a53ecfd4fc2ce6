"""The natural sizes of a parameter in a fit. They follow from its dimension, and from the data.

A dimension that is not named here is taken to be positive, and is measured against its own value.
"""

import numpy as np

from solver.editing.slip import peak
from solver.fitting.free import Bounds
from solver.fitting.likelihood import Likelihood
from solver.geometry.curves import Relief
from solver.geometry.plausibility import typical_modulus
from solver.model import Fault, Model, plausible
from solver.parameters import Parameter, value_of
from solver.units import METRES, PASCALS, factor

_CONTRAST = 100.0  # by which a modulus may differ from the drawn one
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
    units = model.units
    if which.kind.logarithmic:
        value = value_of(model, which)
        stiffest = plausible.STIFFEST / PASCALS[units.modulus] if units else np.inf
        stiffest *= 0.999 * value / (typical_modulus(which.object_in(model), model) or value)
        low, high = _filled(low if low > 0 else -np.inf, high, value / _CONTRAST, value * _CONTRAST)
        high = min(high, stiffest)
        return low if 0 < low < high else high / _CONTRAST, high
    if which.kind.linear:
        fastest = 0.999 * _in_slips(model, which, 1.0, "m/yr")
        return _filled(low, high, -fastest, fastest)
    if which.kind.dimension == "x":
        return _filled(low, high, data.x.min() - data.span, data.x.max() + data.span)
    return _filled(low, high, 0, 3 * data.span)


def prior_bounds(
    model: Model, fitted: Model, which: Parameter, data: Likelihood, given: Bounds, needed: float
) -> Bounds:
    """Narrower than those of the search, since a uniform prior weighs most where it is widest.

    Two deep faults with great and opposite slips fit any data about as well as the truth does, and
    in far more ways. The bounds reach at least as far as `needed`.
    """
    low, high = search_bounds(model, which, data, *given)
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


def typical_change(which: Parameter, data: Likelihood, value: float, fault_depth: float) -> float:
    """The change over which u changes a good deal."""
    length = max(fault_depth, data.span / 200)
    return {"depth": length, "x": length, "angle": 45}.get(which.kind.dimension, abs(value))


def unresolved_error(which: Parameter, data: Likelihood, value: float) -> float:
    """The error from which the value says nothing."""
    if which.kind.logarithmic:
        return value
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
