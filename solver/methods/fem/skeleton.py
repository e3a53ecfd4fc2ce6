"""The lines that every mesh must follow, cut so that they meet only at their ends."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from solver.arrays import (
    Complex,
    Index,
    Mask,
    Real,
    as_complex,
    as_line,
    as_point,
    as_rows,
    consecutive,
)
from solver.budget import Check
from solver.geometry import Section
from solver.geometry.frame import SNAP
from solver.methods.fem.guides import guides

# Lines closer than the first of these are made to coincide. Moving one can bring it near another,
# so in a knot of about that size it may never settle; the knot is then tried at another size.
_NEAR = SNAP * np.array([2, 0.3, 7, 0.05, 30])
_ALIGNED = 1e-3  # an endless segment whose ends differ by less in x or y is upright or level


@dataclass(frozen=True, eq=False)
class Skeleton:
    """The ground, the far box, the boundaries, the faults and the guides as one plane graph."""

    points: Complex
    edges: Index  # (n, 2), the lower point first
    material: Mask  # the edges that bound a region
    faulted: Mask
    slip: Complex  # (n, 2): u or ux + i uy, on an edge's left less that on its right, at its ends
    from_faults: csr_array  # gives that, flattened, from `fault_slip` for any slip on these faults
    reach: float  # of the far box; a power of two

    @classmethod
    def of(cls, section: Section, check: Check) -> "Skeleton":
        reach = 2 ** np.ceil(np.log2(section.frame.reach))
        drawn, slip = _segments(section, reach, check), fault_slip(section)
        noded = next(filter(None, (_noded(drawn, near, check) for near in _NEAR)), None)
        if noded is None:
            cause = "Finite elements cannot untangle curves that all but coincide. Make them meet."
            raise section.model.error(cause)
        points, pieces, source = noded
        edges, edge = np.unique(np.sort(pieces), axis=0, return_inverse=True)
        sides = len(section.edges.start)
        from_faults = interpolation(points, pieces, edge, drawn, source)[:, 2 * sides :]
        from_faults = from_faults[:, : len(slip)]
        total = (from_faults @ slip).reshape(-1, 2)
        material = np.bincount(edge, source < sides) > 0
        return cls(points, edges, material, total.any(axis=1), total, from_faults, float(reach))

    @cached_property
    def chords(self) -> Complex:
        return np.diff(self.points[self.edges])[:, 0]

    @cached_property
    def dislocation(self) -> Complex:
        """The slip that ends at each point: a tip's, or what a bend or a junction leaves over."""
        net = np.zeros(len(self.points), complex)
        np.add.at(net, self.edges, self.slip * [1, -1])
        return net

    def degree(self, which: Mask) -> Index:
        """How many of some edges meet at each point."""
        return np.bincount(self.edges[which].ravel(), minlength=len(self.points))

    @cached_property
    def side_lengths(self) -> tuple[Real, Real]:
        """The shortest and the longest of the regions' sides at each point."""
        ends, length = self.edges[self.material], np.abs(self.chords)[self.material, None]
        shortest, longest = np.full(len(self.points), np.inf), np.zeros(len(self.points))
        np.minimum.at(shortest, ends, length)
        np.maximum.at(longest, ends, length)
        return shortest, longest

    def gaps(self, points: Index, within: Real) -> Real:
        """From some points to the nearest region's side that does not end there, if it is near."""
        edges = self.edges[self.material]
        lines, z = as_line(self.points[edges]), self.points[points]
        point, edge = shapely.STRtree(lines).query(_squares(z, within))
        apart = (edges[edge] != points[point, None]).all(axis=1)
        point, edge = point[apart], edge[apart]
        gaps = np.full(len(points), np.inf)
        np.minimum.at(gaps, point, shapely.distance(as_point(z)[point], lines[edge]))
        return gaps

    @cached_property
    def side_bend(self) -> Real:
        return self._bend(self.material)

    @cached_property
    def fault_bend(self) -> Real:
        return self._bend(self.faulted)

    def _bend(self, which: Mask) -> Real:
        """How far some edges turn at each point: about the angle, and 1 at an end or a junction."""
        heading = (self.chords / np.abs(self.chords))[which, None] * [1, -1]
        pull = np.zeros(len(self.points), complex)
        np.add.at(pull, self.edges[which], heading)
        return np.where(self.degree(which) > 2, 1, np.abs(pull))


def groups(count: int, first: Index, second: Index) -> Index:
    """A label for each of `count` things, shared by those that the pairs link."""
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(links, directed=False)[1]


def fault_slip(section: Section) -> Complex:
    """At the start and the end of each segment of the faults, in one row."""
    return np.concatenate([section.jumps(line).T for line in section.faults], dtype=complex).ravel()


def interpolation(
    points: Complex, pieces: Index, row: Index, segments: Complex, source: Index
) -> csr_array:
    """The matrix from slip at the ends of segments to that at the ends of their pieces.

    Each piece is taken from its lower point, and those with the same `row` are added up.
    """
    share = ((points[np.sort(pieces)] - segments[source, :1]) / np.diff(segments)[source]).real
    weights = np.stack([1 - share, share], axis=2).clip(0, 1) * np.sign(np.diff(pieces))[..., None]
    places = np.broadcast_arrays(
        2 * row[:, None, None] + [[0], [1]], 2 * source[:, None, None] + [0, 1]
    )
    shape = 2 * (row.max(initial=-1) + 1), segments.size
    return csr_array((weights.ravel(), tuple(map(np.ravel, places))), shape)


