"""What the section tells a tool about the mouse and the keys."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QPainter

from studio.canvas.screen import Screen

Keys = dict[int, Callable[[], object]]


@dataclass(frozen=True)
class Pointer:
    screen: Screen
    pixel: complex
    modifiers: Qt.KeyboardModifier

    @property
    def place(self) -> complex:
        return self.screen.place(self.pixel)

    @property
    def shift(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.ShiftModifier)

    @property
    def control(self) -> bool:
        return bool(self.modifiers & Qt.KeyboardModifier.ControlModifier)


class Gestures(QObject):
    """By itself it answers none of them, so that the view only pans and zooms."""

    cursor = Qt.CursorShape.CrossCursor

    def enter(self) -> None:
        pass

    def leave(self) -> None:
        pass

    def cancel(self) -> None:
        """Give up the gesture in progress."""

    def take_back(self) -> bool:
        """Undo a part of the gesture in progress. False if there is none."""
        return False

    def hover(self, pointer: Pointer | None) -> None:
        pass

    def press(self, pointer: Pointer) -> None:
        pass

    def drag(self, pointer: Pointer) -> bool:
        """False leaves the drag to the view, which pans."""
        return False

    def release(self, pointer: Pointer, dragged: bool) -> None:
        pass

    def double_click(self, pointer: Pointer) -> bool:
        """False makes it another press."""
        return False

    def right_click(self, pointer: Pointer) -> None:
        pass

    def bindings(self) -> Keys:
        return {}

    def paint(self, painter: QPainter, screen: Screen) -> None:
        pass
