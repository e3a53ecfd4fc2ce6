"""The first guess at the boxes, from the drawing alone. Most sections need no second.

Sizes are in fault depths. They were tuned for speed on random sections at a tolerance of 1e-3, and
mainly save rounds: the error estimate checks each result. But it relies on `_in_graded_rock`.
"""

from collections.abc import Iterator

import numpy as np
import shapely

from solver.arrays import Complex, Real, as_line, as_point, coordinates, midpoints
from solver.budget import Check
from solver.geometry import Section
from solver.geometry.corners import Corners
from solver.geometry.faults import FaultLine
from solver.methods.trefftz.adaptivity.detail import resolve_modulus
from solver.methods.trefftz.estimate import bending_error
from solver.methods.trefftz.layout.boxes import SMALLEST, Boxes, Grading, Spot, Tree, spots_at
from solver.methods.trefftz.layout.patches import Patches
from solver.methods.trefftz.load import CORNER_SIZE, Load, allowed_strain_error

_LONG_EDGE = 0.3  # a level or upright side of a region from this length attracts the cuts
_IN_PLANE = 0.6  # near the faults and corners, plane strain needs boxes of this share of the size
_OVER_END = 1.5  # the box on the ground over a fault's end
_BESIDE_ENDS = 1.0  # ground that takes much load has the same box this far to each side
_UNDER_VARYING_SLIP = 0.1, 0.15  # where such slip crosses a contact: along the strike, in plane
_TAPERED = 0.3  # slip that changes by more than this share along a fault counts as varying
_ON_FAULT = 0.45  # the largest box on a tip, or where a fault crosses a boundary
_USUAL_CHANGE = 0.3  # of ln(modulus) around a tip, for which that size holds
_AROUND = np.array([0, 1, 1j, -1, -1j]) / 2  # where that change is read, in sizes of the box
_RELIEF_REACH, _RELIEF_BOX = 4.0, 5.0  # relief is felt this far beyond the faults
_TIP_CLEARANCE = 2.5  # the box on a boundary, over its distance from a tip
_TIP_ON_BOUNDARY = 0.011  # the box where that distance is nil, for unit slip
_FOR_BENDING = 50.0  # times smaller still, on a plate whose bending takes up the whole tolerance
_FELT = 4.0  # a boundary that would get a larger box than this hardly feels the tip
_MOST_OUTLINES = 20  # more are searched in so many groups, or the work would grow as a square
_STRETCHES = 4  # a gradual change of slip is lumped in so many stretches, like blunt tips
_LEAST_CHANGE = 0.03  # of the slip, over a stretch that counts
_ON_STRETCH = 2.0  # the least box for such a stretch, over its length, for unit change
_SHALLOW = 0.1  # a fault's end within this depth is judged like a trace in graded rock
_LADDER = np.append(0, np.geomspace(3e-4, 1.5, 26))  # the sizes that are tried for its box
_CORNER_BOX = 8.5  # the box on a corner, times its strength, over the error allowed
_BURIED_GAIN = 2.25  # how much more error is allowed at a corner that is well under the ground
_CORNER_STRAIN = 0.016  # the squared error in strain for each unit of box and of squared strength
_WEAK_FROM = (16.0, 24.0), (64.0, 180.0)  # along the strike and in the plane; uniform or varying
_PLATE = 3.0  # in the plane, the length from which a plate's bending shapes the far boxes


def first_boxes(
    load: Load, corners: Corners, most: int, checkpoint: Check, guide: Patches | None = None
) -> tuple[Boxes, Complex]:
    """At most about `most` boxes, and the points at which w is singular.

    Starting from the cuts of a like drawing's patches, as a `guide`, usually saves a round.
    """
    section = load.section
    start, chord = section.edges.start, section.edges.end - section.edges.start
    long = np.abs(chord) > _LONG_EDGE
    guides = start.real[long & (chord.real == 0)], start.imag[long & (chord.imag == 0)]
    top = section.ground.top + SMALLEST
    ordered = [sorted(g.tolist()) for g in guides]
    boxes = Boxes(section.frame.reach, top, ordered, _grading(section), most, checkpoint)
    if guide:
        places = guide.section.frame.unscaled(guide.tree.cut * (1 + 1j))
        boxes.repeat(guide.tree, section.frame.scaled(places))

    sources = list(_sources(load, section.tolerance))
    boxes.refine([*sources, *_bends(corners, load)])
    if section.focus:
        boxes.refine(spots_at(*section.focus, corner=True))
    for region in section.property_regions:
        if not region.uniform:
            resolve_modulus(boxes, region, load, checkpoint)
    return boxes, np.append(corners.z, [complex(s.x, s.y) for s in sources if s.corner])


def _grading(section: Section) -> Grading:
    """A plate on soft or relaxed rock carries the motion far out, and bends on the way."""
    frame, bends = section.frame, section.in_plane and section.frame.plate_length > _PLATE
    if section.judged == np.inf and not bends:
        return Grading(_WEAK_FROM[section.in_plane][bool(section.varying.any())])
    # In steady slip a plate has no length: its two halves move as blocks.
    steady = section.datum < np.inf and frame.plate_length < 1
    length = max(frame.extent, section.judged if steady else 0)
    weak_from, slow_ratio = (300, 1.5) if section.in_plane else (30, 2.3)
    return Grading(weak_from * length, 10 * length, slow_ratio)


