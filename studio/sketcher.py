"""The regions and the problems of the drawing, kept up to date in the background."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from solver.editing import keep_materials
from solver.errors import InputError, Problem
from solver.geometry import Section, build, sketch
from solver.model import Model
from studio.document import Document
from studio.worker import Cancel, Worker


class Sketcher(QObject):
    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._worker = document, Worker(self, rest=0.04)
        self.section: Section | None = None  # it may be a moment behind the model
        self.problems: tuple[Problem, ...] = ()
        document.opened.connect(self._forget)
        document.changed.connect(self._update)

    def _forget(self) -> None:
        self._worker.drop()
        self.section, self.problems = None, ()
        self.changed.emit()

    def _update(self) -> None:
        work = partial(_sketch, self._document.committed, self._document.model)
        self._worker.submit(work, interrupt=False, done=self._receive)

    def _receive(self, result: tuple[Section | None, tuple[Problem, ...]]) -> None:
        self.section, self.problems = result
        self.changed.emit()


def _sketch(before: Model, model: Model, _: Cancel) -> tuple[Section | None, tuple[Problem, ...]]:
    model = keep_materials(before, model)  # as it will be once a drag ends
    try:
        return build(model), ()
    except InputError as error:
        return sketch(model), error.problems
