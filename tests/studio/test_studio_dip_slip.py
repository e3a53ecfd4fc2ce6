"""Dip-slip, straight ends and Poisson's ratio in the editor, with real mouse and key events."""

import os

import numpy as np
import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolButton

import solver
from solver.editing import Ref
from solver.model import Fault
from studio.document import blank
from tests.studio.driving import (
    LEFT,
    RIGHT,
    choose,
    click,
    double_click,
    drag,
    draw_fault,
    hold,
    let_go,
    load,
    move,
    pick,
    press,
    push,
    settle,
    tick,
    type_into,
    wait_until,
)
from tests.studio.driving import at as pixel_at

THRUST = blank().replace(faults=[Fault(name="Main", points=[(0, 0), (10, -10)], dip_slip=2)])


def fault(window):
    return window.document.model.faults[0]


def slips(window):
    return fault(window).slip, fault(window).dip_slip


def choose_kind(window, kind):
    QTest.mouseClick(window.properties.page.motion.kinds[kind], LEFT)


def open_thrust(window):
    load(window, THRUST)
    click(window, 5 - 5j)
    return window.properties.page


def right_click(window, z, *titles):
    click(window, z, RIGHT)
    menu = QApplication.activePopupWidget()
    pick(menu, *titles)
    menu.close()


def throw(window):
    """How far the ground steps up to the right at the fault's trace."""
    settle(window)
    x, _ = max(fault(window).points, key=lambda point: point[1])
    return np.diff(window.results.current.at([x - 0.01, x + 0.01]).uy).item()


def test_one_click_turns_a_drawn_fault_into_a_thrust_and_the_next_fault_is_one_too(window):
    draw_fault(window, 0, 10 - 10j)
    motion = window.properties.page.motion
    assert not any(part.isVisible() for part in (motion.second, motion.rake, motion.apart))
    choose(motion.first.kind, "Elliptical")
    choose_kind(window, "dip_slip")
    assert slips(window) == (0, "1 * sqrt(1 - t**2)")
    assert motion.first.sense.text() == "reverse"
    assert throw(window) == pytest.approx(0.707, abs=0.02)
    press(window, "Ctrl+Z")
    assert motion.kinds["slip"].isChecked()
    press(window, "Ctrl+Shift+Z")
    draw_fault(window, -20, -15 - 6j)
    assert [(f.slip, f.dip_slip) for f in window.document.model.faults[1:]] == [(0, 1)]


def test_oblique_slip_is_an_amount_and_a_rake_or_two_components(window):
    motion = open_thrust(window).motion
    choose_kind(window, "oblique")
    type_into(motion.rake, "30")
    type_into(motion.first.value, "0")  # the rake outlasts it
    type_into(motion.first.value, "4")
    assert slips(window) == pytest.approx((-(12**0.5), 2))
    assert motion.first.sense.text() == "left-lateral, reverse"
    type_into(motion.rake, "up")
    QTest.mouseClick(motion.first.reverse, LEFT)
    assert (motion.first.value.text(), motion.rake.text()) == ("4", "-150")
    tick(motion.apart)
    type_into(motion.second.value, "3 * t")
    assert slips(window) == (pytest.approx(12**0.5), "3 * t")
    click(window, -15 - 15j)
    click(window, 5 - 5j)
    assert motion.apart.isChecked() and motion.second.isVisible()
    choose_kind(window, "dip_slip")
    assert slips(window) == (0, "3 * t")


def test_a_thrust_dragged_through_the_vertical_keeps_its_rising_side(window):
    page = open_thrust(window)
    end = hold(window, 10 - 10j, 6 - 10j)
    for x in (2, 0, -2, -10):
        move(window.section.viewport(), end := pixel_at(window, x - 10j))
        assert np.diff(solver.solve(window.document.model).at([-0.01, 0.01]).uy) > 1.3
    let_go(window, end)
    assert throw(window) == pytest.approx(1.41, abs=0.05)
    assert (slips(window), page.slip.sense.text()) == ((0, -2), "normal")
    assert window.document.history.count() == 1


def test_a_steep_fault_swung_past_the_horizontal_carries_its_motion_round(window):
    swung = Fault(points=[(0, -12), (0, -19)], slip="t + 1", dip_slip=1)
    load(window, blank().replace(faults=[swung]))
    drag(window, *(-12j + 7 * np.exp(1j * np.radians(np.arange(-90, 46, 15)))))
    assert slips(window) == ("-1 * (t + 1)", -1)
    drag(window, *(-12j + 7 * np.exp(1j * np.radians(np.arange(45, -76, -15)))))
    assert slips(window) == ("t + 1", 1)


def test_a_typed_dip_across_90_keeps_the_motion_and_a_mirror_keeps_the_name(window):
    page, notes = open_thrust(window), []
    window.document.noted.connect(notes.append)
    type_into(page.dip, "89.9")
    before = throw(window)
    type_into(page.dip, "90.1")
    assert throw(window) == pytest.approx(before, abs=1e-3)
    assert notes == ["Main is now normal: its sides move as before."]
    type_into(page.dip, "200")
    assert page.fields.error.isVisible() and page.dip.text() == "90.1"
    type_into(page.dip, "45")
    right_click(window, 5 - 5j, "Mirror")
    right_click(window, -5 - 5j, "Reverse the Points")
    assert fault(window).points == pytest.approx(np.array([(-10, -10), (0, 0)]))
    assert (page.slip.sense.text(), throw(window)) == ("reverse", pytest.approx(-1.41, abs=0.02))


def test_a_straight_end_is_picked_snapped_to_and_bounds_a_region(window):
    load(window, THRUST)
    push(window, "Boundary")
    click(window, -6)
    double_click(window, -10 - 4j)
    right_click(window, -10 - 4j, "Endless End", "Straight")
    settle(window)
    click(window, -17 - 3j)
    type_into(window.properties.page.fields.editors["poisson"], "0.4")
    settle(window)
    section = window.workspace.sketcher.section
    far = section.frame.scaled(np.array([-300 - 200j, -300 - 400j]))
    assert section.poisson(far) == pytest.approx([0.4, 0.25])
    click(window, -16 - 10j)
    assert window.document.selection == Ref("boundaries", 0)
    draw_fault(window, -5 - 10j, -15.8 - 10j)
    (a, b), tip = window.document.model.boundaries[0].points, window.document.model.faults[1]
    slope = (complex(*tip.points[1]) - complex(*a)) / (complex(*b) - complex(*a))
    assert slope.imag == pytest.approx(0, abs=1e-9)


def test_a_grid_of_poissons_ratio_is_watched_and_its_link_saved(window, answers, tmp_path):
    def write(ratio):
        grid.write_text(f"x,y,poisson\n0,0,{ratio}\n0,-9,{ratio}\n")
        os.utime(grid, (100 * ratio, 100 * ratio))

    def solved_with():
        now = window.results.current
        return now and now.section.poisson(np.array([-1j])).round(6).item()

    grid = tmp_path / "grid.csv"
    write(0.3)
    load(window, THRUST)
    click(window, -9 - 5j)
    answers(grid)
    QTest.mouseClick(window.properties.page.fields.editors["poisson"].findChild(QToolButton), LEFT)
    wait_until(lambda: solved_with() == 0.3)
    assert window.properties.page.grids["poisson"].isVisible()
    write(0.4)
    wait_until(lambda: solved_with() == 0.4)
    answers(tmp_path / "saved")
    press(window, "Ctrl+S")
    assert solver.load(tmp_path / "saved.toml").materials[0].poisson.grid == grid
