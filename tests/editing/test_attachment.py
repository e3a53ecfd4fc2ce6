"""A fault that lies along a boundary takes it along."""

import numpy as np
import pytest

import solver
from solver.geometry import build
from solver.model import Boundary, Fault, Ground, Material, Model
from solver.parameters import with_values

LAYER = Boundary(points=((-5, -30), (5, -30)), start="left", end="right")
ROCK = Material(modulus=30), Material(at=(2, -2), modulus=10)


def moduli_beside(model, t):
    """To the left and the right of the fault's line, at a share t of its length."""
    first, last = (complex(*point) for point in model.faults[0].points)
    z = first + t * (last - first) + np.array([-0.05, 0.05])
    section = build(model)
    return section.modulus(section.frame.scaled(z)).tolist()


@pytest.mark.parametrize(
    "values",
    [{"position": 9}, {"position": -14}, {"dip": 50}, {"dip": 125, "locking_depth": 22}],
)
def test_a_contrast_stays_on_its_fault_under_a_hill(values):
    model = Model(
        ground=Ground(points=((-20, 0), (0, 0), (10, 2), (20, 0))),
        faults=[Fault(name="F", points=((0, -10), (0, -20)), end="down", slip=1)],
        boundaries=[Boundary(points=((0, 0), (0, -20)), end="down")],
        materials=ROCK,
    )
    moved = with_values(model, {f"F.{key}": value for key, value in values.items()})
    assert not solver.problems(moved)
    assert moduli_beside(moved, 0.5) == moduli_beside(moved, -0.3) == [30, 10]


def test_a_fault_that_slides_along_its_boundary_or_crosses_one_leaves_it_alone():
    model = Model(
        faults=[Fault(name="F", points=((0, -10), (0, -40)), end="down", slip=1)],
        boundaries=[Boundary(points=((0, 0), (0, -20)), end="down"), LAYER],
        materials=ROCK,
    )
    assert with_values(model, {"F.locking_depth": 25}).boundaries == model.boundaries
    assert with_values(model, {"F.position": 3, "F.dip": 70}).boundaries[1] == LAYER


def test_only_the_side_of_a_basin_that_is_on_the_fault_moves():
    model = Model(
        faults=[Fault(name="F", points=((0, 0), (6, -12)), dip_slip=-1)],
        boundaries=[Boundary(points=((0, 0), (2, -4), (25, 0)))],
        materials=ROCK,
    )
    moved = with_values(model, {"F.dip": 45, "F.position": 1, "F.bottom_depth": 20})
    assert np.allclose(moved.boundaries[0].points, [(1, 0), (5, -4), (25, 0)])
    assert moduli_beside(moved, 0.1) == [30, 10]
    assert np.allclose(moved.faults[0].points, [(1, 0), (21, -20)])
