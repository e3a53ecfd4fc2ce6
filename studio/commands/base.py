"""Making a command."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from studio import theme
from studio.forms.editors import finish_typing

if TYPE_CHECKING:
    from studio.window import MainWindow


class Commands(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.window, self.document, self.results = window, window.document, window.results


def command(
    menu: QMenu,
    text: str,
    run: Callable[..., Any],
    keys: str = "",
    icon: str = "",
    tip: str = "",
    checked: bool | None = None,
) -> QAction:
    """Add a command to a menu. One that can be checked passes its state to `run`."""
    action = menu.addAction(text)
    action.setShortcuts([QKeySequence(key) for key in keys.split()])
    shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setToolTip((tip or action.iconText()) + (f" ({shortcut})" if shortcut else ""))
    if icon:
        theme.set_icon(action, icon)
    action.setCheckable(checked is not None)
    action.setIconVisibleInMenu(checked is None)  # an icon would hide its tick
    action.setChecked(bool(checked))

    def triggered() -> None:
        finish_typing()
        run(*([] if checked is None else [action.isChecked()]))

    action.triggered.connect(triggered)
    return action


def choices(
    menu: QMenu, titles: dict[Any, str], run: Callable[[Any], object], keys: str = ""
) -> dict[Any, QAction]:
    """Commands of which one is checked. `keys` holds {} where each has its number."""
    group, actions = QActionGroup(menu), {}
    for number, (value, title) in enumerate(titles.items(), 1):
        action = command(menu, title, lambda _, v=value: run(v), keys.format(number), checked=False)
        actions[value] = group.addAction(action)
    return actions


def plain(text: str) -> str:
    """Text for a menu, in which & would otherwise mark a key."""
    return text.replace("&", "&&")
