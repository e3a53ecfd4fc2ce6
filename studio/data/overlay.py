"""The observations over the profile, and their residuals in a strip below it."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, QRectF, Signal
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QSplitter

from solver import editing
from solver.editing import Ref
from solver.editing.outlines import relief_of
from solver.errors import InputError
from solver.model import Model
from solver.model.observations import compass_of
from solver.solution import Solution
from studio import theme
from studio.canvas.area import PlotArea
from studio.data.marks import Marks, Pointer, paint_ends
from studio.plots.base import Layer, draw_tag
from studio.worker import Cancel, Worker
from studio.workspace import Workspace

if TYPE_CHECKING:
    from solver.fitting import DataMisfit

_SYMBOLS = "ostd"


class Overlay(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, area: PlotArea) -> None:
        super().__init__(workspace)
        self._area, self._fitter, self._worker = area, workspace.fitter, Worker(self)
        self._document, self._results = workspace.document, workspace.results
        self.comparison: DataMisfit | None = None
        self.problem = ""  # why a data set cannot be read
        self.strip = area.strip
        self.strip.hide()
        self.strip.label("left", "Residual")
        self.strip.plot.getAxis("left").setTickDensity(0.7)
        self._zero = pg.InfiniteLine(0, 0)
        self.strip.plot.addItem(self._zero, ignoreBounds=True)
        self._notes = Layer(self.strip.box, self._paint_notes, 80)
        self._marks: list[Marks] = []
        self._unseen = True  # the view has yet to be widened to the sites
        self.pointers = [Pointer(plot, self._hint) for plot in (area.profile, self.strip)]
        for pointer in self.pointers:
            pointer.clicked.connect(self._toggle)
        self._document.opened.connect(self.reveal)
        for signal in (self._results.changed, self._document.changed):
            signal.connect(self._update)
        self._quantity = area.profile.quantity
        area.profile.changed.connect(self._follow_quantity)
        theme.notifier().changed.connect(self._draw)
        self._fitter.changed.connect(self._notes.update)

    @property
    def caption(self) -> str:
        """chi2, and its share for each degree of freedom."""
        found = self.comparison
        if not (found and found.count and self._results.solution):
            return ""
        fitted = self._fitter.current
        freedom = fitted.freedom if fitted else found.count - found.offsets
        each = f", {found.chi2 / freedom:.3g} per degree of freedom" if freedom >= 0.5 else ""
        return f"{found.count:,} sites: χ² = {found.chi2:.4g}{each}"

    def reveal(self) -> None:
        """Widen the view to the sites, once they have been read."""
        self._unseen = True
        self._worker.drop()

    def zoom_to_sites(self) -> None:
        if not self.comparison:
            return
        x, screen = (
            np.concatenate([d.sites.x for d in self.comparison.sets]),
            self._area.section.frame,
        )
        width = screen.right - screen.left
        margin = 0.06 * (np.ptp(x) or width)
        height = (screen.top - screen.bottom) * (np.ptp(x) + 2 * margin) / width
        top = relief_of(self._document.model.ground).height(x).max() + 0.12 * height
        self._area.section.show_span(x.min() - margin, x.max() + margin, top)

    def _update(self) -> None:
        model, solution = self._document.model, self._results.solution
        if model.observations:
            self._worker.submit(
                partial(_compare, model, solution),
                subject=(model.observations, model.units, solution and solution.progress),
                interrupt=False,
                done=self._receive,
                failed=self._fail,
            )
        else:
            self._worker.drop()
            if self.comparison or self.problem:
                self._receive(None)
        self._notify()

    def _receive(self, comparison: "DataMisfit | None", problem: str = "") -> None:
        self.comparison, self.problem = comparison, problem
        self._draw()
        if comparison and self._unseen:
            self._unseen, screen = False, self._area.section.frame
            if any(
                (d.sites.x < screen.left).any() or (d.sites.x > screen.right).any()
                for d in comparison.sets
            ):
                self.zoom_to_sites()
        self.changed.emit()

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self._receive(None, error.problems[0].message)

    def _follow_quantity(self) -> None:
        if self._quantity != self._area.profile.quantity:
            self._quantity = self._area.profile.quantity
            self._draw()

    def _draw(self) -> None:
        colours, sets = theme.colours(), self.comparison.sets if self.comparison else ()
        while len(self._marks) > 4 * len(sets):
            self._marks.pop().remove()
        while len(self._marks) < 4 * len(sets):
            profile = self._area.profile
            self._marks += [
                Marks(profile),
                Marks(profile),
                Marks(self.strip),
                Marks(self.strip, False),
            ]
        columns: list[Any] = [[np.zeros(0)] * 4]
        for index, data in enumerate(sets):
            seen, used = data.observed(), data.sites.used
            u = seen.u - seen.offset + (0 if self._quantity == "u" else np.nan)
            misses = data.residual / data.sites.table.line_of_sight
            misses = misses + (0 if self._results.solution else np.nan)
            colour = (colours.text, *colours.series[2:])[index % (len(colours.series) - 1)]
            for place, y in ((4 * index, u), (4 * index + 2, misses)):
                kept, left_out = self._marks[place : place + 2]
                kept.show(seen.x[used], y[used], seen.sigma[used], colour, _SYMBOLS[index % 4])
                left_out.show(seen.x[~used], y[~used], None, colours.warning, "x")
            columns.append([seen.x, data.sites.names, u, misses])
        x, names, *heights = map(np.concatenate, zip(*columns, strict=True))
        for pointer, y in zip(self.pointers, heights, strict=True):
            pointer.set_sites(x, y, names)
        self._zero.setPen(colours.muted)
        self._notify()

    def _notify(self) -> None:
        model, results = self._document.model, self._results
        if self.strip.isHidden() == bool(model.observations):
            self.strip.setVisible(bool(model.observations))
            if isinstance(plots := self.strip.parentWidget(), QSplitter):
                shares = (0.37, 0.16, 0.47) if model.observations else (0.33, 0, 0.67)
                plots.setSizes([round(share * plots.height()) for share in shares])
        waiting = "" if results.solution else "Residuals appear here once a fault is solved."
        self.strip.notify(message=self.problem or waiting)
        self._notes.update()

    def _paint_notes(self, painter: QPainter, area: QRectF) -> None:
        paint_ends(painter, area, compass_of(self._document.model.observations))
        stale = self._results.stale and not self._results.following
        if caption := self.caption:
            colours = theme.colours()
            behind, centre = QColor(colours.base), QPointF(area.center().x(), area.bottom() - 11)
            behind.setAlpha(200)
            ink = colours.warning if stale else colours.text
            draw_tag(painter, centre, caption + " (stale)" * stale, ink, behind)

    def _site(self, index: int) -> tuple[int, Any, int]:
        """The data set of one of all the sites: its index, its sites, and the place among them."""
        assert self.comparison
        ends = np.cumsum([len(data.predicted) for data in self.comparison.sets])
        owner = int(np.searchsorted(ends, index, side="right"))
        sites = self.comparison.sets[owner].sites
        return owner, sites, index - ends[owner] + len(sites.x)

    def _hint(self, index: int) -> str:
        _, sites, place = self._site(index)
        return " · click to exclude" if sites.used[place] else " · excluded, click to include"

    def _toggle(self, index: int) -> None:
        owner, sites, place = self._site(index)
        model, ref, name = self._document.committed, Ref("observations", owner), sites.names[place]
        data = editing.get(model, ref)
        if data is None or data.file != sites.table.file:  # the plot is a moment behind the model
            return
        back = name in data.exclude
        exclude = tuple(n for n in data.exclude if n != name) if back else (*data.exclude, name)
        changed = editing.put(model, ref, data.replace(exclude=exclude))
        self._document.edit(changed, "Include site" if back else "Exclude site")


def _compare(model: Model, solution: Solution | None, _: Cancel) -> "DataMisfit":
    from solver.fitting import compare

    return compare(solution, model)
