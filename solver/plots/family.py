"""Many curves in one plot, such as the profiles of a sweep."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from solver.plots import scales
from solver.plots.chart import Axis, Chart, ColourScale, Line

_DISTINCT = 6  # curves that colours of their own can tell apart
_NAMED = 12  # more curves than this get a colour bar in place of a legend


def family_chart(
    lines: Sequence[Line], x: Axis, y: Axis, ranks: Sequence[float], label: str, measured: bool
) -> Chart:
    """Curves coloured by their ranks, which `label` names. One not `measured` only counts."""
    ramp = scales.colour_table("batlow")[:215]  # its end is too pale for lines
    limits = min(ranks), max(ranks)
    shades = ramp[np.interp(ranks, limits, (0, len(ramp) - 1)).astype(int)]
    distinct, named = not measured and len(lines) <= _DISTINCT, len(lines) <= _NAMED
    lines = [
        replace(line, colour=index if distinct else tuple(shade), label=line.label if named else "")
        for index, (line, shade) in enumerate(zip(lines, shades, strict=True))
    ]
    return Chart(lines, x, y, None if named else ColourScale(ramp, limits, label), grid=True)
