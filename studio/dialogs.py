"""Questions and messages. Their text is plain, whatever a user has named things."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget

from solver.errors import InputError
from studio import storage

_Role = QMessageBox.ButtonRole


def tell(parent: QWidget, title: str, text: str, details: str = "") -> None:
    box = _box(parent, QMessageBox.Icon.Warning, title, text)
    box.setDetailedText(details)
    box.addButton(QMessageBox.StandardButton.Ok)
    box.exec()
    box.deleteLater()


def ask(parent: QWidget, title: str, text: str, *answers: str) -> str | None:
    """The answer that is chosen, or None for Cancel. The first is the default."""
    box = _box(parent, QMessageBox.Icon.Question, title, text)
    buttons = [
        box.addButton(answer, _Role.DestructiveRole if i else _Role.AcceptRole)
        for i, answer in enumerate(answers)
    ]
    box.addButton(QMessageBox.StandardButton.Cancel)
    box.setDefaultButton(buttons[0])
    box.exec()
    box.deleteLater()
    return next(
        (a for a, b in zip(answers, buttons, strict=True) if b is box.clickedButton()), None
    )


def _box(parent: QWidget, icon: QMessageBox.Icon, title: str, text: str) -> QMessageBox:
    box = QMessageBox(icon, title, text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def explain(parent: QWidget, title: str, error: Exception) -> None:
    """Show why an input or a file is at fault. Any other error is a bug, and is raised again."""
    if isinstance(error, InputError):
        tell(parent, title, str(error))
    elif isinstance(error, OSError):
        tell(parent, title, f"{title}: {error.strerror or error}.")
    else:
        raise error


@contextmanager
def explaining(parent: QWidget, title: str) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        explain(parent, title, error)


def confirm(dialog: QDialog) -> bool:
    """Add OK and Cancel under the layout of a dialog, and run it."""
    kinds = QDialogButtonBox.StandardButton
    buttons = QDialogButtonBox(kinds.Ok | kinds.Cancel, dialog)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    if layout := dialog.layout():
        layout.addWidget(buttons)
    accepted = dialog.exec() == QDialog.DialogCode.Accepted
    dialog.deleteLater()
    return accepted


def ask_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, _last_folder(), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def ask_save(parent: QWidget, title: str, kinds: str, name: str | Path = "") -> Path | None:
    """A name typed without an ending gets that of the kind of file chosen."""
    dialog = QFileDialog(parent, title, _last_folder(), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)

    def choose(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].split(" ")[0].rstrip(")"))

    choose(kinds.partition(";;")[0])
    dialog.filterSelected.connect(choose)
    dialog.selectFile(str(name))
    return _chosen(dialog)


def ask_folder(parent: QWidget, title: str) -> Path | None:
    dialog = QFileDialog(parent, title, _last_folder())
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _chosen(dialog)


def _last_folder() -> str:
    return str(storage.settings().value("folder", str(Path.home())))


def _chosen(dialog: QFileDialog) -> Path | None:
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if path:
        storage.settings().setValue("folder", str(path.parent))
    return path
