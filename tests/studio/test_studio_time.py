"""Viscous rock and the earthquake cycle, under the slider."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

import resources
import solver
from solver.editing import Ref
from solver.export import animation
from solver.plots.along import along_fault
from studio.document import blank
from tests.studio.driving import (
    LEFT,
    choose,
    click,
    hold,
    let_go,
    load,
    pick,
    press,
    push,
    settle,
    tick,
    type_into,
    wait_until,
)

BASE = solver.Boundary(points=[(-1, -20), (1, -20)], start="left", end="right")
ELASTIC = blank().replace(
    faults=[solver.Fault(name="Main", points=[(0, 0), (0, -15)], slip="2 * (1 - t**2)**1.5")],
    boundaries=[BASE],
    materials=[solver.Material(modulus=30), solver.Material(name="Weak", at=(9, -30), modulus=30)],
)
VISCOUS = ELASTIC.replace(
    materials=[ELASTIC.materials[0], ELASTIC.materials[1].replace(viscosity=1e19)],
    time={"years": [0, 10, 100]},
)


def slide(window, share):
    slider = window.times.bar.slider
    QTest.mouseClick(slider, LEFT, pos=QPoint(round(slider.place(share)), 8))
    return window.workspace.clock.time


def shown_profile(window):
    return window.profile.chart.items[0]


def test_typing_a_viscosity_brings_the_slider_and_undo_takes_it_away(window):
    load(window, ELASTIC)
    assert not window.times.bar.isVisible() and window.tree.item_of(Ref("time")).isHidden()
    assert not window.tabs.buttons["Series"].isVisible() and not window.times.play.isEnabled()
    window.document.select(Ref("materials", 1))
    page = window.properties.page
    assert not page.has_transient.isVisible() and not page.maxwell.isVisible()
    type_into(page.fields.editors["viscosity"], "19")
    settle(window)
    assert "Is it a logarithm?" in window.problems.problems[0].message
    type_into(page.fields.editors["viscosity"], "1e19")
    settle(window)
    assert page.maxwell.text() == "10.6 years" and window.times.bar.isVisible()
    assert window.document.model.time.years == (0, 10, 100, 1000)
    assert list(window.profile.lines) == ["0 yr", "10 yr", "100 yr", "1000 yr"]
    window.field.set_quantity("viscosity")
    settle(window)
    picture = window.field.picture
    assert picture.values[-1, 0] == 19 and np.nanmax(picture.values) == picture.scale.limits[1]

    tick(page.has_transient)
    assert window.document.model.materials[1].transient.viscosity == 1e18
    for _ in range(3):
        window.document.history.undo()
    settle(window)
    assert window.document.model == ELASTIC and not window.times.bar.isVisible()
    assert window.field.quantity == "u"


def test_the_slider_moves_the_profile_and_the_field_without_a_solve(window):
    load(window, VISCOUS)
    solution, seen = window.results.current, []
    for share in (0.3, 1):
        time = slide(window, share)
        assert not window.results.solving and window.results.current is solution
        line, picture = shown_profile(window), window.field.picture
        np.testing.assert_allclose(line.y, solution.at(line.x, time=time).u, atol=1e-9)
        x, y = picture.screen.lattice(2)
        np.testing.assert_allclose(picture.values[-1], solution.at(x, y[-1], time).u, atol=1e-9)
        seen.append((picture.scale.limits, window.profile.chart.y.limits))
    assert time == 100 and seen[0] == seen[1]

    choose(window.times.bar.kind, "Velocity")
    assert window.profile.chart.y.label.startswith("Velocity u")
    assert "m/yr" in window.field.picture.scale.label
    choose(window.times.bar.kind, "Change since time 0")
    window.section.setFocus()
    press(window, ",")
    line = shown_profile(window)
    change = solution.at(line.x, time=10).u - solution.at(line.x).u
    np.testing.assert_allclose(line.y, change, atol=1e-9)
    press(window, "Space")
    wait_until(lambda: window.workspace.clock.time > 12)
    press(window, "Space")
    assert not window.workspace.clock.playing


def test_a_drag_leaves_a_viscous_result_stale_until_it_ends(window):
    load(window, VISCOUS)
    slide(window, 1)
    window.document.select(Ref("faults", 0))
    pixel = hold(window, -15j, 2 - 14j, 4 - 12j)
    assert window.results.outdated and not window.results.solving
    assert window.status.state.text() == "Stale · Solves when you let go"
    let_go(window, pixel)
    settle(window)
    line, solution = shown_profile(window), window.results.current
    assert solution.model.faults[0].points[-1][0] > 3
    np.testing.assert_allclose(line.y, solution.at(line.x, time=100).u, atol=1e-9)


def test_a_point_and_a_fault_through_time_and_their_tables(window, answers, tmp_path, monkeypatch):
    load(window, VISCOUS)
    solution = window.results.current
    QTest.mouseClick(window.tabs.buttons["Series"], LEFT)
    click(window, 25 + 3j)
    settle(window)
    line, place = window.series.view.chart.items[0], window.series.place
    assert place.imag == 0
    np.testing.assert_allclose(line.y, solution.at(place.real, time=line.x).u[:, 0], atol=1e-9)
    answers(tmp_path / "series.csv")
    QTest.mouseClick(window.series.save, LEFT)
    settle(window)
    table = pd.read_csv(tmp_path / "series.csv")
    assert table["time"].is_monotonic_increasing and table["u"].iloc[-1] == pytest.approx(
        line.y[-1]
    )

    window.raise_panel("Stress")
    time = slide(window, 0.8)
    settle(window)
    now, then = (along_fault(0, solution.at_time(t))["shear_stress"] for t in (time, 0))
    np.testing.assert_allclose(window.fault_stress.columns["shear_stress"], now)
    assert np.nanmean(now - then) > 0.05 and "100 yr" in window.fault_stress.view.lines
    answers(tmp_path / "stress.csv")
    QTest.mouseClick(window.fault_stress.save, LEFT)
    settle(window)
    assert pd.read_csv(tmp_path / "stress.csv")["time"].unique().tolist() == [0, 10, 100]

    monkeypatch.setitem(animation.write_animation.__kwdefaults__, "frames", 2)
    answers(tmp_path / "slip.gif")
    pick(window.exports.menu, "Animation")
    settle(window)
    with Image.open(tmp_path / "slip.gif") as gif:
        assert gif.n_frames == 2


def test_a_faults_history_is_offered_as_its_unit_allows(window):
    load(window, ELASTIC)
    push(window, "Live")
    window.document.select(Ref("faults", 0))
    history = window.properties.page.history
    assert not any(editor.isVisible() for editor in history.fields.editors.values())
    choose(history.kind, "As afterslip")
    assert window.document.model.faults[0].afterslip and window.workspace.clock.timeline.log

    load(window, solver.load(resources.example("relaxing-cycle")).replace(time=None))
    window.document.select(Ref("faults", 0))
    assert history.kind.view().isRowHidden(history.kind.findText("As afterslip"))
    type_into(history.fields.editors["recurrence"], "300")
    type_into(history.fields.editors["elapsed"], "40")
    assert window.document.model.time.years == (0, 15, 75, 150, 285)
    window.document.select(Ref("time"))
    type_into(window.properties.page.years, "50; -1")
    assert window.properties.page.fields.error.isVisible()
    type_into(window.properties.page.years, "250, 0 20")
    assert window.document.model.time.years == (0, 20, 250)
    window.document.select(Ref("faults", 0))
    choose(history.kind, "Steadily")
    assert window.document.model.faults[0].elapsed == 0 and not window.times.bar.isVisible()
