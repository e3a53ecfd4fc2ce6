"""Draws any chart on Matplotlib's axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.ticker import MaxNLocator, NullLocator

from solver.plots.chart import (
    CROWDED,
    Area,
    Chart,
    Colour,
    ColourScale,
    Image,
    Item,
    Line,
    Points,
    Text,
    shortened,
)
from solver.plots.scales import SERIES

_INK = "#1b2733"
_PARTS = {"model": _INK, "ink": _INK, "data": SERIES[0], "background": "white"}
_PARTS |= {"muted": "0.6", "excluded": "0.5"}
_MARKERS = {
    "circle": "o",
    "square": "s",
    "triangle": "^",
    "diamond": "D",
    "cross": "x",
    "plus": "+",
}
_WIDTH, _SIZE = 1.2, 3.8  # of a usual curve and marker, in points
_ROUND = [1, 2, 5, 10]  # steps between ticks
_INSET = 1.4  # inches, at most
_LETTERS = 16  # of a label, to the inch


def draw(axes: Axes, chart: Chart) -> None:
    colours = _mapping(chart.scale) if chart.scale else None
    # Matplotlib's grid lies at 0.5, and its frame at 2.5.
    layers = np.linspace(0, 0.45, len(chart.items)) + [1 if i.behind else 1.5 for i in chart.items]
    drawn = [_draw(axes, *pair, colours) for pair in zip(chart.items, layers, strict=True)]
    _set_axes(axes, chart)
    named = {
        each: shortened(item.label, 60)
        for each, item in zip(drawn, chart.items, strict=True)
        if item.label
    }
    if len(named) > 1:
        axes.legend(named, named.values(), **_legend_place(chart))
    taken = _draw_inset(axes, chart.inset, chart.legend == "left") if chart.inset else 0
    if chart.note:
        x, side = (0.985 - taken, "right") if chart.legend == "left" else (0.015 + taken, "left")
        backing = {"color": "white", "alpha": 0.85, "pad": 1.5, "lw": 0} if chart.scale else None
        look: dict[str, Any] = {"ha": side, "size": 7, "linespacing": 1.4, "bbox": backing}
        axes.text(x, 0.045 if backing else 0.03, chart.note, transform=axes.transAxes, **look)
    if chart.scale and colours:
        _colour_bar(axes, chart, colours, chart.scale)


def _draw_inset(axes: Axes, inset: Chart, right: bool) -> float:
    """Returns the share of the width that it takes."""
    inches = np.array(axes.bbox.size) / axes.figure.dpi
    (width, height), (gap, above) = min(inches[1] - 0.1, _INSET) / inches, 0.05 / inches
    small = axes.inset_axes((1 - width - gap if right else gap, above, width, height))
    small.set(xticks=[], yticks=[])
    draw(small, inset)
    return width + gap


def _draw(axes: Axes, item: Item, layer: float, colours: ScalarMappable | None) -> Any:
    look: dict[str, Any] = {"color": _colour(item.colour), "zorder": layer}
    match item:
        case Line():
            look |= {"ls": item.style, "lw": _WIDTH * item.width, "solid_capstyle": "butt"}
            return axes.plot(item.x, item.y, **look)[0]
        case Points():
            crowded = len(item.x) > CROWDED
            look |= {
                "fmt": _MARKERS[item.marker],
                "markersize": _SIZE * item.size * (0.5 if crowded else 1),
                "markeredgewidth": 0.65 if item.marker in ("cross", "plus") else 0,
                "elinewidth": 0.2 if crowded else 0.7,
            }
            before = axes.dataLim.frozen()
            points = axes.errorbar(item.x, item.y, item.sigma, rasterized=crowded, **look)
            if not item.in_range:
                axes.dataLim.set(before)
            return points
        case Area():
            return axes.fill(item.x, item.y, alpha=item.opacity, linewidth=0, **look)[0]
        case Text():
            look |= {"ha": "center", "va": "center", "size": 6.5, "clip_on": True}
            backing = {"color": "white", "alpha": 0.7, "pad": 0.6, "lw": 0}
            return axes.text(item.x[0], item.y[0], item.text, bbox=backing, **look)
        case Image() if colours:
            look = {"cmap": colours.cmap, "norm": colours.norm, "extent": (*item.x, *item.y)}
            look |= {"zorder": layer} if item.behind else {}  # otherwise it lies under everything
            return axes.imshow(
                item.values, origin="lower", aspect="auto", interpolation="none", **look
            )


def _set_axes(axes: Axes, chart: Chart) -> None:
    sides = ("x", axes.xaxis, chart.x, axes.axvline), ("y", axes.yaxis, chart.y, axes.axhline)
    for name, side, axis, rule in sides:
        if axis.log:
            axes.set(**{f"{name}scale": "log"})
            side.set(minor_locator=NullLocator(), major_formatter="{x:.0e}")
        if axis.limits:
            axes.set(**{f"{name}lim": axis.limits})
        if axis.inverted:
            side.set_inverted(True)
        if axis.whole:
            side.set_major_locator(MaxNLocator(integer=True, steps=_ROUND))
        if axis.zero:
            rule(0, color=_INK, linewidth=0.6)
    axes.set(xlabel=chart.x.label, ylabel=_upright(chart.y.label, axes))
    for x, text, align in zip((0, 1), chart.x.ends, ("left", "right"), strict=False):
        axes.annotate(
            text, (x, 0), (0, -26), "axes fraction", "offset points", ha=align, weight="bold"
        )
    if chart.grid:
        axes.grid(color="0.92", linewidth=0.5)
        axes.set_axisbelow(True)


def _legend_place(chart: Chart) -> dict[str, Any]:
    if chart.legend == "outside":
        return {"loc": "upper left", "bbox_to_anchor": (1, 1), "handlelength": 1.4, "borderpad": 0}
    return {"loc": f"upper {chart.legend}" if chart.note else "best"}


def _colour_bar(axes: Axes, chart: Chart, colours: ScalarMappable, scale: ColourScale) -> None:
    """To the right of the panel. An end is pointed if values lie beyond it."""
    values = np.concatenate([[], *(i.values.ravel() for i in chart.items if isinstance(i, Image))])
    values, (low, high) = values[np.isfinite(values)], scale.limits
    extend = ("neither", "min", "max", "both")[
        int((values < low).any()) + 2 * (values > high).any()
    ]
    most = max(5, round(3 * axes.bbox.height / axes.figure.dpi))
    uniform = values.size and np.ptp(values) == 0
    ticks: Any = values[:1] if uniform else MaxNLocator(most, steps=_ROUND)
    figure, box = axes.get_figure(root=True), axes.get_position()
    assert figure
    inch = 1 / figure.get_figwidth()
    beside = figure.add_axes((box.x1 + 0.1 * inch, box.y0, 0.11 * inch, box.height))
    label = _upright(shortened(scale.label, 60), axes)
    figure.colorbar(colours, cax=beside, label=label, extend=extend, ticks=ticks)
    beside.xaxis.set_visible(False)


def _upright(label: str, axes: Axes) -> str:
    """A label that is taller than its panel is broken after a name, or before its unit."""
    if len(label) < _LETTERS * axes.bbox.height / axes.figure.dpi:
        return label
    return label.replace(": ", ":\n") if ": " in label else label.replace(" (", "\n(")


def _mapping(scale: ColourScale) -> ScalarMappable:
    return ScalarMappable(Normalize(*scale.limits), ListedColormap(scale.colours))


def _colour(colour: Colour) -> Any:
    if isinstance(colour, int):
        return SERIES[colour % len(SERIES)]
    return _PARTS[colour] if isinstance(colour, str) else colour
