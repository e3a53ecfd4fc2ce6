"""The brush, the eraser and the eyedropper, with real mouse and key events."""

import numpy as np
import pytest

import solver
from tests.studio.driving import (
    CONTROL,
    at,
    click,
    drag,
    hold,
    hover,
    let_go,
    load,
    modulus_at,
    press,
    push,
    settle,
    tick,
    type_into,
)


@pytest.fixture
def painter(window):
    """A fault in uniform rock, with a brush of 6 GPa and 3 km in hand."""
    fault = solver.Fault(points=[(0, 0), (0, -12)], slip=1)
    load(window, window.document.model.replace(faults=[fault]))
    push(window, "Paint")
    for name, text in (("modulus", "6"), ("radius", "3")):
        type_into(window.tools.paint.form.editors[name], text)
    return window


def test_a_soft_stroke_is_one_step_and_a_smooth_field(painter):
    end = hold(painter, *np.linspace(6 - 4j, 20 - 4j, 30))
    settle(painter)
    assert painter.field.picture.quantity == "modulus"
    assert np.nanmin(painter.field.picture.values) == pytest.approx(
        6, rel=0.01
    )  # before letting go
    let_go(painter, end)
    assert painter.document.history.count() == 1
    across = np.array(modulus_at(painter, *(13 - 1j * np.linspace(4, 7.5, 60))))
    assert across[[0, -1]] == pytest.approx([6, 30], rel=0.01)
    assert np.diff(across).min() + 1e-3 >= 0 and np.diff(across).max() < 2
    push(painter, "Select")
    assert painter.field.quantity == "u"


def test_half_strength_goes_halfway_in_the_logarithm(painter):
    type_into(painter.tools.paint.form.editors["strength"], "0.5")
    click(painter, 10 - 6j)
    assert modulus_at(painter, 10 - 6j) == pytest.approx([np.sqrt(6 * 30)], rel=0.01)


def test_paint_is_saved_and_solves_the_same_headless(painter, answers, tmp_path):
    drag(painter, 6 - 2j, 12 - 4j, 20 - 2j)
    settle(painter)
    answers(tmp_path / "painted")
    press(painter, "Ctrl+S")
    x = np.linspace(-20, 30, 9)
    headless = solver.solve(solver.load(tmp_path / "painted.toml"))
    assert headless.at(x).u == pytest.approx(painter.results.current.at(x).u, abs=1e-9)


def test_a_stroke_is_the_same_at_any_zoom_and_exaggeration(painter):
    places = 8 - 1j * np.linspace(1, 7, 13)
    drag(painter, 4 - 4j, 12 - 4j)
    first = modulus_at(painter, *places)
    press(painter, "Ctrl+Z")
    painter.views.exaggerate(2)
    painter.section.zoom(1.6, 8 - 4j)
    drag(painter, 4 - 4j, 12 - 4j)
    assert modulus_at(painter, *places) == pytest.approx(first, rel=0.08)


def test_the_eraser_bares_the_material_and_the_eyedropper_reads_it(painter):
    drag(painter, 6 - 6j, 24 - 6j)
    press(painter, "E")
    drag(painter, 22 - 2j, 22 - 10j)
    assert modulus_at(painter, 10 - 6j, 22 - 6j) == pytest.approx([6, 30], rel=0.01)
    press(painter, "I")
    click(painter, 22 - 6j)
    assert painter.section.tool is painter.tools.paint
    assert float(painter.tools.paint.form.editors["modulus"].text()) == pytest.approx(30, rel=0.01)
    click(painter, 10 - 6j, keys=CONTROL)
    assert painter.tools.brush.settings.modulus == pytest.approx(6, rel=0.01)
    assert len(painter.document.model.strokes) == 2


def test_a_hard_edge_becomes_a_material_boundary(painter):
    tick(painter.tools.paint.form.editors["hard_edge"])
    drag(painter, 6 - 1j, 20 - 1j)
    settle(painter)
    model = painter.document.model
    assert not model.strokes and model.boundaries[0].closed
    assert modulus_at(painter, 13 - 3.7j, 13 - 4.3j) == [6, 30]
    assert painter.results.current.converged
    press(painter, "E")
    drag(painter, 13 + 2j, 13 - 8j)
    assert modulus_at(painter, 7 - 1j, 13 - 1j, 19 - 1j) == [6, 30, 6]


def test_the_outline_follows_the_cursor_and_the_bracket_keys(painter):
    painter.section.setFocus()
    press(painter, "]")
    radius = painter.tools.brush.settings.radius
    assert radius > 3
    settle(painter)

    def darkest_on_the_rim():
        image = painter.section.viewport().grab().toImage()
        rim = 15 - 10j + radius * np.exp(1j * np.linspace(0, 6, 40))
        return min(image.pixelColor(at(painter, z)).lightness() for z in rim)

    bare = darkest_on_the_rim()
    hover(painter, 15 - 10j)
    assert darkest_on_the_rim() < bare - 30
