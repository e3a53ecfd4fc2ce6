"""Long jobs that the user has asked for, with a progress bar and Stop."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from studio import dialogs, theme
from studio.widgets import ElidedLabel
from studio.worker import Job, Work, Worker


class Tasks(QWidget):
    """It sits in the status bar, and shows only while something runs."""

    changed = Signal()

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._workers: list[Worker] = []
        self._running: dict[Job, str] = {}
        self._label = ElidedLabel()
        bar = QProgressBar(self)
        bar.setRange(0, 0)
        bar.setFixedSize(90, 12)
        stop = QToolButton(self)
        stop.setAutoRaise(True)
        stop.setToolTip("Stop")
        stop.clicked.connect(self.stop)
        theme.set_icon(stop, "mdi6.close")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self._label, bar, stop):
            row.addWidget(widget)
        self.hide()

    @property
    def titles(self) -> list[str]:
        return list(self._running.values())

    def run(
        self, title: str, work: Work, *, ended: Callable[[], object] | None = None, **receivers: Any
    ) -> Job:
        """Start a job beside any others; see `Job`. By default, wrong input shows a dialog."""
        worker = next((worker for worker in self._workers if not worker.busy), None)
        if worker is None:
            self._workers.append(worker := Worker(self))
        if not receivers.get("failed"):
            receivers["failed"] = partial(dialogs.explain, self.window(), f"{title} failed")

        def end() -> None:
            del self._running[job]
            self._show()
            if ended:
                ended()

        job = worker.submit(work, ended=end, **receivers)
        self._running[job] = title
        self._show()
        return job

    def stop(self) -> None:
        for job in self._running:
            job.cancel()

    def _show(self) -> None:
        self._label.setText(", ".join(self.titles) + "…")
        self.setVisible(bool(self._running))
        self.changed.emit()
