"""The look and the layout of every figure, in Matplotlib."""

import io
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from string import ascii_lowercase
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from solver.export.drawing import draw
from solver.export.fonts import cover_letters
from solver.plots.chart import shortened
from solver.plots.pages import PANEL_WIDTH, Page

# In inches. The layout is fixed, because Matplotlib's automatic ones draw the figure twice.
_WIDTH, _LEFT, _GAP, _BELOW = 7.2, 0.85, 0.14, 0.62

_STYLE = {
    "font.size": 8,
    "text.parse_math": False,  # users' names stay text
    "axes.titley": 1,  # a fixed place spares Matplotlib a search
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 8),
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "legend.fontsize": 7,
    "legend.edgecolor": "none",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",  # text stays editable
}
_STYLE_LOCK = threading.RLock()  # Matplotlib's settings are global


@contextmanager
def style() -> Iterator[None]:
    """Draw and save inside this, so that a figure looks the same whatever the user's settings."""
    with _STYLE_LOCK, matplotlib.rc_context(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
        yield


def lay_out(page: Page, dpi: float) -> Figure:
    """Lettered panels from the top down, over the caption."""
    gaps = [_BELOW if row.charts[0].x.label else _GAP for row in page.rows]
    caption = textwrap.wrap(page.caption, 130)
    top = sum(row.height for row in page.rows) + sum(gaps) + 0.11 * len(caption[1:])
    total = top + (0.34 if page.title else 0.14)
    letters = iter(ascii_lowercase if len(page.rows) > 1 else "")
    with style():
        figure, above = Figure(figsize=(_WIDTH, total), dpi=dpi), None

        def write(x: float, y: float, text: str, **look: Any) -> None:
            figure.text(x / _WIDTH, y / total, text, **look)

        write(_LEFT, top + 0.1, shortened(page.title, 90), size=9.5)
        for row, gap in zip(page.rows, gaps, strict=True):
            width = PANEL_WIDTH * (0.4 if row.narrow else 1)
            for shift, chart in zip((0, PANEL_WIDTH - width), row.charts, strict=False):
                box = np.array([_LEFT + shift, top - row.height, width, row.height])
                axes = figure.add_axes(tuple(box / np.tile((_WIDTH, total), 2)), sharex=above)
                axes.tick_params(labelbottom=bool(chart.x.label))
                axes.locator_params(axis="y", nbins=5)
                axes.xaxis.set_label_coords(0.5, -0.25 / row.height)
                draw(axes, chart)
                write(0.03 + shift, top - 0.04, next(letters, ""), weight="bold", size=9)
                above = None if chart.x.label else axes
            top -= row.height + gap
        _align_labels([axes for axes in figure.axes if np.isclose(axes.bbox.x0, _LEFT * dpi)])
        write(_LEFT, 0.06, "\n".join(caption), size=6.5, color="#b00020" if page.warn else "0.4")
        cover_letters(figure)
    return figure


def encoded(figure: Figure, kind: str) -> bytes:
    """The content of a figure's file: "png", "pdf" or "svg"."""
    content = io.BytesIO()
    options: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
    with style():
        figure.savefig(content, format=kind, **options)
    return content.getvalue()


def pixels(page: Page, dpi: float) -> Any:
    """Rows of red, green and blue, from the top down."""
    with style():
        canvas = FigureCanvasAgg(lay_out(page, dpi))
        canvas.draw()
        return np.asarray(canvas.buffer_rgba())[..., :3]


def _align_labels(stack: Sequence[Axes]) -> None:
    """Put the labels of y in one column, clear of the longest number on any of the axes."""
    numbers = (
        axes.yaxis.get_major_formatter().format_ticks([*axes.get_yticks()]) for axes in stack
    )
    longest = max(len(number) for column in numbers for number in column)
    for axes in stack:
        inches = axes.bbox.width / axes.figure.dpi
        axes.yaxis.set_label_coords(-(0.16 + 0.07 * longest) / inches, 0.5)
