"""The error estimate, and where the next mesh must be finer."""

import numpy as np

from solver.arrays import Real
from solver.geometry import Section
from solver.methods.fem.comparison import Comparison
from solver.methods.fem.corners import Corners
from solver.methods.fem.quadtree import Quadtree

_AIM = 0.6  # of what is allowed, so that the next round is likely to be the last
_INNER = np.array([[1, 4, 1], [1, 1, 4]]) / 6  # reference points, one toward each corner
_MIDDLE = np.array([[5, 5, 2], [2, 5, 5]]) / 12  # and one toward each side


def safety(corners: Corners) -> float:
    """The quartic's error over its difference from the cubic, at the most.

    Near a corner, raising the degree p gains as much as shrinking the triangles by p^2.
    """
    return max(2.0, 1.3 / ((16 / 9) ** corners.order - 1))


def error_estimate(section: Section, solved: Comparison, corners: Corners) -> float:
    beside_mesh = section.sampling_error + solved.from_box + solved.rounding
    return safety(corners) * solved.on_ground + beside_mesh


def excess_inside(section: Section, solved: Comparison) -> Real:
    """Each triangle's own error over what is allowed in the rock."""
    mesh = solved.mesh
    # At a tip u takes every value up to the slip, so the last hundredth of the way is let off.
    depth = section.ground.depth(mesh.corners.mean(axis=1)).clip(1e-12, 1)
    weight = np.minimum(mesh.diameter / (0.01 * depth), 1) ** 4
    return weight * solved.local / (4 * section.tolerance)


def refined(section: Section, tree: Quadtree, solved: Comparison, corners: Corners) -> Quadtree:
    """The quadtree for the next round."""
    mesh = solved.mesh
    allowed = (section.tolerance - section.sampling_error) / safety(corners)
    inside = excess_inside(section, solved) / _AIM
    outside = np.zeros(len(mesh))
    if solved.on_ground > _AIM * allowed:
        blame = solved.blame()
        outside = blame / _cap(blame, _AIM * allowed / solved.on_ground)
    ground = solved.ground_triangles
    outside[ground] = np.maximum(outside[ground], solved.local[ground] / (_AIM * allowed))

    excess = np.maximum(inside, outside)
    marked, twice = np.flatnonzero(excess > 1), np.flatnonzero(excess > 30)
    z = np.append(mesh.mapped(_INNER, marked), mesh.mapped(np.hstack([_INNER, _MIDDLE]), twice))
    factor = np.repeat([1 / 2, 1 / 4], [3 * len(marked), 6 * len(twice)])

    # At a corner, halving the triangles gains little, so many halvings are made at once.
    at_point = np.zeros(len(mesh.points))
    np.maximum.at(at_point, mesh.triangles, outside[:, None])
    over = at_point[corners.points] > 1
    halvings = np.log2(at_point[corners.points[over]]) / corners.exponent[over]
    z = np.append(z, mesh.points[corners.points[over]])
    factor = np.append(factor, 0.5 ** halvings.clip(1, 3 / corners.exponent[over]))
    return tree.refined(z, tree.sizes(z) * factor)


def _cap(blame: Real, share: float) -> float:
    """The level such that the triangles under it bear `share` of all the blame."""
    ranked = np.sort(blame)
    total = np.cumsum(ranked) + 0.25 * ranked * np.arange(len(ranked))[::-1]
    return max(float(np.interp(share * total[-1], total, ranked)), 1e-300)
