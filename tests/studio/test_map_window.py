import time
from dataclasses import asdict

import numpy as np
import pytest
from PySide6.QtTest import QTest

import solver
from solver import maps
from solver.data import Swath, project, read_velocities
from solver.export.map import map_page
from solver.export.page import lay_out
from solver.fitting import read_sites
from solver.model import Units
from solver.options import DEFAULTS
from solver.plots.chart import Image, Line, Text
from studio.data.map import HANDLES
from studio.data.swath import SwathDialog
from tests.fitting.synthetic import deep, uniform
from tests.maps import made_up
from tests.maps.made_up import DEGREES, SWATH, UTM, geotiff
from tests.studio.driving import (
    LEFT,
    PLAIN,
    choose,
    load,
    move,
    pick,
    settle,
    type_into,
    wait_until,
)
from tests.studio.test_data_window import CARRIZO, EXAMPLES, accept, enter_swath, pixel, push

RATES = uniform(deep(20, 10)).replace(units=Units(length="km", slip="mm/yr"))


def pull(plot, start, end):
    places = [pixel(plot, z) for z in np.linspace(start, end, 5)]
    QTest.mouseMove(plot.viewport(), places[0])
    QTest.mousePress(plot.viewport(), LEFT, PLAIN, places[0])
    for place in places[1:]:
        QTest.qWait(15)  # the scene takes only so many moves a second
        move(plot.viewport(), place)
    QTest.mouseRelease(plot.viewport(), LEFT, PLAIN, places[-1])


def add_at(swath):
    def reply(dialog):
        enter_swath(dialog, swath)
        push(dialog.go)

    return reply


def open_map(window):
    pick(window.menus["Data"], "Show the Map")
    wait_until(lambda: window.map.panel)
    settle(window)
    return window.map.panel


def drawn(view, kind):
    return [item for item in view.chart.items if isinstance(item, kind)]


def test_data_sets_have_the_same_colours_on_the_map_and_on_the_profile(window, tmp_path):
    path, thrust = EXAMPLES / "carrizo-velocities.csv", RATES.faults[0].replace(dip_slip=5)
    model = maps.place(RATES.replace(faults=[thrust]), Swath(**CARRIZO))
    for component in ("along", "across"):
        source = maps.velocities(path, component=component)
        model = maps.add(model, maps.project(source, Swath(**CARRIZO)), tmp_path, name=component)
    load(window, model)
    on_map = {line.label: line.colour for line in drawn(open_map(window).map, Line) if line.label}
    on_profile = {item.label: item.colour for item in window.profile.chart.items}
    assert len(set(on_map.values())) == 2 and on_map.items() <= on_profile.items()

    (axes,) = lay_out(map_page(model), DEFAULTS).axes
    assert axes.get_legend().get_window_extent().y0 >= axes.bbox.y1  # it covers no site or scale


def test_the_swath_is_dragged_turned_and_widened(window):
    path = EXAMPLES / "carrizo-velocities.csv"
    model = maps.place(RATES, Swath(-119.3, 35.0, 0, 20, 80))
    dialog = SwathDialog(window, model, maps.velocities(path), True)
    dialog.show()
    settle(dialog)
    view = dialog.map

    def handle(name):
        return view.places(np.array([HANDLES[name]]))[0]

    pull(view, -119.1 + 35.05j, -119.6 + 35.3j)
    assert (dialog.swath.lon, dialog.swath.lat) == pytest.approx((-119.8, 35.25), abs=0.02)
    pull(view, handle("right"), view.places(np.array([0.5 + 2j]))[0])
    assert (dialog.swath.strike, dialog.swath.half_length) == pytest.approx((315, 56.6), abs=2)
    pull(view, handle("behind"), view.places(np.array([-2j]))[0])
    settle(dialog)
    assert dialog.fields.boxes["half_width"].value() == pytest.approx(40, abs=2)
    expected = project(read_velocities(path), dialog.swath)
    push(dialog.show_normal)
    for plot, key in ((dialog.profile, "u"), (dialog.normal, "normal")):
        assert plot.isVisible()
        np.testing.assert_allclose(plot.chart.items[0].y, expected[key])
    assert "moves the model's section" in dialog.message.text()
    assert "nearest" in enter_swath(dialog, {"lat": 10}) and not dialog.go.isEnabled()
    dialog.close()
    dialog.dispose()


