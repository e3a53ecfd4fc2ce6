"""What a tool is given, and what it may do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QWidget

from solver.editing import Ref
from studio.canvas.picking import Snapping
from studio.canvas.screen import Screen
from studio.document import Document

if TYPE_CHECKING:
    from studio.canvas.view import SectionView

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


@dataclass(frozen=True)
class Bench:
    """What the tools work on."""

    document: Document
    view: "SectionView"
    snapping: Snapping


class Tool(QObject):
    finished = Signal()  # its work is done, and Select may take over

    title = icon = shortcut = hint = ""
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench.view)
        self.document, self.view, self.snapping = bench.document, bench.view, bench.snapping
        self.options: QWidget | None = None  # shown under Properties while the tool is in use
        self.pointer: Pointer | None = None  # where the cursor hovers

    def present_hint(self) -> str:
        return self.hint

    def enter(self) -> None:
        pass

    def leave(self) -> None:
        self.pointer = None
        self.cancel()

    def cancel(self) -> None:
        """Give up the gesture in progress."""
        self.document.preview(None)

    def take_back(self) -> bool:
        """Undo a part of the gesture in progress. False if there is none."""
        return False

    def hover(self, pointer: Pointer | None) -> None:
        self.pointer = pointer
        self.view.redraw()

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
        self.finished.emit()

    def bindings(self) -> Keys:
        return {Qt.Key.Key_Escape: self.finished.emit}

    def paint(self, painter: QPainter, screen: Screen) -> None:
        pass

    def snap(
        self, pointer: Pointer, targets: Sequence[Ref], neighbours: Sequence[complex] = ()
    ) -> tuple[complex, bool]:
        """The point for the cursor. Ctrl keeps it from snapping."""
        snapping = Snapping(False, False) if pointer.control else self.snapping
        model = self.document.committed
        return snapping.snap(pointer.screen, model, pointer.pixel, targets, neighbours)
