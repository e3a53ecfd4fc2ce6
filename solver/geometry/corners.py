"""The corners and junctions of the regions, at which u is singular."""

import numpy as np

from solver.arrays import Complex, Real
from solver.geometry.nearest import nearest_of
from solver.geometry.section import Section

_ARC, _LEAST_ARC = 0.5, 0.2  # the bend of one arc, and the least that counts


class Corners:
    """Each has a `bend`: its turn in radians times its contrast, which is 1 for the ground."""

    def __init__(self, section: Section) -> None:
        edges = section.edges
        chord, inner = edges.end - edges.start, edges.right >= 0
        sides = np.array([edges.left, edges.right * inner])
        left, right = section.modulus(np.array([edges.start + chord / 2] * 2), sides)
        right *= inner
        contrast = (left - right) / (left + right) * np.sign(chord)
        z, vertex = np.unique(edges.ends.ravel(), return_inverse=True)  # by edge, then by its end
        turn = np.zeros(len(z), complex)
        np.add.at(turn, vertex, (contrast[:, None] * [1, -1]).ravel())
        # Boundaries that cross cancel in that sum, but are as singular as their contrasts together.
        meeting = np.bincount(vertex, (np.abs(contrast) * inner).repeat(2)) / 2
        bend = np.maximum(np.abs(turn), meeting * (np.bincount(vertex) > 2))
        bend[np.abs(z) > 0.5 * section.frame.reach] = 0
        keep = bend > 0.06
        self.z, self.bend = z[keep], bend[keep]
        # Where an upright contact meets level ground, it runs straight on into its mirror image.
        slanting = np.where(inner, chord.real, chord.imag) != 0
        self.square = np.bincount(vertex, slanting.repeat(2))[keep] == 0
        self._edges, self._along = edges, bend[vertex[::2]]  # at each edge's start

    def arcs(self) -> tuple[Complex, Real, Real]:
        """Runs of gentle corners that act as one blunt one: their middles, bends and extents."""
        z, bend = self._edges.start, self._along * (self._along < _ARC / 2)
        if bend.sum() <= _LEAST_ARC:
            return z[:0], bend[:0], bend[:0]
        breaks = np.cumsum(np.append(True, z[1:] != self._edges.end[:-1]))
        key = (np.cumsum(bend) // _ARC).astype(int) + breaks
        total: np.ndarray = np.bincount(key, bend)
        share = bend / (total[key] + 1e-300)
        middle = np.bincount(key, share * z.real) + 1j * np.bincount(key, share * z.imag)
        extent: np.ndarray = 4 * np.bincount(key, share * np.abs(z - middle[key]))
        keep = (total > _LEAST_ARC) & (extent > 0)
        return middle[keep], total[keep], extent[keep]

    def bend_near(self, z: Complex, distance: Real) -> Real:
        """That of the nearest corner, or 0 if none is within `distance`."""
        if not len(self.z):
            return np.zeros(z.shape)
        gap, nearest = nearest_of(self.z, z)
        return self.bend[nearest] * (gap < distance)
