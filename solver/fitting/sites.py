"""A model's data sets, read from their files."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from solver.arrays import Mask, Real
from solver.editing.timing import evolves
from solver.errors import InputError, Problem
from solver.files import file_version
from solver.fitting.epochs import Epoch, Epochs
from solver.model import Model, Observations, Units, limits, plausible
from solver.model.observations import LOOK, MOST_SITES, TIMES
from solver.model.schema import describe

_DATES = 1850, 2150  # times between these are calendar years, unless the model runs that long


@dataclass(frozen=True, eq=False)
class Sites:
    """One data set, in the model's units."""

    table: Observations
    names: Any  # an array of distinct strings
    x: Real
    value: Real  # look . (ux, uy, u) + an offset
    sigma: Real  # with the floor
    used: Mask  # false where a site is excluded
    look: Real  # a row for each site
    epochs: Epochs

    @property
    def frame_columns(self) -> Real:
        """What an offset of 1 adds to each site, and then a ramp of 1 for each unit of length."""
        middle = self.x[self.used].mean() if self.used.any() else 0
        return np.vander(self.x - middle, 1 + self.table.ramp, increasing=True)


def read_sites(model: Model) -> tuple[Sites, ...]:
    """Every data set of a model. Raises InputError for the first that cannot be used."""
    sets = []
    for index, table in enumerate(model.observations):
        try:
            sets.append(_sites(table, model))
        except InputError as error:
            text = f"{describe('observations', index, table.name)}: {error}"
            problem = Problem(text, "observations", index)
            raise model.error(problem) from None
    return tuple(sets)


def drawn_epochs(sets: Sequence[Sites], model: Model) -> list[Epoch]:
    """Those at which the model has a curve and a band among the data, in order of time."""
    return sorted({epoch for sites in sets for epoch in sites.epochs.drawn(model)}, key=_in_order)


def _in_order(epoch: Epoch) -> tuple[float, float]:
    return epoch.time, -1 if epoch.since is None else epoch.since


def _sites(table: Observations, model: Model) -> Sites:
    units = model.units
    rows = _read(table.file, units, *file_version(table.file))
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
    look, epochs = _look(table, rows), _epochs(table, rows, model)
    return Sites(table, names, x, u, sigma.to_numpy(), ~excluded.to_numpy(), look, epochs)


def _epochs(table: Observations, rows: Any, model: Model) -> Epochs:
    """Each of the two times comes from a column, or else from the data set's key."""
    given = {key: value for key in TIMES if (value := getattr(table, key)) is not None}
    if both := [key for key in given if key in rows]:
        raise InputError(f"it has a column {both[0]}, so leave that key out.", source=table.file)
    changes = "since" in given or "since" in rows
    years = rows.assign(**given).reindex(columns=TIMES, fill_value=0.0)
    time, since = years["time"], years["since"]
    dated = evolves(model) and max(model.times.years) < _DATES[0]
    for wrong, cause in (
        (years.isna().any(axis=1), "a time is missing"),
        (years.min(axis=1) < 0, "a time is negative, but times are years after time 0"),
        (time > limits.YEARS, f"the time is over the limit of {limits.YEARS:g} years"),
        ((time <= since) & changes, "a change runs from since to time, so time must be the later"),
        (
            time.between(*_DATES) & (dated and time.between(*_DATES).all()),
            "the time looks like a date. Give the years after time 0 or, if it is meant, list it "
            "under [time] years",
        ),
    ):
        if wrong.any():
            line = f"line {wrong.idxmax()}: " * any(key in rows for key in TIMES)
            raise InputError(f"{line}{cause}.", source=table.file)
    return Epochs(time.to_numpy(), np.where(changes, since, np.nan))


def _look(table: Observations, rows: Any) -> Real:
    """A column that the table lacks is zero, unless it lacks all three."""
    if not set(LOOK).intersection(rows):
        return np.tile([0, 0, table.line_of_sight], (len(rows), 1))
    if table.line_of_sight != 1:
        cause = "it has look vectors of its own, so leave line_of_sight out."
        raise InputError(cause, source=table.file)
    look = rows.reindex(columns=LOOK, fill_value=0.0)
    length = np.sqrt((look**2).sum(axis=1, skipna=False))
    for wrong, cause in (
        (length.isna(), "a component of the look vector is missing."),
        (length == 0, "the look vector is zero, so the site sees no motion."),
        (length > 1.05, "the look vector is longer than 1. Are these angles?"),
    ):
        if wrong.any():
            raise InputError(f"line {wrong.idxmax()}: {cause}", source=table.file)
    return look.to_numpy()


@lru_cache(maxsize=32)
def _read(path: Path, units: Units | None, *_version: int) -> Any:
    # pandas is slow to import, and most models have no data.
    from solver.tables import distinct_labels, read_columns

    wanted = dict.fromkeys(TIMES, "years")
    wanted |= {"x": units.length, "u": units.slip, "sigma": units.slip} if units else {}
    rows = read_columns(path, ("x", "u", "sigma"), (*LOOK, *TIMES), labels=("name",), units=wanted)
    if len(rows) > MOST_SITES:
        raise InputError(f"the data set is over the limit of {MOST_SITES:,} sites.", source=path)
    if "name" not in rows:
        rows["name"] = ""
    return rows.assign(name=distinct_labels(rows["name"], rows.index))
