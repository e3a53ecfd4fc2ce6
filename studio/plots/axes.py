"""Axes whose numbers and labels stay readable on a small plot."""

import html
from functools import partial
from math import inf

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication

from solver.plots.chart import Axis
from solver.plots.scales import round_up
from studio import theme

_SMALL = 0.85  # of the usual size of text
_APART = {"left": 12, "bottom": 42}  # the fewest pixels between two numbers
_OVERHANG = 6  # pixels by which a number may reach into a plot's margin


class Side(pg.AxisItem):
    """An axis whose ticks may be whole numbers, or whole powers of ten."""

    axis = Axis()
    reach = inf  # from zero, beyond which it has no numbers

    def boundingRect(self) -> QRectF:
        """With a grid, pyqtgraph would drop a number that reaches past an end of the axis."""
        over = _OVERHANG * (self.grid is not False and self.orientation == "left")
        return super().boundingRect().adjusted(0, -over, 0, over)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        """A round step. The numbers stand further apart on a longer axis."""
        span, apart = abs(high - low), _APART[self.orientation]
        if not 0 < span < inf:
            return []
        pixel = span / max(size, 1)
        step = round_up(max(apart, 2.1 * size**0.5) * pixel)
        if span < 2.5 * step:  # one or two numbers make a poor scale
            step = round_up(apart * pixel)
        if span < 2 * step:
            step = round_up(apart * pixel, range(1, 11))
        return [(max(1, round(step)) if self.axis.whole or self.axis.log else step, 0)]

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        levels = super().tickValues(low, high, size)
        return [(step, [v for v in values if abs(v) <= self.reach]) for step, values in levels]

    def tickStrings(self, values: list[float], *scales: float) -> list[str]:
        if self.axis.log:
            plain = max(map(abs, values), default=0) <= 3
            return [f"{10.0**value:g}" if plain else f"1e{value:.0f}" for value in values]
        return super().tickStrings(values, *scales)


def label_axis(axis: pg.AxisItem, text: str) -> None:
    if axis.property("label") is None:
        axis.geometryChanged.connect(partial(_fit_label, axis))
    axis.setProperty("label", text)
    _fit_label(axis)


def _fit_label(axis: pg.AxisItem) -> None:
    """A label that is longer than its axis is set smaller, and then has its unit on a new line."""
    text, font = axis.property("label"), QApplication.font()
    room = max(axis.size().width(), axis.size().height()) + 8  # it may reach into the margins
    share = room / (QFontMetrics(font).horizontalAdvance(text) + 1)
    markup = html.escape(text)
    if share < 1:
        markup = markup.replace(" (", "<br>(") if share < _SMALL else markup
        markup = f'<span style="font-size: {_SMALL * font.pointSizeF():.1f}pt">{markup}</span>'
    if markup != axis.labelText:
        axis.setLabel(markup)
        axis.resizeEvent()  # nothing else centres a label that has changed


def style_axis(axis: pg.AxisItem) -> None:
    colours = theme.colours()
    if axis.autoSIPrefix:  # only once: on an axis with a label, the call rescales the numbers
        axis.enableAutoSIPrefix(False)  # or km would turn into kkm
    axis.setStyle(maxTickLevel=0, tickLength=4)
    axis.setPen(colours.muted)
    axis.setTextPen(colours.text)
