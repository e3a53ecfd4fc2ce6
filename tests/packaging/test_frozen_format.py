"""A file that was written for format 1 keeps its meaning."""

import tomllib
from pathlib import Path

import pytest

import solver
from solver import fitting

FROZEN = Path(__file__).resolve().parent / "format-1" / "everything.toml"


def assert_holds(loaded, written, place):
    if isinstance(written, dict):
        for key, value in written.items():
            assert_holds(getattr(loaded, key), value, f"{place}.{key}")
    elif isinstance(written, list):
        for i, (item, value) in enumerate(zip(loaded, written, strict=True)):
            assert_holds(item, value, f"{place}[{i}]")
    else:
        assert loaded == (FROZEN.parent / written if isinstance(loaded, Path) else written), place


def test_every_value_is_read_and_survives_saving_elsewhere(tmp_path):
    written, model = tomllib.loads(FROZEN.read_text()), solver.load(FROZEN)
    assert written.pop("format") == 1
    assert_holds(model, written, "model")
    solver.save(model, tmp_path / "copy.toml")
    assert solver.load(tmp_path / "copy.toml") == model
    assert (tmp_path / "copy.toml").read_text().count("#") == FROZEN.read_text().count("#")


def test_it_gives_the_same_numbers():
    """Finite elements and the network both gave these, at a tolerance of 1e-4."""
    model = solver.load(FROZEN)
    fitting.check(model)
    solution = solver.solve(model)
    u = [-7.643, -6.961, -4.798, 1.836, 4.690, 7.425]
    assert solution.at([-40, -15, -4, 1, 12, 40]).u == pytest.approx(u, abs=0.013)
    assert fitting.compare(solution).chi2 == pytest.approx(6.07, abs=0.1)
