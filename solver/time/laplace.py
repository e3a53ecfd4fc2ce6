"""Elastic solves at several values of the Laplace variable, all on one mesh.

The weights that turn them into time are large and of both signs. On one mesh the error changes
smoothly with s, and so cancels as the solutions do. On separate meshes it would be magnified.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from solver.geometry import Section
from solver.methods import oblique
from solver.methods.contract import Job, Progress
from solver.time.rock import at_laplace_variable

Method = Callable[[Job], Iterator[Progress]]

_SHAPING = 3  # so many values of s, far apart, refine the mesh in full
_SLACK = 1.3  # any other may pass the tolerance by this much before all is solved again
_RESTARTS = 6


def solve_all(
    method: Method, job: Job, variables: Sequence[float]
) -> list[tuple[Section, Progress]]:
    """For each s, which must rise, the section and its solution."""
    sections = [at_laplace_variable(job.section, s) for s in variables]
    job = replace(job, solves=len(sections))
    order = list(dict.fromkeys([0, len(sections) - 1, len(sections) // 2, *range(len(sections))]))
    latest = deque(oblique.run(method, replace(job, section=sections[0])), maxlen=1)[0]
    solved, shaping, restarts = {0: _compact(latest)}, set(order[1:_SHAPING]), 0
    refining = latest.converged  # if that fell short, a finer mesh is past the budget
    while pending := [k for k in order if k not in solved]:
        k = pending[0]
        records = oblique.run(_again, replace(job, section=sections[k], previous=latest.field))
        first = latest = next(records)
        poor = k in shaping or not first.error_estimate <= _SLACK * job.section.tolerance
        if refining and poor and not first.converged and restarts < _RESTARTS:
            latest = deque(records, maxlen=1)[0]
            solved, restarts, refining = {}, restarts + 1, latest.converged
        shaping.discard(k)
        solved[k] = _compact(latest)
        if shaping:  # the mesh may still change, so solve nothing else yet
            order.sort(key=lambda j: j not in shaping)
    return [(section, solved[k]) for k, section in enumerate(sections)]


def _again(job: Job) -> Iterator[Progress]:
    assert job.previous
    return job.previous.on_same_mesh(job)


def _compact(progress: Progress) -> Progress:
    return replace(progress, field=progress.field.compact())
