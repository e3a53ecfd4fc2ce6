"""The Posterior panel: tables, the contours of a pair, any slip or time series, a corner plot."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QLabel,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStackedWidget,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from solver.fitting import FitResult, Posterior
from solver.model import Outcome
from solver.parameters import title_of
from solver.plots.chart import Chart, Line, shortened
from solver.plots.epochs import time_series_chart
from solver.plots.fit import slip_chart
from solver.plots.fit_pages import MOST_IN_CORNER
from solver.plots.posterior import contour_chart, corner_charts, marginal_chart
from solver.plots.tables import data_table, figures, parameter_table
from solver.quantities import amount
from studio import theme, widgets
from studio.data.outcome import TableLabel, show_state
from studio.plots.chart import ChartView
from studio.plots.corner import CornerPlot
from studio.worker import Worker
from studio.workspace import Workspace

_NOTCHES = 10  # of the slider, in a factor of ten
_LEAST_PLOT = 190  # pixels


class Report(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._document, self._fitter = workspace.document, workspace.fitter
        self._cornering, self._contouring = Worker(self), Worker(self)
        self._result: FitResult | None = None
        self._drawn: object = None
        self.views, self._stack = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.summary, self.status = widgets.ElidedLabel(colour="muted"), widgets.Message()
        self.run = widgets.button("Fit Again", self._fitter.start_or_stop)
        self.export = QPushButton("Export")  # the Data menu's commands give it a menu
        self.values, self.data = TableLabel(), TableLabel()
        self.warnings, self._absent = widgets.Message("warning"), widgets.Message()
        self.corner, self.series = CornerPlot(), ChartView()
        self._make_plots()
        tables = widgets.scrolling(self.values, self.data, self.warnings, self._plots, spacing=8)
        widgets.stretch(self._plots)
        for title in ("Tables", "Corner Plot", "Time Series"):
            self.views.addTab(title)
        for view in (tables, self.corner, self.series):
            self._stack.addWidget(view)
        self.views.setObjectName("Views")
        self.views.currentChanged.connect(self._stack.setCurrentIndex)
        head = widgets.row(self.views, self.summary, self.run, self.export, spacing=10)
        widgets.stretch(self.summary)
        top = widgets.column(head, self.status, self._absent, margin=6)
        widgets.fill(QVBoxLayout(self), top, self._stack, spacing=0)
        widgets.stretch(self._stack)
        for signal in (self._fitter.changed, theme.notifier().changed):
            signal.connect(self._refresh)

    def _make_plots(self) -> None:
        self.axes = [widgets.Choice({}, self._draw_pair, n).narrowed() for n in ("Across", "Up")]
        for box in self.axes:
            box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.contours, self.slip = ChartView(), ChartView()
        self.weight = QSlider(Qt.Orientation.Horizontal)
        self.weight.setAccessibleName("Smoothing")
        self.weight.setTracking(False)  # a fit for each release, not for each notch
        self.weight.setRange(-7 * _NOTCHES, 2 * _NOTCHES)
        self.weight.valueChanged.connect(lambda notch: self._smooth(10 ** (notch / _NOTCHES)))
        self.automatic = QCheckBox("Automatic")
        self.automatic.clicked.connect(self._switch)
        self._choosers = widgets.row(self.axes[1], QLabel("against"), self.axes[0])
        self._pair_part = widgets.column(self._choosers, self.contours)
        self._slip_part = widgets.column(
            widgets.row(QLabel("Smoothing"), self.weight, self.automatic), self.slip
        )
        self._plots = widgets.row(self._slip_part, self._pair_part, spacing=14)
        for part, plot in ((self._pair_part, self.contours), (self._slip_part, self.slip)):
            plot.setMinimumHeight(_LEAST_PLOT)
            plot.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            widgets.stretch(plot)
            widgets.stretch(part)

    @property
    def pair(self) -> tuple[str, ...]:
        """The two parameters whose contours are drawn, if there are two."""
        names = tuple(box.value for box in self.axes)
        return names if self._result and all(names) and names[0] != names[1] else ()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        fitter, outcome = self._fitter, self._document.committed.outcome
        if not (self.isVisible() and outcome):
            self._result = None
            return
        self._result = result = fitter.current
        posterior = result.posterior if result else None
        show_state(self.status, self.warnings, fitter)
        self.values.show_table(parameter_table(outcome, formal_errors=False), not fitter.holds)
        self.data.show_table(data_table(outcome), not fitter.holds)
        self.summary.setText(_summary(outcome, posterior))
        self.run.setText("Stop" if fitter.running else "Fit Again")
        absent = "The plots need the draws, which are not saved. Fit again to see them."
        self._absent.say("" if posterior or self.status.text() else absent)
        self._slip_part.setVisible(bool(result and result.distributions))
        self._pair_part.setVisible(bool(posterior and posterior.names))
        if (drawn := (result and result.comparison, posterior)) != self._drawn:
            self._drawn = drawn
            self._cornering.drop()
            self.corner.draw((), ())
            self._draw_series(result)
            if result and result.smoothing:
                self._draw_slip(result, result.smoothing)
            if result and posterior:
                self._draw(result, posterior, outcome)

    def _draw_series(self, result: FitResult | None) -> None:
        chart = result and time_series_chart(result.comparison, result.model.units)
        self.views.setTabVisible(self._stack.indexOf(self.series), bool(chart))
        self.series.draw(chart or Chart())

    def _draw_slip(self, result: FitResult, smoothing: float) -> None:
        """Least squares follows the slider at once, without its band of formal errors."""
        chart = slip_chart(result)
        lines = [item for item in chart.items if isinstance(item, Line)]
        self.slip.draw(chart if result.posterior else replace(chart, items=lines))
        self.automatic.setChecked(not result.model.fitting.smoothing)
        with QSignalBlocker(self.weight):
            self.weight.setValue(round(_NOTCHES * np.log10(smoothing)))

    def _draw(self, result: FitResult, posterior: Posterior, outcome: Outcome) -> None:
        names = posterior.names
        self._choosers.setVisible(len(names) > 1)
        for place, box in enumerate(self.axes):
            chosen = box.value
            box.set_titles({name: title_of(name) for name in names})
            box.setCurrentIndex(
                names.index(chosen) if chosen in names else min(place, len(names) - 1)
            )
        if names := names[:MOST_IN_CORNER]:
            self._draw_pair()
            titles = _titles(result, outcome, names)
            self._cornering.submit(
                lambda _: corner_charts(posterior, names),
                done=lambda rows: self.corner.draw(rows, titles),
            )

    def _draw_pair(self, *_: object) -> None:
        """One parameter against itself is its density."""
        posterior = self._result and self._result.posterior
        names = list(dict.fromkeys(box.value for box in self.axes))
        chart: Callable[..., Chart] = contour_chart if names[1:] else marginal_chart
        self._contouring.submit(lambda _: chart(posterior, *names), done=self.contours.draw)

    def _switch(self) -> None:
        keep = self._result and not self.automatic.isChecked()
        self._smooth(self._result.smoothing if keep and self._result else None)

    def _smooth(self, weight: float | None) -> None:
        table = self._fitter.table
        self._fitter.start(table.replace(smoothing=weight and float(f"{weight:.2g}")))


def _summary(outcome: Outcome, posterior: Posterior | None) -> str:
    parts = [] if outcome.criterion is None else [f"DIC {outcome.criterion:.1f}"]
    if posterior:
        parts.append(f"{posterior.effective_draws:,.0f} effective draws")
        parts.append(f"R-hat {posterior.r_hat:.3f}")
        count = len(posterior.names)
        parts += [f"the first {MOST_IN_CORNER} of {count} are plotted"] * (count > MOST_IN_CORNER)
    return ", ".join(parts)


def _titles(result: FitResult, outcome: Outcome, names: Sequence[str]) -> list[str]:
    rows = dict(zip(result.estimates, outcome.parameters, strict=True))  # which may be renamed
    titles = []
    for row in map(rows.__getitem__, names):
        median, _, wide, _ = figures(row)
        value = amount(median, row.unit)
        titles.append(f"{shortened(title_of(row.name), 40)}\n{value} ({wide})")
    return titles