def test_a_reopened_section_moves_on_the_map_and_keeps_its_settings(window, answers, tmp_path):
    load(window, RATES)
    answers(EXAMPLES / "carrizo-velocities.csv", accept, add_at(CARRIZO))
    pick(window.menus["Data"], "Import GNSS")
    settle(window)
    model = window.document.model
    data = model.observations[0].replace(exclude=("LOMP",), sigma_floor=0.5)
    window.document.edit(model.replace(observations=(data,)), "Edit")
    answers(path := tmp_path / "model.toml")
    pick(window.menus["File"], "Save")
    load(window, before := solver.load(path))

    panel = open_map(window)
    pull(panel.map, *panel.map.places(np.array([1j, 2.8j])))
    settle(window)
    assert window.document.model.place.half_width == pytest.approx(70, abs=3)
    answers(path := tmp_path / "moved.toml")
    pick(window.menus["File"], "Save As")
    (sites,) = read_sites(solver.load(path))
    assert sites.table.file.parent == tmp_path and sites.table.sigma_floor == 0.5
    assert len(sites.x) > 40 and list(sites.names[~sites.used]) == ["LOMP"]

    choose(panel.arrows, "Residuals")
    settle(window)
    (arrows,), (found,) = panel.map.content.sites, window.overlay.comparison.sets
    np.testing.assert_allclose(abs(arrows.motion), abs(found.residual[sites.used]))
    assert {"SW", "NE"} < {item.text for item in drawn(panel.map, Text)}

    answers("OK")
    type_into(panel.fields.boxes["lat"], "10")
    settle(window)
    assert "cannot be projected" in answers.seen[-1] and panel.fields.boxes["lat"].value() == 35.271
    window.document.history.undo()
    assert window.document.model.place == before.place and panel.map.content.swath.half_width == 25


def test_a_raster_asks_what_it_lacks_and_ends_in_the_map_and_its_inset(window, answers, tmp_path):
    velocity = made_up.line_of_sight(DEGREES, -12, made_up.oblique)

    def answer(dialog):
        options = dialog.options
        assert '"Unit"' in enter_swath(dialog, asdict(SWATH)) and not dialog.go.isEnabled()
        choose(options.unit, "mm/yr")
        assert "heading" in enter_swath(dialog, {})
        type_into(options.editors["heading"], "-12")
        type_into(options.editors["incidence"], "38")
        assert '"Positive is"' in enter_swath(dialog, {}) and not dialog.go.isEnabled()
        choose(options.editors["positive"], "toward")
        assert "40 bins" in enter_swath(dialog, {}) and "as given" in dialog.facts.text()
        push(dialog.go)

    load(window, RATES)
    answers(made_up.gmt(tmp_path / "track.grd", velocity), answer)
    pick(window.menus["Data"], "Import InSAR")
    settle(window)
    (data,) = window.document.model.observations
    assert (data.name, data.ramp, data.source.incidence) == ("track", True, 38)

    panel = open_map(window)
    (traces := tmp_path / "faults.gmt").write_text("-117.4 35.6\n-117.0 35.2\n")
    answers(traces)
    pick(window.menus["Data"], "Import Fault Traces")
    settle(window)
    wait_until(lambda: any(np.isclose(line.x, -117.4).any() for line in drawn(panel.map, Line)))
    assert drawn(panel.map, Image)
    push(panel.inset)
    settle(window)
    answers("Export…", tmp_path / "map.svg", "Export…", tmp_path / "figure.svg")
    pick(window.menus["Data"], "Export the Map")
    pick(window.menus["File"], "Export", "Figure")
    settle(window)
    assert "Toward the satellite (mm/yr)" in (tmp_path / "map.svg").read_text("utf-8")
    assert " km</text>" in (tmp_path / "figure.svg").read_text("utf-8")


def test_relief_and_a_slab_come_from_rasters_as_one_undo_step_each(window, answers, tmp_path):
    x = made_up.located(UTM)[0]
    load(window, RATES)
    answers(geotiff(tmp_path / "dem.tif", 500 + 5 * x, UTM), add_at(asdict(SWATH)))
    pick(window.menus["Data"], "Import Relief")
    wait_until(lambda: window.document.model.ground)
    assert window.document.model.ground.points[-1] == pytest.approx((60, 0.8), abs=1e-3)

    def as_boundary(dialog):
        choose(dialog.becomes, "A boundary")
        add_at({})(dialog)

    answers(geotiff(tmp_path / "moho.tif", 30e3 + 100 * x, UTM), as_boundary)
    pick(window.menus["Data"], "Import a Fault or Boundary")
    settle(window)
    assert window.document.model.boundaries[0].points == ((-60, -24), (60, -36))
    assert window.results.current and window.document.history.count() == 2


def test_a_section_without_a_place_is_put_on_the_map_by_a_double_click(window):
    load(window, RATES)
    panel = open_map(window)
    assert "no place" in panel.note.text() and not panel.inset.isEnabled()
    QTest.mouseDClick(panel.map.viewport(), LEFT, PLAIN, pixel(panel.map, 85 + 28j))
    settle(window)
    place = window.document.model.place
    assert (place.lon, place.lat) == pytest.approx((85, 28), abs=2) and panel.map.bounds.size < 5


def test_stop_ends_a_slow_move_and_leaves_the_section_where_it_was(window, monkeypatch):
    def endless(source, swath, progress):
        while True:
            progress(0.5)
            time.sleep(0.01)

    load(window, "carrizo")
    panel, before = open_map(window), window.document.model
    monkeypatch.setattr("solver.maps.placing.project", endless)
    type_into(panel.fields.boxes["strike"], "300")
    wait_until(panel.reading.isVisible)
    push(panel.reading.stop)
    settle(window)
    assert window.document.model == before and panel.fields.boxes["strike"].value() == 319
    assert not panel.reading.isVisible()
