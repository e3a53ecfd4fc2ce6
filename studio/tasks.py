"""Long jobs that the user has asked for, which the status bar names and Stop ends."""

from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio import dialogs
from studio.worker import Work, Worker


class Tasks(QObject):
    changed = Signal()

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._titles: dict[Worker, str] = {}
        self._spare: list[Worker] = []

    @property
    def titles(self) -> list[str]:
        return [title for worker, title in self._titles.items() if worker.busy]

    def worker(self, title: str) -> Worker:
        """A worker for a kind of job of which only the latest matters."""
        worker = Worker(self)
        worker.changed.connect(self.changed)
        self._titles[worker] = title
        return worker

    def run(self, title: str, work: Work, **receivers: Any) -> None:
        """Start a job beside any others; see `Job`. Wrong input shows a dialog."""
        worker = next((worker for worker in self._spare if not worker.busy), None)
        if worker is None:
            self._spare.append(worker := self.worker(title))
        self._titles[worker] = title
        failed = partial(dialogs.explain, self._window, f"{title} failed")
        worker.submit(work, failed=failed, **receivers)

    def stop(self) -> None:
        for worker in self._titles:
            worker.cancel()
