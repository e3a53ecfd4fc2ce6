"""The finite-element displacement, at any point."""

from functools import cached_property

import numpy as np

from solver.arrays import Complex, Index, Real, as_rows
from solver.methods.contract import Field, Motion
from solver.methods.fem.elements import QUARTIC, nodes
from solver.methods.fem.mesh import Mesh

_BLOCK = 16_384  # points at a time, to stay in the processor's cache
_POWERS = [(i, j) for i in range(5) for j in range(5 - i)]


class MeshField(Field):
    """A quartic on each triangle."""

    def __init__(self, mesh: Mesh, u: Real, local_error: Real) -> None:
        self.mesh, self._u, self._local_error = mesh, u, local_error

    def evaluate(self, z: Complex) -> Motion:
        triangle = self.mesh.locate(z)
        u, gradient = np.empty(len(z)), np.empty(len(z), complex)
        for first in range(0, len(z), _BLOCK):
            block = slice(first, first + _BLOCK)
            u[block], gradient[block] = self.within(z[block], triangle[block])
        return Motion(u[None], as_rows(gradient).T[None])

    def residual(self, z: Complex) -> Real:
        """How far the cubic and the quartic solution differ in shape on each point's triangle."""
        return self._local_error[self.mesh.locate(z)]

    def cells(self) -> Complex:
        return self.mesh.points[self.mesh.topology.facets.T]

    @cached_property
    def _coefficients(self) -> dict[tuple[int, int], Real]:
        a, b = nodes(QUARTIC)
        to_powers = np.linalg.inv(np.stack([a**i * b**j for i, j in _POWERS], axis=1))
        coefficients = to_powers @ (self._u - self._u[:, :1]).T
        coefficients[0] += self._u[:, 0]
        return dict(zip(_POWERS, coefficients, strict=True))

    def within(self, z: Complex, triangle: Index) -> tuple[Real, Complex]:
        """Horner's rule in both reference coordinates, with its derivatives."""
        a, b = self.mesh.local(z, triangle)
        u = u_a = u_b = np.zeros(len(z))
        for i in range(4, -1, -1):
            row, row_b = self._coefficients[i, 4 - i][triangle], np.zeros(len(z))
            for j in range(3 - i, -1, -1):
                row, row_b = row * b + self._coefficients[i, j][triangle], row_b * b + row
            u, u_a, u_b = u * a + row, u_a * a + u, u_b * a + row_b
        return u, u_a * self.mesh.slopes[triangle, 0] + u_b * self.mesh.slopes[triangle, 1]
