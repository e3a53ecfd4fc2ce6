"""The traction on a fault in plane strain.

The slip's own field is that of `solver.physics.edge_dislocation`. Only the derivatives of its
integrals P and H enter the stress, and by parts, with a star for the conjugate,

    pi i P' = integral of db / (w - z)
    pi i H' = integral of (w - w*) db / (w - z)**2 - db* / (w - z)

The jump b has a step at each tip, and at each corner of a fault. The remainder is the method's
field less the polylines' closed form. Its gradient comes from its values on `circles`. Where the
fault follows a boundary it is not smooth, and the method's own gradient is read on each side.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.polynomial import polynomial

from solver.arrays import Complex, Mask, Real
from solver.exact_fault import ExactFault
from solver.fault_stress import circles
from solver.fault_stress.panels import Panels, polynomials
from solver.geometry import Section
from solver.physics import edge_dislocation, plane_strain
from solver.physics.edge_dislocation import DipSlipField, Potentials
from solver.time.field import Term

_SIDES = circles.SIDE * np.array([[1], [-1]])  # its left and right
# In uniform rock the remainder is biharmonic, so its first Fourier mode goes as a r + b r**3.
_MODES = circles.CIRCLES[:, None] * np.abs(circles.CIRCLES[:, None]) ** [0, 2]
_WEIGHTS = 2 * np.linalg.pinv(_MODES.conj())[0]
_MOST_POISSON = 0.47  # above it, the pressure would magnify the small error of the circles
_STEP = 1e-8  # in t, for the slope of the slip


class PlanePanels(Panels):
    def __init__(self, section: Section, faults: Sequence[ExactFault]) -> None:
        super().__init__(section, faults)
        self._polylines, surface = DipSlipField(self.rest), 1j * section.ground.top
        # db, db* and (w - w*) db, for each unit of w along the panels and then at the steps.
        slope = polynomial.polyval(self.nodes.T, self.slopes.T, tensor=False).T
        height = 2j * (self.middle[:, None] + self.half[:, None] * self.nodes - surface).imag
        path = polynomial.polyder(polynomials(self.nodes, self.nodes.conj()), axis=1)
        turn = polynomial.polyval(self.nodes.T, path.T, tensor=False).T  # ds*/ds
        conjugate = slope.conj() * turn * (self.half.conj() / self.half)[:, None]
        densities = [polynomials(self.nodes, d) for d in (slope, conjugate, height * slope)]
        places, steps = self.poles
        weights = steps, steps.conj(), 2j * (places - surface).imag * steps
        self._densities, self._weights = np.array(densities), np.array(weights)

    def potentials(self, fault: ExactFault, t: Real) -> Potentials:
        """Their slopes on one side of the fault or the other, which carry the same traction."""
        z, both = self.with_images(fault, t)
        (b, b_, _), (b2, b2_, moment2), (*_, moment3) = self.integrals(
            both, self._densities, self._weights, 3
        )
        rows = np.array([0 * b, 0 * b, b, moment2 - b_, b2, 2 * moment3 - b2_]) / (np.pi * 1j)
        exact = edge_dislocation.potentials(z - 1j * self.section.ground.top, rows)
        return Potentials(*np.add(exact, self._polylines(z)))

    def own_stress(self, fault: ExactFault, t: Real) -> Complex:
        """Between unlike rocks, the slope of the slip adds a normal stress."""
        shape, t = t.shape, t.ravel()
        normal = 1j * fault.tangent(t)
        beside = self.section.in_rock(fault.on_polyline(t) + _SIDES * normal)
        mu, poisson = self.section.modulus(beside), self.section.poisson(beside)
        slope = (fault.slip(t + _STEP) - fault.slip(t - _STEP)) / (2 * _STEP * fault.length)
        traction = _traction(
            1.0, poisson[0], self.potentials(fault, t).gradient(poisson[0]), normal
        )
        return (traction + _dundurs(mu, poisson) * slope * normal).reshape(shape)

    def tractions(self, fault: ExactFault, t: Real, terms: Sequence[Term]) -> Real:
        z, normal = fault.on_polyline(t), 1j * fault.tangent(t)
        exact, whole = self.potentials(fault, t), DipSlipField(self.section)
        inside, radius = _within_one_rock([term.section for term in terms], z, normal)
        smooth = _on_circles(terms, whole, z[inside], (radius * normal)[inside])
        tractions, weights = np.zeros((2, len(terms), len(t)), complex), []
        for side, beside in enumerate(self.section.in_rock(z + _SIDES * normal)):
            closed = whole(beside)
            for k, (section, field) in enumerate(terms):
                mu, poisson = section.modulus(beside), section.poisson(beside)
                remainder = field.evaluate(beside).gradient[1:] - closed.gradient(poisson)
                remainder[..., inside] = smooth[k]
                gradient = exact.gradient(poisson) + remainder
                tractions[side, k] = _traction(mu, poisson, gradient, normal)
                weights.append((1 - poisson) / mu)  # an error in the gradient matters less if soft
        mean = np.average(tractions, axis=0, weights=np.reshape(weights, tractions.shape))
        return np.stack([0 * mean, mean / fault.reverse(t), mean / normal], axis=1).real


def _within_one_rock(rocks: Sequence[Section], z: Complex, normal: Complex) -> tuple[Mask, Real]:
    """The points that have the same compressible rock on both sides, and each point's radius."""
    radius = circles.radii([replace(rock, in_plane=True) for rock in rocks], z, normal)
    left, right = rocks[0].region_of(circles.sides(z, normal, radius))
    compressible = np.max([rock.poisson(z) for rock in rocks], axis=0) < _MOST_POISSON
    return (left == right) & (radius > circles.LEAST_RADIUS) & compressible, radius


def _on_circles(terms: Sequence[Term], slip: DipSlipField, z: Complex, arm: Complex) -> Real:
    """The remainder's gradient in each term. `arm` is the normal times the radius."""
    found = np.zeros((len(terms), 2, len(z)), complex)  # as x + iy
    if len(z):
        around = circles.points(terms[0].section, z, arm).ravel()
        potentials = slip(around)
        for gradient, (section, field) in zip(found, terms, strict=True):
            closed = potentials.displacement(section.poisson(z).repeat(len(circles.CIRCLES)))
            values = field.evaluate(around).displacement[1:] - [closed.real, closed.imag]
            gradient[:] = values.reshape(2, len(z), -1) @ _WEIGHTS / arm.conj()
    return np.stack([found.real, found.imag], axis=2)


def _traction(mu: Real | float, poisson: Real, gradient: Real, normal: Complex) -> Complex:
    stress = plane_strain.stress(mu, poisson, gradient)
    x, y = plane_strain.traction(stress, (normal.real, normal.imag))
    return x + 1j * y


def _dundurs(mu: Real, poisson: Real) -> Real:
    """Dundurs's second parameter, beta, of the rocks in the two rows."""
    kappa = plane_strain.kolosov(poisson)
    return np.subtract(*(mu[::-1] * (kappa - 1))) / (mu[::-1] * (kappa + 1)).sum(axis=0)
