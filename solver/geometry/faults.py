"""The parts of the faults that lie in the rock, with their slip."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import shapely

from solver.arrays import Complex, Real, arc_lengths, consecutive, midpoints
from solver.geometry.curves import Curve, continued
from solver.geometry.findings import Findings
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.model import formula
from solver.model.schema import SLIPS, Fault

_DENSE = (1 - np.cos(np.linspace(0, np.pi, 1025))) / 2  # slip varies fastest near the ends


@dataclass(frozen=True, eq=False)
class FaultLine:
    """One unbroken part of a fault in the rock, as a scaled polyline.

    The slip is u on the left of the polyline minus u on its right. An endless part ends on the
    frame's far box.
    """

    index: int  # in model.faults
    vertices: Complex
    stations: Real  # distances along the polyline, those of the vertices among them
    slip: Real  # at the stations and linear between them; a share of Section.largest_slip
    dip_slip: Real  # the same; positive is reverse
    reverse: Complex  # the jump for unit dip_slip at each piece's start and end: two rows
    t: Real  # the model file's t at the stations
    ends: tuple[str, str]  # each is "tip", "trace" (on the ground) or "endless"

    @cached_property
    def points(self) -> Complex:
        """The stations' positions."""
        along = arc_lengths(self.vertices)
        z = np.interp(self.stations, along, self.vertices)
        z[np.searchsorted(self.stations, along).clip(max=len(z) - 1)] = self.vertices
        return z

    @cached_property
    def jump(self) -> Complex:
        """ux + i uy on the left less that on the right, at each piece's start and end: two rows."""
        return self.reverse * consecutive(self.dip_slip).T

    @property
    def body(self) -> slice:
        """The stations, without those on the far box."""
        return slice(
            int(self.ends[0] == "endless"), len(self.stations) - (self.ends[1] == "endless")
        )

    def rays(self, surface: float) -> Iterator[tuple[int, Complex]]:
        """The segments that carry the body on in a half-space under y = `surface`.

        Each comes with its end of the fault, 0 or -1, and points away from the body.
        """
        z = self.points
        for end, inner in ((0, 1), (-1, -2)):
            if self.ends[end] == "endless":  # far beyond the far box, so that no tip shows there
                yield end, np.array([z[inner], z[inner] + 1e5 * (z[end] - z[inner])])
            elif self.ends[end] == "trace" and z[end].imag < surface:  # up to meet its image
                yield end, np.array([z[end], complex(z[end].real, surface)])

    def ends_of_kind(self, *kinds: str) -> list[complex]:
        return [
            self.vertices[i] for i, kind in zip((0, -1), self.ends, strict=True) if kind in kinds
        ]


def slip_at(fault: Fault, t: Real, z: Complex, depth: Real, key: str = "slip") -> Real:
    """A fault's slip or dip_slip in the model's units, at points given in the model's lengths."""
    if isinstance(slip := getattr(fault, key), str):
        law = formula.parse(slip, formula.SLIP_VARIABLES)
        return law(t=t, x=z.real, y=z.imag, depth=np.maximum(depth, 0))
    if isinstance(slip, tuple):
        return np.interp(t, *np.transpose(slip))
    return np.full(len(t), slip)


def fault_lines(
    index: int, listed: Complex, frame: Frame, ground: GroundLine, error: float, findings: Findings
) -> list[FaultLine]:
    """Cut a fault's scaled polyline at the ground, and tabulate its slip in the model's units.

    The table is good to `error` times the fault's largest slip.
    """
    fault = findings.model.faults[index]
    along = arc_lengths(listed)
    whole = continued(listed, fault, -frame.reach, -frame.reach, frame.reach)
    before = [-abs(whole[0] - listed[0])] if fault.start else []
    after = [along[-1] + abs(whole[-1] - listed[-1])] if fault.end else []
    s = np.concatenate([before, along, after])

    def slip(key: str, at: Real) -> Real:
        if isinstance(uniform := getattr(fault, key), float):
            return np.full(len(at), uniform)
        at = at.clip(0, along[-1])
        z = np.interp(at, along, listed)
        return slip_at(
            fault, at / along[-1], frame.unscaled(z), ground.depth(z) * frame.length, key
        )

    lines, laws = [], {key: partial(slip, key) for key in SLIPS}
    for part, z in _parts_in_rock(s, whole, ground):
        bends = [part[:0]]  # distances along the fault at which a slip's slope changes
        for key, law in laws.items():
            if isinstance(given := getattr(fault, key), tuple):
                bends.append(np.array(given)[:, 0] * along[-1])
            elif isinstance(given, str):
                low, high = part[[0, -1]].clip(0, along[-1])
                dense = low + (high - low) * _DENSE
                values = nudged(law, dense)
                if (wrong := _unbounded(law, dense, values)) is not None:
                    place = frame.position(complex(np.interp(wrong, s, whole)))
                    cause = f": the {key} is not a finite number at {{at}}."
                    findings.add("faults", index, cause, place)
                    return []
                bends.append(_simplified(dense, values, error))
        if not fault.listed_downward:
            part, z = part[::-1], z[::-1]
        distance = arc_lengths(z)
        stations = _stations(distance, part, np.concatenate(bends))
        at = np.interp(stations, distance, part)
        ends = _end_kind(z[0], frame, ground), _end_kind(z[-1], frame, ground)
        strike, dip = (nudged(law, at) for law in laws.values())
        reverse = _reverse_sense(fault, s, whole, at)
        lines.append(
            FaultLine(index, z, stations, strike, dip, reverse, (at / along[-1]).clip(0, 1), ends)
        )
    return lines


