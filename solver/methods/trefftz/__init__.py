"""The Trefftz discontinuous Galerkin method: polynomials on patches, and one linear solve.

It solves the equations of `solver.physics.antiplane` as u = u_slip + w. The closed form u_slip
(`solver.physics.dislocation`) carries the jump across the faults, so w is continuous. The rock is
cut into patches, and on each patch w is a polynomial that is in equilibrium by itself (a Trefftz
function). The polynomials are joined weakly, by Nitsche's method: w is the one for which

    a(w, v) = -a(u_slip, v)    for every such v, where

    a(w, v) = sum over patches of the integral of  mu grad w . grad v
            + sum over faces of the integral of    penalty [w] [v] - {mu dw/dn} [v] - {mu dv/dn} [w]

A face is the side that two patches share, [w] is the jump across it, and {...} is a weighted mean
of its two sides. [u_slip] counts as zero. The ground needs no term, since zero traction is the
form's natural condition. Stocker (2022, doi:10.21105/joss.04135) introduces this family of methods.

A round has four steps, and each can be used again without those before it:

    layout      the patches and their Gauss points           from the drawing
    operator    the matrix of a(w, v), factorised            for the moduli (`interior`, `cholesky`)
    solve       the right-hand side, and w                   for the faults (`load`)
    estimate    the error in u, and where it arises

Where the error is too large, `refinement` cuts the patches smaller for another round.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from solver.budget import OutOfTime
from solver.geometry.corners import Corners
from solver.methods.contract import Job, Progress
from solver.methods.trefftz.estimate import Estimator
from solver.methods.trefftz.field import HalfSpaceField, TrefftzField
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.layout.guess import first_boxes
from solver.methods.trefftz.layout.patches import Patches, cut
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.operator import Operator
from solver.methods.trefftz.refinement import refine
from solver.threads import one_blas_thread

# Megabytes at a round's peak, as measured: for a patch, a segment, and one in varying rock.
_PATCH_MEGABYTES, _SEGMENT_MEGABYTES, _VARYING_MEGABYTES = 0.45, 0.008, 0.022
_TIME_MARGIN = 1.3  # a round takes longer than in proportion to its size
_POLISHING = 4  # rounds that strain and the interior may add once u on the ground is good
_STALLED = 8  # rounds in which the error must halve


def run(job: Job) -> Iterator[Progress]:
    progress = HalfSpaceField(job.section).progress()
    try:
        if not progress.converged:
            for progress, final in _rounds(job):
                if final:
                    break
                yield replace(progress, converged=False)
    except OutOfTime:
        progress = _stopped(progress, f"its time budget of {job.budget.seconds:.3g} s")
    except _Limit as limit:
        progress = _stopped(progress, str(limit))
    yield progress


class _Limit(Exception):
    """No further round is possible. The text says what was reached."""


def _stopped(progress: Progress, limit: str) -> Progress:
    note = "" if progress.converged else f"The Trefftz method reached {limit}."
    return replace(progress, note=note)


def _rounds(job: Job) -> Iterator[tuple[Progress, bool]]:
    """Each round's result, and whether there is nothing left to improve."""
    section, budget, megabytes = job.section, job.budget, job.settings.max_megabytes
    load, corners = Load(section), Corners(section)
    with one_blas_thread():
        most = int(megabytes / _PATCH_MEGABYTES)
        boxes, singular_points = first_boxes(load, corners, most, job.checkpoint)
    errors: list[float] = []
    seconds_per_megabyte = 0.0
    for step in count(1):
        began = budget.spent
        patches = None if boxes.full else cut(section, boxes.frozen(), job.checkpoint)
        if not patches or (size := _megabytes(patches)) > megabytes:
            raise _Limit(f"its memory budget of {megabytes:g} MB")
        if errors and _TIME_MARGIN * size * seconds_per_megabyte > budget.left:
            raise OutOfTime
        with one_blas_thread():
            operator = Operator(Layout(patches), section, job.checkpoint)
            field = TrefftzField(Estimator(operator, corners), load, load)
            excess = field.excess()
        progress = replace(field.progress(), step=step)
        seconds_per_megabyte = (budget.spent - began) / size
        errors.append(progress.error_estimate)
        polished = sum(error <= section.tolerance for error in errors) > _POLISHING
        yield progress, progress.converged and (excess.none or polished)
        if section.far_box_error > section.tolerance:
            raise _Limit("the limit of contrast between a plate and the rock under it")
        if step > _STALLED and not min(errors[-_STALLED:]) < 0.5 * min(errors[:-_STALLED]):
            raise _Limit("the point where smaller patches stop helping")
        refine(boxes, patches, excess, singular_points)
        job.checkpoint()


def _megabytes(patches: Patches) -> float:
    varying = patches.varying[patches.segments.left]
    segments = _SEGMENT_MEGABYTES * len(varying) + _VARYING_MEGABYTES * int(varying.sum())
    return _PATCH_MEGABYTES * len(patches) + segments
