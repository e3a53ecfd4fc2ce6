"""The gradient of the slip's own field on a fault, from the exact curves and slip laws.

As in `solver.physics.dislocation`, u_slip = Im F, and each fault has an image in the air. By parts,

    2 pi dF/dz = integral of d(slip) / (w - z) + slip / (w - z) at the first tip - that at the last.

The faults are cut into panels, on each of which the slip is a polynomial in the complex position w.
Its integral is then known in closed form, also on the panel itself (Helsing and Ojala's method).
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from numpy.polynomial import legendre, polynomial

from solver.arrays import Complex, Real
from solver.fault_stress.exact import ExactFault
from solver.geometry import Section
from solver.physics.dislocation import SlipField

_DEGREE = 6
_PLACES = (1 - np.cos(np.linspace(0, np.pi, 2 * _DEGREE + 1))) / 2  # fitted and tested in turn
_GAUSS, _WEIGHTS = legendre.leggauss(_DEGREE)
_NEAR = 3.0  # half-lengths from a panel's middle, beyond which the Gauss rule is good to 1e-8
_MISFIT, _NOISE = 1e-7, 1e-12  # allowed: of the change of slip on a panel, and of the largest slip
_SMOOTH = 3e-5  # of the slope of the slip, by which two panels may differ through their misfit
_SHORTEST = 1e-10  # in t; halving ends here at a kink or a tip
_MOST_HALVED = 5_000  # panels at once; a formula that needs more is as good as noise
_OFF_JOINT = 1.3e-11  # in t; at a joint itself, the logarithms of its two panels are infinite
_PAIRS = 100_000  # of point and panel, that fit in the cache


class Panels:
    """Each has the local coordinate s = (w - middle) / half, which runs from -1 to 1."""

    def __init__(self, section: Section, faults: Sequence[ExactFault]) -> None:
        """`faults` are those to be taken exactly. The section's others keep their polylines."""
        self._mirror = section.ground.top
        panels = {fault: _divided(fault) for fault in faults}
        self.tips, self.residues = _tips(faults)
        # The step in d(slip)/dw at each end of a panel, which is 0 where the slip goes smoothly on.
        ends, slopes = _joined(panels.values())
        self.joints, joint = np.unique(ends, return_inverse=True)
        at_ends = (polynomial.polyval([-1, 1], slopes.T) * [1, -1]).ravel()
        self.steps = np.zeros(len(self.joints), complex)
        np.add.at(self.steps, joint.ravel(), at_ends)
        self.steps *= np.abs(self.steps) > _SMOOTH * np.bincount(joint.ravel(), np.abs(at_ends))

        # Where a polyline is the exact fault, its multipole series is quicker than its panels.
        faults = [fault for fault in faults if fault.approximated]
        others = set(section.faults) - {fault.line for fault in faults}
        lines = tuple(line for line in section.faults if line in others)
        self._polylines = SlipField(replace(section, faults=lines))
        ends, self._slopes = _joined(panels[fault] for fault in faults)
        self._middle, self._half = ends.mean(axis=1), np.diff(ends)[:, 0] / 2
        self._strengths = polynomial.polyval(_GAUSS, self._slopes.T) * _WEIGHTS
        self._poles = _tips(faults)

    def normal_derivative(self, fault: ExactFault, t: Real) -> Real:
        """du_slip/dn at points of a fault, toward its left. It is the same on both sides."""
        z = fault.position(t.ravel() + _OFF_JOINT)
        both = np.append(z, z.conj() + 2j * self._mirror)
        blocks = np.array_split(both, len(both) * len(self._middle) // _PAIRS + 1)
        direct, image = np.concatenate([self._integral(block) for block in blocks]).reshape(2, -1)
        slope = (direct - image.conj()) / (2 * np.pi) + 1j * self._polylines.gradient(z).conj()
        return (slope.reshape(t.shape) * fault.tangent(t)).real

    def _integral(self, z: Complex) -> Complex:
        s = (z[:, None] - self._middle) / self._half
        point, panel = np.nonzero(np.abs(s) < _NEAR)
        near, s[point, panel] = s[point, panel], _NEAR
        terms = np.zeros_like(s)
        for strength, node in zip(self._strengths.T, _GAUSS, strict=True):
            terms += strength / (node - s)
        # The integral of s'^k / (s' - s) follows from that of s'^(k - 1) / (s' - s).
        moments = [np.log((near - 1) / (near + 1))]
        for k in range(1, _DEGREE):
            moments.append(near * moments[-1] + 2 * (k % 2) / k)
        terms[point, panel] = (self._slopes[panel].T * moments).sum(axis=0)
        tips, residues = self._poles
        return terms.sum(axis=1) + (residues / (tips - z[:, None])).sum(axis=1)


def _tips(faults: Sequence[ExactFault]) -> Complex:
    """Two rows: the tips, and the slip that starts at each."""
    tips = [
        (fault.position(t)[0], sign * fault.sense * fault.slip(t)[0])
        for fault in faults
        for t, sign, kind in zip(fault.stations[[0, -1], None], (1, -1), fault.kinds, strict=True)
        if kind == "tip"
    ]
    return np.array(tips, complex).reshape(-1, 2).T


def _joined(parts: Iterable[tuple[Complex, Complex]]) -> tuple[Complex, Complex]:
    none = np.zeros((0, 2), complex), np.zeros((0, _DEGREE), complex)
    ends, slopes = map(np.concatenate, zip(none, *parts, strict=True))
    return ends, slopes


def _divided(fault: ExactFault) -> tuple[Complex, Complex]:
    """The ends of a fault's panels, and d(slip)/dw on each as a polynomial in s.

    Those on which the slip does not change are left out.
    """
    spans, parts = np.stack([fault.stations[:-1], fault.stations[1:]], axis=1), []
    while len(spans):
        t = spans @ [1 - _PLACES, _PLACES]
        w, slip = fault.position(t), fault.slip(t)
        slip = slip - slip[:, :1]
        s = 2 * (w - w[:, :1]) / (w[:, -1:] - w[:, :1]) - 1
        powers = polynomial.polyvander(s, _DEGREE)
        fit = np.linalg.solve(powers[:, ::2], slip[:, ::2, None])
        misfit, change = np.abs((powers @ fit)[..., 0] - slip).max(axis=1), np.ptp(slip, axis=1)
        poor = (misfit > _MISFIT * change + _NOISE) & (np.ptp(spans, axis=1) > _SHORTEST)
        poor &= poor.sum() <= _MOST_HALVED
        kept = ~poor & (change > 0)
        ends, slopes = w[kept][:, [0, -1]], polynomial.polyder(fit[kept, :, 0], axis=1)
        parts.append((ends, 2 * fault.sense * slopes / np.diff(ends)))
        spans = t[poor][:, [0, _DEGREE, _DEGREE, -1]].reshape(-1, 2)
    return _joined(parts)
