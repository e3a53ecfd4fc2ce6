"""Equilibrium inside a patch whose rock varies, where the polynomials of uniform rock lack it.

The residual of equilibrium is tested against the monomials v of degree up to DEGREE - 2:

    r(u, v) = integral over the patch of stress(u) . strain(v) - integral around it of traction . v

In this weak form the moduli are never differentiated. Setting r to zero fixes the DEPENDENT
coefficients of a polynomial, and leaves as many free as in uniform rock. This is known as the
embedded Trefftz method.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from solver.arrays import Index, Real
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.monomials import COUNT, DEPENDENT, TESTS, J


@dataclass(frozen=True, eq=False)
class ParticularSolution:
    """A polynomial in each varying patch that brings u_slip into equilibrium there."""

    coefficients: Real
    work: Real  # of its stress and that of u_slip, on each monomial
    source: Real  # r(u_slip, v) for each monomial v
    quadrature_error: Real  # the error in u, times the modulus, that the Gauss points may leave


class VaryingPatches:
    """Its arrays have a row for each of the layout's varying patches.

    A polynomial has COUNT coefficients for each component, one component after the other.
    """

    def __init__(self, layout: Layout, value: Real, traction: Real, stiffness: Real) -> None:
        """`value` and `traction` are of shape (components x COUNT, sides, components x points)."""
        self.patch, self.side = layout.varying_patches, layout.varying_sides
        components = len(value) // COUNT
        weight = np.tile(layout.faces.side_weight[self.side], components)
        stops = layout.faces.patch[self.side].searchsorted(self.patch[1:]) * weight.shape[1]
        self._stops, self._points = stops, weight.shape[1]
        self._weight, self._value, self._traction = (
            np.split(v.reshape(*v.shape[:-2], -1), stops, axis=-1)
            for v in (weight, value, traction)
        )
        sides = zip(self._weight, self._value, self._traction, strict=True)
        self._stiffness = stiffness
        self._residual = stiffness - np.array([(v * w) @ t.T for w, v, t in sides])

        def for_each_component(numbers: Index) -> Index:
            return (COUNT * np.arange(components)[:, None] + numbers).ravel()

        self._tested, self._untested = map(for_each_component, np.split(np.arange(COUNT), [TESTS]))
        self._dependent = for_each_component(DEPENDENT)
        self.lengthwise = np.tile(J[TESTS:] == 0, components)  # untested, and even across the patch
        self._tests = self._residual[:, self._tested]
        self._factors = [lapack.dgetrf(r)[:2] for r in self._tests[:, :, self._dependent]]

    def trefftz_basis(self, basis: Real, rigid: int) -> tuple[Real, Real]:
        """The basis of uniform rock, corrected to be in equilibrium, and its stiffness."""
        basis = basis.copy()
        basis[:, rigid:] += self._balancing(basis[:, rigid:] @ self._tests.mT)
        return basis, basis @ self._stiffness @ basis.mT

    def on_sides(self, coefficients: Real) -> tuple[Real, Real]:
        """The values and outward tractions of polynomials of shape (patches, n, monomials)."""
        value, traction = (
            np.hstack([c @ m for c, m in zip(coefficients, monomials, strict=True)])
            .reshape(coefficients.shape[1], -1, self._points)
            .swapaxes(0, 1)
            for monomials in (self._value, self._traction)
        )
        return value, traction

    def work_on_sides(self, traction: Real) -> Real:
        """The work on each monomial of a traction of shape (varying sides, points)."""
        parts = zip(self._weight, self._value, np.split(traction.ravel(), self._stops), strict=True)
        return np.array([value @ (weight * t) for weight, value, t in parts])

    def particular_solution(self, work: Real, traction: Real, error: Real) -> ParticularSolution:
        """From the work of u_slip's stress on each monomial, and its traction on the sides."""
        source = work - self.work_on_sides(traction)
        coefficients = self._balancing(source[:, None, self._tested])
        work = work + (coefficients @ self._stiffness)[:, 0]
        return ParticularSolution(coefficients, work, source, error)

    def residual_moments(self, coefficients: Real, particular: ParticularSolution | None) -> Real:
        """r(u, v) for the monomials v of the two highest degrees, which is not brought to zero."""
        moments = coefficients @ self._residual[:, self._untested].mT
        return moments + particular.source[:, None, self._untested] if particular else moments

    def _balancing(self, residuals: Real) -> Real:
        """The sums of dependent monomials that cancel residuals of shape (patches, n, tests)."""
        pairs = zip(self._factors, residuals, strict=True)
        parts = [lapack.dgetrs(*factors, residual.T)[0].T for factors, residual in pairs]
        result = np.zeros((*residuals.shape[:2], self._stiffness.shape[1]))
        result[:, :, self._dependent] = -np.nan_to_num(parts, posinf=0, neginf=0)
        return result
