"""Equilibrium inside a patch whose modulus varies, where harmonic polynomials do not satisfy it.

The residual of div(mu grad u) = 0 is tested against the monomials v of degree up to DEGREE - 2:

    r(u, v) = integral over the patch of mu grad u . grad v - integral around it of v mu du/dn = 0

In this weak form the modulus is never differentiated. The conditions fix the DEPENDENT coefficients
of a polynomial, and leave as many free as there are harmonics. This is known as the embedded
Trefftz method.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from solver.arrays import Real
from solver.methods.trefftz import monomials
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.layout.quadrature import sum_rows
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.monomials import DEGREE, DEPENDENT, TESTS

_SLIP_QUADRATURE = 0.02  # the error for each unit of change in slip; set on random sections


@dataclass(frozen=True, eq=False)
class ParticularSolution:
    """A polynomial in each varying patch that brings u_slip into equilibrium there."""

    coefficients: Real
    work: Real  # of its stress and that of u_slip, on each monomial
    source: Real  # r(u_slip, v) for each monomial v
    quadrature_error: Real  # times the modulus
    value: Real  # at the points of the patches' sides
    traction: Real


class VaryingPatches:
    """The arrays have a row for each patch whose modulus varies, or for each of their sides."""

    def __init__(
        self, layout: Layout, modulus: Real, frames: Real, checkpoint: Callable[[], None]
    ) -> None:
        """`modulus` is at the interior points. `frames` are the Operator's, for all the sides."""
        self._layout, patches, faces = layout, layout.patches, layout.faces
        self.patch = np.flatnonzero(patches.varying)
        self.side = np.flatnonzero(patches.varying[faces.patch])
        self._owner = np.searchsorted(self.patch, faces.patch[self.side])
        self._weight = faces.side_weight[self.side]
        self._value, self._traction = monomials.values_and_slopes(*frames[:, self.side])
        self._stiffness = self._integrate(modulus)
        checkpoint()
        outflow = (self._value * self._weight[:, None]) @ self._traction.mT
        self._residual = self._stiffness - sum_rows(outflow, self._owner, len(self.patch))
        self._factors = [lapack.dgetrf(r)[:2] for r in self._residual[:, :TESTS, DEPENDENT]]

    def _integrate(self, modulus: Real) -> Real:
        """The stiffness of the monomials. It also keeps the points that a load needs."""
        patches, points = self._layout.patches, self._layout.interior
        owner = np.searchsorted(self.patch, points.patch)
        s, t = (
            monomials.powers(v, 2 * DEGREE - 2) for v in patches.coordinates(points.z, points.patch)
        )
        moments = sum_rows((s * (modulus * points.weight)[:, None]) @ t.mT, owner, len(self.patch))

        # Where the modulus is even after all, u_slip does its work on the sides alone.
        first = np.searchsorted(owner, np.arange(len(self.patch)))
        self._first_modulus = modulus[first, 0]
        self.least_modulus = np.minimum.reduceat(modulus.min(axis=1), first)
        change = np.abs(modulus / self._first_modulus[owner, None] - 1).max(axis=1)
        uneven = np.flatnonzero(np.bincount(owner, change)[owner] > 1e-6)
        self._uneven = points.z[uneven], points.weight[uneven], modulus[uneven], owner[uneven]
        self._powers = s[uneven, :DEGREE], t[uneven, :DEGREE]
        return monomials.stiffness(
            moments, patches.half_length[self.patch], patches.half_width[self.patch]
        )

    def trefftz_basis(self, harmonics: Real) -> tuple[Real, Real]:
        """The harmonics, corrected to be in equilibrium, and the stiffness between them."""
        basis = harmonics.copy()
        basis[:, 1:] += self._balancing(harmonics[:, 1:] @ self._residual[:, :TESTS].mT)
        return basis, basis @ self._stiffness @ basis.mT

    def on_sides(self, coefficients: Real) -> tuple[Real, Real]:
        """The values and outward tractions of polynomials of shape (patches, n, COUNT)."""
        by_side = coefficients[self._owner]
        return by_side @ self._value, by_side @ self._traction

    def particular_solution(
        self, load: Load, flux: Real, side_modulus: Real, unit: float
    ) -> ParticularSolution:
        """`flux` is du_slip/dn on the patches' sides, and `side_modulus` is mu / `unit` there."""
        work, level = self._slip_work(load)
        moduli = np.stack(np.broadcast_arrays(level[self._owner, None], side_modulus), axis=1)
        rows = (moduli * (flux * self._weight)[:, None]) @ self._value.mT
        work_of_level, outflow = sum_rows(rows, self._owner, len(self.patch)).swapaxes(0, 1)
        work += work_of_level
        source = work - outflow
        coefficients = self._balancing(source[:, None, :TESTS])
        work += (coefficients @ self._stiffness)[:, 0]
        error = self._quadrature_error(load, level, unit)
        return ParticularSolution(coefficients, work, source, error, *self.on_sides(coefficients))

    def residual_moments(self, coefficients: Real, particular: ParticularSolution | None) -> Real:
        """r(u, v) for the monomials v of the two highest degrees, which is not brought to zero."""
        moments = coefficients @ self._residual[:, TESTS:].mT
        return moments + particular.source[:, None, TESTS:] if particular else moments

    def _quadrature_error(self, load: Load, level: Real, unit: float) -> Real:
        """The error in u, times the modulus, where a fault runs between the Gauss points.

        Across a fault, grad u_slip jumps by the slope of the slip. And the level takes out the pole
        of only one tip in a patch.
        """
        patches, (z, change) = self._layout.patches, load.slip_changes
        levels = np.zeros(len(patches))
        levels[self.patch] = level
        patch = patches.locate(z)
        excess = load.section.modulus(z, patches.region[patch]) / unit - levels[patch]
        error = np.bincount(patch, _SLIP_QUADRATURE * change * np.abs(excess), len(patches))
        return error[self.patch]

    def _balancing(self, residuals: Real) -> Real:
        """The sums of DEPENDENT monomials that cancel residuals of shape (patches, n, TESTS)."""
        parts = [
            lapack.dgetrs(*lu, r.T)[0].T for lu, r in zip(self._factors, residuals, strict=True)
        ]
        result = np.zeros((*residuals.shape[:2], monomials.COUNT))
        result[:, :, DEPENDENT] = -np.nan_to_num(parts, posinf=0, neginf=0)
        return result

    def _slip_work(self, load: Load) -> tuple[Real, Real]:
        """The integral of (mu - level) grad u_slip . grad of each monomial, and each patch's level.

        The level is the modulus where u_slip is steepest, which takes the pole of a fault's tip
        out of the integrand. The level's own part of the work is done on the patch's sides.
        """
        z, weight, modulus, owner = self._uneven
        gradient = load.gradient(z.ravel()).reshape(z.shape)
        steepest = np.arange(len(owner)), np.abs(gradient).argmax(axis=1)
        order = np.argsort(np.abs(gradient[steepest]))
        level = self._first_modulus.copy()
        level[owner[order]] = modulus[steepest][order]
        stress = gradient * ((modulus - level[owner, None]) * weight)
        s, t = self._powers
        parts = self._layout.patches.local(stress, self.patch[owner])
        moments = np.stack([(part[:, None] * s) @ t.mT for part in parts], axis=1)
        return monomials.work(sum_rows(moments, owner, len(level))), level
