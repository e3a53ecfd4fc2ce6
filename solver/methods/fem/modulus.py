"""The modulus at the Gauss points, and how much of it the triangles fail to resolve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from solver.arrays import Complex, Index, Real
from solver.geometry import Section
from solver.geometry.laws import FormulaLaw
from solver.methods.fem.elements import cubic, quartic
from solver.methods.fem.mesh import Mesh

_UNSEEN_SHARE = 0.1  # of a triangle, that detail which every Gauss point misses may fill
_BLOCK = 4_000  # triangles between checks for cancellation


@dataclass(frozen=True, eq=False)
class Moduli:
    fine: Real  # at the quartic element's Gauss points
    coarse: Real  # at the cubic's
    unresolved: Real  # on each triangle, ln(arithmetic / harmonic mean) of what no cubic follows


def sample(section: Section, mesh: Mesh, checkpoint: Callable[[], None]) -> Moduli:
    points, misfit = _samples()
    values = np.empty((len(mesh), points.shape[1]))
    for first in range(0, len(mesh), _BLOCK):
        block = slice(first, first + _BLOCK)
        values[block] = section.modulus(mesh.mapped(points, block), mesh.region[block, None])
        checkpoint()
    unresolved = np.zeros(len(mesh))
    if not all(region.uniform for region in section.regions):
        log = np.log(values)
        detail = log @ misfit
        seen = np.exp(detail).mean(axis=1) * np.exp(-detail).mean(axis=1)
        # One stray sample may be the flank of a much deeper trough.
        seen = np.maximum(seen, 1 + np.abs(detail).max(axis=1) ** 2 / 4)
        unresolved = np.log(seen + _unseen(section, mesh, log, checkpoint))
    fine, coarse = np.split(values, [len(quartic().weights)], axis=1)
    return Moduli(fine, coarse, unresolved)


@cache
def _samples() -> tuple[Real, Real]:
    """Both elements' Gauss points, and the matrix that takes the best cubic out of values there."""
    points = np.hstack([quartic().points, cubic().points])
    shapes = cubic().values(points)
    return points, np.eye(points.shape[1]) - np.linalg.pinv(shapes) @ shapes


def _unseen(section: Section, mesh: Mesh, log: Real, checkpoint: Callable[[], None]) -> Real:
    """A variance for detail that falls between the Gauss points."""
    unseen, (low, high) = np.zeros(len(mesh)), _expected(log)

    def note(triangle: Index, z: Complex, share: Real | float) -> None:
        value = np.log(section.modulus(z, mesh.region[triangle]))
        surprise = np.maximum(low[triangle] - value, value - high[triangle]).clip(0, 10)
        variance = 2 * (np.cosh(surprise) - 1)
        np.maximum.at(unseen, triangle, (np.minimum(share, _UNSEEN_SHARE) * variance).clip(max=1))

    marks = np.concatenate([region.landmarks for region in section.regions])
    note(mesh.locate(marks), marks, _UNSEEN_SHARE)
    for index, region in enumerate(section.regions):
        if isinstance(law := region.base, FormulaLaw):
            own = np.flatnonzero(mesh.region == index)
            for block in np.array_split(own, len(own) // _BLOCK + 1):
                checkpoint()
                bare = (
                    np.log(law(mesh.mapped(_samples()[0], block))) if region.strokes else log[block]
                )
                cells = mesh.corners[block][:, [[0, 1], [2, 2]]]
                least, most = np.exp(_expected(bare))[:, :, None, None]
                which, z, share = law.surprises(cells, least, most, section.tolerance)
                note(block[which], z, share)
    return unseen


def _expected(log: Real) -> Real:
    """The range of ln(modulus) in each triangle. A trend carries on past the outermost samples."""
    low, high = log.min(axis=1), log.max(axis=1)
    margin = 0.2 * (high - low) + 1e-3
    return np.stack([low - margin, high + margin])
