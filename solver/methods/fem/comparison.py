"""The solution on one mesh at two resolutions, and what their difference says of its error."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from solver.arrays import Real, as_rows
from solver.geometry import Section
from solver.methods.fem import modulus
from solver.methods.fem.elements import System, cubic, quartic
from solver.methods.fem.field import MeshField
from solver.methods.fem.jump import Jump
from solver.methods.fem.mesh import SIDES, Mesh

_SIDE_NODES = np.hstack([SIDES, 3 + np.arange(9).reshape(3, 3)])  # of the quartic element
_GAUGE_LENGTH = 0.002  # the shortest over which the largest strain is measured
_LEAST_STRAIN = 0.01  # the scale of strain where the ground moves as a block


class Comparison:
    """Quartic triangles give the answer, and cubic ones the check. Both are held as quartics."""

    def __init__(self, section: Section, mesh: Mesh, checkpoint: Callable[[], None]) -> None:
        self.mesh = mesh
        self._moduli = modulus.sample(section, mesh, checkpoint)
        self._raise = cubic().values(quartic().nodes)
        triangle, side = np.nonzero(mesh.on_ground)
        self._ground = (len(quartic()) * triangle[:, None] + _SIDE_NODES[side]).ravel()
        self._x = mesh.mapped(quartic().nodes).real.ravel()[self._ground]
        self._ends = self._ground[[self._x.argmin(), self._x.argmax()]]

        jump, accuracy = Jump(mesh), 1e-3 * section.tolerance
        self._coarse = System(mesh, cubic(), self._moduli.coarse, checkpoint)
        coarse = self._coarse.relaxed(jump.field(cubic()), accuracy)[0] @ self._raise
        self._fine = System(mesh, quartic(), self._moduli.fine, checkpoint)
        fine, self.rounding = self._fine.relaxed(jump.field(quartic()), accuracy)
        self.unknowns = self._fine.unknowns + 3 * len(mesh)
        self.u = self._gauged(fine)
        self.difference = self.u - self._gauged(coarse)
        # Detail within a triangle acts as its arithmetic mean at any degree, where the truth may be
        # as soft as the harmonic mean. That doubt is kept apart, or the two could cancel.
        self._doubt = np.zeros_like(fine)
        if (unresolved := self._moduli.unresolved).any():
            softening = unresolved[:, None] * self._fine.forces(fine)
            self._doubt = self._gauged(self._fine.response(softening))

    def _gauged(self, u: Real) -> Real:
        return u - u.ravel()[self._ends].mean()

    @cached_property
    def _parts(self) -> Real:
        """The difference and the doubt along the ground."""
        return np.stack([u.ravel()[self._ground] for u in (self.difference, self._doubt)])

    @cached_property
    def on_ground(self) -> float:
        """The largest difference along the ground, with the doubt added."""
        return float(np.abs(self._parts).sum(axis=0).max())

    @cached_property
    def from_box(self) -> float:
        """The far box's effect. u nears its limit as 1/x, so this is what is still left of that."""
        quarter = [np.abs(self._x - side * self.mesh.tree.reach / 4).argmin() for side in (-1, 1)]
        u = self.u.ravel()
        return float(np.abs(u[self._ground[quarter]] - u[self._ends]).max())

    @cached_property
    def local(self) -> Real:
        """The difference on each triangle, less the part that comes from elsewhere."""
        return (np.ptp(self.difference, axis=1) + np.ptp(self._doubt, axis=1)) / 2

    def blame(self) -> Real:
        """Each triangle's part in the largest differences along the ground.

        By reciprocity, it is the product of the errors there in u and in the response to forces
        that act where the ground is worst.
        """
        worst = (
            np.copysign(np.abs(self._parts).sum(axis=0), self._parts.sum(axis=0)) / self.on_ground
        )
        flat = np.zeros(self.u.size)
        np.add.at(flat, self._ground, worst**3)
        flat[self._ends] -= flat.sum() / 2
        force = flat.reshape(self.u.shape)
        response = self._fine.response(force)
        error = response - self._coarse.response(force @ self._raise.T) @ self._raise
        energy = self._fine.energy
        blames = (
            np.sqrt(energy(self.difference) * energy(error)),
            self._moduli.unresolved * np.sqrt(energy(self.u) * energy(response)),
        )
        # Each is a bound, and one may be far looser than the other: scale them to what was found.
        found = np.abs(self._parts).max(axis=1)
        return found @ np.stack([blame / (blame.sum() or 1) for blame in blames])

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
