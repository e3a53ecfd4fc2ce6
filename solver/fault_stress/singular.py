"""The places on a fault where its stress is not smooth, and those where it is infinite.

Toward such a place the stress grows as 1/r if the slip ends or dip-slip turns there, as ln r if
the slip's slope or the fault's direction changes, and as a power between the two in a corner of
the regions.
"""

import numpy as np
import shapely

from solver.arrays import Complex, Mask, Real, as_line, as_point, consecutive, coordinates
from solver.exact_fault import ExactFault
from solver.fault_stress.panels import Panels
from solver.fault_stress.wedge import is_singular
from solver.geometry import Section
from solver.geometry.frame import SNAP

_SAME = 10 * SNAP  # places this near each other are one
_APPROACH = np.array([1, 0.1, 0.01])  # distances at which the growth of the stress is read
_LASTING = 0.7  # of the last step, that a next one must reach; a finite limit's steps shrink faster
# Growth in each tenfold approach, of the fault's slip over its length. Less would add under 1% of
# that on the way from a kilometre to a centimetre, and is let pass.
_NOTICEABLE = 0.002
_GROWTH = np.log(10) / (2 * np.pi)  # the same for a unit step in the slope of the slip


def breaks(section: Section, fault: ExactFault, panels: Panels, most: int) -> dict[float, str]:
    """In order of t, the ends and each break between: why the stress is infinite there, or "".

    Of more than `most` kinks, or meetings with boundaries, only so many are looked at.
    """
    scale = fault.peak / fault.length or 1.0
    meetings, contrast = _meetings(section, fault, most)
    at_meetings = fault.nearest(meetings)
    t = fault.stations[[0, -1]]
    for more in (_kinks(fault, panels, scale, most), at_meetings):
        for place in more:
            if np.abs(t - place).min() * fault.length > _SAME:
                t = np.append(t, place)
    t = np.sort(t)
    causes = [
        _slip_cause(fault, panels, at) if grows else ""
        for at, grows in zip(t, _diverges(fault, panels, t, scale), strict=True)
    ]
    for at, z, kappa in zip(at_meetings, meetings, contrast, strict=True):
        k = np.abs(t - at).argmin()
        on_ground = section.ground.depth(z) < _SAME
        if _GROWTH * kappa * _slope(fault, t[k]) > _NOTICEABLE * scale:
            met = "the ground" if on_ground else "a boundary"
            causes[k] = causes[k] or f"where varying slip meets {met}"
        elif not causes[k] and is_singular(section, z):
            causes[k] = f"at a corner of the {'ground' if on_ground else 'regions'}"
    return dict(zip(t.tolist(), causes, strict=True))


def _kinks(fault: ExactFault, panels: Panels, scale: float, most: int) -> Real:
    """The t of the tips and kinks of any fault that lie on this one, the strongest first."""
    poles = np.append(panels.tips, panels.corners)
    z = np.append(poles, panels.joints)
    strength = np.append(np.full(len(poles), np.inf), _GROWTH * np.abs(panels.steps))
    # A kink within the shortest of panels shows at its ends by only a part of its step.
    shows = strength > _NOTICEABLE / 100 * scale
    z, strength = z[shows], strength[shows]
    line = as_line(fault.line.vertices)
    shapely.prepare(line)
    near = shapely.dwithin(line, as_point(z), 10 * _SAME + 0.01 * fault.length)
    z = z[near][np.argsort(-strength[near], kind="stable")]
    # The panels that close in on one kink have a step at each of their ends.
    z = z[np.sort(np.unique(np.round(z / _SAME), return_index=True)[1])][:most]
    t = fault.nearest(z)
    return t[np.abs(fault.position(t) - z) < _SAME]


def _diverges(fault: ExactFault, panels: Panels, t: Real, scale: float) -> Mask:
    """Whether the slip's own stress grows without bound toward each t, from either side."""
    distance = np.minimum(1e-3, np.diff(t) / 100)[:, None] * _APPROACH
    values = panels.own_stress(fault, np.stack([t[:-1, None] + distance, t[1:, None] - distance]))
    before, step = np.abs(np.diff(values)).transpose(2, 0, 1)
    after_each, before_each = (step > _LASTING * before) & (step > _NOTICEABLE * scale)
    return np.append(after_each, False) | np.append(False, before_each)


def _slip_cause(fault: ExactFault, panels: Panels, t: float) -> str:
    end = {fault.stations[0]: fault.kinds[0], fault.stations[-1]: fault.kinds[1]}.get(t)
    near = t + np.array([-1, 0, 1]) * _SAME / fault.length
    tips = np.abs(panels.tips - fault.position(near[1])) < _SAME
    if tips.sum() > (end == "tip"):
        return "where another fault ends"
    if (np.abs(panels.corners - fault.position(near[1])) < _SAME).any():
        return "at a corner, where the dip-slip turns"
    if end == "tip":
        sudden = abs(panels.residues[tips].sum()) > _SAME
        return "at a tip where the slip " + ("ends suddenly" if sudden else "falls too steeply")
    if end == "trace":
        return "where varying slip meets the ground"
    if end == "endless" and panels.section.in_plane and _slope(fault, t) < _NOTICEABLE:
        return "where dip-slip passes from a curve to a straight line"
    if abs(np.diff(fault.tangent(near[::2]))[0]) > 1e-3:
        return "at a corner where the slip varies"
    return "at a kink in the slip"


def _slope(fault: ExactFault, t: float) -> float:
    """The larger of the slip's slopes just before and just after a place."""
    near = (t + np.array([[-2, -1], [1, 2]]) * _SAME / fault.length).clip(*fault.stations[[0, -1]])
    return float(np.abs(np.diff(fault.slip(near))).max()) / _SAME


def _meetings(section: Section, fault: ExactFault, most: int) -> tuple[Complex, Real]:
    """Where the ground or a boundary reaches the fault, and (mu1 - mu2) / (mu1 + mu2) across it."""
    edges, z = section.edges, fault.on_polyline(fault.stations)
    sides, pieces = edges.ends, consecutive(z)
    lines, segments = as_line(sides), as_line(pieces)
    edge, piece = shapely.STRtree(segments).query(lines, predicate="dwithin", distance=_SAME)
    in_line = np.abs(np.sin(np.angle(np.diff(sides[edge]) / np.diff(pieces[piece]))))[:, 0] < 1e-3
    across = ~np.isin(edge, edge[in_line])
    edge, piece = edge[across], piece[across]
    gaps = shapely.shortest_line(segments[piece], lines[edge])
    met = coordinates(gaps)[::2]
    regions = np.stack([edges.left, edges.right])[:, edge]
    left, right = section.modulus(np.stack([met, met]), regions.clip(0)) * (regions >= 0)
    contrast = np.abs(left - right) / (left + right)
    if section.in_plane:
        ratios = section.poisson(np.stack([met, met]), regions.clip(0))
        contrast = np.maximum(contrast, np.abs(ratios[0] - ratios[1]))
    strongest = np.argsort(-contrast, kind="stable")[:most]
    return met[strongest], contrast[strongest]
