import pytest

import solver
from solver.errors import InputError
from solver.fitting import read_sites
from solver.geometry import problems, sketch
from solver.model import Model

UNITS = {"length": "km", "slip": "mm/yr"}
DEEP = {"points": [(0, -15), (0, -30)], "end": "down", "slip": 30}


def model(**changes):
    return Model(**{"units": UNITS, "faults": [DEEP], "materials": [{"modulus": 30}], **changes})


@pytest.mark.parametrize(
    ("changes", "table", "cause"),
    [
        ({"units": {**UNITS, "slip": "m/yr"}}, "faults", "Is it in mm/yr?"),
        ({"faults": [{**DEEP, "slip": [(0, 0), (1, -4000)]}]}, "faults", "an offset"),
        ({"faults": [{**DEEP, "slip": "4000 * t"}]}, "faults", "an offset"),
        ({"materials": [{"modulus": 3e4}]}, "materials", "Is it in MPa?"),
        ({"materials": [{"modulus": "3e10 + 1e9 * depth"}]}, "materials", "Is it in Pa?"),
        ({"units": {**UNITS, "modulus": "Pa"}}, "materials", "Is it in GPa?"),
        ({"strokes": [{"points": [(0, -1)], "radius": 1, "modulus": 5e9}]}, "strokes", "in Pa?"),
        ({"observations": [{"file": "a.csv", "line_of_sight": -38}]}, "observations", "angle"),
    ],
)
def test_an_implausible_size_stops_only_the_solve_of_a_model_with_units(
    tmp_path, changes, table, cause
):
    wrong = model(**changes)
    (problem,) = problems(wrong)
    assert (problem.table, problem.index) == (table, 0) and cause in problem.message
    solver.save(wrong, tmp_path / "model.toml")
    assert solver.load(tmp_path / "model.toml") == wrong and sketch(wrong).faults
    assert not problems(wrong.replace(units=None))


def test_very_soft_rock_and_a_modulus_that_rises_without_end_are_plausible():
    base = {"points": [(-1, -40), (1, -40)], "start": "left", "end": "right"}
    materials = [{"modulus": "30 + depth"}, {"at": (5, -50), "modulus": 3e-8}]
    assert not problems(model(boundaries=[base], materials=materials))
    assert not problems(model(materials=[{"modulus": 3e-5}]))


def test_a_fault_above_sea_level_is_plausible_under_a_plateau():
    high = {**DEEP, "points": [(0, 3), (0, 1)]}
    assert "negative y" in problems(model(faults=[high]))[0].message
    assert not problems(model(faults=[high], ground={"points": [(-9, 0), (0, 5), (9, 5)]}))


def test_linked_tables_follow_the_rule(tmp_path):
    (tmp_path / "grid.csv").write_text("x,y,modulus\n0,0,3e10\n0,-9,4e10\n")
    (problem,) = problems(model(materials=[{"modulus": {"grid": tmp_path / "grid.csv"}}]))
    assert "Is it in Pa?" in problem.message
    (tmp_path / "sites.csv").write_text("x,u (m/yr),sigma\n0,0,1\n9,11,1\n")
    with pytest.raises(InputError, match="line 3.*a metre a year"):
        read_sites(model(observations=[{"file": tmp_path / "sites.csv"}]))
