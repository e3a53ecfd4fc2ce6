"""The profile tool: a swath on the map, beside the profile that it gives."""

from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QGridLayout,
    QLabel,
    QWidget,
)

from solver.data import Imported, Swath, project
from solver.errors import InputError
from solver.model.observations import compass_ends
from studio import dialogs, theme, widgets
from studio.data.map import SiteMap
from studio.plots.base import Layer, Plot
from studio.plots.marks import Marks, Pointer, paint_ends, telling

BACK = 2  # the dialog's result when the user returns to the file

_FIELDS = {  # a title, the range, the decimals, the step and the unit
    "lon": ("Longitude", (-360, 360), 4, 0.05, "°"),
    "lat": ("Latitude", (-89, 89), 4, 0.05, "°"),
    "strike": ("Strike", (-360, 360), 1, 1, "°"),
    "half_width": ("Half-width", (0.01, 20_000), 2, 5, " km"),
    "half_length": ("Half-length", (0.01, 20_000), 2, 5, " km"),
}
_TITLES = {"along": "u, toward the viewer", "across": "ux, toward +x", "up": "uy, up"}
_HINT = "Drag it to move it, an end to turn it, a side to widen it. Lay the dashes on the fault."


def first_swath(sites: Imported, last: Swath | None) -> Swath:
    """The last swath if it holds any of these sites; else one on a site in their midst."""
    try:
        if last:
            project(sites, last)
            return last
    except InputError:
        pass
    places = sites.rows[["lon", "lat"]]
    lon, lat = places.loc[(places - places.median()).abs().sum(axis=1).idxmin()]
    return Swath(round(lon, 3), round(float(np.clip(lat, -89, 89)), 3), 0, 25, 100)


class SwathDialog(QDialog):
    def __init__(self, parent: QWidget, sites: Imported, swath: Swath, back: bool = True) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Choose the swath: {sites.path.name}")
        self.sites, self.swath = sites, swath
        self.profile: pd.DataFrame | None = None
        self.map = SiteMap(sites, swath)
        self.map.moved.connect(self._show)
        self.parallel, self.normal = _Component("u", "sigma"), _Component("normal", "normal_sigma")
        self.parallel.label("left", _TITLES[sites.component], sites.unit)
        self.normal.label("left", "Normal, toward +x", sites.unit)
        self.normal.hide()
        self.show_normal = QCheckBox("Show the fault-normal motion")
        self.show_normal.setToolTip(
            "It is level if the motion is all along the strike, as the model takes it"
        )
        self.show_normal.toggled.connect(self.normal.setVisible)
        relative = QCheckBox("Arrows relative to the swath")
        relative.toggled.connect(self._set_relative)
        self.fields = {key: self._field(key) for key in _FIELDS}
        self.message = widgets.Note()
        buttons = dialogs.ok_and_cancel(self)
        self.go = buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.go.setText("Add to the Model" if back else "Update the Model")
        if back:
            buttons.addButton(
                widgets.button("Back", partial(self.done, BACK)),
                QDialogButtonBox.ButtonRole.ResetRole,
            )

        views = (
            widgets.button("All Sites", partial(self.map.frame, True)),
            widgets.button("Swath", self.map.frame),
        )
        pairs = (widgets.row(QLabel(_FIELDS[key][0]), box) for key, box in self.fields.items())
        grid = QGridLayout(self)
        grid.addWidget(widgets.row(*pairs, None, spacing=14), 0, 0, 1, 2)
        grid.addWidget(self.map, 1, 0)
        grid.addWidget(widgets.column(self.parallel, self.normal), 1, 1)
        grid.addWidget(widgets.row(relative, None, *views), 2, 0)
        grid.addWidget(self.show_normal, 2, 1)
        grid.addWidget(self.message, 3, 0, 1, 2)
        grid.addWidget(buttons, 4, 0, 1, 2)
        grid.setRowStretch(1, 1)
        for column in (0, 1):
            grid.setColumnStretch(column, 1)
        self.show_normal.setVisible(sites.component == "along")
        self.resize(1100, 630)
        self._show(swath)

    def showEvent(self, event: QShowEvent) -> None:
        self.map.frame()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter ends the typing of a number, and not the dialog."""
        typing = isinstance(self.focusWidget(), QDoubleSpinBox)
        if not (typing and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _field(self, key: str) -> QDoubleSpinBox:
        title, (low, high), decimals, step, unit = _FIELDS[key]
        box = QDoubleSpinBox(
            decimals=decimals, minimum=low, maximum=high, singleStep=step, suffix=unit
        )
        box.setAccessibleName(title)
        box.setKeyboardTracking(False)
        box.valueChanged.connect(partial(self._enter, key))
        return box

    def _enter(self, key: str, value: float) -> None:
        self._show(replace(self.swath, **{key: value}))
        if key != "strike":
            self.map.frame()

    def _set_relative(self, relative: bool) -> None:
        self.map.relative = relative
        self._show(self.swath)

    def _show(self, swath: Swath) -> None:
        self.swath = swath
        for key, value in asdict(swath).items():
            self.fields[key].blockSignals(True)
            self.fields[key].setValue(value)
            self.fields[key].blockSignals(False)
        try:
            self.profile = project(self.sites, swath)
            text = (
                f"{len(self.profile):,} of {len(self.sites.rows):,} sites are in the swath. {_HINT}"
            )
        except InputError as error:
            self.profile, text = None, error.problems[0].message
        self.message.setText(text[0].upper() + text[1:])
        self.message.set_colour("warning" if self.profile is None else "muted")
        self.go.setEnabled(self.profile is not None)
        self.map.show_swath(
            swath, self.sites.rows.index.isin([] if self.profile is None else self.profile.index)
        )
        shown = self.profile
        if shown is not None and "normal" not in shown:
            shown = shown.assign(normal=0.0, normal_sigma=0.0)
        for plot in (self.parallel, self.normal):
            plot.show_profile(shown, swath)
        if shown is not None:
            self._scale(shown[telling(shown["sigma"].to_numpy())])

    def _scale(self, profile: pd.DataFrame) -> None:
        """One scale for both components, so that a level line looks level."""
        half = 0.6 * max(
            np.ptp(profile["u"]), np.ptp(profile["normal"]), 2 * profile["sigma"].median()
        )
        for plot, key in ((self.parallel, "u"), (self.normal, "normal")):
            middle = (profile[key].max() + profile[key].min()) / 2
            plot.box.setYRange(middle - half, middle + half)


class _Component(Plot):
    def __init__(self, value: str, sigma: str) -> None:
        super().__init__()
        self._keys, self.ends = ("x", value, sigma), ("", "")
        self.marks, self.pointer = Marks(self), Pointer(self)
        self._compass = Layer(
            self.box, lambda painter, area: paint_ends(painter, area, self.ends), 80
        )
        self.box.setMouseEnabled(False, False)
        self.plot.showGrid(x=True, y=True, alpha=0.18)
        self.plot.getAxis("left").setWidth(56)
        self.label("bottom", "x", "km")

    def show_profile(self, profile: pd.DataFrame | None, swath: Swath) -> None:
        x, y, sigma, names = (
            np.zeros(0) if profile is None else profile[k].to_numpy() for k in (*self._keys, "name")
        )
        self.ends = compass_ends(swath.strike)
        self.marks.show(x, y, sigma, theme.colours().accent)
        self.pointer.set_sites(x, y, names)
        self.box.setXRange(-swath.half_length, swath.half_length)
        self.notify(message="The swath is empty." if profile is None else "")
        self._compass.update()
