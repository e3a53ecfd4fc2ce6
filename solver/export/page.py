"""The look and the layout of every figure, and saving one. It imports Matplotlib."""

import io
import textwrap
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from string import ascii_lowercase
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from solver.errors import InputError
from solver.export.figure import FIGURE_FORMATS
from solver.files import Destination, write_bytes

# In inches. The layout is fixed, because Matplotlib's automatic ones draw the figure twice.
WIDTH, PANEL_WIDTH = 7.2, 5.4
_LEFT, _GAP, _BELOW = 0.85, 0.14, 0.62

INK = "#1b2733"
# Okabe and Ito's colours, which stay distinct for colour-blind readers.
LINE_COLOURS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")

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


def stacked(
    heights: Sequence[float], title: str, dpi: float = 200, shared: bool = True
) -> tuple[Figure, list[Axes]]:
    """Lettered panels of the given heights, from the top down, which may share x."""
    above, gap = 0.34 if title else 0.14, _GAP if shared else _BELOW
    total = above + sum(heights) + gap * (len(heights) - 1) + _BELOW
    figure, top = Figure(figsize=(WIDTH, total), dpi=dpi), total - above
    heading = textwrap.shorten(title, 90, placeholder=" …")
    figure.text(_LEFT / WIDTH, (top + 0.1) / total, heading, fontsize=9.5)
    stack: list[Axes] = []
    for letter, height in zip(ascii_lowercase, heights, strict=False):
        box = (_LEFT / WIDTH, (top - height) / total, PANEL_WIDTH / WIDTH, height / total)
        axes = figure.add_axes(box, sharex=stack[0] if stack and shared else None)
        axes.tick_params(labelbottom=not shared or len(stack) == len(heights) - 1)
        axes.locator_params(axis="y", nbins=5)
        axes.xaxis.set_label_coords(0.5, -0.25 / height)
        if len(heights) > 1:
            figure.text(0.03 / WIDTH, (top - 0.04) / total, letter, weight="bold", fontsize=9)
        stack.append(axes)
        top -= height + gap
    return figure, stack


def fitted(label: str, axes: Axes) -> str:
    """An upright label, with its unit on a second line if it is taller than the panel."""
    inches = axes.bbox.height / axes.figure.dpi
    return label if len(label) < 16 * inches else label.replace(" (", "\n(")


def align_labels(stack: Sequence[Axes]) -> None:
    """Put the labels of y in one column, clear of the longest number on any of the axes."""
    numbers = (
        axes.yaxis.get_major_formatter().format_ticks([*axes.get_yticks()]) for axes in stack
    )
    longest = max(len(number) for column in numbers for number in column)
    for axes in stack:
        axes.yaxis.set_label_coords(-(0.16 + 0.07 * longest) / PANEL_WIDTH, 0.5)


def colour_bar(axes: Axes, colours: ScalarMappable, label: str, **look: Any) -> None:
    """A colour bar to the right of a panel."""
    figure, box = axes.get_figure(root=True), axes.get_position()
    assert figure
    inch = 1 / figure.get_figwidth()
    beside = figure.add_axes((box.x1 + 0.1 * inch, box.y0, 0.11 * inch, box.height))
    figure.colorbar(colours, cax=beside, label=fitted(label, axes), **look)
    beside.xaxis.set_visible(False)


def legend(axes: Axes, columns: int = 1) -> None:
    """A legend of all that has a label, even one that starts with an underscore."""
    drawn: list[Any] = [*axes.lines, *axes.containers]
    named = [item for item in drawn if not str(item.get_label()).startswith(("_child", "_nol"))]
    labels = [textwrap.shorten(str(item.get_label()), 60, placeholder=" …") for item in named]
    axes.legend(named, labels, ncols=columns, loc="best")


def footnote(figure: Figure, text: str, warn: bool = False) -> None:
    place = _LEFT / WIDTH, 0.06 / figure.get_figheight()
    figure.text(*place, text, fontsize=6.5, color="#b00020" if warn else "0.4")


def save(figure: Figure, path: Destination) -> None:
    """Write a figure in the format that the ending of `path` names."""
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in FIGURE_FORMATS:
        raise InputError("a figure's name must end in .png, .pdf or .svg.", source=Path(path))
    content = io.BytesIO()
    with style():
        if kind == "png":
            figure.savefig(content, format=kind, pil_kwargs={"compress_level": 2})
        else:
            figure.savefig(content, format=kind)
    write_bytes(content.getvalue(), path)
