"""The layout of a page: lettered panels from the top down. Sizes are in inches.

The margins are measured from the numbers and labels that they hold. Matplotlib's own layouts
would draw the figure twice, and cannot keep a section at true scale under its profiles.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from string import ascii_lowercase
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from solver.export.annotation import annotate
from solver.export.drawing import bar_shape, draw, draw_items, from_corner, inches, place, wrap_to
from solver.export.fonts import cover_letters
from solver.export.style import EDGE, blank_figure, finish, style
from solver.options import DEFAULTS, FigureOptions
from solver.plots.chart import Chart
from solver.plots.pages import Page, narrowing

_GAP, _LETTER, _TICK = 0.1, 0.14, 0.09  # between panels; for a panel's letter; for a tick
_PAIRED = 80  # the millimetres that two panels side by side need
_GUESS = (0.7, 0.55), (0.6, 0.16)  # the margins of a wide and a narrow figure, until measured


@dataclass(eq=False)
class _Panel:
    chart: Chart
    axes: Axes
    height: float  # unless its chart has an aspect
    column: int
    columns: int  # of its row
    aside: str
    artists: Any = None  # of its items, each with its label


def lay_out(page: Page, options: FigureOptions) -> Figure:
    return _laid_out(page, options)[0]


def laid_out_in_turn(pages: Iterable[Page], options: FigureOptions) -> Iterator[Figure]:
    """The frames of an animation. Layout is slow, so a figure serves for as long as it suits."""
    panels, shown = list[_Panel](), None
    for page in pages:
        charts = [chart for row in page.labelled(options).rows for chart in row.charts]
        wanted = page.caption, [*map(_surroundings, charts)]
        with style(options):
            if wanted != shown or not all(map(_refill, panels, charts)):
                (figure, panels), shown = _laid_out(page, options), wanted
        yield figure


def _surroundings(chart: Chart) -> object:
    """What its axes, its colour bar, its legend and the room for its note depend on."""
    bar = chart.scale and (chart.scale.limits, chart.scale.label, bar_shape(chart))
    labels = [item.label for item in chart.items if item.label]
    return chart.x, chart.y, bar, labels, len(chart.note.splitlines())


def _refill(panel: _Panel, chart: Chart) -> bool:
    """Draw another chart's items and note. False if the old note had to be broken to fit."""
    for artist in panel.artists:
        artist.remove()
    if chart.note != panel.chart.note:
        forms = {panel.chart.note.replace("\n", end): end for end in ("\n", ". ")}
        note = next((text for text in panel.axes.texts if text.get_text() in forms), None)
        if note is None:
            return False
        note.set_text(chart.note.replace("\n", forms[note.get_text()]))
    panel.chart, panel.artists = chart, draw_items(panel.axes, chart)
    for text in panel.axes.texts:
        cover_letters(text)
    return True


def _laid_out(page: Page, options: FigureOptions) -> tuple[Figure, list[_Panel]]:
    with style(options):
        figure = blank_figure(options.inches)
        rows = _rows(figure, page.labelled(options), options)
        panels = [panel for row in rows for panel in row]
        _size(panels, *_GUESS[options.narrow])
        for panel in panels:
            panel.artists = draw(panel.axes, panel.chart, bar_above=options.narrow)
        cover_letters(figure)
        left, right = _margins(panels)
        _size(panels, left, right)
        tops, height = _stack(rows)
        sizes = [(panel.axes.bbox.x0 / figure.dpi, *inches(panel.axes)) for panel in panels]
        top = finish(figure, height, page, options)
        letters = ascii_lowercase[: len(panels)] * (len(panels) > 1)
        for panel, below, (x, wide, high), letter in zip_longest(panels, tops, sizes, letters):
            place(panel.axes, x, top - below - high, wide, high)
            corner = from_corner(panel.axes, 0, 1)
            figure.text(EDGE - left, 0, letter or "", weight="bold", va="top", transform=corner)
            if panel.aside:
                _write_aside(panel, options.inches - x - wide)
    return figure, panels


def _write_aside(panel: _Panel, room: float) -> None:
    """To the right of a panel, where so many inches are free."""
    corner, gap = from_corner(panel.axes, 1, 1), 2 * _GAP
    text = panel.axes.text(gap, 0, panel.aside, size="small", va="top", linespacing=1.3)
    text.set_transform(corner)
    wrap_to(text, room - gap - EDGE)


