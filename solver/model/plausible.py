"""Values that no fault or rock has, which show a wrong unit. Imports and models share the rule.

Each function gives the words that follow the value's name in a message, or "" for a sound value.
"""

import math
from typing import Any

from solver.units import PASCALS, UNITS

_FASTEST = 1.0  # m/yr; the fastest plates converge at a quarter of this
STIFFEST = 400e9  # Pa; the base of the mantle has 290 GPa
_SOFTEST = 1e3  # Pa; for the stiffest of all the rock. Any one part of it may be softer
_CRUST = 30e9  # Pa


def too_fast(value: Any, unit: str) -> Any:
    """Of a number or an array. A length never is."""
    dimension, size = UNITS[unit]
    return (abs(value) * size > _FASTEST) & (dimension == "rate")


def rate(value: float, unit: str) -> str:
    if not too_fast(value, unit):
        return ""
    likely = "an offset, and not a rate" if too_fast(value, "mm/yr") else "in mm/yr"
    return f"is {value:.4g} {unit}, and no fault moves over a metre a year. Is it {likely}?"


def modulus(value: float, unit: str) -> str:
    if not value * UNITS[unit][1] > STIFFEST:
        return ""
    limit = f"no rock has over {STIFFEST / PASCALS['GPa']:g} GPa"
    return f"is {value:.4g} {unit}, and {limit}. Is it in {likely_unit(value)}?"


def largest_modulus(value: float, unit: str) -> str:
    if not 0 < value * UNITS[unit][1] < _SOFTEST:
        return ""
    return f"is at most {value:.4g} {unit}, far softer than mud. Is it in {likely_unit(value)}?"


def look_factor(value: float) -> str:
    if abs(value) <= 1:
        return ""
    return (
        f"is {value:g}, but it is a component of a unit vector, between -1 and 1. "
        "Is it the angle of incidence?"
    )


def likely_unit(modulus: float) -> str:
    """The unit in which a modulus is nearest to the crust's."""
    units = (*PASCALS, "dyn/cm2")
    return min(units, key=lambda unit: abs(math.log(modulus * UNITS[unit][1] / _CRUST)))
