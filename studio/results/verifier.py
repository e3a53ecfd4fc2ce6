"""Checking a solution by a second method, when asked and whenever the window is idle."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from solver.errors import InputError
from solver.solution import Solution
from solver.verification import Verification, verify
from studio.results.base import cause_of
from studio.worker import Worker

IDLE = 700  # milliseconds without an edit or a job, after which the window counts as idle


class Verifier(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, idle: Callable[[], bool]) -> None:
        super().__init__(parent)
        self._worker, self._idle = Worker(self), idle
        self.automatic = True
        self.asked = False  # the user has asked for the check of this solution
        self.outcome: Verification | None = None
        self.refusal = ""  # why the other method gave no answer
        self._solution: Solution | None = None
        self._timer = QTimer(self, singleShot=True, interval=IDLE)
        self._timer.timeout.connect(self._begin_if_idle)
        self._worker.changed.connect(self.changed)

    @property
    def running(self) -> bool:
        return self._worker.pending

    def follow(self, solution: Solution | None) -> None:
        """Turn to the solution that is shown, and give up at once the check of any other."""
        if (solution and solution.progress) is not (self._solution and self._solution.progress):
            self.stop()
            self.outcome, self.refusal = None, ""
            if solution:
                self._timer.start()
        self._solution = solution

    def set_automatic(self, automatic: bool) -> None:
        self.automatic = automatic
        self._timer.start()

    def put_off(self) -> None:
        """Leave the processor to the user, until the window is idle again."""
        if self._solution and not (self.asked or self.outcome or self.refusal):
            self._worker.drop()
            self._timer.start()

    def ask(self) -> None:
        self.asked = True
        self._begin()
        self.changed.emit()

    def stop(self) -> None:
        self._timer.stop()
        self._worker.drop()
        self.asked = False

    def _begin_if_idle(self) -> None:
        if not (self.automatic and self._solution and self._solution.converged):
            return
        if self._idle():
            self._begin()
        else:
            self._timer.start()

    def _begin(self) -> None:
        if solution := self._solution:
            work = partial(verify, solution)
            self._worker.submit(
                work, subject=solution.progress, done=self._receive, failed=self._fail
            )

    def _receive(self, outcome: Verification) -> None:
        self.outcome = outcome

    def _fail(self, error: Exception) -> None:
        self.refusal = cause_of(error)
        # A check that nobody asked for must open no dialog.
        if self.asked and not isinstance(error, InputError):
            raise error
