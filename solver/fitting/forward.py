"""The forward model: u at the sites for trial faults, from the factorisation of one solution."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from solver.arrays import Real
from solver.budget import Cancelled
from solver.errors import InputError
from solver.model import Fault, Model
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import rounds

_EXTRA_SECONDS = 30.0  # that a solve may spend on a tolerance finer than the user's
_EXACT = 3_000  # sites that are each evaluated; between more, u is interpolated
_CACHE_SIZE = 2 * 10**7  # numbers


def along_ground(solution: Solution, x: Real) -> Real:
    """u at sites. A dense InSAR profile is read at every few sites, and at each fault trace."""
    if len(x) <= _EXACT:
        return solution.at(x).u
    ordered = np.sort(x)
    parts = solution.at(ordered[:: len(x) // 1500]), solution.profile(x.min(), x.max(), 500)
    knots, first = np.unique(np.concatenate([part.x for part in parts]), return_index=True)
    return np.interp(x, knots, np.concatenate([part.u for part in parts])[first])


class ForwardModel:
    """A trial reuses the base solution if that meets the user's tolerance, or is solved in full."""

    def __init__(
        self, model: Model, x: Real, tolerance: float, cancelled: Callable[[], bool]
    ) -> None:
        self.model, self.x, self.tolerance, self.cancelled = model, x, tolerance, cancelled
        # A network would train for many seconds at each trial.
        self.method = "auto" if METHODS[model.solver.method].trains else model.solver.method
        self.moves_faults = True  # false for a method that must solve every trial in full
        self.unconverged = 0  # how often a trial has fallen short of the tolerance
        self._known: dict[tuple[Fault, ...], tuple[Real, bool]] = {}

    def set_base(self, base: Solution) -> None:
        self.base, self.moves_faults = base, METHODS[base.method].moves_faults
        self._reusable = [base]  # and the last trial that was solved in full
        self._known.clear()

    def solve(self, faults: Sequence[Fault]) -> Solution:
        """In full, as finely as the data need or, failing that, as the user asked."""
        settings = self.model.solver
        finer = self.tolerance < settings.target
        records = rounds(
            self.model.replace(faults=tuple(faults)),
            cancelled=self.cancelled,
            tolerance=self.tolerance,
            max_seconds=min(settings.time_limit, _EXTRA_SECONDS) if finer else None,
            method=self.method,
        )
        last = deque(records, maxlen=1)
        self._checkpoint()
        if finer and not last[0].converged:
            self.tolerance = settings.target
            return self.solve(faults)
        return last[0]

    def u(self, slipping: Mapping[int, Fault]) -> Real:
        """The motion that some of the faults cause, given by their places in the model."""
        key = tuple(slipping.values())
        if not key:
            return np.zeros(len(self.x))
        if key not in self._known:
            if len(self._known) * len(self.x) > _CACHE_SIZE:
                self._known.clear()
            # A mesh follows the faults, so it is only of use again if they are all there.
            still = {} if self.moves_faults else dict(enumerate(self.base.model.faults))
            faults = {i: fault.replace(slip=0.0) for i, fault in still.items()} | dict(slipping)
            solution = self._trial(list(faults.values()))
            self._known[key] = along_ground(solution, self.x), self._accurate(solution)
        u, accurate = self._known[key]
        self.unconverged += not accurate
        return u

    def u_nearby(self, index: int, places: Sequence[Fault]) -> Real:
        """u for one fault at places that differ very little, for finite differences.

        They share one factorisation, so that its error cancels. The first must meet the tolerance,
        and may only just do so; the others are therefore allowed twice as much.
        """
        if self.moves_faults and self._accurate(first := self._trial(places[:1])):
            responses = [first, *filter(None, (first.with_faults([f]) for f in places[1:]))]
            if len(responses) == len(places) and all(self._accurate(r, 2) for r in responses):
                return np.array([along_ground(response, self.x) for response in responses])
        return np.array([self.u({index: fault}) for fault in places])

    def _trial(self, faults: Sequence[Fault]) -> Solution:
        self._checkpoint()
        for solution in self._reusable:
            if (response := solution.with_faults(faults)) and self._accurate(response):
                return response
        try:
            self._reusable = [self.base, self.solve(faults)]
        except InputError:  # the faults are possible, so a budget ran out before any answer
            self.unconverged += 1
            raise
        return self._reusable[-1]

    def _accurate(self, solution: Solution, allowance: float = 1) -> bool:
        return solution.error_estimate <= allowance * self.model.solver.target

    def _checkpoint(self) -> None:
        if self.cancelled():
            raise Cancelled
