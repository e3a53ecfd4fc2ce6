"""At 1280x720 nothing is cut off or covered, and what is empty takes no room."""

import sys

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QFontMetrics, QImage, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QScrollArea

import resources
import solver
from solver.editing import Ref
from solver.plots.chart import Axis, Chart, Line
from studio import widgets
from studio.canvas import labels
from studio.plots.axes import Side
from studio.plots.chart import ChartView, Strip
from tests.studio.driving import (
    LEFT,
    at,
    choose,
    click,
    drag,
    draw_fault,
    load,
    move,
    press,
    push,
    settle,
    type_into,
)


def tabs(window):
    return [title for title, button in window.tabs.buttons.items() if button.isVisible()]


def test_a_panel_takes_room_only_once_it_has_something_to_show(window):
    assert not window.profile.isVisible() and not tabs(window)
    before = window.section.mapTo(window, at(window, -10j))
    draw_fault(window, 0, -10j)
    assert window.profile.isVisible() and not window.area.strip.isVisible()
    assert tabs(window) == ["Stress"]
    shift = window.section.mapTo(window, at(window, -10j)) - before
    assert abs(shift.x()) <= 1 and 0 <= shift.y() < window.profile.height() / 2

    push(window, "Probe")
    drag(window, -5 - 2j, 5 - 2j)
    assert tabs(window) == ["Stress", "Probe"] and window.probe.isVisible()
    window.document.history.setClean()
    press(window, "Ctrl+N")
    settle(window)
    assert not (window.profile.isVisible() or window.tabs.isVisible() or tabs(window))


def test_the_profile_keeps_the_height_that_it_was_dragged_to(open_window):
    load(window := open_window(), "locked-fault")
    handle, start = window.area.handle(2), window.profile.height()
    QTest.mousePress(handle, LEFT, pos=QPoint(9, 1))
    move(handle, QPoint(9, 61))
    QTest.mouseRelease(handle, LEFT, pos=QPoint(9, 1))
    assert window.profile.height() == start + 60
    press(window, "Ctrl+N")
    window.close()
    load(window := open_window(), "locked-fault")
    assert abs(window.profile.height() - start - 60) <= 2


def test_the_residuals_give_way_where_three_plots_would_be_cramped(window):
    window.resize(1276, 684)  # what a title bar leaves of the screen
    load(window, "relaxing-carrizo")
    assert window.area.strip.isVisible() and not window.profile._aside
    QTest.mouseClick(window.tabs.buttons["Fit"], LEFT)
    settle(window)
    assert not window.area.strip.isVisible()
    assert min(window.profile.height(), window.section.height()) >= 155
    assert window.profile._aside == window.overlay.caption != ""
    QTest.mouseClick(window.tabs.buttons["Fit"], LEFT)
    settle(window)
    assert window.area.strip.isVisible() and not window.profile._aside


def test_the_map_gives_its_width_back(window):
    before = window.section.width()
    press(window, "Ctrl+M")
    settle(window)
    assert window.section.width() < before
    dock = window.docks.by_title["Map"]
    QTest.mouseClick(dock.findChild(QAbstractButton, "qt_dockwidget_closebutton"), LEFT)
    QTest.qWait(30)
    assert abs(window.section.width() - before) <= 2


def test_the_fitted_values_are_whole_beside_the_map(window):
    window.resize(1276, 684)
    model = solver.load(resources.example("carrizo"))
    load(window, model.replace(ground=None, boundaries=(), materials=model.materials[:1]))
    push(window, "Fit")
    settle(window)
    press(window, "Ctrl+M")
    settle(window)
    assert window.map.isVisible() and window.fit.values.isVisible()
    assert not any(
        a.horizontalScrollBar().isVisible() for a in window.fit.findChildren(QScrollArea)
    )


def test_the_posterior_is_whole_beside_the_map(window):
    window.resize(1276, 684)
    model = solver.load(resources.example("nepal"))
    load(
        window,
        model.replace(fit=model.fit.replace(free=(*model.fit.free, f"{model.faults[0].name}.dip"))),
    )
    push(window, "Fit")
    settle(window)
    press(window, "Ctrl+M")
    QTest.mouseClick(window.tabs.buttons["Posterior"], LEFT)
    settle(window)
    assert window.map.isVisible() and "Note" in window.report.values.table.headings
    assert not any(
        a.horizontalScrollBar().isVisible() for a in window.report.findChildren(QScrollArea)
    )


