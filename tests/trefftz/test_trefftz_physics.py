"""Closed forms and symmetries."""

import numpy as np
import pytest

from solver import Fault, Material, Model, Solution, Stroke, solve
from solver.budget import Budget
from solver.geometry import build
from solver.geometry.corners import Corners
from solver.geometry.small_edits import edited
from solver.methods import trefftz
from solver.methods.contract import Job
from solver.methods.trefftz.adaptivity.guess import first_boxes
from solver.methods.trefftz.antiplane import AntiplaneLoad, AntiplaneSpace
from solver.methods.trefftz.estimate import Estimator
from solver.methods.trefftz.field import TrefftzField
from solver.methods.trefftz.layout import Layout
from solver.methods.trefftz.layout.patches import cut
from solver.methods.trefftz.operator import Operator
from solver.verification import ground_stations
from tests.hard_sections import FAMILIES
from tests.random_sections import random_section

UNITS = {"length": "km", "slip": "m", "modulus": "GPa"}
X = np.array([-500, -30, -2, -0.01, 0.01, 0.5, 10, 500])
HILL = {"points": [(-30, 0), (-4, 1.5), (6, -0.5), (25, 0.4)], "smooth": True}


def model(*faults, modulus=30, inside=(), **tables):
    materials = [{"modulus": modulus}, *({"at": at, "modulus": mu} for at, mu in inside)]
    return Model(units=UNITS, faults=faults, materials=materials, **tables)


def fault(*points, slip=1, **keys):
    return {"points": points, "slip": slip, **keys}


def layer(depth):
    return {"points": [(-1, -depth), (1, -depth)], "start": "left", "end": "right"}


def geology(*faults):
    basin = {"points": [(-6, 3), (-2, -3), (9, -2), (14, 3)], "smooth": True}
    inside = [((3, -1.5), 6)]
    return model(
        *faults, modulus="20 + min(depth, 20)", inside=inside, ground=HILL, boundaries=[basin]
    )


@pytest.mark.parametrize(
    "faults",
    [
        [fault((0, 0), (0, -10))],
        [fault((0, -10), (0, 0))],
        [fault((0, 0), (10 / np.tan(np.radians(89.99)), -10))],
        [fault((0, 0), (0, -3)), fault((0, -10), (0, -7)), fault((0, -3), (0, -7))],
        [fault((0, 0), (0, -4), (0, -4), (0, -10))],
        [fault((0, 0), (0, -4), (0, -4), (0, -10), smooth=True)],
        [fault((0, 3), (0, -10))],
        [fault((0, 0), (0, -10), slip=0.25), fault((0, 0), (0, -10), slip="0.75")],
    ],
    ids=["plain", "upward", "89.99", "pieces", "repeated", "spline", "overshoot", "overlapping"],
)
@pytest.mark.parametrize("scale", [1, 1e-3, 1e4])
def test_a_surface_fault_gives_the_arctangent_however_it_is_drawn(faults, scale):
    scaled = [{**f, "points": (scale * np.array(f["points"])).tolist()} for f in faults]
    solution = solve(model(*scaled))
    slip = solution.section.largest_slip
    assert solution.converged
    assert solution.at(scale * X).u == pytest.approx(np.arctan(10 / X) / np.pi, abs=1e-4 * slip)


def test_sites_on_the_trace_and_just_over_the_ground_are_finite():
    solution = solve(model(fault((0, 0), (0, -10))))
    found = solution.at([0, 5, 0, 0, 5], [0, 1e-6, -4, -10, 1])
    assert found.u[:4] == pytest.approx([0, np.arctan(2) / np.pi, 0, 0], abs=1e-6)
    assert np.isfinite(found.strain_xz[:4]).all()
    assert np.isnan(found.u[4])
    profile = solution.profile()
    assert profile.u[np.abs(profile.x) < 1e-3] == pytest.approx([-0.5, 0.5], abs=1e-5)


def test_a_buried_fault_gives_the_textbook_strain_and_stress():
    found = solve(model(fault((0, -10), (0, -20), end="down"))).at(0)
    assert found.strain_xz[0] == pytest.approx(1.59e-5, rel=2e-3)
    assert found.stress_xz[0] == pytest.approx(0.955, rel=1e-3)


@pytest.mark.parametrize("contrast", [0.01, 0.3, 100])
def test_a_fault_in_a_layer_matches_the_series_of_images(contrast):
    """Rybicki's solution, for a fault 10 km deep in a layer 15 km thick."""
    rock = {"modulus": 3, "inside": [((3, -1), 3 * contrast)], "boundaries": [layer(15)]}
    drawn = model(fault((0, 0), (0, -10)), **rock)
    m = np.arange(1, 3000)[:, None]
    images = np.arctan((10 + 30 * m) / X) + np.arctan((10 - 30 * m) / X)
    exact = (np.arctan(10 / X) + (((contrast - 1) / (contrast + 1)) ** m * images).sum(0)) / np.pi
    solution = solve(drawn, method="trefftz")
    assert np.abs(solution.at(X).u - exact).max() <= solution.error_estimate <= 1e-3


