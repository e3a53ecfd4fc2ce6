"""Lagrange triangles, and the equations of antiplane elasticity on them."""

from collections.abc import Callable
from functools import cache

import numpy as np
import skfem
from scipy.sparse import coo_array
from scipy.sparse.linalg import splu
from skfem.assembly import Dofs
from skfem.quadrature import get_quadrature

from solver.arrays import Complex, Real
from solver.methods.fem.mesh import Mesh

_STIFFEST = 1e9  # a triangle's length over its width, as far as its stiffness goes


class Element:
    """What is the same for every triangle of one degree. Nodes run corners, sides, inside."""

    def __init__(self, lagrange: skfem.Element, quadrature_degree: int) -> None:
        self.lagrange, self.degree = lagrange, lagrange.maxdeg
        self.nodes = lagrange.doflocs.T
        self.rim = 3 * self.degree  # the nodes that are shared with neighbours
        self.points, self.weights = get_quadrature(lagrange, quadrature_degree)
        da, db = np.stack([self._shape(self.points, i)[1] for i in range(len(self))], axis=2)
        aa, ab, bb = (np.einsum("qi,qj->qij", *pair) for pair in ((da, da), (da, db), (db, db)))
        products = np.stack([aa, ab + ab.swapaxes(1, 2), bb]) * self.weights[:, None, None]
        self._products = products.reshape(3, len(self.weights), -1)

    def __len__(self) -> int:
        return self.nodes.shape[1]

    def _shape(self, points: Real, node: int) -> tuple[Real, Real]:
        return self.lagrange.lbasis(points, node)

    def values(self, points: Real) -> Real:
        """The shape functions at reference points of shape (2, k), one row for each."""
        return np.array([self._shape(points, node)[0] for node in range(len(self))])

    def stiffness(self, mesh: Mesh, modulus: Real) -> Real:
        """The integrals of mu grad(f) . grad(g) on each triangle, from mu at the Gauss points."""
        a, b = _eased_slopes(mesh).T
        metric = np.stack([a * a.conj(), a * b.conj(), b * b.conj()], axis=1).real
        weighted = (metric * np.abs(mesh.jacobian)[:, None])[:, :, None] * modulus[:, None]
        flat = weighted.reshape(len(mesh), -1) @ self._products.reshape(-1, len(self) ** 2)
        return flat.reshape(-1, len(self), len(self))


def _eased_slopes(mesh: Mesh) -> Complex:
    """The gradients of the reference coordinates, held down across the very thinnest triangles.

    They are as good as rigid across. Any stiffer, they would drown their neighbours in rounding.
    """
    slopes, aspect = mesh.slopes.copy(), mesh.diameter**2 / np.abs(mesh.jacobian)
    thin = np.flatnonzero(aspect > _STIFFEST)
    along = mesh.legs[thin, np.abs(mesh.legs[thin]).argmax(axis=1), None]
    along /= np.abs(along)
    turned = slopes[thin] / along
    slopes[thin] = along * (
        turned.real + 1j * turned.imag * np.sqrt(_STIFFEST / aspect[thin, None])
    )
    return slopes


@cache
def cubic() -> Element:
    return Element(skfem.ElementTriP3(), 8)


@cache
def quartic() -> Element:
    return Element(skfem.ElementTriP4(), 10)


class System:
    """div(mu grad u) = -force with a traction-free rim, factorised.

    Fields and forces have one row for each triangle, and so can differ across a fault.
    """

    def __init__(
        self, mesh: Mesh, element: Element, modulus: Real, checkpoint: Callable[[], None]
    ) -> None:
        self.stiffness = full = element.stiffness(mesh, modulus)
        rim = self._rim = element.rim
        self._dofs = Dofs(mesh.topology, element.lagrange).element_dofs[:rim].T
        self.unknowns = int(self._dofs.max()) + 1
        checkpoint()
        # The nodes inside a triangle are eliminated before the global solve.
        self._inner = np.linalg.inv(full[:, rim:, rim:])
        self._follow = self._inner @ full[:, rim:, :rim]
        reduced = full[:, :rim, :rim] - full[:, :rim, rim:] @ self._follow
        # One spring holds the free constant. The forces balance, so it carries none.
        held = np.argmin(np.abs(mesh.corners[:, 0]) + mesh.diameter)
        reduced[held, 0, 0] *= 2
        rows, columns = np.repeat(self._dofs, rim, axis=1), np.tile(self._dofs, rim)
        matrix = coo_array((reduced.ravel(), (rows.ravel(), columns.ravel()))).tocsc()
        del reduced, rows, columns
        checkpoint()
        self._factors = splu(
            matrix,
            "MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            relax=1,
            panel_size=4,
            options={"SymmetricMode": True},
        )
        checkpoint()

    def forces(self, u: Real) -> Real:
        # Without its constant, u in a very long triangle makes no force out of rounding errors.
        return np.einsum("nij,nj->ni", self.stiffness, u - u[:, :1])

    def energy(self, u: Real) -> Real:
        """The integral of mu |grad u|^2 on each triangle."""
        return np.abs(np.einsum("ni,ni->n", u - u[:, :1], self.forces(u)))

    def response(self, force: Real) -> Real:
        """The continuous field that balances some forces."""
        outer, inner = force[:, : self._rim], force[:, self._rim :]
        outer = outer - np.einsum("nij,ni->nj", self._follow, inner)
        u = self._factors.solve(np.bincount(self._dofs.ravel(), outer.ravel()))[self._dofs]
        inside = np.einsum("nij,nj->ni", self._inner, inner)
        return np.hstack([u, inside - np.einsum("nij,nj->ni", self._follow, u)])

    def relaxed(self, u: Real, accuracy: float) -> tuple[Real, float]:
        """The field in equilibrium that has the same jumps as u, and its rounding error."""
        for _ in range(6):
            change = self.response(-self.forces(u))
            u = u + change
            if (error := float(np.ptp(change))) < accuracy:
                break
        return u, error
