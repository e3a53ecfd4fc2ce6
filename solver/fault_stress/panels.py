"""Integrals of the slip's slope over the exact curves, which give the slip's own stress on a fault.

The faults are cut into panels, on each of which the slip is a polynomial in the complex position w.
Its integral is then known in closed form, also on the panel itself (Helsing and Ojala's method).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.polynomial import legendre, polynomial

from solver.arrays import Complex, Real, consecutive
from solver.exact_fault import ExactFault
from solver.geometry import Section
from solver.time.field import Term

_DEGREE = 6
_PLACES = (1 - np.cos(np.linspace(0, np.pi, 2 * _DEGREE + 1))) / 2  # fitted and tested in turn
_GAUSS, _WEIGHTS = legendre.leggauss(_DEGREE + 2)
_NEAR = 3.0  # half-lengths from a panel's middle, beyond which the Gauss rule is good to 1e-8
_MISFIT, _NOISE = 1e-7, 1e-12  # allowed: of the change of slip on a panel, and of the largest slip
_SMOOTH = 3e-5  # of the slope of the slip, by which two panels may differ through their misfit
_SHORTEST = 1e-10  # in t; halving ends here at a kink or a tip
_MOST_HALVED = 5_000  # panels at once; a formula that needs more is as good as noise
_OFF_JOINT = 1.3e-11  # in t; at a joint itself, the logarithms of its two panels are infinite
_TURNS = 1e-7  # of the largest slip; a smaller step in the jump is rounding
_PAIRS = 100_000  # of point and panel, that fit in the cache


class Panels:
    """Each has the local coordinate s = (w - middle) / half, which runs from -1 to 1."""

    def __init__(self, section: Section, faults: Sequence[ExactFault]) -> None:
        """`faults` are those to be taken exactly. The section's others keep their polylines."""
        self.section = section
        panels = {fault: _divided(fault) for fault in faults}
        self.tips, self.residues = _tips(faults)
        self.corners = _corners(faults)[0] if section.in_plane else np.zeros(0, complex)
        # The step in d(slip)/dw at each end of a panel, which is 0 where the slip goes smoothly on.
        nodes, slopes = _joined(panels.values())
        self.joints, joint = np.unique(nodes[:, [0, -1]], return_inverse=True)
        at_ends = (polynomial.polyval([-1, 1], slopes.T) * [1, -1]).ravel()
        self.steps = np.zeros(len(self.joints), complex)
        np.add.at(self.steps, joint.ravel(), at_ends)
        self.steps *= np.abs(self.steps) > _SMOOTH * np.bincount(joint.ravel(), np.abs(at_ends))

        # Where a polyline is the exact fault, its multipole series is quicker than its panels.
        faults = [fault for fault in faults if fault.approximated]
        others = set(section.faults) - {fault.line for fault in faults}
        lines = tuple(line for line in section.faults if line in others)
        self.rest = replace(section, faults=lines)
        nodes, self.slopes = _joined(panels[fault] for fault in faults)
        self.middle, self.half = (nodes[:, -1] + nodes[:, 0]) / 2, (nodes[:, -1] - nodes[:, 0]) / 2
        self.nodes = (nodes - self.middle[:, None]) / self.half[:, None]  # in s, along the curve
        self.poles = np.hstack([_tips(faults), _corners(faults if section.in_plane else ())])

    def own_stress(self, fault: ExactFault, t: Real) -> Real | Complex:
        """The slip's own traction, for a unit modulus. It is infinite where the true one is."""
        raise NotImplementedError

    def tractions(self, fault: ExactFault, t: Real, terms: Sequence[Term]) -> Real:
        """For each term, the rows of a Traction, from its moduli and the scaled gradient.

        All are read at the same points. A sum over time has large weights of both signs, and would
        magnify any difference in how its terms are read.
        """
        raise NotImplementedError

    def with_images(self, fault: ExactFault, t: Real) -> tuple[Complex, Complex]:
        """Points of a fault, and those followed by their images in the air."""
        z = fault.position(t.ravel() + _OFF_JOINT)
        return z, np.append(z, z.conj() + 2j * self.section.ground.top)

    def integrals(self, z: Complex, densities: Complex, weights: Complex, orders: int) -> Complex:
        """Of density dw / (w - z)**order, by order from 1, then by density, then by point.

        Each density is a polynomial in s on every panel, with weights at the `poles`.
        """
        blocks = np.array_split(z, len(z) * len(self.middle) // _PAIRS + 1)
        found = np.concatenate([self._over_panels(b, densities, orders) for b in blocks], axis=2)
        inverse = 1 / (self.poles[0, :, None] - z)
        return found + [weights @ inverse**order for order in range(1, orders + 1)]

    def _over_panels(self, z: Complex, densities: Complex, orders: int) -> Complex:
        s = (z[:, None] - self.middle) / self.half
        point, panel = np.nonzero(np.abs(s) < _NEAR)
        near, s[point, panel] = s[point, panel], _NEAR
        scales = self.half ** -np.arange(orders)[:, None]
        found = np.zeros((orders, len(densities), len(z)), complex)
        for node, weight in zip(_GAUSS, _WEIGHTS, strict=True):
            strength = weight * polynomial.polyval(node, densities.T).T
            power = inverse = 1 / (node - s)
            inverse[point, panel] = 0
            for order, scale in enumerate(scales):
                power = power * inverse if order else power
                found[order] += (strength * scale) @ power.T
        for order, moments in enumerate(_moments(near, densities.shape[2], orders)):
            terms = np.einsum("dpk,kp->pd", densities[:, panel], moments * scales[order, panel])
            np.add.at(found[order].T, point, terms)
        return found


def polynomials(s: Complex, values: Real | Complex) -> Complex:
    """For each row, the coefficients of the polynomial that has these values at these s."""
    return np.linalg.solve(polynomial.polyvander(s, _DEGREE), values[..., None])[..., 0]


def _moments(s: Complex, terms: int, orders: int) -> Iterator[Complex]:
    """For each order from 1, the integrals of s'^k / (s' - s)^order from -1 to 1, by k.

    Each follows from those of k - 1, since s' = (s' - s) + s.
    """
    lower: Any = [2 * (k % 2) / k for k in range(1, terms + 1)]
    for order in range(orders):
        if order:
            moments = [((-1 - s) ** -order - (1 - s) ** -order) / order]
        else:
            moments = [np.log((s - 1) / (s + 1))]
        for k in range(terms - 1):
            moments.append(s * moments[-1] + lower[k])
        yield (lower := np.array(moments))


def _tips(faults: Sequence[ExactFault]) -> Complex:
    """Two rows: the tips, and the slip that starts at each."""
    tips = [
        (fault.position(t)[0], sign * fault.sense * fault.jump(t)[0])
        for fault in faults
        for t, sign, kind in zip(fault.stations[[0, -1], None], (1, -1), fault.kinds, strict=True)
        if kind == "tip"
    ]
    return np.array(tips, complex).reshape(-1, 2).T


def _corners(faults: Sequence[ExactFault]) -> Complex:
    """Two rows: the places where the jump of dip-slip turns suddenly, and its step at each."""
    steps = (
        np.array([f.line.points[1:-1], f.line.jump[0, 1:] - f.line.jump[1, :-1]]) for f in faults
    )
    found = np.hstack([np.zeros((2, 0), complex), *steps])
    return found[:, np.abs(found[1]) > _TURNS]


def _joined(parts: Iterable[tuple[Complex, Complex]]) -> tuple[Complex, Complex]:
    none = np.zeros((0, _DEGREE + 1), complex), np.zeros((0, _DEGREE), complex)
    nodes, slopes = map(np.concatenate, zip(none, *parts, strict=True))
    return nodes, slopes


def _divided(fault: ExactFault) -> tuple[Complex, Complex]:
    """Each of a fault's panels as a row of points, and its d(slip)/dw as a polynomial in s.

    Those on which the slip does not change are left out.
    """
    spans, parts = consecutive(fault.stations), []
    while len(spans):
        t = spans @ [1 - _PLACES, _PLACES]
        w, slip = fault.position(t), fault.jump(t)
        slip = slip - slip[:, :1]
        s = 2 * (w - w[:, :1]) / (w[:, -1:] - w[:, :1]) - 1
        fit = polynomials(s[:, ::2], slip[:, ::2])
        misfit = np.abs(polynomial.polyval(s.T, fit.T, tensor=False).T - slip).max(axis=1)
        change = np.abs(slip).max(axis=1)
        poor = (misfit > _MISFIT * change + _NOISE) & (np.ptp(spans, axis=1) > _SHORTEST)
        poor &= poor.sum() <= _MOST_HALVED
        kept = ~poor & (change > _NOISE / 100)
        nodes, slopes = w[kept, ::2], polynomial.polyder(fit[kept], axis=1)
        parts.append((nodes, 2 * fault.sense * slopes / (nodes[:, -1:] - nodes[:, :1])))
        spans = t[poor][:, [0, _DEGREE, _DEGREE, -1]].reshape(-1, 2)
    return _joined(parts)
