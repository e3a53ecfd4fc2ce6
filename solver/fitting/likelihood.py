"""How far a model is from its data. Errors are Gaussian and independent, so -2 ln L is

    chi2 = sum over the sites of ((value - line_of_sight * u - offset) / sigma)^2,

apart from a constant. Each data set has an offset of its own.
"""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.errors import InputError
from solver.fitting.forward import along_ground
from solver.fitting.sites import Sites, read_sites
from solver.geometry import Section
from solver.model import Model
from solver.solution import Solution


@dataclass(frozen=True, eq=False)
class Residuals:
    """One data set against a solution, with the offset that fits it best."""

    sites: Sites
    predicted: Real  # with the offset
    offset: float

    @property
    def residual(self) -> Real:
        return self.sites.value - self.predicted

    @property
    def chi2(self) -> float:
        return float(np.sum((self.residual / self.sites.sigma)[self.sites.used] ** 2))


@dataclass(frozen=True, eq=False)
class DataMisfit:
    sets: tuple[Residuals, ...]

    @property
    def chi2(self) -> float:
        return sum(data.chi2 for data in self.sets)

    @property
    def count(self) -> int:
        """The sites that are not excluded."""
        return sum(int(data.sites.used.sum()) for data in self.sets)

    @property
    def offsets(self) -> int:
        return sum(bool(data.sites.used.any()) for data in self.sets)


def compare(solution: Solution | None, model: Model | None = None) -> DataMisfit:
    """Hold a solution against the data sets of its model, or of another. None stands for u = 0."""
    model = model or (solution.model if solution else Model())
    sets = []
    for sites in read_sites(model):
        u = along_ground(solution, sites.x) if solution else np.zeros(len(sites.x))
        expected = sites.table.line_of_sight * u
        counted = (sites.used if sites.used.any() else True) & np.isfinite(expected)
        weights = counted / sites.sigma**2
        offset = np.nansum(weights * (sites.value - expected)) / (weights.sum() or 1)
        sets.append(Residuals(sites, expected + offset, float(offset)))
    return DataMisfit(tuple(sets))


class Likelihood:
    """The used sites of all data sets, as one row each. In sigmas, the rows' residuals are

    weight * u + offset_columns @ offsets - target.
    """

    def __init__(self, section: Section) -> None:
        model = section.model
        sets = [sites for sites in read_sites(model) if sites.used.any()]
        if not sets:
            cause = (
                "every site is excluded." if model.observations else "it has no [[observations]]."
            )
            raise InputError(f"The model cannot be fitted: {cause}", source=model.source.path)
        self.x, value, sigma = (
            np.concatenate([getattr(sites, key)[sites.used] for sites in sets])
            for key in ("x", "value", "sigma")
        )
        owner = np.repeat(np.arange(len(sets)), [sites.used.sum() for sites in sets])
        share = np.array([sites.table.line_of_sight for sites in sets])[owner]
        self.weight, self.target = share / sigma, value / sigma
        self.offset_columns = (owner[:, None] == np.arange(len(sets))) / sigma[:, None]
        self.u = value / share
        self.signal = max(np.ptp(self.u[owner == i]) for i in range(len(sets)))  # the range of u
        self.noise = np.median(1 / np.abs(self.weight))  # a usual sigma of u
        self.span = float(np.ptp(self.x)) or section.frame.length
