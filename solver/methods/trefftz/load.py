"""The faults as a load on w: the forces that u_slip leaves unbalanced."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from solver.arrays import Complex, Mask, Real, as_rows, ragged_range
from solver.geometry import Section
from solver.geometry.laws import steepness
from solver.methods.trefftz.layout.quadrature import Faces, slope_rule
from solver.physics.dislocation import SlipField

_OFFSETS = 0.004 * np.sinh(np.linspace(-8, 8, 40))  # out to six fault depths
CORNER_SIZE = 0.003  # strain is infinite at a corner, so within this distance it is let be
_PLATE = 0.3  # r |grad u| at its largest in a plate, from the series of images for one layer


def allowed_strain_error(tolerance: float) -> float:
    """The relative error in strain along the ground that goes with a tolerance in u."""
    return 0.015 * (tolerance / 1e-3) ** 0.5


class Load:
    def __init__(self, section: Section) -> None:
        self.section = section
        self.lines = [line for line in section.faults if line.slip.any()]
        self.slip = SlipField(section, jumps=False)
        # Where faults join, only the slip that they do not hand on to each other makes a tip.
        self.tips: dict[complex, float] = defaultdict(float)
        for line in self.lines:
            for end, kind in zip((0, -1), line.ends, strict=True):
                if kind == "tip":
                    self.tips[complex(line.vertices[end])] += line.slip[end] * (-1 if end else 1)
        traces = [z for line in self.lines for z in line.ends_of_kind("trace")]
        self.ends = np.array([*self.tips, *traces] or [0], complex)

    def gradient(self, z: Complex) -> Complex:
        """Of u_slip at a row of points, nearly: it only ever multiplies a change in modulus."""
        return self._rough_slip.gradient(z)

    @cached_property
    def _rough_slip(self) -> SlipField:
        return SlipField(self.section, jumps=False, error=2 * self.section.tolerance)

    @cached_property
    def slip_changes(self) -> tuple[Complex, Real]:
        """Where the slip changes, in short stretches or at a tip, and by how much."""
        parts = [(np.zeros(0, complex), np.zeros(0))]
        for line in self.lines:
            z, change = line.points, np.abs(np.diff(line.slip))
            tips = [end for end, kind in zip((0, -1), line.ends, strict=True) if kind == "tip"]
            parts.append((z[tips], 2 * np.abs(line.slip[tips])))  # a sudden change counts double
            counts = np.ceil(change / 0.02).astype(int)
            piece, k = ragged_range(counts)
            middles = z[piece] + np.diff(z)[piece] * (k + 0.5) / counts[piece]
            parts.append((middles, change[piece] / counts[piece]))
        middles, changes = zip(*parts, strict=True)
        return self.section.in_rock(np.concatenate(middles)), np.concatenate(changes)

    def distance(self, z: Complex) -> Real:
        """To the nearest end of a fault."""
        if len(self.ends) > 12:
            return self._end_tree.query(as_rows(z))[0]
        return np.abs(z - self.ends.reshape(-1, *[1] * z.ndim)).min(axis=0)

    @cached_property
    def _end_tree(self) -> KDTree:
        return KDTree(as_rows(self.ends))

    def steepness(self, z: Complex) -> Real:
        """Roughly |grad u|. Along a stiff plate it falls as 1 / r, out to the plate's length."""
        distance, length = self.distance(z), self.section.frame.plate_length
        in_plate = _PLATE * length / (length + distance + 1) / (1 + distance)
        return np.maximum(steepness(distance), in_plate)

    def strain_weight(self, z: Complex) -> Real:
        """Turns an integral of squared gradient along the ground into a squared relative error."""
        return _relevance(self.distance(z)) / self._strain_scale

    @cached_property
    def _strain_scale(self) -> float:
        x = np.sort((self.ends.real[:: len(self.ends) // 4 + 1, None] + _OFFSETS).ravel())
        z = x + 1j * self.section.ground.height(x)
        square = np.abs(self.gradient(z)) ** 2 * _relevance(self.distance(z))
        return float(np.trapezoid(square, x)) + 1e-6

    def flux(self, faces: Faces, loaded: Mask) -> Real:
        """The normal derivative of u_slip at the points of the `loaded` rows of faces.

        It comes from differences of the conjugate, which are exact forces even beside a tip.
        """
        segment = np.flatnonzero(loaded[faces.segment_row])
        length = np.abs(faces.end - faces.start)[segment]
        vertices, ends = np.unique([faces.start[segment], faces.end[segment]], return_inverse=True)
        ends = ends.reshape(2, -1)
        # The conjugate is infinite at a tip. Any value there conserves force, if all share it.
        core = np.full(len(vertices), np.inf)
        np.minimum.at(core, ends.ravel(), 0.01 * np.tile(length, 2))
        for tip in self.tips:
            vertices = np.where(np.abs(vertices - tip) < core, tip + core, vertices)

        z = np.empty(faces.counts.sum(), complex)
        z[faces.items] = faces.z
        used = np.repeat(loaded[faces.segment_row], faces.counts)
        values = self.slip.conjugate(np.append(vertices, z[used]))
        conjugate, flux = np.zeros((2, len(z)))
        conjugate[used] = values[len(vertices) :]
        counts, first = faces.counts[segment], (np.cumsum(faces.counts) - faces.counts)[segment]
        for count in set(counts.tolist()):
            chosen = counts == count
            points = first[chosen, None] + np.arange(count)
            start, end = values[ends[:, chosen, None]]
            along = np.concatenate([start, conjugate[points], end], axis=1)
            flux[points] = (start - along) @ slope_rule(count) / length[chosen, None]
        return flux[faces.items]


def _relevance(distance: Real) -> Real:
    """How much strain on the ground counts, by distance from a fault's end: it is read close by."""
    return (distance < 6) * (1 + 1 / (distance + CORNER_SIZE))
