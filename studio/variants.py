"""The model's variants, solved and held against the data in the background."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial

from PySide6.QtCore import QObject, Signal

from solver.errors import InputError
from solver.fitting import Candidate, compare
from solver.fitting.variants import assess, candidates
from solver.model import Model, same_physics
from solver.plots.profile import Profile, Shift
from solver.plots.variants import own_offsets
from solver.solution import Samples, Solution
from solver.solving import solve_or_cancel
from studio.document import Document
from studio.results import Results
from studio.worker import Cancel, Worker


class Variants(QObject):
    changed = Signal()

    def __init__(self, document: Document, results: Results) -> None:
        super().__init__(document)
        self._document, self._results, self._worker = document, results, Worker(self)
        self.compared: list[Candidate] = []  # one without a solution or a problem is still to come
        self._followed: object = None
        for signal in (document.opened, document.links_changed):
            signal.connect(self._forget)
        results.changed.connect(self._follow)  # which follows each change of the document too

    def profiles(self, shown: Solution | None) -> list[Profile]:
        """Those that are drawn, among data that have lost the offsets of the `shown` solution."""
        model = self._document.committed
        plotted = cache(partial(compare, shown, model))

        @cache
        def offsets(each: Candidate) -> Shift | None:
            try:
                return own_offsets(each.misfit, plotted()) if each.misfit else None
            except InputError:  # the data are gone, and are not drawn
                return None

        def moved(each: Candidate, samples: Samples, kind: str) -> Samples:
            return move(samples, kind) if (move := offsets(each)) else samples

        return [
            Profile(variant.name, each.solution, "pin", partial(moved, each))
            for variant, each in zip(model.variants, self.compared, strict=False)
            if each.solution and not variant.hidden
        ]

    def _forget(self) -> None:
        self._worker.drop()
        self.compared, self._followed = [], None

    def _follow(self) -> None:
        model, results = self._document.committed, self._results
        # The model's own drawing waits for the preview, rather than be solved twice.
        waiting = results.preview.running or not model.observations
        own = None if results.preview.running else results.preview.current
        followed = model, waiting
        if self._document.previewing or followed == self._followed:
            return
        self._followed, known = followed, [*filter(None, [own]), *self._solutions()]
        named = candidates(model) if model.variants else []
        if named or self.compared:
            self._show([self._known(name, each) for name, each in named], known)
            work = partial(_assess, named[: len(model.variants)] if waiting else named, known)
            self._worker.submit(work, interrupt=False, done=self._receive)

    def _solutions(self) -> list[Solution]:
        return [each.solution for each in self.compared if each.solution]

    def _known(self, name: str, model: Model) -> Candidate:
        for each in self.compared:
            if each.model.replace(name=model.name) == model:
                return replace(each, name=name)
        return Candidate(name, model)

    def _show(self, compared: Sequence[Candidate], known: Sequence[Solution]) -> None:
        """Until it is assessed anew, each keeps its curve."""
        self.compared = [
            each if each.solution else replace(each, solution=_among(known, each.model))
            for each in compared
        ]
        self.changed.emit()

    def _receive(self, found: list[Candidate]) -> None:
        latest = {each.name: each for each in found}
        self.compared = [
            latest[old.name] if old.name in latest and latest[old.name].model == old.model else old
            for old in self.compared
        ]
        self.changed.emit()


def _among(known: Sequence[Solution], model: Model) -> Solution | None:
    return next((each for each in known if same_physics(each.model, model)), None)


def _assess(
    named: Sequence[tuple[str, Model]], known: Sequence[Solution], cancelled: Cancel
) -> list[Candidate]:
    def solve(model: Model) -> Solution:
        return _among(known, model) or solve_or_cancel(model, cancelled)

    return [assess(name, model, solve) for name, model in named]
