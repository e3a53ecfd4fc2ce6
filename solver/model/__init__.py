"""What a user describes: schema, units, formulas, paint, and TOML in and out. No torch."""

from solver.model.observations import Fit, Observations
from solver.model.outcome import Outcome
from solver.model.reading import load, loads
from solver.model.sameness import same_physics
from solver.model.schema import (
    Backdrop,
    Boundary,
    Fault,
    Grid,
    Ground,
    Material,
    Model,
    Stroke,
    Time,
    Transient,
    Variant,
)
from solver.model.settings import Settings
from solver.model.units import Units
from solver.model.writing import dumps, save

__all__ = [
    "Backdrop",
    "Boundary",
    "Fault",
    "Fit",
    "Grid",
    "Ground",
    "Material",
    "Model",
    "Observations",
    "Outcome",
    "Settings",
    "Stroke",
    "Time",
    "Transient",
    "Units",
    "Variant",
    "dumps",
    "load",
    "loads",
    "same_physics",
    "save",
]
