"""The modulus at the Gauss points, and how much of it the triangles fail to resolve."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from solver.arrays import Complex, Index, Real
from solver.geometry import Section
from solver.methods.fem.elements import cubic, quartic
from solver.methods.fem.mesh import Mesh

_UNSEEN_SHARE = 0.1  # of a triangle, that detail which every Gauss point misses may fill
_LATTICE = 0.005  # about how far apart landmarks lie across a band, near the origin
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
        unresolved = np.log(seen + _unseen(section, mesh, log))
    fine, coarse = np.split(values, [len(quartic().weights)], axis=1)
    return Moduli(fine, coarse, unresolved)


@cache
def _samples() -> tuple[Real, Real]:
    """Both elements' Gauss points, and the matrix that takes the best cubic out of values there."""
    points = np.hstack([quartic().points, cubic().points])
    shapes = cubic().values(points)
    return points, np.eye(points.shape[1]) - np.linalg.pinv(shapes) @ shapes


def _unseen(section: Section, mesh: Mesh, log: Real) -> Real:
    """A variance for detail that falls between the Gauss points, found from the landmarks."""
    low, high = log.min(axis=1), log.max(axis=1)
    # A trend carries on past the outermost samples.
    low, high = low - 0.2 * (high - low), high + 0.2 * (high - low)

    def variance(z: Complex, triangle: Index) -> Real:
        value = np.log(section.modulus(z, mesh.region[triangle]))
        surprise = np.maximum(low[triangle] - value, value - high[triangle]).clip(0, 10)
        return 2 * (np.cosh(surprise) - 1)

    marks = np.concatenate([region.landmarks for region in section.regions])
    unseen, holder = np.zeros(len(mesh)), mesh.locate(marks)
    np.maximum.at(unseen, holder, _UNSEEN_SHARE * variance(marks, holder).clip(max=10))

    # A formula's landmarks are far apart along a thin band, so look across each triangle for one.
    marks = np.concatenate([marks[:0], *(r.landmarks for r in section.regions if callable(r.base))])
    ways: list[tuple[Callable[[Complex], Real], complex]] = [
        (np.real, 1),
        (np.imag, 1j),
        (section.ground.depth, -1j),
    ]
    for place, heading in ways[: 2 if section.ground.level else 3]:
        triangle, z, share = _crossings(mesh, np.unique(place(marks).round(9)), place, heading)
        band = share * variance(z, triangle[:, None]).max(axis=1)
        unseen[triangle] = np.maximum(unseen[triangle], band)
    return unseen


def _crossings(
    mesh: Mesh, places: Real, place: Callable[[Complex], Real], heading: complex
) -> tuple[Index, Complex, Real]:
    """Where a line through each triangle's centre passes some sorted places, if it does.

    Gives the triangles, a few of those points in each, and the share of the line that they span.
    """
    rates = (mesh.slopes * np.conj(heading)).real
    rates = np.column_stack([rates, -rates.sum(axis=1)])
    back, ahead = -1 / (3 * rates.max(axis=1)), -1 / (3 * rates.min(axis=1))
    centre = mesh.corners.mean(axis=1)
    here = place(centre)
    first, last = np.searchsorted(places, [here + back, here + ahead])
    triangle = np.flatnonzero(last > first)
    picked = places[np.linspace(first[triangle], last[triangle] - 1, 8, axis=1).round().astype(int)]
    span = picked[:, -1] - picked[:, 0] + _LATTICE * (1 + np.abs(picked[:, 0]))
    z = centre[triangle, None] + heading * (picked - here[triangle, None])
    return triangle, z, np.minimum(span / (ahead - back)[triangle], _UNSEEN_SHARE)
