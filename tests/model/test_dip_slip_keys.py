"""Wrong values of dip_slip, straight and poisson, and a grid of poisson among the links."""

import pytest

import solver
from solver.batch.runs import fingerprint
from solver.export import Outputs
from solver.export.bundle import save_with_links

MODEL = """format = 2
units = {{ length = "km", slip = "mm/yr" }}

[[faults]]
name = "Main"
points = [[0, -2], [8, -9]]
{fault}

[[materials]]
name = "Crust"
modulus = 30
{material}
"""
GRID = 'poisson = { grid = "rock.csv" }'


def written(folder, fault="dip_slip = 1", material="", corner=0.3):
    rows = f"x,y,poisson\n0,0,0.3\n9,0,0.3\n0,-9,{corner}\n9,-9,0.3\n"
    (folder / "rock.csv").write_text(rows)
    (folder / "model.toml").write_text(MODEL.format(fault=fault, material=material))
    return folder / "model.toml"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"fault": "dip_slip = [[0, 1], [0.8, 0]]"}, ["Main", "dip_slip table", "t = 1"]),
        ({"fault": "dip_slip = [[0, 1], [0.5, 1], [0.5, 2], [1, 0]]"}, ["dip_slip", "row 3"]),
        ({"fault": 'dip_slip = "2 * z"'}, ["Main", "dip_slip formula", "unknown name z"]),
        ({"fault": 'dip_slip = "1 / t"'}, ["Main", "dip_slip is not a finite number", "(0, -2)"]),
        ({"fault": "dip_slip = 5000"}, ["Main", "dip_slip", "mm/yr"]),
        ({"fault": "dipslip = 1"}, ["dipslip", "dip_slip"]),
        ({"fault": 'dip_slip = 1\nstart = "straight"'}, ["Main", "(0, -2)", "points up"]),
        ({"material": "poisson = 0.5"}, ["Crust", "0 to 0.49", "not 0.5"]),
        ({"material": "poisson = -0.1"}, ["Crust", "0 to 0.49"]),
        ({"material": "poisson = 1.73"}, ["Crust", "Vp/Vs"]),
        ({"material": 'poisson = "0.25 + depth / 20"'}, ["Crust", "0 to 0.49"]),
        ({"material": 'poisson = "0.25 - depth / 20"'}, ["Crust", "0 to 0.49"]),
        ({"material": 'poisson = "0.6"'}, ["Crust", "0 to 0.49"]),
        ({"material": 'poisson = "rock.csv"'}, ["Crust", GRID]),
        ({"material": GRID, "corner": 0.6}, ["Crust", "rock.csv", "line 4", "0 to 0.49"]),
        ({"material": 'poisson = { grid = "gone.csv" }'}, ["Crust", "gone.csv"]),
    ],
)
def test_check_names_the_place_and_the_cause(keys, words, command, tmp_path):
    status, _, message = command("check", written(tmp_path, **keys))
    assert status == 2 and len(message.strip().splitlines()) == 1
    assert [word for word in words if word not in message] == [], message


def test_a_grid_of_poisson_travels_with_its_model_and_counts_in_a_batch(tmp_path):
    model = solver.load(written(tmp_path, material=GRID))
    (elsewhere := tmp_path / "elsewhere").mkdir()
    save_with_links(model, elsewhere / "copy.toml")
    copy = solver.load(elsewhere / "copy.toml").materials[0].poisson.grid
    assert copy.is_relative_to(elsewhere) and copy.is_file()
    before = fingerprint(model, Outputs(), "solve")
    written(tmp_path, material=GRID, corner=0.35)
    assert fingerprint(model, Outputs(), "solve") != before
