"""Adaptive finite elements: the check on the other methods, with none of their mathematics.

Each round solves on one mesh with cubic and with quartic triangles. Their difference gives the
error estimate, and shows where the next mesh must be finer.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count

from solver.geometry import Section
from solver.methods.contract import Job, Progress
from solver.methods.fem.corners import Corners, first_tree
from solver.methods.fem.elements import ThinTriangleMapping
from solver.methods.fem.field import MeshField, Quartics
from solver.methods.fem.mesh import triangulate
from solver.methods.fem.refinement import ErrorEstimate
from solver.methods.fem.skeleton import Skeleton
from solver.methods.fem.solutions import SolutionPair, quartics_for
from solver.methods.fem.system import Ordering, megabytes_for
from solver.threads import one_blas_thread

_ALWAYS_ALLOWED = 100  # megabytes for the first round, about what Python and its libraries take
_MOST_ROUNDS = 30
_STEPS = 1, 0.4, 0.15  # if the whole of a refinement is over a budget, these parts of it may fit
_TIME_EXPONENT = 1.2  # a round's time grows at most as this power of its triangles, as measured


def run(job: Job) -> Iterator[Progress]:
    section, check = job.section, job.budget.check
    skeleton = Skeleton.of(section, check)
    _refuse_if_too_large(job, megabytes_for(section.components, len(skeleton.points)))
    mesh = triangulate(section, skeleton, first_tree(section, skeleton, check), check)
    _refuse_if_too_large(job, megabytes_for(section.components, len(mesh)))
    ordering = Ordering(mesh, section.components)
    _refuse_if_too_large(job, ordering.megabytes)
    yield from _rounds(section, skeleton, ordering, job)


def _rounds(first: Section, skeleton: Skeleton, ordering: Ordering, job: Job) -> Iterator[Progress]:
    """From a given mesh on, which may have been made for the other moduli of `first`.

    Those always set the mapping, so that on one mesh the solution is smooth in the moduli.
    """
    section, check = job.section, job.budget.check
    corners = Corners.of(section, skeleton, ordering.mesh, check)
    for step in count(1):
        began = job.budget.spent
        mapping = ThinTriangleMapping(first, ordering.mesh, check)
        with one_blas_thread():
            solved = SolutionPair(section, ordering, mapping, job.budget)
            errors = ErrorEstimate(section, solved, corners)
        seconds = job.budget.spent - began
        if job.solves > 1 and section is first and step == 1:
            job.budget.require((job.solves - 1) * seconds)  # without the others, this is no answer
        resume = partial(_rounds, first, skeleton, ordering)
        solve = partial(quartics_for, ordering, mapping)
        field = MeshField(Quartics(solved.mesh, solved.u), solved.local, resume, solve)
        progress = _progress(step, field, errors)
        yield progress
        if progress.converged:
            return
        finer: Ordering | str = f"Finite elements stopped after {step} rounds."
        if step < _MOST_ROUNDS:
            finer = _finer_mesh(job, skeleton, errors, job.solves * seconds)
        del errors, solved  # their factors would double the peak of memory
        if isinstance(finer, str):
            met = progress.error_estimate <= section.tolerance
            yield replace(progress, converged=met, note="" if met else finer)
            return
        ordering = finer


def _finer_mesh(
    job: Job, skeleton: Skeleton, errors: ErrorEstimate, seconds: float
) -> Ordering | str:
    """The next mesh with its ordering, or why there is none. The last one costs `seconds`."""
    last, megabytes, check = errors.solved.mesh, job.settings.max_megabytes, job.budget.check
    too_slow = f"A finer mesh would pass the time budget of {job.settings.time_limit:g} s."
    too_large = f"A finer mesh would pass the memory budget of {megabytes:g} MB."
    if max(errors.solved.rounding_error, job.section.far_box_error) > job.section.tolerance:
        return "The contrast in the modulus is too great for double precision."
    obstacle = too_slow
    for share in _STEPS:
        if seconds > job.budget.left:
            return too_slow
        mesh = triangulate(job.section, skeleton, errors.refined(share, check), check)
        if len(mesh) == len(last):
            return (
                obstacle if share < 1 else "The mesh can be made no finer where the error arises."
            )
        if megabytes_for(job.section.components, len(mesh)) > megabytes:
            obstacle = too_large
        elif seconds * (len(mesh) / len(last)) ** _TIME_EXPONENT > job.budget.left:
            obstacle = too_slow
        elif (ordering := Ordering(mesh, job.section.components)).megabytes > megabytes:
            obstacle = too_large
        else:
            return ordering
    return obstacle


def _progress(step: int, field: MeshField, errors: ErrorEstimate) -> Progress:
    solved = errors.solved
    return Progress(
        "fem",
        step,
        field,
        {"change": solved.on_ground},
        errors.error_estimate,
        errors.settled,
        details={"triangles": len(solved.mesh), "unknowns": solved.unknowns},
    )


def _refuse_if_too_large(job: Job, megabytes: float) -> None:
    """The first round needs at least so much, and without it there is no answer at all."""
    budget = job.settings.max_megabytes
    if megabytes > max(budget, _ALWAYS_ALLOWED):
        raise job.section.model.error(
            f"Finite elements need at least {megabytes:,.0f} MB for this drawing, and "
            f"max_megabytes is {budget:g}. Raise it, or draw the curves with fewer points."
        )
