"""The slip along a fault, as a curve with points to drag."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent

from solver.arrays import Real
from solver.editing.objects import Points, rounded
from solver.plots.chart import Chart, Line
from studio import theme
from studio.canvas.picking import REACH
from studio.plots.chart import ChartView


class SlipPlot(ChartView):
    dragged = Signal(object)
    entered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._rows: Points = ()
        self._held: int | None = None
        self._handles = pg.ScatterPlotItem(size=9)
        self._handles.setZValue(1)
        self.plot.addItem(self._handles)
        self.setFixedHeight(120)

    def show_slip(self, t: Real, values: Real, rows: Points) -> None:
        colours = theme.colours()
        self._rows = rows
        self.draw(Chart([Line(t, values)], grid=True))
        outline = pg.mkPen(colours.accent, width=1.5)
        self._handles.setData(*np.reshape(rows, (-1, 2)).T, pen=outline, brush=colours.base)
        if self._held is None:  # the axes keep still under a drag
            values = np.append(values[np.isfinite(values)], 0)
            room = 0.2 * (np.ptp(values) or 5)
            self.box.setRange(xRange=(0, 1), yRange=(values.min() - room / 3, values.max() + room))

    def pixel_of(self, row: tuple[float, float]) -> QPointF:
        return self.viewportTransform().map(self.box.mapViewToScene(QPointF(*row)))

    def _row_at(self, event: QMouseEvent) -> int | None:
        gaps = [(self.pixel_of(row) - event.position()).manhattanLength() for row in self._rows]
        return int(np.argmin(gaps)) if min(gaps, default=np.inf) <= 1.5 * REACH else None

    def _place(self, event: QMouseEvent) -> tuple[float, float]:
        at = self.box.mapSceneToView(self.mapToScene(event.position().toPoint()))
        pixel = self.box.viewPixelSize()[1]
        return round(at.x(), 3), float(rounded(at.y(), pixel)) if abs(at.y()) > 3 * pixel else 0.0

    def mousePressEvent(self, event: QMouseEvent) -> None:
        i = self._row_at(event)
        if event.button() == Qt.MouseButton.LeftButton:
            self._held = i
        elif i is not None and 0 < i < len(self._rows) - 1:
            self.entered.emit(self._rows[:i] + self._rows[i + 1 :])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (i := self._held) is not None:
            rows, (t, value) = self._rows, self._place(event)
            inner = 0 < i < len(rows) - 1 and rows[i - 1][0] < t < rows[i + 1][0]
            self.dragged.emit((*rows[:i], (t if inner else rows[i][0], value), *rows[i + 1 :]))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._held is not None:
            self._held = None
            self.entered.emit(self._rows)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        t, value = self._place(event)
        if self._rows and 0 < t < 1 and all(t != row[0] for row in self._rows):
            self.entered.emit(tuple(sorted((*self._rows, (t, value)))))

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the panel scrolls
