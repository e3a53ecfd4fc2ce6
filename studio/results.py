"""Solving the open model as it changes, and knowing whether the answer still fits it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from solver.errors import InputError
from solver.model import Model, same_physics
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import rounds
from studio.document import Document
from studio.preload import load_torch_libraries
from studio.worker import Cancel, Worker

if TYPE_CHECKING:
    from solver.verification import Verification

Record = tuple[int, dict[str, float]]  # a step, and its loss terms


class Results(QObject):
    changed = Signal()  # the solution, whether it is current, or anything to compare it with
    refused = Signal(object)  # the InputError of a solve that the user asked for

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._worker = document, Worker(self)
        self.live = True
        self.solution: Solution | None = None  # the latest, which may be stale
        self.trained: Solution | None = None  # the paper network's latest, of any model
        self.history: list[Record] = []
        self.preview: Solution | None = None  # the instant answer, beside one that is trained
        self.pins: list[tuple[str, Solution]] = []
        self.refusal = ""  # why the model as it stands was not solved
        self.stopped = False
        self._verification: tuple[Any, Verification] | None = None
        self._factorised: Solution | None = None  # the last that was solved to the end
        self._asked: Model | None = None  # the newest model that was sent to be solved
        self._quick = False  # that model was a step of a drag
        self._worker.changed.connect(self.changed)
        document.opened.connect(self._start)
        document.outdated.connect(self._forget)
        document.changed.connect(self._follow)

    @property
    def current(self) -> Solution | None:
        """The solution, if it is that of the model as it stands."""
        model = self._document.model
        return self.solution if self.solution and self.solution.model is model else None

    @property
    def stale(self) -> bool:
        return self.solution is not None and self.current is None

    @property
    def solving(self) -> bool:
        return self._worker.pending

    @property
    def following(self) -> bool:
        """Whether the solution is at most a moment behind a fault that is being dragged."""
        return (
            self._document.previewing and self._asked is self._document.model and not self.refusal
        )

    @property
    def verification(self) -> "Verification | None":
        field, verification = self._verification or (None, None)
        return verification if self.current and self.current.progress.field is field else None

    def verified(self, solution: Solution, verification: "Verification") -> None:
        self._verification = solution.progress.field, verification
        self.changed.emit()

    def pin(self, label: str, solution: Solution) -> None:
        if solution.model.units == self._document.model.units:
            self.pins = [*(pin for pin in self.pins if pin[0] != label), (label, solution)]
            self.changed.emit()

    def clear_pins(self) -> None:
        self.pins = []
        self.changed.emit()

    def set_live(self, live: bool) -> None:
        self.live = live
        self._follow()

    def solve(self, previous: Solution | None = None, asked: bool = True) -> None:
        """Solve the model as it stands. The paper's network may start from `previous`."""
        model = self._document.model
        self.refusal = ""
        base = None if asked else self._base(model)
        self._submit(partial(_solve, model, previous, base), asked, interrupt=True)
        self.changed.emit()

    def stop(self) -> None:
        if self.solving:
            self.stopped = True
            self._worker.cancel()

    def _start(self) -> None:
        self.pins = []
        self._forget()

    def _forget(self) -> None:
        self._worker.drop()
        self.solution = self._factorised = self._asked = self._verification = None
        self.history, self.refusal = [], ""
        self.stopped = self._quick = False

    def _follow(self) -> None:
        """The newest edit wins."""
        model, dragging = self._document.model, self._document.previewing
        if self.solution and self.solution.model.units != model.units:
            self.pins, self.solution = [], None
        self.solution = self.solution and self._adopted(self.solution)
        live = self.live and not METHODS[model.solver.method].trains
        if dragging:
            if live and (base := self._base(model)):
                self._submit(partial(_respond, model, base), False, interrupt=not self._quick)
                self._quick = True
        elif self._quick or not (self._asked and same_physics(self._asked, model)):
            self._asked, self.refusal, self._quick = None, "", False
            if self._factorised and same_physics(self._factorised.model, model):
                self._worker.drop()
                self.solution, self._asked = self._adopted(self._factorised), model
            elif live:
                self.solve(asked=False)
            else:
                self._worker.cancel()
        self.changed.emit()

    def _base(self, model: Model) -> Solution | None:
        """A solution in the same rock, whose factorisation serves other faults."""
        base = self._factorised
        return base if base and same_physics(base.model, model, ignoring=["faults"]) else None

    def _adopted(self, solution: Solution) -> Solution:
        """The solution under the model's present names and data, if nothing else has changed."""
        model = self._document.model
        if solution.model is model or not same_physics(solution.model, model):
            return solution
        return replace(solution, section=replace(solution.section, model=model))

    def _submit(self, work: Any, asked: bool, interrupt: bool) -> None:
        self._asked, self.stopped = self._document.model, False
        failed = partial(self._fail, asked)
        self._worker.submit(
            work, interrupt=interrupt, each=self._receive, done=self._finish, failed=failed
        )

    def _receive(self, update: "Update") -> None:
        solution, records, trial = update
        solution = self._adopted(solution)
        if solution.model.units != self._document.model.units:
            return
        self.refusal = ""
        if records:
            kept = self.history if self.history and records[0][0] > self.history[-1][0] else []
            self.history = kept + records
        if METHODS[solution.method].trains:
            self.trained = solution
        shown = self.current
        # Keep a good answer on the screen while a new solve goes through its rough first rounds.
        if not shown or (
            solution.model is shown.model
            and (not trial or solution.error_estimate <= shown.error_estimate)
        ):
            self.solution = solution
        self.changed.emit()

    def _finish(self, update: "Update | None") -> None:
        if update and not self._quick:
            self.solution = self._factorised = self._adopted(update[0])

    def _fail(self, asked: bool, error: Exception) -> None:
        self.refusal = error.problems[0].message if isinstance(error, InputError) else repr(error)
        if not isinstance(error, InputError):
            raise error
        if asked:
            self.refused.emit(error)


# A solution, the steps since the last update, and whether a better answer may be on the screen.
Update = tuple[Solution, list[Record], bool]
_PERIOD = 0.04  # seconds between updates


def _solve(
    model: Model, previous: Solution | None, base: Solution | None, cancelled: Cancel
) -> Iterator[Update]:
    if not model.faults:
        raise InputError("The model has no fault.")
    if METHODS[model.solver.method].trains:
        load_torch_libraries()
    if base and (quick := base.with_faults(model.faults)):
        yield quick, [], True
    records: list[Record] = []
    sent, solution = perf_counter(), None
    for solution in rounds(model, cancelled=cancelled, previous=previous):
        records.append((solution.progress.step, dict(solution.progress.losses)))
        if perf_counter() - sent > _PERIOD:
            yield solution, records, not METHODS[solution.method].trains
            records, sent = [], perf_counter()
    if solution:
        yield solution, records, not METHODS[solution.method].trains


def _respond(model: Model, base: Solution, cancelled: Cancel) -> Iterator[Update]:
    """A step of a drag. A method without a factorisation gives its first round."""
    solution = base.with_faults(model.faults) or next(rounds(model, cancelled=cancelled), None)
    if solution:
        yield solution, [], False
