"""Tables along a line, and their plot: any quantity along a probe, or the stress on a fault."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from solver import quantities
from solver.arrays import Real
from solver.model import Units
from solver.plots import scales
from solver.plots.chart import Axis, Chart, Line
from solver.solution import Solution

Columns = dict[str, NDArray[Any]]


def along_line(start: complex, end: complex, solution: Solution) -> Columns:
    share = np.linspace(0, 1, 501)
    z = start + (end - start) * share
    return {"distance": abs(end - start) * share, **vars(solution.at(z.real, z.imag))}


def along_fault(index: int, solution: Solution) -> Columns:
    """Where the stress is infinite it is NaN, and the column `note` says why."""
    t, field, stress = solution.fault_stress(index)
    causes = {place.t: f"infinite {place.cause}" for place in solution.stress_singularities(index)}
    note = np.array([causes.get(at, "") for at in t.tolist()])
    return {"t": t, "x": field.x, "y": field.y, "shear_stress": stress, "note": note}


def infinite_places(columns: Columns) -> list[str]:
    """A line for each row of `along_fault` that has no number."""
    rows = zip(columns.get("t", ()), columns.get("note", ()), strict=True)
    return [f"t = {t:.3g}: {note}." for t, note in rows if note]


def along_chart(along: Real, values: Real, name: str, units: Units | None, x_label: str) -> Chart:
    """Values of the quantity `name`. The plot is low, so its axis has room only for their unit."""
    # The samples may crowd at a singular tip, which must not set the scale.
    even = np.interp(np.linspace(along[0], along[-1], 201), along, values)
    reach = 1.1 * scales.limits(name, even)[1]
    power = scales.exponent(reach)
    shown = values / 10.0**power
    return Chart(
        [Line(along, shown, name)],
        Axis(x_label, (along[0], along[-1])),
        Axis(quantities.unit(name, units, power), scales.clipped(shown, reach / 10.0**power)),
        grid=True,
    )
