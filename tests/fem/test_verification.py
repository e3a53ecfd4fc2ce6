from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import solver
from solver.budget import Cancelled
from solver.methods.contract import Field, Motion
from solver.verification import verify

CASES = Path(__file__).parents[1] / "cases"


@pytest.fixture(scope="module")
def basin():
    return solver.solve(solver.load(CASES / "basin.toml"), method="fem")


class Altered(Field):
    def __init__(self, field, change):
        self.field, self.change = field, change

    def evaluate(self, z):
        u, gradient = self.field.evaluate(z)
        return Motion(u + self.change(z), gradient)


def altered(solution, method, change):
    field = Altered(solution.progress.field, change)
    return replace(solution, progress=replace(solution.progress, method=method, field=field))


@pytest.mark.parametrize(("method", "other"), [("trefftz", "fem"), ("fem", "trefftz")])
def test_each_method_is_checked_by_the_other(basin, method, other):
    check = verify(solver.solve(basin.model, method=method))
    assert check.other.method == other
    assert check.agrees
    assert 0 < check.difference < 1e-3
    assert check.offset == 0


def test_a_narrow_error_at_an_outcrop_is_found(basin):
    outcrop = basin.section.frame.scaled(np.array(20 + 0j))
    check = verify(altered(basin, "trefftz", lambda z: 0.01 * (np.abs(z - outcrop) < 1e-3)))
    assert not check.agrees
    assert check.difference == pytest.approx(0.01, abs=1e-3)
    assert check.x == pytest.approx(20, abs=0.02)


def test_a_wrong_datum_counts_against_the_fast_network(basin):
    assert verify(altered(basin, "trefftz", lambda z: 0.3)).difference > 0.29


def test_the_papers_network_is_compared_in_its_window_a_constant_aside(basin):
    check = verify(altered(basin, "paper", lambda z: np.where(np.abs(z.real) < 5, 0.3, np.nan)))
    assert check.agrees
    assert check.offset == pytest.approx(0.3 * basin.section.largest_slip, abs=2e-3)


def test_cancelling(basin):
    with pytest.raises(Cancelled):
        verify(basin, cancelled=lambda: True)
