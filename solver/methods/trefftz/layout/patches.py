"""Patches: the connected pieces of rock that lie in one box and one region."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely

from solver.arrays import Complex, Index, Real, as_point, as_rows, run_starts
from solver.budget import Check
from solver.geometry import Section
from solver.geometry.adjacency import Segments, shared_segments
from solver.geometry.regions import polygons_in_rock
from solver.methods.trefftz.layout.boxes import Tree

_GRID = 2.0**-33  # vertices are rounded to this, so that no patch is a speck of rounding error


@dataclass(frozen=True, eq=False)
class Patches:
    section: Section
    tree: Tree
    polygons: Any
    box: Index
    region: Index
    segments: Segments
    # The smallest rectangle around each patch, which sets its coordinates s and t.
    centre: Complex
    heading: Complex  # of the long side
    half_length: Real
    half_width: Real

    def __len__(self) -> int:
        return len(self.box)

    @cached_property
    def in_varying_region(self) -> np.ndarray:
        return self.section.varying[self.region]

    @cached_property
    def halves(self) -> Real:
        return np.array([self.half_length, self.half_width])

    @cached_property
    def aspect(self) -> Real:
        return self.half_width / self.half_length

    def local(self, vectors: Complex, patch: Index) -> tuple[Real, Real]:
        """Rows of vectors in the coordinates of each row's patch."""
        turned = vectors * self.heading[patch, None].conj()
        length, width = self.halves[:, patch, None]
        return turned.real / length, turned.imag / width

    def coordinates(self, z: Complex, patch: Index) -> tuple[Real, Real]:
        return self.local(z - self.centre[patch, None], patch)

    def gradient(self, along_s: Real, along_t: Real, patch: Index) -> Complex:
        """d/dx + i d/dy, from the derivatives in the patches' own coordinates."""
        slope = along_s / self.half_length[patch] + 1j * (along_t / self.half_width[patch])
        return slope * self.heading[patch]

    def locate(self, z: Complex) -> Index:
        """The patch that holds each point of the rock."""
        keys, order, shared = self._by_box_and_region
        # A point on a corner of the drawing is on a cut too. It must not take the box of one side
        # and the region of the other, so step off by more than the rounding of the vertices.
        z = z + _GRID * (5.3 - 7.9j)
        key = self.tree.locate(z) * len(self.section.regions) + self.section.region_of(z)
        place = np.searchsorted(keys, key).clip(max=len(keys) - 1)
        patch = order[place]
        # A box can hold several pieces of one region, and rounding can put a point in none.
        doubtful = np.flatnonzero((keys[place] != key) | shared[place])
        if len(doubtful):
            patch[doubtful] = self._index.nearest(as_point(z[doubtful]))
        return patch

    @cached_property
    def _by_box_and_region(self) -> tuple[Index, Index, np.ndarray]:
        key = self.box * len(self.section.regions) + self.region
        keys, order, counts = np.unique(key, return_index=True, return_counts=True)
        return keys, order, counts > 1

    @cached_property
    def _index(self) -> shapely.STRtree:
        return shapely.STRtree(self.polygons)


def cut(section: Section, tree: Tree, checkpoint: Check) -> Patches:
    lines = tree.cuts()
    if section.buoyancy:  # its load jumps at a trace, so a stub there makes a vertex on the ground
        traces = section.ends_of_kind("trace")
        lines = np.concatenate([lines, as_rows(np.add.outer(traces, [-1e-9j, 1e-9j]))])
    noded = _noded(section.outlines, shapely.multilinestrings(shapely.linestrings(lines)))
    checkpoint()
    polygons, inside = polygons_in_rock(noded, section.ground)
    checkpoint()
    segments = shared_segments(polygons)
    frames = _frames(segments, inside)
    return Patches(
        section, tree, polygons, tree.locate(inside), section.region_of(inside), segments, *frames
    )


def _noded(outlines: shapely.Geometry, cuts: shapely.Geometry) -> shapely.Geometry:
    """The lines between all their crossings, on the grid if any coordinates differ by less."""
    noded = shapely.union(outlines, cuts)
    xy = shapely.get_coordinates(noded)
    gaps = np.diff(np.sort(xy.T))
    if not gaps[gaps < 2 * _GRID].any():
        return noded
    noded = shapely.set_coordinates(noded, (xy / _GRID).round() * _GRID)
    # Rounding can lay one line over another. Snap rounding mends that, at three times the cost.
    return noded if noded.is_simple else shapely.union(outlines, cuts, grid_size=_GRID)


def _frames(segments: Segments, inside: Complex) -> tuple[Complex, Complex, Real, Real]:
    """Level rectangles, but for thin slanting patches, which get one along their sides."""
    inner = segments.right >= 0
    patch = np.concatenate([segments.left, segments.right[inner]])
    order = np.argsort(patch, kind="stable")
    patch = patch[order]
    first = run_starts(patch)
    z = np.concatenate([segments.start, segments.end[inner]])[order] - inside[patch]
    mean = np.add.reduceat(z, first) / np.bincount(patch)
    slant = np.sqrt(np.add.reduceat((z - mean[patch]) ** 2, first) + 1e-300)
    headings = np.array([np.ones(len(slant)), slant / np.abs(slant)])
    turned = as_rows(z * headings.conj()[:, patch])
    low, high = (
        extreme.reduceat(turned, first, 1).view(complex)[..., 0]
        for extreme in (np.minimum, np.maximum)
    )
    half = (high - low) / 2
    area = half.real * half.imag
    pick = (area[1] < 0.6 * area[0]).astype(int), np.arange(len(slant))
    heading, half, centre = headings[pick], half[pick], inside + (headings * (high + low) / 2)[pick]
    upright = half.imag > half.real
    sides = np.maximum(half.real, half.imag), np.minimum(half.real, half.imag)
    return centre, np.where(upright, 1j * heading, heading), *sides
