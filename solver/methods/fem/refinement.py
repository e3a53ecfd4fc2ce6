"""The error estimate, and where the next mesh must be finer."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solver.arrays import Mask, Real
from solver.budget import Check
from solver.geometry import Section
from solver.methods.fem.corners import TIP_ZONE, Corners
from solver.methods.fem.mesh import Mesh
from solver.methods.fem.quadtree import Quadtree
from solver.methods.fem.solutions import SolutionPair

# The factors below were set on the random sections of docs/finite-elements.md. Only the first bears
# on the estimate for the ground; the rest decide where, and how quickly, the mesh gets finer.
_SAFETY = 1.8  # over the asymptotic ratio, which a coarse mesh has not yet reached
_AIM = 0.6  # of what is allowed, so that the next round is likely to be the last
_MESH_SHARE = 0.3  # of the tolerance, which the mesh may use however large the other errors are
_INSIDE_AT_CORNER, _INSIDE_ELSEWHERE = 1.5, 4  # the difference allowed in the rock, in tolerances
_TWO_HALVINGS = 30  # an excess that one halving of a cubic, which gains 2**4, would leave at 2
_COARSE_AT_CORNER = 0.05  # fault depths; a triangle this large is graded for the rock's sake too
_INNER = np.array([[1, 4, 1], [1, 1, 4]]) / 6  # reference points, one toward each corner
_MIDDLE = np.array([[5, 5, 2], [2, 5, 5]]) / 12  # and one toward each side


@dataclass(frozen=True, eq=False)
class ErrorEstimate:
    """A round's errors, each over what is allowed.

    The tolerance speaks only of u on the ground, but u inside the rock and the ground's strain are
    drawn and exported too, so they are held to bounds that follow it.
    """

    section: Section
    solved: SolutionPair
    corners: Corners

    @property
    def safety(self) -> float:
        """The quartic's error over its difference from the cubic, at the most.

        Near a corner, raising the degree p gains as much as shrinking the triangles by p^2.
        """
        return _SAFETY / ((16 / 9) ** self.corners.order - 1)

    @property
    def error_estimate(self) -> float:
        return self.safety * self.solved.on_ground + self._beside_mesh

    @property
    def _beside_mesh(self) -> float:
        """The part of the error that no refinement takes away."""
        box = max(self.section.far_box_error, self.solved.truncation_error)
        return self.section.sampling_error + box + self.solved.rounding_error

    @property
    def settled(self) -> bool:
        """Whether nothing is left to refine."""
        elsewhere = max(self._inside.max(), self._strain.max())
        return bool(self.error_estimate <= self.section.tolerance and elsewhere <= 1)

    def refined(self, share: float, check: Check) -> Quadtree:
        """The quadtree for the next round: finer at the worst `share` of what needs it."""
        mesh, tree = self.solved.mesh, self.solved.mesh.tree
        errors = np.stack([self._ground, self._inside, self._strain]) / _AIM
        worst = errors.max(axis=0)
        errors /= np.quantile(np.append(worst[worst > 1], 1), 1 - share)
        (ground, inside, strain), excess = errors, errors.max(axis=0)
        once, twice = np.flatnonzero(excess > 1), np.flatnonzero(excess > _TWO_HALVINGS)
        z = np.append(mesh.mapped(_INNER, once), mesh.mapped(np.hstack([_INNER, _MIDDLE]), twice))
        size = tree.sizes(z) / np.repeat([2, 4], [3 * len(once), 6 * len(twice)])

        # At a corner a halving gains little, so many are made at once.
        points, exponent = self.corners.points, self.corners.exponent
        in_u = _at_points(mesh, np.maximum(ground, inside * (mesh.diameter > _COARSE_AT_CORNER)))[
            points
        ]
        in_strain = _at_points(mesh, strain)[points] > 1
        now = tree.sizes(mesh.points[points])
        wanted = now * in_u.clip(2, 8) ** (-1 / exponent)
        wanted = np.where(in_strain, np.minimum(wanted, 2 * self.corners.margin[points]), wanted)
        over = in_strain | (in_u > 1)
        return tree.refined(
            np.append(z, mesh.points[points[over]]), np.append(size, wanted[over]), check
        )

    @cached_property
    def _ground(self) -> Real:
        """What each triangle does to u on the ground, directly or from afar."""
        solved, tolerance = self.solved, self.section.tolerance
        allowed = max(tolerance - self._beside_mesh, _MESH_SHARE * tolerance) / self.safety
        excess = solved.mesh.on_ground.any(axis=1) * self._judged * solved.local / allowed
        if (share := _AIM * allowed / max(solved.on_ground, 1e-300)) < 1:
            indicators = solved.indicators()
            excess = np.maximum(excess, _AIM * indicators / _threshold(indicators, share))
        return excess

    @cached_property
    def _inside(self) -> Real:
        mesh = self.solved.mesh
        depth = self.section.ground.depth(mesh.corners.mean(axis=1))
        counts = mesh.diameter > np.maximum(TIP_ZONE * depth.clip(max=1), 1e-4)
        # Where u is smooth, the quartic is far better than its difference from the cubic.
        allowed = np.where(
            np.isin(mesh.triangles, self.corners.points).any(axis=1),
            _INSIDE_AT_CORNER,
            _INSIDE_ELSEWHERE,
        )
        return counts * self._judged * self.solved.local / (allowed * self.section.tolerance)

    @cached_property
    def _strain(self) -> Real:
        difference = self.solved.in_strain(self.corners.margin)
        return self._judged * difference / np.sqrt(self.section.tolerance)

    @cached_property
    def _judged(self) -> Mask:
        """The triangles that reach into the distance within which the tolerance holds."""
        return np.abs(self.solved.mesh.corners).min(axis=1) < self.section.judged


def _at_points(mesh: Mesh, values: Real) -> Real:
    """The largest of the values on the triangles round each point."""
    largest = np.zeros(len(mesh.points))
    np.maximum.at(largest, mesh.triangles, values[:, None])
    return largest


def _threshold(indicators: Real, share: float) -> float:
    """The level such that refining the triangles over it leaves `share` of the indicators' sum.

    A refined triangle is taken to keep a quarter of the level.
    """
    ranked = np.sort(indicators)
    total = np.cumsum(ranked) + 0.25 * ranked * np.arange(len(ranked))[::-1]
    return max(float(np.interp(share * total[-1], total, ranked)), 1e-300)
