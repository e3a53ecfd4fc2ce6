"""A second opinion: the same model by a method that shares none of the first one's mathematics."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.geometry import Section
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import solve_or_cancel

_BESIDE = np.outer([-1, 1], np.geomspace(2e-4, 1, 24)).ravel()  # in fault depths


@dataclass(frozen=True, eq=False)
class Verification:
    other: Solution  # by the method that `solver.model.methods` names as the check
    difference: float  # the largest in u, ux or uy along the ground, as a share of the largest slip
    x: float  # where it is, in the model's lengths
    allowed: float  # the sum of the two tolerances
    offset: float  # added to the other's u before comparing; the paper's network has no datum

    @property
    def agrees(self) -> bool:
        """Whether both solutions can be within their tolerances."""
        return self.difference <= self.allowed


def verify(solution: Solution, cancelled: Callable[[], bool] = bool) -> Verification:
    """Solve a solution's model by the other method, and compare the two along the ground.

    Raises `solver.budget.Cancelled` if `cancelled()` comes true first.
    """
    tolerance = solution.settings.target
    # The other method is held to a finer tolerance, so that the difference is this one's error.
    method = METHODS[solution.method].checked_by
    solution = solution.with_kind("total")
    finer = min(tolerance, max(tolerance / (2 if solution.model.is_viscous else 10), 1e-5))
    other = solve_or_cancel(solution.model, cancelled, method=method, tolerance=finer)

    x = ground_stations(solution.section)
    gaps = [_gap(solution, other, x, time) for time in solution.times]
    gap, offset = max(gaps, key=lambda found: np.nanmax(found[0]))
    worst = np.nanargmax(gap)
    return Verification(other, float(gap[worst]), float(x[worst]), tolerance + finer, offset)


def _gap(solution: Solution, other: Solution, x: Real, time: float) -> tuple[Real, float]:
    """The difference at each x, as the tolerance measures it, and the constant set aside in u."""
    ours, theirs = (
        np.array([samples.u, samples.ux, samples.uy])
        for samples in (solution.at(x, time=time), other.at(x, time=time))
    )
    gap, model, scale = ours - theirs, solution.model, solution.section.largest_slip or 1
    offsets = np.zeros((3, 1))
    if not METHODS[solution.method].whole_half_plane or any(f.recurrence for f in model.faults):
        offsets = (np.nanmax(gap, axis=1) + np.nanmin(gap, axis=1))[:, None] / 2
    if model.changes_with_time:
        scale = max(scale, np.abs(theirs).max())
    return np.abs(gap - offsets).max(axis=0) / scale, float(offsets[0, 0])


def ground_stations(section: Section) -> Real:
    """x along the whole ground, close together over tips, traces, outcrops and corners."""
    ground, edges = section.ground, section.edges
    ends = section.fault_ends
    buried = edges.ends[edges.right >= 0]
    marks = np.append(ends.real, buried.real[ground.depth(buried) < 1e-6])
    left, right = marks.min(initial=0) - 5, marks.max(initial=0) + 5
    remote = np.geomspace(0.01, max(1000, 30 * section.frame.extent), 150)
    along = np.linspace(left, right, 2001), left - remote, right + remote
    beside = (marks[:, None] + _BESIDE).ravel()
    x = np.concatenate([*along, marks, beside, ground.vertices.real[1:-1]])
    # Each method draws a curved fault for its own tolerance, so the traces differ by a hair.
    for trace in ends.real[ground.depth(ends) < 1e-6]:
        x = x[np.abs(x - trace) > 1e-4]
    return section.frame.unscaled(np.unique(x[np.abs(x) <= section.judged]) + 0j).real
