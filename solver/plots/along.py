"""Tables along a line, and their plot: any quantity along a probe, or the stress on a fault."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from solver import quantities
from solver.arrays import Real
from solver.editing.outlines import relief_of
from solver.editing.rake import amount_and_rake
from solver.model import Model, Units
from solver.model.schema import describe
from solver.physics.coulomb import FRICTION, Receiver
from solver.plots import scales
from solver.plots.chart import Axis, Chart, Line
from solver.solution import Solution

Columns = dict[str, NDArray[Any]]

_BESIDE = 0.025  # in t; rows this near a place of infinite stress do not set the scale


class OtherTimes(NamedTuple):
    """The same table at the times of a family of curves, by label, and at those of a held scale."""

    family: Mapping[str, Columns] = {}
    stops: Sequence[Columns] = ()


def along_line(start: complex, end: complex, solution: Solution) -> Columns:
    share = np.linspace(0, 1, 501)
    z = start + (end - start) * share
    return {"distance": abs(end - start) * share, **vars(solution.at(z.real, z.imag))}


def along_fault(
    index: int, solution: Solution, rake: float | None = None, friction: float | None = None
) -> Columns:
    """Where the stress is infinite it is NaN, and the column `note` says why.

    `shear_stress` drives right-lateral slip. The rake is by default the `usual_rake`, and the
    friction that of the solution's receiver, if it has one.
    """
    t, field, traction = solution.fault_traction(index)
    model, receiver = solution.model, solution.receiver
    rake = usual_rake(model, index, receiver) if rake is None else rake
    if friction is None:
        friction = receiver.friction if receiver else FRICTION
    causes = {place.t: f"infinite {place.cause}" for place in solution.stress_singularities(index)}
    in_plane = {"reverse_shear_stress": traction.reverse, "normal_stress": traction.normal}
    return {
        "t": t,
        "x": field.x,
        "y": field.y,
        "shear_stress": traction.right_lateral,
        **(in_plane if model.has_dip_slip else {}),
        "depth": np.maximum(solution.section.elevation(field.x) - field.y, 0),
        "rake": np.full(len(t), float(rake)),
        "friction": np.full(len(t), float(friction)),
        "rake_shear_stress": traction.shear(rake),
        "coulomb": traction.coulomb(rake, friction),
        "note": np.array([causes.get(at, "") for at in t.tolist()]),
    }


def along_faults(solution: Solution, friction: float | None = None) -> Columns:
    """The same for every fault in turn, after a column with its name."""
    faults = solution.model.faults
    tables = [along_fault(index, solution, friction=friction) for index in range(len(faults))]
    names = [fault.name or describe("faults", index) for index, fault in enumerate(faults)]
    columns = {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}
    return {"fault": np.repeat(names, [len(table["t"]) for table in tables]), **columns}


def usual_rake(model: Model, index: int, receiver: Receiver | None = None) -> float:
    """A fault's own. One without slip takes the receiver's, or that of the first that slips."""
    slipping = [fault for fault in model.faults if fault.slip != 0 or fault.dip_slip != 0]
    fault = model.faults[index]
    if fault not in slipping:
        if receiver:
            return receiver.rake
        fault = (slipping or [fault])[0]
    return round(amount_and_rake(fault, relief_of(model.ground))[1], 1)


def infinite_places(columns: Columns, against: str, units: Units | None) -> list[str]:
    """A line for each row of `along_fault` that has no number. `against` is "depth" or "t"."""
    unit = quantities.unit("depth", units) if against == "depth" else ""
    rows = zip(columns.get(against, ()), columns.get("note", ()), strict=True)
    return [f"{against} = {f'{at:.3g} {unit}'.strip()}: {note}." for at, note in rows if note]


def deepens(columns: Columns) -> bool:
    """Whether each depth has one row of `along_fault`, so that it can serve as an axis."""
    steps = np.diff(columns["y"]), np.diff(columns["depth"])
    return all((step > 0).all() or (step < 0).all() for step in steps)


def fault_chart(columns: Columns, against: str, units: Units | None, others: OtherTimes) -> Chart:
    """With dip-slip, the shear in the direction of the rake, the normal and the Coulomb stress."""
    names = {"Shear": "shear_stress"}
    if "normal_stress" in columns:
        names = {"Shear": "rake_shear_stress", "Normal": "normal_stress", "Coulomb": "coulomb"}
    depth = quantities.with_unit("Depth", quantities.unit("depth", units))
    axis = depth if against == "depth" else "t, 0 to 1"
    t, curves = columns["t"], _Curves.of(columns, names, others)
    clear = np.abs(t[:, None] - t[columns["note"] != ""]).min(axis=1, initial=1) > _BESIDE
    values = curves.every[:, clear] if clear.any() else curves.every
    reach = 1.1 * np.nanmax(np.abs(values), initial=0) or 1
    chart = _chart(columns[against], curves, reach, "stress_xz", units, axis)
    return replace(chart, y=replace(chart.y, zero=True))


def along_chart(
    columns: Columns, name: str, units: Units | None, x_label: str, others: OtherTimes
) -> Chart:
    """One quantity of `along_line`. A singular tip does not set the scale."""
    curves = _Curves.of(columns, {name: name}, others)
    reaches = [scales.limits(name, row)[1] for row in curves.every if np.nan_to_num(row).any()]
    return _chart(columns["distance"], curves, 1.1 * max(reaches, default=1), name, units, x_label)


class _Curves(NamedTuple):
    now: dict[str, Real]  # by label
    family: dict[str, Real]  # the last of those, at other times
    every: Real  # a row for each curve that the scale must suit

    @classmethod
    def of(cls, columns: Columns, names: Mapping[str, str], others: OtherTimes) -> "_Curves":
        """`names` are those of the columns, by label."""
        *_, last = names.values()
        family = {label: table[last] for label, table in others.family.items()}
        held = [table[name] for table in others.stops or [columns] for name in names.values()]
        now = {label: columns[name] for label, name in names.items()}
        return cls(now, family, np.array([*family.values(), *held]))


def _chart(
    along: Real, curves: _Curves, reach: float, name: str, units: Units | None, x: str
) -> Chart:
    """The plot is low, so its axis of y has room only for the unit of `name`."""
    span = along.min(), along.max()
    factor = 10.0 ** (power := scales.exponent(reach))
    pairs = enumerate(curves.now.items())
    lines = [Line(along, values / factor, label, colour=k) for k, (label, values) in pairs]
    if curves.family:
        lines[-1] = replace(lines[-1], colour="ink")
    shades = scales.time_colours(len(curves.family))
    for (label, values), shade in zip(curves.family.items(), shades, strict=True):
        lines.append(Line(along, values / factor, label, colour=shade, width=0.6, behind=True))
    limits = scales.clipped(curves.every / factor, reach / factor)
    return Chart(
        lines,
        Axis(x, span if span[0] < span[1] else None),
        Axis(quantities.unit(name, units, power), limits),
        grid=True,
        legend="outside",
    )
