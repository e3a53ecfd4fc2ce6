import json
import shutil

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

import resources
import solver
from solver.editing import Ref
from solver.fitting import read_sites
from solver.model import Fault
from solver.plots.variants import scores_table
from tests.fitting.synthetic import arctangent, deep, observing, uniform
from tests.studio.driving import (
    LEFT,
    PLAIN,
    choose,
    load,
    pick,
    settle,
    type_into,
    wait_until,
)

EXAMPLES = resources.example("carrizo").parent
CARRIZO = {"lon": -119.827, "lat": 35.271, "strike": 319, "half_width": 25, "half_length": 100}
X = np.linspace(-40, 40, 16)


@pytest.fixture
def panel(window):
    window.raise_panel("Fit")
    return window.fit


@pytest.fixture
def overlay(window):
    return window.overlay


@pytest.fixture
def model(tmp_path):
    u = arctangent(X, 25, 12) + 9 * (np.arange(len(X)) == 3)
    return observing(uniform(deep(10, 8)), tmp_path / "sites.csv", X, u, 0.5)


def push(button):
    assert button.isEnabled() and button.isVisible()
    QTest.mouseClick(button, LEFT, PLAIN, QPoint(8, button.height() // 2))


def pixel(plot, z):
    return plot.mapFromScene(plot.box.mapViewToScene(QPointF(z.real, z.imag)))


def read(dialog):
    wait_until(lambda: dialog.message.text() != "Reading…")
    return dialog.message.text()


def enter_swath(dialog, numbers):
    settle(dialog)
    for key, value in numbers.items():
        type_into(dialog.fields.boxes[key], str(value))
    settle(dialog)
    return dialog.message.text()


def accept(dialog):
    read(dialog)
    push(dialog.go)


def fit(window, panel):
    push(panel.run)
    settle(window)


def test_from_a_table_of_velocities_to_a_fit_in_layers(window, answers, panel, overlay, tmp_path):
    def type_swath(dialog):
        assert enter_swath(dialog, CARRIZO).startswith("21 of 57 sites")
        assert dialog.profile.chart.x.ends == ("SW", "NE")
        push(dialog.go)

    def give_datum(dialog):
        assert "sea level" in read(dialog) and not dialog.go.isEnabled()
        choose(dialog.editor("Depths are below"), "The ground")
        accept(dialog)

    answers(EXAMPLES / "carrizo-velocities.csv", accept, type_swath)
    pick(window.menus["Data"], "Import GNSS")
    settle(window)
    assert window.document.model.units.slip == "mm/yr" and window.section.frame.left < -85
    push(panel.add_fault)
    fit(window, panel)
    assert "95% interval" in panel.values.text() and "poor" in panel.warnings.text()
    assert overlay.caption == "21 sites\nχ² = 296.4\nχ²/dof = 16.5"

    answers(EXAMPLES / "carrizo-layers.csv", give_datum)
    pick(window.menus["Data"], "Import a Seismic")
    settle(window)
    assert "has changed" in panel.status.text() and not panel.warnings.isVisible()
    before, steps = window.document.model, window.document.history.count()
    fit(window, panel)
    assert window.document.model.faults[0].slip == pytest.approx(33.68, abs=0.03)
    assert window.document.history.count() == steps + 1

    answers("Export…", tmp_path / "figure.svg", tmp_path / "table.csv", tmp_path)
    for title in ("Figure", "Data and", "All"):
        pick(window.menus["Data"], "Export the Fit", title)
        settle(window)
    assert "locking depth = 2" in (tmp_path / "figure.svg").read_text(encoding="utf-8")
    assert len(pd.read_csv(tmp_path / "table.csv")) == 21
    (summary,) = tmp_path.glob("*-fit/summary.json")
    assert json.loads(summary.read_text())["chi2"] == pytest.approx(311.2, rel=0.01)
    assert (
        solver.load(summary.with_name("fitted.toml"))
        .observations[0]
        .file.is_relative_to(summary.parent)
    )
    window.document.history.undo()
    assert window.document.model == before


def test_a_fitted_model_has_one_chi2_wherever_it_is_shown(window, panel, overlay):
    model = solver.load(resources.example("relaxing-carrizo"))
    load(window, model.replace(fit=model.fit.replace(free=("San Andreas.slip",))))
    window.raise_panel("Fit")
    fit(window, panel)
    chi2 = f"{window.document.model.outcome.chi2:.1f}"
    assert f"{overlay.comparison.chi2:.1f}" != chi2  # the preview is solved less finely
    assert f"χ² = {chi2} " in panel.misfits.text() and f"χ² = {chi2}\n" in overlay.caption
    window.document.select(Ref("observations", 0))
    assert f"χ² is {chi2}." in window.properties.page.misfit.text()
    window.pinning.pin.trigger()
    settle(window)
    assert scores_table(window.workspace.variants.compared).rows[0][1] == chi2

    window.document.select(Ref("materials", 1))
    type_into(window.properties.page.fields.editors["viscosity"], "1e20")
    settle(window)
    assert f"χ² = {overlay.comparison.chi2:,.0f}\n" in overlay.caption


def test_the_dialog_asks_for_what_the_file_lacks_and_lists_what_it_skips(window, answers, tmp_path):
    (path := tmp_path / "track.txt").write_text("Track 71\nd;speed\n-5;1,5\n0;<b>\n5;-1,5\n")

    def answer(dialog):
        assert "Distance" in read(dialog) and dialog.preview.item(0, 1).text() == "1,5"
        for title, choice in (
            ("Distance", "d"),
            ("Value", "speed"),
            ("Unit of distance", "km"),
            ("Unit of value", "cm/yr"),
        ):
            assert not dialog.go.isEnabled()
            choose(dialog.editor(title), choice)
            read(dialog)
        assert "sigma" in read(dialog)
        type_into(dialog.editor("Line of sight"), "-0.5")
        type_into(dialog.editor("One sigma"), "0.1")
        assert "1 row cannot" in read(dialog)
        assert [dialog.skipped.item(0, i).text() for i in (0, 1)] == [
            "4",
            'speed is "<b>", which is not a number',
        ]
        push(dialog.go)

    load(window, uniform(deep(1, 10)))
    answers(path, answer)
    pick(window.menus["Data"], "Import a Profile")
    settle(window)
    (sites,) = read_sites(window.document.model)
    assert (sites.value.tolist(), sites.sigma.tolist(), sites.table.line_of_sight) == (
        [15, -15],
        [1, 1],
        -0.5,
    )


def test_relief_is_one_undo_step(window, answers):
    load(window, before := uniform(deep(1, 10)))
    answers(EXAMPLES / "carrizo-relief.csv", accept)
    pick(window.menus["Data"], "Import Relief")
    settle(window)
    assert 0.5 < window.results.current.at(0).y[0] < 1
    window.document.history.undo()
    assert window.document.model == before


def test_a_site_is_named_on_hover_and_excluded_by_a_click(window, panel, overlay, model):
    load(window, model)
    data = overlay.comparison.sets[0]
    place = pixel(window.profile, complex(X[3], data.sites.value[3] - data.offset))
    QTest.qWait(15)
    QTest.mouseMove(window.profile.viewport(), place)
    assert overlay.pointers[0].text == "4 · click to exclude"
    QTest.mouseClick(window.profile.viewport(), LEFT, PLAIN, place)
    settle(window)
    assert window.document.model.observations[0].exclude == ("4",)
    for key in ("slip", "locking_depth"):
        push(panel.choices.free[key])
    fit(window, panel)
    assert (
        window.document.model.faults[0].slip == pytest.approx(25) and overlay.comparison.chi2 < 1e-6
    )

    data = overlay.comparison.sets[0]
    place = pixel(window.profile, complex(X[3], data.sites.value[3] - data.offset))
    QTest.mouseMove(window.profile.viewport(), place)
    QTest.mouseClick(window.profile.viewport(), LEFT, PLAIN, place)
    settle(window)
    assert overlay.comparison.count == 16 and "has changed" in panel.status.text()


def test_a_bound_is_named_and_limits_the_contours(window, panel, model):
    load(window, model)
    for key in ("slip", "locking_depth"):
        push(panel.choices.free[key])
    low, high = panel.choices.bounds["locking_depth"]
    type_into(high, "6")
    type_into(low, "7")
    assert panel.choices.error.isVisible() and low.text() == ""
    fit(window, panel)
    assert "by its bound of 6 km" in panel.warnings.text()
    push(panel.details)
    settle(window)
    assert "set by its bounds" in window.report.values.table.rows[1]
    assert 5.9 < window.report.contours.chart.y.limits[1] <= 6


def test_the_smoothing_of_a_slip_distribution_is_adjusted(window, panel, tmp_path):
    fault = Fault(name="Main", points=((0, 0), (0, -12)), slip="9 * sin(pi * t)**2")
    u = solver.solve(uniform(fault)).at(X).u
    load(
        window, observing(uniform(fault.replace(slip=1)), tmp_path / "a.csv", X, u, 0.01, ["slip"])
    )
    push(panel.choices.free["slip_distribution"])
    assert window.document.model.fit.free == ("Main.slip_distribution",)
    fit(window, panel)
    push(panel.details)
    report, (curve,) = window.report, window.report.slip.lines.values()
    assert report.automatic.isChecked() and curve.getData()[0].max() == pytest.approx(9, abs=1.5)
    QTest.keyClick(report.weight, Qt.Key.Key_End)
    settle(window)
    assert window.document.model.fit.smoothing == 100 and not report.automatic.isChecked()
    assert np.abs(np.diff(curve.getData()[0], 2)).max() < 1e-3


def test_stop_or_an_edit_ends_a_fit_and_changes_nothing(window, panel, model):
    load(window, model)
    push(panel.choices.free["slip"])
    before = window.document.model
    push(panel.run)
    assert panel.run.text() == "Stop"
    fit(window, panel)
    assert window.document.model is before and panel.run.text() == "Fit"
    push(panel.run)
    window.document.edit(edited := before.replace(faults=(deep(3, 4),)), "Edit")
    settle(window)
    assert window.document.model is edited and "stopped" in panel.status.text()


def test_a_missing_data_file_is_explained(window, panel, overlay, model, tmp_path):
    shutil.move(tmp_path / "sites.csv", tmp_path / "elsewhere.csv")
    load(window, model)
    push(panel.choices.free["slip"])
    fit(window, panel)
    assert "no such file" in overlay.problem and "no such file" in panel.status.text()


def test_the_probe_names_rates_as_the_plots_do(window):
    for example, title in (("carrizo", "Velocity u"), ("basin", "Displacement u")):
        load(window, example)
        window.raise_panel("Probe")
        assert window.probe.quantity.currentText() == title


def test_an_unreadable_file_shows_no_axes(window, answers, tmp_path):
    def look(dialog):
        assert "no rows" in read(dialog) and dialog.go.icon().isNull()
        assert not dialog.picture.plot.getAxis("left").isVisible()
        dialog.reject()

    (path := tmp_path / "words.txt").write_text("only words\n")
    answers(path, look)
    pick(window.menus["Data"], "Import GNSS")


def test_enter_goes_on_through_an_import(window, answers):
    def enter(dialog):
        wait_until(dialog.go.isEnabled)
        QTest.keyClick(dialog.focusWidget(), Qt.Key.Key_Return)

    answers(EXAMPLES / "carrizo-sites.csv", enter)
    pick(window.menus["Data"], "Import a Profile")
    settle(window)
    assert window.document.model.observations
