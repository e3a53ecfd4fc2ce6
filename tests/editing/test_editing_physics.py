"""Edits that must leave the answer as it was, or change it in one known way."""

import numpy as np
import pytest
import shapely

import resources
from solver import InputError, editing, load, solve
from solver.arrays import as_rows
from solver.conversion import convert_units
from solver.editing import Ref, sense, slip
from solver.editing.backdrop import scaled_by
from solver.editing.outlines import outline, relief_of
from solver.model import Backdrop, Fault, Fit, Ground, Material, Model, Observations, Stroke, Units
from solver.tables import read_columns

FIRST, LEVEL = Ref("faults", 0), relief_of(None)
SI = Units(length="m", slip="mm", modulus="MPa")


def uniform(*faults):
    return Model(faults=faults, materials=[Material(modulus=1)])


@pytest.mark.parametrize("law", [2.0, "2 * (1 - t / 2)", "1 + t", ((0, 1), (1, 2))])
def test_the_sides_of_a_near_level_fault_keep_their_motion_when_its_ends_swap_height(law):
    before = uniform(Fault(points=[(-5, -4.99), (5, -5)], slip=law))
    after = editing.reshape(before, FIRST, before.faults[0].replace(points=[(-5, -5.01), (5, -5)]))
    u = [solve(model).at([0, 0], [-4, -6]).u for model in (before, after)]
    assert u[1] == pytest.approx(u[0], abs=0.01)
    assert [sense.in_words(m.faults[0], LEVEL) for m in (before, after)] == [
        "right-lateral",
        "left-lateral",
    ]


def test_a_steep_fault_turned_end_over_end_stays_right_lateral():
    before = uniform(Fault(points=[(0, -2), (0, -5)], slip=1))
    after = editing.reshape(before, FIRST, before.faults[0].replace(points=[(0.5, -9), (0, -5)]))
    assert after.faults[0].slip == 1


@pytest.mark.parametrize("shape", ["tapered", "elliptical"])
@pytest.mark.parametrize(
    ("ends", "expected"),
    [((0, -9), (3, 0)), ((-9, 0), (0, 3)), ((-2, -9), (0, 0))],
)
def test_a_preset_dies_out_at_the_tips_only(shape, ends, expected):
    fault = Fault(points=[(0, y) for y in ends], slip=1)
    fault = fault.replace(slip=slip.preset(fault, LEVEL, shape, 3.0))
    assert slip.along(fault, LEVEL, np.array([0.0, 1.0]))[2] == pytest.approx(expected)
    assert slip.peak(fault, LEVEL) == pytest.approx(3)
    assert slip.preset_of(slip.scaled(fault.slip, -1)) == (shape, -3)


@pytest.mark.parametrize(
    "text", ["2 * t + 1", "-3 * t / (1 + x)", "2 ** t", "t * 2", "-(t - 1) * 3", "4"]
)
def test_a_scaled_formula_has_scaled_values(text):
    fault, t = Fault(points=[(1, 0), (2, -9)], slip=text), np.linspace(0, 1, 5)
    scaled = fault.replace(slip=slip.scaled(text, -2.5))
    assert slip.along(scaled, LEVEL, t)[2] == pytest.approx(-2.5 * slip.along(fault, LEVEL, t)[2])


@pytest.mark.parametrize("name", ["basin", "painted", "layers"])
def test_a_converted_model_has_the_same_answer(name, tmp_path):
    model = load(resources.example(name))
    fault = model.faults[0].replace(slip="2 * exp(-depth / 9) + 0.01 * x * t")
    dab = Stroke(points=[(-6, -2), (-9, -4)], radius=3, modulus=10)
    model = model.replace(faults=[fault], strokes=[*model.strokes[:2], dab])
    converted = convert_units(model, SI, tmp_path)
    x, y = np.array([-7.0, 2.5, 12]), np.array([-3.0, -1, -2])
    old, new = (
        solve(model, method="fem").at(x, y),
        solve(converted, method="fem").at(1e3 * x, 1e3 * y),
    )
    assert new.modulus == pytest.approx(1e3 * old.modulus)
    assert new.u == pytest.approx(1e3 * old.u, abs=2)
    assert new.stress_xz == pytest.approx(old.stress_xz, rel=0.02)
    assert convert_units(converted, model.units, tmp_path) == model


