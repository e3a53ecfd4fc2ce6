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


@pytest.mark.parametrize(
    ("version", "written", "meant"),
    [
        (1, "network", "trefftz"),
        (1, " Network", "trefftz"),
        (1, "fem", "fem"),
        (2, "network", "network"),
    ],
)
def test_the_method_keeps_its_meaning_through_saving(tmp_path, version, written, meant):
    path = tmp_path / "model.toml"
    path.write_text(f'format = {version}\n\n[solver]\nmethod = "{written}"  # mine\n')
    model = solver.save(solver.load(path), path)
    assert model.solver.method == solver.load(path).solver.method == meant
    assert path.read_text() == f'format = 2\n\n[solver]\nmethod = "{meant}"  # mine\n'


def test_it_gives_the_same_numbers():
    """Finite elements and the Trefftz method both gave these, at a tolerance of 1e-4."""
    model = solver.load(FROZEN)
    fitting.check(model)
    solution = solver.solve(model)
    u = [-7.643, -6.961, -4.798, 1.836, 4.690, 7.425]
    assert solution.at([-40, -15, -4, 1, 12, 40]).u == pytest.approx(u, abs=0.013)
    assert fitting.compare(solution).chi2 == pytest.approx(6.07, abs=0.1)
