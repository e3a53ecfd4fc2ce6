"""The parts of the faults that lie in the rock, with their slip."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from solver.arrays import Complex, Real, arc_lengths, as_complex, as_rows
from solver.geometry.curves import continued
from solver.geometry.findings import Findings
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.model import formula
from solver.model.schema import Fault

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
    t: Real  # the model file's t at the stations
    ends: tuple[str, str]  # each is "tip", "trace" (on the ground) or "endless"

    @cached_property
    def points(self) -> Complex:
        """The stations' positions."""
        along = arc_lengths(self.vertices)
        z = np.interp(self.stations, along, self.vertices)
        z[np.searchsorted(self.stations, along).clip(max=len(z) - 1)] = self.vertices
        return z

    def ends_of_kind(self, *kinds: str) -> list[complex]:
        return [
            self.vertices[i] for i, kind in zip((0, -1), self.ends, strict=True) if kind in kinds
        ]


def slip_at(fault: Fault, t: Real, z: Complex, depth: Real) -> Real:
    """A fault's slip in the model's units, at points given in the model's lengths."""
    if isinstance(fault.slip, str):
        law = formula.parse(fault.slip, formula.SLIP_VARIABLES)
        return law(t=t, x=z.real, y=z.imag, depth=np.maximum(depth, 0))
    if isinstance(fault.slip, tuple):
        return np.interp(t, *np.transpose(fault.slip))
    return np.full(len(t), fault.slip)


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

    def slip(at: Real) -> Real:
        at = at.clip(0, along[-1])
        z = np.interp(at, along, listed)
        return slip_at(fault, at / along[-1], frame.unscaled(z), ground.depth(z) * frame.length)

    lines = []
    for part, z in _parts_in_rock(s, whole, ground):
        stations = part
        if isinstance(fault.slip, tuple):
            stations = np.array(fault.slip)[:, 0] * along[-1]
        elif isinstance(fault.slip, str):
            low, high = part[[0, -1]].clip(0, along[-1])
            dense = low + (high - low) * _DENSE
            values = _nudged(slip, dense)
            if (wrong := _unbounded(slip, dense, values)) is not None:
                place = frame.position(complex(np.interp(wrong, s, whole)))
                findings.add("faults", index, ": the slip is not a finite number at {at}.", place)
                return []
            stations = _simplified(dense, values, error)
        if not fault.listed_downward:
            part, z = part[::-1], z[::-1]
        distance = arc_lengths(z)
        offsets = np.abs(stations[(stations > part.min()) & (stations < part.max())] - part[0])
        clear = np.abs(
            offsets - distance[np.searchsorted(distance, offsets - SNAP).clip(max=len(z) - 1)]
        )
        stations = np.union1d(distance, offsets[clear > SNAP])
        at = np.interp(stations, distance, part)
        ends = _end_kind(z[0], frame, ground), _end_kind(z[-1], frame, ground)
        t = (at / along[-1]).clip(0, 1)
        lines.append(FaultLine(index, z, stations, _nudged(slip, at), t, ends))
    return lines


def _nudged(slip: Callable[[Real], Real], at: Real) -> Real:
    """The slip, where rounding does not turn the square root at an elliptical tip into NaN."""
    values = slip(at)
    for step in (1e-11, -1e-11):
        if np.isnan(values).any():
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
    if z.imag.max() >= ground.vertices.imag.min() - SNAP:
        line = shapely.linestrings(as_rows(z))
        met = shapely.get_coordinates(shapely.intersection(line, ground.line))
        cuts = s[0] + shapely.line_locate_point(line, shapely.points(met))
        new = np.abs(cuts[:, None] - s).min(axis=1) > SNAP
        order = np.argsort(np.append(s, cuts[new]))
        s, z = np.append(s, cuts[new])[order], np.append(z, as_complex(met)[new])[order]
    buried = ground.depth((z[1:] + z[:-1]) / 2) > SNAP / 2
    z = np.where(np.abs(ground.depth(z)) < SNAP, z.real + 1j * ground.height(z.real), z)
    changes = np.flatnonzero(np.diff(np.concatenate([[False], buried, [False]])))
    return [(s[a : b + 1], z[a : b + 1]) for a, b in changes.reshape(-1, 2)]


def _end_kind(z: complex, frame: Frame, ground: GroundLine) -> str:
    if max(abs(z.real), -z.imag) >= frame.reach:
        return "endless"
    return "trace" if ground.depth(np.array(z)) < 2 * SNAP else "tip"
