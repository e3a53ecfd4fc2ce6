"""The regions into which the ground and the boundaries divide the rock."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from solver.arrays import (
    Complex,
    Index,
    as_complex,
    as_line,
    as_point,
    as_polygon,
    consecutive,
    coordinates,
    midpoints,
    slices,
)
from solver.budget import Check
from solver.geometry.findings import ABOVE_GROUND, Y_IS_UP, Findings
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.model import limits

GAP = 1e-3  # a boundary that stops this many fault depths short of a curve is carried on to it
_SNAPPED = 200  # points between checks, since GEOS holds each against every vertex of a line


def divide(
    ground: GroundLine,
    boundaries: Sequence[Complex],
    reach: float,
    findings: Findings,
    check: Check,
) -> Any:
    """The regions' polygons, out to the far box. Boundaries are scaled and already continued."""
    corners = [complex(reach, -reach), complex(-reach, -reach), ground.vertices[0]]
    outline = np.append(ground.vertices, corners)
    rock = as_polygon(outline)
    if not boundaries:
        return np.array([rock])
    lines = np.array([as_line(z) for z in (outline, *boundaries)])
    if _too_tangled(lines, check):
        findings.add(
            "boundaries", None, f"cross more often than the limit of {limits.CROSSINGS:,}."
        )
        findings.raise_any()
    noded = shapely.union_all(_joined(lines, reach, check))
    check()
    polygons, _ = polygons_in_rock(noded, ground)
    if len(polygons) > limits.REGIONS:
        findings.add("boundaries", None, f"make more regions than the limit of {limits.REGIONS:,}.")
        findings.raise_any()
    return polygons


def polygons_in_rock(noded: shapely.Geometry, ground: GroundLine) -> tuple[Any, Complex]:
    """Those that some lines enclose under the ground, and a point inside each."""
    polygons = shapely.get_parts(shapely.polygonize([noded]))
    inside = coordinates(shapely.point_on_surface(polygons))
    rock = ground.depth(inside) > 0
    return polygons[rock], inside[rock]


def _too_tangled(lines: Any, check: Check) -> bool:
    """Count crossings a block at a time, before noding can fill the memory with them."""
    rows, line = shapely.get_coordinates(lines, return_index=True)
    if len(rows) ** 2 < 4 * limits.CROSSINGS:
        return False
    same = line[1:] == line[:-1]
    segments = shapely.linestrings(consecutive(rows)[same])
    tree, count = shapely.STRtree(segments), 0
    for block in slices(len(segments), 64):
        check()
        count += tree.query(segments[block], predicate="crosses").shape[1]
        if count > 2 * limits.CROSSINGS:
            return True
    return False


def _joined(lines: Any, reach: float, check: Check) -> Any:
    """Make curves that meet within rounding share a vertex, and close the smallest gaps."""
    rows, owner = shapely.get_coordinates(lines, return_index=True)
    vertices = shapely.STRtree(shapely.points(rows))
    near = vertices.query(lines, predicate="dwithin", distance=SNAP)
    line, point = near[:, near[0] != owner[near[1]]]
    z, met = as_complex(rows), set(point.tolist())
    stubs = [
        as_line(z[end] + np.array([0, GAP]) * np.sign(z[end] - z[inner]))
        for first, after in pairwise(owner.searchsorted(range(1, len(lines) + 1)).tolist())
        for end, inner in ((first, first + 1), (after - 1, after - 2))
        if end not in met and abs(z[end]) < reach and z[first] != z[after - 1]
    ]
    # Noding joins those that touch exactly, as most do.
    if near.size > vertices.query(lines, predicate="intersects").size:
        lines = _snapped(lines, line, owner[point], check)
    return [*lines, *stubs]


def _snapped(lines: Any, line: Index, other: Index, check: Check) -> Any:
    """Each `line` with the vertices of each `other` that are within rounding of it."""
    lines = lines.copy()
    for k in np.unique(line):
        # Snap to the others as they now stand, or two near vertices would swap places.
        others = coordinates(lines[np.unique(other[line == k])])
        others = as_point(others[~np.isin(others, coordinates(lines[k]))])
        shapely.prepare(lines[k])
        near = others[shapely.dwithin(lines[k], others, SNAP)]
        for block in slices(len(near), _SNAPPED):
            check()
            lines[k] = shapely.snap(lines[k], shapely.multipoints(near[block]), SNAP)
    return lines


def check_boundaries(
    polygons: Any,
    boundaries: Sequence[Complex],
    frame: Frame,
    ground: GroundLine,
    findings: Findings,
    check: Check,
) -> None:
    """Report each boundary that divides nothing: its material would flood the next region."""
    if not boundaries:
        return
    rims = shapely.multilinestrings(shapely.get_rings(polygons))
    shapely.prepare(rims)
    for index, z in enumerate(boundaries):
        check()
        middles = midpoints(z)
        buried = middles[ground.depth(middles) > 2 * SNAP]
        some = buried[:: len(buried) // 3 + 1]
        if shapely.dwithin(rims, as_point(some), 2 * SNAP).any():
            continue
        # The quick test can miss a boundary that is mostly overshoot.
        rest = shapely.difference(as_line(z), ground.line.buffer(3 * SNAP))
        if shapely.intersection(rest, rims.buffer(2 * SNAP, quad_segs=1)).length > 1e3 * SNAP:
            continue
        ends = z[[0, -1]]
        loose = ends[(ground.depth(ends) > SNAP) & (np.abs(ends) < frame.reach)]
        if len(loose):
            gap = shapely.distance(rims, as_point(loose))
            cause = (
                "encloses nothing: it stops in the rock at {at}. Carry it to the ground or to "
                "another boundary, close it, or make it endless."
            )
            findings.add("boundaries", index, cause, frame.position(loose[gap.argmax()]))
        else:
            first = findings.model.boundaries[index].points[0]
            findings.add("boundaries", index, ABOVE_GROUND, first)


def assign_materials(polygons: Any, frame: Frame, findings: Findings) -> list[int]:
    """The index of each region's material."""
    owners, tree = [0] * len(polygons), shapely.STRtree(polygons)
    for index, material in enumerate(findings.model.materials):
        if index == 0 or material.at is None:
            continue
        z = frame.scaled(as_complex(material.at))[0]
        found = tree.query(shapely.Point(z.real, z.imag), predicate="intersects")
        if len(found) == 0:
            cause = "is placed at {at}, above the ground. " + Y_IS_UP
        elif len(found) > 1:
            cause = "is placed at {at}, on a boundary. Move the point inside its region."
        elif owners[found[0]]:
            other = findings.name("materials", owners[found[0]])
            cause = f"at {{at}} claims the same region as {other}."
        else:
            owners[found[0]] = index
            continue
        findings.add("materials", index, cause, material.at)
    return owners
