"""The dialog in which a figure is set up, beside a preview that is drawn in the background."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import fields, replace
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtCore import QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QLineEdit,
    QVBoxLayout,
    QWidget,
)

from solver.budget import Budget
from solver.errors import InputError
from solver.export.figure import drawn
from solver.options import DEFAULTS, PANELS, RANGES, VERTICAL_AXES, FigureOptions
from solver.plots.chart import shortened
from solver.plots.fit_pages import Sheet
from solver.plots.pages import Page
from studio import dialogs, widgets
from studio.worker import Cancel, Worker

Compose = Callable[[FigureOptions], Page | Sheet]

_COLUMNS = {"One column": 89, "Two columns": 183}  # millimetres, as in Nature
_PAUSE = 200  # milliseconds after the last change, before the preview is drawn again
_BORDER = 10  # pixels around the preview
_TIPS = {each.name: each.metadata["help"].partition(" (default")[0] for each in fields(DEFAULTS)}
_TIPS |= {
    "title": "Leave it empty for no title",
    "labels": "Leave it empty to take the curve out of the legend",
    "footnote": "The method and its error, under the figure. A warning is always shown",
    "quantity": "The field in the section",
    "stress_on": "The faults whose stress is shown",
}


class Drawn(NamedTuple):
    page: Page | Sheet
    image: QImage
    inches: QSizeF


class FigureDialog(QDialog):
    def __init__(
        self,
        parent: QWidget,
        worker: Worker,
        compose: Compose,
        options: FigureOptions,
        fields: Mapping[str, str],
        faults: Sequence[str],
    ) -> None:
        """`fields` are the titles of the quantities to choose from, and `faults` their names."""
        super().__init__(parent)
        self.options, self._worker, self._compose = options, worker, compose
        self._last: tuple[FigureOptions, Page | Sheet] | None = None
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE)
        self._timer.timeout.connect(self._draw)
        self.preview, self.status = _Preview(self._timer.start), widgets.Note()
        self.panels: dict[str, QCheckBox] = {}
        self.labels: dict[str, QLineEdit] = {}
        self.editors: dict[str, Any] = {}
        self._page, self._content, self._legend = map(_Group, ("Page", "Panels", "Legend"))
        self._add_editors(fields, faults)
        self._buttons = dialogs.ok_and_cancel(self)
        self.export = self._buttons.button(QDialogButtonBox.StandardButton.Ok)
        self.export.setText("&Export…")
        side = widgets.scrolling(self._page, self._content, self._legend)
        for group in (self._content, self._legend):  # until the first page is known
            group.hide()
        side.setFixedWidth(24 * self.fontMetrics().height() - 40)
        body, foot = widgets.row(side, self.preview), widgets.row(self.status, self._buttons)
        widgets.fill(QVBoxLayout(self), body, foot, margin=8)
        for part in (body, self.status):
            widgets.stretch(part)
        self.resize(min(parent.width() - 80, 1400), parent.height() - 60)
        self.export.setFocus()
        self.finished.connect(self._stop)

    def _add_editors(self, fields: Mapping[str, str], faults: Sequence[str]) -> None:
        self._add(self._page, "width", "Width", width := self._number("width", " mm"))
        sizes = [widgets.button(t, partial(width.setValue, mm)) for t, mm in _COLUMNS.items()]
        self._page.rows.addRow("", widgets.row(*sizes, spacing=3))
        self._add(self._page, "dpi", "Resolution", self._number("dpi", " dpi"))
        self._add(self._page, "title", "Title", title := QLineEdit(self.options.title or ""))
        title.textEdited.connect(lambda text: self._change(title=text))
        self._add(self._page, "footnote", "Footnote", footnote := QCheckBox())
        footnote.setChecked(self.options.footnote)
        footnote.toggled.connect(lambda on: self._change(footnote=on))
        named: dict[Any, str] = {None: "The first four faults" if faults[4:] else "All faults"}
        named |= {(name,): shortened(name, 24) for name in faults}
        add = partial(self._add, self._content)
        add("quantity", "Field", self._choice("quantity", fields))
        add("vertical", "Vertical axis", self._choice("vertical", VERTICAL_AXES))
        add("exaggeration", "Exaggeration", self._number("exaggeration", "", 2))
        add("stress_on", "Stress on", self._choice("stress_on", named))

    def _add(self, group: "_Group", name: str, title: str, editor: QWidget) -> None:
        editor.setToolTip(_TIPS[name])
        editor.setAccessibleName(title)
        group.rows.addRow(title, editor)
        self.editors[name] = editor

    def _number(self, name: str, unit: str, decimals: int = 0) -> QDoubleSpinBox:
        """An option that may be None shows "Automatic" at zero."""
        box, (low, high) = QDoubleSpinBox(suffix=unit, decimals=decimals), RANGES[name]
        box.setRange(0 if decimals else low, high)
        box.setSpecialValueText("Automatic" * bool(decimals))
        box.setValue(getattr(self.options, name) or 0)
        box.valueChanged.connect(lambda value: self._change(**{name: value or None}))
        return box

    def _choice(self, name: str, titles: Mapping[Any, str]) -> widgets.Choice:
        choice = widgets.Choice(titles, lambda value: self._change(**{name: value}))
        choice.show_value(getattr(self.options, name))
        return choice

    def _change(self, **changes: Any) -> None:
        self.options = replace(self.options, **changes)
        self._timer.start()

    def _tick(self) -> None:
        self._change(panels=[name for name, box in self.panels.items() if box.isChecked()])
        self._keep_one()

    def _keep_one(self) -> None:
        """The last panel cannot be turned off."""
        for box in self.panels.values():
            box.setEnabled(any(b.isChecked() for b in self.panels.values() if b is not box))

    def _relabel(self, curve: str, text: str) -> None:
        self._change(labels=self.options.labels | {curve: text})

    def _draw(self) -> None:
        self.status.say("Drawing the preview…", "muted")
        work = partial(_drawn, self._composed, self.options, self.preview.room)
        self._worker.submit(work, done=self._show, refused=self._refuse)

    def _composed(self, options: FigureOptions) -> Page | Sheet:
        """On the worker's thread. Other words or another resolution need no new field."""
        content = replace(options, title=None, labels=None, footnote=True, dpi=DEFAULTS.dpi)
        if not self._last or self._last[0] != content:
            self._last = content, self._compose(content)
        return self._last[1]

    def _stop(self) -> None:
        self._timer.stop()
        self._worker.drop()

    def _refuse(self, error: InputError) -> None:
        self.status.say(str(error), "error")
        self.preview.show_image(QImage())
        self.export.setEnabled(False)

    def _show(self, found: Drawn) -> None:
        size, pixels = found.inches * 25.4, found.inches * self.options.dpi
        self.status.setText(
            f"{size.width():.0f} × {size.height():.0f} mm. "
            f"As a PNG, {int(pixels.width()):,} × {int(pixels.height()):,} pixels."
        )
        self.export.setEnabled(True)
        self.preview.show_image(found.image)
        if self.options.title is None and not self.editors["title"].text():
            self.editors["title"].setText(found.page.title)
            self.editors["title"].setCursorPosition(0)
        if isinstance(found.page, Page) and not self._timer.isActive():
            self._show_panels(found.page)
            self._show_curves(found.page.curves)

    def _show_panels(self, page: Page) -> None:
        for name in (name for name in PANELS if name in page.offered):
            if name not in self.panels:
                self.panels[name] = box = QCheckBox(PANELS[name])
                box.clicked.connect(self._tick)
                self._content.rows.insertRow(len(self.panels), box)
            self.panels[name].setChecked(name in page.shown)
        self._keep_one()
        sections = "field" in page.shown or "structure" in page.shown
        rows = {"quantity": "field" in page.shown or "strain" in page.shown}
        rows |= {"vertical": sections, "exaggeration": sections}
        rows["stress_on"] = "fault-stress" in page.shown and self.editors["stress_on"].count() > 2
        for name, shown in rows.items():
            self._content.rows.setRowVisible(self.editors[name], shown)
        self._content.setVisible(bool(page.offered))

    def _show_curves(self, curves: Sequence[str]) -> None:
        for curve in (curve for curve in curves if curve not in self.labels):
            self.labels[curve] = editor = QLineEdit(self.options.labels.get(curve, curve))
            editor.setCursorPosition(0)  # a long name shows its beginning
            editor.setToolTip(_TIPS["labels"])
            editor.setPlaceholderText("Not in the legend")
            editor.textEdited.connect(partial(self._relabel, curve))
            self._legend.rows.addRow(name := widgets.Note(shortened(curve, 18), "text"), editor)
            name.setWordWrap(False)
        for curve, editor in self.labels.items():
            self._legend.rows.setRowVisible(editor, curve in curves)
        self._legend.setVisible(bool(curves))


