"""The properties of a data set."""

from pathlib import Path

from solver.editing.timing import evolves
from solver.model import Observations
from solver.model.observations import TIMES
from solver.model.units import unit_of
from solver.plots.tables import chi2_text
from studio import widgets
from studio.data.overlay import Overlay
from studio.forms.editors import FileEditor
from studio.panels.properties import Page
from studio.workspace import Workspace

_LISTED = 30  # excluded sites that are named
_NAMES = "name", "file"
_LABELS = {"tilt": "Tilt per 100 km", "time": "Time (years)", "since": "Since (years)"}
_BLANKS = {"strike": "Unknown", "time": "The file's, or 0", "since": "The file's, or none"}


class DataSetPage(Page):
    def __init__(self, workspace: Workspace, overlay: Overlay) -> None:
        super().__init__(workspace)
        self._overlay = overlay
        # Names are long, and have a form of their own so that long labels leave them room.
        self.names = self.form(Observations, only=_NAMES)
        self.fields = self.form(Observations, without=_NAMES, labels=_LABELS, blanks=_BLANKS)
        self.names.editors["file"].kinds = "Tables (*.csv *.tsv *.txt *.dat *.xlsx);;All files (*)"
        self.misfit, self.excluded = widgets.Note(), widgets.Note()
        self.source = self.names.insert(2, "Source", FileEditor(optional=True), self._set_source)
        self.source.setToolTip("The file from which it is projected again when the section moves")
        self.include = widgets.button(
            "Include All Sites", lambda: self.apply(self.item.replace(exclude=()))
        )
        self.arrange(self.names, self.fields, self.misfit, self.excluded, self.include)
        for signal in (overlay.changed, workspace.fitter.changed):
            signal.connect(self._report)

    def refresh(self) -> None:
        self.names.show_table(self.item)
        self.fields.show_table(self.item, self.document.model.units)
        self.source.show_value(self.item.source and self.item.source.file)
        self.names.rows.setRowVisible(self.source, self.item.source is not None)
        self.fields.show_row("line_of_sight", not self.item.source or self.item.line_of_sight != 1)
        for key in TIMES:
            needed = evolves(self.document.model) or getattr(self.item, key) is not None
            self.fields.show_row(key, needed)
        names = self.item.exclude
        listed = ", ".join(names[:_LISTED]) + (", …" if len(names) > _LISTED else "")
        self.excluded.setText(f"Excluded: {listed}" if names else "Click a site to exclude it.")
        self.include.setVisible(bool(names))
        self._report()

    def _set_source(self, path: Path | None) -> None:
        self.apply(self.item.replace(source=path and self.item.source.found_at(path)))

    def _report(self) -> None:
        found, problem = self._overlay.quoted, self._overlay.problem
        text = problem
        for data in found.sets if found else ():
            if data.sites.table == self.fields.table:
                text = f"{data.sites.used.sum():,} of {len(data.predicted):,} sites are used."
                if self._overlay.caption:
                    offset = f"{data.offset:.4g} {unit_of('u', self.document.model.units)}".strip()
                    text += f" With the best offset, {offset}, their χ² is {chi2_text(data.chi2)}."
        self.misfit.say(text, "error" if problem else "text")
