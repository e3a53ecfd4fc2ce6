"""The change of stress on the plane of a fault, and the places where it is infinite.

The methods solve for polylines with piecewise linear slip, whose stress is infinite at every kink.
So the field is split into that of the slip in a half-space, and a remainder. The first is a
hypersingular integral, and is taken over the exact curves and slip laws (`panels`). Only the smooth
remainder comes from a solve, with smaller cells where it needs them (`refinement`). Slip along
the strike (`antiplane`) and dip-slip (`plane`) are two such problems, side by side.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import shapely

from solver.arrays import Complex, Real, midpoints, subdivide
from solver.exact_fault import ExactFault
from solver.fault_stress.antiplane import AntiplanePanels
from solver.fault_stress.circles import LEAST_RADIUS
from solver.fault_stress.panels import Panels
from solver.fault_stress.plane import PlanePanels
from solver.fault_stress.refinement import Source, refined
from solver.fault_stress.singular import breaks
from solver.geometry import Section
from solver.methods.contract import Progress
from solver.model.methods import METHODS
from solver.time.field import Term

_NEAR = 0.2  # of another fault's length; from farther away, its polyline's kinks do not show
_SAME = 1e-6  # in t; breaks this near each other are one
_LEAST_POINTS = 2  # between two breaks, so that a plot shows a line there


class Singularity(NamedTuple):
    """A place on a fault where the stress is infinite, in the model's lengths."""

    t: float
    x: float
    y: float
    cause: str  # completes "The stress is infinite ..."


class FaultStress(NamedTuple):
    t: Real
    z: Complex  # scaled
    # For each elastic field of the source, the rows of a Traction: moduli times scaled gradients.
    terms: Real  # NaN at each singularity, and where the source does not resolve it
    singularities: tuple[Singularity, ...]


class FaultStresses:
    """On a solution's faults. They are kept, so that another time or rake costs only a sum."""

    def __init__(self, section: Section, source: Source, count: int) -> None:
        # A copy, since the section itself may be the key under which this is kept.
        self._section, self._source, self._count = replace(section), source, count
        self._known: dict[int, FaultStress] = {}
        self.method, self.field = source.progress.method, source.progress.field

    def along(self, index: int) -> FaultStress:
        if index not in self._known:
            stress = _stress(self._section, self._source.terms, index, self._count)
            stress.terms[..., self._source.unresolved(stress.z)] = np.nan
            self._known[index] = stress
        return self._known[index]


_known: WeakKeyDictionary[Progress | Section, dict[int, FaultStresses]] = WeakKeyDictionary()


def stresses(
    section: Section, progress: Progress, count: int, cancelled: Callable[[], bool] = bool
) -> FaultStresses:
    """At about `count` points on each part of a fault in the rock. The first call may solve."""
    # No step of a network's training changes them.
    known = _known.setdefault(section if METHODS[progress.method].trains else progress, {})
    if count not in known:
        known[count] = FaultStresses(section, refined(section, progress, count, cancelled), count)
    return known[count]


def _stress(section: Section, terms: Sequence[Term], index: int, count: int) -> FaultStress:
    """Each term has its own moduli. Those in which the same faults slip follow one another."""
    groups = [list(group) for _, group in groupby(terms, lambda term: term.section.faults)]
    sections = {each.faults: each for each in (*(group[0].section for group in groups), section)}
    problems = {faults: _problems(each, index) for faults, each in sections.items()}
    own, singularities = problems[section.faults], []
    rows = [np.zeros((2 + 3 * len(terms), 0), complex)]
    for k, part in enumerate(own[0][0]):
        causes = _merged([breaks(panels.section, parts[k], panels, count) for parts, panels in own])
        t = _places(np.array(list(causes)), count, part.length)
        tractions = np.concatenate(
            [
                sum(
                    panels.tractions(parts[k], t, group)
                    for parts, panels in problems[group[0].section.faults]
                )
                for group in groups
            ]
        ).reshape(-1, len(t))
        infinite = [at for at, cause in causes.items() if cause]
        singularities += [
            Singularity(at, *section.frame.position(complex(part.position(at))), causes[at])
            for at in infinite
        ]
        t, gaps = np.append(t, infinite), np.full((len(tractions), len(infinite)), np.nan)
        rows.append(np.vstack([t, part.on_polyline(t), np.hstack([tractions, gaps])]))
    table = np.hstack(rows)
    table = table[:, np.argsort(table[0].real)]
    by_term = table[2:].real.reshape(len(terms), 3, table.shape[1])
    return FaultStress(table[0].real, table[1], by_term, tuple(singularities))


def _places(stops: Real, count: int, length: float) -> Real:
    """The middles of even steps between the breaks, but for any too near one to be resolved."""
    steps = np.round(count * np.diff(stops) / np.ptp(stops)).clip(_LEAST_POINTS)
    ends = subdivide(stops, steps.astype(int))
    t = midpoints(ends)
    clear = np.abs(t[:, None] - stops).min(axis=1) * length > LEAST_RADIUS
    return t[clear] if clear.any() else t


def _merged(problems: Sequence[dict[float, str]]) -> dict[float, str]:
    """The breaks of all the problems. The stress is infinite where it is so in any."""
    merged = dict(problems[0])
    for t, cause in (pair for causes in problems[1:] for pair in causes.items()):
        same = next((at for at in merged if abs(at - t) < _SAME), t)
        merged[same] = merged.get(same) or cause
    return dict(sorted(merged.items()))


def _problems(section: Section, index: int) -> list[tuple[list[ExactFault], Panels]]:
    """Those of the model's motions: along the strike, in the plane, or both."""
    planes = dict.fromkeys(name != "u" for name in section.model.motions)
    return [_exact(replace(section, in_plane=in_plane), index) for in_plane in planes]


def _exact(section: Section, index: int) -> tuple[list[ExactFault], Panels]:
    """A fault's parts between its listed ends, and the slip's field on them."""
    shapes = section.fault_shapes
    own = shapely.multilinestrings(shapes[[line.index == index for line in section.faults]])
    shapely.prepare(own)
    near = np.flatnonzero(shapely.dwithin(own, shapes, _NEAR * shapely.length(shapes)))
    faults = [ExactFault(section, section.faults[k]) for k in near]
    faults = [fault for fault in faults if len(fault.stations) > 1]
    panels = (PlanePanels if section.in_plane else AntiplanePanels)(section, faults)
    return [fault for fault in faults if fault.line.index == index], panels