def _drawn(compose: Compose, options: FigureOptions, room: QSizeF, cancelled: Cancel) -> Drawn:
    """The figure as it will be exported, at the resolution that fills a room in pixels."""
    from solver.export.style import pixels  # Matplotlib is slow to import

    page, budget = compose(options), Budget(cancelled=cancelled)
    budget.check()
    figure = drawn(page, options)
    budget.check()
    inches = QSizeF(*figure.get_size_inches())
    figure.set_dpi(max(min(room.width() / inches.width(), room.height() / inches.height()), 20))
    rgb = pixels(figure)
    height, width, _ = rgb.shape
    image = QImage(rgb.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return Drawn(page, image.copy(), inches)


class _Group(QWidget):
    """Labelled rows under a heading."""

    def __init__(self, title: str) -> None:
        super().__init__()
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 4)
        self.rows.setVerticalSpacing(3)
        self.rows.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.rows.addRow(widgets.heading(title))


class _Preview(QWidget):
    """A picture, as large as it fits, on a grey ground that sets off the white of the page."""

    def __init__(self, resized: Callable[[], object]) -> None:
        super().__init__()
        self.image, self._resized = QImage(), resized

    @property
    def room(self) -> QSizeF:
        """In the screen's own pixels."""
        return self._area().size() * self.devicePixelRatioF()

    def _area(self) -> QRectF:
        return QRectF(self.rect()).adjusted(_BORDER, _BORDER, -_BORDER, -_BORDER)

    def show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = QSizeF(self.image.size()) / self.devicePixelRatioF()
        if size.width() > self.width() or size.height() > self.height():  # until it is drawn anew
            size.scale(self._area().size(), Qt.AspectRatioMode.KeepAspectRatio)
        box = QRectF(self._area().topLeft(), size)
        box.moveCenter(self._area().center())
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(128, 128, 128, 90))
            painter.drawImage(box.toRect(), self.image)
