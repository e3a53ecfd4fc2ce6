"""What the section and the profile show, and how."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from solver import quantities
from solver.model import Units
from solver.model.units import METRES
from solver.quantities import FIELDS, PROFILES, QUANTITIES
from studio import storage, theme, widgets
from studio.canvas.area import PlotArea
from studio.commands.base import Commands, choices, command, remember
from studio.plots.profile import MOTIONS
from studio.workspace import Workspace

_NOUNS = [QUANTITIES[name].noun for name in (*FIELDS, *QUANTITIES)]


def _rank(name: str) -> tuple[bool, int]:
    """The components of a quantity are listed together, and those of some models last."""
    quantity = QUANTITIES[name]
    return quantity.needs_receiver or name == "viscosity", _NOUNS.index(quantity.noun)


_FIELDS = sorted(QUANTITIES, key=_rank)
_PROFILES = (MOTIONS, *sorted(PROFILES, key=_rank))
_STYLES = {
    "arrows": ("Motion as &Arrows", "A", "arrow-top-right-thin"),
    "grid": ("Motion as a &Deformed Grid", "Shift+A", "skew-more"),
}
_SCALES = {1: "True scale", **{n: f"Vertical ×{n}" for n in (2, 3, 5, 10, 20, 50)}}


class ViewCommands(Commands):
    def __init__(self, workspace: Workspace, menu: QMenu, area: PlotArea) -> None:
        super().__init__(workspace)
        self._area, view, field = area, area.section, area.field
        self._units: Units | None = None
        self._offered: list[str] = []
        self._named: object = ()  # the units for which the quantities are named
        titles = {name: quantities.title(name) for name in _FIELDS}
        self.fields = choices(menu.addMenu("&Field"), titles, field.set_quantity, "{}")
        self.field = widgets.Choice(titles, field.set_quantity)
        self.profile = widgets.Choice({n: _title(n) for n in _PROFILES}, area.profile.set_quantity)
        self.scales = choices(menu.addMenu("Vertical &Exaggeration"), _SCALES, self.exaggerate)
        self.scale = widgets.Choice(_SCALES, self.exaggerate)
        self.scales[1].setChecked(True)
        menu.addSeparator()
        self.fit = command(menu, "Zoom to Fi&t", self._fit, "Ctrl+0", "fit-to-screen-outline")
        command(menu, "Zoom &In", lambda: view.zoom(1.5), "Ctrl++ Ctrl+=", "magnify-plus-outline")
        command(menu, "Zoom &Out", lambda: view.zoom(1 / 1.5), "Ctrl+-", "magnify-minus-outline")
        menu.addSeparator()
        remember("labels", command(menu, "Material &Labels", self._label, checked=True))
        self.styles = {
            style: command(menu, text, partial(self._set_style, style), keys, icon, checked=False)
            for style, (text, keys, icon) in _STYLES.items()
        }
        tip = "Show the finite elements, or the patches of the Trefftz method"
        self.mesh = command(menu, "&Mesh", area.mesh.show_cells, "M", "vector-triangle", tip, False)
        tip = "Show the points at which the equations are enforced"
        show = area.mesh.show_points
        self.points = command(menu, "&Collocation Points", show, "C", "scatter-plot", tip, False)
        menu.addSeparator()
        self.panels = menu.addMenu("&Panels")
        self.reset = command(menu, "&Reset Layout", area.reset_sizes)
        titles = {name: name for name in theme.CHOICES}
        self.themes = choices(menu.addMenu("T&heme"), titles, self._set_theme)
        self.themes.get(theme.notifier().choice, self.themes["System"]).setChecked(True)
        field.changed.connect(self._update)
        workspace.clock.changed.connect(self._name_quantities)
        area.motion.changed.connect(self._update)
        self.document.opened.connect(self._start)
        self.document.changed.connect(self._follow_units)
        self.document.changed.connect(self._follow_motion)
        self._update()

    def bar(self, *snaps: QAction) -> QWidget:
        """The same choices, for over the plots."""
        actions = *snaps, *self.styles.values(), self.mesh, self.points, self.fit
        buttons = map(widgets.action_button, actions)
        names = [widgets.ElidedLabel(text, "muted") for text in (" Profile", "  Section")]
        parts = names[0], self.profile, names[1], self.field, None, *buttons, self.scale
        return widgets.row(*parts, margin=2, spacing=4)

    def exaggerate(self, factor: int) -> None:
        self.scales[factor].setChecked(True)
        self.scale.show_value(factor)
        self._area.section.set_exaggeration(factor)

    def _fit(self) -> None:
        self._area.section.fit(self.document.model)

    def _start(self) -> None:
        self._units, self._offered = self.document.model.units, []
        if not self.document.model.faults:  # a new drawing starts as the first one did
            self._area.field.set_quantity("u")
            self._area.profile.set_quantity("u")
        self.exaggerate(1)
        self._fit()

    def _follow_units(self) -> None:
        old, new = self._units, self.document.model.units
        self._units = new
        if old and new and METRES[old.length] != METRES[new.length]:
            self._fit()
        self._area.section.label("left", quantities.label("y", new))
        self._area.section.label("bottom", quantities.label("x", new))
        self._name_quantities()

    def _name_quantities(self) -> None:
        if (units := self.workspace.clock.units) != self._named:
            self._named = units
            for choice, names in ((self.field, _FIELDS), (self.profile, _PROFILES)):
                choice.set_titles({name: _title(name, units) for name in names})

    def _follow_motion(self) -> None:
        """Offer only what the faults can cause, and turn from a quantity that has become zero."""
        model, area = self.document.model, self._area
        offered = quantities.offered(model) + [MOTIONS] * model.has_dip_slip
        if offered == self._offered:
            return
        fresh = model.has_dip_slip and "ux" not in self._offered
        self._offered = offered
        keys = iter("123456789")
        for name, action in self.fields.items():
            action.setVisible(name in offered)
            action.setShortcut(next(keys, "") if name in offered else "")
        for action in self.styles.values():
            action.setVisible(model.has_dip_slip)
        for choice, plot, usual in (
            (self.field, area.field, quantities.usual(model)),
            (self.profile, area.profile, MOTIONS if model.has_dip_slip else "u"),
        ):
            choice.offer(offered)
            if (fresh and plot.quantity == "u") or plot.quantity not in offered:
                plot.set_quantity(usual)
            choice.show_value(plot.quantity)
        area.profile.changed.emit()  # all the motions may now be others

    def _set_style(self, style: str, shown: bool) -> None:
        self._area.motion.set_style(style if shown else "none")

    def _update(self) -> None:
        self.fields[self._area.field.quantity].setChecked(True)
        self.field.show_value(self._area.field.quantity)
        for style, action in self.styles.items():
            action.setChecked(style == self._area.motion.style)

    def _label(self, shown: bool) -> None:
        self._area.drawing.labels = shown
        self._area.section.redraw()

    def _set_theme(self, choice: str) -> None:
        storage.settings().setValue("theme", choice)
        theme.apply(choice)


def _title(name: str, units: Units | None = None) -> str:
    if name == MOTIONS:
        return f"{quantities.noun('u', units)}, all"
    return quantities.title(name, units)
