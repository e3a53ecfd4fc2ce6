"""A corner plot. Its many small charts are painted in one widget, which is quick to make."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from solver.arrays import Real
from solver.plots.chart import Area, Axis, Chart, Line
from studio import theme
from studio.plots.chart import colour_of

_Align = Qt.AlignmentFlag
_LEFT, _BELOW, _TOP, _GAP, _TICK = 48, 22, 10, 5, 4  # pixels
_WIDEST = 1.5  # a cell's width over its height
_ROOMY = 170  # the height of a cell from which the outer axes are named too


class CornerPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Sequence[Chart]] = ()
        self._titles: Sequence[str] = ()
        theme.notifier().changed.connect(self.update)

    def draw(self, rows: Sequence[Sequence[Chart]], titles: Sequence[str]) -> None:
        """The titles stand beside the diagonal, in the half that is empty."""
        self.rows, self._titles = rows, titles
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().base))
            if self.rows:
                self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        count, line = len(self.rows), self.fontMetrics().height()
        named = self.height() / count >= _ROOMY
        left, below = _LEFT + line * named, _BELOW + line * named
        title = self.fontMetrics().size(0, self._titles[-1]).width() + 2 * _GAP
        height, room = (self.height() - _TOP - below) / count, self.width() - left - title
        width = min(_WIDEST * height, room / count)
        left += int(room - count * width) // 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for row, charts in enumerate(self.rows):
            for column, chart in enumerate(charts):
                cell = QRectF(left + column * width, _TOP + row * height, width, height)
                cell -= QMarginsF(0, 0, _GAP, _GAP)
                _paint_items(painter, cell, chart)
                _paint_x(painter, cell, chart.x, row == count - 1, named)
                if column < row:
                    _paint_y(painter, cell, chart.y, column == 0, named)
            painter.setPen(QColor(theme.colours().text))
            beside = QRectF(cell.right() + _GAP + 2, cell.top(), self.width(), cell.height())
            painter.drawText(beside, _Align.AlignVCenter, self._titles[row])


def _paint_x(painter: QPainter, cell: QRectF, axis: Axis, outer: bool, named: bool) -> None:
    metrics, free = painter.fontMetrics(), cell.left()
    line = QRectF(cell.left(), cell.bottom() + 2, cell.width(), metrics.height())
    for value in _ticks(axis, 2 + named):
        x, text = cell.left() + cell.width() * _share(value, axis), f"{value:zg}"
        painter.setPen(QColor(theme.colours().muted))
        painter.drawLine(QPointF(x, cell.bottom()), QPointF(x, cell.bottom() - _TICK))
        width = metrics.horizontalAdvance(text) + 2
        start = min(max(x - width / 2, cell.left()), cell.right() - width)
        if outer and free <= start:  # no number may touch the last
            _write(painter, QRectF(start, line.top(), width, line.height()), text)
            free = start + width + _GAP
    if outer and named:
        _write(painter, line.translated(0, line.height() + 2), axis.label)


def _paint_y(painter: QPainter, cell: QRectF, axis: Axis, outer: bool, named: bool) -> None:
    line, free = painter.fontMetrics().height(), cell.bottom() + _GAP
    for value in _ticks(axis, 2 + named):
        y = cell.bottom() - cell.height() * _share(value, axis)
        painter.setPen(QColor(theme.colours().muted))
        painter.drawLine(QPointF(cell.left(), y), QPointF(cell.left() + _TICK, y))
        top = min(max(y - line / 2, cell.top() - _GAP), cell.bottom() + _GAP - line)
        if outer and top + line <= free:
            box = QRectF(cell.left() - _LEFT, top, _LEFT - 4, line)
            _write(painter, box, f"{value:zg}", _Align.AlignRight)
            free = top + 2
    if outer and named:
        painter.save()
        painter.translate(cell.left() - _LEFT - line + 4, cell.bottom())
        painter.rotate(-90)
        _write(painter, QRectF(0, 0, cell.height(), line), axis.label)
        painter.restore()


def _paint_items(painter: QPainter, cell: QRectF, chart: Chart) -> None:
    painter.setClipRect(cell)
    for item in sorted(chart.items, key=lambda item: not item.behind):
        x = cell.left() + cell.width() * _share(item.x, chart.x)
        y = cell.bottom() - cell.height() * _share(item.y, chart.y)
        colour = colour_of(item.colour)
        if isinstance(item, Area):
            colour.setAlphaF(item.opacity)
            painter.fillPath(pg.arrayToQPath(x, y, connect="finite"), colour)
        elif isinstance(item, Line):
            style = Qt.PenStyle.SolidLine if item.style == "solid" else Qt.PenStyle.DashLine
            painter.strokePath(pg.arrayToQPath(x, y, connect="finite"), QPen(colour, 1, style))
        else:
            painter.setPen(QPen(colour, 1.3))
            for centre in map(QPointF, x, y):
                for arm in (QPointF(3, 0), QPointF(0, 3)):
                    painter.drawLine(centre - arm, centre + arm)
    painter.setClipping(False)
    painter.setPen(QColor(theme.colours().line))
    painter.drawRect(cell.toRect().toRectF().translated(0.5, 0.5))


def _write(painter: QPainter, box: QRectF, text: str, side: _Align = _Align.AlignHCenter) -> None:
    painter.setPen(QColor(theme.colours().text))
    text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideLeft, int(box.width()))
    painter.drawText(box, side | _Align.AlignVCenter, text)


def _share(values: Any, axis: Axis) -> Any:
    """How far along the axis they lie."""
    scale = np.log if axis.log else np.asarray
    low, high = scale(axis.limits or (0, 1))
    return (scale(values) - low) / ((high - low) or 1)


def _ticks(axis: Axis, fewest: int) -> Real:
    """The roundest values of which so many lie on the axis."""
    low, high = axis.limits or (0, 1)
    if axis.log:
        return 10.0 ** np.arange(np.ceil(np.log10(low)), np.log10(high))
    steps = 10 ** np.floor(np.log10((high - low) or 1)) * np.array([5, 2, 1, 0.5, 0.2])
    sets = [step * np.arange(np.ceil(low / step), np.floor(high / step) + 1) for step in steps]
    return next((ticks for ticks in sets if len(ticks) >= fewest), sets[-1])
