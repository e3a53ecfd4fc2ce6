"""Tables along a line, and their plot: any quantity along a probe, or the stress on a fault."""

import numpy as np

from solver import quantities
from solver.arrays import Real
from solver.model import Units
from solver.plots import scales
from solver.plots.chart import Axis, Chart, Line
from solver.solution import Solution

Columns = dict[str, Real]


def along_line(start: complex, end: complex, solution: Solution) -> Columns:
    share = np.linspace(0, 1, 501)
    z = start + (end - start) * share
    return {"distance": abs(end - start) * share, **vars(solution.at(z.real, z.imag))}


def along_fault(index: int, solution: Solution) -> Columns:
    t, field, stress = solution.fault_stress(index)
    return {"t": t, "x": field.x, "y": field.y, "shear_stress": stress}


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