def _segments(section: Section, reach: float, check: Check) -> Complex:
    """The two ends of every segment: the regions' sides, the faults, and then the guides."""
    lines = [consecutive(line.points) for line in section.faults]
    ends = np.concatenate([section.edges.ends, *lines, *map(consecutive, guides(section, check))])
    return _stretched(ends, section.frame.reach, reach)


def _stretched(segments: Complex, old: float, new: float) -> Complex:
    """With the far box moved out, and the endless segments carried on in their directions."""
    rows = as_rows(segments)
    on_box = np.abs(rows) > old * (1 - 1e-9)
    slanting = (np.abs(rows[:, 1] - rows[:, 0]) > _ALIGNED).all(axis=1)
    scaled = np.isin(segments, segments[slanting]) & on_box.any(axis=2)
    rows[scaled] *= new / old
    return np.where(on_box, np.sign(rows) * new, rows).view(complex)[..., 0]


def _noded(segments: Complex, near: float, check: Check) -> tuple[Complex, Index, Index] | None:
    """Points, pieces as pairs of them, and the segment from which each piece comes."""
    points: Complex = segments.ravel()
    pieces: Index = np.arange(segments.size).reshape(-1, 2)
    source: Index = np.arange(len(segments))
    for _ in range(10):
        check()
        points = _squared_off(points, pieces)
        # Of points that coincide, the first stays: a region's rather than a fault's.
        pairs = KDTree(as_rows(points)).query_pairs(near, output_type="ndarray")
        label = groups(len(points), *pairs.T)
        points, pieces = points[np.unique(label, return_index=True)[1]], label[pieces].astype(int)
        kept = pieces[:, 0] != pieces[:, 1]
        pieces, source = pieces[kept], source[kept]

        lines = as_line(points[pieces])
        tree = shapely.STRtree(lines)
        piece, point = _touching(points, pieces, tree, near)
        check()
        if len(piece):
            pieces, parent = split(points, pieces, piece, point)
            source = source[parent]
        elif len(crossings := _crossings(points, pieces, *tree.query(lines))):
            points = np.append(points, crossings)
        else:
            return points, pieces, source
    return None


def _squared_off(points: Complex, pieces: Index) -> Complex:
    """With level and upright endless pieces exactly so again, after their inner ends have moved.

    Two that part by a hair over the whole way to the box would be one line to within rounding.
    """
    rows = as_rows(points)
    on_box = np.abs(rows) == np.abs(rows).max()
    pairs = np.concatenate([pieces, pieces[:, ::-1]])
    outer, inner = pairs[on_box[pairs[:, 0]].any(axis=1) & ~on_box[pairs[:, 1]].any(axis=1)].T
    aligned = np.abs(rows[outer] - rows[inner]) < _ALIGNED
    rows[outer] = np.where(aligned, rows[inner], rows[outer])
    return as_complex(rows)


def _touching(
    points: Complex, pieces: Index, tree: shapely.STRtree, near: float
) -> tuple[Index, Index]:
    """The pieces that pass through a point, and the points."""
    point, piece = tree.query(_squares(points, near))
    start, end = points[pieces[piece]].T
    turn = np.abs(end - start) / (end - start)
    after, before = (points[point] - start) * turn, (points[point] - end) * turn
    on = (np.abs(after.imag) < near) & (after.real > 0) & (before.real < 0)
    on &= (pieces[piece] != point[:, None]).all(axis=1)
    return piece[on], point[on]


def _squares(z: Complex, half: Real | float) -> np.ndarray:
    return shapely.box(z.real - half, z.imag - half, z.real + half, z.imag + half)


def _crossings(points: Complex, pieces: Index, one: Index, other: Index) -> Complex:
    apart = (one < other) & (pieces[one, :, None] != pieces[other, None]).all(axis=(1, 2))
    (a, b), (c, d) = points[pieces[one[apart]]].T, points[pieces[other[apart]]].T
    sides = [((z - p) / (q - p)).imag for p, q, z in ((a, b, c), (a, b, d), (c, d, a), (c, d, b))]
    cross = (sides[0] * sides[1] < 0) & (sides[2] * sides[3] < 0)
    return c[cross] + (d - c)[cross] * sides[0][cross] / (sides[0] - sides[1])[cross]


def split(points: Complex, pieces: Index, piece: Index, point: Index) -> tuple[Index, Index]:
    """Cut pieces at points that lie on them. Also gives each one's parent."""
    whole = np.arange(len(pieces))
    parent, last = np.concatenate([whole, piece, whole]), np.full(len(pieces), np.inf)
    # A share of an endless piece would have too few digits to tell near points apart.
    along = (points[point] * np.diff(points[pieces[piece]])[:, 0].conj()).real
    order = np.lexsort((np.concatenate([-last, along, last]), parent))
    chain, parent = np.concatenate([pieces[:, 0], point, pieces[:, 1]])[order], parent[order]
    linked = parent[1:] == parent[:-1]
    return consecutive(chain)[linked], parent[1:][linked]