def test_the_map_closes_for_a_model_with_no_place(window):
    press(window, "Ctrl+M")
    settle(window)
    press(window, "Ctrl+N")
    assert not window.map.isVisible() and window.properties.isVisible()


def test_train_puts_the_brush_away_so_that_the_field_shows(window):
    draw_fault(window, 0, -10j)
    push(window, "Paint")
    assert window.field.quantity == "modulus"
    push(window, "Train")
    assert window.field.quantity == "u" and window.tools.actions[window.tools.select].isChecked()
    settle(window)


@pytest.mark.parametrize("height, span", [(45, 19), (46, 17), (70, 7.3), (90, 0.085), (300, 1.05)])
def test_the_numbers_on_an_axis_are_several_and_do_not_overlap(qapp, height, span):
    ((step, values),) = Side("left").tickValues(-0.49 * span, 0.51 * span, height)
    assert len(values) >= 2 and step / span * height >= 12


def test_the_numbers_near_the_ends_of_a_low_plot_are_drawn(qtbot):
    qtbot.addWidget(strip := Strip())
    strip.resize(500, 60)
    strip.show()
    strip.draw(Chart([Line(np.arange(2), np.arange(2))], y=Axis(limits=(-5.5, 5.5)), grid=True))
    QApplication.processEvents()
    with QPainter(image := QImage(500, 60, QImage.Format.Format_RGB32)) as painter:
        *_, numbers = strip.sides["left"].generateDrawSpecs(painter)
    del image
    assert sorted(float(text) for *_, text in numbers) == [-5, 0, 5]


def test_a_data_set_has_room_for_its_name_and_its_file(window):
    load(window, "nepal")
    window.document.select(Ref("observations", 0))
    settle(window)
    editors = window.properties.page.names.editors
    assert editors["file"].findChild(widgets.ElidedLabel).shown == "nepal-horizontal.csv"
    type_into(editors["name"], name := "wang_shen_2020.nepal across")
    assert window.document.model.observations[0].name == name
    assert editors["name"].fontMetrics().horizontalAdvance(name) < editors["name"].width()


def test_the_hint_about_the_section_goes_when_the_posterior_hides_it(window):
    load(window, "nepal")
    push(window, "Fit")
    settle(window)
    before = window.tabs.bar.pos()
    for shown in (False, True):
        QTest.mouseClick(window.tabs.buttons["Posterior"], LEFT)
        settle(window)
        assert window.tools.hint.isVisible() == window.section.isVisible() == shown
        assert window.tabs.bar.x() == before.x()


def test_a_new_drawing_shows_the_displacement_whatever_the_last_one_showed(window):
    load(window, "locked-fault")
    for menu in (window.views.field, window.views.profile):
        choose(menu, "Stress rate xz")
    press(window, "Ctrl+N")
    draw_fault(window, 0, -10j)
    assert window.field.picture.quantity == window.profile.quantity == "u"
    assert window.views.field.value == window.views.profile.value == "u"


def test_strike_slip_is_not_asked_about_poissons_ratio(window):
    draw_fault(window, 0, -10j)
    click(window, 15 - 5j)
    editors = window.properties.page.fields.editors
    assert editors["modulus"].isVisible() and not editors["poisson"].isVisible()
    click(window, -5j)
    QTest.mouseClick(window.properties.page.motion.kinds["dip_slip"], LEFT)
    click(window, 15 - 5j)
    assert editors["poisson"].isVisible()


