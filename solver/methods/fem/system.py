"""The finite-element equations of one degree on one mesh: assembled, factorised and solved."""

from functools import reduce
from time import perf_counter

import numpy as np
from scipy.sparse import csc_array, diags_array
from scipy.sparse.linalg import SuperLU, splu
from skfem import Basis, condense

from solver.arrays import Index, Real
from solver.budget import Budget
from solver.methods.fem.forms import WeakForm
from solver.methods.fem.mesh import Mesh

_MOST_CORRECTIONS = 8  # of iterative refinement; the second is usually too small to matter
# Measured with SuperLU on meshes of 2,000 to 35,000 triangles, and rounded up.
_LEAST_COST = 0.7  # of a factorisation, in assemblies
_OPERATIONS_PER_ASSEMBLY = 800  # on the vertices, for each triangle, that take as long as assembly
MEGABYTES_PER_TRIANGLE, _MEGABYTES_PER_ENTRY = 0.02, 5e-4  # the entries of the vertices' factors


class Ordering:
    """An order of elimination for the vertices, by minimum degree, which the other nodes follow.

    It is found by factorising on the vertices alone. That is quick, and tells what the real
    factorisations will cost.
    """

    def __init__(self, mesh: Mesh) -> None:
        self.mesh, count = mesh, len(mesh.points)
        ends = mesh.topology.facets
        links = csc_array((np.ones(ends.size), (ends.ravel(), ends[::-1].ravel())), (count, count))
        factors = _factorised(diags_array(links.sum(axis=0) + 1) - links, "MMD_AT_PLUS_A")
        self._rank = factors.perm_c
        self.megabytes = MEGABYTES_PER_TRIANGLE * len(mesh) + _MEGABYTES_PER_ENTRY * factors.nnz
        operations = (np.diff(factors.L.indptr) ** 2.0).sum() / len(mesh)
        self.cost = _LEAST_COST + operations / _OPERATIONS_PER_ASSEMBLY  # in assemblies

    def of(self, basis: Basis) -> Index:
        """The unknowns in order. Those of a side or a triangle go before its first vertex."""
        rank = np.empty(basis.N)
        rank[basis.interior_dofs] = self._rank[self.mesh.topology.t].min(axis=0)
        rank[basis.facet_dofs] = self._rank[self.mesh.topology.facets].min(axis=0) + 0.25
        rank[basis.nodal_dofs] = self._rank[: basis.nodal_dofs.shape[1]] + 0.5
        return np.argsort(rank, kind="stable")


class System:
    """A field has a row of nodal values for each triangle, and so can jump across a fault.

    A force has one value for each unknown of the continuous basis.
    """

    def __init__(
        self, form: WeakForm, basis: Basis, modulus: Real, ordering: Ordering, budget: Budget
    ) -> None:
        self._form, self.basis, self._modulus = form, basis, np.asfortranarray(modulus)
        began = perf_counter()
        stiffness = form.stiffness.assemble(basis, modulus=self._modulus)
        # One unknown is held, to fix the free constant. Stiff rock must not float on soft rock.
        held = basis.element_dofs[0, np.argmax(modulus.min(axis=1))]
        order = ordering.of(basis)
        self._free = order[order != held]
        self._translation = -stiffness[held].toarray()[0]  # the forces when only the rest move
        stiffness = condense(stiffness, I=self._free, expand=False)
        budget.require(ordering.cost * (perf_counter() - began))  # SuperLU cannot be interrupted
        self._factors = _factorised(stiffness.T, "NATURAL")
        budget.check()

    def internal_force(self, u: Real, weight: Real | float = 1.0) -> Real:
        """a(u, v) for each shape function v, with the modulus times a weight."""
        return self._form.internal_force.assemble(
            self.basis, modulus=weight * self._modulus, gradient=self._gradient(u)
        )

    def point_force(self, values: Real) -> Real:
        """From forces at the nodes of each triangle."""
        return np.bincount(self.basis.element_dofs.T.ravel(), values.ravel()).astype(float)

    def energy(self, u: Real) -> Real:
        """a(u, u) on each triangle."""
        gradient = self._gradient(u)
        return self._form.energy.elemental(self.basis, modulus=self._modulus, gradient=gradient)

    def solve(self, force: Real) -> Real:
        """The continuous field that balances some forces."""
        u = np.zeros(len(force))
        u[self._free] = self._factors.solve(force[self._free])
        return u[self.basis.element_dofs.T]

    def equilibrium(self, u: Real, accuracy: float) -> tuple[Real, float]:
        """The field in equilibrium that has the same jumps as u, and its last correction's size."""
        for _ in range(_MOST_CORRECTIONS):
            correction = self.solve(-self.internal_force(u))
            u = u + correction
            if (size := float(np.ptp(correction))) < accuracy:
                break
        return u, size

    def contraction(self) -> float:
        """The share of an error that a correction leaves, judged by a rigid translation.

        It nears 1 when rounding errors in the matrix tie down rock that is free to move.
        """
        return float(np.abs(self._factors.solve(self._translation[self._free]) - 1).max())

    def _gradient(self, u: Real) -> Real:
        # Without its constant, u in a very long triangle makes no gradient out of rounding errors.
        values = (u - u[:, :1]).T.copy()[:, :, None]
        terms = (v * shape.grad for v, (shape,) in zip(values, self.basis.basis, strict=True))
        return reduce(np.add, terms)


def _factorised(matrix: csc_array, order: str) -> SuperLU:
    """Of a positive definite matrix, which needs no pivoting. Narrow panels were the quickest."""
    options = {"SymmetricMode": True}
    return splu(matrix.tocsc(), order, diag_pivot_thresh=0, relax=1, panel_size=2, options=options)
