"""One network's inputs, and the units of its outputs."""

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Complex, Real
from solver.methods.network.law import Antiplane, as_jet
from solver.methods.network.layout import SINGULARITIES, Subdomain

PLACES = 3  # inputs that place a point on a sphere
_LEAST_SPREAD = 0.01  # of the reflection, below which it is not magnified


def input_count(law: Antiplane) -> int:
    return PLACES + law.outputs + 3 * SINGULARITIES


class Inputs:
    def __init__(self, law: Antiplane, subdomain: Subdomain) -> None:
        self._law, self._subdomain = law, subdomain
        typical = law.reflection(subdomain.witnesses, subdomain.region)[0]
        self._mean = typical.mean(axis=0)
        self._spread = _SPREAD * np.hypot(np.linalg.norm(typical.std(axis=0)), _LEAST_SPREAD)
        modulus = law.section.regions[subdomain.region].modulus(subdomain.witnesses)
        self.output_units = np.repeat([1, np.exp(np.log(modulus).mean())], law.displacements)

    def __call__(self, z: Complex) -> Tensor:
        """Their jet, as (3, points, inputs). Those for singularities that it lacks are zero."""
        subdomain, own = self._subdomain, self._subdomain.singularities
        jet = np.zeros((3, len(z), input_count(self._law)), np.float32)
        jet[..., :PLACES] = as_jet(on_sphere(z - subdomain.centre, subdomain.radius), np.float32)
        reflection, first = self._law.reflection(z, subdomain.region), PLACES + self._law.outputs
        reflection[0] -= self._mean
        jet[..., PLACES:first] = reflection / self._spread
        for w, power, core in zip(own.z, own.power, own.core, strict=True):
            fields = around_singularity(z - w, power, core, core + subdomain.radius / 2)
            jet[..., first : first + 3] = as_jet(fields, np.float32)
            first += 3
        return torch.from_numpy(jet)


_SPREAD = 2.0


def on_sphere(offset: Complex, radius: float) -> list[tuple[Real, Complex]]:
    """The stereographic projection: it is bounded, and makes infinity a point like any other.

    Each of the three coordinates comes with its gradient, as x + iy.
    """
    d = offset / radius
    q = 2 / (1 + d.real**2 + d.imag**2)
    slope = d * (-q * q / radius)
    return [
        (q * d.real, slope * d.real + q / radius),
        (q * d.imag, slope * d.imag + 1j * q / radius),
        (q - 1, slope),
    ]


def around_singularity(
    offset: Complex, power: float, core: float, size: float
) -> list[tuple[Real, Complex]]:
    """A cone and two components of a direction, each with its gradient as x + iy.

    With q = r / (r + size), they are 1 - q^power and q^power (1 - q) offset / r, where r is the
    distance rounded off at the core. So they have the singularity, and fade beyond `size`.
    """
    r = np.sqrt(offset.real**2 + offset.imag**2 + core**2)
    fade, outward = size / (r + size), offset / r
    rise = (r / (r + size)) ** power
    height = 2 / (1 - (core / (core + size)) ** power)
    cone = height * (1 - rise), -height * power * rise * fade / r * outward
    length = (1 + 4 * power) * rise * fade / r
    slope = length * (power * fade + fade - 2) / r * outward
    return [
        cone,
        (length * offset.real, slope * offset.real + length),
        (length * offset.imag, slope * offset.imag + 1j * length),
    ]
