"""The corners and junctions of the regions, at which u is singular."""

from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from solver.arrays import Complex, Real, as_rows
from solver.geometry import Section


class Corners:
    """Each has a `bend`: its turn in radians times its contrast, which is 1 for the ground."""

    def __init__(self, section: Section) -> None:
        edges = section.edges
        chord = edges.end - edges.start
        sides = np.stack([edges.left, np.maximum(edges.right, 0)])
        left, right = section.modulus(np.tile(edges.start + chord / 2, (2, 1)), sides)
        right[edges.right < 0] = 0
        contrast = (left - right) / (left + right) * chord / np.abs(chord)
        z, vertex = np.unique(np.append(edges.start, edges.end), return_inverse=True)
        turn = np.zeros(len(z), complex)
        np.add.at(turn, vertex, np.append(contrast, -contrast))
        # Boundaries that cross cancel in that sum, but are as singular as their contrasts together.
        meeting = np.bincount(vertex, np.tile(np.abs(contrast) * (edges.right >= 0), 2)) / 2
        bend = np.maximum(np.abs(turn), meeting * (np.bincount(vertex) > 2))
        keep = (bend > 0.06) & (np.abs(z) < 0.5 * section.frame.reach)
        self.z, self.bend = z[keep], bend[keep]

    def bend_near(self, z: Complex, distance: Real) -> Real:
        """That of the nearest corner, or 0 if none is within `distance`."""
        if not len(self.z):
            return np.zeros(z.shape)
        gap, nearest = self._tree.query(as_rows(z))
        return self.bend[nearest] * (gap < distance)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(as_rows(self.z))
