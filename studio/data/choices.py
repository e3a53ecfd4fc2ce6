"""Choosing what is free in a fit, and within which bounds."""

from functools import partial
from typing import Any

from pydantic import ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QLabel, QSizePolicy, QWidget

from solver.editing import Ref
from solver.model import Fit, Model
from solver.model.observations import Bound
from solver.parameters import KINDS, alternatives, offered
from studio import dialogs, widgets
from studio.forms.editors import TextEditor, number


def fittable(model: Model) -> dict[Ref, str]:
    """The faults and the materials, by the names that [fit] knows them by.

    The modulus of uniform elastic rock is left out, since no motion depends on it.
    """
    uniform = len(model.materials) == 1 and not (model.strokes or model.is_viscous)
    free = any(name.endswith(("modulus", "modulus_scale")) for name in model.fitting.free)
    tables = ("faults",) if uniform and not free else ("faults", "materials")
    return {Ref(table, i): name for table in tables for i, name in enumerate(model.names(table))}


def offered_keys(model: Model, ref: Ref) -> list[str]:
    """The kinds of parameter of one object, without a component of slip that no fault has."""
    absent = {"slip": "u" not in model.motions, "dip_slip": not model.has_dip_slip}
    keys = offered(model, ref.table, ref.index or 0)
    return [key for key in keys if not absent.get(KINDS[key].field)]


class FreeChoices(QWidget):
    """The rows of one fault or material."""

    edited = Signal(object)  # the [fit] table

    def __init__(self) -> None:
        super().__init__()
        self._table, self._owner = Fit(), ""
        self.free: dict[str, QCheckBox] = {}
        self.bounds: dict[str, tuple[TextEditor, TextEditor]] = {}
        self._units: dict[str, QLabel] = {}
        self.error = widgets.Message("error")
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setHorizontalSpacing(3)
        grid.setVerticalSpacing(2)
        for column in (1, 2):
            grid.setColumnStretch(column, 1)
        for row, (key, kind) in enumerate(KINDS.items()):
            self.free[key] = box = QCheckBox(kind.label)
            box.setToolTip(kind.help)
            box.clicked.connect(partial(self._toggle, key))
            self.bounds[key] = TextEditor(number, "min"), TextEditor(number, "max")
            self._units[key] = widgets.Note()
            self._units[key].setWordWrap(False)
            for column, part in enumerate((box, *self.bounds[key], self._units[key])):
                grid.addWidget(part, row, column)
            for end, editor in zip(("min", "max"), self.bounds[key], strict=True):
                editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
                editor.setAccessibleName(f"{kind.label} {end}")
                editor.entered.connect(partial(self._bound, key, end))
        grid.addWidget(self.error, len(KINDS), 0, 1, 4)

    def show_object(self, model: Model, ref: Ref, table: Fit) -> None:
        self._table, self._owner = table, fittable(model)[ref]
        keys = offered_keys(model, ref)
        self.error.say()
        for key, kind in KINDS.items():
            name, bound = f"{self._owner}.{key}", self._bound_of(key)
            free = kind.table == ref.table and name in self._freed()
            self.free[key].setChecked(free)
            self._units[key].setText(kind.unit(model.units))
            for editor, value in zip(self.bounds[key], (bound.min, bound.max), strict=True):
                editor.show_value(value)
            self.free[key].setVisible(free or key in keys)
            for part in (*self.bounds[key], self._units[key]):  # without them a row is lower
                part.setVisible(free)

    def _freed(self) -> set[str]:
        """One that is free frees all that share its value."""
        free = set(self._table.free)
        return free.union(*(group for group in self._table.shared if free.intersection(group)))

    def _bound_of(self, key: str) -> Bound:
        name = f"{self._owner}.{key}"
        return next((b for b in self._table.bounds if b.parameter == name), Bound(parameter=name))

    def _toggle(self, key: str, *_: object) -> None:
        rivals = [f"{self._owner}.{other}" for other in (key, *alternatives(key))]
        summed = {term for prior in self._table.priors for term in prior.terms}
        if self.free[key].isChecked() and (tied := summed.intersection(rivals[1:])):
            self.free[key].setChecked(False)
            text = f'"{min(tied)}" has a prior. Remove that under Priors first.'
            dialogs.tell(self, "It cannot be freed", text)
            return
        rivals += [name for group in self._table.shared if rivals[0] in group for name in group]
        free = [name for name in self._table.free if name not in rivals]
        free += [f"{self._owner}.{key}"] * self.free[key].isChecked()
        self.edited.emit(self._table.replace(free=tuple(free)))

    def _bound(self, key: str, end: str, value: Any) -> None:
        old = self._bound_of(key)
        try:
            new = old.replace(**{end: value})
        except ValidationError:
            self.bounds[key][end == "max"].show_value(getattr(old, end))
            self.error.say("A bound is a number, such as 12.5, and min lies below max.")
            return
        others = tuple(bound for bound in self._table.bounds if bound.parameter != old.parameter)
        kept = () if new.min is None and new.max is None else (new,)
        self.edited.emit(self._table.replace(bounds=others + kept))
