"""Least squares with bounds and smoothing: the least of |A m - b|^2 + |w D m|^2."""

import numpy as np

from solver.arrays import Real

_WEIGHTS = np.logspace(-7, 2, 91)  # of smoothing, among which one is chosen
_SINGULAR = 1e-8  # a singular value this far below the largest is zero


def bounded_solution(matrix: Real, target: Real, lower: Real, upper: Real) -> Real:
    """Equal bounds hold an unknown."""
    from scipy.optimize import lsq_linear  # slow to import, and only a fit needs it

    free = lower < upper
    solution = np.where(free, 0.0, lower)
    size = _column_sizes(matrix[:, free])
    reduced = _reduced(matrix[:, free] / size, target - matrix @ solution)
    bounds = lower[free] * size, upper[free] * size
    found = lsq_linear(*reduced, bounds, method="bvls", max_iter=10 * len(size))
    solution[free] = np.clip(found.x / size, lower[free], upper[free])
    return solution


def likeliest_weight(matrix: Real, target: Real, roughness: Real) -> float:
    """The smoothing under which the data are likeliest: the least of Akaike's ABIC.

    The sigmas are allowed to be too small by a common factor, but not too large.
    """
    rank = len(roughness)
    spare = max(len(target) - matrix.shape[1] + rank, 1)
    matrix, target = _reduced(matrix, target)
    target = np.append(target, np.zeros(rank))

    def criterion(weight: float) -> float:
        stacked = np.vstack([matrix, weight * roughness])
        solution, _, found, singular = np.linalg.lstsq(stacked, target, rcond=1e-13)
        cost = np.sum((stacked @ solution - target) ** 2)
        variance = max(cost / spare, 1)
        volume = 2 * np.log(singular[:found]).sum() - 2 * rank * np.log(weight)
        return cost / variance + spare * np.log(variance) + volume

    return float(min(_WEIGHTS, key=criterion))


def covariance(jacobian: Real, data_rows: int) -> tuple[Real, float]:
    """(J'J)^-1, and how many unknowns the data fix: the trace of the hat matrix.

    An unknown on which the rows put no limit has an infinite variance.
    """
    size = _column_sizes(jacobian)
    short = max(len(size) - len(jacobian), 0)
    padded = np.vstack([jacobian / size, np.zeros((short, len(size)))])
    left, singular, right = np.linalg.svd(padded, full_matrices=False)
    seen = singular > _SINGULAR * singular[0]
    root = right[seen] / singular[seen, None] / size
    result = root.T @ root
    blind = np.flatnonzero(np.abs(right[~seen]).max(axis=0, initial=0) > 1e-4)
    result[blind, blind] = np.inf
    return result, float(np.sum(left[:data_rows, seen] ** 2))


def truncated_draws(
    triangles: Real, lower: Real, upper: Real, tries: int, random: np.random.Generator
) -> tuple[Real, Real]:
    """For each [R c] of a stack, a draw of m with R m - c standard normal, and its log weight.

    The last unknowns have bounds. Each is drawn within them, given those after it, and the weight
    is the product of the chances of that. Its mean is the share of the Gaussian within all bounds.
    """
    from scipy.special import log_ndtr, ndtri_exp

    count, size, _ = triangles.shape
    found, weights = np.zeros((count, tries, size)), np.zeros((count, tries))
    for i in reversed(range(size)):
        pivot, rest = triangles[:, i, [i]], triangles[:, i, i + 1 : -1, None]
        mean = (triangles[:, i, -1:] - (found[..., i + 1 :] @ rest)[..., 0]) / pivot
        if (bound := i - size + len(lower)) < 0:
            found[..., i] = mean + random.normal(size=mean.shape) / pivot
            continue
        # The lower tail keeps its digits, so an interval in the upper one is mirrored.
        side = np.where(mean < (lower[bound] + upper[bound]) / 2, -pivot, pivot)
        ends = log_ndtr((lower[bound] - mean) * side), log_ndtr((upper[bound] - mean) * side)
        top, share = np.maximum(*ends), -np.expm1(-np.abs(ends[0] - ends[1]))
        drawn = ndtri_exp(top + np.log1p(-share * random.random(mean.shape)))
        found[..., i] = np.clip(mean + drawn / side, lower[bound], upper[bound])
        weights += top + np.log(share + 1e-300)
    chosen = (weights + random.gumbel(size=weights.shape)).argmax(axis=1)
    return np.logaddexp.reduce(weights, axis=1) - np.log(tries), found[np.arange(count), chosen]


def _column_sizes(matrix: Real) -> Real:
    size = np.linalg.norm(matrix, axis=0)
    return np.where(size > 0, size, 1)


def _reduced(matrix: Real, target: Real) -> tuple[Real, Real]:
    """A problem with the same misfit everywhere, and at most one row more than unknowns."""
    triangle = np.asarray(np.linalg.qr(np.column_stack([matrix, target]), mode="r"))
    return triangle[:, :-1], triangle[:, -1]
