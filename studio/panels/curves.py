"""The properties of the ground, a fault, a boundary and a brush stroke."""

from typing import Any

from PySide6.QtWidgets import QWidget

from solver import editing
from solver.editing.objects import Points
from solver.model import Boundary, Fault, Ground, Stroke
from solver.quantities import label
from studio import widgets
from studio.forms import Form
from studio.forms.rows import RowsEditor
from studio.panels.properties import Page
from studio.panels.slip import SlipEditor
from studio.workspace import Workspace

_ENDS = {
    "labels": {"start": "Endless start", "end": "Endless end", "closed": "Closed lens"},
    "blanks": {"start": "no", "end": "no"},
}


def fewest_points(item: Any) -> int:
    return 3 if getattr(item, "closed", False) else 1 if isinstance(item, Ground | Stroke) else 2


class CurvePage(Page):
    fields: Form

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.points = RowsEditor("Points")
        self.points.entered.connect(self._set_points)
        self.points.chosen.connect(lambda row: self.document.select(self.ref, row))

    def arrange(self, *parts: QWidget) -> None:
        super().arrange(self.fields, *parts, self.points)

    def apply(self, item: Any, text: str = "") -> None:
        model = editing.reshape(self.document.committed, self.ref, item)
        self.document.redraw(model, text or f"Edit {type(item).__name__.lower()}")

    def _set_points(self, points: Points) -> None:
        self.apply(self.item.replace(points=points), "Edit points")

    def refresh(self) -> None:
        item, units = self.item, self.document.model.units
        self.fields.show_table(item, units)
        self.points.fewest = fewest_points(item)
        headings = label("x", units), label("y", units)
        self.points.show_rows(item.points, headings, self.document.point)


class GroundPage(CurvePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields = self.form(Ground)
        note = "x increases down the list, and the ground is level beyond both ends."
        self.arrange(widgets.Note(note))

    @property
    def item(self) -> Ground:
        return self.document.model.ground or Ground(points=((0, 0),))


class FaultPage(CurvePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields = self.form(Fault, without=["slip"], **_ENDS)
        self.slip = SlipEditor(self.document)
        self.arrange(self.slip)

    def refresh(self) -> None:
        super().refresh()
        self.slip.refresh()


class BoundaryPage(CurvePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields = self.form(Boundary, ["name", "smooth", "closed"], **_ENDS)
        self.arrange()

    def apply(self, item: Any, text: str = "") -> None:
        super().apply(item.replace(start=None, end=None) if item.closed else item, text)

    def refresh(self) -> None:
        super().refresh()
        for end in ("start", "end"):
            self.fields.show_row(end, not self.item.closed or bool(getattr(self.item, end)))


class StrokePage(CurvePage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.fields = self.form(Stroke, ["modulus"], blanks={"modulus": "None: it erases"})
        self.arrange()
