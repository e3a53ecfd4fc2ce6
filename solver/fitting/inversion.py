"""A fit as separable least squares: for any geometry and rock, the best slips and offsets."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.errors import InputError
from solver.fitting import linear
from solver.fitting.forward import ForwardModel, rock_of
from solver.fitting.free import free_parameters, priors
from solver.fitting.likelihood import Likelihood
from solver.fitting.scales import typical_change
from solver.fitting.sites import read_sites
from solver.fitting.unknowns import Unknowns
from solver.geometry import build
from solver.model import Model
from solver.model.observations import fault_name

_FINEST = 3e-5  # the tolerance below which no data push the solver
_BEND = 3.0  # automatic smoothing always lets slip stray from a line by about 40% of its peak
# The steps of finite differences, in typical changes. A new solve for each adds noise, which only
# a longer step outweighs.
_STEP, _STEP_BETWEEN_SOLVES, _STEP_IN_MODULUS = 2e-3, 4e-2, 0.1


def check(model: Model) -> None:
    """Raise InputError if a data set or the [fit] table is wrong. Nothing is solved."""
    read_sites(model)
    free_parameters(model)
    priors(model)


@dataclass(frozen=True, eq=False)
class Trial:
    """Nonlinear values, with the best linear ones. Rows are the sites, smoothing, then priors."""

    nonlinear: Real
    linear: Real  # the slips, then the offsets and ramps
    matrix: Real  # the rows' derivatives by the linear unknowns
    residual: Real  # in sigmas

    @property
    def cost(self) -> float:
        return float(self.residual @ self.residual)


class Inversion:
    def __init__(self, model: Model, cancelled: Callable[[], bool] = bool) -> None:
        self.model, section = model, build(model)
        if model.changes_with_time:
            cause = "A model that changes with time cannot be fitted, but a batch can sweep it."
            raise InputError(cause, source=model.source.path)
        self.data = data = Likelihood(section)
        self.unknowns = unknowns = Unknowns(section, data)
        offsets = len(data.frame_owner)
        self.roughness = np.pad(unknowns.roughness() / data.noise, ((0, 0), (0, offsets)))
        self.smoothing = model.fit and model.fit.smoothing or 1.0
        lower, upper = unknowns.limits(unknowns.slips)
        self.lower = np.append(lower, np.full(offsets, -np.inf))
        self.upper = np.append(upper, np.full(offsets, np.inf))
        self._check_counts(offsets)
        # The solver's error must stay well under what all the sites together can detect.
        needed = 0.25 * data.detectable / (data.signal or data.noise)
        tolerance = min(model.solver.target, float(f"{max(needed, _FINEST):.1g}"))
        self.forward = ForwardModel(model, data.x, data.look, tolerance, cancelled)

    def _check_counts(self, offsets: int) -> None:
        unknowns, source = self.unknowns, self.model.source.path
        if not unknowns.bounds:
            name = fault_name(self.model.faults[0].name, 0)
            cause = f'Nothing is free to be fitted. Add, say: [fit] free = ["{name}.slip"]'
            raise InputError(cause, source=source)
        count = len(unknowns.nonlinear) + unknowns.count - len(self.roughness) + offsets
        count -= len(unknowns.priors)
        if (sites := len(self.data.x)) < count:
            raise InputError(
                f"There are fewer sites ({sites}) than unknowns ({count}: the free parameters, and "
                "an offset for each data set). Use more sites, or free fewer parameters.",
                source=source,
            )

    def start(self) -> Real:
        return np.clip(self.unknowns.drawn(), *self.unknowns.limits(self.unknowns.nonlinear))

    def rebase(self, nonlinear: Real) -> None:
        """Solve in full at these values. Trials then come from that factorisation."""
        self.forward.set_base(self.forward.solve(self.unknowns.probe(nonlinear)))

    def choose_smoothing(self, nonlinear: Real) -> None:
        if len(self.roughness) and not (self.model.fit and self.model.fit.smoothing):
            self.smoothing = linear.likeliest_weight(*self._system(nonlinear), self.roughness)
            stiffest = self.stiffest_smoothing(self.trial(nonlinear))
            self.smoothing = float(f"{min(self.smoothing, stiffest):.2g}")

    def stiffest_smoothing(self, trial: Trial) -> float:
        """Data that cannot see a bend would have the slip straight, in a band of no width."""
        peak = np.abs(trial.linear[self.roughness.any(axis=0)]).max()
        return self.data.noise / (_BEND * (peak or self.data.noise))

    def trial(self, nonlinear: Real) -> Trial:
        """Raises InputError for impossible faults."""
        matrix, target = self._system(nonlinear)
        on_slips, on_others, means = self.unknowns.prior_rows
        on_slips = np.pad(on_slips, ((0, 0), (0, len(self.data.frame_owner))))
        matrix = np.vstack([matrix, self.smoothing * self.roughness, on_slips])
        target = np.concatenate([target, [0] * len(self.roughness), means - on_others @ nonlinear])
        found = linear.bounded_solution(matrix, target, self.lower, self.upper)
        return Trial(nonlinear, found, matrix, matrix @ found - target)

    def chi2(self, trial: Trial) -> float:
        return float(np.sum(trial.residual[: len(self.data.x)] ** 2))

    def unsmoothed_cost(self, trial: Trial) -> float:
        """chi2 and the priors, by which trials with different smoothing can be compared."""
        priors = trial.residual[len(self.data.x) + len(self.roughness) :]
        return self.chi2(trial) + float(priors @ priors)

    def scales(self, nonlinear: Real) -> Real:
        """For each nonlinear unknown, the change over which u changes a good deal."""
        values = dict(zip(self.unknowns.nonlinear, nonlinear, strict=True))
        # With a free bottom the top may be at the ground, and says nothing of the fault's size.
        depths = {p.index: value for p, value in values.items() if p.key == "locking_depth"}
        depths |= {p.index: value / 2 for p, value in values.items() if p.key == "bottom_depth"}
        usual = self.forward.base.section.frame.length
        return np.array(
            [typical_change(p, self.data, v, depths.get(p.index, usual)) for p, v in values.items()]
        )

    def slopes(self, trial: Trial) -> Real:
        """The rows' derivatives by the nonlinear unknowns, with the slips held."""
        slopes = np.zeros((len(trial.residual), len(trial.nonlinear)))
        for place, scale in enumerate(self.scales(trial.nonlinear)):
            slopes[: len(self.data.x), place] = self._slope(trial, place, scale) / self.data.sigma
        slopes[len(self.data.x) + len(self.roughness) :] = self.unknowns.prior_rows[1]
        return slopes

    def _slope(self, trial: Trial, place: int, scale: float) -> Real:
        unknowns = self.unknowns
        which = unknowns.nonlinear[place]
        low, high = unknowns.bounds[which] if which.kind.logarithmic else which.kind.bounds

        def neighbours(step: float) -> list[Model]:
            rows = np.tile(trial.nonlinear, (3, 1))
            rows[:, place] += (-step, 0, step)
            inside = (low <= rows[:, place]) & (rows[:, place] <= high)
            rows = rows[inside & unknowns.allowed(rows, 0 * trial.nonlinear)]
            return [unknowns.fitted(row, trial.linear) for row in rows]

        models = neighbours(step := scale * _STEP)
        indices = [member.index for member in unknowns.members[which]]
        if len(set(map(rock_of, models))) > 1:
            indices = list(range(len(self.model.faults)))
            step = min(scale * _STEP_IN_MODULUS, (high - low) / 3) * which.kind.logarithmic
            models = neighbours(step := step or scale * _STEP_BETWEEN_SOLVES)
        elif not self.forward.moves_faults:
            models = neighbours(step := scale * _STEP_BETWEEN_SOLVES)
        for some in (models, models[:2], models[1:]):
            with suppress(InputError):  # the model on one side may be impossible
                if len(some) > 1:
                    return _smooth_change(self.forward.nearby(some, indices)) / step
        return np.zeros(len(self.data.x))

    def _system(self, nonlinear: Real) -> tuple[Real, Real]:
        unknowns, data = self.unknowns, self.data
        placed = unknowns.placed(nonlinear)
        columns = np.zeros((len(data.x), unknowns.count + 1))  # the last is slip that is not free
        for source in unknowns.sources:
            slipping = unknowns.slipping(placed, source)
            columns[:, source.column] += self.forward.values(placed, slipping) / data.sigma
        matrix = np.column_stack([columns[:, :-1], data.frame_columns / data.sigma[:, None]])
        return matrix, data.value / data.sigma - columns[:, -1]


def _smooth_change(u: Real) -> Real:
    """The change in one step, from u at two or three, without the jump as a trace passes a site."""
    before, after = np.diff(u, axis=0)[[0, -1]]
    lesser = np.where(np.abs(before) < np.abs(after), before, after)
    lesser[np.abs(lesser) > 0.1 * np.ptp(u)] = 0  # a site on the trace jumps both ways
    jumped = np.maximum(np.abs(before), np.abs(after)) > 5 * np.abs(lesser).max()
    return np.where(jumped, lesser, (before + after) / 2)
