"""The Trefftz method against independent finite-element solutions."""

from pathlib import Path

import numpy as np
import pytest

import solver

CASES = Path(__file__).parents[1] / "cases"


def errors(solution, path):
    x, y, u, strain, _, on_ground = np.loadtxt(
        path.with_suffix(".reference.csv"), delimiter=",", skiprows=1, unpack=True
    )
    found, ground = solution.at(x, y), on_ground == 1
    error = np.abs(found.u - u) / solution.section.largest_slip
    relative = np.linalg.norm((found.strain_xz - strain)[ground]) / np.linalg.norm(strain[ground])
    return error[ground].max(), error[~ground].max(), relative


@pytest.mark.parametrize("path", sorted(CASES.rglob("*.toml")), ids=lambda path: path.stem)
def test_the_default_tolerance_is_truly_met(path):
    solution = solver.solve(solver.load(path), method="trefftz")
    ground, inside, strain = errors(solution, path)
    assert solution.converged
    assert ground <= solution.error_estimate <= 1e-3
    assert inside <= 3e-3
    assert strain <= (0.05 if path.parent.name == "awkward" else 0.02)


@pytest.mark.parametrize("name", ["basin", "flower", "tip-on-boundary", "awkward/shallow-tip"])
@pytest.mark.parametrize("tolerance", [1e-2, 1e-4])
def test_the_estimate_holds_in_every_round_at_other_tolerances(name, tolerance):
    path = CASES / f"{name}.toml"
    for solution in solver.rounds(solver.load(path), method="trefftz", tolerance=tolerance):
        assert errors(solution, path)[0] <= solution.error_estimate
    assert solution.converged
    assert solution.error_estimate <= tolerance
