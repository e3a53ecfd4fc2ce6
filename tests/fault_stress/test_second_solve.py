"""The finer solve from which the stress on a fault is read, and what is shown without it."""

import gc
import weakref

import numpy as np
import pytest
from scipy.special import gammainc

from solver import Material, solve
from solver.budget import Budget, Cancelled
from solver.fault_stress import refinement
from solver.options import FigureOptions
from solver.plots.along import UNRESOLVED, along_fault, infinite_places
from solver.plots.profile import Profile
from solver.plots.stress_panels import stress_panels
from tests.fault_stress.test_fault_stress import (
    BOTH,
    ELLIPSE,
    IN_LAYER,
    LAYER,
    UPRIGHT,
    fault,
    model,
)
from tests.time.test_time_physics import MAXWELL, THICKNESS, VISCOSITY, layer_on_fluid, upright

THROUGH_LAYER = model(fault(UPRIGHT, ELLIPSE), **IN_LAYER)


def assert_methods_agree(drawn, share):
    """In shear and normal stress, at the last time."""
    found = (solve(drawn, method=m).each_time()[-1].fault_traction(0)[2] for m in ("auto", "fem"))
    one, other = (traction.reverse + 1j * traction.normal for traction in found)
    assert (np.isnan(one) == np.isnan(other)).all() and np.isnan(one).sum() < 5
    assert np.nanmax(abs(one - other) / np.maximum(abs(other), np.nanmedian(abs(other)))) < share


def test_dip_slip_under_a_thin_soft_layer():
    thrust = {"points": [(0, 0), (4.3, -10)], "dip_slip": [(0, 0.25), (0.15, 0.8), (1, 0.45)]}
    base = IN_LAYER["boundaries"][0] | {"points": [(-1, -0.4), (1, -0.4)]}
    assert_methods_agree(model(thrust, boundaries=[base], inside=[((1, -0.1), 3)]), 0.015)


def test_dip_slip_that_turns_a_corner_on_a_contact():
    bent = [(0, 0), (3, -5), (4, -10)]
    contact = {"points": bent, "end": "down"}
    drawn = model({"points": bent, "dip_slip": 1}, boundaries=[contact], inside=[((9, -1), 10)])
    assert_methods_agree(drawn, 0.02)


def test_a_fault_beside_a_contact_feels_its_own_image():
    """In a vertical contact the image has the strength (mu2 - mu1) / (mu2 + mu1)."""
    gap, tapered = 0.01, fault([(0, -2), (0, -12)], "sin(pi * t)**2")
    contact = {"points": [(gap, 1), (gap, -20)], "end": "down"}
    beside = model(tapered, boundaries=[contact], inside=[((5, -5), 5)])
    alone = solve(model(tapered), tolerance=1e-6)
    _, field, own = alone.fault_stress(0)
    exact = own + (5 - 30) / (5 + 30) * alone.at(2 * gap, field.y).stress_xz
    error = abs(solve(beside).fault_stress(0)[2] - exact)
    assert (error < 0.005 * np.maximum(abs(exact), np.median(abs(exact)))).all()


@pytest.mark.parametrize("order, viscosity", [(1, None), (-1, VISCOSITY)])
def test_dip_slip_on_a_spline_that_grazes_a_contact(order, viscosity):
    """Where the spline is nearly straight its polyline has long pieces, which must not show."""
    points = [(0.26, -2.7), (0, -4.7), (0.31, -6.7), (0.16, -8.7)]
    contact = {"points": [(0.26, 1), *points, (0.16, -20)]}
    base = {"points": [(-9, -20), (9, -20)], "start": "left", "end": "right"}
    wavy = {"points": points[::order], "smooth": True, "dip_slip": 1}
    elastic = model(wavy, boundaries=[contact, base], inside=[((5, -5), 5)])
    mantle = Material(at=(0, -50), modulus=30, viscosity=viscosity)
    drawn = elastic.replace(materials=[*elastic.materials, mantle], time={"years": [0, 30]})
    found = (s.fault_traction(0)[2] for s in (solve(drawn), solve(elastic, tolerance=5e-5)))
    usual, fine = (traction.reverse + 1j * traction.normal for traction in found)  # at time 0
    assert np.nanmax(abs(usual - fine) / np.maximum(abs(fine), np.nanmedian(abs(fine)))) < 0.01


def test_dip_slip_that_reaches_into_relaxed_rock():
    thrust = {"points": [(0, 0), (30, -1.5 * THICKNESS)], "dip_slip": "(1 - t**2)**1.5"}
    assert_methods_agree(layer_on_fluid(thrust, years=[0, 100]), 0.015)


