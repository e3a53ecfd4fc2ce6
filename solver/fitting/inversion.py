"""A fit as a separable least-squares problem: for any geometry, the best slips and offsets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.errors import InputError
from solver.fitting import linear
from solver.fitting.forward import ForwardModel
from solver.fitting.likelihood import Likelihood
from solver.fitting.scales import typical_change
from solver.fitting.sites import read_sites
from solver.fitting.unknowns import Unknowns, free_parameters
from solver.geometry import build
from solver.model import Model
from solver.model.observations import fault_name
from solver.parameters import value_of

_FINEST = 3e-5  # the tolerance below which no data push the solver
_BEND = 3.0  # automatic smoothing always lets slip stray from a line by about 40% of its peak


def check(model: Model) -> None:
    """Raise InputError if a data set or the [fit] table is wrong. Nothing is solved."""
    read_sites(model)
    free_parameters(model)


@dataclass(frozen=True, eq=False)
class Trial:
    """One geometry with its best linear unknowns. Rows are the sites, then the smoothing."""

    geometry: Real
    linear: Real  # the slips, then an offset for each data set
    matrix: Real  # the rows' derivatives by the linear unknowns
    residual: Real  # in sigmas

    @property
    def cost(self) -> float:
        return float(self.residual @ self.residual)


class Inversion:
    def __init__(self, model: Model, cancelled: Callable[[], bool] = bool) -> None:
        self.model, section = model, build(model)
        self.data = data = Likelihood(section)
        self.unknowns = unknowns = Unknowns(section, data)
        offsets = data.offset_columns.shape[1]
        self._roughness = np.pad(unknowns.roughness() / data.noise, ((0, 0), (0, offsets)))
        self.smoothing = model.fit and model.fit.smoothing or 1.0
        lower, upper = unknowns.limits(unknowns.slips)
        self.lower = np.append(lower, np.full(offsets, -np.inf))
        self.upper = np.append(upper, np.full(offsets, np.inf))
        self._check_counts(offsets)
        # The solver's error must stay well under what all the sites together can detect.
        needed = 0.25 / np.linalg.norm(data.weight) / (data.signal or data.noise)
        tolerance = min(model.solver.target, float(f"{max(needed, _FINEST):.1g}"))
        self.forward = ForwardModel(model, data.x, tolerance, cancelled)

    def _check_counts(self, offsets: int) -> None:
        unknowns, source = self.unknowns, self.model.source.path
        if not unknowns.bounds:
            name = fault_name(self.model.faults[0].name, 0)
            cause = f'Nothing is free to be fitted. Add, say: [fit] free = ["{name}.slip"]'
            raise InputError(cause, source=source)
        count = len(unknowns.geometry) + unknowns.count - len(self._roughness) + offsets
        if (sites := len(self.data.x)) < count:
            raise InputError(
                f"There are fewer sites ({sites}) than unknowns ({count}: the free parameters, and "
                "an offset for each data set). Use more sites, or free fewer parameters.",
                source=source,
            )

    def start(self) -> Real:
        geometry = [value_of(self.model, which) for which in self.unknowns.geometry]
        return np.clip(geometry, *self.unknowns.limits(self.unknowns.geometry))

    def rebase(self, geometry: Real) -> None:
        """Solve in full at a geometry. Trials then come from that factorisation."""
        self.forward.set_base(self.forward.solve(self.unknowns.probe(geometry)))

    def choose_smoothing(self, geometry: Real) -> None:
        if len(self._roughness) and not (self.model.fit and self.model.fit.smoothing):
            self.smoothing = linear.likeliest_weight(*self._system(geometry), self._roughness)
            # Data that cannot see a bend would have the slip straight, in a band of no width.
            peak = np.abs(self.trial(geometry).linear[self._roughness.any(axis=0)]).max()
            stiffest = self.data.noise / (_BEND * peak) if peak else np.inf
            self.smoothing = float(f"{min(self.smoothing, stiffest):.2g}")

    def trial(self, geometry: Real, held: Mapping[int, float] | None = None) -> Trial:
        """`held` fixes linear unknowns, by place. Raises InputError for impossible faults."""
        matrix, target = self._system(geometry)
        matrix = np.vstack([matrix, self.smoothing * self._roughness])
        target = np.append(target, np.zeros(len(self._roughness)))
        lower, upper = self.lower.copy(), self.upper.copy()
        for place, value in (held or {}).items():
            lower[place] = upper[place] = value
        found = linear.bounded_solution(matrix, target, lower, upper)
        return Trial(geometry, found, matrix, matrix @ found - target)

    def chi2(self, trial: Trial) -> float:
        return float(np.sum(trial.residual[: len(self.data.x)] ** 2))

    def scales(self, geometry: Real) -> Real:
        """For each geometric unknown, the change over which u changes a good deal."""
        values = dict(zip(self.unknowns.geometry, geometry, strict=True))
        depths = {p.index: value for p, value in values.items() if p.key == "locking_depth"}
        usual = self.forward.base.section.frame.length
        return np.array(
            [typical_change(p, self.data, v, depths.get(p.index, usual)) for p, v in values.items()]
        )

    def slopes(self, trial: Trial) -> Real:
        """The rows' derivatives by the geometry, with the slips held."""
        unknowns = self.unknowns
        slopes = np.zeros((len(trial.residual), len(trial.geometry)))
        # A new mesh for every trial adds noise, which only a longer step outweighs.
        steps = self.scales(trial.geometry) * (2e-3 if self.forward.moves_faults else 4e-2)
        for column, (which, step) in enumerate(zip(unknowns.geometry, steps, strict=True)):
            low, high = which.kind.bounds
            shifts = [s for s in (-step, 0, step) if low <= trial.geometry[column] + s <= high]
            moved = trial.geometry + np.outer(shifts, np.arange(len(steps)) == column)
            faults = [unknowns.faults(geometry, trial.linear)[which.index] for geometry in moved]
            u = self.forward.u_nearby(which.index, faults)
            slopes[: len(self.data.x), column] = self.data.weight * _smooth_change(u) / step
        return slopes

    def _system(self, geometry: Real) -> tuple[Real, Real]:
        unknowns, forward = self.unknowns, self.forward
        faults = unknowns.placed(geometry)
        columns = [self.data.weight * forward.u(unit) for unit in unknowns.unit_slips(faults)]
        known = set(range(len(faults))).difference(which.index for which in unknowns.slips)
        moving = known.intersection(which.index for which in unknowns.geometry)
        groups = [sorted(known - moving), *([index] for index in sorted(moving))]
        u = sum(forward.u({index: faults[index] for index in group}) for group in groups)
        matrix = np.column_stack([*columns, self.data.offset_columns])
        return matrix, self.data.target - self.data.weight * u


def _smooth_change(u: Real) -> Real:
    """The change in one step, from u at two or three, without the jump as a trace passes a site."""
    before, after = np.diff(u, axis=0)[[0, -1]]
    lesser = np.where(np.abs(before) < np.abs(after), before, after)
    lesser[np.abs(lesser) > 0.1 * np.ptp(u)] = 0  # a site on the trace jumps both ways
    jumped = np.maximum(np.abs(before), np.abs(after)) > 5 * np.abs(lesser).max()
    return np.where(jumped, lesser, (before + after) / 2)
