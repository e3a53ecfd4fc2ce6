"""The observations over the profile, and their residuals in a strip below it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, Signal

from solver import editing
from solver.editing import Ref
from solver.editing.outlines import relief_of
from solver.fitting import DataMisfit, Posterior, compare
from solver.model.observations import COMPONENTS, compass_of
from solver.plots.chart import Axis, Item, Points
from solver.plots.epochs import model_at_data
from solver.plots.posterior import band_areas
from solver.plots.profile import excluded_points, heights, residual_chart, sees, site_points
from solver.plots.scales import MOTION_COLOURS
from solver.plots.tables import chi2_text
from studio.canvas.area import PlotArea
from studio.plots.marks import Pointer
from studio.worker import Worker
from studio.workspace import Workspace

_Item = TypeVar("_Item", bound=Item)
_LEAST_HEIGHT = 360  # pixels for three plots; with less, the residuals give way to the other two


class Overlay(QObject):
    changed = Signal()

    def __init__(self, workspace: Workspace, area: PlotArea) -> None:
        super().__init__(workspace)
        self._area, self._fitter, self._worker = area, workspace.fitter, Worker(self)
        self._document, self._results = workspace.document, workspace.results
        self._clock, self._kind = workspace.clock, workspace.clock.kind
        self._epoch: object = None  # the data's last, to which the clock was set
        self.comparison: DataMisfit | None = None
        self.problem = ""  # why a data set cannot be read
        self.strip = area.strip
        self.strip.setToolTip("Data minus model. χ²/dof is the misfit for each degree of freedom.")
        self._posterior: Posterior | None = None  # whose bands are drawn
        self._unseen = True  # the view has yet to be widened to the sites
        self.pointers = [Pointer(plot, self._hint) for plot in (area.profile, self.strip)]
        for pointer in self.pointers:
            pointer.clicked.connect(self._toggle)
        self._document.opened.connect(self.reveal)
        self._document.links_changed.connect(self._worker.drop)
        for signal in (self._results.changed, self._document.changed):
            signal.connect(self._update)
        area.profile.changed.connect(self._draw)
        area.resized.connect(self._notify)
        self._clock.changed.connect(self._follow_clock)
        for signal in (self._fitter.changed, self._document.changed):
            signal.connect(self._follow_fit)

    @property
    def quoted(self) -> DataMisfit | None:
        """The comparison, with the fit's own chi2 while the fitted model is the one on show."""
        solution, found = self._results.solution, self.comparison
        fitted = self._fitter.holds and not self._document.previewing
        if found and fitted and solution and solution.converged:
            return found.as_fitted(self._fitter.outcome)
        return found

    @property
    def caption(self) -> str:
        """chi2, and the reduced chi2 (for each degree of freedom), in lines for a margin."""
        found = self.quoted
        if not (found and found.count and self._results.solution):
            return ""
        fitted = self._fitter.current
        freedom = fitted.freedom if fitted else found.count - found.offsets
        if self._fitter.holds and not fitted:  # a saved fit does not say how much it took up
            freedom = 0
        lines = [f"{found.count:,} sites", f"χ² = {chi2_text(found.chi2)}"]
        if freedom >= 0.5 and found.chi2 < 1e4 * freedom:  # more digits would not fit
            lines.append(f"χ²/dof = {_figure(found.chi2 / freedom, 3 - (found.chi2 < freedom))}")
        return "\n".join(lines)

    def reveal(self) -> None:
        """Widen the view to the sites, once they have been read."""
        self._unseen, self._epoch = True, None
        self._worker.drop()

    def zoom_to_sites(self) -> None:
        if not self.comparison:
            return
        x, screen = self.comparison.x, self._area.section.frame
        width = screen.right - screen.left
        margin = 0.06 * (np.ptp(x) or width)
        height = (screen.top - screen.bottom) * (np.ptp(x) + 2 * margin) / width
        top = relief_of(self._document.model.ground).height(x).max() + 0.12 * height
        self._area.section.show_span(x.min() - margin, x.max() + margin, top)

    def _update(self) -> None:
        model, solution = self._document.model, self._results.solution
        if model.observations:
            self._worker.submit(
                lambda _: compare(solution, model),
                subject=(model.observations, model.units, solution and solution.progress),
                interrupt=False,
                done=self._receive,
                refused=lambda error: self._receive(None, error.cause),
            )
        else:
            self._worker.drop()
            if self.comparison or self.problem:
                self._receive(None)
        self._notify()

    def _receive(self, comparison: DataMisfit | None, problem: str = "") -> None:
        self.comparison, self.problem = comparison, problem
        self._go_to_data()
        self._draw()
        if comparison and self._unseen:
            self._unseen, screen = False, self._area.section.frame
            if comparison.x.min() < screen.left or comparison.x.max() > screen.right:
                self.zoom_to_sites()
        self.changed.emit()

    def _go_to_data(self) -> None:
        """New data, or new times, bring the clock to the last epoch of the last data set."""
        epochs = self.comparison.sets[-1].sites.epochs if self.comparison else None
        if epochs and self._epoch != (epoch := (float(epochs.times[-1]), epochs.kind)):
            known, self._epoch = self._epoch, epoch
            if known or epoch[0]:
                self._clock.set_time(epoch[0])
                self._clock.set_kind(epochs.kind)

    def _follow_clock(self) -> None:
        if self._kind != self._clock.kind:
            self._draw()

    def _follow_fit(self) -> None:
        result = None if self._document.previewing else self._fitter.current
        if (posterior := result.posterior if result else None) is not self._posterior:
            self._posterior = posterior
            self._draw()
        self._notify()

    def _draw(self) -> None:
        found, model = self.comparison, self._document.model
        sites, beneath, misses = list[Points](), list[Item](), list[Points]()
        self._kind = kind = self._clock.kind
        names = self._motions()
        for name in names:
            if found:
                sites += _coloured(site_points(found, motion=name, kind=kind), name, names)
                # An excluded site stays in view on the profile, so that a click can include it.
                sites.append(replace(excluded_points(found, motion=name, kind=kind), in_range=True))
                beneath += band_areas(self._posterior, name, kind)
                beneath += _coloured(model_at_data(found, name, kind, "dashed"), name, names)
        if found and self._results.solution:
            for name in COMPONENTS:
                misses += _coloured(site_points(found, True, name), name, names)
            misses.append(excluded_points(found, residuals=True))
        self._area.profile.set_sites(sites, beneath)
        chart = residual_chart(misses, None)  # the strip is too low for a unit
        self.strip.draw(replace(chart, x=Axis(ends=compass_of(model.observations)), grid=True))
        self._aim_pointers()
        self._notify()

    def _motions(self) -> list[str]:
        """Those whose data are drawn. Until there is a fault, they are all that are measured."""
        names = [name for name in self._area.profile.names if name in COMPONENTS]
        if not (names and self.comparison) or self._document.model.faults:
            return names
        sets = self.comparison.sets
        return [name for name in COMPONENTS if any(sees(data, name).any() for data in sets)]

    def _aim_pointers(self) -> None:
        sets = self.comparison.sets if self.comparison else ()
        x = np.concatenate([[], *(data.sites.x for data in sets)])
        names = np.concatenate([[], *(data.sites.names for data in sets)])
        seen = np.concatenate([[], *(np.take(COMPONENTS, data.component) for data in sets)])
        kinds = np.concatenate([[], *(np.full(len(d.motion), d.sites.epochs.kind) for d in sets)])
        on_profile = np.isin(seen, self._motions()) & np.isin(kinds, [self._kind])
        shown: Any = on_profile, bool(self._results.solution)
        for pointer, residuals, drawn in zip(self.pointers, (False, True), shown, strict=True):
            y = np.concatenate([[], *(heights(data, residuals) for data in sets)])
            pointer.set_sites(x, np.where(drawn, y, np.nan), names)

    def _notify(self) -> None:
        model, results = self._document.committed, self._results
        residuals = model.faults and self._area.height() >= _LEAST_HEIGHT
        self._area.show_strip(bool(model.observations and (residuals or self.problem)))
        waiting = "" if results.solution else "Residuals appear here once the model is solved."
        self.strip.notify("Stale" * results.outdated, self.problem or waiting)
        caption = "" if results.outdated else self.caption
        self.strip.set_aside(caption)
        self._area.profile.set_aside(caption if self.strip.isHidden() else "")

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


def _figure(value: float, digits: int) -> str:
    return f"{value:.{digits}g}" if value < 10**digits else f"{value:.0f}"


def _coloured(items: list[_Item], motion: str, drawn: Sequence[str]) -> list[_Item]:
    """Beside other motions, data have the colour of their own."""
    return [replace(item, colour=MOTION_COLOURS[motion]) for item in items] if drawn[1:] else items
