"""Fits of dip-slip, to data that look across the strike, up, or along a line of sight."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.text import Text

import solver
from solver.export.figure import drawn
from solver.fitting import compare, fit
from solver.fitting.closed_form import ClosedForm
from solver.geometry import build
from solver.model import Fault
from solver.options import DEFAULTS, FigureOptions
from solver.parameters import with_values
from solver.plots.fit_pages import fit_page
from solver.plots.profile import heights
from tests.fitting.synthetic import least_squares, observing, realistic, uniform

X = np.sinh(np.linspace(-2.5, 2.5, 30)) * 8
ACROSS, UP = np.eye(3)[:2]
SIGHT = np.column_stack(
    [np.linspace(0.5, 0.66, len(X)), np.linspace(0.85, 0.73, len(X)), 0.17 + 0 * X]
)
THRUST = Fault(name="Main", points=((0, -3), (8, -12)), dip_slip=20)


def seen(model, look):
    at = solver.solve(model).at(X)
    return (look * np.column_stack([at.ux, at.uy, at.u])).sum(axis=1)


def with_gnss(start, truth, folder, free, table=None):
    model = observing(start, folder / "across.csv", X, seen(truth, ACROSS) + 5, 0.1, look=ACROSS)
    return observing(model, folder / "up.csv", X, seen(truth, UP), 0.2, free, table, look=UP)


@pytest.mark.parametrize("end", [None, "straight"])
@pytest.mark.parametrize("dip", [35, 90, 130])
def test_the_closed_form_follows_the_solver_as_a_fault_moves(end, dip):
    model = uniform(THRUST.replace(slip=-7, end=end))
    values = {"dip": dip, "position": 4, "locking_depth": 6} | ({} if end else {"bottom_depth": 9})
    closed = ClosedForm(build(model), {key: place for place, key in enumerate(values)})
    moved = with_values(model, {f"Main.{key}": value for key, value in values.items()})
    found = closed(np.array([[*values.values()]], float), X, SIGHT)[0]
    assert found == pytest.approx(seen(moved, SIGHT), abs=1e-3)


def test_a_dip_that_is_fitted_past_the_vertical_keeps_the_motion(tmp_path):
    start = uniform(THRUST.replace(points=((0, -3), (2, -12))))
    truth = with_values(start, {"Main.dip": 90.3})
    result = fit(with_gnss(start, truth, tmp_path, ["dip_slip", "dip"]))
    assert truth.faults[0].dip_slip == -20 and "past the vertical" in result.warnings[-1]
    assert result.model.faults[0].dip_slip == pytest.approx(-20, abs=0.01) and result.chi2 < 0.01
    slip, dip = result.posterior.marginals.values()
    assert dip.interval95[0] < 90 < dip.interval95[1] and dip.median == pytest.approx(90.3, abs=0.3)
    assert slip.interval95 == pytest.approx((-20, -20), abs=1.5)
    assert result.estimates["Main.dip_slip"].value == pytest.approx(-20, abs=0.01)


def test_oblique_slip_in_layers_from_a_line_of_sight(tmp_path):
    truth = realistic(THRUST.replace(slip=-8))
    model = realistic(THRUST.replace(dip_slip=0))
    model = observing(model, tmp_path / "gnss.csv", X, seen(truth, np.eye(3)[2]), 0.1)
    free = ["slip", "dip_slip"]
    result = fit(
        observing(model, tmp_path / "insar.csv", X, seen(truth, SIGHT) - 2, 0.1, free, look=SIGHT)
    )
    medians = [found.median for found in result.posterior.marginals.values()]
    assert medians == pytest.approx([-8, 20], abs=0.1)
    insar = result.comparison.sets[1]
    assert insar.offset == pytest.approx(-2, abs=0.01) and insar.mixed
    assert heights(insar) == pytest.approx(result.solution.at(X).uy, abs=0.03)
    labels = [row.charts[0].y.label for row in fit_page(result, None, ()).rows]
    assert labels[1] == "Line of sight (mm/yr)" and len(labels) == 4
    plain = fit_page(replace(result, posterior=None), None, ())
    assert "Fitted model" in plain.curves and "Least squares" not in plain.curves

    page = fit_page(result, tuple(result.posterior.names), ())
    figure = drawn(page, DEFAULTS)
    (values,) = (text for text in figure.findobj(Text) if "χ²" in text.get_text())
    box, contours = values.get_window_extent(), values.axes.bbox
    assert contours.x1 < box.x0 < box.x1 < figure.bbox.x1 and box.y0 > contours.y0
    assert (
        "χ²" in fit_page(result, tuple(result.posterior.names), (), FigureOptions(width=89)).caption
    )


def test_a_distribution_of_dip_slip_beside_strike_slip_that_is_held(tmp_path):
    truth = uniform(THRUST.replace(slip=5, dip_slip="20 * sin(pi * t)"))
    start = uniform(THRUST.replace(slip=5))
    result = fit(with_gnss(start, truth, tmp_path, ["dip_slip_distribution"], {"patches": 10}))
    (found,) = result.distributions
    true = 20 * np.sin(np.pi * found.t[1:-1])
    assert (found.band.low[1:-1] < true).all() and (true < found.band.high[1:-1]).all()
    assert found.slip[1:-1] == pytest.approx(true, abs=2) and result.model.faults[0].slip == 5


def test_a_model_without_dip_slip_predicts_nothing_across_the_strike(tmp_path):
    model = with_gnss(
        uniform(THRUST.replace(slip=5, dip_slip=0)), uniform(THRUST), tmp_path, ["slip"]
    )
    across, _ = compare(solver.solve(model)).sets
    assert (
        np.ptp(across.predicted) == 0 and not least_squares(model).estimates["Main.slip"].resolved
    )


@pytest.mark.parametrize(
    ("look", "keys", "message"),
    [
        ((0, 0, 0), {}, "line 2: the look vector is zero"),
        ((39, 0, 190), {}, "Are these angles"),
        (UP, {"line_of_sight": 0.4}, "leave line_of_sight out"),
    ],
)
def test_a_wrong_look_is_explained(tmp_path, look, keys, message):
    with pytest.raises(solver.InputError, match=message):
        compare(None, observing(uniform(THRUST), tmp_path / "a.csv", X, X, 1, look=look, **keys))
