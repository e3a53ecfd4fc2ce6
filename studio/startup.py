"""Starting Qt, which would otherwise abort with no word of what to do."""

import os
import sys
from typing import TYPE_CHECKING, NoReturn

from studio import NAME
from studio.system_libraries import advice, missing_packages

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication


def start_qt() -> "QApplication":
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        _stop(str(error))

    def show(kind: QtMsgType, _: object, text: str) -> None:
        if kind == QtMsgType.QtFatalMsg:
            _stop("Qt found no way to show a window.")
        print(text, file=sys.stderr)

    qInstallMessageHandler(show)
    application = QApplication(sys.argv[:1])
    qInstallMessageHandler(None)
    return application


def _stop(cause: str) -> NoReturn:
    """Libraries are looked for only now, since a Qt that starts may have brought its own."""
    lines = [f"{NAME} cannot start. {cause}"]
    if sys.platform == "linux":
        if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            lines.append("There is no display. Without one, use: python -m solver")
        if packages := missing_packages(x11=True):
            lines.append(advice(packages))
    print(*lines, sep="\n", file=sys.stderr, flush=True)
    os._exit(1)  # Qt would abort as soon as its handler returned
