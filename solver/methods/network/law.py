"""What the networks' outputs mean, and the equations between them.

The first half of the outputs are displacements, and the second half are stress functions. Each is
added to the slip's closed form. All are continuous, the stress functions are zero on the ground,
and in the rock they obey Hooke's law. The rest of the method knows no more physics than that.

A jet holds values and their derivatives along x and y, in the shape (3, points, fields).
"""

from abc import ABC, abstractmethod
from functools import cache

import numpy as np

from solver.arrays import Complex, Index, Real
from solver.budget import Check, never_stop
from solver.geometry import Section
from solver.physics import antiplane, plane_strain
from solver.physics.airy_function import DipSlipInRegion
from solver.physics.dislocation import SlipField
from solver.physics.edge_dislocation import DipSlipField
from solver.physics.stress_function import SlipStressFunction


class Law(ABC):
    section: Section
    displacements: int

    @property
    def outputs(self) -> int:
        return 2 * self.displacements

    @abstractmethod
    def slip_displacement(self, z: Complex, region: int) -> Real:
        """The jet of the closed form's displacements."""

    @abstractmethod
    def slip_field(self, z: Complex, region: int) -> Real:
        """The jet of all of the closed form. Its values leave out the part that carries the slip,
        which is the same in every region."""

    @abstractmethod
    def unit_field(self, z: Complex) -> Real:
        """The jet of the closed form in uniform rock of modulus 1."""

    def unit_stress_functions(self, z: Complex) -> Real:
        """The values of those of `unit_field`, as (points, functions)."""
        return self.unit_field(z)[0, :, self.displacements :]

    @abstractmethod
    def _misfits(self, z: Complex, region: Index, gradient: Real, check: Check) -> tuple[Real, ...]:
        """Those of Hooke's law, for gradients by output and direction."""

    def hooke(self, z: Complex, region: Index, check: Check = never_stop) -> Real:
        """What multiplies the jet in each misfit of Hooke's law: (misfits, 3, points, outputs)."""
        unit = np.eye(3 * self.outputs).reshape(3, self.outputs, 3, 1, self.outputs)
        return np.stack(self._misfits(z[:, None], region[:, None], unit[1:].swapaxes(0, 1), check))


class Antiplane(Law):
    """The outputs are u and psi."""

    displacements = len(antiplane.COMPONENTS)

    def __init__(self, section: Section) -> None:
        self.section, self._slip = section, SlipField(section)
        self._stress_function = cache(lambda k: SlipStressFunction(section, section.regions[k]))

    def slip_displacement(self, z: Complex, region: int) -> Real:
        return as_jet([self._slip(z)])

    def slip_field(self, z: Complex, region: int) -> Real:
        return as_jet(
            [(np.zeros(len(z)), self._slip.gradient(z)), self._stress_function(region)(z)]
        )

    def unit_field(self, z: Complex) -> Real:
        u, gradient = self._slip(z)
        return as_jet([(u, gradient), (self._slip.conjugate(z), -1j * gradient)])

    def unit_stress_functions(self, z: Complex) -> Real:
        return self._slip.conjugate(z)[:, None]

    def _misfits(self, z: Complex, region: Index, gradient: Real, check: Check) -> tuple[Real, ...]:
        return antiplane.hooke_misfit(
            self.section.modulus(z, region, check), gradient[0], gradient[1]
        )


class PlaneStrain(Law):
    """The outputs are ux, uy, and the derivatives of Airy's function along x and y."""

    displacements = len(plane_strain.COMPONENTS)

    def __init__(self, section: Section) -> None:
        self.section, self._slip = section, DipSlipField(section)
        self._in_region = cache(lambda k: DipSlipInRegion(section, k, self._slip))

    def slip_displacement(self, z: Complex, region: int) -> Real:
        jumping, rest, _ = self._in_region(region)(z)
        return _parts(jumping + rest)

    def slip_field(self, z: Complex, region: int) -> Real:
        jumping, rest, airy = self._in_region(region)(z)
        jumping[0] = 0
        return _parts(jumping + rest, airy)

    def unit_field(self, z: Complex) -> Real:
        jumping, rest, airy = DipSlipInRegion.uniform(self._slip(z), 1.0, 0.25)
        return _parts(jumping + rest, airy)

    def _misfits(self, z: Complex, region: Index, gradient: Real, check: Check) -> tuple[Real, ...]:
        modulus, poisson = (
            self.section.modulus(z, region, check),
            self.section.poisson(z, region, check),
        )
        return plane_strain.hooke_misfit(modulus, poisson, gradient[:2], gradient[2:])


def law_of(section: Section) -> Law:
    return PlaneStrain(section) if section.in_plane else Antiplane(section)


def as_jet(fields: list[tuple[Real, Complex]], precision: type = np.float64) -> Real:
    """From each field's values and its gradient as x + iy."""
    jet: Real = np.empty((3, len(fields), len(fields[0][0])), precision)
    for k, (value, gradient) in enumerate(fields):
        jet[0, k], jet[1, k], jet[2, k] = value, gradient.real, gradient.imag
    return jet.transpose(0, 2, 1)


def _parts(*vectors: Complex) -> Real:
    """The jet of the components of some vectors, from theirs as x + iy."""
    return np.stack(vectors, axis=2).view(float)
