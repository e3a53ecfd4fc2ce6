"""Building a Section from a Model, and finding what keeps it from being solved."""

from dataclasses import replace
from functools import partial

import numpy as np

from solver.arrays import Complex, as_complex, coordinates
from solver.budget import Check, never_stop
from solver.errors import InputError, Problem
from solver.geometry import checks, far_box, regions
from solver.geometry.curves import Curve, Relief, continued
from solver.geometry.findings import Findings
from solver.geometry.frame import Frame
from solver.geometry.laws import FormulaLaw
from solver.geometry.modulus import RegionMaker
from solver.geometry.plausibility import check_plausible
from solver.geometry.sampling import Sampler, ground_line
from solver.geometry.section import Section, faults_in_rock
from solver.model import limits
from solver.model.schema import Model

_ALONG = np.linspace(0, 1, 65)  # where a fault's depth is sampled, since the ground over it varies


def build(model: Model, tolerance: float = 1e-3, check: Check = never_stop) -> Section:
    """Check a model and scale it. Raises InputError with every problem that is found."""
    findings = Findings(model)
    checks.check_objects(model, findings)
    findings.raise_any()
    check_plausible(model, findings)
    section = assemble(model, tolerance, findings, check=check)
    findings.raise_any()
    return with_far_box(section, section, tolerance, check)


def with_far_box(section: Section, rock: Section, tolerance: float, check: Check) -> Section:
    """The section, drawn far enough out for the moduli of `rock` and for that tolerance."""
    if len(section.regions) == 1 and section.regions[0].uniform:
        return section
    model, frame = section.model, section.frame
    vertices = coordinates(section.polygons)
    levels = [mu for r in section.regions if isinstance(r.base, FormulaLaw) for mu in r.base.limits]
    modulus = partial(rock.modulus, check=check)
    length, plate = far_box.elastic_length(modulus, section.ground, vertices, frame.reach, levels)
    length = max(length, frame.extent)
    # Along the strike, an upright contact slows nothing. A slanting one is no plate of one length.
    slanting = any("straight" in (line.start, line.end) for line in model.boundaries)
    decay = far_box.wedge_decay(modulus, frame.reach) if model.has_dip_slip or slanting else 1.0
    # In relaxed rock the tolerance holds only near the faults.
    level = rock.unrelaxed and (rock.buoyancy or not model.has_dip_slip)
    power = far_box.plate_decay(modulus, frame.reach) if level else 1.0
    core = frame.extent if slanting or power > 1 else length
    reach = max(
        far_box.reach_for(length, tolerance, power), far_box.reach_for(core, tolerance, decay)
    )
    if reach > frame.reach:
        findings = Findings(model)
        section = assemble(model, section.tolerance, findings, reach, check)
        findings.raise_any()
    error = far_box.truncation_error(core, section.frame.reach, decay)
    frame = replace(
        section.frame, extent=length, plate_length=plate, wedge_error=error, plate_decay=power
    )
    return replace(section, frame=frame)


def problems(model: Model) -> tuple[Problem, ...]:
    """All that keeps a model from being solved."""
    try:
        build(model)
    except InputError as error:
        return error.problems
    return ()


def assemble(
    model: Model,
    tolerance: float,
    findings: Findings,
    least_reach: float = 0.0,
    check: Check = never_stop,
) -> Section:
    """Put together objects that are each sound, noting what is wrong between them."""
    relief = Relief(model.ground)
    frame, span = _frame(model, relief, tolerance, least_reach)
    sampler = Sampler(model, relief, frame, tolerance)
    allowance = sampler.allowance(model.faults, check)
    ground = ground_line(model, relief, allowance, frame)
    faults, slip = faults_in_rock(sampler, allowance, ground, findings, check)

    reach = frame.reach
    boundaries = [
        continued(sampler.polyline(line, allowance), line, -reach, -reach, reach)
        for line in model.boundaries
    ]
    polygons = regions.divide(ground, boundaries, reach, findings, check)
    regions.check_boundaries(polygons, boundaries, frame, ground, findings, check)
    owners = regions.assign_materials(polygons, frame, findings)
    maker = RegionMaker(frame, ground, span, findings, check)
    made = maker.regions(polygons, owners)
    poisson = replace(maker, key="poisson").regions(polygons, owners) if model.has_dip_slip else ()
    viscosity = (
        replace(maker, key="viscosity").regions(polygons, owners) if model.is_viscous else ()
    )
    return Section(model, frame, ground, faults, made, slip, sampler, poisson, viscosity)


def _frame(
    model: Model, relief: Relief, tolerance: float, least_reach: float
) -> tuple[Frame, Complex]:
    """The frame, and the scaled points of the faults that lie in the rock."""
    depths, buried = [], []
    for fault in model.faults:
        curve = Curve.of(fault)
        z = np.concatenate([curve.outline, curve.at(_ALONG * curve.knots[-1])])
        depth = relief.depth(z)
        if depth.max() > curve.knots[-1] / limits.EXTENT:
            endless = {"down", "straight"} & {fault.start, fault.end}
            locked = endless and depth.min() > 0.05 * depth.max()
            depths.append(depth.min() if locked else depth.max())
            buried.append(z[depth >= 0])
    # A drawing with no fault in the rock has no fault depth, but can still be shown.
    drawn = as_complex(
        [p for c in (model.ground, *model.faults, *model.boundaries) if c for p in c.points]
        or [(0, 0)]
    )
    z = np.concatenate(buried) if buried else drawn
    length = float(max(depths, default=np.abs(drawn - drawn[0]).max() / 4 or 1.0))
    x = (z.real.min() + z.real.max()) / 2
    origin = complex(x, relief.height(np.array(x)))
    distance = np.abs(drawn - origin) / length
    if distance.max() > limits.EXTENT:
        far = drawn[distance.argmax()]
        cause = f"A point lies over {limits.EXTENT:,.0f} fault depths from the faults, at "
        cause += f"({far.real:g}, {far.imag:g}). Are all lengths in the same unit?"
        raise model.error(Problem(cause, position=(float(far.real), float(far.imag))))
    extent = max(1.0, float(distance.max()))
    frame = Frame(origin, length, max(far_box.reach_for(extent, tolerance), least_reach), extent)
    return frame, frame.scaled(z)
