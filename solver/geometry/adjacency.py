"""Which polygon lies on each side of each segment, in polygons that tile an area."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely

from solver.arrays import Complex, Index, as_complex, as_rows

OUTSIDE = -1


@dataclass(frozen=True, eq=False)
class Segments:
    """Each segment once, in the order of its left polygon's rings."""

    start: Complex
    end: Complex
    left: Index
    right: Index  # OUTSIDE where there is no polygon

    @property
    def ends(self) -> Complex:
        """The start and the end of each, as a row."""
        return np.array([self.start, self.end]).T

    def lines(self) -> tuple[Any, Index]:
        """The runs that have the same polygons beside them, and the one on the right of each."""
        opens = np.ones((len(self.start), 2), bool)  # only a run's first segment adds its start
        opens[1:, 0] = self.start[1:] != self.end[:-1]
        opens[1:, 0] |= (self.left[1:] != self.left[:-1]) | (self.right[1:] != self.right[:-1])
        run = (opens[:, 0].cumsum() - 1).repeat(opens[:, 0] + 1)
        lines = shapely.linestrings(as_rows(self.ends[opens]), indices=run)
        return lines, self.right[opens[:, 0]]


def shared_segments(polygons: Any) -> Segments:
    """The polygons must come from one noded set of lines, so that neighbours share vertices."""
    rings, polygon = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    rows, ring = shapely.get_coordinates(rings, return_index=True)
    z = as_complex(rows)
    (first,) = ((ring[1:] == ring[:-1]) & (z[1:] != z[:-1])).nonzero()
    start, end, left = z[first], z[first + 1], polygon[ring[first]]
    # No segments cross, so only the two copies of a shared one have the same middle.
    order = (middles := start + end).argsort()
    shared = middles[order[1:]] == middles[order[:-1]]
    one, other = order[1:][shared], order[:-1][shared]
    right = np.full(len(left), OUTSIDE)
    right[one], right[other] = left[other], left[one]
    once = left > right
    return Segments(start[once], end[once], left[once], right[once])
