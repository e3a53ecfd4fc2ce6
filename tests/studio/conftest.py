import gc

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, QThread
from PySide6.QtWidgets import QApplication

from studio import storage, theme
from studio.window import MainWindow
from tests.studio.driving import Answers, settle


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads or writes the real user's settings or recovery files."""
    monkeypatch.setenv("CRUST_STUDIO_HOME", str(tmp_path / "studio-home"))
    storage.settings().setValue("verify", False)  # or each test would wait for finite elements
    return tmp_path / "studio-home"


@pytest.fixture
def answers(qapp):
    """Replies to modal dialogs, through their real buttons. One without a reply fails the test."""
    answers = Answers()
    yield answers
    answers.timer.stop()
    assert not answers.unexpected
    assert not answers.waiting, "a dialog that the test expected did not appear"


@pytest.fixture
def open_window(qapp, private_home, answers):
    """Makes windows, and fails the test if closing them leaves a thread or a window behind."""
    windows = []
    gc.disable()  # as in the app: the collector must not run in a worker
    if theme.notifier().choice != "Light":
        theme.apply("Light")

    def make():
        windows.append(window := MainWindow())
        window.resize(1280, 720)
        window.show()
        window.activateWindow()
        settle(window)
        window.section.fit(window.document.model)
        return window

    yield make
    for window in windows:
        window.document.history.setClean()
        assert window.close()
        running = [thread for thread in window.findChildren(QThread) if thread.isRunning()]
        assert not running
        window.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]
    gc.collect(0)
    gc.enable()


@pytest.fixture
def window(open_window):
    return open_window()
