"""The sections that the elastic method is given: their far box, tolerance and slip."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf

import numpy as np

from solver.arrays import Complex
from solver.exact_fault import resampled
from solver.geometry import Section
from solver.geometry.building import with_far_box
from solver.methods.contract import Job
from solver.time.rock import at_laplace_variable

_JUDGED = 100.0  # fault depths beyond the faults; farther out the motion takes ever longer to come
_RATE_DATUM = 20.0  # times that distance, where a velocity has reached its remote values


def prepared(job: Job, aim: float, least_s: float = inf) -> Section:
    """The job's polylines, to be solved to `aim`, in a far box that suits the rock at `least_s`."""
    section = job.section
    rock = at_laplace_variable(section, least_s) if least_s < inf else section
    section = with_far_box(section, rock, aim, job.checkpoint).with_tolerance(aim)
    if focus := job.section.focus:  # for the stress on faults; a larger box makes a new section
        section = replace(resampled(section), focus=focus)
    if not section.model.is_viscous:
        return section
    datum = _RATE_DATUM * _judged(section) if per_year(section) else inf
    return replace(section, judged=_judged(section), datum=datum)


def only(section: Section, faults: set[int]) -> Section:
    """With no slip but on the faults at those places in the model."""
    return with_slip(section, dict.fromkeys(faults, 1.0))


def with_slip(section: Section, factors: Mapping[int, float]) -> Section:
    """Each fault's slip times the factor for its place in the model. The other faults are still."""
    scaled = ((line, factors.get(line.index, 0.0)) for line in section.faults)
    lines = (replace(f, slip=k * f.slip, dip_slip=k * f.dip_slip) for f, k in scaled)
    return replace(section, faults=tuple(lines))


def peak_slip(section: Section) -> float:
    return max(float(np.hypot(line.slip, line.dip_slip).max()) for line in section.faults)


def per_year(section: Section) -> bool:
    return bool(section.model.units and section.model.units.per_year)


def ground_points(section: Section) -> Complex:
    """Points along the ground, closest together near the faults."""
    reach = np.arcsinh(_judged(section))
    return section.on_ground(np.sinh(np.linspace(-reach, reach, 150)))


def _judged(section: Section) -> float:
    return _JUDGED + float(np.abs(section.fault_ends).max(initial=0))
