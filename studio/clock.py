"""The time at which the window shows a result, and how. It is no part of the model."""

from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from solver.editing.timing import evolves
from solver.model import Units
from solver.plots.frames import family_times
from solver.plots.timeline import Timeline
from solver.solution import Solution
from solver.time.field import Kind
from studio.document import Document
from studio.results import Results

_PLAY = 8.0  # seconds from the first time to the last
_TICK = 16  # milliseconds


class Clock(QObject):
    changed = Signal()  # anything here

    def __init__(self, document: Document, results: Results) -> None:
        super().__init__(document)
        self._document, self._results = document, results
        self.runs = False  # the model's result changes with time
        self.timeline = Timeline(0)
        self.together = True  # the profiles at the model's own times are drawn too
        self.held = True  # the scales suit all times
        self._wished: tuple[float, Kind] = 0.0, "total"
        self._log: bool | None = None
        self._stops: tuple[object, list[Solution]] = None, []
        self._began = 0.0  # when play was at time 0, by the wall's clock
        self._timer = QTimer(self, interval=_TICK)
        self._timer.timeout.connect(self._advance)
        self.changed.connect(results.verifier.put_off)
        document.opened.connect(self._start)
        results.changed.connect(self._follow)

    @property
    def time(self) -> float:
        return min(self._wished[0], self.timeline.end)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        """With slip rates the total is a velocity already."""
        units = self._document.model.units
        if not self.timeline.end:
            return ("total",)
        return ("total", "change") if units and units.per_year else ("total", "change", "velocity")

    @property
    def kind(self) -> Kind:
        return self._wished[1] if self._wished[1] in self.kinds else "total"

    @property
    def units(self) -> Units | None:
        """Those of the values that are shown."""
        units = self._document.model.units
        return units.rates if units and self.kind == "velocity" else units

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def of_kind(self, solution: Solution) -> Solution:
        """A stale solution may be from before the model had time."""
        return solution.with_kind(self.kind) if has_time(solution) else solution

    def applied(self, solution: Solution) -> Solution:
        if not has_time(solution):
            return solution
        return solution.at_time(min(self.time, solution.horizon), self.kind)

    def family(self, solution: Solution) -> tuple[float, ...]:
        return family_times(solution.times) if self.together and has_time(solution) else ()

    def stops(self, solution: Solution) -> list[Solution]:
        """The solution at the times that the scales must suit."""
        if not (self.held and has_time(solution)):
            return []
        subject = solution.progress, self.kind, self.timeline
        if subject != self._stops[0]:
            timeline = Timeline.of(solution.model, solution.horizon, self.timeline.log)
            self._stops = subject, timeline.stops(self.of_kind(solution))
        return self._stops[1]

    def set_time(self, time: float) -> None:
        self._timer.stop()
        self._wish(time, self._wished[1])

    def set_kind(self, kind: Kind) -> None:
        self._wish(self._wished[0], kind)

    def set_log(self, log: bool) -> None:
        self._log = log
        self._follow()
        self.play(self.playing)

    def set_together(self, together: bool) -> None:
        self.together = together
        self.changed.emit()

    def set_held(self, held: bool) -> None:
        self.held = held
        self.changed.emit()

    def step(self, later: bool) -> None:
        """To the next of the model's own times, or the one before."""
        years = 0, *self._document.model.times.years, self.timeline.end
        beyond = [year for year in years if (year > self.time if later else year < self.time)]
        self.set_time((min if later else max)(beyond, default=self.time))

    def play(self, playing: bool) -> None:
        self._began = perf_counter() - _PLAY * (self.timeline.share(self.time) % 1)
        self._timer.start() if playing and self.timeline.end else self._timer.stop()
        self.changed.emit()

    def _advance(self) -> None:
        share = (perf_counter() - self._began) / _PLAY
        if share >= 1 or not self.timeline.end:
            self._timer.stop()
        self._wish(self.timeline.time(min(share, 1)), self._wished[1])

    def _wish(self, time: float, kind: Kind) -> None:
        self._wished = time, kind
        self.changed.emit()

    def _start(self) -> None:
        self._log = None
        self._timer.stop()
        self._wish(0.0, "total")

    def _follow(self) -> None:
        model, current = self._document.model, self._results.current
        timeline = Timeline(0)
        if runs := evolves(model):
            timeline = Timeline.of(model, current.horizon if current else float("inf"), self._log)
        if (runs, timeline) != (self.runs, self.timeline):
            self.runs, self.timeline = runs, timeline
            self.changed.emit()


def has_time(solution: Solution) -> bool:
    return evolves(solution.model) and solution.horizon > 0
