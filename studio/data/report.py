"""The details of a fit: errors, correlations, the misfit over two parameters, and the slip."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLabel, QSizePolicy, QSlider, QVBoxLayout

from solver.fitting import FitResult, MisfitMap, misfit_rows
from solver.fitting.misfit import mappable
from solver.model import Fit
from solver.plots.chart import Chart
from solver.plots.fit import misfit_chart, slip_chart
from solver.plots.fit_pages import fit_lines
from studio import dialogs, widgets
from studio.data.grid import TextGrid, narrow_list
from studio.plots.chart import ChartView
from studio.workspace import Workspace

_NOTCHES = 10  # of the slider, in a factor of ten


class Report(QDialog):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace.window)
        self.setWindowTitle("Details of the fit")
        self._fitter, self._worker = workspace.fitter, workspace.tasks.worker("Mapping the misfit")
        self._result: FitResult | None = None
        self.summary, self.warnings = widgets.heading(), widgets.Note(colour="warning")
        self.values = TextGrid()
        self.axes = narrow_list("Across"), narrow_list("Up")
        for box in self.axes:
            box.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
            box.activated.connect(self._map)
        self.misfit, self.slip = MisfitPlot(), ChartView()
        self.weight = QSlider(Qt.Orientation.Horizontal)
        self.weight.setAccessibleName("Smoothing")
        self.weight.setTracking(False)  # a fit for each release, not for each notch
        self.weight.setRange(-7 * _NOTCHES, 2 * _NOTCHES)
        self.weight.valueChanged.connect(lambda notch: self._smooth(10 ** (notch / _NOTCHES)))
        self.automatic = QCheckBox("Automatic")
        self.automatic.clicked.connect(self._switch)
        choosers = widgets.row(QLabel("Misfit over"), self.axes[0], QLabel("and"), self.axes[1])
        self._misfit_part = widgets.column(choosers, self.misfit)
        self._slip_part = widgets.column(
            widgets.row(QLabel("Smoothing"), self.weight, self.automatic), self.slip
        )
        self._plots = widgets.row(self._slip_part, self._misfit_part, spacing=14)
        close = widgets.row(None, widgets.button("Close", self.close))
        layout = QVBoxLayout(self)
        widgets.fill(
            layout, self.summary, self.values, self.warnings, self._plots, close, margin=10
        )
        layout.setStretchFactor(self._plots, 1)
        self._fitter.changed.connect(self._refresh)
        self.resize(820, 580)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        fitter = self._fitter
        if not self.isVisible():
            return
        result = fitter.current
        self._plots.setEnabled(result is not None)
        if result is None:
            self.summary.setText("The model has changed since this fit.")
            return
        self.summary.setText(fitter.status if fitter.running else fit_lines(result)[-1])
        if fitter.result is not self._result:
            self._result = fitter.result
            self._show(result)

    def _show(self, result: FitResult) -> None:
        estimates = list(result.estimates.values())
        numbers = [f"Correlation\nwith {i + 1}" for i in range(len(estimates))] * (
            len(estimates) > 1
        )
        rows = [
            [e.parameter.title, *e.figures(), e.parameter.unit]
            + ["" if np.isnan(r) else f"{r:.2f}" for r in row[: len(numbers)]]
            for e, row in zip(estimates, result.correlation, strict=True)
        ]
        headings = [
            "Parameter",
            "Value",
            "Formal\nerror, 1σ",
            "Error scaled\nby the misfit",
            "Unit",
        ]
        self.values.fill(headings + numbers, range(1, len(rows) + 1), rows)
        self.values.shrink()
        self.values.setVisible(bool(rows))
        self.warnings.setText("\n".join(result.warnings))
        self.warnings.setVisible(bool(result.warnings))
        self._slip_part.setVisible(bool(result.distributions))
        if result.smoothing:
            self.slip.draw(slip_chart(result))
            self.automatic.setChecked(not (result.model.fit or Fit()).smoothing)
            self.weight.blockSignals(True)
            self.weight.setValue(round(_NOTCHES * np.log10(result.smoothing)))
            self.weight.blockSignals(False)
        names = mappable(result.start)
        self._misfit_part.setVisible(len(names) > 1)
        for place, box in enumerate(self.axes):
            chosen = box.currentData()
            box.clear()
            for name in names:
                box.addItem(result.estimates[name].parameter.title, name)
            box.setCurrentIndex(names.index(chosen) if chosen in names else place)
        self._map()

    def _map(self) -> None:
        result, (across, up) = self._result, (box.currentData() for box in self.axes)
        self._worker.drop()
        self.misfit.show_map(None, "Choose two different parameters." if across == up else "")
        self._fitter.misfit = None
        if result and across and up and across != up:
            self._worker.submit(
                lambda cancelled: misfit_rows(result, across, up, cancelled=cancelled),
                each=self.misfit.show_map,
                done=lambda found: setattr(self._fitter, "misfit", found),
                failed=partial(dialogs.explain, self, "Mapping the misfit failed"),
            )

    def _switch(self) -> None:
        keep = self._result and not self.automatic.isChecked()
        self._smooth(self._result.smoothing if keep and self._result else None)

    def _smooth(self, weight: float | None) -> None:
        if result := self._fitter.current:
            table = result.model.fit or Fit()
            self._fitter.start(table.replace(smoothing=weight and float(f"{weight:.2g}")))


class MisfitPlot(ChartView):
    found: MisfitMap | None = None

    def show_map(self, found: MisfitMap | None, message: str = "") -> None:
        self.found = found
        self.draw(misfit_chart(found) if found else Chart())
        self.notify(message=message)
