"""The weak form of equilibrium, for scikit-fem to assemble.

Find u, with the given jumps across the faults, such that for every continuous v

    a(u, v) = integral over the rock of s_ij(u) dv_i/dx_j + integral along the ground of k uy vy dx

is zero. The first integrand is the virtual work of antiplane or of plane strain. The second is
gravity's, where k = density g. Otherwise the ground and the far box are free of traction, which in
this form needs no term.

Each component has the same scalar basis, and the matrix a block for each pair of components. A
field has the shape (components, triangles, nodes), and so can jump across a fault.
"""

from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from scipy.sparse import block_array, csr_array
from skfem import Basis, BilinearForm, FacetBasis, Functional, LinearForm

from solver.arrays import Real
from solver.budget import Check
from solver.methods.fem.mesh import Mesh
from solver.physics import antiplane, plane_strain

# np.asarray spares the copy that scikit-fem makes of every product with one of its own fields.
_DIVERGENCE = LinearForm(lambda v, w: np.einsum("a...,a...", np.asarray(w.stress), v.grad))
_GRAVITY = BilinearForm(lambda u, v, w: u * v * np.abs(w.n[1]))
_WEIGHT = LinearForm(lambda v, w: w.uy * v * np.abs(w.n[1]))


@dataclass(frozen=True, eq=False)
class WeakForm:
    basis: Basis
    modulus: Real  # at the Gauss points
    poisson: Real | None  # the same; None in antiplane strain
    gravity: "Gravity | None"

    @property
    def components(self) -> int:
        return 1 if self.poisson is None else 2

    def stiffness(self, check: Check) -> csr_array:
        """a(u, v) for each pair of shape functions."""
        count = self.components
        # The elastic tensor: stress (i, a) for a unit derivative of component j along direction b.
        tensor = [[self._stress(unit) for unit in row] for row in self._unit_gradients()]

        def block(i: int, j: int) -> csr_array:
            terms = [(a, b, tensor[j][b][i][a]) for a, b in product(range(2), repeat=2)]
            terms = [term for term in terms if term[2].any()]

            def work(u: Any, v: Any, _: Any) -> Real:
                check()  # an assembly calls this once for each pair of shape functions
                return reduce(np.add, (c * u.grad[b] * v.grad[a] for a, b, c in terms))

            return BilinearForm(work).assemble(self.basis)

        xx = block(0, 0)
        if count == 1:
            return xx
        xy, yy = block(0, 1), block(1, 1)
        if self.gravity:
            yy += self.gravity.buoyancy * _GRAVITY.assemble(self.gravity.basis)
        return block_array([[xx, xy], [xy.T.tocsr(), yy]], format="csr")

    def elastic_force(self, u: Real, weight: Real | float = 1.0) -> Real:
        """The rock's part of a(u, v) for each shape function v, with its moduli times a weight."""
        stress = self._stress(self._gradient(u))
        return np.stack(
            [_DIVERGENCE.assemble(self.basis, stress=weight * np.stack(s)) for s in stress]
        )

    def internal_force(self, u: Real) -> Real:
        """a(u, v) for each shape function v."""
        force = self.elastic_force(u)
        if self.gravity:
            force[1] += self.gravity.force(u[1])
        return force

    def energy(self, u: Real) -> Real:
        """Twice the strain energy of each triangle."""
        gradient = self._gradient(u)
        density = Functional(lambda _: self._virtual_work(gradient, gradient))
        return np.abs(density.elemental(self.basis))

    def _virtual_work(self, gradient: Any, test_gradient: Any) -> Real:
        if self.poisson is None:
            return antiplane.virtual_work(self.modulus, gradient[0], test_gradient[0])
        return plane_strain.virtual_work(self.modulus, self.poisson, gradient, test_gradient)

    def _stress(self, gradient: Real) -> list[list[Real]]:
        """By component and direction: the work that it does on each unit gradient."""
        return [[self._virtual_work(gradient, e) for e in row] for row in self._unit_gradients()]

    def _unit_gradients(self) -> Real:
        return np.eye(2 * self.components).reshape(self.components, 2, self.components, 2, 1, 1)

    def _gradient(self, u: Real) -> Real:
        # Without its constant, u in a very long triangle makes no gradient out of rounding errors.
        values = np.moveaxis(u - u[..., :1], 2, 0).copy()[:, :, None, :, None]
        terms = (v * shape.grad for v, (shape,) in zip(values, self.basis.basis, strict=True))
        return reduce(np.add, terms)


class Gravity:
    """The weight of the rock that rises above the ground, or of that which is missing under it."""

    def __init__(self, buoyancy: float, mesh: Mesh, basis: Basis) -> None:
        self.buoyancy, facets = buoyancy, mesh.topology.t2f.T[mesh.on_ground]
        self.basis = FacetBasis(
            mesh.topology, basis.elem, facets=facets, dofs=basis.dofs, disable_doflocs=True
        )

    def force(self, uy: Real) -> Real:
        shapes = np.array([shape for (shape,) in self.basis.basis])
        along = np.einsum("fn,nfq->fq", uy[self.basis.tind], shapes)
        return self.buoyancy * _WEIGHT.assemble(self.basis, uy=along)
