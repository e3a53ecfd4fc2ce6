"""Slip and geometry from observations, in the drawn structure.

>>> result = solver.fitting.fit(solver.load("carrizo.toml"))
>>> result.estimates["San Andreas.slip"].value
"""

from importlib import import_module
from typing import Any

from solver.fitting.inversion import check
from solver.fitting.likelihood import DataMisfit, compare
from solver.fitting.misfit import MisfitMap, misfit_map, misfit_rows
from solver.fitting.result import Estimate, FitResult, SlipDistribution
from solver.fitting.search import Step, fit, steps
from solver.fitting.sites import read_sites

__all__ = [
    "DataMisfit",
    "Estimate",
    "FitResult",
    "MisfitMap",
    "SlipDistribution",
    "Step",
    "check",
    "compare",
    "fit",
    "misfit_map",
    "misfit_rows",
    "read_sites",
    "steps",
    "write_fit",
]


def __getattr__(name: str) -> Any:
    """The manual gives users `fitting.write_fit`, which belongs to the export, a layer above."""
    if name != "write_fit":
        raise AttributeError(f"module 'solver.fitting' has no attribute {name!r}")
    return import_module("solver.export.fit").write_fit
