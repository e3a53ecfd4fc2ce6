"""The details of a fit: errors, correlations, the misfit over two parameters, and the slip."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from contourpy import contour_generator
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QShowEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QLabel, QSizePolicy, QSlider, QVBoxLayout

from solver.fitting import FitResult, MisfitMap, misfit_rows
from solver.fitting.misfit import CONFIDENCE, mappable
from solver.model import Fit
from solver.model.units import unit_of
from studio import dialogs, theme, widgets
from studio.data.grid import TextGrid, narrow_list
from studio.plots.base import Curves, Plot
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
        self.misfit, self.slip = MisfitPlot(), SlipPlot()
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
        self.summary.setText(fitter.status if fitter.running else result.lines()[-1])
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
            self.slip.show_result(result)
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
        self.misfit.clear_map("Choose two different parameters." if across == up else "")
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


class MisfitPlot(Plot):
    """The regions of 68, 95 and 99.7% confidence."""

    def __init__(self) -> None:
        super().__init__()
        self.box.setMouseEnabled(False, False)
        self.found: MisfitMap | None = None
        self._image, self._best = pg.ImageItem(axisOrder="row-major"), pg.ScatterPlotItem()
        self._outlines = Curves(self)
        for item in (self._image, self._best):
            self.plot.addItem(item)
        self._image.setZValue(-1)
        theme.notifier().changed.connect(self._redraw)

    def clear_map(self, message: str) -> None:
        self.found = None
        self._image.clear()
        self._best.clear()
        self._outlines.show([])
        self.notify(message=message)

    def show_map(self, found: MisfitMap) -> None:
        self.found, colours = found, theme.colours()
        x, y, chi2 = found.smooth()
        shade = np.full((*chi2.shape, 4), QColor(colours.accent).getRgb(), np.ubyte)
        rise = (chi2 - found.levels[0]) / np.ptp(found.levels)
        shade[..., 3] = np.nan_to_num(150 * np.exp(-0.9 * (rise + 0.25).clip(min=0)))
        self._image.setImage(shade, levels=(0, 255), rect=(x[0], y[0], np.ptp(x), np.ptp(y)))
        lines = contour_generator(x, y, np.ma.masked_invalid(chi2), line_type="ChunkCombinedNan")
        styles = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
        curves = []
        for label, level, style in zip(CONFIDENCE, found.levels, styles, strict=True):
            points = lines.lines(level)[0][0]
            if points is not None:
                curves.append(
                    (label, *np.transpose(points), pg.mkPen(colours.text, width=1.2, style=style))
                )
        self._outlines.show(curves)  # type: ignore[arg-type]
        self._best.setData(
            [found.across.value],
            [found.up.value],
            symbol="+",
            size=12,
            pen=None,
            brush=colours.text,
        )
        self.box.setRange(xRange=x[[0, -1]], yRange=y[[0, -1]], padding=0)
        for side, estimate in (("bottom", found.across), ("left", found.up)):
            self.label(side, estimate.parameter.title, estimate.parameter.unit)

    def _redraw(self) -> None:
        if self.found:
            self.show_map(self.found)


class SlipPlot(Plot):
    """Slip against depth, in its band of one sigma."""

    def __init__(self) -> None:
        super().__init__()
        self.box.setMouseEnabled(False, False)
        self.box.invertY()
        self.curves = Curves(self)
        self._bands: list[pg.PlotCurveItem] = []

    def show_result(self, result: FitResult) -> None:
        by_depth, series = all(d.steep for d in result.distributions), theme.colours().series
        while self._bands:
            self.plot.removeItem(self._bands.pop())
        curves = []
        for i, found in enumerate(result.distributions):
            place, colour = found.depth if by_depth else found.t, QColor(series[i % len(series)])
            curves.append((found.parameter.title, found.slip, place, pg.mkPen(colour, width=2)))
            colour.setAlpha(70)
            outline = np.append(found.low, found.high[::-1]), np.append(place, place[::-1])
            self._bands.append(
                pg.PlotCurveItem(*outline, pen=None, brush=colour, fillLevel="enclosed")
            )
            self.plot.addItem(self._bands[-1])
        self.curves.show(curves)
        self.label("bottom", "Slip", result.distributions[0].parameter.unit)
        unit = unit_of("depth", result.model.units)
        self.label("left", *(("Depth", unit) if by_depth else ("Place along the fault, t", "")))
