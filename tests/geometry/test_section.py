import numpy as np
import pytest
import shapely

from solver import Model, problems
from solver.budget import Budget, Cancelled
from solver.geometry import build, sketch
from solver.geometry.building import assemble
from solver.geometry.curves import Curve
from solver.geometry.findings import Findings
from tests.random_sections import random_section

FAULT = {"points": [(0, 0), (0, -10)], "slip": 1}
LAYER = {"points": [(-1, -3), (1, -3)], "start": "left", "end": "right"}
BASIN = [(3, 0), (6, -3), (15, -2.5), (20, 0)]


def model(faults=(FAULT,), modulus=30, inside=(), **tables):
    materials = [{"modulus": modulus}, *({"at": at, "modulus": mu} for at, mu in inside)]
    return Model(faults=faults, materials=materials, **tables)


def modulus_at(section, *points):
    return (
        (section.as_stated or section)
        .modulus(section.frame.scaled(np.array(points, complex)))
        .tolist()
    )


@pytest.mark.parametrize(
    ("wrong", "table", "index", "position", "cause"),
    [
        (
            model([FAULT, {"points": [(1, -1), (3, -3), (3, -1), (1, -3)], "slip": 1}]),
            "faults", 1, (2, -2), "crosses itself",
        ),
        (
            model([{"points": [(0, -5), (4, -6), (2, -2)], "end": "down", "slip": 1}]),
            "faults", 0, (2, -5.5), "crosses itself",
        ),
        (
            model([{"points": [(0, 10), (0, 20)], "end": "down", "slip": 1}]),
            "faults", 0, (0, 10), "a depth is a negative y",
        ),
        (model(modulus="rock.csv"), "materials", 0, None, '{ grid = "rock.csv" }'),
        (model([{**FAULT, "points": [(0, 0), (0, 10)]}]), "faults", 0, (0, 0), "above the ground"),
        (model([{"points": [(1, -1), (1, -1)], "slip": 1}]), "faults", 0, (1, -1), "two different"),
        (model([{**FAULT, "slip": [(0, 1), (0.5, 1)]}]), "faults", 0, (0, 0), "t = 0 to t = 1"),
        (model([{**FAULT, "slip": "sqrt(0.5 - t)"}]), "faults", 0, (0, -5), "not a finite"),
        (model([{**FAULT, "slip": "1 / (t - 0.3)"}]), "faults", 0, (0, -3), "not a finite"),
        (model([]), "faults", None, None, "no fault"),
        (model(ground={"points": [(0, 0), (2, 1), (1, 1)]}), "ground", None, (1, 1), "increasing"),
        (model(modulus="30 - depth"), "materials", 0, (0, -30), "finite and positive"),
        (model(modulus="3 * depth"), "materials", 0, (0, 0), "finite and positive"),
        (
            model(modulus="30 - 31 * exp(-((x - 3.21)**2 + (y + 4.56)**2) / 1e-6)"),
            "materials", 0, (3.21, -4.56), "finite and positive",
        ),
        (model(modulus={"grid": "absent.csv"}), "materials", 0, None, "no such file"),
        (
            model(boundaries=[{"points": [*BASIN[:3], (20, -1)]}], inside=[((9, -1), 8)]),
            "boundaries", 0, (20, -1), "encloses nothing",
        ),
        (model(inside=[((9, 1), 8)]), "materials", 1, (9, 1), "above the ground"),
        (model(boundaries=[LAYER], inside=[((9, -3), 8)]), "materials", 1, (9, -3), "on a bound"),
        (
            model(boundaries=[LAYER], inside=[((9, -1), 8), ((-9, -2), 5)]),
            "materials", 2, (-9, -2), "same region as Material 2",
        ),
    ],
)  # fmt: skip
def test_a_problem_names_its_object_and_position(wrong, table, index, position, cause):
    (problem,) = problems(wrong)
    assert (problem.table, problem.index) == (table, index)
    assert cause in problem.message
    assert problem.position == (position and pytest.approx(position, abs=0.4))
    assert sketch(wrong).regions  # and the drawing can still be shown