def coarseness(tree: Tree, load: Load) -> float:
    """How many times larger some boxes are than a first guess for this load would make them."""
    x, y, size, *_ = np.array(list(_sources(load, max(load.section.tolerance, 1e-3)))).T
    bounds = tree.bounds[tree.locate(x + 1j * y)]
    return float(((bounds[:, 2:] - bounds[:, :2]).max(axis=1) / size).max())


def _bends(corners: Corners, load: Load) -> Iterator[Spot]:
    """The error at a corner is in proportion to its box, its bend and the gradient there."""
    middles, turns, extents = corners.arcs()
    singular = ~corners.square | load.section.in_plane
    z, bend = np.append(corners.z[singular], middles), np.append(corners.bend[singular], turns)
    if not len(z):
        return
    section, distance, sharp = load.section, load.distance(z), np.arange(len(z)) < singular.sum()
    depth, strain = section.ground.depth(z), load.strain_size(z - 1e-3j * (distance < 1e-3))
    strength = bend * (strain.clip(max=30) + 0.1 * load.steepness(z))
    allowed = (section.tolerance - section.sampling_error) * (
        1 + _BURIED_GAIN * np.clip(depth / 0.1, 0, 1)
    )
    sizes = _CORNER_BOX * _IN_PLANE**section.in_plane * allowed / (strength * np.maximum(bend, 0.7))
    # An arc is smooth within its own extent, so there the error falls faster.
    sizes[~sharp] = 1.4 * extents * (sizes[~sharp] / extents) ** 0.45
    top = np.flatnonzero(sharp & (depth < 1e-6))
    if len(top):
        sizes[top] = np.minimum(sizes[top], _sizes_for_strain(z[top], strength[top], load))
    wanted = sizes < 2 * distance + 1
    for corner, chosen in ((True, wanted & sharp), (False, wanted & ~sharp)):
        yield from spots_at(z[chosen], sizes[chosen], corner, mild=True)


def _sizes_for_strain(z: Complex, strength: Real, load: Load) -> Real:
    """On the ground strain asks for more than u does.

    Its allowed error is shared evenly among the corners, but for those that stay under their share
    however large the box.
    """
    cost = _CORNER_STRAIN * strength**2 * load.strain_weight(z) + 1e-30
    gaps = np.diff(z.real, prepend=-np.inf, append=np.inf)
    extent = np.minimum(5 * np.minimum(gaps[1:], gaps[:-1]), 1)
    most = np.sort(cost * extent)
    left = allowed_strain_error(load.section.tolerance) ** 2 - np.cumsum(most) + most
    wanted = np.maximum((left / np.arange(len(z), 0, -1)).max() / cost, CORNER_SIZE)
    return np.where(wanted < extent + CORNER_SIZE, wanted, np.inf)


def _sources(load: Load, tolerance: float) -> Iterator[Spot]:
    """Where the faults load w most sharply."""
    section, ground = load.section, load.section.ground
    finer = (tolerance / 1e-3) ** 0.7 * _IN_PLANE**section.in_plane
    # A level ground takes no load: the faults' images see to it.
    outlines = np.append(section.contacts, [] if ground.level else [ground.line])
    if len(outlines) > _MOST_OUTLINES:
        groups = np.arange(len(outlines)) * _MOST_OUTLINES // len(outlines)
        outlines = shapely.multilinestrings(outlines, indices=groups)
    yield from _on_ground(load)
    yield from _around_changes(load, outlines, finer)
    for line in load.lines:
        for end, kind in zip((0, -1), line.ends, strict=True):
            if kind == "trace" and not ground.level:
                yield _at_trace(line, end, load, finer)
            if section.varying.any():
                yield from _in_graded_rock(line, end, load, tolerance)
        if len(section.contacts):
            yield from _at_crossings(line, load, outlines, finer)


def _on_ground(load: Load) -> Iterator[Spot]:
    section, x = load.section, load.ends.real.tolist()
    relief, left, right = not section.ground.level, min(x), max(x)
    if section.varying.any() or (section.in_plane and relief):
        x += [left - _BESIDE_ENDS, right + _BESIDE_ENDS]
    yield from (Spot(each, 0.0, _OVER_END) for each in x)
    if relief:
        yield Spot(left - _RELIEF_REACH, 0.0, _RELIEF_BOX)
        yield Spot(right + _RELIEF_REACH, 0.0, _RELIEF_BOX)


def _at_crossings(line: FaultLine, load: Load, outlines: np.ndarray, finer: float) -> list[Spot]:
    met = shapely.intersection(outlines, as_line(line.vertices))
    met = shapely.get_parts(met)
    z = coordinates(met[shapely.get_type_id(met) == 0])
    depth, jumps = load.section.ground.depth(z), load.section.jumps(line)
    tapered = max(np.ptp(jumps.real), np.ptp(jumps.imag)) > _TAPERED * np.abs(jumps).max()
    most = _UNDER_VARYING_SLIP[load.section.in_plane] if tapered else _ON_FAULT
    sizes = np.minimum(most, depth * (0.6 if tapered else 2)) * finer
    return spots_at(z[depth > 1e-6], sizes[depth > 1e-6], corner=True, mild=True)