def test_linked_tables_and_bounds_are_converted_and_the_originals_kept(tmp_path):
    grid, data, stated = (tmp_path / name for name in ("grid.csv", "data.csv", "stated.csv"))
    grid.write_text("x,y,modulus\n0,0,10\n2,0,20\n0,-4,30\n2,-4,40\n")
    data.write_text("name,x,u,sigma\nAB,1.5,0.2,0.01\n")
    stated.write_text("x (km),u (m),sigma (m)\n1.5,0.2,0.01\n")
    model = load(resources.example("basin")).replace(
        materials=[Material(modulus={"grid": grid})],
        observations=[Observations(file=data, sigma_floor=0.002), Observations(file=stated)],
        fit=Fit(
            bounds=[
                {"parameter": "Main.locking_depth", "max": 20},
                {"parameter": "Main.dip", "min": 30},
            ]
        ),
    )
    converted = convert_units(model, SI, tmp_path)
    cells = read_columns(converted.materials[0].modulus.grid, ["x", "y", "modulus"])
    assert cells.to_numpy()[-1].tolist() == [2000, -4000, 40000]
    sites = read_columns(converted.observations[0].file, ["x", "u", "sigma"], labels=["name"])
    assert sites.to_numpy().tolist() == [[1500, 200, 10, "AB"]]
    assert converted.observations[0].sigma_floor == 2
    assert converted.observations[1].file == stated
    assert [(b.min, b.max) for b in converted.fit.bounds] == [(None, 20000), (30, None)]
    assert data.read_text().endswith("AB,1.5,0.2,0.01\n")


def test_a_table_that_states_a_rate_follows_a_change_to_offsets(tmp_path):
    (data := tmp_path / "data.csv").write_text("x (km),u (mm/yr),sigma (mm/yr)\n1.5,20,1\n")
    model = load(resources.example("locked-fault")).replace(observations=[Observations(file=data)])
    converted = convert_units(model, Units(length="km", slip="mm"), tmp_path)
    assert read_columns(converted.observations[0].file, ["u"], units={"u": "mm"})["u"].item() == 20


def test_the_half_space_twin_of_a_fault_under_a_hill_is_the_arctangent():
    model = load(resources.example("basin")).replace(
        ground=Ground(points=[(-9, 0), (0, 2), (3, 0)]),
        faults=[Fault(points=[(0, 2), (0, -8)], slip=1)],
    )
    x = np.array([-30, -2, 5.0])
    assert solve(editing.half_space(model)).at(x).u == pytest.approx(
        np.arctan(10 / x) / np.pi, abs=1e-6
    )


@pytest.mark.parametrize("smooth", [True, False])
def test_a_shaky_freehand_arc_becomes_a_few_handles(smooth):
    shake = np.random.default_rng(1).normal(0, 0.6, (400, 2)) @ [1, 1j]
    path = 200 * np.exp(1j * np.linspace(0, 2, 400)) + shake
    z = editing.handles(path, 3.5, smooth)
    assert 3 <= len(z) <= (6 if smooth else 12)
    curve = outline(Fault(points=as_rows(z).tolist(), smooth=smooth, slip=1))
    assert (
        shapely.distance(shapely.linestrings(as_rows(curve)), shapely.points(as_rows(path))).max()
        <= 3.5
    )


def test_freehand_ground_that_doubles_back_still_has_x_increasing():
    s = np.linspace(0, 12, 300)
    z = editing.handles(-(20 * s + 30 * np.sin(s)) + 30j * np.cos(s), 3.5, True, ground=True)
    assert (np.diff(z.real) > 0).all()


@pytest.mark.parametrize("old_smooth", [True, False])
@pytest.mark.parametrize("new_smooth", [True, False])
def test_a_second_hill_has_the_shape_drawn_and_leaves_the_first_alone(old_smooth, new_smooth):
    first = Ground(points=[(-30, 0), (-26, 3), (-20, 0)], smooth=old_smooth)
    second = Ground(points=[(20, 0), (24, 4), (30, 0)], smooth=new_smooth)
    model = editing.draw_ground(Model(ground=first), relief_of(second).points, new_smooth)
    x = np.linspace(-40, 40, 161)
    both = relief_of(first).height(x) + relief_of(second).height(x)
    assert relief_of(model.ground).height(x) == pytest.approx(both, abs=0.3)


def test_two_marks_scale_a_backdrop_in_x_and_y_apart():
    picture = Backdrop(image="section.png", top_left=(0, 0), bottom_right=(10, -10))
    scaled = scaled_by(picture, [1 - 1j, 9 - 9j], [-40, 40 - 16j], 0.1)
    assert (scaled.top_left, scaled.bottom_right) == ((-50, 2), (50, -18))
    level = scaled_by(picture, [1 - 1j, 9 - 1.01j], [0, 16], 0.1)
    assert (level.top_left, level.bottom_right) == ((-2, 2), (18, -18))
    with pytest.raises(InputError, match="well apart"):
        scaled_by(picture, [1 - 1j, 9 - 9j], [0, 16], 0.1)


def test_fitted_parameters_follow_a_fault_that_is_renamed_or_deleted():
    model = load(resources.example("basin")).replace(fit=Fit(free=["Main.slip"]))
    renamed = editing.put(model, FIRST, model.faults[0].replace(name="San Andreas"))
    assert renamed.fit.free == ("San Andreas.slip",)
    assert editing.remove(renamed, FIRST).fit.free == ()
