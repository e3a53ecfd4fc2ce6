"""The planes on which the window shows Coulomb stress. They are no part of the model."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from solver.editing.outlines import relief_of
from solver.editing.rake import receiver_like
from solver.physics.coulomb import FRICTION, Receiver
from solver.quantities import QUANTITIES
from solver.solution import Solution
from studio.document import Document


class ReceiverChoice(QObject):
    """Until it is given angles of its own, the receiver is like the first fault."""

    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.value = Receiver(90, 180)
        self._own = False
        self._users: set[QObject] = set()  # the plots that show Coulomb stress
        document.opened.connect(self._start)
        document.changed.connect(self._follow)

    @property
    def used(self) -> bool:
        return bool(self._users)

    def note(self, plot: QObject, quantity: str) -> None:
        """Learn what a plot shows."""
        needed = quantity in QUANTITIES and QUANTITIES[quantity].needs_receiver
        if needed != (plot in self._users):
            self._users ^= {plot}
            self._follow()
            self.changed.emit()

    def applied(self, solution: Solution) -> Solution:
        """With the receiver, while a plot shows Coulomb stress."""
        return replace(solution, receiver=self.value) if self.used else solution

    def set(self, key: str, value: float) -> None:
        """Raises InputError for a value that no receiver has."""
        changed = replace(self.value, **{key: value})
        self._own |= key != "friction"
        self._take(changed)

    def copy_fault(self, index: int) -> None:
        self._own = True
        self._copy(index)

    def _start(self) -> None:
        self._own = False
        self._take(replace(self.value, friction=FRICTION))
        self._follow()

    def _follow(self) -> None:
        if self.used and not self._own:
            self._copy(0)

    def _copy(self, index: int) -> None:
        model = self._document.model
        if index < len(model.faults) and len(model.faults[index].points) > 1:
            like = receiver_like(model.faults[index], relief_of(model.ground))
            self._take(replace(like, friction=self.value.friction))

    def _take(self, receiver: Receiver) -> None:
        if receiver != self.value:
            self.value = receiver
            self.changed.emit()
