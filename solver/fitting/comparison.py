"""A model's data sets, and how far a solution is from them."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from solver.arrays import Mask, Real
from solver.errors import InputError, Problem
from solver.export import Observed
from solver.files import file_status
from solver.model import Model, Observations, Units
from solver.model.observations import MOST_SITES
from solver.model.schema import describe
from solver.solution import Solution

_EXACT = 3_000  # sites that are each evaluated; between more, u is interpolated


@dataclass(frozen=True, eq=False)
class Sites:
    """One data set, in the model's units."""

    table: Observations
    names: Any  # an array of distinct strings
    x: Real
    value: Real  # line_of_sight * u + an offset
    sigma: Real  # with the floor
    used: Mask  # false where a site is excluded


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

    def observed(self, which: Any = slice(None)) -> Observed:
        """Some of the sites as they are drawn, on the axis of u."""
        sites, share = self.sites, self.sites.table.line_of_sight
        u, sigma = sites.value[which] / share, sites.sigma[which] / abs(share)
        return Observed(sites.table.label, sites.x[which], u, sigma, self.offset / share)


@dataclass(frozen=True, eq=False)
class Comparison:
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

    def observed(self) -> list[Observed]:
        return [data.observed(data.sites.used) for data in self.sets if data.sites.used.any()]


def compare(solution: Solution | None, model: Model | None = None) -> Comparison:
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
    return Comparison(tuple(sets))


def observed(solution: Solution) -> list[Observed]:
    """The sites that are not excluded, ready for a figure."""
    return compare(solution).observed()


def along_ground(solution: Solution, x: Real) -> Real:
    """u at sites. A dense InSAR profile is read at every few sites, and at each fault trace."""
    if len(x) <= _EXACT:
        return solution.at(x).u
    ordered = np.sort(x)
    parts = solution.at(ordered[:: len(x) // 1500]), solution.profile(x.min(), x.max(), 500)
    knots, first = np.unique(np.concatenate([part.x for part in parts]), return_index=True)
    return np.interp(x, knots, np.concatenate([part.u for part in parts])[first])


def read_sites(model: Model) -> tuple[Sites, ...]:
    """Every data set of a model. Raises InputError for the first that cannot be used."""
    sets = []
    for index, table in enumerate(model.observations):
        try:
            sets.append(_sites(table, model.units))
        except InputError as error:
            text = f"{describe('observations', index, table.name)}: {error}"
            raise InputError(
                Problem(text, "observations", index), source=model.source.path
            ) from None
    return tuple(sets)


def _sites(table: Observations, units: Units | None) -> Sites:
    status = file_status(table.file)
    rows = _read(table.file, units, status.st_mtime_ns, status.st_size)
    sigma = np.hypot(rows["sigma"], table.sigma_floor)
    if (wrong := (rows["sigma"] < 0) | (sigma == 0)).any():
        cause = f"line {wrong.idxmax()}: sigma must be positive."
        raise InputError(cause, source=table.file)
    excluded = rows["name"].isin(table.exclude)
    if unknown := sorted(set(table.exclude).difference(rows["name"][excluded])):
        raise InputError(f'no site is named "{unknown[0]}", which is excluded.', source=table.file)
    names, x, u = (rows[key].to_numpy() for key in ("name", "x", "u"))
    return Sites(table, names, x, u, sigma.to_numpy(), ~excluded.to_numpy())


@lru_cache(maxsize=32)
def _read(path: Path, units: Units | None, *_version: int) -> Any:
    # pandas is slow to import, and most models have no data.
    from solver.tables import distinct_labels, read_columns

    wanted = {"x": units.length, "u": units.slip, "sigma": units.slip} if units else None
    rows = read_columns(path, ("x", "u", "sigma"), labels=("name",), units=wanted)
    if len(rows) > MOST_SITES:
        raise InputError(f"the data set is over the limit of {MOST_SITES:,} sites.", source=path)
    if "name" not in rows:
        rows["name"] = ""
    return rows.assign(name=distinct_labels(rows["name"], rows.index))
