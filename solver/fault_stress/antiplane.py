"""The traction on a fault along the strike.

As in `solver.physics.dislocation`, the slip's own field is Im F, and each fault has an image in the
air. By parts,

    2 pi dF/dz = integral of d(slip) / (w - z) + slip / (w - z) at the first tip - that at the last.

The remainder v is the method's u less the closed form of the polylines' slip. It is harmonic in
uniform rock, so by the mean value theorem, on any circle of radius r about a point of the fault,

    dv/dn = (2 / r) * mean of v cos(angle from n).

That needs only values, which every method has more accurately than gradients. It also holds for the
mean of the two sides where the fault follows a straight boundary, and the modulus is then their
harmonic mean.
"""

from collections.abc import Sequence

import numpy as np

from solver.arrays import Complex, Real
from solver.fault_stress.exact import ExactFault
from solver.fault_stress.panels import Panels
from solver.geometry import Section
from solver.geometry.frame import SNAP
from solver.methods.contract import Field
from solver.physics.dislocation import SlipField

# Three circles, as shares of the radius with n along the real axis. No point is on the fault.
_CIRCLES = np.outer([0.6, 0.8, 1], np.exp(2j * np.pi * (np.arange(12) + 0.5) / 12)).ravel()
_WEIGHTS = _CIRCLES.real / (_CIRCLES.real**2).sum()
_SIDE = 10 * SNAP  # how far from a fault the moduli of its two sides are read
_RADII = 10 * _SIDE, 0.25  # the least and the most, in fault depths
_CLEARANCE = 0.6  # of the way to the nearest boundary; twelve points then leave an error of 0.6**10
_IN_LINE = 0.03  # radians from the fault, within which a boundary counts as following it
_UNIFORM = 0.05  # the change of ln(modulus) on one side, that a circle may hold


class AntiplanePanels(Panels):
    def __init__(self, section: Section, faults: Sequence[ExactFault]) -> None:
        super().__init__(section, faults)
        self._polylines = SlipField(self.rest)

    def own_stress(self, fault: ExactFault, t: Real) -> Real:
        """du_slip/dn at points of a fault, toward its left. It is the same on both sides."""
        z, both = self.with_images(fault, t)
        direct, image = self.integrals(both, self.slopes[None], self.poles[1:], 1).reshape(2, -1)
        slope = (direct - image.conj()) / (2 * np.pi) + 1j * self._polylines.gradient(z).conj()
        return (slope.reshape(t.shape) * fault.tangent(t)).real

    def traction(self, fault: ExactFault, t: Real, section: Section, field: Field) -> Real:
        z, normal, remainder = (
            fault.on_polyline(t),
            1j * fault.tangent(t),
            _Remainder(section, field),
        )
        slope = self.own_stress(fault, t) + remainder.normal_derivative(z, normal)
        return np.array([remainder.modulus(z, normal) * slope, 0 * t, 0 * t])


class _Remainder:
    def __init__(self, section: Section, field: Field) -> None:
        self._section, self._field, self._slip = section, field, SlipField(section)

    def modulus(self, z: Complex, normal: Complex) -> Real:
        """The harmonic mean of the two sides, which carry the same traction."""
        left, right = (self._section.modulus(z + side * normal) for side in (_SIDE, -_SIDE))
        return 2 / (1 / left + 1 / right)

    def normal_derivative(self, z: Complex, normal: Complex) -> Real:
        """At points on a fault's polyline."""
        radius = self._clearance(z, normal)
        slope, pending = np.full(len(z), np.nan), np.arange(len(z))
        while len(pending):
            around = self._in_rock(z[pending, None] + (radius * normal)[pending, None] * _CIRCLES)
            log = np.log(self._section.modulus(around))
            change = [np.ptp(log[:, side * _CIRCLES.real > 0], axis=1) for side in (1, -1)]
            last = radius[pending] <= _RADII[0]
            ready = last | (np.maximum(*change) < _UNIFORM)
            slope[pending[ready]] = self._values(around[ready]) @ _WEIGHTS / radius[pending[ready]]
            pending = pending[np.isnan(slope[pending]) & ~last]  # a method's domain may end nearby
            radius[pending] /= 2
        return slope

    def _values(self, z: Complex) -> Real:
        if not z.size:
            return z.real
        u = self._field.evaluate(z.ravel()).displacement[0]
        return (u - self._slip(z.ravel())[0]).reshape(z.shape)

    def _in_rock(self, z: Complex) -> Complex:
        """Above level ground, the remainder continues as its mirror image."""
        return self._section.in_rock(z + 2j * self._section.ground.depth(z).clip(max=0))

    def _clearance(self, z: Complex, normal: Complex) -> Real:
        """Radii that keep clear of relief, and of boundaries other than one along the fault."""
        edges = self._section.edges
        counts = (edges.right >= 0) | (not self._section.ground.level)
        ends, distance = np.stack([edges.start, edges.end])[:, counts], np.empty(len(z))
        for k in range(len(z)):
            local = (ends - z[k]) / normal[k]
            a, b = local[:, (np.abs(local.real) > _IN_LINE * np.abs(local) + _SIDE).any(axis=0)]
            distance[k] = np.abs(a + (b - a) * (a / (a - b)).real.clip(0, 1)).min(initial=np.inf)
        return (_CLEARANCE * distance).clip(*_RADII)
