"""The scaled coordinates in which every method works."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from solver.arrays import Complex, Index, Real, as_complex, as_line, consecutive

SNAP = 1e-7  # points closer than this many fault depths are one point


@dataclass(frozen=True)
class Frame:
    """The origin lies on the ground above the faults, and the unit of length is the fault depth."""

    origin: complex  # in the model's lengths
    length: float  # in the model's lengths
    reach: float  # scaled; endless things are drawn this far left, right and down
    extent: float  # scaled; how far the drawing disturbs u: see `far_box`
    plate_length: float = 0.0  # scaled; that of endless stiff layers, over their thickness
    wedge_error: float = 0.0  # what the far box does to u by cutting off endless wedges of rock
    plate_decay: float = 1.0  # the power of extent / reach in what it does to a plate

    def scaled(self, z: Complex) -> Complex:
        return (z - self.origin) / self.length

    def unscaled(self, z: Complex) -> Complex:
        return z * self.length + self.origin

    def position(self, z: complex) -> tuple[float, float]:
        """A scaled point in the model's lengths, without the noise of scaling."""
        digits = 9 - int(np.log10(self.length))
        point = z * self.length + self.origin
        return round(float(point.real), digits) + 0.0, round(float(point.imag), digits) + 0.0


@dataclass(frozen=True, eq=False)
class GroundLine:
    """The ground as a scaled polyline, from x = -reach to x = reach."""

    vertices: Complex

    @cached_property
    def _xy(self) -> tuple[Real, Real]:
        return self.vertices.real.copy(), self.vertices.imag.copy()

    @cached_property
    def line(self) -> shapely.LineString:
        return as_line(self.vertices)

    @cached_property
    def _segments(self) -> shapely.STRtree:
        return shapely.STRtree(as_line(consecutive(self.vertices)))

    def crossings(self, z: Complex) -> tuple[Index, Complex]:
        """Where a polyline meets the ground: on which of its segments, and at what point.

        Segments are met in pairs. If whole lines meet within rounding of a vertex, GEOS snaps them
        together by a share of their size, which the far box can make as large as the fault.
        """
        pieces = as_line(consecutive(z))
        piece, own = self._segments.query(pieces)
        met = shapely.intersection(pieces[piece], self._segments.geometries[own])
        points, pair = shapely.get_coordinates(met, return_index=True)
        return piece[pair], as_complex(points)

    @cached_property
    def top(self) -> float:
        return float(self.vertices.imag.max())

    @cached_property
    def level(self) -> bool:
        return self.top == self.vertices.imag.min()

    def height(self, x: Real) -> Real:
        return np.full(np.shape(x), self.top) if self.level else np.interp(x, *self._xy)

    def depth(self, z: Complex) -> Real:
        return (self.top if self.level else self.height(z.real)) - z.imag
