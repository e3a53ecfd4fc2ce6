"""A fit's outcome: values, errors, and what the user should know before trusting them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations
from time import perf_counter

import numpy as np

from solver.arrays import Real
from solver.editing.slip import along
from solver.fitting import linear
from solver.fitting.inversion import Inversion, Trial
from solver.fitting.likelihood import DataMisfit, compare
from solver.fitting.scales import unresolved_error
from solver.geometry.curves import Relief
from solver.model import Model
from solver.parameters import Parameter, value_of
from solver.solution import Solution

_UNLIKELY = 1e-3  # a fit is poor if noise alone gives so large a chi2 less often than this
_TRADE_OFF = 0.995  # the correlation from which two parameters are fixed only together


@dataclass(frozen=True)
class Estimate:
    parameter: Parameter
    value: float
    sigma: float  # formal; infinite if the data put no limit on it
    scaled_sigma: float  # times the root of chi2 per degree of freedom
    at_bound: bool
    resolved: bool

    def __str__(self) -> str:
        value, sigma, _ = self.figures()
        return f"{value} ± {sigma} {self.parameter.unit}".strip()

    def figures(self) -> tuple[str, str, str]:
        """The value and its two errors, to two digits of the formal one."""
        if not 0 < self.sigma < np.inf:
            return f"{self.value:.4g}", "∞", "∞"
        decimals = int(np.clip(1 - np.floor(np.log10(self.sigma)), 0, 12))
        value, sigma, scaled = (
            f"{v:z.{decimals}f}" for v in (self.value, self.sigma, self.scaled_sigma)
        )
        return value, sigma, scaled


@dataclass(frozen=True, eq=False)
class SlipDistribution:
    """Slip at the patches' edges. Its sigma allows for what the smoothing hides."""

    parameter: Parameter
    t: Real
    x: Real
    depth: Real
    slip: Real
    sigma: Real
    low: Real  # the band of one sigma, widened if the fit is poor, and within the bounds
    high: Real

    def __str__(self) -> str:
        peak = self.slip[np.abs(self.slip).argmax()]
        return f"peak {peak:.3g} {self.parameter.unit}".strip()

    @property
    def steep(self) -> bool:
        """Whether depth tells its places apart, so that it can be drawn against depth."""
        steps = np.diff(self.depth)
        return bool((steps > 0).all() or (steps < 0).all())


@dataclass(frozen=True, eq=False)
class FitResult:
    start: Model
    model: Model  # with the fitted faults
    solution: Solution  # of that model, solved in full
    comparison: DataMisfit
    estimates: Mapping[str, Estimate]  # by name; slip distributions are apart
    correlation: Real  # in the order of the estimates; NaN for one without limit
    distributions: tuple[SlipDistribution, ...]
    smoothing: float | None
    freedom: float  # the sites, less the unknowns that they fix
    settled: bool  # whether the search came to rest
    seconds: float
    warnings: tuple[str, ...] = ()

    @property
    def chi2(self) -> float:
        return self.comparison.chi2

    @property
    def reduced_chi2(self) -> float:
        return _reduced(self.chi2, self.freedom)

    @property
    def converged(self) -> bool:
        return self.settled and self.solution.converged

    def lines(self) -> list[str]:
        """The values with their formal errors, and last of all the misfit."""
        lines = [
            f"{e.parameter.title} = {e}{'' if e.resolved else ' (not resolved)'}"
            for e in self.estimates.values()
        ]
        lines += [f"{found.parameter.title}, {found}" for found in self.distributions]
        counts = f"{self.comparison.count:,} sites, {self.freedom:.6g} degrees of freedom"
        return [*lines, f"χ² = {self.chi2:.4g}: {counts}"]


