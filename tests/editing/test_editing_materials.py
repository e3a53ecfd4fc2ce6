"""A region keeps its material, whatever is done to the curves around it."""

import numpy as np
import pytest

import resources
from solver import editing, load, problems
from solver.editing import GROUND, Ref
from solver.geometry import sketch
from solver.model import Boundary, Fault, Ground, Material, Model
from tests.random_sections import random_section

FAULT = Fault(points=[(0, 0), (0, -10)], slip=1)
FIRST = Ref("boundaries", 0)


def level(y):
    return Boundary(points=[(-1, y), (1, y)], start="left", end="right")


def lens(x, y, r=1.0):
    return Boundary(
        points=[(x - r, y), (x, y - r), (x + r, y), (x, y + r)], closed=True, smooth=True
    )


def rock(boundaries, *claims):
    materials = [Material(modulus=30), *(Material(at=at, modulus=mu) for at, mu in claims)]
    return Model(faults=[FAULT], boundaries=boundaries, materials=materials)


def moduli(model, *places):
    section = sketch(model)
    return section.modulus(section.frame.scaled(np.array(places, complex))).tolist()


def change(model, ref, item):
    return editing.keep_materials(model, editing.reshape(model, ref, item))


LAYERS = rock([level(-1), level(-10)], ((0.5, -0.5), 5), ((0.5, -5), 15))
BASIN = rock([Boundary(points=[(4, 0), (8, -3), (12, 0)], smooth=True)], ((8, -1), 8))


@pytest.mark.parametrize("y", [-0.2, -6, -9.9])
def test_an_interface_passes_over_the_points_of_its_layers(y):
    model = change(LAYERS, FIRST, level(y))
    assert moduli(model, 1 + 1j * (y + 0.05), 1 + 1j * (y - 0.05), 1 - 11j) == [5, 15, 30]
    assert not problems(model)


def test_interfaces_that_swap_leave_the_layers_in_their_order():
    assert moduli(change(LAYERS, FIRST, level(-14)), 1 - 5j, 1 - 12j, 1 - 20j) == [5, 15, 30]


def test_a_lens_carried_clear_of_where_it_was_takes_its_material_along():
    model = change(rock([lens(5, -5)], ((5, -5), 8)), FIRST, lens(-20, -12))
    assert moduli(model, -20 - 12j, 5 - 5j) == [8, 30]


def test_both_halves_of_a_lens_across_an_interface_keep_its_material():
    model = rock([lens(5, -2), level(-6)], ((5, -2), 8), ((0.5, -1), 15))
    across = change(model, FIRST, lens(15, -6))
    assert moduli(across, 15 - 5.5j, 15 - 6.5j, 5 - 2j, 5 - 9j) == [8, 8, 15, 30]
    below = change(across, FIRST, lens(15, -12))
    assert moduli(below, 15 - 12j, 15 - 5.5j, 15 - 6.5j) == [8, 15, 30]
    assert len(below.materials) == 3 and not problems(below)


def test_both_parts_of_a_split_region_keep_its_material():
    cut = Boundary(points=[(6, 0), (6, -30)])
    model = editing.keep_materials(LAYERS, editing.add(LAYERS, "boundaries", cut)[0])
    assert moduli(model, 1 - 0.5j, 9 - 0.5j, 1 - 5j, 9 - 5j, 9 - 40j) == [5, 5, 15, 15, 30]
    assert not problems(model)


def test_a_deleted_basin_does_not_flood_the_crust():
    model = editing.keep_materials(BASIN, editing.remove(BASIN, FIRST))
    assert moduli(model, 8 - 1j, -30 - 9j) == [30, 30]


def test_a_basin_that_comes_adrift_and_is_mended_elsewhere_keeps_its_material():
    floor = BASIN.boundaries[0]
    adrift = change(BASIN, FIRST, editing.moved(floor, 20 - 1j))
    assert "encloses nothing" in problems(adrift)[0].message
    mended = change(adrift, FIRST, editing.moved(floor, -30))
    assert moduli(mended, -22 - 1j, 8 - 1j, 28 - 1j) == [8, 30, 30]


def test_curves_that_end_on_the_ground_follow_it_and_so_does_the_material():
    model = change(BASIN, GROUND, Ground(points=[(-5, 1), (3, -1.5), (20, -1.5)]))
    assert not problems(model)
    assert model.faults[0].points[0] == (0, pytest.approx(1 - 2.5 * 5 / 8))
    assert moduli(model, 8 - 2j, 8 - 4j) == [8, 30]