def _stations(distance: Real, part: Real, bends: Real) -> Real:
    """The vertices' distances along a part, and those of the bends that lie between them."""
    if not len(bends):
        return distance
    offsets = np.sort(np.abs(bends[(bends > part.min()) & (bends < part.max())] - part[0]))
    offsets = offsets[np.diff(offsets, prepend=-1) > SNAP]
    nearest = distance[np.searchsorted(distance, offsets - SNAP).clip(max=len(distance) - 1)]
    return np.union1d(distance, offsets[np.abs(offsets - nearest) > SNAP])


def _reverse_sense(fault: Fault, s: Real, z: Complex, at: Real) -> Complex:
    """The jump for unit reverse slip, at the two ends of each piece between the distances `at`.

    The hanging wall moves toward the fault's higher end. Along a spline the direction turns
    smoothly, since a jump that turned at each vertex would put a dislocation there.
    """
    chords, curve = (z[1:] - z[:-1]) / (s[1:] - s[:-1]), Curve.of(fault)
    ends = consecutive(at).T
    piece = s[1:-1].searchsorted(midpoints(at))
    tangent = chords[np.array([piece, piece])]
    if curve.smooth and fault.dip_slip != 0:
        listed = slice(bool(fault.start), len(s) - bool(fault.end))
        smooth = _tangents(s[listed], z[listed])
        smooth[[0, -1]] = -curve.heading(0), curve.heading(-1)
        on_spline = (piece >= listed.start) & (piece < listed.stop - 1)
        tangent[:, on_spline] = np.interp(ends[:, on_spline], s[listed], smooth)
    # Seen from the higher end, the hanging wall is on the left if it is on the +x side.
    return tangent / np.abs(tangent) * (-1 if fault.listed_downward == fault.hangs_right else 1)


def _tangents(s: Real, z: Complex) -> Complex:
    """At a spline's vertices, such that their mean on each piece lies along that piece.

    The true tangents miss that by h^2 z''' / 12, which would open the fault where its curvature
    changes. Central differences miss it by three times as much, so the two can cancel.
    """
    from scipy.interpolate import CubicSpline  # too slow to import before the first window

    return 1.5 * CubicSpline(s, z)(s, 1) - 0.5 * np.gradient(z, s)


def nudged(slip: Callable[[Real], Real], at: Real) -> Real:
    """The slip, where rounding does not turn the square root at an elliptical tip into NaN."""
    values = slip(at)
    for step in (1e-15, -1e-15, 1e-13, -1e-13, 1e-11, -1e-11):
        if not np.isnan(values).any():
            break
        values = np.where(np.isnan(values), slip(at + step), values)
    return values


def _unbounded(slip: Callable[[Real], Real], s: Real, values: Real) -> float | None:
    """Where the slip is undefined, or has a pole between the samples."""
    if not np.isfinite(values).all():
        return s[np.isfinite(values).argmin()]
    peak = int(np.abs(values).argmax())
    before, after = max(peak - 1, 0), min(peak + 1, len(s) - 1)
    if np.ptp(values[before : after + 1]) <= 1e-4 * abs(values[peak]):  # too level for a pole
        return None
    closer = np.linspace(s[before], s[after], 201)
    return s[peak] if (np.abs(slip(closer)) > 10 * abs(values[peak])).any() else None


def _simplified(s: Real, slip: Real, error: float) -> Real:
    """The fewest of the stations between which the slip is linear to within the error."""
    # Stretched along s, a distance from the graph is a difference in slip.
    graph = shapely.linestrings(1e3 * s / (s[-1] - s[0] or 1), slip / (np.abs(slip).max() or 1))
    kept = shapely.get_coordinates(shapely.simplify(graph, error, preserve_topology=False))
    return kept[:, 0] * (s[-1] - s[0] or 1) / 1e3


def _parts_in_rock(s: Real, z: Complex, ground: GroundLine) -> list[tuple[Real, Complex]]:
    """The runs of a polyline under the ground, as distances along it and vertices."""
    # A polyline can touch level ground from below only at its own vertices.
    if z.imag.max() > (ground.top if ground.level else ground.vertices.imag.min() - SNAP):
        piece, met = ground.crossings(z)
        nearer = piece + (np.abs(met - z[piece + 1]) < np.abs(met - z[piece]))
        cuts = s[nearer] + np.abs(met - z[nearer]) * np.where(nearer == piece, 1, -1)
        cuts, first = np.unique(cuts, return_index=True)
        met = met[first]
        new = (np.abs(cuts - s[nearer[first]]) > SNAP) & (np.diff(cuts, prepend=-np.inf) > SNAP)
        order = np.argsort(np.append(s, cuts[new]))
        s, z = np.append(s, cuts[new])[order], np.append(z, met[new])[order]
    buried = ground.depth(midpoints(z)) > SNAP / 2
    z = np.where(np.abs(ground.depth(z)) < SNAP, z.real + 1j * ground.height(z.real), z)
    changes = np.flatnonzero(np.diff(np.concatenate([[False], buried, [False]])))
    return [(s[a : b + 1], z[a : b + 1]) for a, b in changes.reshape(-1, 2)]


def _end_kind(z: complex, frame: Frame, ground: GroundLine) -> str:
    if max(abs(z.real), -z.imag) >= frame.reach:
        return "endless"
    return "trace" if ground.depth(np.array(z)) < 2 * SNAP else "tip"
