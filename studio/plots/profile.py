"""The field along the ground, over the section."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal

from solver import quantities
from solver.model.methods import METHODS
from solver.plots import scales
from solver.solution import Samples, Solution
from studio import theme
from studio.plots.base import Curves, Strip
from studio.worker import Worker
from studio.workspace import Workspace

Trace = tuple[str, Solution, float]  # a label, and a solution with a constant to add to its u


class ProfilePlot(Strip):
    changed = Signal()  # the quantity, or the curves

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, self._results = workspace.document, workspace.results
        self._worker = Worker(self, rest=0.005)
        self.quantity = "u"
        self.curves = Curves(self)
        self.profiles: list[tuple[str, Samples]] = []
        self._stale = False
        self._results.changed.connect(self._update)
        self.box.sigXRangeChanged.connect(self._update)
        theme.notifier().changed.connect(self._draw)
        self._draw()

    def set_quantity(self, name: str) -> None:
        self.quantity = name
        self._draw()
        self.box.enableAutoRange(axis="y")

    def overlays(self) -> list[Trace]:
        """What the solution is compared with."""
        check = self._results.verification
        checks = [_trace(check.other, check.offset)] if check else []
        return checks + [(label, solution, 0.0) for label, solution in self._results.pins]

    def _update(self) -> None:
        results = self._results
        traces = [*map(_trace, filter(None, [results.solution])), *self.overlays()]
        span = tuple(self.box.viewRange()[0])
        subject = [(label, solution.progress) for label, solution, _ in traces], span
        self._worker.submit(
            lambda _: profiles(traces, *span), subject=subject, interrupt=False, done=self._receive
        )
        if self._stale != (results.stale and not results.following) or not self.profiles:
            self._draw()

    def _receive(self, found: list[tuple[str, Samples]]) -> None:
        self.profiles = found
        self._draw()

    def _draw(self) -> None:
        results, colours = self._results, theme.colours()
        self._stale = results.stale and not results.following
        columns = [getattr(samples, self.quantity) for _, samples in self.profiles]
        power = 0
        if self.quantity != "u" and columns:  # u stays in its unit, for the data drawn over it
            power = scales.exponent(scales.limits(self.quantity, columns[0])[1])
        pins = [label for label, _ in results.pins]
        curves = []
        for i, ((label, samples), values) in enumerate(zip(self.profiles, columns, strict=True)):
            if label in pins:
                colour = colours.series[2 + pins.index(label) % (len(colours.series) - 2)]
                pen = pg.mkPen(colour, width=1.5)
            elif i == 0:
                pen = pg.mkPen(colours.muted if self._stale else colours.series[0], width=2.2)
            else:
                pen = pg.mkPen(colours.series[1], width=2.2, dash=(2, 4))
            curves.append((label, samples.x, values / 10.0**power, pen))
        self.curves.show(curves)
        if columns and np.isfinite(columns[0]).any():  # the legend goes over the lower end
            first, *_, last = np.tile(columns[0][np.isfinite(columns[0])], 2)
            sides = Qt.AlignmentFlag
            self.curves.corner = sides.AlignLeft if first <= last else sides.AlignRight
        self.label("left", quantities.label(self.quantity, self._document.model.units, power))
        self.notify(
            "Stale: the model has changed" if self._stale else "",
            ""
            if curves or self._document.model.observations
            else "The profile along the ground appears here once a fault is drawn and solved.",
        )
        self.changed.emit()


def _trace(solution: Solution, offset: float = 0.0) -> Trace:
    return METHODS[solution.method].title, solution, offset


def profiles(traces: list[Trace], left: float, right: float) -> list[tuple[str, Samples]]:
    found = []
    for label, solution, offset in traces:
        samples = solution.profile(left, right)
        found.append((label, samples.replace(u=samples.u + offset)))
    return found
