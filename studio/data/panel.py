"""The Fit panel: what is free, the button, and the outcome in brief."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QHBoxLayout, QScrollArea, QWidget

from solver import editing
from solver.editing import Ref
from solver.editing.objects import as_points
from solver.editing.outlines import relief_of
from solver.model import Fault, Fit, Model
from solver.model.observations import fault_name
from solver.model.units import METRES
from studio import widgets
from studio.data.choices import FreeChoices
from studio.data.grid import narrow_list
from studio.forms import Form
from studio.forms.editors import finish_typing
from studio.workspace import Workspace

if TYPE_CHECKING:
    from studio.data.report import Report

_FIRST_DEPTH = 15e3  # metres


class FitPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self._fitter = fitter = workspace.fitter
        self.report: Report | None = None
        self._shown: object = None
        self.advice = widgets.Note()
        self.add_fault = widgets.button("Add a Locked Fault at x = 0", self._add_fault)
        self.faults = narrow_list("Fault")
        self.faults.activated.connect(lambda index: self._document.select(Ref("faults", index)))
        self.choices = FreeChoices()
        self.choices.edited.connect(lambda table: fitter.set_table(table, "Choose what is fitted"))
        self.smoothing = Form(Fit, ["patches", "sign"], blanks={"smoothing": "Automatic"})
        self.smoothing.edited.connect(lambda table: fitter.set_table(table, "Edit the fit"))
        self.run = widgets.button("Fit", self.start_or_stop)
        self.details = widgets.button(
            "Details…", self.show_report, "Errors, correlations and plots"
        )
        self.status, self.values = widgets.Note(), widgets.Note(colour="text")
        self.values.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.warnings = widgets.Note(colour="warning")
        choices = self.advice, self.add_fault, self.choices, self.smoothing
        outcome = _scrolling(self.status, self.values, self.warnings)
        controls = widgets.column(self.faults, self.run, self.details, None, margin=8)
        controls.setFixedWidth(widgets.SIDE)
        widgets.fill(QHBoxLayout(self), controls, _scrolling(*choices), outcome, spacing=0)
        for signal in (fitter.changed, self._document.selected):
            signal.connect(self._refresh)

    def start_or_stop(self) -> None:
        finish_typing()
        if self._fitter.running:
            self._fitter.stop()
        else:
            self._fitter.start(self._table() if self._document.model.fit else None)

    def show_report(self) -> None:
        from studio.data.report import Report

        self.report = self.report or Report(self._workspace)
        self.report.show()
        self.report.raise_()

    def _table(self) -> Fit:
        """The model's [fit] table, without what it says of faults that are gone."""
        model = self._document.committed
        table = model.fit or Fit()
        named = {
            name.rpartition(".")[0] for name in (*table.free, *(b.parameter for b in table.bounds))
        }
        for gone in named.difference(_names(model)):
            table = table.renamed(gone, None)
        return table

    def _refresh(self) -> None:
        document, fitter = self._document, self._fitter
        if document.previewing:
            return
        if self._shown != (shown := (document.model, document.selection)):
            self._shown = shown
            self._show_choices(document.model)
        result = fitter.current
        self.run.setText("Stop" if fitter.running else "Fit")
        self.details.setEnabled(result is not None)
        status = fitter.status if fitter.running or fitter.refused else ""
        if fitter.result and not (result or status):
            status = "The model has changed since it was fitted."
        self.status.set_colour("error" if fitter.refused else "muted")
        lines = []
        if result and not fitter.running:
            from solver.plots.fit_pages import fit_lines  # it is loaded with the fit

            lines = [line.replace(" (95%", "\n    (95%") for line in fit_lines(result)]
        warnings = result.warnings if result and lines else ()
        for label, text in (
            (self.status, status),
            (self.values, "\n".join(lines)),
            (self.warnings, "\n".join(warnings)),
        ):
            label.setText(text)
            label.setVisible(bool(text))

    def _show_choices(self, model: Model) -> None:
        table, ref, names = self._table(), self._document.selection, _names(model)
        index = ref.index if ref and ref.table == "faults" else self.faults.currentIndex()
        index = max(min(index or 0, len(names) - 1), 0)
        self.faults.clear()
        for name in names:
            count = sum(free.rpartition(".")[0] == name for free in table.free)
            self.faults.addItem(f"{name} ({count} free)" if count else name)
        self.faults.setCurrentIndex(index)
        if names:
            self.choices.show_fault(model, index, table)
        self.smoothing.show_table(table)
        advice = ""
        if not model.observations:
            advice = (
                "There is nothing to fit yet. Import velocities or a profile from the Data menu."
            )
        elif not (names and table.free):
            advice = "Tick what the fit may change." if names else "Draw a fault, or add one here."
        self.advice.setText(advice)
        self.advice.setVisible(bool(advice))
        self.add_fault.setVisible(bool(model.observations) and not names)
        for part in (self.faults, self.choices):
            part.setVisible(bool(names))
        self.smoothing.setVisible(any(name.endswith(".slip_distribution") for name in table.free))
        self.run.setEnabled(bool(model.observations and table.free))

    def _add_fault(self) -> None:
        """A fault that slips below a locking depth, with both free."""
        model = self._document.committed
        depth = _FIRST_DEPTH / METRES[model.units.length] if model.units else 1.0
        top = relief_of(model.ground).height(np.zeros(1)) - depth
        slip = 0.02 / model.units.slip_metres if model.units else 1.0
        points = as_points(1j * np.append(top, top - depth))
        model, ref = editing.add(
            model, "faults", Fault(name="Main", points=points, end="down", slip=slip)
        )
        table = self._table().replace(free=("Main.slip", "Main.locking_depth"))
        self._document.edit(model.replace(fit=table), "Add fault", ref)


def _scrolling(*parts: QWidget) -> QScrollArea:
    scroll = QScrollArea(widgetResizable=True)
    scroll.setFrameShape(QFrame.Shape.NoFrame)
    scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroll.setWidget(widgets.column(*parts, None, margin=8))
    return scroll


def _names(model: Model) -> list[str]:
    return [fault_name(fault.name, index) for index, fault in enumerate(model.faults)]
