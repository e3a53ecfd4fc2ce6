"""Checks of each object by itself, before the section is put together."""

from collections.abc import Iterator

import numpy as np

from solver.arrays import arc_lengths, as_complex
from solver.errors import InputError, Problem
from solver.geometry.curves import Curve, continued, distinct, self_crossing
from solver.geometry.findings import Y_IS_UP, Findings
from solver.geometry.time_checks import check_time
from solver.model import formula, limits
from solver.model.grid import read_grid
from solver.model.schema import SLIPS, Boundary, Fault, Grid, Line, Material, Model
from solver.model.units import Units

Cause = tuple[str, tuple[float, float] | None]


def check_objects(model: Model, findings: Findings) -> None:
    drawn = [model.ground, *model.faults, *model.boundaries, *model.strokes]
    count = sum(len(item.points) for item in drawn if item)
    if count > limits.MODEL_POINTS:
        limit = f"The model has {count:,} points, over the limit of {limits.MODEL_POINTS:,}."
        raise model.error(limit)
    if not model.faults:
        findings.problems.append(Problem("The model has no fault.", "faults"))
    if not model.materials:
        findings.problems.append(Problem("The model has no material.", "materials"))
    for cause in ground_causes(model):
        findings.add("ground", None, *cause)
    check_faults(model, findings)
    check_time(model, findings)
    for index, boundary in enumerate(model.boundaries):
        for cause in line_causes(boundary):
            findings.add("boundaries", index, *cause)
    for index, material in enumerate(model.materials):
        for cause in _material_causes(material, index == 0, model.units):
            findings.add("materials", index, *cause)
    for index, stroke in enumerate(model.strokes):
        if stroke.strength > 1:
            rule = f": the strength is a share of at most 1, not {stroke.strength:g}."
            findings.add("strokes", index, rule, stroke.points[0])
    radii = np.cumsum([arc_lengths(as_complex(s.points))[-1] / s.radius for s in model.strokes])
    for index in np.flatnonzero(radii > limits.STROKE_RADII).tolist():
        limit = f"takes the paint's length over the limit of {limits.STROKE_RADII:,} brush radii."
        findings.add("strokes", index, limit, model.strokes[index].points[0])


def check_faults(model: Model, findings: Findings) -> None:
    for index, fault in enumerate(model.faults):
        for cause in (*line_causes(fault), *_slip_causes(fault)):
            findings.add("faults", index, *cause)


def ground_causes(model: Model) -> Iterator[Cause]:
    if model.ground is None:
        return
    z = distinct(as_complex(model.ground.points))
    if not len(z):
        yield "has no points.", None
    for back in z[1:][np.diff(z.real) <= 0][:1]:
        yield "must have x increasing, but does not at {at}.", (back.real, back.imag)


def line_causes(line: Line) -> Iterator[Cause]:
    z = distinct(as_complex(line.points))
    first = line.points[0] if line.points else None
    closed = isinstance(line, Boundary) and line.closed
    if len(set(z.tolist())) < (3 if closed else 2):
        yield f"needs at least {'three' if closed else 'two'} different points.", first
    elif closed and (line.start or line.end):
        yield "is closed, so it has no start or end to continue.", first
    elif isinstance(line, Fault) and z[0] == z[-1]:
        yield "ends where it starts, at {at}. A fault cannot be a loop.", first
    elif rising := [
        line.points[end]
        for end, way in ((0, line.start), (-1, line.end))
        if way == "straight" and Curve.of(line).heading(end).imag > 1e-6
    ]:
        yield f"continues straight from {{at}}, where it points up. {Y_IS_UP}", rising[0]
    else:
        z = Curve.of(line).outline
        size = np.abs(z - z[0]).max()
        box = z.real.min() - size, z.imag.min() - size, z.real.max() + size
        if closed:
            z = np.append(z[:-1], z[0])
        if (point := self_crossing(continued(z, line, *box))) is not None:
            yield f"crosses itself at {{at}}.{_turning_back(line)}", (point.real, point.imag)


def _turning_back(line: Line) -> str:
    """A hint for a curve that continues down from its upper end: its points are upside down."""
    rise = line.points[-1][1] - line.points[0][1]
    if (line.end == "down" and rise > 0) or (line.start == "down" and rise < 0):
        return f" It continues down from its upper end. {Y_IS_UP}"
    return ""


def _slip_causes(fault: Fault) -> Iterator[Cause]:
    first = fault.points[0] if fault.points else None
    for key in SLIPS:
        if isinstance(slip := getattr(fault, key), str):
            yield from _formula_causes(key, slip, formula.SLIP_VARIABLES, first)
        elif isinstance(slip, tuple):
            t = [row[0] for row in slip]
            if len(t) < 2 or abs(t[0]) > 1e-9 or abs(t[-1] - 1) > 1e-9:
                yield f": the {key} table must run from t = 0 to t = 1.", first
            elif (np.diff(t) <= 0).any():
                row = (np.diff(t) <= 0).argmax() + 2
                yield f": t must increase down the {key} table, but does not in row {row}.", first


def _material_causes(material: Material, first: bool, units: Units | None) -> Iterator[Cause]:
    at = material.at
    if first and at is not None:
        yield 'must have no "at": the first material fills all that no other claims.', at
    if not first and at is None:
        yield 'needs "at", a point inside its region.', None
    for key in ("modulus", "poisson", "viscosity"):
        value = getattr(material, key)
        if isinstance(value, str) and value.lower().endswith((".csv", ".txt", ".xlsx")):
            yield f': write a grid file as {key} = {{ grid = "{value}" }}.', at
        elif isinstance(value, str):
            yield from _formula_causes(key, value, formula.MODULUS_VARIABLES, at)
        elif isinstance(value, Grid):
            try:
                read_grid(value.grid, units, key)
            except InputError as error:
                yield f": {key} grid {error}", at
        elif key != "poisson" and value is not None and value <= 0:
            yield f": the {key} must be positive, not {value:g}.", at
        elif key == "poisson" and not 0 <= value <= limits.POISSON:
            hint = " Is that Vp/Vs?" if 1.4 < value < 10 else ""
            yield f": Poisson's ratio must be from 0 to {limits.POISSON}, not {value:g}.{hint}", at


def _formula_causes(
    key: str, text: str, variables: tuple[str, ...], at: tuple[float, float] | None
) -> Iterator[Cause]:
    try:
        formula.parse(text, variables)
    except formula.FormulaError as error:
        shown = text if len(text) < 60 else text[:57] + "..."
        yield f': the {key} formula "{shown}" {error}.', at
