"""Finite elements against closed forms, references, and themselves."""

from pathlib import Path

import numpy as np
import pytest

import solver
from solver.model import Boundary, Fault, Ground, Material, Model, Stroke
from solver.verification import ground_stations, verify
from tests.random_sections import random_section

CASES = sorted((Path(__file__).parents[1] / "cases").rglob("*.toml"))
X = np.outer([-1, 1], np.geomspace(1e-3, 1e3, 200)).ravel()
SURFACE = Fault(points=[(0, 0), (0, -1)], slip=1)
BURIED = Fault(points=[(0, -1), (0, -2)], end="down", slip=1)


def model(*faults, host=1.0, boundaries=(), filled=(), **rest):
    materials = [Material(modulus=host), *(Material(at=at, modulus=mu) for at, mu in filled)]
    return Model(faults=faults, boundaries=boundaries, materials=materials, **rest)


def level(y):
    return Boundary(points=[(-1, y), (1, y)], start="left", end="right")


def solve(model, tolerance=1e-4):
    solution = solver.solve(model, method="fem", tolerance=tolerance)
    assert solution.converged
    assert solution.error_estimate <= tolerance
    return solution


def assert_honest(solution, exact, x=X):
    error = np.abs(solution.at(x).u - exact).max() / solution.section.largest_slip
    assert error <= solution.error_estimate


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_references(path):
    known = np.genfromtxt(path.with_suffix(".reference.csv"), delimiter=",", names=True)
    solution = solve(solver.load(path))
    field, ground = solution.at(known["x"], known["y"]), known["on_ground"] == 1
    error = np.abs(field.u - known["u"]) / solution.section.largest_slip
    assert error[ground].max() <= solution.error_estimate
    assert error[~ground].max() <= 3e-4
    strain = (known["strain_xz"] + 1j * known["strain_yz"])[ground]
    found = (field.strain_xz + 1j * field.strain_yz)[ground]
    assert np.abs(found - strain).max() <= 0.02 * np.abs(strain).max()


@pytest.mark.parametrize("tolerance", [0.1, 1e-3, 1e-6])
def test_arctangent_at_any_tolerance(tolerance):
    assert_honest(solve(model(SURFACE), tolerance), np.arctan(1 / X) / np.pi)


@pytest.mark.parametrize("top", [0.3, 1e-3, 1e-5])
def test_uniform_slip_depends_only_on_the_tips(top):
    fault = Fault(points=[(0, -top), (0.4, -0.5), (-0.3, -0.7), (0.2, -1)], smooth=True, slip=1)
    assert_honest(solve(model(fault)), (np.arctan(X / top) - np.arctan(X - 0.2)) / np.pi)


def test_elliptical_crack():
    fault = SURFACE.replace(slip="sqrt(1 - t**2)")
    assert_honest(solve(model(fault)), (np.sign(X) * np.hypot(1, X) - X) / 2)


@pytest.mark.parametrize("layer", [0.01, 0.3, 100])
@pytest.mark.parametrize("thickness", [0.002, 0.5])
def test_fault_under_a_layer(layer, thickness):
    """Rybicki's series of images."""
    n = np.arange(2000)[:, None]
    ratio = (layer - 1) / (layer + 1)
    exact = (1 - ratio) / np.pi * (ratio**n * np.arctan(X / (1 + 2 * n * thickness))).sum(axis=0)
    layered = model(BURIED, boundaries=[level(-thickness)], filled=[((0, -thickness / 2), layer)])
    assert_honest(solve(layered), exact)


def test_fault_along_a_contact():
    """The soft side takes its share of the slip, and the datum lies midway at infinity."""
    contact = Boundary(points=[(0, 0), (0, -0.37)], end="down")
    solution = solve(model(BURIED, boundaries=[contact], filled=[((1, -1), 9)]))
    assert_honest(solution, np.where(X > 0, 0.1, 0.9) * 2 * np.arctan(X) / np.pi + 0.4)


def test_trace_in_a_wedge():
    """Between two slopes, u round an endless fault that breaks the ground is rigid."""
    ground = Ground(points=[(-2, 1), (0, 0), (1, -0.4)])
    fault = Fault(points=[(0, 0.5), (0, -1)], end="down", slip=1)
    assert_honest(solve(model(fault, ground=ground)), np.sign(X) / 2)


def test_endless_lines_keep_their_slant():
    fault = Fault(points=[(0, -0.3), (0.5, -0.6)], end="straight", slip=1)
    wedge = Boundary(points=[(0.2, 0), (0.9, -0.3)], end="straight")
    drawn = model(fault, boundaries=[wedge], filled=[((2, -0.1), 0.2)])
    x = np.linspace(-30, 30, 50)
    assert solve(drawn, 1e-3).at(x, -5).u == pytest.approx(
        solver.solve(drawn).at(x, -5).u, abs=2e-3
    )


