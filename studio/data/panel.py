"""The Fit panel: what is free, the button, and the outcome in brief."""

from collections import Counter

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from solver import quantities
from solver.editing import Ref
from solver.fitting.first_guess import with_locked_fault
from solver.model import Fit, Model, Outcome
from solver.plots.tables import TextTable, chi2_text, parameter_table
from studio import dialogs, theme, widgets
from studio.data.choices import FreeChoices, fittable
from studio.data.outcome import TableLabel, show_state
from studio.forms import Form
from studio.forms.editors import finish_typing
from studio.workspace import Workspace

_CHOICES_WIDTH = 270  # pixels
_NO_DATA = "There is nothing to fit yet. Import velocities or a profile from the Data menu."


class FitPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._document = workspace, workspace.document
        self._fitter = fitter = workspace.fitter
        self._shown: object = None
        self.advice = widgets.Message()
        tip = "At x = 0, or a thrust if the data see no motion along the strike"
        self.add_fault = widgets.button("Add a Locked Fault", self._add_fault, tip)
        self.objects = widgets.Choice({}, self._document.select, "Fault or material").narrowed()
        self.choices = FreeChoices()
        self.choices.edited.connect(lambda table: fitter.set_table(table, "Choose what is fitted"))
        keys, blanks = ["patches", "sign", "smoothing"], {"smoothing": "Automatic"}
        self.smoothing = Form(Fit, only=keys, blanks=blanks)
        self.smoothing.edited.connect(lambda table: fitter.set_table(table, "Edit the fit"))
        self.run = widgets.button("Fit", self.start_or_stop, "Find the posterior (F7)")
        self.more = widgets.button("Priors…", self._show_page, "Priors, shared values and noise")
        self.details = widgets.button(
            "Posterior", lambda: workspace.reveal("Posterior"), "The whole table, and the plots"
        )
        self.progress = QProgressBar(textVisible=False)
        self.progress.setMaximumHeight(6)
        self.status, self.warnings = widgets.Message(), widgets.Message("warning")
        self.values, self.misfits = TableLabel(), widgets.Message()
        self.values.setWordWrap(True)
        controls = widgets.column(self.objects, self.run, self.more, self.details, None, margin=8)
        controls.setFixedWidth(widgets.SIDE)
        parts = self.advice, self.add_fault, self.choices, self.smoothing
        choices = widgets.scrolling(*parts, spacing=3)
        choices.setFixedWidth(_CHOICES_WIDTH)
        choices.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        found = self.status, self.progress, self.values, self.warnings, self.misfits
        outcome = widgets.scrolling(*found, spacing=3)
        widgets.fill(QHBoxLayout(self), controls, choices, outcome, spacing=0)
        for signal in (fitter.changed, self._document.selected, theme.notifier().changed):
            signal.connect(self._refresh)

    def start_or_stop(self) -> None:
        finish_typing()
        self._fitter.start_or_stop()

    def _show_page(self) -> None:
        self._document.select(Ref("fit"))
        self._workspace.reveal("Properties")

    def _refresh(self) -> None:
        document, fitter = self._document, self._fitter
        if document.previewing:
            return
        if self._shown != (shown := (document.model, document.selection)):
            self._shown = shown
            self._show_choices(document.model)
        outcome = document.model.outcome
        self.run.setText("Stop" if fitter.running else "Fit")
        self.details.setEnabled(outcome is not None)
        self.progress.setVisible(fitter.running)
        self.progress.setRange(0, 100 * bool(fitter.share >= 0))
        self.progress.setValue(round(100 * np.nan_to_num(fitter.share)))
        show_state(self.status, self.warnings, fitter, brief=True)
        table = _brief(outcome) if outcome else TextTable((), ())
        self.values.show_table(table, not fitter.holds, 8)
        sets = outcome.data_sets if outcome else ()
        lines = [f"{d.name}: χ² = {chi2_text(d.chi2)} ({d.sites:,} sites)" for d in sets]
        if (result := fitter.current) and result.distributions:
            lines.append("The slip along each fault is plotted under Posterior.")
        self.misfits.say("\n".join(lines))

    def _show_choices(self, model: Model) -> None:
        table, names = self._fitter.table, fittable(model)
        wishes = self._document.selection, self.objects.value, *names
        counts = Counter(name.rpartition(".")[0] for name in table.free)
        self.objects.set_titles(
            {ref: f"{n} ({counts[n]} free)" if counts[n] else n for ref, n in names.items()}
        )
        if chosen := next((ref for ref in wishes if ref in names), None):
            self.objects.show_value(chosen)
            self.choices.show_object(model, chosen, table)
        self.smoothing.show_table(table)
        advice = ""
        if not model.observations:
            advice = _NO_DATA
        elif not model.faults:
            advice = "Draw a fault, or add one here."
        elif not table.free:
            advice = "Tick what the fit may change."
        self.advice.say(advice)
        self.add_fault.setVisible(bool(model.observations) and not model.faults)
        self.objects.setVisible(bool(model.faults))
        self.choices.setVisible(bool(model.faults))
        self.smoothing.setVisible(any(name.endswith("slip_distribution") for name in table.free))
        self.run.setEnabled(bool(model.observations and table.free))
        self.more.setEnabled(bool(model.observations))

    def _add_fault(self) -> None:
        with dialogs.explaining(self, "The fault cannot be added"):
            model, ref = with_locked_fault(self._document.committed, self._fitter.table)
            self._document.edit(model, "Add fault", ref)


def _brief(outcome: Outcome) -> TextTable:
    """The median and the 95% interval, or until there are any, the value of least squares."""
    headings, rows = parameter_table(outcome, formal_errors=False)
    kept = ["Median", "95% interval"] if "Median" in headings else ["Least squares"]
    brief = []
    for row in (dict(zip(headings, row, strict=True)) for row in rows):
        title = quantities.with_unit(row["Parameter"], row.get("Unit", ""))
        brief.append([title, *(row[heading] for heading in kept)])
    return TextTable(["Parameter", *kept], brief)