def test_data_sets_have_a_legend_and_every_label_fits(window):
    model = solver.load(resources.example("carrizo"))
    load(window, model)
    assert not window.profile.legend
    (data,) = model.observations
    load(window, model.replace(observations=(data, data.replace(name="Campaign"))))
    QTest.mouseClick(window.tabs.buttons["Stress"], LEFT)
    settle(window)
    marks = {entry.text: entry.symbol for entry in window.profile.legend if entry.symbol}
    assert marks == {data.label: "o", "Campaign": "s"}
    section = window.section
    for plot in (window.profile, window.area.strip, section, window.fault_stress.view):
        axes = [*plot.sides.values(), *([section.bar.axis] * (plot is section))]
        for axis in (axis for axis in axes if axis.label.isVisible()):
            whole = QRectF(plot.rect()).adjusted(-5, -5, 5, 5)  # a label has a margin of its own
            assert whole.contains(axis.label.sceneBoundingRect()), axis.labelText

    colours = window.field.picture.scale.colours  # the rock far from a locked fault has the ends
    assert (colours[[0, -1]] @ [0.3, 0.59, 0.11]).min() > 0.28
    screen = section.frame
    placed = labels._placed(screen, window.workspace.sketcher.section, (), window.font())
    assert len(placed) > 1
    for _, patch in placed:
        assert QRectF(0, 0, screen.width, screen.height).contains(patch)
        assert abs(patch.center().x() - screen.pixel(0).real) > screen.width / 3


def test_a_label_stands_over_a_basin_that_it_would_hide(window):
    basin = solver.Boundary(points=[(2, 0), (8, -4), (20, -3), (26, 0)], smooth=True)
    rock = solver.Material(modulus=30), solver.Material(name="Sediment", at=(10, -1), modulus=6)
    fault = solver.Fault(points=[(0, -15), (0, -20)], end="down", slip=35)
    units = solver.Units(length="km", slip="mm/yr")
    load(window, solver.Model(units=units, faults=[fault], boundaries=[basin], materials=rock))

    def label(left, right, top):
        window.section.show_span(left, right, top)
        screen, section = window.section.frame, window.workspace.sketcher.section
        ((_, patch),) = labels._placed(screen, section, (), window.font())
        return screen.place(complex(patch.center().x(), patch.bottom()))

    foot = label(-75, 75, 10)
    assert 0 < foot.imag < 2 and 2 < foot.real < 26
    assert label(-5, 30, 2).imag < 0  # from near by, it fits inside


@pytest.mark.parametrize("count", [2, 40])
def test_a_legend_stands_above_its_plot_in_two_rows_at_most(qtbot, count):
    qtbot.addWidget(view := ChartView())
    view.resize(500, 140)
    view.show()
    view.draw(Chart([Line(np.arange(2), np.arange(2), f"Variant {k}") for k in range(count)]))
    QApplication.processEvents()
    boxes, entries = zip(*view._placed, strict=True)
    assert all(box.bottom() <= view.box.geometry().top() < 45 for box in boxes)
    assert all(box.right() <= view.width() for box in boxes)
    assert entries[-1].text == ("Variant 1" if count == 2 else f"and {41 - len(entries)} more")


def test_a_line_is_never_cut_within_a_word(qapp):
    text = "Click a curve or a region to edit it. Drag a point · or a whole curve, to move it."
    metrics = QFontMetrics(qapp.font())
    for width in range(90, metrics.horizontalAdvance(text) + 20, 7):
        shown = widgets.fitted(text, metrics, width)
        assert metrics.horizontalAdvance(shown) <= width
        start = shown.removesuffix(" …")
        assert text.startswith(start) and not text[len(start) :][:1].isalnum()
    assert shown == text


def test_a_long_message_is_not_cut_off_by_the_state(window):
    load(window, "locked-fault")
    status, message = window.status, "The fault has passed through the vertical, so it is. " * 3
    window.workspace.say(message.strip())
    QApplication.processEvents()
    needed = status.fontMetrics().horizontalAdvance(status.currentMessage())
    assert status.currentMessage() == message.strip() and needed < status.state.x()
    status.clearMessage()
    QApplication.processEvents()
    assert status.state.shown == status.state.text()


def test_hints_name_the_command_key_on_macos(open_window, monkeypatch):
    monkeypatch.setattr(widgets, "sys", type(sys)("sys"))
    widgets.sys.platform = "darwin"
    window = open_window()
    push(window, "Paint")
    assert "Command-click" in window.tools.hint.text()
    push(window, "Fault")
    assert any("Hold Command" in label.text() for label in window.findChildren(QLabel))
    assert not any("Ctrl" in label.text() for label in window.findChildren(QLabel))
    assert "Ctrl" not in window.help.text("shortcuts").partition("## Commands")[0]