def test_the_stiffer_side_of_a_contact_takes_less_of_the_motion():
    contact = {"points": [(0, 0), (0, -5)], "end": "down"}
    locked = fault((0, -10), (0, -20), end="down")
    solution = solve(model(locked, inside=[((5, -5), 270)], boundaries=[contact]))
    exact = 2 * np.where(X > 0, 0.1, 0.9) * np.arctan(X / 10) / np.pi + 0.4
    assert solution.at(X).u == pytest.approx(exact, abs=1e-3)


def test_the_free_constant_is_set_on_the_ground_over_a_shallow_endless_decollement():
    plateau = {"points": [(10, 0), (20, 3)]}
    ramp = fault((0, -4), (30, 1), end="right")
    far = solve(model(ramp, ground=plateau), method="trefftz").at([-1e5, 1e5]).u
    assert np.abs(far) == pytest.approx([0.5, 0.5], abs=2e-3)
    assert far.sum() == pytest.approx(0, abs=2e-3)


def test_with_uniform_slip_only_the_tip_matters():
    straight, bent = fault((0, 4), (2, -10)), fault((0, 4), (0.7, -1), (9, -6), (2, -10))
    first, second = (solve(geology(f)).at([-8, -2, 4, 12]) for f in (straight, bent))
    assert first.u == pytest.approx(second.u, abs=2e-3)
    assert first.strain_xz == pytest.approx(second.strain_xz, rel=0.03)


def test_u_jumps_by_the_slip_and_traction_is_continuous_across_fault_and_boundary():
    solution = solve(
        model(fault((0, 0), (0, -10), slip="2 - t"), inside=[((3, -1), 5)], boundaries=[layer(4)]),
        tolerance=1e-4,
    )
    left, right = (solution.at(x, [-2, -7]) for x in (-1e-5, 1e-5))
    assert right.u - left.u == pytest.approx([1.8, 1.3], abs=1e-3)
    assert right.stress_xz == pytest.approx(left.stress_xz, rel=0.01)
    above, below = (solution.at([-6, 3], y) for y in (-3.9999, -4.0001))
    assert above.u == pytest.approx(below.u, abs=3e-4)
    assert above.stress_yz == pytest.approx(below.stress_yz, rel=0.02)


def test_a_soft_spot_far_out_in_a_stiff_plate_is_resolved():
    plate = "70 - 66 * exp(-((x + 119.5) / 2.56)**2 - depth / 15)"
    drawn = model(
        fault((0, -10), (0, -15), end="down"),
        boundaries=[layer(7.7), layer(20)],
        inside=[((0, -3), plate), ((0, -9), 1.6)],
    )
    x = np.linspace(-170, 170, 700)
    found, elements = solve(drawn, method="trefftz"), solve(drawn, method="fem", tolerance=1e-4)
    assert np.abs(found.at(x).u - elements.at(x).u).max() <= found.error_estimate <= 1e-3


@pytest.mark.parametrize(
    ("family", "seed"),
    [
        *(("soft-spots", seed) for seed in (58, 112, 126)),
        *(("thin-bands", seed) for seed in (10117, 40265, 40363, 40773)),
        *(("soft-surfaces", seed) for seed in (19, 156, 208, 230, 290)),
        ("plates", 10203),
    ],
)
def test_the_estimate_covers_sections_that_press_on_it(family, seed):
    drawn = FAMILIES[family](seed)
    found, fine = solve(drawn, method="trefftz"), solve(drawn, tolerance=1e-4)
    x = ground_stations(found.section)
    ours, true = (np.array([s.u, s.ux, s.uy]) for s in (found.at(x), fine.at(x)))
    error = np.abs(ours - true).max() / found.section.largest_slip
    assert 1.5 * error <= found.error_estimate <= 1e-3


def test_dip_slip_beside_a_valley_in_graded_rock_that_is_nearly_incompressible():
    drawn = FAMILIES["dip-slip"](51477)
    found, fine = solve(drawn, method="trefftz"), solve(drawn, tolerance=1e-4)
    x = ground_stations(found.section)
    error = np.abs([found.at(x).ux - fine.at(x).ux, found.at(x).uy - fine.at(x).uy]).max()
    assert error / found.section.largest_slip <= found.error_estimate <= 1e-3


