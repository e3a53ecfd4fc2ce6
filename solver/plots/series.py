"""One quantity at one point, through time."""

from dataclasses import replace

import numpy as np

from solver import quantities
from solver.plots import scales
from solver.plots.chart import Axis, Chart, Line, Points
from solver.plots.timeline import Timeline
from solver.solution import Samples, Solution

_TIMES = 400


def series(place: complex, timeline: Timeline, solution: Solution) -> Samples:
    """A row for each time. A place above the ground is taken on it."""
    timeline = replace(timeline, end=min(timeline.end, solution.horizon))
    y = min(place.imag, float(solution.section.elevation(np.array([place.real]))[0]))
    return solution.at(place.real, y, time=np.unique(timeline.times(_TIMES)))


def series_chart(samples: Samples, name: str, timeline: Timeline, now: Solution) -> Chart:
    """With a mark at the time of `now`. A logarithmic axis leaves out time 0."""
    times, values = samples.time.ravel(), getattr(samples, name).ravel()
    power = scales.exponent(np.abs(values).max())
    shown = times >= min(timeline.knee / 2, times[-2]) if timeline.log else times >= 0
    times, values = times[shown], values[shown] / 10.0**power
    time = np.clip([now.time], times[0], times[-1])
    mark = Points(time, np.interp(time, times, values), colour="ink", size=1.5)
    return Chart(
        [Line(times, values, name), mark],
        Axis("Time (years)", (times[0], times[-1]), log=timeline.log),
        Axis(quantities.unit(name, now.units, power)),
        grid=True,
    )
