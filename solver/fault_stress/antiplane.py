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

from solver.arrays import Real
from solver.exact_fault import ExactFault
from solver.fault_stress import circles
from solver.fault_stress.panels import Panels
from solver.geometry import Section
from solver.physics.dislocation import SlipField
from solver.time.field import Term

_WEIGHTS = circles.CIRCLES.real / (circles.CIRCLES.real**2).sum()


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

    def tractions(self, fault: ExactFault, t: Real, terms: Sequence[Term]) -> Real:
        z, normal = fault.on_polyline(t), 1j * fault.tangent(t)
        radius = circles.radii([term.section for term in terms], z, normal)
        around = circles.points(self.section, z, radius * normal).ravel()
        own, closed = self.own_stress(fault, t), SlipField(self.section)(around)[0]
        found = np.zeros((len(terms), 3, len(t)))
        for rows, (section, field) in zip(found, terms, strict=True):
            remainder = field.evaluate(around).displacement[0] - closed
            slope = own + remainder.reshape(len(t), -1) @ _WEIGHTS / radius
            # The harmonic mean of the two sides, which carry the same traction.
            left, right = section.modulus(circles.sides(z, normal, radius))
            rows[0] = 2 / (1 / left + 1 / right) * slope
        return found