def test_slips_add_where_faults_overlap_and_cross():
    def part(top, base, slip):
        ends = (np.arctan((X - x) / depth) for x, depth in (top, base))
        exact = slip * (next(ends) - next(ends)) / np.pi
        return Fault(points=[(x, -depth) for x, depth in (top, base)], slip=slip), exact

    faults, parts = zip(
        part((0, 0.1), (0.3, 1), 1),
        part((0.1, 0.4), (0.4, 1.3), -0.4),
        part((0.6, 0.2), (-0.4, 0.9), 0.7),
        part((1e-6, 0.1), (0.3 - 1e-6, 1), 0.5),
        strict=True,
    )
    assert_honest(solve(model(*faults)), sum(parts))


@pytest.mark.parametrize("seed", range(12))
def test_curves_that_all_but_coincide(seed):
    """Points on a lattice, jittered by about the distance at which they count as one."""
    rng = np.random.default_rng(seed)

    def ends():
        x, y = rng.choice(3, 2, replace=False) / 2, -rng.choice([0.5, 1], 2)
        return (np.stack([x, y], axis=1) + rng.normal(0, 2e-7, (2, 2))).tolist()

    faults = [Fault(points=ends(), slip=1) for _ in range(4)]
    lines = [Boundary(points=sorted(ends()), start="left", end="right") for _ in range(4)]
    exact = sum(
        (1 if fault.listed_downward else -1) * sign * np.arctan((X - x) / -y) / np.pi
        for fault in faults
        for sign, (x, y) in zip((1, -1), fault.points, strict=True)
    )
    assert_honest(solve(model(*faults, boundaries=lines), 1e-2), exact)


def test_the_jump_is_the_slip():
    solution = solve(model(SURFACE.replace(slip=[(0, 1), (0.4, 2), (1, 0)]), host="2 + tanh(x)"))
    depth = np.linspace(0.01, 0.99, 50)
    jump = solution.at(1e-6, -depth).u - solution.at(-1e-6, -depth).u
    assert jump == pytest.approx(np.interp(depth, [0, 0.4, 1], [1, 2, 0]), abs=1e-4)


def test_nothing_slips():
    solution = solve(model(SURFACE, SURFACE.replace(slip=-1)))
    assert not solution.at(X).u.any()


def test_thin_band_in_a_formula_acts_as_a_layer():
    band = "1 - 0.95 * (tanh((depth - 0.4) * 2e4) - tanh((depth - 0.41) * 2e4)) / 2"
    drawn = model(BURIED, boundaries=[level(-0.4), level(-0.41)], filled=[((0, -0.405), 0.05)])
    layer, plain = solve(drawn).at(X).u, np.arctan(X) / np.pi
    assert np.abs(layer - plain).max() > 5e-3
    assert solve(model(BURIED, host=band), 1e-3).at(X).u == pytest.approx(layer, abs=3e-4)


HARD = {
    "checkerboard": model(
        SURFACE,
        boundaries=[level(-0.5), Boundary(points=[(0.5, 0), (0.5, -1)], end="down")],
        filled=[((0.2, -0.2), 30), ((1, -2), 30)],
    ),
    "stiff bodies that nearly touch": model(
        SURFACE,
        boundaries=[level(-0.5), Boundary(points=[(0.1, 0), (0.5, -0.4999), (1, 0)])],
        filled=[((0.5, -0.2), 100), ((1, -2), 100)],
    ),
    "a stiff film": model(
        BURIED, boundaries=[level(-0.3), level(-0.300001)], filled=[((0, -0.3000005), 100)]
    ),
    "a dab between Gauss points": model(
        BURIED, strokes=[Stroke(points=[(0.37, 0)], radius=0.02, modulus=0.01)]
    ),
    "a crevasse": model(SURFACE, ground=Ground(points=[(0.4, 0), (0.4001, -0.6), (0.4002, 0)])),
}


@pytest.mark.parametrize("name", HARD)
def test_estimate_covers_a_tighter_solution(name):
    loose, tight = solve(HARD[name], 1e-3), solve(HARD[name], 3e-5)
    x = np.append(ground_stations(loose.section), np.linspace(0.35, 0.39, 41))
    assert_honest(loose, tight.at(x).u, x)


@pytest.mark.parametrize("seed", range(8))
def test_default_method_agrees_on_random_sections(seed):
    solution = solver.solve(random_section(seed))
    check = verify(solution)
    assert solution.converged
    assert check.other.converged
    assert check.difference <= 1e-3
