"""Adaptive finite elements: the check on the networks, with none of their mathematics.

Each round solves on one mesh with cubic and with quartic triangles. Their difference gives the
error estimate, and shows where the next mesh must be finer.
"""

from collections.abc import Iterator
from dataclasses import replace
from time import perf_counter

from solver.errors import InputError
from solver.methods.contract import Job, Progress
from solver.methods.fem.comparison import Comparison
from solver.methods.fem.corners import Corners, first_tree
from solver.methods.fem.field import MeshField
from solver.methods.fem.mesh import Mesh, triangulate
from solver.methods.fem.refinement import Assessment
from solver.methods.fem.skeleton import Skeleton

_MEGABYTES_PER_TRIANGLE = 0.02
_ALWAYS_ALLOWED = 200  # megabytes for the first round, without which there is no answer at all
_MOST_ROUNDS = 30


def run(job: Job) -> Iterator[Progress]:
    section, start = job.section, perf_counter()
    skeleton = Skeleton.of(section)
    job.checkpoint()
    tree = first_tree(section, skeleton)
    mesh = triangulate(section, skeleton, tree)
    if _megabytes(mesh) > max(job.settings.max_megabytes, _ALWAYS_ALLOWED):
        cause = f"Finite elements need about {_megabytes(mesh):,.0f} MB for this drawing, over "
        cause += f"max_megabytes = {job.settings.max_megabytes:g}. Raise it, or use fewer points."
        raise InputError(cause, source=section.model.source.path)
    corners = Corners.of(section, skeleton, mesh)

    for step in range(1, _MOST_ROUNDS + 1):
        began = perf_counter()
        errors = Assessment(section, Comparison(section, mesh, job.checkpoint), corners)
        seconds = perf_counter() - began
        progress = _progress(step, errors)
        yield progress
        if progress.converged:
            return

        tree = errors.refined(tree)
        del errors  # its factors would double the peak of memory
        job.checkpoint()
        last, mesh = mesh, triangulate(section, skeleton, tree)
        finish = perf_counter() - start + seconds * (len(mesh) / len(last)) ** 1.2
        if obstacle := _obstacle(job, last, mesh, finish):
            break
    else:
        obstacle = f"Finite elements stopped after {_MOST_ROUNDS} rounds."
    met = progress.error_estimate <= section.tolerance
    yield replace(progress, converged=met, note="" if met else obstacle)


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


def _obstacle(job: Job, last: Mesh, mesh: Mesh, finish: float) -> str:
    """Why there can be no round on the next mesh, which would end `finish` seconds in."""
    settings = job.settings
    if _megabytes(mesh) > settings.max_megabytes:
        return f"A finer mesh would pass the memory budget of {settings.max_megabytes:g} MB."
    if finish > settings.max_seconds:
        return f"A finer mesh would pass the time budget of {settings.max_seconds:g} s."
    if len(mesh) == len(last):
        return "The mesh can be made no finer where the error arises."
    return ""
