"""Using the window as a person does. Places on the section are complex, in the model's lengths."""

import time
from contextlib import contextmanager

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QFileDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QToolBar,
)

import resources
from studio import application
from studio.window import MainWindow
from studio.worker import Worker

LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier
SHIFT, CONTROL = Qt.KeyboardModifier.ShiftModifier, Qt.KeyboardModifier.ControlModifier


@contextmanager
def own_window(width, height, prepare=lambda: None):
    """The application and its window, for a script that runs outside pytest."""
    collector = application.prepare(QApplication([]))
    prepare()
    window = MainWindow()
    window.resize(width, height)
    window.show()
    try:
        yield window
    finally:
        window.document.history.setClean()
        window.close()
        collector.timer.stop()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        if condition():
            return
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.002)


def settle(window):
    """Wait until all background work has ended."""
    for _ in range(2):
        wait_until(lambda: not any(worker.busy for worker in window.findChildren(Worker)))


def load(window, model):
    """Open a model, or an example by its key, and wait for it to be solved."""
    window.document.history.setClean()
    if isinstance(model, str):
        window.files.open(resources.example(model))
    else:
        window.document.open(model)
    settle(window)


def at(window, z):
    """The pixel of the section's viewport at a place."""
    view = window.section
    pixel = view.frame.pixel(complex(z))
    return view.mapFromScene(view.box.mapToScene(QPointF(pixel.real, pixel.imag)))


def hover(window, z):
    QTest.mouseMove(window.section.viewport(), at(window, z))


def click(window, z, button=LEFT, keys=PLAIN):
    hover(window, z)
    QTest.mouseClick(window.section.viewport(), button, keys, at(window, z))


def double_click(window, z):
    click(window, z)
    QTest.mouseDClick(window.section.viewport(), LEFT, PLAIN, at(window, z))
    QTest.mouseRelease(window.section.viewport(), LEFT, PLAIN, at(window, z))


def hold(window, *path, button=LEFT, keys=PLAIN):
    """Press, and move along a path."""
    viewport, pixels = window.section.viewport(), [at(window, z) for z in path]
    QTest.mouseMove(viewport, pixels[0])
    QTest.mousePress(viewport, button, keys, pixels[0])
    for pixel in pixels[1:]:
        move(viewport, pixel, button, keys)
    return pixels[-1]


def move(widget, pixel, button=LEFT, keys=PLAIN):
    """A move with a button down. QTest's own cannot carry a key."""
    place, far = QPointF(pixel), QPointF(widget.mapToGlobal(pixel))
    event = QMouseEvent(QEvent.Type.MouseMove, place, far, Qt.MouseButton.NoButton, button, keys)
    QApplication.sendEvent(widget, event)


def let_go(window, pixel, button=LEFT, keys=PLAIN):
    QTest.mouseRelease(window.section.viewport(), button, keys, pixel)


def drag(window, *path, button=LEFT, keys=PLAIN):
    if len(path) == 2:
        path = np.linspace(*path, 6)
    let_go(window, hold(window, *path, button=button, keys=keys), button, keys)


def press(window, keys):
    """Keys such as "Ctrl+Z", sent to whatever has the focus."""
    if QApplication.activeWindow() is not window:  # a window manager would see to this
        window.activateWindow()
        wait_until(window.isActiveWindow)
    QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(keys))


def type_into(editor, text):
    editor.setFocus()
    editor.selectAll()
    QTest.keyClicks(editor, text) if text else QTest.keyClick(editor, Qt.Key.Key_Backspace)
    QTest.keyClick(editor, Qt.Key.Key_Return)


def type_cell(table, row, column, text):
    table.setFocus()
    table.setCurrentIndex(table.model().index(row, column))
    QTest.keyClick(table, Qt.Key.Key_F2)
    type_into(QApplication.focusWidget(), text)
    QApplication.processEvents()


def tick(box):
    QTest.mouseClick(box, LEFT, pos=QPoint(7, box.height() // 2))


def modulus_at(window, *places):
    settle(window)
    section = window.workspace.sketcher.section
    return section.modulus(section.frame.scaled(np.array(places, complex))).tolist()


def choose(box, text):
    """Pick an entry of a combo box from its list."""
    box.showPopup()
    box.view().setCurrentIndex(box.model().index(box.findText(text), 0))
    assert box.view().currentIndex().isValid(), text
    QTest.keyClick(box.view(), Qt.Key.Key_Return)
    QApplication.processEvents()
    box.window().activateWindow()
    QApplication.processEvents()


def push(window, text):
    """Click a button of the tool bar."""
    buttons = window.findChild(QToolBar).findChildren(QAbstractButton)
    (button,) = (button for button in buttons if button.text() == text)
    assert button.isEnabled() and button.isVisible(), text
    QTest.mouseClick(button, LEFT)


def draw_fault(window, *path):
    push(window, "Fault")
    for z in path[:-1]:
        click(window, z)
    double_click(window, path[-1])
    settle(window)


def pick(menu, *titles):
    """Trigger a command of a menu, or of its submenus, by the beginnings of their titles."""
    for title in titles:
        menu.aboutToShow.emit()
        action = next(a for a in menu.actions() if a.text().replace("&", "").startswith(title))
        assert action.isEnabled(), title
        menu = QMenu.menuInAction(action)
    action.trigger()


class Answers:
    """Replies to the next dialogs: the text of a button, a path, or a function of the dialog."""

    def __init__(self):
        self.waiting, self.seen, self.unexpected = [], [], []
        self.timer = QTimer(interval=5)
        self.timer.timeout.connect(self._look)
        self.timer.start()

    def __call__(self, *replies):
        self.waiting += replies

    def _look(self):
        dialog = QApplication.activeModalWidget()
        if dialog is None or not self.waiting and not isinstance(dialog, QMessageBox | QFileDialog):
            return
        self.seen.append(dialog.text() if isinstance(dialog, QMessageBox) else dialog.windowTitle())
        try:
            dialog.activateWindow()
            QApplication.processEvents()
            self._reply(dialog, self.waiting.pop(0))
        except Exception as error:
            self.unexpected.append((self.seen[-1], error))
            dialog.reject()

    @staticmethod
    def _reply(dialog, reply):
        if callable(reply):
            reply(dialog)
        elif isinstance(reply, str):
            buttons = dialog.findChildren(QAbstractButton)
            QTest.mouseClick(next(b for b in buttons if b.text().replace("&", "") == reply), LEFT)
        else:
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
            dialog.accept()
