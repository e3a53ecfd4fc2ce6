"""Running a fit in the background, and knowing whether its result still belongs to the model."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from solver.errors import InputError
from solver.model import Fit, Model, same_physics
from studio.document import Document
from studio.tasks import Tasks
from studio.worker import Cancel

if TYPE_CHECKING:
    from solver.fitting import FitResult, MisfitMap, Step


class Fitter(QObject):
    changed = Signal()

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(tasks)
        self._document, self._worker = document, tasks.worker("Fitting")
        self.result: FitResult | None = None  # the latest, which may be stale
        self.misfit: MisfitMap | None = None  # of that result, once it has been mapped
        self.status = ""  # the progress of a fit, or why the last gave no result
        self.refused = False
        self._worker.changed.connect(self.changed)
        self._asked = self._document.model
        self._document.opened.connect(self._forget)
        self._document.links_changed.connect(self._forget)
        self._document.changed.connect(self._follow)

    @property
    def running(self) -> bool:
        return self._worker.pending

    @property
    def current(self) -> "FitResult | None":
        """The result, if the model is still the fitted one."""
        model = self._document.committed
        if self.result and _alike(self.result.model, model):
            return replace(self.result, model=model)
        return None

    def set_table(self, table: Fit, text: str) -> None:
        """Change the model's [fit] table, as one undo step."""
        model = self._document.committed
        self._document.edit(model.replace(fit=None if table == Fit() else table), text)

    def start(self, table: Fit | None = None) -> None:
        """Fit the model, with another [fit] table if one is given."""
        self.stop()
        self._asked = model = self._document.committed
        self.status, self.refused = "Starting", False
        work = partial(_fit, model.replace(fit=table) if table else model)
        self._worker.submit(work, each=self._advance, done=self._apply, failed=self._fail)
        self.changed.emit()

    def stop(self) -> None:
        self._worker.drop()

    def _forget(self) -> None:
        self.stop()
        self.result, self.status, self.refused = None, "", False

    def _follow(self) -> None:
        model, asked = self._document.committed, self._asked
        if not (_alike(asked, model) and asked.fit == model.fit):
            interrupted = self.running and bool(self.status)
            self.stop()
            self.status = "The fit was stopped, because the model changed." if interrupted else ""
            self._asked, self.refused = model, interrupted
        self.changed.emit()

    def _advance(self, step: "Step") -> None:
        self.status = f"{step.stage}, χ² = {step.chi2:.5g}" if step.chi2 >= 0 else step.stage
        self.changed.emit()

    def _apply(self, step: "Step") -> None:
        assert step.result
        self.result, self.status, fitted = step.result, "", step.result.model
        self.misfit = None
        model = self._document.committed  # its names may have changed meanwhile
        pairs = zip(model.faults, fitted.faults, strict=True)
        faults = tuple(new.replace(name=old.name) for old, new in pairs)
        taken = {key: getattr(fitted, key) for key in ("boundaries", "materials", "fit", "outcome")}
        self._document.edit(model.replace(faults=faults, **taken), "Fit")

    def _fail(self, error: Exception) -> None:
        if not isinstance(error, InputError):
            raise error
        self.status, self.refused = error.problems[0].message, True


def _fit(model: Model, cancelled: Cancel) -> Iterator["Step"]:
    from solver.fitting import steps

    yield from steps(model, cancelled=cancelled)


def _alike(one: Model, other: Model) -> bool:
    """Whether two models have one misfit. Saving may move a data file, and keeps its name."""
    ours, theirs = (
        [
            {**dict(d), "name": "", "strike": None, "file": d.file.name, "exclude": set(d.exclude)}
            for d in model.observations
        ]
        for model in (one, other)
    )
    return ours == theirs and same_physics(one, other)
