"""The name and modulus of a material, or of the one region that was clicked."""

from pathlib import Path
from typing import Any

from solver import editing
from solver.model import Grid, Material
from studio import dialogs, widgets
from studio.forms.editors import FileEditor
from studio.panels.properties import Page
from studio.workspace import Workspace

_GRIDS = "Tables (*.csv *.tsv *.txt *.dat *.xlsx);;All files (*)"


class MaterialPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields = self.form(Material, ["name", "modulus"], labels={"at": "Point"})
        self.fields.editors["at"].setToolTip("Any point inside the material's region")
        self.grid = FileEditor(optional=False, kinds=_GRIDS)
        self.grid.setToolTip("A table with the columns x, y and modulus")
        self.grid.entered.connect(self._link)
        self.fields.rows.insertRow(2, "Grid file", self.grid)
        self._note = widgets.Note()
        self.arrange(self.fields, self._note)

    def ask_modulus(self) -> None:
        self.fields.editors["modulus"].setFocus()
        self.fields.editors["modulus"].selectAll()

    def _link(self, path: Path) -> None:
        self.apply(self.item.replace(modulus=Grid(grid=path)))

    def apply(self, item: Any) -> None:
        spot, old = self.document.spot, self.item
        changes = {key: value for key, value in item if value != getattr(old, key)}
        if spot is None or "at" in changes or not changes:
            super().apply(item)
            return
        with dialogs.explaining(self, "The region cannot be changed"):
            model, ref = editing.claim(self.document.committed, spot, **changes)
            self.document.edit(model, "Edit material", ref)
            self.document.select(ref, spot=spot)

    def refresh(self) -> None:
        material, editor = self.item, self.fields.editors["modulus"]
        gridded = isinstance(material.modulus, Grid)
        self.fields.show_table(material, self.document.model.units)
        if gridded:
            editor.show_value(None)
        editor.setPlaceholderText("From the grid file" if gridded else "")
        self.grid.show_value(material.modulus.grid if gridded else None)
        self.fields.show_row("at", bool(self.ref.index or material.at))
        note = "The modulus is a number, a formula of x, y and depth, or a grid file."
        if self.ref.index == 0 and self.document.spot:
            note += " A change here is to the hatched region alone."
        elif self.ref.index == 0:
            note += " This material fills every region that has no other."
        self._note.setText(note)
