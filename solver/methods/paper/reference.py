"""The real error of a field. It is only reported: training never sees it."""

from collections import deque

import numpy as np

from solver.geometry import build
from solver.methods import auto
from solver.methods.contract import Field, Job
from solver.methods.paper.polar import WINDOW, Polar

_BY_TRACE = 1e-4  # nearer to a trace, two samplings of a curved fault may disagree on the side


class Reference:
    """u along the ground in the window, by the fast network at a tenth of the tolerance."""

    def __init__(self, job: Job, polar: Polar) -> None:
        tolerance = max(job.settings.target / 10, 1e-5)
        settings = job.settings.replace(method="auto", tolerance=tolerance)
        section = build(job.section.model, tolerance)
        result = deque(auto.run(Job(section, settings, job.budget)), maxlen=1)[0]
        x = polar.centre.real + np.linspace(-WINDOW, WINDOW, 1000)
        self._even = len(x)
        for trace in section.faults[0].ends_of_kind("trace"):  # the error often peaks there
            x = np.where(np.abs(x - trace.real) < _BY_TRACE, trace.real + _BY_TRACE, x)
            sides = trace.real + np.array([-_BY_TRACE, _BY_TRACE])
            x = np.append(x, sides[polar.in_window(sides + 1j * polar.centre.imag)])
        self.method = result.method
        self._z = section.in_rock(x + 1j * section.ground.top)
        self._u = result.field.evaluate(self._z).displacement[0]
        self._doubt = 0.0 if result.converged else result.error_estimate

    def error(self, field: Field) -> float:
        """The largest difference less the mean one, plus the reference's error if it fell short."""
        difference = field.evaluate(self._z).displacement[0] - self._u
        return float(np.abs(difference - difference[: self._even].mean()).max() + self._doubt)
