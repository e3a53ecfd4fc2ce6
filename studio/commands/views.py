"""What the section and the profile show, and how."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from solver import quantities
from solver.model import Units
from solver.model.units import METRES
from solver.quantities import FIELDS, PROFILES
from studio import storage, theme, widgets
from studio.commands.base import Commands, choices, command

if TYPE_CHECKING:
    from studio.window import MainWindow

_SCALES = {1: "True scale", **{n: f"Vertical ×{n}" for n in (2, 3, 5, 10, 20, 50)}}


class ViewCommands(Commands):
    def __init__(self, window: "MainWindow", menu: QMenu) -> None:
        super().__init__(window)
        view, field = window.section, window.field
        self._units: Units | None = None
        titles = {name: quantities.title(name) for name in FIELDS}
        self.fields = choices(menu.addMenu("&Field"), titles, field.set_quantity, "{}")
        self.field = widgets.Choice(titles, field.set_quantity)
        self.profile = widgets.Choice({n: titles[n] for n in PROFILES}, window.profile.set_quantity)
        self.scales = choices(menu.addMenu("Vertical &Exaggeration"), _SCALES, self.exaggerate)
        self.scale = widgets.Choice(_SCALES, self.exaggerate)
        self.scales[1].setChecked(True)
        menu.addSeparator()
        self.fit = command(menu, "Zoom to Fi&t", self._fit, "Ctrl+0", "mdi6.fit-to-screen-outline")
        command(
            menu, "Zoom &In", lambda: view.zoom(1.5), "Ctrl++ Ctrl+=", "mdi6.magnify-plus-outline"
        )
        command(
            menu, "Zoom &Out", lambda: view.zoom(1 / 1.5), "Ctrl+-", "mdi6.magnify-minus-outline"
        )
        menu.addSeparator()
        window.remember("labels", command(menu, "Material &Labels", self._label, checked=True))
        tip = "Show the finite elements, or the patches of the network"
        self.mesh = command(
            menu, "&Mesh", window.mesh.show_cells, "M", "mdi6.vector-triangle", tip, False
        )
        tip = "Show the points at which the network is trained"
        self.points = command(
            menu,
            "&Collocation Points",
            window.mesh.show_points,
            "C",
            "mdi6.scatter-plot",
            tip,
            False,
        )
        menu.addSeparator()
        self.panels = menu.addMenu("&Panels")
        command(menu, "&Reset Layout", window.reset_layout)
        self.themes = choices(
            menu.addMenu("T&heme"), {n: n for n in theme.CHOICES}, self._set_theme
        )
        self.themes.get(theme.notifier().choice, self.themes["System"]).setChecked(True)
        field.changed.connect(self._update)
        self.document.opened.connect(self._start)
        self.document.changed.connect(self._follow_units)
        self._update()

    def bar(self) -> QWidget:
        """The same choices, for over the plots."""
        actions = *self.window.edits.snaps, self.mesh, self.points, self.fit
        buttons = [QToolButton() for _ in actions]
        for button, action in zip(buttons, actions, strict=True):
            button.setDefaultAction(action)
            button.setAutoRaise(True)
        names = [widgets.ElidedLabel(text, "muted") for text in ("Profile", "  Section")]
        parts = names[0], self.profile, names[1], self.field, None, *buttons, self.scale
        return widgets.row(*parts, margin=4, spacing=4)

    def exaggerate(self, factor: int) -> None:
        self.scales[factor].setChecked(True)
        self.scale.show_value(factor)
        self.window.section.set_exaggeration(factor)

    def _fit(self) -> None:
        self.window.section.fit(self.document.model)

    def _start(self) -> None:
        self._units = self.document.model.units
        self.exaggerate(1)
        self._fit()

    def _follow_units(self) -> None:
        old, new = self._units, self.document.model.units
        self._units = new
        if old and new and METRES[old.length] != METRES[new.length]:
            self._fit()
        self.window.section.label("left", quantities.label("y", new))
        self.window.section.label("bottom", quantities.label("x", new))
        if old != new or self.document.history.count() == 0:
            for choice, names in ((self.field, FIELDS), (self.profile, PROFILES)):
                for index, name in enumerate(names):
                    choice.setItemText(index, quantities.title(name, new))

    def _update(self) -> None:
        self.fields[self.window.field.quantity].setChecked(True)
        self.field.show_value(self.window.field.quantity)

    def _label(self, shown: bool) -> None:
        self.window.drawing.labels = shown
        self.window.section.redraw()

    def _set_theme(self, choice: str) -> None:
        storage.settings().setValue("theme", choice)
        theme.apply(choice)