def _rows(figure: Figure, page: Page, options: FigureOptions) -> list[list[_Panel]]:
    """A narrower figure has lower rows too, though by less."""
    rows: list[list[_Panel]] = []
    for row in page.rows:
        height, columns = row.height * (options.width / DEFAULTS.width) ** 0.4, 1
        if row.narrow and options.narrow:
            columns = min(len(row.charts), 1 + (options.width >= _PAIRED))
        elif row.narrow:
            columns = 2 if len(row.charts) in (1, 2, 4) else 3
        for index, chart in enumerate(row.charts):
            last = rows[-1][-1] if rows and not row.narrow else None
            shared = last.axes if last and last.chart.x == chart.x else None
            rows += [[]] * (index % columns == 0)
            axes = figure.add_axes((0, 0, 1, 1), sharex=shared)
            rows[-1].append(_Panel(chart, axes, height, index % columns, columns, row.aside))
    return rows


def _size(panels: Sequence[_Panel], left: float, right: float) -> None:
    figure = panels[0].axes.figure
    room = figure.bbox.width / figure.dpi - left - right
    whole = room / narrowing(sum(panel.chart.aspect for panel in panels))
    for panel in panels:
        x, width = left + (room - whole) / 2, whole
        if panel.columns > 1:
            step = (room + left + _GAP) / panel.columns
            x, width = left + panel.column * step, step - left - _GAP
        place(panel.axes, x, 0, width, panel.chart.aspect * width or panel.height)


def _margins(panels: Sequence[_Panel]) -> tuple[float, float]:
    """Also puts the labels of y in one column, clear of the longest number."""
    dpi, sides = panels[0].axes.figure.dpi, [panel.axes.yaxis for panel in panels]
    numbers = (text for side in sides for text in _numbers(side))
    beside = _TICK + max((text.get_window_extent().width for text in numbers), default=0) / dpi
    for side in sides:
        side.set_label_coords(-beside - 0.02, 0, from_corner(side.axes, 0, 0.5))
    label = max(side.label.get_window_extent().width for side in sides) / dpi
    bars = (
        ((bar.get_tightbbox() or bar.bbox).x1 - panel.axes.bbox.x1) / dpi
        for panel in panels
        for bar in panel.axes.child_axes
    )
    left = EDGE + _LETTER * (len(panels) > 1) + label + beside + 0.03
    return left, EDGE + max([0.12, *bars])


def _numbers(side: Any) -> list[Any]:
    low, high = sorted(side.get_view_interval())
    return [text for text in side.get_majorticklabels() if low <= text.get_position()[1] <= high]


def _stack(rows: Sequence[Sequence[_Panel]]) -> tuple[list[float], float]:
    """Annotate the panels. Returns how far down each begins, and the height of them all."""
    tops, y, line = list[float](), 0.0, 1.25 * rcParams["font.size"] / 72
    for row in rows:
        first = row[0].axes
        stack = sorted(first.get_shared_x_axes().get_siblings(first), key=first.figure.axes.index)
        above = max(annotate(p.axes, p.chart, p.artists, first is stack[0]) for p in row)
        height, spill = inches(first)[1], max(_spill(panel.axes) for panel in row)
        y += max(above, spill, 0.03)
        tops += [y] * len(row)
        below = _GAP - 0.03
        if first is stack[-1]:
            lines = max(_name_x(panel, line) for panel in row)
            below = _TICK + line * (1 + lines) + _GAP * (row is not rows[-1])
        else:
            first.tick_params(labelbottom=False)
            first.set_xlabel("")
        y += height + max(below, spill + 0.03)
    return tops, y


def _spill(axes: Any) -> float:
    """How far an upright label reaches beyond the top and the bottom of its panel."""
    labels = (each.yaxis.label for each in (axes, *axes.child_axes))
    tallest = max(label.get_window_extent().height for label in labels)
    return (tallest - axes.bbox.height) / 2 / axes.figure.dpi


def _name_x(panel: _Panel, line: float) -> int:
    """Put the label of x, and the points of the compass, under the numbers. Returns its lines."""
    axes, y = panel.axes, -_TICK - line + 0.01
    axes.xaxis.set_label_coords(0, y, from_corner(axes, 0.5, 0))
    for end, text, side in zip((0, 1), panel.chart.x.ends, ("left", "right"), strict=False):
        axes.text(0, y, text, ha=side, va="top", weight="bold", transform=from_corner(axes, end, 0))
    return len(axes.get_xlabel().splitlines())