def test_crossing_boundaries_make_regions_that_tile_the_rock():
    lens = {"points": [(-8, -2), (-5, -1), (-2, -3), (-5, -6)], "closed": True, "smooth": True}
    section = build(
        model(
            boundaries=[LAYER, {"points": BASIN, "smooth": True}, lens],
            inside=[((9, -1), 8), ((-5, -4), 5)],
        )
    )
    assert (
        len(section.regions) == 7
    )  # the basin dips through the layer's base, and so does the lens
    near = shapely.box(-3, -3, 3, 1)
    assert sum((r.polygon & near).area for r in section.regions) == pytest.approx(18)
    assert modulus_at(section, 9 - 1j, -5 - 4j, -5 - 2j, 40 - 1j) == [8, 5, 30, 30]


@pytest.mark.parametrize("miss", [0, 1e-9, -1e-9, 0.005, -0.5])
def test_a_boundary_that_ends_on_a_spline_closes_its_region(miss):
    ground = {"points": [(-10, 0), (0, 0.7), (10, 1)], "smooth": True}
    exact = build(model(ground=ground), 1e-6)
    ends = exact.frame.scaled(np.array([3, 8], complex)).real
    left, right = exact.frame.unscaled(ends + 1j * exact.ground.height(ends)).imag - miss
    basin = {"points": [(3, left), (5, -3), (8, right)]}
    section = build(model(ground=ground, boundaries=[basin], inside=[((5, -1), 8)]))
    assert modulus_at(section, 5 - 1j, 20 - 1j) == [8, 30]


def test_a_fault_is_cut_at_the_ground_without_rescaling_t():
    canyon = {"points": [(3, 0), (5, -4), (7, 0)]}
    section = build(model([{"points": [(0, -2), (10, -2)], "slip": "10 * t"}], ground=canyon))
    left, right = section.faults
    assert (left.ends, right.ends) == (("tip", "trace"), ("trace", "tip"))
    assert left.slip[-1] * section.largest_slip == pytest.approx(4)
    assert right.slip[0] * section.largest_slip == pytest.approx(6)


def test_the_fault_depth_is_the_deepest_point_or_the_top_of_an_endless_fault():
    assert build(model()).frame.length == 10
    locked = {"points": [(0, -12), (0, -20)], "end": "down", "slip": 1}
    assert build(model([locked])).frame.length == 12


def test_a_formula_keeps_its_edge_values_only_where_it_fails():
    section = build(model(modulus="2000 + y + x / 2"))
    found = modulus_at(section, -5j, 1e5 - 5j, -1999j, -2001j, -1e5j, -1e5 - 5j)
    assert found == pytest.approx([1995, 51995, 1, 990, 990, 1495])


@pytest.mark.parametrize("text", ["max(0, 30 - depth / 100)", "30 + log(2 - depth / 1010)"])
def test_zero_and_undefined_are_failures_too(text):
    edge, beyond = modulus_at(build(model(modulus=text)), -1010j, -5000j)
    assert beyond == pytest.approx(edge)


@pytest.mark.parametrize(("sign", "limit"), [(1, 1e8), (-1, 1e-12)])
def test_endless_growth_and_decay_level_off_without_a_step(sign, limit):
    section = build(model(modulus=f"exp({sign} * depth / 200)"))
    found = section.modulus(section.frame.scaled(np.array([-3000j, -1e4j, -1e6j])))
    assert found == pytest.approx([np.exp(sign * 15), limit, limit], rel=0.06, abs=0)
    assert modulus_at(section, -1e4j) == pytest.approx([np.exp(sign * 50)], rel=1e-6, abs=0)


def test_a_formula_that_fails_at_a_pole_cuts_nothing_off():
    section = build(model(modulus="30 + 1e4 / (2000 - depth)"))
    edge, beyond = section.modulus(section.frame.scaled(np.array([-1010j, -2100j])))
    assert beyond == pytest.approx(edge)


