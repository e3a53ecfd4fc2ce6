"""The search for the best geometry, as a generator of progress.

It is variable projection: Gauss-Newton steps in the geometry, with the linear unknowns solved for
at each trial. A coarse grid search then looks for a lower minimum, from which to start again.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import product
from time import perf_counter
from typing import Any

import numpy as np

from solver.arrays import Real
from solver.budget import Cancelled
from solver.errors import InputError
from solver.fitting.inversion import Inversion, Trial
from solver.fitting.result import FitResult, conclude
from solver.fitting.scales import trial_values
from solver.model import Model
from solver.solving import configured, load_method

_PASSES = 15  # of the minimisation, each on one factorisation
_RESTARTS = 4
_SETTLED = 0.01  # a gain in chi2 this small is a move of a tenth of a sigma


@dataclass(frozen=True, eq=False)
class Step:
    """How far a fit has come. Only the last step has the result."""

    stage: str
    chi2: float = np.nan
    result: FitResult | None = None


def steps(model: Model, *, cancelled: Callable[[], bool] = bool, **settings: Any) -> Iterator[Step]:
    """Fit the model's free parameters to its observations, yielding progress.

    `settings` override the [solver] table. Once `cancelled()` is true it ends without a result.
    Raises InputError if the model cannot be fitted.
    """
    problem = Inversion(configured(model, **settings), cancelled)
    with suppress(Cancelled):
        yield Step("Solving the first guess")
        # As for a solve, the time that libraries take to load is not the fit's.
        import_module("scipy.optimize")
        load_method(problem.forward.method)
        start = perf_counter()
        best, settled = yield from _minimise(problem, problem.start())
        for _ in range(_RESTARTS):
            guess = yield from _grid_search(problem, best)
            if guess is best:
                break
            smoothing, base = problem.smoothing, problem.forward.base
            other, other_settled = yield from _minimise(problem, guess.geometry)
            if problem.chi2(other) > problem.chi2(best) - _significant_gain(problem, best):
                problem.smoothing = smoothing
                problem.forward.set_base(base)
                break
            best, settled = other, other_settled
        yield Step("Solving the fitted model", problem.chi2(best))
        result = conclude(problem, best, settled, start)
        yield Step("Fitted", result.chi2, result)


def fit(model: Model, **settings: Any) -> FitResult:
    """Fit a model. `settings` are keys of the [solver] table, such as method and tolerance."""
    result = deque(steps(model, **settings), maxlen=1)[0].result
    assert result
    return result


def _significant_gain(problem: Inversion, trial: Trial) -> float:
    """The gain in chi2 that is worth one sigma, allowing for sigmas that are too small."""
    return max(1, problem.chi2(trial) / len(problem.data.x))


def _minimise(problem: Inversion, geometry: Real) -> Generator[Step, None, tuple[Trial, bool]]:
    """Minimise on one factorisation, solve in full there, and repeat until nothing moves.

    Returns the best trial, and whether it has converged.
    """
    for _ in range(_PASSES):
        problem.rebase(geometry)
        problem.choose_smoothing(geometry)
        first = problem.trial(geometry)
        yield Step("Fitting", problem.chi2(first))
        if not len(geometry):
            return first, True
        lower, upper = problem.unknowns.limits(problem.unknowns.geometry)
        best = _least_squares(problem, first, lower, upper)
        if traces := _traces(problem):
            for index in traces:
                best = _best_gap(problem, best, index)
                lower[index], upper[index] = _gap(
                    problem, best.geometry[index], lower[index], upper[index]
                )
            best = _least_squares(problem, best, lower, upper)
        geometry = best.geometry
        if first.cost - best.cost < _SETTLED * _significant_gain(problem, best):
            return best, True
    return best, False


def _least_squares(problem: Inversion, first: Trial, lower: Real, upper: Real) -> Trial:
    """Gauss-Newton in the geometry alone, with the slips solved for at each trial."""
    from scipy.optimize import least_squares  # slow to import, and only a fit needs it

    scales, quick = problem.scales(first.geometry), problem.forward.moves_faults
    margin = 1e-4 * np.minimum(scales, upper - lower)

    def geometry(move: Real) -> Real:
        """A fault very near a bound is put on it: a tip just under the ground is costly."""
        values = first.geometry + (move - 1) * scales
        for bound in (lower, upper):
            values = np.where(np.abs(values - bound) < margin, bound, values)
        return values

    def residual(move: Real) -> Real:
        try:
            return problem.trial(geometry(move)).residual
        except InputError:  # an impossible fault, so the step is refused
            return np.full(len(first.residual), np.inf)

    def jacobian(move: Real) -> Real:
        """Kaufman's: the part of the slopes that no change of the free slips can make up for."""
        trial = problem.trial(geometry(move))
        free = trial.matrix[:, (trial.linear > problem.lower) & (trial.linear < problem.upper)]
        slopes = problem.slopes(trial) * scales
        return slopes - free @ np.linalg.lstsq(free, slopes)[0]

    # Starting from 1 makes the first trust region one scale wide.
    bounds = 1 + (lower - first.geometry) / scales, 1 + (upper - first.geometry) / scales
    stop = {"xtol": 1e-5, "ftol": 1e-7} if quick else {"xtol": 1e-3, "ftol": 1e-4}
    found = least_squares(residual, np.ones(len(scales)), jacobian, bounds, max_nfev=12, **stop)
    return min(first, problem.trial(geometry(found.x)), key=lambda trial: trial.cost)


