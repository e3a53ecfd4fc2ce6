"""Whatever is done to a fault's points, the solved motion of its two sides stays as it was."""

import numpy as np
import pytest

from solver import editing, solve
from solver.arrays import as_complex, as_rows
from solver.conversion import convert_units
from solver.editing import GROUND, Ref, rake, sense, slip
from solver.editing.division import divide
from solver.editing.outlines import relief_of, whole
from solver.geometry import build
from solver.model import Boundary, Fault, Ground, Material, Model, Units
from solver.parameters import with_values
from solver.tables import read_columns

FIRST, LEVEL = Ref("faults", 0), relief_of(None)
LAWS = [
    2.0,
    -1.5,
    "1 + t",
    "2 * sqrt(1 - t**2)",
    "exp(1 - t) # decays\n + t",
    ((0, 1), (0.3, 3), (1, 2)),
]
AROUND = np.array([-9, -3, 2, 7, -6 - 4j, 7 - 5j, -8 - 21j, 9 - 19j])


def uniform(*faults, **keys):
    return Model(faults=faults, materials=[Material(modulus=1)], **keys)


def motion(model, z=AROUND):
    found = solve(model).at(z.real, z.imag)
    return np.array([found.u, found.ux, found.uy])


def with_points(model, z):
    fault = model.faults[0].replace(points=as_rows(np.asarray(z, complex)).tolist())
    return editing.reshape(model, FIRST, fault)


def random_fault(rng, z):
    strike, dip = (LAWS[i] for i in rng.integers(len(LAWS), size=2))
    return Fault(name="Main", points=as_rows(z).tolist(), slip=strike, dip_slip=dip)


def bent(rng):
    """Three points around (0, -12), at any angle."""
    shape = np.array([-4, rng.uniform(-1, 1) + 1j * rng.uniform(-1, 1), 4])
    return shape * np.exp(1j * rng.choice([0, np.pi / 2, rng.uniform(0, 7)])).round(12) - 12j


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("dips", [(89.9, 90.1), (90.1, 89.9), (90, 90.1), (90, 89.9)])
def test_the_motion_does_not_jump_as_the_dip_is_set_across_90(dips, order):
    z = np.array([0, 10 * np.exp(-1j * np.radians(dips[0]))]).round(12)[::order]
    model = uniform(Fault(name="Main", points=as_rows(z).tolist(), slip=0.5, dip_slip=1))
    assert motion(with_values(model, {"Main.dip": dips[1]})) == pytest.approx(
        motion(model), abs=4e-3
    )


def test_a_thrust_turned_through_the_vertical_is_called_normal_and_comes_back_as_typed():
    thrust = uniform(Fault(name="Main", points=[(0, 0), (5, -5)], dip_slip="(1 - t) * 2"))
    turned = with_values(thrust, {"Main.dip": 135})
    upright = with_values(turned, {"Main.dip": 90})
    words = [sense.in_words(model.faults[0], LEVEL) for model in (thrust, turned, upright)]
    assert words == ["reverse", "normal", "+x side up"]
    assert upright.faults[0].dip_slip == "(1 - t) * 2"


@pytest.mark.parametrize("seed", range(6))
def test_a_fault_turned_all_the_way_round_carries_the_motion_of_its_sides_with_it(seed):
    rng = np.random.default_rng(seed)
    z = bent(rng)
    model, jumps = uniform(random_fault(rng, z)), []
    for turn in np.exp(1j * np.radians(np.arange(0, 361, 45) * rng.choice([-1, 1]))).round(12):
        model = with_points(model, turned := (z + 12j) * turn - 12j)
        ahead = (turned[1] - turned[0]) / abs(turned[1] - turned[0])
        sides = turned[:2].mean() + 1e-4j * ahead * np.array([1, -1])
        u, ux, uy = motion(model, sides) @ [1, -1]
        jumps.append((u, ((ux + 1j * uy) / ahead).real))
    assert np.abs(jumps[0]).min() > 1
    assert jumps == pytest.approx(np.tile(jumps[0], (9, 1)), abs=0.01)


