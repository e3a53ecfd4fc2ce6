"""How far a model is from its data. Least squares takes the errors as independent, and lowers

    chi2 = sum over the sites of ((value - look . (ux, uy, u) - offset) / sigma)^2.

Each data set has an offset of its own, and may have a ramp.
"""

from dataclasses import dataclass

import numpy as np

from solver.arrays import Index, Real
from solver.errors import InputError
from solver.fitting.forward import along_ground
from solver.fitting.sites import Sites, read_sites
from solver.geometry import Section
from solver.model import Model
from solver.solution import Solution


@dataclass(frozen=True, eq=False)
class Residuals:
    """One data set against a solution, with the offset, and any ramp, that fit it best."""

    sites: Sites
    motion: Real  # the model's ux, uy and u, a row for each site
    offset: float
    ramp: float  # for each unit of length

    @property
    def frame(self) -> Real:
        """What those two add to each site."""
        return self.sites.frame_columns @ [self.offset, self.ramp][: 1 + self.sites.table.ramp]

    @property
    def predicted(self) -> Real:
        return (self.sites.look * self.motion).sum(axis=1) + self.frame

    @property
    def component(self) -> Index:
        """For each site, the one that it sees best, of those that move if it sees any of them."""
        moves = self.motion.any(axis=0)
        return np.abs(self.sites.look * np.where(moves, 1, 1e-3)).argmax(axis=1)

    @property
    def mixed(self) -> bool:
        """Whether its sites see more than one component of this motion."""
        seen = self.sites.look[self.sites.used].any(axis=0) & self.motion.any(axis=0)
        return bool(seen.sum() > 1 and (np.count_nonzero(self.sites.look, axis=1) > 1).any())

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
        """And ramps."""
        return sum(1 + data.sites.table.ramp for data in self.sets if data.sites.used.any())


def compare(solution: Solution | None, model: Model | None = None) -> DataMisfit:
    """Hold a solution against the data sets of its model, or of another. None stands for u = 0."""
    model = model or (solution.model if solution else Model())
    solution, sets = solution and solution.with_kind("total"), []
    for sites in read_sites(model):
        motion = along_ground(solution, sites.x) if solution else np.zeros((len(sites.x), 3))
        left = sites.value - (sites.look * motion).sum(axis=1)
        counted = (sites.used if sites.used.any() else True) & np.isfinite(left)
        rows = (np.column_stack([sites.frame_columns, left]) / sites.sigma[:, None])[counted]
        offset, ramp = np.append(np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0], 0)[:2].tolist()
        sets.append(Residuals(sites, motion, offset, ramp))
    return DataMisfit(tuple(sets))


class Likelihood:
    """The used sites of all data sets, as one row each. In sigmas, the rows' residuals are

    (look . (ux, uy, u) - value) / sigma + frame_columns @ (offsets and ramps) / sigma.
    """

    def __init__(self, section: Section) -> None:
        model = section.model
        self.sets = sets = [sites for sites in read_sites(model) if sites.used.any()]
        if not sets:
            cause = (
                "every site is excluded." if model.observations else "it has no [[observations]]."
            )
            raise InputError(f"The model cannot be fitted: {cause}", source=model.source.path)
        self.x, self.value, self.sigma, self.look = (
            np.concatenate([getattr(sites, key)[sites.used] for sites in sets])
            for key in ("x", "value", "sigma", "look")
        )
        self.owner = owner = np.repeat(np.arange(len(sets)), [sites.used.sum() for sites in sets])
        frames = [sites.frame_columns[sites.used] for sites in sets]
        self.frame_owner = np.repeat(np.arange(len(sets)), [frame.shape[1] for frame in frames])
        self.frame_columns = np.zeros((len(owner), len(self.frame_owner)))
        for index, frame in enumerate(frames):
            self.frame_columns[np.ix_(owner == index, self.frame_owner == index)] = frame
        # The next three are in the ground's own motion, of which a site may see only a share.
        share = np.linalg.norm(self.look, axis=1)
        self.signal = max(
            np.ptp(self.value[owner == i]) / share[owner == i].mean() for i in range(len(sets))
        )
        self.noise = float(np.median(self.sigma / share))  # of a usual site
        self.detectable = 1 / np.linalg.norm(share / self.sigma)  # by all the sites together
        self.span = float(np.ptp(self.x)) or section.frame.length
