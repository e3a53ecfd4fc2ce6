"""The finite-element equations of one degree on one mesh: assembled, factorised and solved."""

from time import perf_counter

import numpy as np
from scipy.sparse import csc_array, diags_array
from scipy.sparse.linalg import SuperLU, splu
from skfem import Basis, condense

from solver.arrays import Index, Real
from solver.budget import Budget
from solver.methods.fem.forms import WeakForm
from solver.methods.fem.mesh import SIDES, Mesh

_MOST_CORRECTIONS = 8  # of iterative refinement; the second is usually too small to matter
# Measured with SuperLU on meshes of 2,000 to 35,000 triangles, and rounded up.
_LEAST_COST = 0.7  # of a factorisation, in assemblies
_OPERATIONS_PER_ASSEMBLY = 800  # on the vertices, for each triangle, that take as long as assembly
_MEGABYTES_PER_TRIANGLE, _MEGABYTES_PER_ENTRY = 0.02, 5e-4  # the entries of the vertices' factors


def megabytes_for(components: int, triangles: int, entries: int = 0) -> float:
    """The memory that a round takes. Without the factors' entries, it is the least."""
    return components**2 * (_MEGABYTES_PER_TRIANGLE * triangles + _MEGABYTES_PER_ENTRY * entries)


class Ordering:
    """An order of elimination for the vertices, by minimum degree, which the other nodes follow.

    It is found by factorising on the vertices alone. That is quick, and tells what the real
    factorisations will cost.
    """

    def __init__(self, mesh: Mesh, components: int) -> None:
        self.mesh, count = mesh, len(mesh.points)
        ends = mesh.topology.facets
        links = csc_array((np.ones(ends.size), (ends.ravel(), ends[::-1].ravel())), (count, count))
        factors = _factorised(diags_array(links.sum(axis=0) + 1) - links, "MMD_AT_PLUS_A")
        self._rank = factors.perm_c
        self.megabytes = megabytes_for(components, len(mesh), factors.nnz)
        operations = components * (np.diff(factors.L.indptr) ** 2.0).sum() / len(mesh)
        self.cost = _LEAST_COST + operations / _OPERATIONS_PER_ASSEMBLY  # in assemblies

    def of(self, basis: Basis) -> Index:
        """The unknowns in order. Those of a side or a triangle go before its first vertex."""
        rank = np.empty(basis.N)
        rank[basis.interior_dofs] = self._rank[self.mesh.topology.t].min(axis=0)
        rank[basis.facet_dofs] = self._rank[self.mesh.topology.facets].min(axis=0) + 0.25
        rank[basis.nodal_dofs] = self._rank[: basis.nodal_dofs.shape[1]] + 0.5
        return np.argsort(rank, kind="stable")


class System:
    """A force has a row for each component, with a value for each unknown of the scalar basis."""

    def __init__(self, form: WeakForm, ordering: Ordering, budget: Budget) -> None:
        self.form, basis = form, form.basis
        began = perf_counter()
        stiffness = form.stiffness(budget.check)
        held = _held(form, ordering.mesh)
        order = (ordering.of(basis)[:, None] + basis.N * np.arange(form.components)).ravel()
        self._free = order[~np.isin(order, held)]
        self._translation = -stiffness[held[:1]].toarray()[0]  # when all moves but the held
        stiffness = condense(stiffness, I=self._free, expand=False)
        budget.require(ordering.cost * (perf_counter() - began))  # SuperLU cannot be interrupted
        self._factors = _factorised(stiffness.T, "NATURAL")
        budget.check()

    def point_force(self, values: Real) -> Real:
        """From forces at the nodes of each triangle."""
        unknowns = self.form.basis.element_dofs.T.ravel()
        return np.stack([np.bincount(unknowns, component.ravel()) for component in values])

    def solve(self, force: Real) -> Real:
        """The continuous field that balances some forces."""
        u = np.zeros(force.size)
        u[self._free] = self._factors.solve(force.ravel()[self._free])
        return u.reshape(force.shape).take(self.form.basis.element_dofs.T, axis=1)

    def equilibrium(self, u: Real, accuracy: float) -> tuple[Real, float]:
        """The field in equilibrium that has the same jumps as u, and its last correction's size."""
        for _ in range(_MOST_CORRECTIONS):
            correction = self.solve(-self.form.internal_force(u))
            u = u + correction
            if (size := float(np.ptp(correction, axis=(1, 2)).max())) < accuracy:
                break
        return u, size

    def contraction(self) -> float:
        """The share of an error that a correction leaves, judged by a rigid translation.

        It nears 1 when rounding errors in the matrix tie down rock that is free to move.
        """
        moved = self._factors.solve(self._translation[self._free])
        return float(np.abs(moved - (self._free < self.form.basis.N)).max())


def _held(form: WeakForm, mesh: Mesh) -> Index:
    """An unknown for each rigid motion that is free. The first is of the first component."""
    # Stiff rock must not float on soft rock.
    vertex = mesh.triangles[np.argmax(form.modulus.min(axis=1)), 0]
    if form.components == 1 or form.gravity:
        return np.array([vertex])
    # Held on a short arm, the far rock would swing so far that rounding errors hid its strain.
    ground = np.unique(mesh.triangles[:, SIDES][mesh.on_ground])
    remote = ground[np.abs(mesh.points[ground] - mesh.points[vertex]).argmax()]
    return np.array([vertex, form.basis.N + vertex, form.basis.N + remote])


def _factorised(matrix: csc_array, order: str) -> SuperLU:
    """Of a positive definite matrix, which needs no pivoting. Narrow panels were the quickest."""
    options = {"SymmetricMode": True}
    return splu(matrix.tocsc(), order, diag_pivot_thresh=0, relax=1, panel_size=2, options=options)
