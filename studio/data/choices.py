"""Choosing what is free in a fit, and within which bounds."""

from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QWidget

from solver.model import Fit, Model
from solver.model.observations import Bound, fault_name
from solver.parameters import KINDS, alternatives
from studio import widgets
from studio.forms.editors import TextEditor, number

_ROWS = {
    key: kind for key, kind in KINDS.items() if kind.table == "faults" and kind.dimension != "time"
}


class FreeChoices(QWidget):
    """The rows of one fault."""

    edited = Signal(object)  # the [fit] table

    def __init__(self) -> None:
        super().__init__()
        self._table, self._fault = Fit(), ""
        self.free: dict[str, QCheckBox] = {}
        self.bounds: dict[str, tuple[TextEditor, TextEditor]] = {}
        self._units: dict[str, QLabel] = {}
        self.error = widgets.Note(colour="error")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(3)
        for row, (key, kind) in enumerate(_ROWS.items()):
            self.free[key] = box = QCheckBox(kind.label)
            box.setToolTip(kind.help)
            box.clicked.connect(partial(self._toggle, key))
            self.bounds[key] = TextEditor(number, "min"), TextEditor(number, "max")
            self._units[key] = widgets.Note()
            self._units[key].setWordWrap(False)
            for column, part in enumerate((box, *self.bounds[key], self._units[key])):
                grid.addWidget(part, row, column)
            for end, editor in zip(("min", "max"), self.bounds[key], strict=True):
                editor.setAccessibleName(f"{kind.label} {end}")
                editor.entered.connect(partial(self._bound, key, end))
        grid.addWidget(self.error, len(_ROWS), 0, 1, 4)

    def show_fault(self, model: Model, index: int, table: Fit) -> None:
        self._table, self._fault = table, fault_name(model.faults[index].name, index)
        uniform = isinstance(model.faults[index].slip, float | int)
        self.error.hide()
        for key, kind in _ROWS.items():
            free, bound = f"{self._fault}.{key}" in table.free, self._bound_of(key)
            self.free[key].setChecked(free)
            self._units[key].setText(kind.unit(model.units))
            for editor, value in zip(self.bounds[key], (bound.min, bound.max), strict=True):
                editor.show_value(value)
                editor.setEnabled(free)
            for part in (self.free[key], *self.bounds[key], self._units[key]):
                part.setVisible(free or key != ("slip_scale" if uniform else "slip"))

    def _bound_of(self, key: str) -> Bound:
        name = f"{self._fault}.{key}"
        return next((b for b in self._table.bounds if b.parameter == name), Bound(parameter=name))

    def _toggle(self, key: str, *_: object) -> None:
        rivals = [f"{self._fault}.{other}" for other in (key, *alternatives(key))]
        free = [name for name in self._table.free if name not in rivals]
        free += [f"{self._fault}.{key}"] * self.free[key].isChecked()
        self.edited.emit(self._table.replace(free=tuple(free)))

    def _bound(self, key: str, end: str, value: Any) -> None:
        old = self._bound_of(key)
        try:
            new = old.replace(**{end: value})
        except ValidationError:
            self.bounds[key][end == "max"].show_value(getattr(old, end))
            self.error.setText("A bound is a number, such as 12.5, and min lies below max.")
            self.error.show()
            return
        others = tuple(bound for bound in self._table.bounds if bound.parameter != old.parameter)
        kept = () if new.min is None and new.max is None else (new,)
        self.edited.emit(self._table.replace(bounds=others + kept))
