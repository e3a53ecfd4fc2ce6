"""The solution on one mesh at two degrees. Their difference is a hierarchical error estimate."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree
from skfem import Basis, Element

from solver.arrays import Real, as_rows
from solver.budget import Budget
from solver.geometry import Section
from solver.methods.fem import modulus
from solver.methods.fem.elements import CUBIC, QUARTIC, ThinTriangleMapping, nodes, shape_functions
from solver.methods.fem.field import MeshField
from solver.methods.fem.forms import WeakForm, antiplane_work
from solver.methods.fem.jump import Jump
from solver.methods.fem.mesh import SIDES
from solver.methods.fem.system import Ordering, System

_SIDE_NODES = np.hstack([SIDES, 3 + np.arange(9).reshape(3, 3)])  # of the quartic element
_AS_QUARTIC = shape_functions(CUBIC, nodes(QUARTIC))  # a cubic's values at the quartic's nodes
_SOLVE_ACCURACY = 1e-3  # of the tolerance, so that rounding takes no noticeable part of it
_GAUGE_LENGTH = 0.002  # the shortest over which the largest strain is measured
_LEAST_STRAIN = 0.01  # the scale of strain where the ground moves as a block


class SolutionPair:
    """Quartic triangles give the answer, and cubic ones the check. Both are held as quartics."""

    def __init__(self, section: Section, ordering: Ordering, budget: Budget) -> None:
        self.mesh = mesh = ordering.mesh
        moduli = modulus.sample(section, mesh, budget.check)
        self._unresolved = moduli.unresolved
        triangle, side = np.nonzero(mesh.on_ground)
        self._ground = (len(_AS_QUARTIC.T) * triangle[:, None] + _SIDE_NODES[side]).ravel()
        self._x = mesh.mapped(nodes(QUARTIC)).real.ravel()[self._ground]
        self._ends = self._ground[[self._x.argmin(), self._x.argmax()]]
        jump, mapping = Jump(mesh), ThinTriangleMapping(mesh, moduli.quartic.values.mean(axis=1))
        form = WeakForm(antiplane_work, budget.check)

        def solved(element: Element, sampled: modulus.Sampled) -> tuple[System, Real, float]:
            basis = Basis(
                mesh.topology, element, mapping, quadrature=sampled.rule, disable_doflocs=True
            )
            budget.check()
            system = System(form, basis, sampled.values, ordering, budget)
            accuracy = _SOLVE_ACCURACY * section.tolerance
            return system, *system.equilibrium(jump.field(element), accuracy)

        self._cubic, cubic, _ = solved(CUBIC, moduli.cubic)
        self._quartic, quartic, correction = solved(QUARTIC, moduli.quartic)
        # The corrections that were not made form a geometric series.
        contraction = self._quartic.contraction()
        self.rounding_error = correction / (1 - contraction) if contraction < 0.9 else 1.0
        self.unknowns = int(self._quartic.basis.N)
        self.u = self._with_datum(quartic)
        self.difference = self.u - self._with_datum(cubic @ _AS_QUARTIC)
        # Detail within a triangle acts as its arithmetic mean at any degree, where the truth may be
        # as soft as the harmonic mean. That error is kept apart, or the two could cancel.
        self._modulus_error = np.zeros_like(quartic)
        if self._unresolved.any():
            softening = self._quartic.internal_force(quartic, self._unresolved[:, None])
            self._modulus_error = self._with_datum(self._quartic.solve(softening))

    def _with_datum(self, u: Real) -> Real:
        """Less the constant that makes it sum to zero over the two ends of the ground."""
        return u - u.ravel()[self._ends].mean()

    @cached_property
    def _ground_errors(self) -> Real:
        """The difference and the error from the modulus, along the ground."""
        return np.stack([u.ravel()[self._ground] for u in (self.difference, self._modulus_error)])

    @cached_property
    def on_ground(self) -> float:
        """The largest difference along the ground, with the error from the modulus added."""
        return float(np.abs(self._ground_errors).sum(axis=0).max())

    @cached_property
    def truncation_error(self) -> float:
        """The far box's effect. u nears its limit as 1/x, so this is what is still left of that."""
        quarter = [np.abs(self._x - side * self.mesh.tree.reach / 4).argmin() for side in (-1, 1)]
        u = self.u.ravel()
        return float(np.abs(u[self._ground[quarter]] - u[self._ends]).max())

    @cached_property
    def local(self) -> Real:
        """The difference on each triangle, less the part that comes from elsewhere."""
        return (np.ptp(self.difference, axis=1) + np.ptp(self._modulus_error, axis=1)) / 2

    def indicators(self) -> Real:
        """Each triangle's part in the largest differences along the ground.

        These are goal-oriented error indicators: by reciprocity, the product of the errors there in
        u and in the adjoint solution, whose forces act where the ground is worst.
        """
        errors, cubic, quartic = self._ground_errors, self._cubic, self._quartic
        worst = np.copysign(np.abs(errors).sum(axis=0), errors.sum(axis=0)) / self.on_ground
        flat: np.ndarray = np.bincount(self._ground, worst**3, self.u.size)
        flat[self._ends] -= flat.sum() / 2
        force = flat.reshape(self.u.shape)
        adjoint = quartic.solve(quartic.point_force(force))
        cubic_adjoint = cubic.solve(cubic.point_force(force @ _AS_QUARTIC.T)) @ _AS_QUARTIC
        bounds = np.zeros((2, len(self.mesh)))
        energy = quartic.energy
        bounds[0] = np.sqrt(energy(self.difference) * energy(adjoint - cubic_adjoint))
        if self._unresolved.any():
            bounds[1] = self._unresolved * np.sqrt(energy(self.u) * energy(adjoint))
        # One bound may be far looser than the other, so each is scaled to what was found.
        return np.abs(errors).max(axis=1) @ np.stack([b / (b.sum() or 1) for b in bounds])

    def in_strain(self, margin: Real) -> Real:
        """The difference in each triangle's strain on the ground, over the ground's largest.

        It is not compared within a margin of the skeleton's points.
        """
        mesh = self.mesh
        triangle, side = np.nonzero(mesh.on_ground)
        ends = mesh.triangles[triangle[:, None], SIDES[side]].T
        start, end = mesh.points[ends]
        length = np.abs(end - start)
        first, last = (1.01 * np.append(margin, 0).take(ends, mode="clip") / length).clip(0.05, 0.5)
        z = (start + (end - start) * np.stack([first, (first + 1 - last) / 2, 1 - last])).ravel()
        distance, near = KDTree(as_rows(mesh.points[: len(margin)])).query(as_rows(z), k=3)
        own, slope = (
            np.abs(MeshField(mesh, u, self.local).within(z, np.tile(triangle, 3))[1])
            for u in (self.u, self.difference)
        )
        rise = np.ptp(self.u[triangle[:, None], _SIDE_NODES[side]], axis=1)
        largest = max((rise / np.maximum(length, _GAUGE_LENGTH)).max(), _LEAST_STRAIN)
        slope *= (distance > margin[near]).all(axis=1) / np.maximum(own, largest)
        share = np.zeros(len(mesh))
        share[triangle] = slope.reshape(3, -1).max(axis=0) * (length > margin.min() / 2)
        return share