def test_many_regions_are_told_apart():
    level = [LAYER | {"points": [(-1, -y), (1, -y)]} for y in range(1, 12)]
    upright = [{"points": [(x, 1), (x, -20)], "end": "down"} for x in range(1, 12)]
    section = build(
        model(modulus="30 + depth", inside=[((5.5, -5.5), 7)], boundaries=level + upright)
    )
    z = (np.arange(12) + 0.5 - 1j * (np.arange(12)[:, None] + 0.5)).ravel()
    assert sorted(section.region_of(section.frame.scaled(z))) == list(range(144))
    assert modulus_at(section, *z) == pytest.approx(np.where(z == 5.5 - 5.5j, 7, 30 - z.imag))


def test_building_can_be_stopped():
    with pytest.raises(Cancelled):
        build(model(), check=Budget(cancelled=lambda: True).check)


def test_a_formula_need_only_be_positive_in_its_own_region():
    assert not problems(model(boundaries=[LAYER], inside=[((0, -1), "4 - depth")]))


def test_a_tangle_of_boundaries_is_refused_before_it_is_cut_into_regions():
    zigzag = [(k / 10, -5 - 4 * (-1) ** k) for k in range(600)]
    across = [(30 + 30 * (-1) ** k, -1 - k / 75) for k in range(600)]
    (problem,) = problems(model(boundaries=[{"points": zigzag}, {"points": across}]))
    assert "limit" in problem.message


def test_the_ground_belongs_to_the_region_under_it_when_snapping_has_moved_its_rim():
    basin = {"points": [(3, -5e-7), (5, -3), (8, -5e-7)]}
    section = build(model(boundaries=[basin], inside=[((5, -1), 8)]))
    assert modulus_at(section, 1, 4, 7, 9) == [30, 8, 8, 30]


def test_a_grid_with_depths_for_y_is_refused_unless_y_plays_no_part(tmp_path):
    for name, deep in (("layered.csv", 50), ("lateral.csv", 10)):
        rows = f"x,y,modulus\n0,0,10\n9,0,20\n0,30,{deep}\n9,30,20\n"
        (tmp_path / name).write_text(rows)
    (problem,) = problems(model(modulus={"grid": tmp_path / "layered.csv"}))
    assert "a depth is a negative y" in problem.message
    assert not problems(model(modulus={"grid": tmp_path / "lateral.csv"}))


def test_a_formula_must_hold_to_the_floor_of_its_basin_but_not_beyond():
    def basin(limit):
        inside = [((9, -1), f"2 + sqrt({limit} - depth)")]
        return model(boundaries=[{"points": BASIN, "smooth": True}], inside=inside)

    deepest = -Curve.of(basin(0).boundaries[0]).outline.imag.min()
    assert not problems(basin(deepest + 0.05))
    (problem,) = problems(basin(deepest - 0.05))
    assert "finite and positive" in problem.message


@pytest.mark.parametrize("curved", ["fault", "ground"])
def test_a_trace_at_a_low_angle_does_not_move_with_the_tolerance(curved):
    bend = {curved: 0.02}.get
    ground = {"points": [(-20, 0), (3, bend("ground", 0)), (20, 0)], "smooth": curved == "ground"}
    points = [(-9, 0.1), (1, -0.05 + bend("fault", 0)), (15, -0.3)]
    drawn = Model(
        ground=ground,
        faults=[{"points": points, "smooth": curved == "fault", "slip": 1}],
        materials=[{"modulus": 1}],
    )
    coarse, fine = (build(drawn, tolerance).fault_ends for tolerance in (1e-3, 1e-6))
    assert coarse == pytest.approx(fine, abs=1e-6)


@pytest.mark.parametrize("seed", [51024, 51495])
def test_a_trace_on_smooth_ground_does_not_move_with_the_far_box(seed):
    """These faults cross the ground within rounding of one of its vertices."""
    drawn = random_section(seed)
    near, far = (assemble(drawn, 1e-3, Findings(drawn), reach) for reach in (0, 1e11))
    assert far.fault_ends == pytest.approx(near.fault_ends, abs=1e-9)
