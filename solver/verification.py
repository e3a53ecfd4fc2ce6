"""A second opinion: the same model by a method that shares none of the first one's mathematics."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from solver.arrays import Real
from solver.budget import Cancelled
from solver.geometry import Section
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import rounds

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
    other_tolerance = min(tolerance, max(tolerance / 10, 1e-5))
    last = deque(
        rounds(solution.model, cancelled=cancelled, method=method, tolerance=other_tolerance),
        maxlen=1,
    )
    if cancelled():
        raise Cancelled
    other = last[0]

    x = ground_stations(solution.section)
    ours, theirs = solution.at(x), other.at(x)
    gap = np.array([getattr(ours, name) - getattr(theirs, name) for name in ("u", "ux", "uy")])
    offset = 0.0
    if not METHODS[solution.method].whole_half_plane:
        x, gap = x[np.isfinite(gap[0])], gap[:1, np.isfinite(gap[0])]
        offset = float(gap.max() + gap.min()) / 2
    gap = np.abs(gap - offset).max(axis=0) / (solution.section.largest_slip or 1)
    worst = gap.argmax()
    return Verification(
        other, float(gap[worst]), float(x[worst]), tolerance + other_tolerance, offset
    )


def ground_stations(section: Section) -> Real:
    """x along the whole ground, close together over tips, traces, outcrops and corners."""
    ground, edges = section.ground, section.edges
    ends = section.fault_ends
    buried = np.append(edges.start[edges.right >= 0], edges.end[edges.right >= 0])
    marks = np.append(ends.real, buried.real[ground.depth(buried) < 1e-6])
    left, right = marks.min(initial=0) - 5, marks.max(initial=0) + 5
    remote = np.geomspace(0.01, max(1000, 30 * section.frame.extent), 150)
    x = np.concatenate(
        [
            np.linspace(left, right, 2001),
            left - remote,
            right + remote,
            marks,
            (marks[:, None] + _BESIDE).ravel(),
            ground.vertices.real[1:-1],
        ]
    )
    # Each method draws a curved fault for its own tolerance, so the traces differ by a hair.
    for trace in ends.real[ground.depth(ends) < 1e-6]:
        x = x[np.abs(x - trace) > 1e-4]
    return section.frame.unscaled(np.unique(x) + 0j).real
