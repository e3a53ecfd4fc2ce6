"""An input that carries the shape of a region: the slip's field, reflected once from its outline.

The slip's closed form leaves a traction on each side of a region. A line of forces that cancels
it, scaled by the contrast of the moduli, is the first Born approximation (the first term of the
boundary integral equation's Neumann series). Its field has a kink at every corner of the ground,
a step across every thin band, and an image of every shallow tip. That is detail which a small
network cannot make from x and y, and it comes from the drawing alone: nothing is solved for.
"""

from collections.abc import Callable

import numpy as np
import shapely

from solver.arrays import Complex, Real, as_complex
from solver.geometry import Section
from solver.geometry.frame import SNAP
from solver.physics.cauchy import Cauchy, Strand

_ERROR = 0.1  # of the tolerance: how far the force may be from linear between two points
_SHORTEST = 1e-4  # step along an outline
_OUTSIDE = 10 * SNAP  # the forces lie this far out, so that no point of the region is on them


class Reflection:
    def __init__(self, section: Section, region: int, force: Callable[[Complex], Real]) -> None:
        """`force` is the slip's stress function in rock of modulus 1."""
        rings = shapely.get_rings(shapely.orient_polygons(section.regions[region].polygon))
        strands = [
            _strand(as_complex(shapely.get_coordinates(ring)), section, region, force)
            for ring in rings
        ]
        self._cauchy = Cauchy([s for s in strands if np.ptp(s[1]) > 1e-9], 1e-5)

    def __call__(self, z: Complex) -> list[tuple[Real, Complex]]:
        """Its two parts, which are like u and psi, each with its gradient as x + iy."""
        value, slope = self._cauchy(z, slice(0, 2)) / np.pi
        return [(value.real, slope.conj()), (value.imag, 1j * slope.conj())]


def _strand(
    ring: Complex, section: Section, region: int, force: Callable[[Complex], Real]
) -> Strand:
    """Points around a ring with the region on its left, and the force summed up to each."""
    z, values = _tabulated(ring[np.append(True, np.diff(ring) != 0)], section, force)
    outward = -1j * np.sign(np.diff(z))
    beyond = (z[1:] + z[:-1]) / 2 + _OUTSIDE * outward
    own = section.regions[region].modulus(beyond)
    other = section.modulus(beyond) * (section.ground.depth(beyond) > 0)
    forces = (own - other) / (own + other) * np.diff(values)
    forces -= forces.sum() * np.abs(forces) / (np.abs(forces).sum() or 1)  # a region is in balance
    outward = np.sign(outward + np.roll(outward, 1))
    return z + _OUTSIDE * np.append(outward, outward[0]), np.append(0, np.cumsum(forces))


def _tabulated(
    z: Complex, section: Section, force: Callable[[Complex], Real]
) -> tuple[Complex, Real]:
    """A polyline with more points, until the force is nearly linear between them."""
    ends, values = np.append(section.fault_ends, 0)[:, None], force(z)
    doubtful = np.arange(len(z) - 1)
    while len(doubtful):
        start, chord = z[doubtful], z[doubtful + 1] - z[doubtful]
        middle, length = start + chord / 2, np.abs(chord)
        found = force(middle)
        wrong = np.abs(found - (values[doubtful] + values[doubtful + 1]) / 2)
        passes = length > np.abs(middle - ends).min(axis=0)
        halved = ((wrong > _ERROR * section.tolerance) | passes) & (length > _SHORTEST)
        after = doubtful[halved] + 1
        z, values = np.insert(z, after, middle[halved]), np.insert(values, after, found[halved])
        doubtful = ((after + np.arange(len(after)))[:, None] - [1, 0]).ravel()
    return z, values