@pytest.mark.parametrize("seed", range(12))
def test_listing_backward_changes_nothing_and_a_mirror_image_moves_as_one(seed):
    rng = np.random.default_rng(seed)
    z = bent(rng)
    fault = random_fault(rng, z)
    if z[-1].imag <= z[1].imag:
        fault = fault.replace(end=["down", "straight", None][seed % 3])
    original = motion(uniform(fault))
    relisted = editing.reshape(uniform(fault), FIRST, sense.backward(fault))
    assert motion(relisted) == pytest.approx(original, abs=2e-3)
    image, axis = sense.mirrored(fault), z[z.imag.argmax()].real
    mirrored = motion(uniform(image), 2 * axis - AROUND.conj())
    assert mirrored * [[1], [-1], [1]] == pytest.approx(original, abs=2e-3)


def test_a_mirrored_thrust_is_a_thrust_that_runs_off_to_the_other_side():
    image = sense.mirrored(Fault(points=[(2, 0), (9, -4)], end="right", dip_slip=1))
    assert (image.points, image.end, image.dip_slip) == (((2, 0), (-5, -4)), "left", 1)


@pytest.mark.parametrize("ends", [(0, -9), (-2, -9)])
def test_a_preset_listed_backward_is_still_that_preset(ends):
    fault = Fault(points=[(0, y) for y in ends])
    fault = fault.replace(dip_slip=slip.preset(fault, LEVEL, "tapered", 3))
    assert slip.preset_of(sense.backward(fault).dip_slip) == ("tapered", 3)
    assert sense.backward(sense.backward(fault)) == fault


def test_ground_that_lifts_one_end_over_the_other_keeps_the_motion():
    scoop = Fault(points=[(-5, 0.01), (0, -3), (5, 0)], slip=1, dip_slip=1)
    before = uniform(scoop, ground=Ground(points=[(-5, 0.01), (5, 0)]))
    after = editing.reshape(before, GROUND, Ground(points=[(-5, -0.01), (5, 0)]))
    inside = np.array([-1j, -6j])
    assert motion(after, inside) == pytest.approx(motion(before, inside), abs=0.02)


@pytest.mark.parametrize("law", LAWS)
@pytest.mark.parametrize("angle", [0, 30, 90, 135, 180, -90, -20.5])
def test_an_amount_and_a_rake_come_back_from_the_two_components(law, angle):
    law = abs(law) if isinstance(law, float) else law
    fault = rake.with_rake(Fault(points=[(0, 0), (5, -5)]), law, angle)
    assert rake.has_one_rake(fault, LEVEL)
    assert rake.amount_and_rake(fault, LEVEL) == (law, angle)


@pytest.mark.parametrize(
    ("angle", "words"),
    [(0, "left-lateral"), (90, "reverse"), (180, "right-lateral"), (-45, "left-lateral, normal")],
)
def test_the_rake_is_that_of_aki_and_richards(angle, words):
    fault = rake.with_rake(Fault(points=[(0, 0), (-5, -5)]), 2.0, angle)
    assert sense.in_words(fault, LEVEL) == words


def test_components_of_different_shapes_have_no_one_rake():
    assert not rake.has_one_rake(Fault(points=[(0, 0), (5, -5)], slip=1, dip_slip="t"), LEVEL)


def rock_at(model, *places):
    section = build(model)
    z = section.frame.scaled(np.array(places, complex))
    return np.c_[section.modulus(z), section.poisson(z)].round(9).tolist()


THRUST = Fault(points=[(0, 0), (8, -8)], dip_slip=1)
LAYERED = Model(
    units=Units(length="km", slip="m"),
    faults=[THRUST],
    boundaries=[Boundary(points=[(-9, -4), (9, -4)], start="left", end="right")],
    materials=[Material(modulus=30, poisson=0.2), Material(at=(0, -2), modulus=9, poisson=0.4)],
)


