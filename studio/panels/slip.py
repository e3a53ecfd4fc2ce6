"""The slip of a fault: a preset, a formula, or a curve with points to drag."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from pydantic import ValidationError
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from solver import editing
from solver.arrays import Real
from solver.editing import sense, slip
from solver.editing.objects import Points, rounded, tidy
from solver.editing.outlines import relief_of
from solver.geometry.curves import Relief
from solver.model import Fault
from solver.model.units import unit_of
from solver.plots.chart import Chart, Line
from studio import theme, widgets
from studio.canvas.picking import REACH
from studio.document import Document
from studio.forms.editors import TextEditor, number
from studio.forms.form import refusal
from studio.forms.rows import RowsEditor
from studio.plots.chart import ChartView

_KINDS = {
    **{name: name.capitalize() for name in slip.PRESETS},
    "formula": "Formula",
    "curve": "Curve",
}
_TIPS = {
    "formula": "A formula of t, x, y and depth. t runs from 0 at the first point to 1 at the last.",
    "curve": "Drag the points. Double-click to add one, and right-click one to delete it.",
}


class SlipEditor(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._as_formula = False  # the user has asked to see a preset's formula
        self.kind = widgets.Choice(_KINDS, self._choose)
        self.value = TextEditor(number)
        self.value.setToolTip("The largest slip, or a formula. Positive slip is right-lateral.")
        self.sense = widgets.ElidedLabel()
        self.reverse = widgets.icon_button(
            "mdi6.swap-horizontal", self._reverse, "Reverse the sense"
        )
        self.curve, self.rows = SlipPlot(), RowsEditor("Slip table")
        self._title, self._tip, self.error = (
            widgets.heading(),
            widgets.Note(),
            widgets.Note(colour="error"),
        )
        self._title.setWordWrap(False)
        top = widgets.row(self._title, None, self.sense, self.reverse, spacing=2)
        parts = (
            top,
            widgets.row(self.kind, self.value),
            self.error,
            self.curve,
            self._tip,
            self.rows,
        )
        widgets.fill(QVBoxLayout(self), *parts, spacing=4)
        self.value.entered.connect(self._type)
        self.rows.entered.connect(self._set)
        self.curve.entered.connect(self._set)
        self.curve.dragged.connect(self._preview)
        document.selected.connect(self._reset)

    @property
    def _fault(self) -> Fault:
        assert self._document.selection
        return editing.get(self._document.model, self._document.selection)

    @property
    def _relief(self) -> Relief:
        return relief_of(self._document.model.ground)

    def refresh(self) -> None:
        fault, unit = self._fault, unit_of("slip", self._document.model.units)
        table = fault.slip if isinstance(fault.slip, tuple) else None
        preset = None if self._as_formula else slip.preset_of(fault.slip)
        kind, value = ("curve", None) if table is not None else preset or ("formula", fault.slip)
        heading = f"Slip ({unit})" if unit else "Slip"
        self.error.hide()
        self._title.setText(heading)
        self.kind.show_value(kind)
        self.value.show_value(value)
        self.value.setVisible(table is None)
        self.sense.setText(sense.in_words(fault, self._relief))
        self._tip.setText(_TIPS.get(kind, ""))
        self._tip.setVisible(kind in _TIPS)
        self.rows.setVisible(table is not None)
        self.rows.show_rows(table or (), ("t", heading))
        self.curve.setVisible(kind != "uniform" and bool(fault.points))
        if not self.curve.isHidden():
            t = np.union1d(np.linspace(0, 1, 101), np.clip([row[0] for row in table or ()], 0, 1))
            self.curve.show_slip(t, slip.along(fault, self._relief, t)[2], table or ())

    def _reset(self) -> None:
        self._as_formula = False

    def _with(self, value: Any) -> Any:
        assert self._document.selection
        changed = self._fault.replace(slip=value)
        return editing.put(self._document.committed, self._document.selection, changed)

    def _preview(self, rows: Points) -> None:
        self._document.preview(self._with(rows))
        self.refresh()

    def _set(self, value: Any) -> None:
        try:
            self._document.edit(self._with(value), "Change slip")
            self.refresh()
        except ValidationError as error:
            self.refresh()
            self.error.setText(refusal(error, self._fault, "Slip", value))
            self.error.show()

    def _choose(self, kind: str) -> None:
        fault, relief = self._fault, self._relief
        self._as_formula = kind == "formula"
        largest = (slip.preset_of(fault.slip) or ("", tidy(slip.peak(fault, relief), 4)))[1]
        if kind in slip.PRESETS:
            self._set(slip.preset(fault, relief, kind, largest))
        elif isinstance(fault.slip, tuple) == (kind == "curve"):
            self.refresh()
        else:
            self._set(slip.as_table(fault, relief) if kind == "curve" else largest)

    def _type(self, value: Any) -> None:
        if isinstance(value, float) and np.isfinite(value) and self.kind.value in slip.PRESETS:
            value = slip.preset(self._fault, self._relief, self.kind.value, value)
        self._set(value)

    def _reverse(self) -> None:
        self._set(slip.scaled(self._fault.slip, -1))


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
