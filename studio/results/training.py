"""Training a network on the model, and keeping its weights for the next time."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtCore import QObject

from solver.model import Model, Settings, same_physics
from solver.model.methods import METHODS
from solver.solution import Solution
from solver.solving import configured
from studio.document import Document
from studio.results.base import Solving, updates
from studio.results.preload import load_torch_libraries
from studio.worker import Cancel

GENERAL_NETWORK = "network"  # the method that trains on any drawing


def for_training(settings: Settings) -> Settings:
    """Train uses the chosen method if that is a network."""
    return settings if METHODS[settings.method].trains else settings.replace(method=GENERAL_NETWORK)


class Training(Solving):
    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(document, parent)
        self.last: Solution | None = None  # the latest of any model, also of one that was closed

    def fits(self, model: Model) -> bool:
        return same_physics(model, self._document.model, ignoring=["solver"])

    @property
    def resumable(self) -> Solution | None:
        """The last weights for this drawing, unless the settings now ask for another start."""
        wanted = for_training(self._document.model.solver)
        return (
            self.solution
            if self.solution and _start(self.solution.settings) == _start(wanted)
            else None
        )

    def train(self, previous: Solution | None) -> None:
        model = self._document.model
        self._asked = model = configured(model, method=for_training(model.solver).method)
        self.refusal, self.stopped = "", False
        work = partial(_train, model, previous)
        self._worker.submit(work, each=self._receive, failed=partial(self._fail, True))

    def follow(self) -> None:
        """An edit ends the training. Its weights stay, for the next to start from."""
        self._keep(self.solution)
        if self._asked and not self.fits(self._asked):
            self.stop()
            self._asked, self.refusal = None, ""

    def _receive(self, solution: Solution) -> None:
        self.last = solution
        self._keep(solution)
        self.changed.emit()


def _start(settings: Settings) -> tuple[object, ...]:
    """What decides the weights that a network begins with."""
    table = settings.training
    return settings.method, settings.seed, table and (table.layers, table.width, table.weights)


def _train(model: Model, previous: Solution | None, cancelled: Cancel) -> Iterator[Solution]:
    load_torch_libraries()
    yield from updates(model, cancelled, previous)
