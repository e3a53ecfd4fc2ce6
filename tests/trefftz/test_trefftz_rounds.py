"""Streaming, stopping, budgets and the hand-over to finite elements."""

from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import solver
from solver.geometry import build
from solver.physics.dislocation import SlipField
from solver.threads import one_blas_thread

BASIN = solver.load(Path(__file__).parents[1] / "cases" / "basin.toml")
X = np.linspace(-30, 30, 50)


def test_each_round_gives_every_loss_and_a_field_and_only_the_last_is_converged():
    rounds = list(solver.rounds(BASIN, method="trefftz", tolerance=3e-5))
    assert [r.progress.step for r in rounds] == list(range(1, len(rounds) + 1))
    assert [r.converged for r in rounds] == [False] * (len(rounds) - 1) + [True]
    assert len(rounds) > 1
    for solution in rounds:
        assert set(solution.progress.losses) == {"PDE", "FS", "MB-u", "MB-T", "seams"}
        assert solution.at(X).u == pytest.approx(rounds[-1].at(X).u, abs=2e-3)


def test_the_verdict_is_in_plain_python_types():
    solution = solver.solve(BASIN)
    assert solution.converged is True
    assert type(solution.error_estimate) is float


def test_a_solve_repeats_to_the_last_digit():
    assert (solver.solve(BASIN).at(X).u == solver.solve(BASIN).at(X).u).all()


@pytest.mark.parametrize("method", ["trefftz", "fem"])
def test_a_solve_runs_on_one_thread_and_leaves_the_caller_s_threads_as_they_were(method):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    solver.solve(BASIN, method=method)
    with threadpool_limits(2, user_api="blas"):
        before, seen = threads(), []
        list(solver.rounds(BASIN, method=method, cancelled=lambda: seen.append(threads())))
        assert {1} in seen
        assert threads() == before


def test_overlapping_solves_leave_the_threads_as_they_were():
    first, second = one_blas_thread(), one_blas_thread()
    with threadpool_limits(2, user_api="blas"):
        before = threadpool_info()
        for limit in (first, second):
            limit.__enter__()
        for limit in (first, second):
            limit.__exit__(None, None, None)
        assert threadpool_info() == before


def test_cancelling_stops_within_a_round():
    asked = []
    assert not list(solver.rounds(BASIN, cancelled=lambda: asked.append(1) or len(asked) > 2))
    assert len(asked) == 3


@pytest.mark.parametrize(
    ("budget", "word"), [({"max_seconds": 1e-6}, "time"), ({"max_megabytes": 5}, "memory")]
)
def test_a_spent_budget_is_not_convergence(budget, word):
    solution = solver.solve(BASIN, method="trefftz", tolerance=1e-5, **budget)
    assert not solution.converged
    assert solution.error_estimate > 1e-5
    assert f"{word} budget" in solution.progress.note
    assert np.isfinite(solution.at(X).u).all()


def test_auto_keeps_the_trefftz_method_unless_it_falls_short():
    kept = solver.solve(BASIN)
    handed_over = solver.solve(BASIN, max_megabytes=30)
    assert (kept.method, handed_over.method) == ("trefftz", "fem")
    assert handed_over.converged
    assert handed_over.at(X).u == pytest.approx(kept.at(X).u, abs=4e-3)


def test_the_sky_is_empty_and_the_residual_is_small_in_the_rock():
    solution = solver.solve(BASIN)
    x, y = np.linspace(-20, 20, 41) + 0.1, np.linspace(-20, 2, 45)
    grid, residual = solution.grid(x, y), solution.residual(x, y)
    sky = grid.y > solution.at(x).y
    assert (np.isnan(grid.u) == sky).all()
    assert (np.isnan(residual) == sky).all()
    assert 0 < np.nanmedian(np.abs(residual)) < 1e-4


def test_the_slip_s_series_agrees_with_its_direct_sum_and_with_its_own_derivative():
    field = SlipField(build(BASIN))
    rng = np.random.default_rng(0)
    z = rng.normal(size=20_000) * 2 - 1j * rng.exponential(size=20_000)
    value, slope = field(z)
    few = field(z[:50])
    assert value[:50] == pytest.approx(few[0], abs=1e-6)
    assert slope[:50] == pytest.approx(few[1], abs=1e-5)
    east, north = (
        (field(z[:50] + step)[0] - field(z[:50] - step)[0]) / 2e-6 for step in (1e-6, 1e-6j)
    )
    assert east + 1j * north == pytest.approx(few[1], abs=1e-5)
