"""Every term of the loss, as it falls."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from solver.model.methods import METHODS
from studio import theme
from studio.plots.base import Curves, Plot
from studio.results import Record
from studio.workspace import Workspace

_TERMS = ("PDE", "FS", "MB-u", "MB-T", "DS-u", "DS-T")  # each keeps its colour
_MOST = 600  # points on a curve


class LossPlot(Plot):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(axisItems={"left": _Powers("left"), "bottom": _Steps("bottom")})
        self._results = workspace.results
        self._drawn: list[Record] | None = None
        self.curves = Curves(self, columns=3)
        self.curves.corner = Qt.AlignmentFlag.AlignRight
        self.box.setMouseEnabled(False, False)
        self.plot.showGrid(y=True, alpha=0.18)
        self._dots = pg.ScatterPlotItem(size=6, pen=None)
        self.plot.addItem(self._dots)
        self._results.changed.connect(self._update)
        theme.notifier().changed.connect(self._draw)
        self._draw()

    def _update(self) -> None:
        if self._results.history is not self._drawn:
            self._draw()

    def _draw(self) -> None:
        self._drawn = history = self._results.history
        colours, solution = theme.colours(), self._results.solution
        names = list(
            dict.fromkeys(name for _, losses in history[:1] + history[-1:] for name in losses)
        )
        curves = []
        for name in names:
            rows = np.array([(step, loss[name]) for step, loss in history if loss.get(name, 0) > 0])
            if len(rows):
                rows = np.vstack([rows[: -1 : len(rows) // _MOST + 1], rows[-1]])
                colour = colours.series[_TERMS.index(name) if name in _TERMS else -1]
                pen = pg.mkPen(
                    colours.text if name in ("total", "validation") else colour, width=1.5
                )
                pen.setStyle(
                    Qt.PenStyle.DashLine if name == "validation" else Qt.PenStyle.SolidLine
                )
                curves.append((name, rows[:, 0], np.log10(rows[:, 1]), pen))
        self.curves.show(curves)
        self._dots.setData(
            [x[-1] for _, x, _, _ in curves],
            [y[-1] for _, _, y, _ in curves],
            brush=[pen.color() for *_, pen in curves],
        )
        self.label("bottom", "Step" if solution and METHODS[solution.method].trains else "Round")
        self.label("left", curves[0][0] if len(curves) == 1 else "Loss")
        if curves:
            values = np.concatenate([y for _, _, y, _ in curves])
            low, high = np.floor(values.min()), np.ceil(values.max())
            room = (len(curves) + 2) // 3 * 0.17 * max(high - low, 1)  # for the legend
            self.box.setRange(
                xRange=(history[0][0], max(history[-1][0], 2)), yRange=(low, high + room)
            )
        for side in ("left", "bottom"):
            self.plot.showAxis(side, bool(curves))
        exact = "Solved in closed form, with no loss to train away."
        self.notify(message="" if curves else exact if history else "Nothing has been solved yet.")


class _Steps(pg.AxisItem):
    """An axis with ticks only at whole numbers."""

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        return [(max(1, round(step)), 0) for step, _ in super().tickSpacing(low, high, size)[:1]]


class _Powers(_Steps):
    def tickStrings(self, values: list[float], *_: float) -> list[str]:
        return [f"1e{value:.0f}" for value in values]
