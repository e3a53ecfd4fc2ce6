"""From an import dialog to one undo step of the model."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from solver import data, editing
from solver.data import Imported, Swath
from solver.editing import Ref
from solver.model import Model, Units
from solver.units import factor
from studio import dialogs
from studio.data import importers
from studio.data.source import SourceDialog
from studio.data.swath import BACK, SwathDialog, first_swath
from studio.workspace import Workspace

_Dialog = TypeVar("_Dialog", bound=SourceDialog)


class Imports:
    def __init__(self, workspace: Workspace, added: Callable[[], object]) -> None:
        """`added` is called just before a data set joins the model."""
        self._workspace, self._added = workspace, added
        self._window, self._document = workspace.window, workspace.document
        self._last: Swath | None = None
        self._projected: dict[str, tuple[Imported, Swath]] = {}  # by the name of the profile's file

    def velocities(self, path: Path) -> None:
        with self._dialog(importers.VelocityDialog, path) as dialog:
            while dialog.exec() and (sites := dialog.reading.found):
                if self._choose_swath(sites, first_swath(sites, self._last)) != BACK:
                    return

    def projected(self) -> int | None:
        """The data set whose swath can be moved: the selected one, or else the last."""
        model, ref = self._document.model, self._document.selection
        known = [i for i, d in enumerate(model.observations) if d.file.name in self._projected]
        return (
            ref.index
            if ref and ref.table == "observations" and ref.index in known
            else max(known, default=None)
        )

    def move_swath(self) -> None:
        if (index := self.projected()) is not None:
            self._choose_swath(
                *self._projected[self._document.model.observations[index].file.name], index
            )

    def profile(self, path: Path) -> None:
        with self._dialog(importers.ProfileDialog, path) as dialog:
            if dialog.exec() and (sites := dialog.reading.found):
                self._observe(
                    sites, sites.rows, line_of_sight=dialog.options["line_of_sight"] or 1.0
                )

    def relief(self, path: Path) -> None:
        with self._dialog(importers.ReliefDialog, path) as dialog:
            if dialog.exec() and (points := dialog.reading.found):
                self._reshape("Import relief", lambda model: data.add_relief(model, points))

    def seismic(self, path: Path) -> None:
        with self._dialog(importers.SeismicDialog, path) as dialog:
            if dialog.exec() and (found := dialog.reading.found):
                datum, deepest, grid = (
                    dialog.options["datum"],
                    dialog.deepest,
                    self._new_file(path, "modulus"),
                )
                self._reshape(
                    "Import seismic model",
                    lambda model: data.add_rock(
                        model, found, datum, deepest=deepest, grid_file=grid
                    ),
                )

    @contextmanager
    def _dialog(self, kind: type[_Dialog], path: Path) -> Iterator[_Dialog]:
        dialog = kind(self._window, path)  # type: ignore[call-arg]
        try:
            with dialogs.explaining(self._window, "The import failed"):
                yield dialog
        finally:
            dialog.dispose()

    def _choose_swath(self, sites: Imported, swath: Swath, replaced: int | None = None) -> int:
        dialog = SwathDialog(self._window, sites, swath, back=replaced is None)
        outcome = dialog.exec()
        dialog.deleteLater()
        self._last = dialog.swath
        if outcome == dialog.DialogCode.Accepted and dialog.profile is not None:
            with dialogs.explaining(self._window, "The import failed"):
                if file := self._observe(
                    sites, dialog.profile, replaced, strike=dialog.swath.strike
                ):
                    self._projected[file.name] = sites, dialog.swath
        return outcome

    def _observe(
        self, source: Imported, sites: pd.DataFrame, replaced: int | None = None, **keys: Any
    ) -> Path | None:
        """Add a data set, or put it in the place of one. Returns its file."""
        model = self._in_units(source.unit)
        if model is None:
            return None
        file, keys = self._new_file(source.path, "profile"), {"name": source.label, **keys}
        model = data.add_observations(model, sites, source.unit, file, **keys)
        *sets, new = model.observations
        if replaced is None:
            sets.append(new)
        else:
            old = sets[replaced]
            exclude = tuple(name for name in old.exclude if name in set(sites["name"]))
            sets[replaced] = old.replace(file=file, strike=new.strike, exclude=exclude)
        self._added()
        ref = Ref("observations", len(sets) - 1 if replaced is None else replaced)
        text = "Import data" if replaced is None else "Move the swath"
        self._document.edit(model.replace(observations=tuple(sets)), text, ref)
        self._workspace.say(f"Added {len(sites):,} sites. Click one on the profile to exclude it.")
        return file

    def _reshape(self, text: str, change: Callable[[Model], Model]) -> None:
        if model := self._in_units():
            self._workspace.edit_slowly("Importing", text, lambda: change(model))

    def _in_units(self, slip: str | None = None) -> Model | None:
        """The model in units that suit the import, or None if the user would rather not."""
        model = self._document.committed
        if model.units and (not slip or model.observations or factor(slip, model.units.slip)):
            return model
        units = (model.units or Units(length="km", slip="m")).replace(
            **({"slip": slip} if slip else {})
        )
        text = f"The model has no units. Take them as km, {units.slip} and GPa?"
        if model.units:
            text = f"The data are in {slip}, and the model's slip is in {model.units.slip}. "
            text += f"Take its slip as {slip}? The numbers stay as they are."
        agreed = not model.faults or dialogs.ask(self._window, "Units", text, "Change the Units")
        return model.replace(units=units) if agreed else None

    def _new_file(self, source: Path, what: str) -> Path:
        return editing.free_path(self._document.folder / f"{source.stem}-{what}.csv")
