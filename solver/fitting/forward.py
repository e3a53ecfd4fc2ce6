"""The forward model: the motion at the sites for a trial, from one solution's factorisation."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from solver.arrays import Real
from solver.budget import Cancelled
from solver.errors import InputError
from solver.fitting.epochs import Epochs
from solver.fitting.likelihood import Likelihood, along_ground
from solver.fitting.modes import shares
from solver.geometry import problems
from solver.model import Fault, Model
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import solve_or_cancel

_EXTRA_SECONDS = 30.0  # that a solve may spend on a tolerance finer than the user's
_CACHE_SIZE = 2 * 10**7  # numbers


class Terms(NamedTuple):
    """What some sites measure of each elastic field of a solution."""

    values: Real  # by term and site
    shares: Real  # by mode and term

    @classmethod
    def of(cls, solution: Solution, x: Real, look: Real, rates: Real) -> "Terms":
        values = np.einsum("ij,kij->ki", look, along_ground(solution, x))
        return cls(values, shares(solution, rates))

    def at(self, epochs: Epochs, factors: Real) -> Real:
        """Each site at its own epoch, from the modes' factors at each of the times."""
        return np.einsum("ik,ki->i", epochs.at_sites(factors @ self.shares), self.values)


def rock_of(model: Model) -> Any:
    """All that a fit may change and a factorisation depends on."""
    return model.boundaries, model.materials


class ForwardModel:
    """A trial reuses the base solution if that meets the user's tolerance, or is solved in full."""

    def __init__(
        self,
        model: Model,
        data: Likelihood,
        rates: Real,
        tolerance: float,
        cancelled: Callable[[], bool],
    ) -> None:
        """`rates` are those of the modes, in viscous rock."""
        self.settings, self.tolerance, self.cancelled = model.solver, tolerance, cancelled
        self.x, self.look, self.rates = data.x, data.look, rates
        # A network would train for many seconds at each trial.
        self.method = "auto" if METHODS[model.solver.method].trains else model.solver.method
        self.moves_faults = True  # false for a method that must solve every trial in full
        self.unconverged = 0  # how often a trial has fallen short of the tolerance
        self._known: dict[Any, tuple[Terms, bool]] = {}
        self._reusable: list[Solution] = []  # the base, and the last full solves

    def set_base(self, base: Solution) -> None:
        self.base, self.moves_faults = base, METHODS[base.method].moves_faults
        if len(self.rates):  # viscous trials owe nothing to the base, and are costly
            self._reusable[:1] = [base]
        else:
            self._reusable, self._known = [base], {}

    def loosen(self, factor: float) -> None:
        self.tolerance = min(self.settings.target, factor * self.tolerance)

    def solve(self, model: Model) -> Solution:
        """In full, as finely as the data need or, failing that, as the user asked."""
        finer = self.tolerance < self.settings.target
        seconds = min(self.settings.time_limit, _EXTRA_SECONDS) if finer else None
        keys = {"method": self.method, "tolerance": self.tolerance, "max_seconds": seconds}
        solution = solve_or_cancel(model, self.cancelled, **keys)
        if finer and not solution.converged:
            self.tolerance = self.settings.target
            return self.solve(model)
        return solution

    def terms(self, model: Model, slipping: Mapping[int, Fault]) -> Terms:
        """What the sites measure of some faults, given by their places, in the model's rock."""
        key = rock_of(model), tuple(slipping.values())
        if key not in self._known:
            if sum(terms.values.size for terms, _ in self._known.values()) > _CACHE_SIZE:
                self._known.clear()
            solution = self.solution(model, slipping)
            self._known[key] = self._terms(solution), self.accurate(solution)
        terms, accurate = self._known[key]
        self.unconverged += not accurate
        return terms

    def solution(self, model: Model, slipping: Mapping[int, Fault]) -> Solution:
        # A mesh follows the faults, so it is only of use again if they are all there.
        others = {} if self.moves_faults else dict(enumerate(model.faults))
        still = {i: fault.replace(slip=0.0, dip_slip=0.0) for i, fault in others.items()}
        return self._trial(model, list((still | dict(slipping)).values()))

    def nearby(self, models: Sequence[Model], indices: Sequence[int]) -> Real:
        """What the sites measure of some faults in elastic models that differ very little.

        They share one factorisation, so that its error cancels. The first must meet the tolerance,
        and may only just do so; the others are therefore allowed twice as much.
        """
        groups = [{i: model.faults[i] for i in indices} for model in models]
        if self.moves_faults and len(set(map(rock_of, models))) == 1:
            first = self.solution(models[0], groups[0])
            others = (first.with_faults(list(group.values())) for group in groups[1:])
            found = [first, *(r for r in others if r and self.accurate(r, 2))]
            if len(found) == len(models) and self.accurate(first):
                return np.array([self._terms(each).values[0] for each in found])
        return np.array([self.terms(*pair).values[0] for pair in zip(models, groups, strict=True)])

    def accurate(self, solution: Solution, allowance: float = 1) -> bool:
        return solution.error_estimate <= allowance * self.settings.target

    def checkpoint(self) -> None:
        if self.cancelled():
            raise Cancelled

    def _terms(self, solution: Solution) -> Terms:
        return Terms.of(solution, self.x, self.look, self.rates)

    def _trial(self, model: Model, faults: Sequence[Fault]) -> Solution:
        self.checkpoint()
        alike = [each for each in self._reusable if rock_of(each.model) == rock_of(model)]
        for solution in alike[:1] + alike[1:][-1:]:
            if (response := solution.with_faults(faults)) and self.accurate(response):
                return response
        trial = model.replace(faults=tuple(faults))
        if same := [each for each in alike if each.model.faults == trial.faults]:
            return same[-1]
        try:
            self._reusable = [self.base, *self._reusable[1:][-2:], self.solve(trial)]
        except InputError:
            self.unconverged += not problems(trial)  # a budget ran out before any answer
            raise
        return self._reusable[-1]