def _around_changes(load: Load, outlines: np.ndarray, finer: float) -> Iterator[Spot]:
    """A change in the slip loads the rock around it where that varies, and each contact near it."""
    section = load.section
    changes = [(z, abs(step), 0.0) for z, step in load.tips.items()]
    changes += [each for line in load.lines for each in _stretches(line, load)]
    if not changes:
        return
    z, slip, length = map(np.array, zip(*changes, strict=True))
    depth, strength = section.ground.depth(z), slip + 0.1
    blunt = _ON_STRETCH * length * finer / np.sqrt(strength)
    if section.varying.any():
        size = np.minimum(_ON_FAULT, 0.02 + 3 * depth) * finer / (slip + 0.2)
        region = section.region_of(z)
        around = section.modulus(
            z[:, None] + size.clip(max=0.5)[:, None] * _AROUND, region[:, None]
        )
        size *= np.sqrt(_USUAL_CHANGE / (np.ptp(np.log(around), axis=1) + 1e-9)).clip(0.5, 10)
        varying = section.varying[region]
        yield from spots_at(z[varying], np.maximum(size, blunt)[varying], corner=False)
    if len(outlines):
        shortest = shapely.shortest_line(outlines[:, None], as_point(z))
        nearest = coordinates(shortest)[::2].reshape(-1, len(z))
        gap, clearance = np.abs(nearest - z), _TIP_CLEARANCE * _IN_PLANE**section.in_plane
        bending = bending_error(section) / section.tolerance
        on_boundary = _TIP_ON_BOUNDARY * finer / max(_FOR_BENDING * bending, 1)
        least = np.maximum(on_boundary * np.minimum(1, 3 * depth) / strength, blunt)
        size = np.maximum(clearance * gap / np.sqrt(strength), least)
        corner = (gap < least) & (length == 0)
        for kind, chosen in ((True, corner), (False, ~corner & (size < _FELT))):
            yield from spots_at(nearest[chosen], size[chosen], kind)


def _stretches(line: FaultLine, load: Load) -> Iterator[tuple[complex, float, float]]:
    """The middles of those in which the slip changes gradually, that change, and their lengths."""
    change = np.abs(np.subtract(*load.section.jumps(line)))
    if change.any():
        first, last = line.stations[change.nonzero()[0][[0, -1]] + [0, 1]]
        stops = np.linspace(first, last, 2 * _STRETCHES + 1)
        total = np.interp(stops[::2], line.stations, np.append(0, change.cumsum()))
        middles = np.interp(stops[1::2], line.stations, line.points)
        for z, amount in zip(middles.tolist(), np.diff(total).tolist(), strict=True):
            if amount > _LEAST_CHANGE:
                yield z, amount, (last - first) / _STRETCHES


def _at_trace(line: FaultLine, end: int, load: Load, finer: float) -> Spot:
    """Strain is infinite where slip that changes with depth meets the ground.

    Under level ground the fault's image holds that term. Elsewhere w must.
    """
    z, step = complex(line.vertices[end]), min(0.02, line.stations[-1])
    jumps = load.section.jumps(line)
    slip = np.append(jumps[0], jumps[1, -1])
    inside = np.interp(abs(line.stations[end] - step), line.stations, slip)
    cost = (abs(inside - slip[end]) / step) ** 2 * load.strain_weight(np.array([z]))[0]
    size = np.clip(0.07 / (cost + 1e-30), 0.002, 0.4).item() * finer
    return Spot(z.real, z.imag, size, corner=True, mild=True)


def _in_graded_rock(line: FaultLine, end: int, load: Load, tolerance: float) -> Iterator[Spot]:
    """Slip that changes along a fault, under a soft surface, leaves a step in w across its top.

    Over a length L of the fault, its height is about the integral of |ln mu - ln mu(L)| d(slip).
    No residual shows it in a box that is much wider, so there it must be within the tolerance.
    """
    section, top = load.section, line.vertices[end]
    jumps = section.jumps(line)
    change = np.append(0, np.abs(jumps[1] - jumps[0]).cumsum())
    if not change[-1] or section.ground.depth(np.array(top)) > _SHALLOW:
        return
    along = np.abs(line.stations[end] - _LADDER.clip(max=line.stations[-1]))
    z = section.in_rock(midpoints(np.interp(along, line.stations, line.points)))
    region = section.region_of(z[:1])  # a contact has spots of its own
    log = np.log(section.modulus(z, region.repeat(len(z))))
    slips = np.abs(np.diff(np.interp(along, line.stations, change)))
    steps = np.tril(np.abs(log[:, None] - log)) @ slips
    if (too_high := steps > tolerance).any():
        yield Spot(top.real, top.imag, _LADDER[too_high.argmax()].item(), corner=True, mild=True)
