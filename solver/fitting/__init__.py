"""Slip and geometry from observations, in the drawn structure.

>>> result = solver.fitting.fit(solver.load("carrizo.toml"))
>>> result.estimates["San Andreas.slip"].value
"""

from solver.fitting.inversion import check
from solver.fitting.likelihood import DataMisfit, compare, observed
from solver.fitting.misfit import MisfitMap, misfit_map, misfit_rows
from solver.fitting.output import summarise_fit, write_fit, write_fit_figure, write_residuals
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
    "observed",
    "read_sites",
    "steps",
    "summarise_fit",
    "write_fit",
    "write_fit_figure",
    "write_residuals",
]
