"""Whole figures: which charts they hold, in rows of what height, and their footnote."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from solver import quantities
from solver.model.methods import METHODS
from solver.options import MODEL_CURVE, FigureOptions
from solver.plots.chart import Chart, Colour, Item
from solver.solution import Solution

_TALL, _NARROWEST = 0.9, 2.5
_EPOCH = re.compile(r" (at|from \S+ to) \S+ yr$")  # as it follows the name of a data set


class Row(NamedTuple):
    """Rows that follow each other with an equal axis of x share it."""

    height: float  # inches, in a figure of full width; a chart's `aspect` overrules it
    charts: Sequence[Chart]
    narrow: bool = False  # its charts stand side by side
    aside: str = ""  # lines for the half of a narrow row that a single chart leaves free


@dataclass(frozen=True, eq=False)
class Page:
    title: str
    rows: Sequence[Row]
    caption: str  # the footnote
    warn: bool = False  # the caption says that the result cannot be relied on
    shown: Sequence[str] = ()  # its panels, by their names in `options.PANELS`
    offered: Sequence[str] = ()  # all those that it could show
    result: str = ""  # the label of the result's own curve

    @property
    def curves(self) -> list[str]:
        """The labels of all that a legend can name."""
        items = (item for row in self.rows for chart in row.charts for item in chart.items)
        return list(dict.fromkeys(item.label for item in items if item.label))

    @property
    def names(self) -> list[str]:
        """All that the user can give a label to. A data set's name stands for all its epochs."""
        own = [MODEL_CURVE] * (self.result in self.curves)
        return [*own, *(_EPOCH.sub("", curve) for curve in self.curves), *self.curves]

    def _label(self, curve: str, options: FigureOptions) -> str | None:
        own = options.label_of(curve, *[MODEL_CURVE] * (curve == self.result))
        if own is None and (epoch := _EPOCH.search(curve)):
            name = options.label_of(curve[: epoch.start()])
            return name and name + epoch[0]
        return own

    def labelled(self, options: FigureOptions) -> "Page":
        """With the user's labels. Each curve is named once, and a curve alone needs no name."""
        named: set[tuple[str, Colour]] = set()

        def relabelled(item: Item, alone: bool) -> Item:
            own = self._label(item.label, options)
            if not item.label or (item.label, item.colour) in named or (alone and own is None):
                return replace(item, label="")
            named.add((item.label, item.colour))
            return replace(item, label=item.label if own is None else own)

        def with_labels(chart: Chart) -> Chart:
            alone = sum(bool(item.label) for item in chart.items) == 1
            return replace(chart, items=[relabelled(item, alone) for item in chart.items])

        rows = []
        for row in self.rows:
            named = set() if row.narrow else named  # such charts stand apart from the profiles
            rows.append(row._replace(charts=[*map(with_labels, row.charts)]))
        return replace(self, rows=rows)


def narrowing(aspects: float) -> float:
    """By how much the panels narrow, for sections that are together so many widths high.

    They keep their shape, and would otherwise outgrow a printed page.
    """
    return min(max(aspects / _TALL, 1), _NARROWEST)


def solved_by(solution: Solution, converged: bool) -> str:
    return f"Solved by {METHODS[solution.method].phrase}{'' if converged else ', NOT CONVERGED'}."


def outcome(solution: Solution) -> str:
    """The method and its error."""
    text = solved_by(solution, solution.converged)
    if np.isfinite(solution.error_estimate):
        error = "Real error" if METHODS[solution.method].trains else "Estimated error"
        error += f" in {quantities.listed(solution.model.motions)}"
        text += f" {error}: {solution.error_estimate:.1e} of the largest slip."
    return text
