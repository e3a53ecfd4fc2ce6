"""The least-squares problem of a model: for any geometry, the best slips and offsets."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.errors import InputError
from solver.fitting import linear
from solver.fitting.comparison import read_sites
from solver.fitting.greens import Greens
from solver.fitting.parameters import RANGES, value_of
from solver.fitting.unknowns import Unknowns, free_parameters
from solver.geometry import build
from solver.model import Model
from solver.model.observations import fault_name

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
        self._weight, self._target = share / sigma, value / sigma
        self._offsets = (owner[:, None] == np.arange(len(sets))) / sigma[:, None]
        self.u = value / share
        self.signal = max(np.ptp(self.u[owner == i]) for i in range(len(sets)))

        self.unknowns = unknowns = Unknowns(section, self.x)
        self._noise = noise = np.median(1 / np.abs(self._weight))
        self._roughness = np.pad(unknowns.roughness() / noise, ((0, 0), (0, len(sets))))
        self.smoothing = model.fit and model.fit.smoothing or 1.0
        lower, upper = unknowns.limits(unknowns.slips)
        self.lower = np.append(lower, np.full(len(sets), -np.inf))
        self.upper = np.append(upper, np.full(len(sets), np.inf))
        self._check_counts(len(sets))
        # The solver's error must stay well under what all the sites together can detect.
        needed = 0.25 / np.linalg.norm(self._weight) / (self.signal or noise)
        tolerance = min(model.solver.target, float(f"{max(needed, _FINEST):.1g}"))
        self.greens = Greens(model, self.x, tolerance, cancelled)

    def _check_counts(self, offsets: int) -> None:
        unknowns, source = self.unknowns, self.model.source.path
        if not unknowns.bounds:
            name = fault_name(self.model.faults[0].name, 0)
            cause = f'Nothing is free to be fitted. Add, say: [fit] free = ["{name}.slip"]'
            raise InputError(cause, source=source)
        count = len(unknowns.geometry) + unknowns.count - len(self._roughness)
        if len(self.x) < count + offsets:
            raise InputError(
                f"There are fewer sites ({len(self.x)}) than unknowns ({count + offsets}: the free "
                "parameters, and an offset for each data set). Use more sites, or free fewer "
                "parameters.",
                source=source,
            )

    def start(self) -> Real:
        geometry = [value_of(self.model, which) for which in self.unknowns.geometry]
        return np.clip(geometry, *self.unknowns.limits(self.unknowns.geometry))

    def rebase(self, geometry: Real) -> None:
        """Solve in full at a geometry. Trials then come from that factorisation."""
        self.greens.rest_on(self.greens.solve(self.unknowns.probe(geometry)))

    def choose_smoothing(self, geometry: Real) -> None:
        if len(self._roughness) and not (self.model.fit and self.model.fit.smoothing):
            self.smoothing = linear.likeliest_weight(*self._system(geometry), self._roughness)
            # Data that cannot see a bend would have the slip straight, in a band of no width.
            peak = np.abs(self.trial(geometry).linear[self._roughness.any(axis=0)]).max()
            stiffest = self._noise / (_BEND * peak) if peak else np.inf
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
        return float(np.sum(trial.residual[: len(self.x)] ** 2))

    def scales(self, geometry: Real) -> Real:
        """For each geometric unknown, the change over which u changes a good deal."""
        which, floor = self.unknowns.geometry, self.unknowns.span / 200
        depths = {
            p.fault: v for p, v in zip(which, geometry, strict=True) if p.key == "locking_depth"
        }
        usual = self.greens.base.section.frame.length
        return np.array(
            [45 if p.key == "dip" else max(depths.get(p.fault, usual), floor) for p in which]
        )

    def slopes(self, trial: Trial) -> Real:
        """The rows' derivatives by the geometry, with the slips held."""
        unknowns = self.unknowns
        slopes = np.zeros((len(trial.residual), len(trial.geometry)))
        # A new mesh for every trial adds noise, which only a longer step outweighs.
        steps = self.scales(trial.geometry) * (2e-3 if self.greens.quick else 4e-2)
        for column, (which, step) in enumerate(zip(unknowns.geometry, steps, strict=True)):
            low, high = RANGES.get(which.key, (-np.inf, np.inf))
            shifts = [s for s in (-step, 0, step) if low <= trial.geometry[column] + s <= high]
            moved = trial.geometry + np.outer(shifts, np.arange(len(steps)) == column)
            faults = (unknowns.faults(geometry, trial.linear)[which.fault] for geometry in moved)
            u = np.array([self.greens.u({which.fault: fault}) for fault in faults])
            slopes[: len(self.x), column] = self._weight * _smooth_change(u) / step
        return slopes

    def _system(self, geometry: Real) -> tuple[Real, Real]:
        unknowns, greens = self.unknowns, self.greens
        faults = unknowns.placed(geometry)
        columns = [self._weight * greens.u(unit) for unit in unknowns.unit_slips(faults)]
        known = set(range(len(faults))).difference(which.fault for which in unknowns.slips)
        moving = known.intersection(which.fault for which in unknowns.geometry)
        groups = [sorted(known - moving), *([index] for index in sorted(moving))]
        u = sum(greens.u({index: faults[index] for index in group}) for group in groups)
        return np.column_stack([*columns, self._offsets]), self._target - self._weight * u


def _smooth_change(u: Real) -> Real:
    """The change in one step, from u at two or three, without the jump as a trace passes a site."""
    before, after = np.diff(u, axis=0)[[0, -1]]
    lesser = np.where(np.abs(before) < np.abs(after), before, after)
    lesser[np.abs(lesser) > 0.1 * np.ptp(u)] = 0  # a site on the trace jumps both ways
    jumped = np.maximum(np.abs(before), np.abs(after)) > 5 * np.abs(lesser).max()
    return np.where(jumped, lesser, (before + after) / 2)
