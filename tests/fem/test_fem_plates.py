"""A stiff plate on soft rock, by finite elements."""

import numpy as np
import pytest

from solver import solve
from tests.trefftz.test_trefftz_plates import FAULTS, THICKNESS, X, images, level, plate


@pytest.mark.parametrize(
    ("contrast", "name", "seams"),
    [(100, "under the plate", ()), (1e3, "in the plate", ()), (1e6, "through the plate", (3, 8))],
)
def test_the_ground_follows_the_series_of_images(contrast, name, seams):
    solution = solve(plate(contrast, FAULTS[name], seams), method="fem")
    u, strain = images(contrast, 10 if name == "in the plate" else THICKNESS)
    if name == "under the plate":
        u, strain = 0.5 - u, -strain
    found = solution.at(X)
    assert solution.converged
    assert np.abs(found.u - u).max() <= solution.error_estimate <= 1e-3
    assert np.abs(found.strain_xz - strain).max() <= 0.01 * np.abs(strain).max()


def test_the_far_box_leaves_unequal_plates_within_a_fine_tolerance():
    model = plate(1e3, {"points": [(0, -1), (0, -6)], "end": "down", "slip": 1}).replace(
        boundaries=[level(30), {"points": [(0, 0), (0, -30)]}],
        materials=[
            {"modulus": 0.03},
            {"at": (-5, -1), "modulus": 10},
            {"at": (5, -1), "modulus": 40},
        ],
    )
    fine = solve(model, method="fem", tolerance=1e-5)
    finer = solve(model, method="trefftz", tolerance=2e-6)
    x = np.append(-X, X)
    assert fine.converged
    assert np.abs(fine.at(x).u - finer.at(x).u).max() <= 1e-5


def test_a_plate_on_next_to_nothing_is_not_called_converged():
    solution = solve(plate(1e13, FAULTS["through the plate"]), method="fem")
    assert not solution.converged
    assert "contrast" in solution.progress.note
