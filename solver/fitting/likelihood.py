"""How far a model is from its data. Least squares takes the errors as independent, and lowers

    chi2 = sum over the sites of ((value - look . (ux, uy, u) - offset) / sigma)^2.

Each data set has an offset of its own, and may have a ramp.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solver.arrays import Index, Mask, Real
from solver.editing.timing import evolves
from solver.fitting.epochs import Epoch, Epochs, Mixture, covering
from solver.fitting.sites import Sites, drawn_epochs, read_sites
from solver.geometry import Section
from solver.model import Model, Outcome
from solver.model.methods import METHODS
from solver.model.observations import COMPONENTS
from solver.solution import Samples, Solution
from solver.solving import solve

_EXACT = 3_000  # sites that are each evaluated; between more, the motion is interpolated
_CURVE_POINTS = 240
_MARGIN = 0.05  # of the sites' span, by which a curve runs past them


@dataclass(frozen=True, eq=False)
class Residuals:
    """One data set against a solution, with the offset, and any ramp, that fit it best."""

    sites: Sites
    motion: Real  # the model's ux, uy and u, a row for each site, at its own epoch
    offset: float
    ramp: float  # for each unit of length
    fitted_chi2: float | None = None  # see DataMisfit.as_fitted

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
        if self.fitted_chi2 is not None:
            return self.fitted_chi2
        return float(np.sum((self.residual / self.sites.sigma)[self.sites.used] ** 2))


@dataclass(frozen=True, eq=False)
class DataMisfit:
    sets: tuple[Residuals, ...]
    # If the model changes with time: its profile at each epoch of the data, unless they are many.
    curves: Mapping[Epoch, Samples] | None = None

    @cached_property
    def series(self) -> list[tuple[int, Epoch | None, Mask]]:
        """The sites that are drawn alike: a data set's place, any one epoch, and its rows."""
        found: list[tuple[int, Epoch | None, Mask]] = []
        for index, data in enumerate(self.sets):
            epochs = data.sites.epochs
            own = epochs.few if self.curves is not None else []
            found += [(index, epoch, epochs.rank == rank) for rank, epoch in enumerate(own)]
            found += [] if own else [(index, None, np.ones(len(data.motion), bool))]
        return found

    @property
    def x(self) -> Real:
        """Of all the sites."""
        return np.concatenate([data.sites.x for data in self.sets])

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
        return sum(1 + data.sites.table.ramp for data in self.in_use)

    @property
    def in_use(self) -> list[Residuals]:
        """The data sets that have a site which is not excluded."""
        return [data for data in self.sets if data.sites.used.any()]

    def as_fitted(self, outcome: Outcome | None) -> "DataMisfit":
        """With the chi2 of the fit that gave this model, so that only one value is ever quoted.

        A fit solves as finely as its data need. An ordinary solve of the same model is coarser,
        and its chi2 differs in about the fourth digit.
        """
        if not outcome or len(outcome.data_sets) != len(self.in_use):
            return self
        fitted = {data: row.chi2 for data, row in zip(self.in_use, outcome.data_sets, strict=True)}
        return replace(self, sets=tuple(replace(d, fitted_chi2=fitted.get(d)) for d in self.sets))


def along_ground(solution: Solution, x: Real) -> Real:
    """The motion at sites, by term of the solution, site and component.

    A dense InSAR profile is read at every few sites, and at each fault trace.
    """
    terms = solution.by_term()
    if len(x) <= _EXACT:
        return _motion(terms.at(x))
    parts = terms.at(np.sort(x)[:: len(x) // 1500]), terms.profile(x.min(), x.max(), 500)
    knots, first = np.unique(np.concatenate([part.x for part in parts]), return_index=True)
    motion = np.concatenate([_motion(part) for part in parts], axis=1)[:, first]
    found = [[np.interp(x, knots, u) if u.any() else 0 * x for u in term.T] for term in motion]
    return np.array(found).mT


def _motion(samples: Samples) -> Real:
    return np.stack([getattr(samples, name) for name in COMPONENTS], axis=-1)


def at_sites(solution: Solution, x: Real, epochs: Epochs) -> Real:
    """The motion of each site at its own epoch, a row for each."""
    weights = epochs.at_sites(_weights(solution, epochs.times))
    return np.einsum("ik,kij->ij", weights, along_ground(solution, x))


def at_epoch(solution: Solution, terms: Samples, epoch: Epoch) -> Samples:
    """The motion along a profile at one epoch, from that of the solution's terms."""
    times, signs = Mixture.of(epoch)
    weights = signs[:, 0] @ _weights(solution, times)
    motion = {name: weights @ getattr(terms, name) for name in COMPONENTS}
    return Samples(solution.model, epoch.time, x=terms.x, **motion)


def _weights(solution: Solution, times: Real) -> Real:
    """Of the solution's terms, a row for each time."""
    if not evolves(solution.model):
        return np.tile(solution.weights, (len(times), 1))
    return np.array([solution.at_time(time, "total").weights for time in times])


def _reaching(solution: Solution, times: Real) -> Solution:
    """The solution, or one that is solved again for the data's times if it does not hold there."""
    model = covering(solution.model, times)
    if not METHODS[solution.method].relaxes and times.max() > solution.horizon:
        return solve(model, method="auto")
    return solution if model is solution.model else solve(model)


def _curves(solution: Solution, sets: list[Sites]) -> dict[Epoch, Samples]:
    x = np.concatenate([sites.x for sites in sets])
    margin = _MARGIN * np.ptp(x) or solution.section.frame.length
    terms = solution.by_term().profile(x.min() - margin, x.max() + margin, _CURVE_POINTS)
    return {epoch: at_epoch(solution, terms, epoch) for epoch in drawn_epochs(sets, solution.model)}


def compare(solution: Solution | None, model: Model | None = None) -> DataMisfit:
    """Hold a solution against the data sets of its model, or of another. None stands for u = 0."""
    model = model or (solution.model if solution else Model())
    read, sets = list(read_sites(model)), []
    if solution and read:
        times = np.concatenate([sites.epochs.times for sites in read])
        solution = _reaching(solution.with_kind("total"), times)
    for sites in read:
        x = sites.x
        motion = at_sites(solution, x, sites.epochs) if solution else np.zeros((len(x), 3))
        left = sites.value - (sites.look * motion).sum(axis=1)
        counted = (sites.used if sites.used.any() else True) & np.isfinite(left)
        rows = (np.column_stack([sites.frame_columns, left]) / sites.sigma[:, None])[counted]
        offset, ramp = np.append(np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0], 0)[:2].tolist()
        sets.append(Residuals(sites, motion, offset, ramp))
    curves = _curves(solution, read) if solution and read and evolves(solution.model) else None
    return DataMisfit(tuple(sets), curves)


class Likelihood:
    """The used sites of all data sets, as one row each. In sigmas, the rows' residuals are

    (look . (ux, uy, u) - value) / sigma + frame_columns @ (offsets and ramps) / sigma.
    """

    def __init__(self, section: Section) -> None:
        model = section.model
        self.sets = sets = [sites for sites in read_sites(model) if sites.used.any()]
        if not sets:
            cause = "it has no [[observations]]."
            cause = "every site is excluded." if model.observations else cause
            raise model.error(f"The model cannot be fitted: {cause}")
        self.x, self.value, self.sigma, self.look = (
            np.concatenate([getattr(sites, key)[sites.used] for sites in sets])
            for key in ("x", "value", "sigma", "look")
        )
        self.epochs = Epochs.joined([s.epochs for s in sets], [s.used for s in sets])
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
