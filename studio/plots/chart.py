"""Draws any chart in pyqtgraph. Its items are kept and given new data, which a drag needs.

A chart's note and colour bar are left out: the window has its own places for those.
"""

from collections import defaultdict
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsPathItem

from solver.arrays import Real
from solver.plots.chart import Area, Axis, Chart, Colour, Image, Item, Line, Points, Text, shortened
from studio import theme
from studio.plots.base import LEFT, MARGIN, RIGHT, Layer, Plot
from studio.plots.marks import Marks, paint_ends

_PARTS = {
    "data": "text",
    "ink": "text",
    "excluded": "warning",
    "muted": "muted",
    "background": "base",
}
_SYMBOLS = {"circle": "o", "square": "s", "triangle": "t1", "diamond": "d"}
_SYMBOLS |= {"cross": "x", "plus": "+"}
_DASHES = {"solid": (), "dashed": (8, 5), "dotted": (2, 3), "dashdot": (9, 3, 2, 3)}  # in pixels
_WIDTH, _KEY, _TOP = 2.1, 20, 6  # pixels: a usual curve, its sample in a legend, the top margin


class ChartView(Plot):
    def __init__(self, **options: Any) -> None:
        self._sides = {"bottom": _Side("bottom"), "left": _Side("left")}
        super().__init__(axisItems=self._sides, **options)
        self.chart, self._stale = Chart(), False
        self.lines: dict[str, pg.PlotCurveItem] = {}  # those that have a label
        self._areas: dict[str, QPen] = {}  # likewise, each as a broad stroke for the legend
        self._graphics: dict[type, list[Any]] = defaultdict(list)  # by the kind of their items
        self._legend: list[tuple[QRectF, str, QPen]] = []
        self._notes = Layer(self.box, self._paint_notes, 80)
        self.box.setMouseEnabled(False, False)
        self.box.sigResized.connect(self._place_legend)
        theme.notifier().changed.connect(self._draw_items)

    def draw(self, chart: Chart, stale: bool = False) -> None:
        """A stale chart has its curves in grey, but for those behind the rest."""
        before, greyed = self.chart, stale != self._stale
        self.chart, self._stale = chart, stale
        self._draw_items(everything=greyed)
        if chart.grid != before.grid:
            self.plot.showGrid(x=chart.grid, y=chart.grid, alpha=0.18)
        for index, (axis, old) in enumerate(((chart.x, before.x), (chart.y, before.y))):
            if axis != old:
                self._set_axis(index, axis, old)
                self._notes.update()

    def show_axes(self, shown: bool) -> None:
        for name, side in self._sides.items():
            if side.isVisible() != shown:
                self.plot.showAxis(name, shown)

    def _draw_items(self, everything: bool = True) -> None:
        spare, self._graphics, self.lines = self._graphics, defaultdict(list), {}
        self._areas = {}
        for index, item in enumerate(self.chart.items):
            kind = type(item)
            graphic = spare[kind].pop(0) if spare[kind] else self._new(item)
            self._graphics[kind].append(graphic)
            if everything or graphic.item is not item:
                self._update(graphic, item)
            graphic.item = item
            graphic.setZValue(index / len(self.chart.items) - item.behind)
            if item.label and isinstance(item, Line):
                self.lines[item.label] = graphic
            elif item.label and isinstance(item, Area):
                self._areas[item.label] = QPen(graphic.brush(), 9, c=Qt.PenCapStyle.FlatCap)
        for graphic in (graphic for graphics in spare.values() for graphic in graphics):
            graphic.remove() if isinstance(graphic, Marks) else self.plot.removeItem(graphic)
        self._place_legend()

    def _new(self, item: Item) -> Any:
        graphic: Any
        if isinstance(item, Points):
            graphic = Marks(self)
        else:
            kinds = {Line: pg.PlotCurveItem, Area: QGraphicsPathItem, Image: pg.ImageItem}
            kinds[Text] = partial(pg.TextItem, anchor=(0.5, 0.5))
            self.plot.addItem(graphic := kinds[type(item)]())
        graphic.item = None
        return graphic

    def _update(self, graphic: Any, item: Item) -> None:
        x, y = _placed(item.x, self.chart.x), _placed(item.y, self.chart.y)
        grey = self._stale and isinstance(item, Line) and not item.behind
        colour = colour_of("muted" if grey else item.colour)
        match item:
            case Line():
                width = _WIDTH * item.width * self.devicePixelRatioF()  # it is in device pixels
                dashes = [pixels / (_WIDTH * item.width) for pixels in _DASHES[item.style]]
                pen = pg.mkPen(colour, width=width, dash=dashes or None)
                if dashes:
                    pen.setCapStyle(Qt.PenCapStyle.FlatCap)
                graphic.setSegmentedLineMode("on" if item.style == "solid" else "off")
                graphic.setData(x, y, pen=pen, connect="finite", antialias=True)
            case Points():
                symbol = _SYMBOLS[item.marker]
                graphic.show(x, y, item.sigma, colour, symbol, item.size, item.in_range)
            case Area():
                colour.setAlphaF(item.opacity)
                graphic.setPath(pg.arrayToQPath(x, y, connect="finite"))
                graphic.setPen(QPen(Qt.PenStyle.NoPen))
                graphic.setBrush(colour)
            case Text():
                behind = QColor(theme.colours().base)
                behind.setAlpha(170)
                graphic.fill = pg.mkBrush(behind)
                graphic.textItem.document().setDocumentMargin(1)
                graphic.setText(item.text, colour)
                graphic.setPos(x[0], y[0])
            case Image() if scale := self.chart.scale:
                table = (255 * scale.colours).astype(np.uint8)
                box = x[0], y[0], x[1] - x[0], y[1] - y[0]
                graphic.setImage(item.values.T, levels=scale.limits, lut=table, rect=box)

    def _set_axis(self, index: int, axis: Axis, old: Axis) -> None:
        name = ("bottom", "left")[index]
        self._sides[name].axis = axis
        if axis.label != old.label:
            self.label(name, axis.label)
        (self.box.invertX, self.box.invertY)[index](axis.inverted)
        if axis.limits:
            limits = _placed(np.array(axis.limits), axis)
            (self.box.setXRange, self.box.setYRange)[index](*limits, padding=0)
        elif old.limits:
            self.box.enableAutoRange(index)

    def _place_legend(self) -> None:
        """A column in a top corner, or rows above the plot. A single line needs no legend."""
        pens = {label: line.opts["pen"] for label, line in self.lines.items()} | self._areas
        lines = pens if len(pens) > 1 else {}
        metrics, side = self.fontMetrics(), self.chart.legend
        area, height = self.box.geometry(), metrics.height()
        texts = [shortened(label, 40) for label in lines]
        widths = [metrics.horizontalAdvance(text) + _KEY + 14 for text in texts]
        x, y, boxes = area.left(), 2.0, list[QRectF]()
        if side == "outside":
            for width in widths:
                if boxes and x + width > self.width():
                    x, y = area.left(), y + height
                boxes.append(QRectF(x, y, width, height))
                x += width
        elif widths:
            x = area.left() + 6 if side == "left" else area.right() - max(widths) - 2
            boxes = [
                QRectF(x, area.top() + 2 + i * height, max(widths), height)
                for i in range(len(lines))
            ]
        legend = list(zip(boxes, texts, lines.values(), strict=True))
        if legend != self._legend:
            self._legend = legend
            left, _, right, bottom = self.plot.layout.getContentsMargins()
            top = y + height + 4 if boxes and side == "outside" else _TOP
            self.plot.layout.setContentsMargins(left, top, right, bottom)
            self.viewport().update()

    def drawForeground(self, painter: QPainter, _: Any) -> None:
        colours = theme.colours()
        behind = QColor(colours.base)
        behind.setAlpha(210)
        painter.setFont(self.font())
        for box, text, pen in self._legend:
            painter.fillRect(box, behind)
            start = QPointF(box.left() + 3, box.center().y())
            painter.setPen(pen)
            painter.drawLine(start, start + QPointF(_KEY, 0))
            painter.setPen(QColor(colours.text))
            painter.drawText(box.adjusted(_KEY + 7, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, text)

    def _paint_notes(self, painter: QPainter, area: QRectF) -> None:
        paint_ends(painter, area, self.chart.x.ends)
        zero = self.box.mapFromView(QPointF(0, 0))
        painter.setPen(QColor(theme.colours().muted))
        if self.chart.x.zero:
            painter.drawLine(QPointF(zero.x(), area.top()), QPointF(zero.x(), area.bottom()))
        if self.chart.y.zero:
            painter.drawLine(QPointF(area.left(), zero.y()), QPointF(area.right(), zero.y()))


class Strip(ChartView):
    """A chart that shares x with the section, and scales its own y."""

    def __init__(self) -> None:
        super().__init__()
        self.plot.getAxis("left").setWidth(LEFT)
        self.plot.getAxis("bottom").setStyle(showValues=False)
        self.plot.layout.setContentsMargins(MARGIN, _TOP, RIGHT, 2)
        self.box.setMouseEnabled(x=True, y=False)
        self.box.disableAutoRange(axis="x")
        self.box.setAutoVisible(y=True)
        self.setMinimumHeight(60)


class _Side(pg.AxisItem):
    """An axis whose ticks may be whole numbers, or whole powers of ten."""

    axis = Axis()

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels = super().tickSpacing(low, high, size)
        whole = self.axis.whole or self.axis.log
        return [(max(1, round(step)), 0) for step, _ in levels[:1]] if whole else levels

    def tickStrings(self, values: list[float], *scales: float) -> list[str]:
        if self.axis.log:
            plain = max(map(abs, values), default=0) <= 3
            return [f"{10.0**value:g}" if plain else f"1e{value:.0f}" for value in values]
        return super().tickStrings(values, *scales)


def colour_of(colour: Colour) -> QColor:
    colours = theme.colours()
    if colour == "model":
        colour = 0
    if isinstance(colour, int):
        return QColor(colours.series[colour % len(colours.series)])
    if isinstance(colour, str):
        return QColor(getattr(colours, _PARTS[colour]))
    return QColor.fromRgbF(*colour)


def _placed(values: Real, axis: Axis) -> Real:
    return np.log10(values) if axis.log else values