def _traces(problem: Inversion) -> list[int]:
    """The free positions of faults that break the ground. The misfit steps as one passes a site."""
    breaking = {line.index for line in problem.forward.base.section.faults if "trace" in line.ends}
    geometry = enumerate(problem.unknowns.geometry)
    return [i for i, which in geometry if which.key == "position" and which.index in breaking]


def _gap(problem: Inversion, x: float, low: float, high: float) -> tuple[float, float]:
    """The range of a trace between its two nearest sites, over which the misfit is smooth."""
    left = problem.data.x[problem.data.x <= x].max(initial=low)
    right = problem.data.x[problem.data.x > x].min(initial=high)
    margin = 1e-3 * (right - left)
    return (min(left + margin, x), max(right - margin, x)) if margin else (low, high)


def _best_gap(problem: Inversion, best: Trial, index: int) -> Trial:
    """Carry a trace past 1, 2, 4, ... sites to either side, for as long as that helps."""
    x = np.unique(problem.data.x)
    gaps = ((x[1:] + x[:-1]) / 2).clip(*problem.unknowns.bounds[problem.unknowns.geometry[index]])
    hops = np.outer(2 ** np.arange(max(int(np.log2(len(x))) - 3, 1)), (-1, 1)).ravel()
    start = None
    while best is not start:
        start = best
        places = np.searchsorted(x, start.geometry[index]) - 1 + hops
        for position in gaps[places[(places >= 0) & (places < len(gaps))]]:
            guess = np.where(np.arange(len(start.geometry)) == index, position, start.geometry)
            with suppress(InputError):
                best = min(best, problem.trial(guess), key=lambda trial: trial.cost)
    return best


def _grid_search(problem: Inversion, best: Trial) -> Generator[Step, None, Trial]:
    """Try each fault over its whole range, in case the search has ended in a local minimum."""
    geometry, enough = problem.unknowns.geometry, _significant_gain(problem, best)
    for fault in dict.fromkeys(which.index for which in geometry):
        yield Step("Looking for a better place", problem.chi2(best))
        own = [i for i, which in enumerate(geometry) if which.index == fault]
        cheap = problem.forward.moves_faults and fault not in problem.unknowns.patches
        base, axes = best.geometry, []
        for i in own:
            values = trial_values(geometry[i], problem.data, base[i], cheap)
            axes.append([base[i], *np.unique(values.clip(*problem.unknowns.bounds[geometry[i]]))])
        # Depth and position are tried together if that is cheap; otherwise one at a time.
        for places in product(*(range(len(axis)) for axis in axes)):
            changed = {geometry[i].key for i, place in zip(own, places, strict=True) if place}
            if len(changed) == 1 or (cheap and changed == {"locking_depth", "position"}):
                guess = base.copy()
                guess[own] = [axis[place] for axis, place in zip(axes, places, strict=True)]
                with suppress(InputError):
                    if (trial := problem.trial(guess)).cost < best.cost - enough:
                        best, enough = trial, 0
    return best
