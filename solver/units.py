"""The units that models and tables are written in, and the factors between them."""

METRES = {"km": 1e3, "m": 1.0, "cm": 1e-2, "mm": 1e-3}
PASCALS = {"GPa": 1e9, "MPa": 1e6, "Pa": 1.0}

YEARS = {"years": 1.0, "months": 1 / 12, "days": 1 / 365.25, "hours": 1 / 8766}

_LENGTHS = {**METRES, "ft": 0.3048, "mi": 1609.344}
_MODULI = {**PASCALS, "kPa": 1e3, "kbar": 1e8, "dyn/cm2": 0.1}
# Each unit's dimension, and its size in the first unit of SI or of years that has it.
UNITS: dict[str, tuple[str, float]] = {
    **{name: ("length", size) for name, size in _LENGTHS.items()},
    **{f"{name}/yr": ("rate", METRES[name]) for name in ("m", "cm", "mm")},
    **{f"{name}/s": ("speed", METRES[name]) for name in ("km", "m")},
    **{name: ("modulus", size) for name, size in _MODULI.items()},
    **{name: ("time", size) for name, size in YEARS.items()},
    "g/cm3": ("density", 1e3),
    "kg/m3": ("density", 1.0),
    "deg": ("angle", 1.0),
}
WITH_UNIT = rf"[-+]?[\d.]+(?:e[-+]?\d+)?\s*(?:{'|'.join(UNITS)})"  # a pattern, as for 35 mm/yr


def factor(source: str, target: str) -> float | None:
    """What turns numbers in one unit into another, or None if they measure different things."""
    (kind, size), (wanted, per) = UNITS[source], UNITS[target]
    return size / per if kind == wanted else None
