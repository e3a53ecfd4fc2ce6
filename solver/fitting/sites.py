"""A model's data sets, read from their files."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from solver.arrays import Mask, Real
from solver.errors import InputError, Problem
from solver.files import file_status
from solver.model import Model, Observations, Units, plausible
from solver.model.observations import MOST_SITES
from solver.model.schema import describe


@dataclass(frozen=True, eq=False)
class Sites:
    """One data set, in the model's units."""

    table: Observations
    names: Any  # an array of distinct strings
    x: Real
    value: Real  # line_of_sight * u + an offset
    sigma: Real  # with the floor
    used: Mask  # false where a site is excluded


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
    speeds = rows["u"][~excluded].abs()
    if units and len(speeds) and (cause := plausible.rate(speeds.max(), units.slip)):
        raise InputError(f"line {speeds.idxmax()}: u {cause}", source=table.file)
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
