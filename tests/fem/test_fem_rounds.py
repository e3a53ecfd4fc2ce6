"""How finite elements behave as a method: rounds, budgets, cancelling, and the mesh."""

import json
import subprocess
import sys
from itertools import count
from pathlib import Path

import numpy as np
import pytest

import solver
from solver.geometry import problems
from solver.methods.fem import system
from solver.model import Boundary, Ground, Material
from tests.random_sections import random_section

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture(scope="module")
def canyon():
    return solver.load(CASES / "awkward" / "cliff-and-canyon.toml")


def test_rounds_stream_and_only_the_last_is_converged(canyon):
    rounds = list(solver.rounds(canyon, method="fem", tolerance=1e-4))
    assert [r.progress.step for r in rounds] == list(range(1, len(rounds) + 1))
    assert [r.converged for r in rounds] == [False] * (len(rounds) - 1) + [True]
    assert rounds[-1].error_estimate < rounds[0].error_estimate / 10
    assert json.loads(json.dumps(rounds[-1].progress.details))["triangles"] > 0


@pytest.mark.parametrize(
    ("budget", "word"), [({"max_seconds": 1e-6}, "time"), ({"max_megabytes": 1.0}, "memory")]
)
@pytest.mark.usefixtures("first_round_assured")
def test_a_budget_ends_it_with_an_answer_and_a_reason(canyon, budget, word):
    solution = solver.solve(canyon, method="fem", tolerance=1e-5, **budget)
    assert not solution.converged
    assert solution.error_estimate > 1e-5
    assert word in solution.progress.note
    assert np.isfinite(solution.profile().u).all()


def test_a_first_mesh_past_the_memory_budget_is_refused(canyon):
    x = np.linspace(-50, 50, 6000)
    jagged = Ground(points=np.stack([x, 0.1 * (np.arange(len(x)) % 2)], axis=1).tolist())
    with pytest.raises(solver.InputError, match="max_megabytes"):
        solver.solve(canyon.replace(ground=jagged), method="fem", max_megabytes=50.0)


def test_cancelling_stops_within_a_round(canyon):
    calls = count()
    assert not list(solver.rounds(canyon, method="fem", cancelled=lambda: next(calls) >= 3))


def test_a_factorisation_that_would_pass_the_budget_is_not_started(canyon, monkeypatch):
    monkeypatch.setattr(system, "_LEAST_COST", 1e9)  # as on a very slow machine
    with pytest.raises(solver.InputError, match="time budget"):
        solver.solve(canyon, method="fem")


def test_every_point_is_found_in_the_mesh(canyon):
    solution = solver.solve(canyon, method="fem")
    rng, mesh = np.random.default_rng(0), solution.progress.field.mesh
    spread = 10 ** rng.uniform(-4, 5, 20_000) * np.exp(2j * np.pi * rng.random(20_000))
    z = solution.section.in_rock(0.055 - 0.05j + spread)
    a, b = mesh.local(z, mesh.locate(z))
    assert min(a.min(), b.min(), (1 - a - b).min()) > -1e-6
    assert np.isfinite(solution.residual([0.0, 3.0], [-2.0, -5.0])).all()
    assert solution.at([], []).u.shape == (0,)


def test_the_mesh_follows_the_fault(canyon):
    solution = solver.solve(canyon, method="fem")
    cells, (top, tip) = solution.progress.field.cells(), solution.section.faults[0].vertices
    along = (cells - top) / (tip - top)
    on_fault = ((np.abs(along.imag) < 1e-9) & (np.abs(along.real - 0.5) < 0.5 + 1e-9)).all(axis=1)
    assert np.abs(np.diff(along[on_fault])).sum() == pytest.approx(1)


def test_a_thinner_layer_takes_no_more_triangles():
    plain = solver.load(CASES / "paper-1b.toml")

    def triangles(thickness):
        sides = [[(-1, y), (1, y)] for y in (-0.3, -0.3 - thickness)]
        layered = plain.replace(
            boundaries=[Boundary(points=side, start="left", end="right") for side in sides],
            materials=[*plain.materials, Material(at=(0, -0.3 - thickness / 2), modulus=0.2)],
        )
        return solver.solve(layered, method="fem").progress.details["triangles"]

    assert triangles(1e-5) < 1.2 * triangles(1e-2)


def test_it_shares_nothing_with_the_networks():
    script = (
        "import sys, solver;"
        "solver.solve(solver.load(sys.argv[1]), method='fem');"
        "assert not {'torch', 'solver.methods.trefftz', 'solver.methods.paper'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, CASES / "basin.toml"], check=True)


def test_random_sections_are_valid_varied_and_repeatable():
    models = [random_section(seed) for seed in range(30)]
    assert not any(problems(model) for model in models)
    assert random_section(7) == models[7]
    assert len({len(model.faults) for model in models}) > 2
    for table in ("ground", "boundaries", "strokes"):
        assert {bool(getattr(model, table)) for model in models} == {False, True}
