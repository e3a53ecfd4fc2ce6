"""Exact fields of Models 1 and 3: unit slip, a tip at depth 1, and level ground.

Each gives u and du/dx + i du/dy at points z = x + iy off the fault.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from solver.arrays import Complex, Real

ClosedForm = Callable[[Complex], tuple[Real, Complex]]


def _buried(z: Complex) -> tuple[Real, Complex]:
    """1B: on the ground, u = arctan(x) / pi."""
    u = (np.arctan2(z.real, 1 + z.imag) + np.arctan2(z.real, 1 - z.imag)) / (2 * np.pi)
    return u, np.conj(1 / (1 + z**2)) / np.pi


def _surface(z: Complex) -> tuple[Real, Complex]:
    """1A: a rigid offset, less the buried fault."""
    u, gradient = _buried(z)
    return np.sign(z.real) / 2 - u, -gradient


def _tapered(z: Complex) -> tuple[Real, Complex]:
    """1C, whose slip is (1 - depth^2)^(3/2)."""
    root = z * np.sqrt(1 + z**-2)  # of 1 + z^2, cut along the fault
    w = 1 / (root + z)
    slope: Any = -3 * (w**3 + w) / root / 8
    return (w**3 + 3 * w).real / 8, slope.conj()


def _contrast(z: Complex, left: float = 1, right: float = 2) -> tuple[Real, Complex]:
    """3A: each side takes a share of the slip that grows with the other's modulus."""
    u, gradient = _buried(z)
    share = 2 * np.where(z.real > 0, left, right) / (left + right)
    return share * u - (left - right) / (left + right) / 2, share * gradient


def _zone(z: Complex, half_width: float = 0.5, ratio: float = 0.5) -> tuple[Real, Complex]:
    """3B, by images in the zone's walls. `ratio` is zone over host."""
    reflection = (1 - ratio) / (1 + ratio)
    inside, side = np.abs(z.real) < half_width, np.sign(z.real)
    total = np.array(_buried(z)) * np.where(inside, 1, 1 - reflection)
    for n in range(1, 40):
        shift = 2 * n * half_width * side
        behind, ahead = np.array(_buried(z + shift)), np.array(_buried(z - shift))
        total += reflection**n * np.where(inside, behind + ahead, (1 - reflection) * behind)
    return total[0].real, total[1]


CLOSED_FORMS: dict[str, ClosedForm] = {
    "1A": _surface,
    "1B": _buried,
    "1C": _tapered,
    "3A": _contrast,
    "3B": _zone,
}
