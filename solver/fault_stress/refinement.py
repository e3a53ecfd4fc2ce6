"""A second solve of the same model, for the stress on its faults.

A method's tolerance is for u on the ground. Inside the rock it leaves errors of a few tolerances,
and the stress is out by such an error over the size of a cell. So the second solve has small cells
where the stress changes from one row to the next (`focus`). It also has a lower tolerance in plane
strain, which converges more slowly, and in viscous rock, where little of the stress may be left.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import NamedTuple

import numpy as np

from solver import time
from solver.arrays import Complex, Mask
from solver.budget import Budget, OutOfTime
from solver.errors import InputError
from solver.exact_fault import resampled
from solver.fault_stress import focus
from solver.geometry import Section, far_rock
from solver.geometry.nearest import distance_to
from solver.methods import oblique
from solver.methods.contract import Job, Progress
from solver.model.methods import METHODS
from solver.time.field import Term, TimeField

_TOLERANCE, _LOWER_TOLERANCE = 1e-3, 2.5e-4  # with these, 99% of the rows are within 1%
_USABLE = 3e-3  # a solution with a larger error on the ground says nothing of the stress


class Source(NamedTuple):
    """The solution from which the stress is read."""

    progress: Progress
    terms: list[Term]
    coarse: Complex  # the places that should have had smaller cells

    @classmethod
    def of(cls, section: Section, progress: Progress, coarse: Complex) -> "Source":
        field = (
            progress.field if isinstance(progress.field, TimeField) else progress.field.compact()
        )
        terms = field.terms if isinstance(field, TimeField) else [Term(section, field)]
        return cls(replace(progress, field=field), terms, coarse)

    def unresolved(self, z: Complex) -> Mask:
        """The points at which its stress may be tens of percent out."""
        poor = np.full(len(z), not self.progress.error_estimate <= _USABLE)
        return poor | (distance_to(self.coarse)(z) < focus.NEAR) if len(self.coarse) else poor


def refined(
    section: Section, progress: Progress, count: int, cancelled: Callable[[], bool]
) -> Source:
    """For `count` rows on each fault. A network has no cells, so the default method stands in."""
    model, trains, none = section.model, METHODS[progress.method].trains, np.zeros(0, complex)
    first = Source.of(replace(section), progress, none)  # a copy: the section may key a cache
    places, _ = cells = focus.cells([term.section for term in first.terms], section, count)
    aim = min(_TOLERANCE, section.tolerance)
    if model.has_dip_slip or model.is_viscous:
        aim, cells = min(_LOWER_TOLERANCE, aim), focus.graded(*cells, section, count)
    if progress.converged:
        helps = len(places) or aim < section.tolerance
    else:  # unless only the remote ground fell short, a finer solve would too
        helps = len(far_rock.kinds(section))
    if not (trains or helps):
        return first._replace(coarse=places)
    settings = model.solver.replace(method="auto") if trains else model.solver
    finer = replace(resampled(section), focus=cells).with_tolerance(aim)
    run = time.run if isinstance(progress.field, TimeField) else oblique.run
    method, last = import_module(f"solver.methods.{settings.method}").run, None
    with suppress(OutOfTime, InputError):  # over a budget, within which the first solve stayed
        for record in run(method, Job(finer, settings, Budget(settings.time_limit, cancelled))):
            last = Source.of(finer, record, none) if record.error_estimate <= _TOLERANCE else last
    if trains and not last:
        return first._replace(progress=replace(first.progress, error_estimate=np.inf))
    return last or first._replace(coarse=places)
