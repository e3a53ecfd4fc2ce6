"""The [outcome] table: what the last fit found. A fit writes it, and nothing is solved from it."""

from typing import Self

from solver.model.base import Number, Table

Interval = tuple[Number, Number]


class FittedParameter(Table):
    name: str
    unit: str = ""
    value: Number  # by least squares
    sigma: Number | None = None  # its formal error; none if the data put no limit on it
    scaled_sigma: Number | None = None  # that, widened if the fit is worse than the sigmas allow
    median: Number | None = None  # of the posterior, as are the intervals
    interval68: Interval | None = None
    interval95: Interval | None = None
    note: str = ""  # a few words on why it cannot be taken at face value


class FittedDataSet(Table):
    name: str
    sites: int
    chi2: Number  # by least squares
    scale: Number | None = None  # the real error over the sigmas, where the noise is estimated
    correlated: Number | None = None  # the part of that error that neighbours share, 1 sigma
    length: Number | None = None  # over which they share it
    tilt: Number | None = None  # for each 100 km


class Outcome(Table):
    fingerprint: str  # of all that the fit depends on, by which an edit is noticed
    data: str  # of the data and their errors; criteria compare only where it is the same
    unit: str = ""  # of the data
    length_unit: str = ""
    chi2: Number
    sites: int
    criterion: Number | None = None  # the deviance information criterion
    converged: bool = True
    warnings: tuple[str, ...] = ()
    parameters: tuple[FittedParameter, ...] = ()
    data_sets: tuple[FittedDataSet, ...] = ()

    def renamed(self, old: str, new: str) -> Self:
        """The table once a fault or a material has another name."""

        def follow(row: FittedParameter) -> FittedParameter:
            owner, _, key = row.name.rpartition(".")
            return row.replace(name=f"{new}.{key}") if owner == old else row

        return self.replace(parameters=tuple(map(follow, self.parameters)))
