"""A k-d tree of boxes over the whole section, fine near chosen spots and coarse far from them."""

from bisect import bisect
from collections.abc import Iterable, Sequence
from copy import copy
from math import asinh, sinh
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np

from solver.arrays import Complex, Index, Real
from solver.budget import Check

SMALLEST = 2e-8  # no box is cut below this size
_MANY = 50  # spots that take long enough to be worth a check for Stop
_MARGIN = 0.8  # a spot counts as farther away than it is, by this share of its own clearance
_RATIO = 3.0  # of a box's size to its distance from a spot
_SLOW_FROM = 6.0
_ROOM = 0.3  # of its narrower side: the least that a repeated cut keeps, and the most it moves
_MILD_RANGE, _MILD_POWER = 40.0, 0.3  # boxes up to this many times a mild spot's size grow faster


class Spot(NamedTuple):
    """A place where boxes must be no larger than `size`, and from which they may grow."""

    x: float
    y: float
    size: float
    corner: bool = False  # of the drawing; the smallest boxes then meet on it
    mild: bool = False  # w is continuous there, so little of it is left to resolve close by

    def share(self, size: float) -> float:
        """How much of its usual clearance a box of this size needs."""
        return min(size / (_MILD_RANGE * self.size), 1.0) ** _MILD_POWER if self.mild else 1.0


# A spot with its margin: left, bottom, right, top, then the spot's size and the spot. A box is cut
# if the whole square is within its clearance. Plain tuples are much the quickest to search.
_Square = tuple[float, float, float, float, float, Spot]


def spots_at(z: Complex, sizes: Real, corner: bool, mild: bool = False) -> list[Spot]:
    return [
        Spot(*row, corner, mild)
        for row in zip(z.real.tolist(), z.imag.tolist(), sizes.tolist(), strict=True)
    ]


class Grading(NamedTuple):
    """How fast the boxes may grow with their distance from a spot."""

    weak_from: float = 16.0  # beyond it the field is weak, so boxes grow faster than their distance
    slow_to: float = 0.0  # boxes from _SLOW_FROM up to this size grow more slowly than the rest
    slow_ratio: float = _RATIO

    def clearance(self, size: float) -> float:
        """How far a box must keep from a singular point."""
        distance = size / (self.slow_ratio if _SLOW_FROM < size < self.slow_to else _RATIO)
        weakness = distance / self.weak_from
        return self.weak_from * weakness**0.65 if weakness > 1 else distance


def _square(spot: Spot, grading: Grading) -> _Square:
    x, y, size, *_ = spot
    margin = _MARGIN * grading.clearance(size) * spot.share(size)
    return x - margin, y - margin, x + margin, y + margin, size, spot


