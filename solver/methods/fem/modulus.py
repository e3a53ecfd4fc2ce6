"""The modulus at the Gauss points, and how much of it the triangles fail to resolve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from solver.arrays import Real
from solver.geometry import Section
from solver.methods.fem.elements import cubic, quartic
from solver.methods.fem.mesh import Mesh

_UNSEEN_SHARE = 0.1  # of a triangle, that detail which every Gauss point misses may fill
_BLOCK = 4_000  # triangles between checks for cancellation


@dataclass(frozen=True, eq=False)
class Moduli:
    fine: Real  # at the quartic element's Gauss points
    coarse: Real  # at the cubic's
    unresolved: Real  # on each triangle, the variance of ln(modulus) about a cubic


def sample(section: Section, mesh: Mesh, checkpoint: Callable[[], None]) -> Moduli:
    """The modulus for both solutions.

    Detail within a triangle acts as its arithmetic mean at any degree, where the truth may be as
    low as the harmonic mean. The coarse solution gets the latter, so that the two disagree.
    """
    points, misfit = _samples()
    values = np.empty((len(mesh), points.shape[1]))
    for first in range(0, len(mesh), _BLOCK):
        block = slice(first, first + _BLOCK)
        values[block] = section.modulus(mesh.mapped(points, block), mesh.region[block, None])
        checkpoint()
    unresolved = np.zeros(len(mesh))
    if not all(region.uniform for region in section.regions):
        log = np.log(values)
        unresolved = np.maximum(((log @ misfit) ** 2).mean(axis=1), _unseen(section, mesh, log))
    fine, coarse = np.split(values, [len(quartic().weights)], axis=1)
    return Moduli(fine, coarse * np.exp(-unresolved.clip(max=3))[:, None], unresolved)


@cache
def _samples() -> tuple[Real, Real]:
    """Both elements' Gauss points, and the matrix that takes the best cubic out of values there."""
    points = np.hstack([quartic().points, cubic().points])
    shapes = cubic().values(points)
    return points, np.eye(points.shape[1]) - np.linalg.pinv(shapes) @ shapes


def _unseen(section: Section, mesh: Mesh, log: Real) -> Real:
    """A variance for triangles that hold a landmark whose modulus their samples never reach."""
    z = np.concatenate([region.landmarks for region in section.regions])
    triangle = mesh.locate(z)
    value = np.log(section.modulus(z, mesh.region[triangle]))
    low, high = log.min(axis=1)[triangle], log.max(axis=1)[triangle]
    # A trend carries on past the outermost samples.
    surprise = np.maximum(low - value, value - high) - 0.2 * (high - low)
    unseen = np.zeros(len(mesh))
    np.maximum.at(unseen, triangle, surprise)
    return _UNSEEN_SHARE * unseen**2
