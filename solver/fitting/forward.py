"""The forward model: the motion at the sites for a trial, from one solution's factorisation."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from solver.arrays import Real
from solver.budget import Cancelled
from solver.errors import InputError
from solver.geometry import problems
from solver.model import Fault, Model
from solver.model.methods import METHODS
from solver.model.observations import COMPONENTS
from solver.solution import Samples, Solution
from solver.solving import rounds

_EXTRA_SECONDS = 30.0  # that a solve may spend on a tolerance finer than the user's
_EXACT = 3_000  # sites that are each evaluated; between more, the motion is interpolated
_CACHE_SIZE = 2 * 10**7  # numbers


def along_ground(solution: Solution, x: Real) -> Real:
    """The components at sites, a row for each site.

    A dense InSAR profile is read at every few sites, and at each fault trace.
    """
    if len(x) <= _EXACT:
        return _motion(solution.at(x))
    ordered = np.sort(x)
    parts = solution.at(ordered[:: len(x) // 1500]), solution.profile(x.min(), x.max(), 500)
    knots, first = np.unique(np.concatenate([part.x for part in parts]), return_index=True)
    motion = np.concatenate([_motion(part) for part in parts])[first]
    return np.column_stack([np.interp(x, knots, u) if u.any() else 0 * x for u in motion.T])


def measured(solution: Solution, x: Real, look: Real) -> Real:
    """look . (ux, uy, u) at each site."""
    return np.einsum("ij,ij->i", look, along_ground(solution, x))


def rock_of(model: Model) -> Any:
    """All that a fit may change and a factorisation depends on."""
    return model.boundaries, model.materials


def _motion(samples: Samples) -> Real:
    return np.column_stack([getattr(samples, name) for name in COMPONENTS])


class ForwardModel:
    """A trial reuses the base solution if that meets the user's tolerance, or is solved in full."""

    def __init__(
        self, model: Model, x: Real, look: Real, tolerance: float, cancelled: Callable[[], bool]
    ) -> None:
        self.settings, self.tolerance, self.cancelled = model.solver, tolerance, cancelled
        self.x, self.look = x, look
        # A network would train for many seconds at each trial.
        self.method = "auto" if METHODS[model.solver.method].trains else model.solver.method
        self.moves_faults = True  # false for a method that must solve every trial in full
        self.unconverged = 0  # how often a trial has fallen short of the tolerance
        self._known: dict[Any, tuple[Real, bool]] = {}

    def set_base(self, base: Solution) -> None:
        self.base, self.moves_faults = base, METHODS[base.method].moves_faults
        self._reusable = [base]  # and the last trials that were solved in full
        self._known.clear()

    def loosen(self, factor: float) -> None:
        self.tolerance = min(self.settings.target, factor * self.tolerance)

    def solve(self, model: Model) -> Solution:
        """In full, as finely as the data need or, failing that, as the user asked."""
        finer = self.tolerance < self.settings.target
        records = rounds(
            model,
            cancelled=self.cancelled,
            tolerance=self.tolerance,
            max_seconds=min(self.settings.time_limit, _EXTRA_SECONDS) if finer else None,
            method=self.method,
        )
        last = deque(records, maxlen=1)
        self.checkpoint()
        if finer and not last[0].converged:
            self.tolerance = self.settings.target
            return self.solve(model)
        return last[0]

    def values(self, model: Model, slipping: Mapping[int, Fault]) -> Real:
        """What the sites measure of some faults, given by their places, in the model's rock."""
        key = rock_of(model), tuple(slipping.values())
        if key not in self._known:
            if len(self._known) * len(self.x) > _CACHE_SIZE:
                self._known.clear()
            solution = self.solution(model, slipping)
            self._known[key] = measured(solution, self.x, self.look), self.accurate(solution)
        values, accurate = self._known[key]
        self.unconverged += not accurate
        return values

    def solution(self, model: Model, slipping: Mapping[int, Fault]) -> Solution:
        # A mesh follows the faults, so it is only of use again if they are all there.
        others = {} if self.moves_faults else dict(enumerate(model.faults))
        still = {i: fault.replace(slip=0.0, dip_slip=0.0) for i, fault in others.items()}
        return self._trial(model, list((still | dict(slipping)).values()))

    def nearby(self, models: Sequence[Model], indices: Sequence[int]) -> Real:
        """The values of some faults in models that differ very little, for finite differences.

        They share one factorisation, so that its error cancels. The first must meet the tolerance,
        and may only just do so; the others are therefore allowed twice as much.
        """
        groups = [{i: model.faults[i] for i in indices} for model in models]
        if self.moves_faults and len(set(map(rock_of, models))) == 1:
            first = self.solution(models[0], groups[0])
            others = (first.with_faults(list(group.values())) for group in groups[1:])
            found = [first, *(r for r in others if r and self.accurate(r, 2))]
            if len(found) == len(models) and self.accurate(first):
                return np.array([measured(each, self.x, self.look) for each in found])
        return np.array([self.values(*pair) for pair in zip(models, groups, strict=True)])

    def accurate(self, solution: Solution, allowance: float = 1) -> bool:
        return solution.error_estimate <= allowance * self.settings.target

    def checkpoint(self) -> None:
        if self.cancelled():
            raise Cancelled

    def _trial(self, model: Model, faults: Sequence[Fault]) -> Solution:
        self.checkpoint()
        alike = [each for each in self._reusable if rock_of(each.model) == rock_of(model)]
        for solution in alike[:1] + alike[1:][-1:]:
            if (response := solution.with_faults(faults)) and self.accurate(response):
                return response
        trial = model.replace(faults=tuple(faults))
        try:
            self._reusable = [self.base, *self._reusable[1:][-2:], self.solve(trial)]
        except InputError:
            self.unconverged += not problems(trial)  # a budget ran out before any answer
            raise
        return self._reusable[-1]
