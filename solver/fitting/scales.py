"""The natural sizes of a parameter in a fit. They follow from its dimension, and from the data.

A dimension that is not named here is taken to be positive, and is measured against its own value.
"""

import numpy as np

from solver.arrays import Real
from solver.fitting.likelihood import Likelihood
from solver.parameters import Parameter


def search_bounds(
    which: Parameter, data: Likelihood, low: float, high: float
) -> tuple[float, float]:
    """Data that fix nothing would send a fault off for ever. Stop it far outside the sites."""
    least, most = {
        "depth": (0, 3 * data.span),
        "x": (data.x.min() - data.span, data.x.max() + data.span),
    }.get(which.kind.dimension, (low, high))
    return (
        low if np.isfinite(low) else min(least, high - data.span),
        high if np.isfinite(high) else max(most, low + data.span),
    )


def typical_change(which: Parameter, data: Likelihood, value: float, fault_depth: float) -> float:
    """The change over which u changes a good deal."""
    length = max(fault_depth, data.span / 200)
    return {"depth": length, "x": length, "angle": 45}.get(which.kind.dimension, abs(value))


def unresolved_error(which: Parameter, data: Likelihood, value: float) -> float:
    """The error from which the value says nothing."""
    return {
        "slip": max(abs(value), data.signal / 2),
        "factor": max(abs(value), 1),
        "depth": max(value, data.span / 20),
        "x": data.span / 4,
        "angle": 30,
    }.get(which.kind.dimension, abs(value))


def trial_values(which: Parameter, data: Likelihood, value: float, many: bool) -> Real:
    """Values that are spread over its range, at which to look for a lower minimum."""
    match which.kind.dimension:
        case "angle":
            return np.linspace(20, 160, 8 if many else 4)
        case "depth":
            return data.span * np.geomspace(0.01, 0.3, 4)
        case "x":  # between sites: evenly through them, and where the data step most
            order = np.argsort(data.x)
            x, u = data.x[order], data.u[order]
            steepest = np.argsort(-np.abs(np.diff(u)))[: 4 if many else 2]
            even = np.linspace(0, len(x) - 2, 10 if many else 4).round().astype(int)
            return ((x[1:] + x[:-1]) / 2)[np.append(steepest, even)]
    return value * np.array([0.1, 0.3, 3, 10])
