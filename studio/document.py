"""The open model, its history and the selection. Every edit goes through here."""

from pathlib import Path

from PySide6.QtCore import QFileInfo, QObject, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from solver import editing
from solver.editing import Ref
from solver.model import Grid, Material, Model, Units
from studio import storage


def blank() -> Model:
    units = Units(length="km", slip="m", modulus="GPa")
    return Model(units=units, materials=(Material(name="Crust", modulus=30.0),))


class Document(QObject):
    changed = Signal()  # the model, also at each step of a drag
    opened = Signal()  # another model, with no history; `changed` follows
    selected = Signal()
    outdated = Signal()  # a modulus grid has changed on disk; `changed` follows
    interrupted = Signal()  # a command needs the gesture in progress to be given up
    noted = Signal(str)  # for the status bar

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.history = QUndoStack(self)
        self.committed = blank()  # the model without the gesture in progress
        self.model = self.committed
        self.path: Path | None = None
        self.selection: Ref | None = None
        self.point: int | None = None  # the selected point of the selected curve
        self.spot: tuple[float, float] | None = None  # where a selected region was clicked
        self._versions: dict[Path, int] = {}
        # Editors replace a file when they save it, and a file watcher would lose it then.
        timer = QTimer(self, interval=1000)
        timer.timeout.connect(self.check_grids)
        timer.start()

    @property
    def previewing(self) -> bool:
        return self.model is not self.committed

    @property
    def modified(self) -> bool:
        return not self.history.isClean()

    @property
    def title(self) -> str:
        return self.path.name if self.path else self.model.name or "Untitled"

    @property
    def folder(self) -> Path:
        """Where to write a file that the model will link to."""
        return self.path.parent if self.path else storage.folder("linked")

    def open(self, model: Model, path: Path | None = None) -> None:
        self.model = self.committed = model
        self.path, self.selection, self.point, self.spot = path, None, None, None
        self.history.clear()
        self._versions = {}
        self.check_grids()
        self.opened.emit()
        self.changed.emit()
        self.selected.emit()

    def edit(self, model: Model, text: str, select: Ref | None = None) -> None:
        """Make one undo step, which ends any preview."""
        if model == self.committed:
            self.preview(None)
        else:
            self.history.push(_Step(self, model, text, select or self.selection))
        if select:
            self.select(select, self.point if select == self.selection else None)

    def redraw(self, model: Model, text: str, select: Ref | None = None) -> None:
        """An edit of the curves, through which each region keeps its material."""
        kept = editing.keep_materials(self.committed, model)
        left = {(material.name, material.modulus) for material in kept.materials}
        lost = [m for m in model.materials if (m.name, m.modulus) not in left]
        self.edit(kept, text, select)
        if lost:
            names = ", ".join(material.name or "a material" for material in lost)
            self.noted.emit(f"Removed {names}, whose region is gone. Undo brings it back.")

    def preview(self, model: Model | None) -> None:
        """Show a step of a gesture. None gives the gesture up."""
        if model is not None or self.previewing:
            self.model = self.committed if model is None else model
            self.changed.emit()

    def saved(self, model: Model, path: Path) -> None:
        self.model = self.committed = model
        self.path = path
        self.history.setClean()
        self.changed.emit()

    def check_grids(self) -> None:
        moduli = (material.modulus for material in self.model.materials)
        paths = {modulus.grid for modulus in moduli if isinstance(modulus, Grid)}
        old = self._versions
        self._versions = {
            path: QFileInfo(path).lastModified().toMSecsSinceEpoch() for path in paths
        }
        if any(old.get(path, version) != version for path, version in self._versions.items()):
            self.outdated.emit()
            self.changed.emit()

    def select(
        self, ref: Ref | None, point: int | None = None, spot: tuple[float, float] | None = None
    ) -> None:
        if (ref, point, spot) != (self.selection, self.point, self.spot):
            self.selection, self.point, self.spot = ref, point, spot
            self.selected.emit()

    def restore(self, model: Model, selection: Ref | None) -> None:
        """Go to a state of the history."""
        self.model = self.committed = model
        item = selection and editing.get(model, selection)
        before = self.selection, self.point
        self.selection = selection if item or selection == Ref("ground") else None
        if self.selection != before[0]:
            self.point = self.spot = None
        elif self.point is not None and self.point >= len(getattr(item, "points", ())):
            self.point = None
        self.changed.emit()
        if (self.selection, self.point) != before:
            self.selected.emit()


class _Step(QUndoCommand):
    """Models never change, so a step is the one before and the one after."""

    def __init__(self, document: Document, model: Model, text: str, selection: Ref | None) -> None:
        super().__init__(text)
        self._document = document
        self._before, self._after = (document.committed, document.selection), (model, selection)

    def undo(self) -> None:
        self._document.restore(*self._before)

    def redo(self) -> None:
        self._document.restore(*self._after)
