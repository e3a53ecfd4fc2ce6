"""A copy of unsaved work that outlives a crash."""

import json
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from solver.errors import InputError
from solver.files import write_text
from solver.model import Model, dumps, loads
from studio import storage
from studio.document import Document
from studio.worker import Worker

DELAY = 3000  # milliseconds from an edit to its copy


@dataclass(frozen=True)
class Orphan:
    """Work left by a window that is no longer running."""

    model: Model
    path: Path | None  # the model's own file, if it had one
    stored: str  # what that file held when the work began from it
    copy: Path
    lock: QLockFile  # held, so that no other window offers it too


class Recovery(QObject):
    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._worker = document, Worker(self)
        self._copy = storage.home() / "recovery" / f"{uuid.uuid4().hex}.json"
        self._lock = _lock_of(self._copy)
        self._timer = QTimer(self, singleShot=True, interval=DELAY)
        self._timer.timeout.connect(self.write)
        document.changed.connect(self._schedule)
        document.history.cleanChanged.connect(self._schedule)

    def _schedule(self) -> None:
        # Never put off, or steady work would never be copied.
        if not (self._document.previewing or self._timer.isActive()):
            self._timer.start()

    def write(self, replaces: Orphan | None = None) -> None:
        """Bring the copy up to date, in the background."""
        model, path, copy = self._document.committed, self._document.path, self._copy
        modified, stored = self._document.modified, self._document.stored

        def work(_: object) -> None:
            if not modified:
                copy.unlink(missing_ok=True)
                return
            storage.folder("recovery")
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            text = dumps(model, path.parent if path else None)
            write_text(
                copy, json.dumps({"path": path and str(path), "text": text, "stored": stored})
            )
            if replaces:
                replaces.copy.unlink(missing_ok=True)

        self._worker.submit(work, interrupt=False, failed=self._failed)

    def _failed(self, error: Exception) -> None:
        if not isinstance(error, OSError):
            raise error
        self._document.noted.emit(f"No recovery copy can be kept ({error.strerror}). Save often.")

    def discard(self) -> None:
        """For a window that closes in good order, once its workers have ended."""
        self._timer.stop()
        if self._lock.isLocked():
            self._copy.unlink(missing_ok=True)
            self._lock.unlock()


def orphans() -> Iterator[Orphan]:
    """The newest first."""
    copies = (storage.home() / "recovery").glob("[!.]*.json")
    for copy in sorted(copies, key=lambda copy: -copy.stat().st_mtime):
        lock = _lock_of(copy)
        if lock.tryLock(0):
            try:
                kept = json.loads(copy.read_text("utf-8"))
                path = Path(kept["path"]) if kept["path"] else None
                yield Orphan(loads(kept["text"], path), path, kept.get("stored", ""), copy, lock)
            except (OSError, ValueError, KeyError, InputError):
                continue


def _lock_of(copy: Path) -> QLockFile:
    lock = QLockFile(str(copy.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has died
    return lock
