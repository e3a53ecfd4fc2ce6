"""What belongs to the process rather than to the window."""

import gc
import signal
import sys
import traceback
from functools import partial
from pathlib import Path
from types import TracebackType

from pydantic import ValidationError
from pyqtgraph.util.garbage_collector import GarbageCollector
from PySide6.QtCore import QLocale, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

import resources
from solver import __version__
from solver.errors import InputError
from solver.model.reading import explain
from studio import NAME, dialogs, storage, theme
from studio.window import MainWindow


class Collector(GarbageCollector):
    """Collects on the GUI thread only, since Qt's objects must not be freed from a worker's."""

    _modules = 0

    def check(self) -> None:
        if len(sys.modules) > self._modules + 50:
            self._modules = len(sys.modules)
            gc.freeze()  # looking through a library such as PyTorch would stop the window
        super().check()


def prepare(application: QApplication) -> Collector:
    """Set up the process. Keep the collector for as long as any worker runs."""
    application.setApplicationName(NAME)
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("crust-studio")
    application.setWindowIcon(QIcon(str(resources.ICON)))
    QLocale.setDefault(QLocale.c())  # numbers are typed as in the model file
    theme.apply(str(storage.settings().value("theme", "System")))
    # A repaint gives up the interpreter's lock hundreds of times, and each time would wait 5 ms
    # for a busy worker to give it back.
    sys.setswitchinterval(2e-4)
    return Collector(interval=1.0)


def run(application: QApplication, path: Path | None) -> int:
    collector = prepare(application)
    window = MainWindow()
    sys.excepthook = partial(report, window)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.show()
    application.processEvents()  # the window is on the screen before any model is read
    QTimer.singleShot(0, window, partial(window.files.start, path))
    status = application.exec()
    collector.timer.stop()
    return status


def report(
    window: MainWindow, kind: type[BaseException], error: BaseException, trace: TracebackType | None
) -> None:
    """Show an unexpected exception. The model stays open, and a copy of it is put by."""
    if isinstance(error, InputError | ValidationError):  # an edit that goes past a limit of size
        cause = error if isinstance(error, InputError) else InputError(*explain(error))
        title, text, details = "That cannot be done", str(cause), ""
    else:
        title = "Something went wrong"
        text = f"{kind.__name__}: {error}\n\nYour model is unharmed, and can still be saved."
        details = "".join(traceback.format_exception(kind, error, trace))
    sys.__excepthook__(kind, error, trace)
    if window.property("reporting"):  # a fault in painting comes again with every repaint
        return
    window.setProperty("reporting", True)

    def show() -> None:
        try:
            window.section.tool.cancel()
            window.workspace.recovery.write()
        finally:
            dialogs.tell(window, title, text, details)
            window.setProperty("reporting", False)

    QTimer.singleShot(0, window, show)