def test_a_boundary_that_ends_on_an_interface_follows_it():
    wall = Boundary(points=[(5, 0), (5, -4)])
    model = change(rock([level(-4), wall], ((9, -1), 8)), FIRST, level(-7))
    assert moduli(model, 9 - 6j, 1 - 6j, 9 - 8j) == [8, 30, 30]


@pytest.mark.parametrize("spot", [(8, -1), (-5, -5)])
def test_a_clicked_region_changes_alone(spot):
    model, ref = editing.claim(BASIN.replace(materials=BASIN.materials[:1]), spot, modulus=12)
    assert moduli(model, 8 - 1j, -5 - 5j) == ([12, 30] if spot[0] > 0 else [30, 12])
    assert editing.get(model, ref).modulus == 12


def test_a_new_layer_has_a_material_of_its_own_and_changes_no_modulus():
    model, ref = editing.add_layer(LAYERS, (3, -4), 10)
    assert moduli(model, 1 - 0.5j, 1 - 3j, 1 - 5j, 1 - 20j) == [5, 15, 15, 30]
    stiffer = editing.put(model, ref, editing.get(model, ref).replace(modulus=9))
    assert moduli(stiffer, 1 - 0.5j, 1 - 3j, 1 - 5j, 1 - 20j) == [5, 9, 15, 30]


def test_the_copy_of_a_lens_has_its_material():
    model, _ = editing.duplicate(rock([lens(5, -5)], ((5, -5), 8)), FIRST, 6)
    assert moduli(model, 5 - 5j, 11 - 5j, 8 - 5j) == [8, 8, 30]


@pytest.mark.parametrize("seed", range(12))
def test_a_nudge_to_any_boundary_changes_the_modulus_only_beside_it(seed):
    model, rng = random_section(seed), np.random.default_rng(seed)
    frame = sketch(model).frame
    places = frame.unscaled(rng.uniform(-4, 4, 600) - 1j * rng.uniform(0.3, 3, 600))
    for index, line in enumerate(model.boundaries):
        nudged = change(model, Ref("boundaries", index), editing.moved(line, 0.01j * frame.length))
        assert np.isclose(moduli(model, *places), moduli(nudged, *places)).mean() > 0.96


def test_hard_strokes_make_regions_and_join_when_they_are_alike():
    model = editing.paint_hard(rock([]), np.array([4 - 3j, 12 - 3j]), 1, 8)
    model = editing.paint_hard(model, np.array([8 - 3j, 8 - 9j]), 1, 8)
    assert (len(model.boundaries), len(model.materials)) == (1, 2)
    assert moduli(model, 5 - 3j, 8 - 9.8j, 8 - 10.2j, 5 - 4.2j) == [8, 8, 30, 30]
    model = editing.paint_hard(model, np.array([4 - 6j, 12 - 6j]), 0.5, 50)
    assert moduli(model, 5 - 6j, 8 - 6j, 8 - 5j, 8 - 8j) == [50, 50, 8, 8]
    assert not problems(model)


def test_hard_paint_covers_layers_and_reaches_the_ground():
    model = editing.paint_hard(LAYERS, np.array([6 + 1j, 6 - 12j]), 1, 2)
    assert moduli(model, 6 - 0.1j, 6 - 5j, 6 - 11j) == [2, 2, 2]
    assert moduli(model, 3 - 0.5j, 9 - 0.5j, 3 - 5j, 9 - 5j, 9 - 11j) == [5, 5, 15, 15, 30]
    assert not problems(model)


def test_a_hard_ring_leaves_its_middle_alone():
    model = editing.paint_hard(rock([]), 9 - 9j + 4 * np.exp(1j * np.linspace(0, 6.4)), 1, 8)
    assert moduli(model, 9 - 9j, 13 - 9j, 20 - 9j) == [30, 8, 30]


@pytest.mark.parametrize("path", [[8 - 1j, 8 - 9j], [8 - 5j]])
def test_the_hard_eraser_bares_what_was_under_the_paint(path):
    model = editing.paint_hard(LAYERS, np.array([4 - 5j, 12 - 5j]), 2, 8)
    model = editing.erase_hard(model, np.array(path), 0.8)
    assert moduli(model, 8 - 5j, 5 - 5j, 11 - 5j, 8 - 0.5j) == [15, 8, 8, 5]
    assert not problems(model)


def test_an_edit_of_a_fault_leaves_the_materials_as_they_are():
    model = load(resources.example("basin"))
    ref = Ref("faults", 0)
    assert change(model, ref, editing.moved(model.faults[0], 9)).materials == model.materials