@pytest.mark.parametrize("height", np.linspace(0.3, 2.4, 8))
def test_a_stiff_band_along_the_ground_is_followed_far_out(height):
    ground = {"points": [(-8, height), (8, 0)]}
    band = f"30 * (1 + 40 * exp(-((y - {height - 0.5}) / 0.7)**2))"
    drawn = model(fault((0, -6), (0, -12), end="down"), ground=ground, modulus=band)
    found, x = solve(drawn), 30 * np.sinh(np.linspace(-6, 6, 200))
    error = np.abs(found.at(x).u - solve(drawn, tolerance=1e-4).at(x).u).max()
    assert error / found.section.largest_slip <= found.error_estimate <= 1e-3


@pytest.mark.parametrize("x", [0.5, 20, 60, 300, 5000])
@pytest.mark.parametrize("depth", [1.5, 12])
def test_the_estimate_covers_a_fault_that_moves_to_coarse_patches(x, depth):
    rock = {"boundaries": [layer(2)], "inside": [((5, -1), 3)]}
    base = solve(model(fault((0, -15), (0, -20), end="down"), **rock))
    moved = model(fault((x, 0), (x, -depth)), **rock)
    quick, sites = base.with_faults(moved.faults), x + np.append(X, 2.93)
    error = np.abs(quick.at(sites).u - solve(moved, tolerance=1e-4).at(sites).u).max()
    assert error <= quick.error_estimate
    assert quick.converged == (quick.error_estimate <= 1e-3)


def test_one_layout_serves_other_moduli():
    def section(modulus):
        inside = [((3, -1), modulus)]
        return build(model(fault((0, 0), (1, -10)), inside=inside, boundaries=[layer(4)]))

    first, second = section(5), section(8)
    boxes, _ = first_boxes(AntiplaneLoad(first), Corners(first), 1000, bool)
    operator = Operator(
        AntiplaneSpace(Layout(cut(first, boxes.frozen(), bool), bool), second, bool)
    )
    load = AntiplaneLoad(second)
    progress = TrefftzField(Estimator(operator, Corners(second)), load, None).progress()
    found = Solution(second, second.model.solver, progress, 0.0).at(X).u
    assert (
        np.abs(found - solve(second.model, tolerance=1e-5).at(X).u).max() <= progress.error_estimate
    )
    assert progress.error_estimate < 2e-3


def test_other_faults_from_one_factorisation_agree_with_a_fresh_solve():
    base = solve(geology(fault((0, 4), (2, -10))))
    for slip, shift in [("1 - t**2", 0), (2, 0.3)]:
        changed = geology(fault((shift, 4), (2, -10 - shift), slip=slip))
        quick, fresh = base.with_faults(changed.faults), solve(changed, tolerance=1e-4)
        error = np.abs(quick.at(X).u - fresh.at(X).u).max() / fresh.section.largest_slip
        assert error <= quick.error_estimate
        assert error < 3e-3


@pytest.mark.parametrize(
    "changes",
    [
        {"modulus": "30 - 29 * exp(-((depth - 4) / 0.03)**2)"},
        {"modulus": "30 - 29 * exp(-((x - 3) / 0.05)**2)"},
        {"modulus": "30 - 28 * exp(-(x - 7) * (x - 7) / 0.01)"},
        {"modulus": "30 - 27 * exp(-((x - 7) / 0.03)**2) - 27 * exp(-((x - 7.2) / 0.03)**2)"},
        {"modulus": "0.5 + 8 * sqrt(min(depth, 20))"},
        {"strokes": [{"points": [(3, 0), (6, -6)], "radius": 0.3, "modulus": 0.3}]},
        {"ground": {"points": [(2, 0), (2.005, -4), (2.01, 0)]}},
        {"modulus": 0.5, "boundaries": [layer(0.3)], "inside": [((3, -0.1), 50)]},
    ],
    ids=[
        "hidden-layer", "hidden-dike", "dike-as-a-product", "two-dikes", "square-root",
        "thin-stroke", "crack", "plate-on-mud",
    ],
)  # fmt: skip
def test_detail_that_could_slip_between_the_points_is_seen(changes):
    drawn = model(fault((0, 0), (1, -10), slip="(1 - t**2)**1.5"), **changes)
    x = np.linspace(-20, 20, 400)
    found, elements = solve(drawn, method="trefftz"), solve(drawn, method="fem", tolerance=3e-4)
    assert found.converged
    assert np.abs(found.at(x).u - elements.at(x).u).max() <= 1e-3