def conclude(problem: Inversion, best: Trial, settled: bool, started: float) -> FitResult:
    unknowns = problem.unknowns
    model = problem.model.replace(faults=tuple(unknowns.faults(best.geometry, best.linear)))
    jacobian = np.hstack([best.matrix, problem.slopes(best)])
    covariance, fixed = linear.covariance(jacobian, len(problem.data.x))
    solution = problem.forward.solve(model.faults)
    comparison = compare(solution)
    freedom = abs(round(comparison.count - fixed, 1))
    scale = np.sqrt(_reduced(comparison.chi2, freedom))

    values, sigmas = np.append(best.linear, best.geometry), np.sqrt(covariance.diagonal())
    places = {p: place.start for p, place in unknowns.places.items() if not p.kind.distributed}
    places |= {p: len(best.linear) + i for i, p in enumerate(unknowns.geometry)}
    listed = [p for p in unknowns.bounds if not p.kind.distributed]
    estimates = {
        p.name: _estimate(problem, p, values[places[p]], sigmas[places[p]], scale)
        if p in places
        else Estimate(p, value_of(model, p), np.inf, np.inf, False, False)
        for p in listed
    }
    index = np.array([places.get(p, 0) for p in listed], int)
    limited = np.array([e.sigma if np.isfinite(e.sigma) else np.nan for e in estimates.values()])
    result = FitResult(
        problem.model,
        model,
        solution,
        comparison,
        estimates,
        covariance[np.ix_(index, index)] / np.outer(limited, limited),
        tuple(
            _distribution(problem, model, p, values[place], sigmas[place], scale)
            for p, place in unknowns.places.items()
            if p.kind.distributed
        ),
        problem.smoothing if unknowns.patches else None,
        freedom,
        settled,
        perf_counter() - started,
    )
    return replace(
        result, warnings=(*_about_fit(result, problem), *_about_parameters(result, problem))
    )


def _reduced(chi2: float, freedom: float) -> float:
    return chi2 / freedom if freedom >= 0.5 else np.nan


def _estimate(
    problem: Inversion, which: Parameter, value: float, sigma: float, scale: float
) -> Estimate:
    useless = unresolved_error(which, problem.data, value)
    sigma = sigma if sigma < 1e9 * (useless or 1) else np.inf  # beyond, it is rounding noise
    slack = 1e-3 * min(sigma, useless)
    at_bound = any(abs(value - bound) <= slack for bound in problem.unknowns.bounds[which])
    resolved = bool(sigma * np.fmax(scale, 1) < useless)
    scaled = sigma * scale if np.isfinite(sigma) else sigma
    return Estimate(which, float(value), float(sigma), float(scaled), at_bound, resolved)


def _distribution(
    problem: Inversion, model: Model, which: Parameter, values: Real, sigmas: Real, scale: float
) -> SlipDistribution:
    patches, relief = problem.unknowns.patches[which.index], Relief(model.ground)
    z = along(model.faults[which.index], relief, patches.t)[0]
    half = sigmas * np.fmax(scale, 1)
    band = np.clip([values - half, values + half], *problem.unknowns.bounds[which])
    depth = relief.depth(z).clip(min=0)
    return SlipDistribution(
        which, patches.t, z.real, depth, *map(patches.spread, (values, sigmas, *band))
    )


def _about_fit(result: FitResult, problem: Inversion) -> Iterator[str]:
    from scipy.special import chdtrc

    if not result.settled:
        yield "The search did not come to rest, so these may not be the best values."
    if not result.solution.converged:
        yield "The fitted model was not solved to its tolerance."
    elif problem.forward.unconverged:
        yield "Some trials were not solved to the tolerance, so these may not be the best values."
    if np.isnan(result.reduced_chi2):
        yield "There are no more sites than unknowns, so nothing tests the fit."
    elif result.reduced_chi2 > 1.5 and chdtrc(result.freedom, result.chi2) < _UNLIKELY:
        yield (
            f"The fit is poor: chi2 is {result.reduced_chi2:.3g} per degree of freedom. The sigmas "
            "are too small or the model lacks something; quote the scaled errors, not the formal."
        )


def _about_parameters(result: FitResult, problem: Inversion) -> Iterator[str]:
    estimates = list(result.estimates.values())
    for estimate in estimates:
        which = estimate.parameter
        if which in problem.unknowns.undetermined:
            yield (
                f"{which.name} is not resolved, and is left as it was: uniform slip that goes on "
                "for ever fixes only the fault's tip."
            )
        elif not estimate.resolved:
            yield f"{which.name} is not resolved by these data."
        if estimate.at_bound:
            bound = f"{estimate.value:.4g} {which.unit}".strip()
            yield f"{which.name} is at its bound of {bound}, where its error has little meaning."
    for (i, a), (j, b) in combinations(enumerate(estimates), 2):
        if a.resolved and b.resolved and abs(r := result.correlation[i, j]) > _TRADE_OFF:
            yield f"{a.parameter.name} and {b.parameter.name} trade off (correlation {r:.3f})."
    for found in result.distributions:
        if found.sigma.max() > max(np.abs(found.slip).max(), problem.data.signal):
            yield f"{found.parameter.name} is not resolved where its band is widest."