class Boxes:
    def __init__(
        self,
        reach: float,
        top: float,
        guides: Sequence[list[float]],
        grading: Grading,
        most: int,
        checkpoint: Check,
    ) -> None:
        """`guides` are the sorted x of upright edges and y of level ones, which cuts prefer."""
        self._guides, self._most, self._checkpoint = guides, most, checkpoint
        self._grading = grading
        self.bounds = [(-reach, -reach, reach, top)]  # left, bottom, right, top
        self._axis, self._cut, self._child = [0], [0.0], [0]  # a leaf has child 0

    def __len__(self) -> int:
        return (len(self.bounds) + 1) // 2

    @property
    def full(self) -> bool:
        """Whether there are so many boxes that cutting has stopped short."""
        return len(self.bounds) >= 2 * self._most

    def split(self, box: int, axis: int, cut: float, slack: float) -> int:
        """Cut a leaf, on a guide if one is within `slack`. Returns the first of the two halves."""
        guides = self._guides[axis]
        if guides and slack:
            after = bisect(guides, cut)
            nearest = min(guides[max(after - 1, 0) : after + 1], key=lambda g: abs(g - cut))
            cut = nearest if abs(nearest - cut) < slack else cut
        x0, y0, x1, y1 = self.bounds[box]
        self._axis[box], self._cut[box], self._child[box] = axis, cut, len(self.bounds)
        if axis:
            self.bounds += [(x0, y0, x1, cut), (x0, cut, x1, y1)]
        else:
            self.bounds += [(x0, y0, cut, y1), (cut, y0, x1, y1)]
        self._axis += [0, 0]
        self._cut += [0.0, 0.0]
        self._child += [0, 0]
        return self._child[box]

    def halve(self, box: int, axis: int) -> tuple[int, int]:
        """Cut a leaf in two: evenly near the faults, geometrically far from them."""
        low, high = self.bounds[box][axis], self.bounds[box][axis + 2]
        cut = sinh((asinh(low) + asinh(high)) / 2)
        first = self.split(box, axis, cut, 0.3 * min(cut - low, high - cut))
        return first, first + 1

    def repeat(self, tree: "Tree", places: Complex) -> None:
        """Make another tree's cuts, each through its place in this frame, as far as they fit."""
        pending = [(0, 0)]
        while pending and not self.full:
            old, box = pending.pop()
            if child := int(tree.child[old]):
                axis = int(tree.axis[old])
                cut = float(places[old].imag if axis else places[old].real)
                low, high = self.bounds[box][axis::2]
                room = min(cut - low, high - cut)
                if room > _ROOM * np.abs(tree.bounds[old, axis::2] - tree.cut[old]).min():
                    first = self.split(box, axis, cut, _ROOM * room)
                    pending += [(child, first), (child + 1, first + 1)]
                else:  # a side of the box has moved up to it, so only one half is left
                    pending.append((child + (cut - low < high - cut), box))

    def is_leaf(self, box: int) -> bool:
        return not self._child[box]

    def refine(self, spots: Iterable[Spot]) -> None:
        """Cut until every box is small enough for every spot."""
        usual = Grading(self._grading.weak_from)
        pending = [(0, [_square(spot, usual) for spot in sorted(spots, key=attrgetter("size"))])]
        while pending and not self.full:
            box, candidates = pending.pop()
            if len(candidates) > _MANY:
                self._checkpoint()
            x0, y0, x1, y1 = self.bounds[box]
            size, active = max(x1 - x0, y1 - y0), []
            clear = max(0.7 * self._grading.clearance(size), SMALLEST)
            x0, y0, x1, y1 = x0 - clear, y0 - clear, x1 + clear, y1 + clear
            for square in candidates:
                left, bottom, right, top, least, spot = square
                if least >= size:  # and so are all that follow
                    break
                if left < x0 or right > x1 or bottom < y0 or top > y1:
                    continue
                if spot.mild and size < _MILD_RANGE * least:
                    inside = min(left - x0, x1 - right, bottom - y0, y1 - top)
                    if inside < (1 - spot.share(size)) * clear:
                        continue
                active.append(square)
            if active and size > SMALLEST:
                first = self._child[box] or self._split_around(box, active)
                pending += [(first, active), (first + 1, active)]

    def _split_around(self, box: int, squares: list[_Square]) -> int:
        """Cut a box across its long side, so that as few boxes as possible follow.

        A box that is nearly small enough is cut through its corner spot. Otherwise the end that is
        clear of all spots is cut off whole, if that is a fair part of the box. Failing that, the
        box is halved. The shares were tuned for the fewest boxes, and do not affect accuracy.
        """
        x0, y0, x1, y1 = self.bounds[box]
        axis = int(y1 - y0 > x1 - x0)
        low, high, across = (y0, y1, x1 - x0) if axis else (x0, x1, y1 - y0)
        length, finest = high - low, squares[0][5]
        at = finest[axis]
        if finest.corner and length < 3 * finest.size and abs(at - (low + high) / 2) < 0.4 * length:
            return self.split(box, axis, at, 0.0)
        # Take off as much of one end as can stay in one piece.
        first, last = min(squares, key=itemgetter(axis + 2)), max(squares, key=itemgetter(axis))
        from_high = high - last[5][axis] > first[5][axis] - low
        sense, square, far = (1, last, high) if from_high else (-1, first, low)
        spot = square[5]
        reach, margin = sense * (far - spot[axis]), spot.x - square[0]
        size = min(max(across, 0.85 * reach), length)
        gap = self._grading.clearance(size) * spot.share(size) - margin
        taken = min(reach - max(gap, 0.48 * spot.size), length - 0.48 * min(spot.size, length))
        if not 0.3 * length < taken < length - 0.3 * min(gap, 0.8 * length):
            return self.split(box, axis, (low + high) / 2, 0.15 * length)
        return self.split(box, axis, far - sense * taken, 0.2 * min(taken, length - taken))

    def leaves(self) -> Index:
        return np.flatnonzero(np.array(self._child) == 0)

    def copy(self, checkpoint: Check) -> "Boxes":
        other = copy(self)
        other._checkpoint = checkpoint
        other.bounds, other._axis = list(self.bounds), list(self._axis)
        other._cut, other._child = list(self._cut), list(self._child)
        return other

    def frozen(self) -> "Tree":
        return Tree(*map(np.array, (self.bounds, self._axis, self._cut, self._child)))


class Tree(NamedTuple):
    bounds: Real
    axis: Index
    cut: Real
    child: Index

    def cuts(self) -> Real:
        """The cuts as segments, of shape (n, 2, 2)."""
        inner = self.child[self.child > 0]
        return np.stack([self.bounds[inner + 1, :2], self.bounds[inner, 2:]], axis=1)

    def locate(self, z: Complex) -> Index:
        """The leaf that holds each point."""
        xy, leaf = np.ascontiguousarray(z).view(float), self.child == 0
        # A leaf leads to itself, so the points that have arrived need only be set aside at times.
        child = np.where(leaf, np.arange(len(leaf)), self.child)
        cut = np.where(leaf, np.inf, self.cut)
        box, rows = np.zeros(len(z), int), np.arange(len(z))
        while len(rows):
            at, places = box[rows], 2 * rows
            for _ in range(8):
                at = child[at] + (xy[places + self.axis[at]] > cut[at])
            box[rows] = at
            rows = rows[~leaf[at]]
        return box
