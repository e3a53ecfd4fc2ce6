"""The error estimate, and where the next mesh must be finer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.arrays import Real
from solver.geometry import Section
from solver.methods.fem.comparison import Comparison
from solver.methods.fem.corners import TIP_ZONE, Corners
from solver.methods.fem.mesh import Mesh
from solver.methods.fem.quadtree import Quadtree

_AIM = 0.6  # of what is allowed, so that the next round is likely to be the last
_INNER = np.array([[1, 4, 1], [1, 1, 4]]) / 6  # reference points, one toward each corner
_MIDDLE = np.array([[5, 5, 2], [2, 5, 5]]) / 12  # and one toward each side


@dataclass(frozen=True, eq=False)
class Assessment:
    """A round's errors, each over what is allowed.

    The tolerance speaks only of u on the ground, but u inside the rock and the ground's strain are
    drawn and exported too, so they are held to bounds that follow it.
    """

    section: Section
    solved: Comparison
    corners: Corners

    @property
    def safety(self) -> float:
        """The quartic's error over its difference from the cubic, at the most.

        Near a corner, raising the degree p gains as much as shrinking the triangles by p^2.
        """
        return 1.8 / ((16 / 9) ** self.corners.order - 1)

    @property
    def error_estimate(self) -> float:
        return self.safety * self.solved.on_ground + self._beside_mesh

    @property
    def _beside_mesh(self) -> float:
        """The part of the error that no refinement takes away."""
        return self.section.sampling_error + self.solved.from_box + self.solved.rounding

    @property
    def settled(self) -> bool:
        """Whether nothing is left to refine."""
        elsewhere = max(self._inside.max(), self._strain.max())
        return bool(self.error_estimate <= self.section.tolerance and elsewhere <= 1)

    def refined(self, share: float) -> Quadtree:
        """The quadtree for the next round: finer at the worst `share` of what needs it."""
        mesh, tree = self.solved.mesh, self.solved.mesh.tree
        errors = np.stack([self._ground, self._inside, self._strain]) / _AIM
        worst = errors.max(axis=0)
        errors /= np.quantile(np.append(worst[worst > 1], 1), 1 - share)
        (ground, inside, strain), excess = errors, errors.max(axis=0)
        once, twice = np.flatnonzero(excess > 1), np.flatnonzero(excess > 30)
        z = np.append(mesh.mapped(_INNER, once), mesh.mapped(np.hstack([_INNER, _MIDDLE]), twice))
        size = tree.sizes(z) / np.repeat([2, 4], [3 * len(once), 6 * len(twice)])

        # At a corner a halving gains little, so many are made at once.
        points, exponent = self.corners.points, self.corners.exponent
        in_u = _at_points(mesh, np.maximum(ground, inside * (mesh.diameter > 0.05)))[points]
        in_strain = _at_points(mesh, strain)[points] > 1
        now = tree.sizes(mesh.points[points])
        wanted = now * in_u.clip(2, 8) ** (-1 / exponent)
        wanted = np.where(in_strain, np.minimum(wanted, 2 * self.corners.margin[points]), wanted)
        over = in_strain | (in_u > 1)
        return tree.refined(np.append(z, mesh.points[points[over]]), np.append(size, wanted[over]))

    @cached_property
    def _ground(self) -> Real:
        """What each triangle does to u on the ground, directly or from afar."""
        solved, tolerance = self.solved, self.section.tolerance
        allowed = max(tolerance - self._beside_mesh, 0.3 * tolerance) / self.safety
        excess = solved.mesh.on_ground.any(axis=1) * solved.local / allowed
        if (share := _AIM * allowed / max(solved.on_ground, 1e-300)) < 1:
            blame = solved.blame()
            excess = np.maximum(excess, _AIM * blame / _cap(blame, share))
        return excess

    @cached_property
    def _inside(self) -> Real:
        mesh = self.solved.mesh
        depth = self.section.ground.depth(mesh.corners.mean(axis=1))
        counts = mesh.diameter > np.maximum(TIP_ZONE * depth.clip(max=1), 1e-4)
        # Where u is smooth, the quartic is far better than its difference from the cubic.
        allowed = np.where(np.isin(mesh.triangles, self.corners.points).any(axis=1), 1.5, 4)
        return counts * self.solved.local / (allowed * self.section.tolerance)

    @cached_property
    def _strain(self) -> Real:
        return self.solved.in_strain(self.corners.margin) / np.sqrt(self.section.tolerance)


def _at_points(mesh: Mesh, values: Real) -> Real:
    """The largest of the values on the triangles round each point."""
    largest = np.zeros(len(mesh.points))
    np.maximum.at(largest, mesh.triangles, values[:, None])
    return largest


def _cap(blame: Real, share: float) -> float:
    """The level such that the triangles under it bear `share` of all the blame."""
    ranked = np.sort(blame)
    total = np.cumsum(ranked) + 0.25 * ranked * np.arange(len(ranked))[::-1]
    return max(float(np.interp(share * total[-1], total, ranked)), 1e-300)
