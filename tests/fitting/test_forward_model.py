"""A fit rests only on answers that meet the tolerance, and never trains a network."""

from dataclasses import replace

import numpy as np
import pytest

import solver
from solver import solving
from solver.fitting import forward, misfit_map
from solver.model import Boundary, Fault, Material
from solver.model.methods import METHODS
from tests.fitting.synthetic import arctangent, by_elements, deep, least_squares, observing, uniform

X = np.linspace(-60, 60, 30)
BOTH = ("slip", "locking_depth")


def under_sediment(*faults):
    return uniform(*faults).replace(
        boundaries=[Boundary(points=((-10, -2), (10, -2)), start="left", end="right")],
        materials=[Material(modulus=30), Material(at=(5, -1), modulus=3)],
    )


@pytest.fixture
def errors(monkeypatch):
    """The error estimate of each solution that the fit reads."""
    seen, read = [], forward.along_ground

    def record(solution, x):
        seen.append(solution.error_estimate)
        return read(solution, x)

    monkeypatch.setattr(forward, "along_ground", record)
    return seen


@pytest.mark.parametrize(
    ("start", "truth", "free", "expected"),
    [
        (deep(1, 15), deep(20, 1.5, 300), (*BOTH, "position"), [20, 1.5, 300]),
        (
            Fault(name="Main", points=((0, 0), (0, -1.5)), slip=1),
            Fault(points=((300, 0), (300, -1.5)), slip=20),
            ("slip", "position"),
            [20, 300],
        ),
    ],
)
def test_a_start_far_from_the_answer(tmp_path, errors, start, truth, free, expected):
    x = np.append(np.linspace(-20, 250, 10), 300 + np.sinh(np.linspace(-4, 4, 40)))
    u = by_elements(under_sediment(truth), x)
    result = least_squares(
        observing(under_sediment(start), tmp_path / "sites.csv", x, u, 0.2, free)
    )
    assert [e.value for e in result.estimates.values()] == pytest.approx(expected, abs=0.03)
    assert result.converged and result.chi2 < 0.1 and not result.warnings
    assert max(errors) <= 2e-3  # the tolerance, doubled for the neighbours in a finite difference


def test_trials_that_fall_short_are_reported_and_left_out_of_the_map(tmp_path, monkeypatch):
    """Here no fault that is deeper than 13 km can be solved."""

    def spoilt(solution):
        if solution and solution.model.faults[0].points[0][1] < -13:
            progress = replace(solution.progress, error_estimate=0.1, converged=False)
            return replace(solution, progress=progress)
        return solution

    rounds, respond = solving.rounds, solver.Solution.with_faults
    monkeypatch.setattr(solving, "rounds", lambda *a, **k: map(spoilt, rounds(*a, **k)))
    monkeypatch.setattr(solver.Solution, "with_faults", lambda *a: spoilt(respond(*a)))
    u = arctangent(X, 25, 12)
    result = least_squares(observing(uniform(deep(1, 20)), tmp_path / "sites.csv", X, u, 0.3, BOTH))
    assert result.converged and "Some trials were not solved" in result.warnings[0]
    found = misfit_map(result, "Main.slip", "Main.locking_depth", count=7)
    assert 0 < (found.y > 13).sum() < 7
    assert (np.isnan(found.chi2) == (found.y > 13)[:, None]).all()


def test_a_trial_that_runs_out_of_time_is_reported(tmp_path, monkeypatch):
    rounds = solving.rounds

    def hurried(model, **settings):
        if model.faults[0].points[0][1] < -13.5:
            raise solver.InputError("The time budget ran out before the first answer.")
        return rounds(model, **settings)

    monkeypatch.setattr(solving, "rounds", hurried)
    model = observing(uniform(deep(1, 12)), tmp_path / "s.csv", X, arctangent(X, 25, 14), 1, BOTH)
    assert "Some trials were not solved" in least_squares(model, method="fem").warnings[0]


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if method.trains])
def test_a_model_that_is_set_to_a_network_is_fitted_without_training(tmp_path, method):
    model = observing(uniform(deep(1, 5)), tmp_path / "s.csv", X, arctangent(X, 25, 12), 1, BOTH)
    result = least_squares(model, method=method)
    assert not METHODS[result.solution.method].trains
    assert result.estimates["Main.locking_depth"].value == pytest.approx(12, abs=0.01)
