"""The times through which a slider or an animation runs."""

from dataclasses import dataclass
from math import expm1, inf, log1p

import numpy as np

from solver.editing.objects import tidy
from solver.model import Model
from solver.solution import Solution

_STOPS = 13  # times at which a scale that holds still is measured


@dataclass(frozen=True)
class Timeline:
    """From time 0 to `end`. It is logarithmic after its `knee`, and linear before."""

    end: float
    knee: float = inf

    @classmethod
    def of(cls, model: Model, horizon: float = inf, log: bool | None = None) -> "Timeline":
        """By default a cycle runs evenly, and the years after an earthquake by powers of ten."""
        cycle = max((fault.recurrence or 0 for fault in model.faults), default=0)
        later = [year for year in model.times.years if year > 0]
        end = min(max(later, default=cycle), horizon)
        if not end or not (not cycle if log is None else log):
            return cls(end)
        return cls(end, max(min(*later, end / 30, end) / 10, 1e-6 * end))

    @property
    def log(self) -> bool:
        return self.knee < inf

    def share(self, time: float) -> float:
        """How far along it a time is, from 0 to 1."""
        if self.log:
            return log1p(time / self.knee) / log1p(self.end / self.knee)
        return time / (self.end or 1)

    def time(self, share: float) -> float:
        """The inverse, to three digits."""
        time = (
            self.knee * expm1(share * log1p(self.end / self.knee)) if self.log else share * self.end
        )
        return min(tidy(time, 3), self.end) if share < 1 else self.end

    def times(self, count: int) -> list[float]:
        return [self.time(share) for share in np.linspace(0, 1, count).tolist()]

    def stops(self, solution: Solution) -> list[Solution]:
        """The solution at enough times to know the range of its values.

        The motion is fastest just after an earthquake, so those times are among them.
        """
        faults = [fault for fault in solution.model.faults if fault.recurrence]
        quakes = [-fault.elapsed % (fault.recurrence or 1) + 1e-9 * self.end for fault in faults]
        times = {*self.times(_STOPS), *(time for time in quakes if time <= self.end)}
        return [solution.at_time(time) for time in sorted(times)]