@pytest.mark.parametrize("seed", [2128, 2276, 2065])
def test_u_is_continuous_at_the_very_point_where_a_boundary_crops_out(seed):
    solution = solve(random_section(seed), method="trefftz")
    section = solution.section
    ends = np.append(section.edges.start, section.edges.end)[np.tile(section.edges.right >= 0, 2)]
    x = section.frame.unscaled(ends[section.ground.depth(ends) < 1e-6]).real
    beside = solution.at(x + 1e-7 * section.frame.length).u
    assert solution.at(x).u == pytest.approx(beside, abs=5e-4 * section.largest_slip)


@pytest.mark.parametrize(
    ("across", "ends", "way", "ground", "method"),
    [
        ("y + 4.321", {"start": "left", "end": "right"}, 1j, HILL, "auto"),
        ("x - 3.137 + 0 * depth", {"end": "down"}, 1, None, "auto"),
        ("x - 3.137 + 0 * depth", {"end": "down"}, 1, None, "fem"),
    ],
    ids=["level under a hill", "upright", "upright by finite elements"],
)
def test_a_thin_band_in_a_formula_acts_as_a_layer_of_equal_compliance(
    across, ends, way, ground, method
):
    deep, half, middle = fault((0, 0), (0, -10)), 0.005 * np.sqrt(np.pi), 3.137 - 4.321j
    lines = [middle + way * (side * half + np.array([8j, -8j])) for side in (-1, 1)]
    boundaries = [{"points": np.c_[z.real, z.imag].tolist(), **ends} for z in lines]
    inside = [((middle.real, middle.imag), 1 / (1 / 30 + 5))]
    drawn = solve(model(deep, ground=ground, boundaries=boundaries, inside=inside)).at(X).u
    assert np.abs(drawn - solve(model(deep, ground=ground)).at(X).u).max() > 5e-3
    band = f"1 / (1 / 30 + 5 * exp(-(({across}) / 0.01)**2))"
    solution = solve(model(deep, ground=ground, modulus=band), method=method)
    assert solution.converged
    assert solution.at(X).u == pytest.approx(drawn, abs=1e-3)


@pytest.mark.parametrize("key", ["slip", "dip_slip"])
def test_rock_away_from_paint_is_solved_as_uniform_with_the_same_answer(key, monkeypatch):
    painted = Model(
        faults=[Fault(points=[(0, 0), (3, -10)], **{key: 1})],
        materials=[Material(modulus=30)],
        strokes=[Stroke(points=[(4, -2), (9, -3)], radius=3, modulus=8)],
    )
    x = np.linspace(-30, 30, 40)
    quick = solve(painted)
    monkeypatch.setattr("solver.methods.trefftz.layout._EVEN", -1.0)  # no rock counts as even
    plain = solve(painted)
    assert len(quick.progress.field.collocation_points()) < 0.7 * len(
        plain.progress.field.collocation_points()
    )
    for name in ("u", "ux", "uy"):
        found, expected = (getattr(solution.at(x), name) for solution in (quick, plain))
        assert found == pytest.approx(expected, abs=1e-4)


def test_a_layout_that_is_used_again_sees_paint_that_was_invisible():
    def painted(modulus):
        stroke = Stroke(points=[(4, -2), (9, -3)], radius=6, modulus=modulus)
        faults = [Fault(points=[(0, 0), (3, -10)], slip=1)]
        return Model(faults=faults, materials=[Material(modulus=30)], strokes=[stroke])

    first, fresh = solve(painted(30)), solve(painted(24))
    job = Job(edited(first.section, fresh.model), fresh.settings, Budget())
    *_, again = first.progress.field.on_same_mesh(job)
    z = first.section.in_rock(np.linspace(-3, 3, 40) + 0j)
    found, expected = (p.field.evaluate(z).displacement for p in (again, fresh.progress))
    assert again.converged and found == pytest.approx(expected, abs=1e-3)


def test_the_patches_of_a_like_drawing_mostly_save_a_round():
    def hill(height, tip):
        ground = {"points": [(-20, 0), (-5, height), (0, 0), (20, 0)], "smooth": True}
        return model(fault((0, 0), (3, tip)), ground=ground)

    first, saved = solve(hill(1, -10), tolerance=1e-4), []
    for top in (0.5, 0.8, 1.1, 1.5):
        fresh = solve(hill(top, -10.3), tolerance=1e-4)
        job = Job(fresh.section, fresh.settings, Budget(), guide=first.progress.field)
        *_, guided = trefftz.run(job)
        z = fresh.section.in_rock(np.linspace(-3, 3, 40) + 1j)
        found, expected = (p.field.evaluate(z).displacement for p in (guided, fresh.progress))
        assert guided.converged and found == pytest.approx(expected, abs=1e-4)
        saved.append(fresh.progress.step - guided.step)
    assert min(saved) >= 0 and sum(saved) >= 2
