"""The Trefftz discontinuous Galerkin method: polynomials on patches, and one linear solve.

It solves the equations of `solver.physics.antiplane`, or of `plane_strain`, as u = u_slip + w. The
closed form u_slip carries the jump across the faults, so that w need not. The rock is cut into
patches, and on each patch w is a polynomial that is in equilibrium by itself (a Trefftz function).
The polynomials are joined weakly, by Nitsche's method: w is the one for which

    a(w, v) = -a(u_slip, v)    for every such v, where

    a(w, v) = sum over patches of the integral of  stress(w) . strain(v)
            + sum over faces of the integral of    penalty [w] [v] - {T(w)} [v] - {T(v)} [w]

A face is the border that two patches share, and [w] is the jump across it. T is the traction, which
in antiplane strain is mu dw/dn, and {T} is a weighted mean of its two sides. The slip itself does
not count in [u_slip]. The ground needs no term, since zero traction is the form's natural
condition. Stocker (2022, doi:10.21105/joss.04135) introduces this family of methods. `operator`
gives the penalty, and the small terms for gravity and for incompressible rock.

Lengths are in fault depths, and the half-plane is cut off at a far box (see `solver.geometry`).
`layout.quadrature` explains the rows and sides by which nearly every array here is indexed.

A round has these steps. Other faults need only the last two again, and other moduli the last four.

    layout      the patches and their Gauss points
    space       the polynomials in equilibrium in each patch (`antiplane` or `plane_strain`)
    operator    the matrix of a(w, v), factorised by `cholesky`
    solve       the right-hand side for the faults (`load`), and w
    estimate    the error in u, from the `residuals`

Where the error is too large, `adaptivity` cuts the patches smaller for another round.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from solver.arrays import Complex
from solver.budget import OutOfTime, never_stop
from solver.geometry.corners import Corners
from solver.methods.contract import Job, Progress
from solver.methods.trefftz.adaptivity.guess import first_boxes
from solver.methods.trefftz.adaptivity.refinement import refine
from solver.methods.trefftz.antiplane import AntiplaneLoad, AntiplaneSpace
from solver.methods.trefftz.estimate import HOPELESS, Estimator, bending_error
from solver.methods.trefftz.field import HalfSpaceField, PatchField, TrefftzField
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.layout.boxes import Boxes
from solver.methods.trefftz.layout.patches import cut
from solver.methods.trefftz.load import Load
from solver.methods.trefftz.operator import Operator
from solver.methods.trefftz.plane_strain import PlaneLoad, PlaneSpace
from solver.threads import one_blas_thread

# Megabytes at a round's peak, as measured: for a patch, a segment, and one in varying rock.
_PATCH_MEGABYTES, _SEGMENT_MEGABYTES, _VARYING_MEGABYTES = 0.45, 0.008, 0.022
_PLANE_MEGABYTES = 3.0  # times as much in plane strain
_TIME_MARGIN = 1.3  # a round takes longer than in proportion to its size
_POLISHING = 4  # rounds that strain and the interior may add once u on the ground is good
_STALLED = 8  # rounds in which the error must halve


class _Start(NamedTuple):
    """A layout to start from, with what is needed to refine it."""

    layout: Layout
    boxes: Boxes
    singular_points: Complex


def run(job: Job, start: _Start | None = None) -> Iterator[Progress]:
    load = PlaneLoad(job.section) if job.section.in_plane else AntiplaneLoad(job.section)
    # Until a round has ended, u_slip alone stands in. In a uniform half-space it is the answer.
    progress = stand_in = HalfSpaceField(load, run).progress()
    try:
        if start or not progress.converged:
            for progress, final in _rounds(job, load, start):
                if final:
                    break
                yield replace(progress, converged=False)  # which only the last record may be
    except OutOfTime:
        if start and progress is stand_in:  # only an answer on that layout would do
            raise
        progress = _stopped(progress, f"its time budget of {job.budget.seconds:.3g} s")
    except _Limit as limit:
        progress = _stopped(progress, str(limit))
    yield progress


class _Limit(Exception):
    """No further round is possible. The text says what was reached."""


def _stopped(progress: Progress, limit: str) -> Progress:
    note = "" if progress.converged else f"The Trefftz method reached {limit}."
    return replace(progress, note=note)


def _rounds(job: Job, load: Load, start: _Start | None) -> Iterator[tuple[Progress, bool]]:
    """Each round's result, and whether there is nothing left to improve."""
    section, budget, megabytes = job.section, job.budget, job.settings.max_megabytes
    space, corners = PlaneSpace if section.in_plane else AntiplaneSpace, Corners(section)
    megabytes /= _PLANE_MEGABYTES if section.in_plane else 1
    if start:
        boxes, singular_points = start.boxes.copy(job.checkpoint), start.singular_points
    else:
        with one_blas_thread():
            most = int(megabytes / _PATCH_MEGABYTES)
            guide = job.guide.patches if isinstance(job.guide, PatchField) else None
            boxes, singular_points = first_boxes(load, corners, most, job.checkpoint, guide)
    errors: list[float] = []
    seconds_per_megabyte = 0.0
    for step in count(1):
        began = budget.spent
        if start and step == 1:
            layout = start.layout.in_rock_of(section, job.checkpoint)
        elif not boxes.full:
            layout = Layout(cut(section, boxes.frozen(), job.checkpoint), job.checkpoint)
        if boxes.full or (size := _megabytes(layout)) > megabytes:
            raise _Limit(f"its memory budget of {job.settings.max_megabytes:g} MB")
        if errors and _TIME_MARGIN * size * seconds_per_megabyte > budget.left:
            raise OutOfTime
        with one_blas_thread(), np.errstate(over="ignore", invalid="ignore"):  # see HOPELESS
            operator = Operator(space(layout, section, job.checkpoint))
            resume = partial(run, start=_Start(layout, boxes.copy(never_stop), singular_points))
            field = TrefftzField(Estimator(operator, corners), load, resume)
            excess = field.excess()
        progress = replace(field.progress(), step=step)
        seconds_per_megabyte = (budget.spent - began) / size
        errors.append(progress.error_estimate)
        polished = sum(error <= section.tolerance for error in errors) > _POLISHING
        yield progress, progress.converged and (excess.none or polished)
        if max(section.far_box_error, 2 * bending_error(section)) > section.tolerance:
            raise _Limit("the limit of contrast between a plate and the rock under it")
        if step > 1 and progress.error_estimate >= HOPELESS:
            raise _Limit("the limit of rounding, in patches that are too slender")
        if step > _STALLED and not min(errors[-_STALLED:]) < 0.5 * min(errors[:-_STALLED]):
            raise _Limit("the point where smaller patches stop helping")
        refine(boxes, layout.patches, excess, singular_points, load)
        job.checkpoint()


def _megabytes(layout: Layout) -> float:
    patches = layout.patches
    varying = layout.varying[patches.segments.left]
    segments = _SEGMENT_MEGABYTES * len(varying) + _VARYING_MEGABYTES * int(varying.sum())
    return _PATCH_MEGABYTES * len(patches) + segments
