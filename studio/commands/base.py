"""Making a command."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu

from studio import storage, theme
from studio.forms.editors import finish_typing
from studio.workspace import Workspace


class Commands(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.workspace, self.window, self.tasks = workspace, workspace.window, workspace.tasks
        self.document, self.results = workspace.document, workspace.results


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
    """Commands of which one is checked. In `keys`, {} is the number of each of the first nine."""
    group, actions = QActionGroup(menu), {}
    for number, (value, title) in enumerate(titles.items(), 1):
        key = keys.format(number) if number < 10 else ""
        action = command(menu, title, lambda _, v=value: run(v), key, checked=False)
        actions[value] = group.addAction(action)
    return actions


def remember(key: str, action: QAction) -> None:
    """Keep whether a command is checked from one run to the next."""
    if storage.settings().value(key, action.isChecked(), bool) != action.isChecked():
        action.trigger()
    action.toggled.connect(lambda on: storage.settings().setValue(key, on))


def plain(text: str) -> str:
    """Text for a menu, in which & would otherwise mark a key."""
    return text.replace("&", "&&")
