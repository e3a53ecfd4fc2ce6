"""Elastic solves at several values of the Laplace variable, all on one mesh.

The weights that turn them into time are large and of both signs. On one mesh the error changes
smoothly with s, and so cancels as the solutions do. On separate meshes it would be magnified.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from solver.errors import InputError
from solver.geometry import Section
from solver.methods import oblique
from solver.methods.contract import Job, Progress
from solver.time.rock import at_laplace_variable

Method = Callable[[Job], Iterator[Progress]]

_SLACK = 1.3  # times the tolerance, which a solve may reach before the mesh is refined for it
_MOST_MESHES = 7


def solve_all(
    method: Method, job: Job, variables: Sequence[float]
) -> list[tuple[Section, Progress]]:
    """For each s, which must rise, the section and its solution.

    The mesh is refined in full for the softest rock, then for the stiffest, and then for one in
    between. Any other s refines it only if its error is too large. `solved` holds only solutions on
    the latest mesh, so it is emptied whenever that changes.
    """
    sections = [at_laplace_variable(job.section, s) for s in variables]
    job = replace(job, solves=len(sections))
    latest = deque(oblique.run(method, replace(job, section=sections[0])), maxlen=1)[0]
    if latest.error_estimate >= 1 and latest.note:  # there is no mesh at all
        job.checkpoint()
        raise InputError(latest.note, source=job.section.model.source.path)
    solved, meshes = {0: _compact(latest)}, 1
    unshaped = sorted({len(sections) - 1, len(sections) // 2} - {0})
    affordable = latest.converged  # if that fell short, a finer mesh is past the budget
    while pending := unshaped or [k for k in range(len(sections)) if k not in solved]:
        in_full, k = bool(unshaped), pending.pop()
        records = oblique.run(_again, replace(job, section=sections[k], previous=latest.field))
        latest = next(records)
        poor = in_full or not latest.error_estimate <= _SLACK * job.section.tolerance
        if poor and not latest.converged and affordable and meshes < _MOST_MESHES:
            latest = deque(chain([latest], records), maxlen=1)[0]
            solved, meshes, affordable = {}, meshes + 1, latest.converged
        solved[k] = _compact(latest)
    return [(section, solved[k]) for k, section in enumerate(sections)]


def _again(job: Job) -> Iterator[Progress]:
    assert job.previous
    return job.previous.on_same_mesh(job)


def _compact(progress: Progress) -> Progress:
    return replace(progress, field=progress.field.compact())
