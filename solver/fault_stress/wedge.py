"""Whether the stress is infinite at a point where wedges of rock meet, with or without air.

Near such a point the motion varies as r**k, and the stress is infinite if some k lies between 0
and 1 (Williams 1952).
"""

import numpy as np

from solver.arrays import Complex, Mask, Real
from solver.geometry import Section
from solver.geometry.frame import SNAP
from solver.physics import plane_strain

_REGULAR = 0.95  # from this exponent on, the motion is as good as linear
_RADIUS = 100 * SNAP
_ANGLES = 2 * np.pi * (np.arange(120) + 0.37) / 120  # on no line that anyone would draw
# In plane strain an exponent may be complex. This contour holds those that are singular.
_TURN = np.linspace(0, 2 * np.pi, 600)
_CONTOUR = 0.5 + (_REGULAR - 0.5) * np.cos(_TURN) + 0.6j * np.sin(_TURN)


def is_singular(section: Section, z: complex) -> bool:
    """For the problem that the section poses: along the strike, or in the plane."""
    around = z + _RADIUS * np.exp(1j * _ANGLES)
    rock = section.ground.depth(around) > 0
    if rock.sum() < 2:
        return False
    mu = np.where(rock, section.modulus(around), 1.0)
    if section.in_plane:
        return _plane_exponents(rock, mu, section.poisson(section.in_rock(around))) > 0
    return _antiplane_exponent(rock, mu) < _REGULAR


def _antiplane_exponent(rock: Mask, mu: Real) -> float:
    """The least k > 0 for which (mu f')' = -k^2 mu f round the point."""
    from scipy.linalg import eigh  # slow to import

    links = 2 / (1 / mu + 1 / np.roll(mu, 1)) * (rock & np.roll(rock, 1))
    difference = (np.eye(len(mu)) - np.roll(np.eye(len(mu)), 1, axis=0))[:, rock]
    values = eigh(
        difference.T @ (links[:, None] * difference), np.diag(mu[rock]), eigvals_only=True
    )
    return float(np.sqrt(abs(values[1])) * len(mu) / (2 * np.pi))


def _plane_exponents(rock: Mask, mu: Real, poisson: Real) -> int:
    """How many lie inside the contour, by the argument principle.

    Motion and force are carried round from wedge to wedge. They must come back to themselves or,
    where there is air, be free of force at both ends.
    """
    order = np.roll(np.arange(len(rock)), -int((rock & ~np.roll(rock, 1)).argmax()))
    mu, poisson = (values[order[rock[order]]] for values in (mu / mu[rock].max(), poisson))
    changes = (np.abs(np.diff(np.log(mu))) > 0.01) | (np.abs(np.diff(poisson)) > 0.001)
    starts = np.append(0, 1 + np.flatnonzero(changes))
    angles = np.append(starts, len(mu)) * 2 * np.pi / len(rock)
    transfer = np.eye(4, dtype=complex)
    for k, first, last in zip(starts, angles, angles[1:], strict=False):
        before, after = (_modes(angle, mu[k], poisson[k]) for angle in (first, last))
        transfer = after @ np.linalg.inv(before) @ transfer
    mismatch = np.linalg.det(transfer - np.eye(4) if rock.all() else transfer[:, 2:, :2])
    return round(np.angle(mismatch[1:] / mismatch[:-1]).sum() / (2 * np.pi))


def _modes(angle: float, mu: float, poisson: float) -> Complex:
    """For each k on the contour, u, u*, f and f* on a ray, from a, a*, b and b*.

    Kolosov and Muskhelishvili's potentials are a z**k and b z**k, and f is the resultant force.
    """
    k, kappa = _CONTOUR, plane_strain.kolosov(poisson)
    ahead, back, zero = np.exp(1j * k * angle), np.exp(-1j * k * angle), 0 * k
    mixed, mixed_ = k * back * np.exp(2j * angle), k * ahead * np.exp(-2j * angle)
    motion = [[kappa * ahead, -mixed, zero, -back], [-mixed_, kappa * back, -ahead, zero]]
    force = [[ahead, mixed, zero, back], [mixed_, back, ahead, zero]]
    return np.moveaxis(np.concatenate([np.divide(motion, 2 * mu), force]), 2, 0)
