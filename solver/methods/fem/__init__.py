"""Adaptive finite elements: the check on the networks, with none of their mathematics.

Each round solves on one mesh with cubic and with quartic triangles. Their difference gives the
error estimate, and shows where the next mesh must be finer.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from time import perf_counter

from solver.errors import InputError
from solver.methods.contract import Job, Progress
from solver.methods.fem.comparison import Comparison
from solver.methods.fem.corners import Corners, first_tree
from solver.methods.fem.field import MeshField
from solver.methods.fem.mesh import Mesh, triangulate
from solver.methods.fem.refinement import Assessment
from solver.methods.fem.skeleton import Skeleton
from solver.threads import one_blas_thread

_MEGABYTES_PER_TRIANGLE = 0.02
_ALWAYS_ALLOWED = 200  # megabytes for the first round, without which there is no answer at all
_MOST_ROUNDS = 30


def run(job: Job) -> Iterator[Progress]:
    section, deadline = job.section, perf_counter() + job.budget.left
    skeleton = Skeleton.of(section)
    job.checkpoint()
    mesh = triangulate(section, skeleton, first_tree(section, skeleton))
    _refuse_if_too_large(job, mesh)
    corners = Corners.of(section, skeleton, mesh)

    for step in count(1):
        began = perf_counter()
        with one_blas_thread():
            errors = Assessment(section, Comparison(section, mesh, job.checkpoint), corners)
        seconds = perf_counter() - began
        progress = _progress(step, errors)
        yield progress
        if progress.converged:
            return
        if step == _MOST_ROUNDS:
            obstacle = f"Finite elements stopped after {step} rounds."
        else:
            mesh, obstacle = _next_mesh(
                job, skeleton, errors, (deadline - perf_counter()) / seconds
            )
        del errors  # its factors would double the peak of memory
        if obstacle:
            met = progress.error_estimate <= section.tolerance
            yield replace(progress, converged=met, note="" if met else obstacle)
            return


def _next_mesh(
    job: Job, skeleton: Skeleton, errors: Assessment, rounds_left: float
) -> tuple[Mesh, str]:
    """A finer mesh, or why there is none. There is time for `rounds_left` rounds like the last."""
    last, settings = errors.solved.mesh, job.settings
    obstacle = "The mesh can be made no finer where the error arises."
    for share in (1, 0.4, 0.15):  # if the whole step is over a budget, a part of it may fit
        mesh = triangulate(job.section, skeleton, errors.refined(share))
        job.checkpoint()
        if _megabytes(mesh) > settings.max_megabytes:
            obstacle = (
                f"A finer mesh would pass the memory budget of {settings.max_megabytes:g} MB."
            )
        elif (len(mesh) / len(last)) ** 1.2 > rounds_left:
            obstacle = f"A finer mesh would pass the time budget of {settings.time_limit:g} s."
        elif len(mesh) != len(last):
            return mesh, ""
        if len(mesh) == len(last) or rounds_left < 1:
            break
    return last, obstacle


def _progress(step: int, errors: Assessment) -> Progress:
    solved = errors.solved
    return Progress(
        "fem",
        step,
        MeshField(solved.mesh, solved.u, solved.local),
        {"change": solved.on_ground},
        errors.error_estimate,
        errors.settled,
        details={"triangles": len(solved.mesh), "unknowns": solved.unknowns},
    )


def _megabytes(mesh: Mesh) -> float:
    return _MEGABYTES_PER_TRIANGLE * len(mesh)


def _refuse_if_too_large(job: Job, first: Mesh) -> None:
    budget = job.settings.max_megabytes
    if _megabytes(first) > max(budget, _ALWAYS_ALLOWED):
        raise InputError(
            f"Finite elements need about {_megabytes(first):,.0f} MB for this drawing, and "
            f"max_megabytes is {budget:g}. Raise it, or draw the curves with fewer points.",
            source=job.section.model.source.path,
        )
