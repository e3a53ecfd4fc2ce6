"""Where the mesh's vertices go: at the centres of a quadtree's leaves, and where they cut lines.

Lines that run side by side are cut at the same x (or y), so a thin layer gets long right-angled
triangles. Those are as accurate as round ones, and their number does not depend on the thickness.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from solver.arrays import Complex, Index, Real
from solver.budget import Check

SMALLEST = 1e-12  # of a leaf, as a share of its distance from the origin; rounding sets it
_STEEP = 1.31  # steeper lines are cut at even y. Nobody draws this slope, where the rule changes.
_CLEARANCE = 0.35  # a leaf's centre is left out if a line passes this many sides from it
_NONE = np.zeros(0, complex)
_QUARTERS = np.array([-1 - 1j, -1 + 1j, 1 - 1j, 1 + 1j]) / 4


@dataclass(frozen=True, eq=False)
class Quadtree:
    """Cells are known by their centres, and those of level k have the side 2**k."""

    top: int  # the level of the four largest cells, which meet at the origin
    parents: Mapping[int, Complex] = field(default_factory=dict)  # the divided cells, sorted

    @property
    def reach(self) -> float:
        return 2.0**self.top

    def refined(self, z: Complex, size: Real, check: Check) -> "Quadtree":
        """With leaves no larger than `size` at the points, and none over twice its neighbour."""
        size = np.maximum(size, SMALLEST * np.maximum(np.abs(z), 1))
        levels = np.floor(np.log2(size)).astype(int) + 1
        parents, needed = dict(self.parents), _NONE
        for level in range(levels.min(initial=self.top), self.top + 1):
            check()
            side = 2.0**level
            cells = np.unique(_centres(np.append(needed, z[levels == level]), side))
            cells = cells[np.maximum(np.abs(cells.real), np.abs(cells.imag)) < self.reach]
            cells = cells[~self._divided(cells, level)]
            parents[level] = np.sort(np.append(parents.get(level, _NONE), cells))
            needed = (cells[:, None] + 4 * side * _QUARTERS).ravel()
        return Quadtree(self.top, parents)

    def sizes(self, z: Complex) -> Real:
        """The side of the leaf at each point."""
        sizes, active = np.zeros(len(z)), np.arange(len(z))
        level = self.top
        while len(active):
            sizes[active] = 2.0**level
            active = active[self._divided(_centres(z[active], 2.0**level), level)]
            level -= 1
        return sizes

    def seeds(self, ends: Complex, check: Check) -> tuple[Complex, Index, Complex]:
        """The centres that are clear of some segments; the segments that are cut, and where."""
        segment, pieces, centre, side = self._pieces(ends, check)
        chord = pieces[:, 1] - pieces[:, 0]
        share = ((centre - pieces[:, 0]) * chord.conj()).real / (np.abs(chord) ** 2 + 1e-300)
        distance = np.abs(pieces[:, 0] + share.clip(0, 1) * chord - centre)
        taken = np.concatenate([centre[distance < _CLEARANCE * side], *self.parents.values()])
        cells = [(z[:, None] + 2.0**k * _QUARTERS).ravel() for k, z in self.parents.items()]
        free = np.concatenate([_NONE, *cells])
        return free[~np.isin(free, taken)], *_cuts(ends, segment, pieces, centre, side)

    def _divided(self, cells: Complex, level: int) -> np.ndarray:
        parents = self.parents.get(level, _NONE)
        if not len(parents):
            return np.zeros(len(cells), bool)
        return parents.take(np.searchsorted(parents, cells), mode="clip") == cells

    def _pieces(self, ends: Complex, check: Check) -> tuple[Index, Complex, Complex, Real]:
        """The segments' parts in each leaf, with the leaf's centre and side."""
        segment, centre = np.arange(len(ends)), np.zeros(len(ends), complex)
        start, end = ends.T
        found, level = [], self.top
        while len(segment):
            check()
            for part in (np.real, np.imag):
                a, b = part(start - centre), part(end - centre)
                cut = np.flatnonzero(a * b < 0)
                near = np.where(np.abs(a[cut]) < np.abs(b[cut]), start[cut], end[cut])
                at = near - (end - start)[cut] * (part(near - centre[cut]) / (b - a)[cut])
                segment = np.concatenate([segment, segment[cut]])
                centre = np.concatenate([centre, centre[cut]])
                start, end = np.concatenate([start, at]), np.concatenate([end, end[cut]])
                end[cut] = at
            offset = (start + end) / 2 - centre
            centre = (
                centre + 2.0 ** (level + 1) * _QUARTERS[2 * (offset.real > 0) + (offset.imag > 0)]
            )
            deeper = self._divided(centre, level)
            state = segment, start, end, centre
            found.append([a[~deeper] for a in (*state, np.full(len(centre), 2.0**level))])
            segment, start, end, centre = (a[deeper] for a in state)
            level -= 1
        segment, start, end, centre, side = (np.concatenate(c) for c in zip(*found, strict=True))
        return segment, np.stack([start, end], axis=1), centre, side


def _centres(z: Complex, side: float) -> Complex:
    """Of the cells that hold some points. A point between two cells is in the lower or left one."""
    return ((np.ceil(np.ascontiguousarray(z).view(float) / side) - 0.5) * side).view(complex)


def _cuts(
    ends: Complex, segment: Index, pieces: Complex, centre: Complex, side: Real
) -> tuple[Index, Complex]:
    """Where segments leave their leaves through a side that lies across them."""
    chord = ends[:, 1] - ends[:, 0]
    steep = np.abs(chord.imag) > _STEEP * np.abs(chord.real)
    turn = np.where(steep, -1j, 1)[segment, None]  # so that every segment runs along x
    x, whole = (pieces * turn).real, ends[segment] * turn
    walls = (centre[:, None] * turn).real + side[:, None] * [-0.5, 0.5]
    slack = side[:, None] * [-1, 1]
    reached = np.abs(np.sort(x) - walls) < 1e-3 * side[:, None]
    first, last = (np.sort(whole.real) - 0.02 * slack).T
    row, column = np.nonzero(reached & (walls > first[:, None]) & (walls < last[:, None]))
    once = np.unique(segment[row] + 1j * walls[row, column], return_index=True)[1]
    row, wall = row[once], walls[row, column][once]
    a, b = whole[row].T
    near = np.where(np.abs(a.real - wall) < np.abs(b.real - wall), a, b)
    y = near.imag + (wall - near.real) * (b - a).imag / (b - a).real
    return segment[row], (wall + 1j * y) * turn[row, 0].conj()
