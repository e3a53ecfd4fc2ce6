"""What the networks' outputs mean, and the equations between them.

The first half of the outputs are displacements, and the second half are stress functions. Each is
added to the slip's closed form. All are continuous, the stress functions are zero on the ground,
and in the rock they obey Hooke's law. The rest of the method knows no more physics than that.
"""

from functools import cache

import numpy as np

from solver.arrays import Complex, Real
from solver.geometry import Section
from solver.methods.network.reflection import Reflection
from solver.physics import antiplane
from solver.physics.dislocation import SlipField
from solver.physics.stress_function import SlipStressFunction


class Antiplane:
    """The outputs are u and psi. A jet has the shape (3, points, outputs)."""

    displacements = len(antiplane.COMPONENTS)
    outputs = 2 * displacements

    def __init__(self, section: Section) -> None:
        self.section = section
        self._slip = slip = SlipField(section)
        self._stress_function = cache(lambda k: SlipStressFunction(section, section.regions[k]))
        self._reflection = cache(lambda k: Reflection(section, k, slip.conjugate))

    @property
    def closed_form_is_exact(self) -> bool:
        """Whether nothing slips, or the ground is level and the rock is uniform."""
        regions = self.section.regions
        uniform = all(region.uniform and region.base == regions[0].base for region in regions)
        return not self.section.largest_slip or (uniform and self.section.ground.level)

    def slip_displacement(self, z: Complex) -> Real:
        """The jet of the closed form's displacements."""
        return as_jet([self._slip(z)])

    def slip_field(self, z: Complex, region: int) -> Real:
        """The jet of all of the closed form, at points of one region."""
        return as_jet([self._slip(z), self._stress_function(region)(z)])

    def reflection(self, z: Complex, region: int) -> Real:
        """The jet of some inputs, one for each output, that carry the shape of a region."""
        return as_jet(self._reflection(region)(z))

    def hooke(self, modulus: Real) -> Real:
        """What multiplies the jet in each misfit of Hooke's law: (misfits, 3, points, outputs)."""
        unit = np.eye(3 * self.outputs).reshape(3, self.outputs, 3, 1, self.outputs)
        return np.stack(antiplane.hooke_misfit(modulus[:, None], unit[1:, 0], unit[1:, 1]))


def as_jet(fields: list[tuple[Real, Complex]], precision: type = np.float64) -> Real:
    """From each field's values and its gradient as x + iy."""
    jet: Real = np.empty((3, len(fields), len(fields[0][0])), precision)
    for k, (value, gradient) in enumerate(fields):
        jet[0, k], jet[1, k], jet[2, k] = value, gradient.real, gradient.imag
    return jet.transpose(0, 2, 1)
