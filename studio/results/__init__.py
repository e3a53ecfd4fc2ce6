"""The answers to the open model: the preview, the network's, their check, and which is shown."""

from PySide6.QtCore import QObject, Signal

from solver.solution import Solution
from solver.verification import Verification
from studio.document import Document
from studio.results.base import Solving
from studio.results.preview import Preview
from studio.results.training import Training
from studio.results.verifier import Verifier
from studio.tasks import Tasks


class Results(QObject):
    changed = Signal()  # the solution, whether it is current, or anything to compare it with

    def __init__(self, document: Document, tasks: Tasks) -> None:
        super().__init__(document)
        self._document = document
        self.preview, self.training = Preview(document, self), Training(document, self)
        self.verifier = Verifier(self, idle=lambda: not (self.solving or tasks.titles))
        self._chosen: Solving = self.preview  # by the user's last command
        for part in (self.preview, self.training, self.verifier):
            part.changed.connect(self._announce)
        document.opened.connect(self._forget)
        document.rock_changed.connect(self._forget)
        document.changed.connect(self._follow)

    @property
    def shown(self) -> Solving:
        """The network's answer stays in front until the preview follows an edit."""
        training = self.training
        behind = self.preview.live or self.preview.current or not training.solution
        return self.preview if behind and not training.current else self._chosen

    @property
    def solution(self) -> Solution | None:
        """The one that is shown, which may be stale."""
        return self.shown.solution

    @property
    def current(self) -> Solution | None:
        """The one that is shown, if it is that of the model as it stands."""
        return self.shown.current

    @property
    def stale(self) -> bool:
        return self.solution is not None and self.current is None

    @property
    def solving(self) -> bool:
        return self.preview.running or self.training.running

    @property
    def following(self) -> bool:
        return self.preview.following

    @property
    def outdated(self) -> bool:
        """Whether to mark the solution as stale, which it is not while it follows a drag."""
        return self.stale and not self.following

    @property
    def beneath(self) -> Solution | None:
        """The preview, while the network's answer is shown over it."""
        return self.preview.current if self.training.current is self.solution else None

    @property
    def verification(self) -> Verification | None:
        """The check to draw: one that the user asked for, or one that shows a fault."""
        check = self.verifier.outcome
        alarming = check and check.other.converged and not check.agrees
        return check if self.verifier.asked or alarming else None

    def set_live(self, live: bool) -> None:
        self.preview.live = live
        self._follow()

    def solve(self) -> None:
        self.show(self.preview)
        self.preview.solve()

    def show(self, part: Solving) -> None:
        """Bring the preview or the trained answer to the front, which ends any training."""
        self.training.stop()
        self._chosen = part
        self._announce()

    def train(self, previous: Solution | None) -> None:
        self._chosen = self.training
        self.verifier.stop()
        if not (self.preview.current or self.preview.running):
            self.preview.solve(asked=False)
        self.training.train(previous)
        self._announce()

    def stop(self) -> None:
        for part in (self.preview, self.training, self.verifier):
            part.stop()

    def _forget(self) -> None:
        self.preview.forget()
        self.training.forget()

    def _follow(self) -> None:
        self.training.follow()
        self.preview.follow()
        self._announce()

    def _announce(self) -> None:
        self.verifier.follow(None if self._document.previewing else self.current)
        self.changed.emit()