@BOTH
def test_a_tip_on_viscous_rock_follows_its_images_through_time(method, monkeypatch):
    """Each image grows as in Nur and Mavko (1974), and the first one cancels the tip's pole."""
    solution = solve(layer_on_fluid(upright(bottom=THICKNESS), years=[0, 100]), method=method)
    first = solution.fault_stress(0)[2][:-1]
    monkeypatch.delattr(refinement, "Job")  # no other time may need a solve
    n = np.arange(-60, 61)
    for years in (0, 7, 40, 100):
        _, field, stress = solution.at_time(years).fault_stress(0)
        poles = sum(1 / ((2 * n + 1) * THICKNESS + side * field.y[:-1, None]) for side in (-1, 1))
        strengths = np.where(n, gammainc(np.abs(n).clip(1), years / (2 * MAXWELL)), 1)
        exact = -30 / (2 * np.pi) * poles @ strengths  # beside the tip, under 1% of it is left
        assert (abs(stress[:-1] - exact) < 0.01 * abs(exact) + 3e-4 * abs(first)).all()


@pytest.mark.parametrize("viscosity", [VISCOSITY, None])
def test_between_earthquakes_a_locked_tip_has_no_spike(viscosity):
    """Steady slip and back-slip each load it heavily, but what is left is smooth."""
    locked = fault([(0, 0), (1, -4)], "1 - 0.2 * t", recurrence=100)
    creeping = fault([(30, -10), (30, -20)], 0.01)
    drawn = layer_on_fluid(locked, creeping, slip="mm/yr", years=[90], viscosity=viscosity)
    cover = Material(at=(0, -1), modulus=10)
    drawn = drawn.replace(
        boundaries=[*drawn.boundaries, LAYER], materials=[*drawn.materials, cover]
    )
    stress = solve(drawn).at_time(90).fault_stress(0)[2]
    assert stress[-20:-1] == pytest.approx(stress[-20], rel=0.01)


@pytest.mark.parametrize("viscosity", [VISCOSITY, None])
def test_a_locked_fault_is_loaded_as_the_rock_beside_it_is(viscosity):
    locked = upright(slip=ELLIPSE, recurrence=100)
    drawn = layer_on_fluid(locked, slip="mm/yr", years=[20], viscosity=viscosity, modulus=60)
    _, field, stress = solve(drawn).at_time(20).fault_stress(0)
    assert stress == pytest.approx(field.stress_xz, rel=0.02, abs=1e-9)


def test_a_network_names_the_method_that_stands_in_for_it():
    trained = solve(THROUGH_LAYER, method="network", network={"max_steps": 1})
    table, direct = along_fault(0, trained), along_fault(0, solve(THROUGH_LAYER))
    assert table["shear_stress"] == pytest.approx(direct["shear_stress"], rel=1e-3, nan_ok=True)
    assert set(table["method"]) == {trained.stress_method()} == {"trefftz"}
    assert "method" not in direct
    row, footnote = stress_panels(trained, FigureOptions(), [Profile.of(trained)], [], [])
    assert "Trefftz" in footnote and "Trefftz" in row.charts[0].items[0].label


def test_without_the_second_solve_the_rows_by_a_boundary_have_no_number(monkeypatch):
    solution, true = solve(THROUGH_LAYER), solve(THROUGH_LAYER).fault_stress(0)[2]
    monkeypatch.setattr("solver.budget._LEAST_SECONDS", 0)
    monkeypatch.setattr(refinement, "Budget", lambda *_: Budget(0))
    table = along_fault(0, solution)
    shown = np.isfinite(table["shear_stress"])
    assert (shown == (np.abs(table["depth"] - 4) > 1)).all()
    assert table["shear_stress"][shown] == pytest.approx(true[shown], rel=0.01)
    assert ((table["note"] == UNRESOLVED) == (~shown & np.isfinite(true))).all()
    assert len(infinite_places(table, "t", None)) == 1


def test_the_second_solve_can_be_stopped_and_asked_for_again():
    solution = solve(THROUGH_LAYER)
    with pytest.raises(Cancelled):
        solution.stress_method(cancelled=lambda: True)
    assert np.isnan(solution.fault_stress(0)[2]).sum() == 1


@pytest.mark.parametrize("settings", [{}, {"method": "network", "network": {"max_steps": 1}}])
def test_the_stress_is_kept_no_longer_than_its_solution(settings):
    solution = solve(THROUGH_LAYER, **settings)
    solution.fault_stress(0)
    held = [weakref.ref(solution.section), weakref.ref(solution.progress)]
    del solution
    gc.collect()
    gc.collect()  # the first frees the cache's keys, and this one its values
    assert not any(each() for each in held)
