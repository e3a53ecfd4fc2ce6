"""A corner plot. Its many small charts are painted in one widget, which is quick to make."""

from collections.abc import Sequence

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
_LEFT, _BELOW, _GAP, _TICK = 52, 24, 5, 4  # pixels
_TITLE = 190  # pixels that the last title may take, where the cells are narrower
_WIDEST = 1.5  # a cell's width over its height
_ROOMY = 150  # the height of a cell from which the outer axes are named too


class CornerPlot(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.rows: Sequence[Sequence[Chart]] = ()
        self._titles: Sequence[str] = ()
        theme.notifier().changed.connect(self.update)

    def draw(self, rows: Sequence[Sequence[Chart]], titles: Sequence[str]) -> None:
        """The titles stand over the diagonal, in the half that is empty."""
        self.rows, self._titles = rows, titles
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colours().base))
            if self.rows:
                self._paint(painter)

    def _paint(self, painter: QPainter) -> None:
        count, line = len(self.rows), self.fontMetrics().height()
        top = 2 * line + 8
        named = (self.height() - top - _BELOW) / count >= _ROOMY
        left, below = _LEFT + line * named, _BELOW + line * named
        height, room = (self.height() - top - below) / count, self.width() - left - _GAP
        width = min(_WIDEST * height, room / count, (room - _TITLE) / max(count - 1, 1))
        left += max(0, (room - count * width - max(0, _TITLE - width)) / 2) * (count < 5)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for row, charts in enumerate(self.rows):
            for column, chart in enumerate(charts):
                cell = QRectF(left + column * width, top + row * height, width, height)
                cell -= QMarginsF(0, 0, _GAP, _GAP)
                _paint_items(painter, cell, chart)
                self._paint_x(painter, cell, chart.x, row == count - 1, named)
                if column < row:
                    self._paint_y(painter, cell, chart.y, column == 0, named)
            painter.setPen(QColor(theme.colours().text))
            box = QRectF(cell.left() + 2, 0, self.width() - cell.left() - 4, cell.top() - 2)
            painter.drawText(box, _Align.AlignBottom | Qt.TextFlag.TextWordWrap, self._titles[row])

    def _paint_x(
        self, painter: QPainter, cell: QRectF, axis: Axis, outer: bool, named: bool
    ) -> None:
        free, line = cell.left() - _GAP, self.fontMetrics().height()
        for value in _ticks(axis, cell.width() / 45):
            x, text = cell.left() + cell.width() * _share(value, axis), f"{value:zg}"
            painter.setPen(QColor(theme.colours().muted))
            painter.drawLine(QPointF(x, cell.bottom()), QPointF(x, cell.bottom() - _TICK))
            half = self.fontMetrics().horizontalAdvance(text) / 2 + 3
            if outer and free <= x - half and x + half <= cell.right() + _GAP:  # none may touch
                _write(painter, QRectF(x - half, cell.bottom() + 2, 2 * half, line), text)
                free = x + half
        if outer and named:
            _write(
                painter,
                QRectF(cell.left(), cell.bottom() + line + 4, cell.width(), line),
                axis.label,
            )

    def _paint_y(
        self, painter: QPainter, cell: QRectF, axis: Axis, outer: bool, named: bool
    ) -> None:
        line = self.fontMetrics().height()
        for value in _ticks(axis, cell.height() / 28):
            y = cell.bottom() - cell.height() * _share(value, axis)
            painter.setPen(QColor(theme.colours().muted))
            painter.drawLine(QPointF(cell.left(), y), QPointF(cell.left() + _TICK, y))
            if outer and cell.top() + 3 <= y <= cell.bottom() - 3:
                box = QRectF(cell.left() - _LEFT, y - line / 2, _LEFT - 4, line)
                _write(painter, box, f"{value:zg}", _Align.AlignRight)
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


def _share(values: Real, axis: Axis) -> Real:
    """How far along the axis they lie."""
    scale = np.log if axis.log else np.asarray
    low, high = scale(axis.limits or (0, 1))
    return (scale(values) - low) / ((high - low) or 1)


def _ticks(axis: Axis, room: float) -> Real:
    """Round values: at least two, and not many more than there is `room` for."""
    low, high = axis.limits or (0, 1)
    if axis.log:
        return 10 ** np.arange(np.ceil(np.log10(low)), np.log10(high))
    wanted = ((high - low) or 1) / np.clip(room, 2, 6)
    steps = 10 ** np.floor(np.log10(wanted)) * np.array([1, 2, 5, 10])
    step = steps[np.abs(np.log(steps / wanted)).argmin()]
    return step * np.arange(np.ceil(low / step), np.floor(high / step) + 1)