def test_hard_paint_keeps_poissons_ratio_and_erasing_bares_the_rock_beneath():
    painted = editing.paint_hard(LAYERED, np.array([-9 - 3j, -9 - 8j]), 1.5, 5)
    assert rock_at(painted, -9 - 3j, -9 - 7j) == [[5, 0.4], [5, 0.2]]
    wet = editing.claim(painted, (-9, -7), poisson=0.45)[0]
    wider = editing.paint_hard(wet, np.array([-9 - 8j, -15 - 8j]), 1, 5)
    assert rock_at(wider, -9 - 6j, -9 - 8j, -14 - 8j) == [[5, 0.45], [5, 0.45], [5, 0.2]]
    erased = editing.erase_hard(wet, np.array([-12 - 6j, -6 - 6j]), 0.5)
    assert rock_at(erased, -9 - 6j, -9 - 8j) == [[30, 0.2], [5, 0.45]]


def test_a_region_keeps_its_poissons_ratio_when_it_is_split_copied_or_its_neighbour_changed():
    lens = Boundary(points=[(-20, -9), (-16, -9), (-18, -12)], closed=True)
    model = editing.keep_materials(LAYERED, editing.add(LAYERED, "boundaries", lens)[0])
    model = editing.claim(model, (30, -30), poisson=0.3)[0]
    assert rock_at(model, -18 - 10j, 30 - 30j) == [[30, 0.2], [30, 0.3]]
    doubled = editing.duplicate(model, Ref("boundaries", 1), -10)[0]
    assert rock_at(doubled, -28 - 10j) == [[30, 0.2]]


def test_the_half_space_twin_has_the_dip_slip_and_poissons_ratio_of_the_model():
    model = Model(faults=[THRUST], materials=[Material(modulus=3, poisson=0.4)])
    assert motion(editing.half_space(model)) == pytest.approx(motion(model))


@pytest.mark.parametrize("poisson", [0.3, "0.2 + 0.2 * exp(-depth / 5)", "grid"])
def test_dip_slip_and_poissons_ratio_follow_a_change_of_units(poisson, tmp_path):
    if poisson == "grid":
        poisson = {"grid": tmp_path / "rock.csv"}
        poisson["grid"].write_text("x,y,poisson\n0,0,0.4\n9,0,0.3\n0,-9,0.2\n9,-9,0.1\n")
    model = LAYERED.replace(boundaries=[], materials=[Material(modulus=30, poisson=poisson)])
    converted = convert_units(model, Units(length="m", slip="mm"), tmp_path)
    assert converted.faults[0].dip_slip == 1000
    assert rock_at(converted, 3e3 - 2e3j) == rock_at(model, 3 - 2j)


def test_converted_observations_keep_their_look_vectors(tmp_path):
    (sites := tmp_path / "up.csv").write_text("x,u,sigma,look_x,look_y,look_z\n2,3,1,0.6,0.8,0\n")
    model = LAYERED.replace(observations=[{"file": sites}])
    (converted,) = convert_units(model, Units(length="km", slip="cm"), tmp_path).observations
    table = read_columns(converted.file, ["u", "look_x", "look_y", "look_z"])
    assert table.to_numpy().tolist() == [[300, 0.6, 0.8, 0]]


def test_regions_that_a_slanting_endless_boundary_makes_far_away_keep_their_materials():
    slab = Boundary(points=[(10, 0), (20, -0.05)], end="straight")  # at 4 km when x is 810
    model = editing.keep_materials(LAYERED, editing.add(LAYERED, "boundaries", slab)[0])
    assert len(divide(model).polygons) == 4
    assert rock_at(model, 500 - 1j, 500 - 3.5j, 5000 - 9j) == [[9, 0.4], [9, 0.4], [30, 0.2]]
    model = editing.claim(model, (50_000, -100), modulus=50)[0]
    assert rock_at(model, 5000 - 9j, 5000 - 90j) == [[50, 0.2], [30, 0.2]]


@pytest.mark.parametrize("points", [[(0, -5), (3, -5)], [(0, -5), (0, -5)], [(0, -5), (0, -2)]])
def test_an_unfinished_straight_end_can_be_drawn_in_any_view(points):
    z = whole(Fault(points=points, end="straight"), 1, -1, 2)
    assert np.isfinite(z).all() and z[0] == as_complex(points)[0]
