"""The layout of tables and of a corner plot, in Matplotlib. Sizes are in inches."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from solver.export.drawing import draw
from solver.export.fonts import cover_letters
from solver.export.page import style
from solver.plots.chart import Axis, Chart, shortened
from solver.plots.fit_pages import Sheet
from solver.plots.tables import TextTable

_WIDTH, _MARGIN, _LINE = 7.2, 0.15, 0.2
_LEFT, _BELOW, _GAP = 0.85, 0.8, 0.06  # about the panels of a corner plot
_PANEL = 0.85, 2.2  # its least and greatest side
_LETTER = 0.062  # the width of one


def lay_out(sheet: Sheet, dpi: float) -> Figure:
    count = len(sheet.corner)
    side = float(np.clip((_WIDTH - _LEFT - _MARGIN) / max(count, 1), *_PANEL))
    widest = max((_columns(table)[-1] for table in sheet.tables), default=0)
    width = max(_LEFT + count * side + _MARGIN, widest + _MARGIN, 4.0)
    caption = textwrap.wrap(sheet.caption, int((width - 2 * _MARGIN) / 0.049))
    tables = [_LINE * (len(table.rows) + 2) for table in sheet.tables]
    top = 0.12 + 0.11 * len(caption) + sum(tables) + (count * side + _BELOW) * bool(count)
    with style():
        figure = Figure(figsize=(width, top + (0.34 if sheet.title else 0.12)), dpi=dpi)
        inches = figure.dpi_scale_trans
        figure.text(_MARGIN, top + 0.1, shortened(sheet.title, 90), size=9.5, transform=inches)
        for table, height in zip(sheet.tables, tables, strict=True):
            _draw_table(figure, table, top)
            top -= height
        _draw_corner(figure, sheet.corner, top, side)
        colour = "#b00020" if sheet.warn else "0.4"
        figure.text(_MARGIN, 0.06, "\n".join(caption), size=6.5, color=colour, transform=inches)
        cover_letters(figure)
    return figure


def _columns(table: TextTable) -> Sequence[float]:
    """The x at which each begins, and last that at which the table ends."""
    letters = [
        max(len(shortened(cell, 60)) for cell in c)
        for c in zip(table.headings, *table.rows, strict=True)
    ]
    return np.cumsum([_MARGIN, *(_LETTER * count + 0.15 for count in letters)]).tolist()


def _draw_table(figure: Figure, table: TextTable, top: float) -> None:
    """With three rules, as journals have them."""
    *columns, right = _columns(table)
    inches = figure.dpi_scale_trans
    for row, cells in enumerate([table.headings, *table.rows]):
        for x, cell in zip(columns, cells, strict=True):
            figure.text(x, top - _LINE * (row + 0.7), shortened(cell, 60), transform=inches)
    for y in top - _LINE * np.array([0, 1, len(table.rows) + 1]):
        figure.add_artist(Line2D([_MARGIN, right], [y, y], lw=0.6, color="k", transform=inches))


def _draw_corner(figure: Figure, rows: Sequence[Sequence[Chart]], top: float, side: float) -> None:
    def named(axis: Axis, shown: bool) -> Axis:
        parts = axis.label.replace(": ", "\n").splitlines()
        lines = [line for part in parts for line in textwrap.wrap(part, int(side / 0.056))]
        return replace(axis, label="\n".join(lines[:4]) * shown)

    for row, charts in enumerate(rows):
        for column, chart in enumerate(charts):
            box = np.array(
                [_LEFT + column * side, top - (row + 1) * side, side - _GAP, side - _GAP]
            )
            axes = figure.add_axes(tuple(box / np.tile(figure.get_size_inches(), 2)))
            lowest, first = row == len(rows) - 1, column == 0 < row
            draw(
                axes,
                replace(chart, x=named(chart.x, lowest), y=named(chart.y, False)),
            )
            axes.set_ylabel(named(chart.y, first).label)
            axes.tick_params(labelbottom=lowest, labelleft=first, left=column < row, labelsize=7)
            for own, axis in ((axes.xaxis, chart.x), (axes.yaxis, chart.y)):
                own.label.set_fontsize(7)
                own.set_major_locator(LogLocator() if axis.log else MaxNLocator(3 + (side > 1.5)))
                if axis.log:
                    own.set_major_formatter("{x:g}")
