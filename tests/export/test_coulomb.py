"""Coulomb stress, against cutde's table for a buried thrust and against closed forms."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import solver
from solver.cli import main
from solver.export import write_results

CASE = Path(__file__).parents[1] / "dip-cases" / "coulomb" / "buried-thrust.toml"
TABLE = np.genfromtxt(CASE.with_suffix(".csv"), delimiter=",", names=True)


def read(path):
    return np.genfromtxt(path, delimiter=",", names=True)


@pytest.mark.parametrize("order", [1, -1], ids=["from above", "from below"])
@pytest.mark.parametrize("mirror", [1, -1], ids=["as drawn", "mirrored"])
def test_a_buried_thrust_gives_the_reference_stress(mirror, order):
    model = solver.load(CASE)
    points = [(mirror * x, y) for x, y in model.faults[0].points][::order]
    solution = solver.solve(model.replace(faults=[model.faults[0].replace(points=points)]))
    dip, place = 90 - 60 * mirror, (mirror * TABLE["x"], TABLE["y"])
    found = solution.with_receiver(dip, 90).at(*place)
    assert found.coulomb == pytest.approx(TABLE["coulomb"], abs=0.005)
    assert found.stress_zz == pytest.approx(TABLE["szz"], abs=0.005)
    normal_fault = solution.with_receiver(dip, -90, friction=0.7).at(*place)
    assert normal_fault.coulomb == pytest.approx(0.7 * TABLE["normal"] - TABLE["shear"], abs=0.005)


def test_strike_slip_relieves_its_own_plane_and_loads_it_below_the_tip():
    model = solver.load(CASE).replace(faults=[solver.Fault(points=[(0, 0), (0, -10)], slip=1)])
    solution, y = solver.solve(model), np.array([-3.0, -14.0])
    loading = 32 / (2 * np.pi) * (1 / (-y - 10) + 1 / (y - 10))
    assert loading[0] < 0 < loading[1]
    assert solution.with_receiver(90, 180).at(0, y).coulomb == pytest.approx(loading, rel=1e-4)
    assert solution.with_receiver(90, 0).at(0, y).coulomb == pytest.approx(-loading, rel=1e-4)
    assert solution.with_receiver(60, 90).at(4, y).coulomb == pytest.approx(0, abs=1e-12)
    assert not hasattr(solution.at(0, y), "coulomb")


@pytest.mark.parametrize("dip", [0, 35, 90, 125, 180])
def test_oblique_stress_is_resolved_as_aki_and_richards_define_the_rake(dip):
    model = solver.load(CASE)
    solution = solver.solve(model.replace(faults=[model.faults[0].replace(slip=0.7)]))
    s = solution.with_receiver(dip, 40, 0.6).at(TABLE["x"], TABLE["y"])
    tensor = np.array(
        [
            [s.stress_xx, s.stress_xy, s.stress_xz],
            [s.stress_xy, s.stress_yy, s.stress_yz],
            [s.stress_xz, s.stress_yz, s.stress_zz],
        ]
    )
    down = np.array([np.cos(np.radians(dip)), -np.sin(np.radians(dip)), 0])
    strike = np.array([0, 0, -1 if dip <= 90 else 1])  # the plane dips to its right
    into_hanging_wall = np.cross(down, strike)
    slip = np.cos(np.radians(40)) * strike - np.sin(np.radians(40)) * down
    expected = np.einsum("i,ijk,j", slip + 0.6 * into_hanging_wall, tensor, into_hanging_wall)
    assert s.coulomb == pytest.approx(expected, abs=1e-12)


def test_the_command_adds_the_column_to_every_table(tmp_path, capsys):
    asked = ["--receiver", "30", "90", "--at", CASE.with_suffix(".csv"), "--grid", "4", "3"]
    assert main(list(map(str, ["solve", CASE, "--out", tmp_path, "--figure", "svg", *asked]))) == 0
    assert read(tmp_path / "points.csv")["coulomb"] == pytest.approx(TABLE["coulomb"], abs=0.005)
    for name in ("surface.csv", "field.csv"):
        assert read(tmp_path / name).dtype.names[-1] == "coulomb"
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["receiver"] == {"dip": 30, "rake": 90, "friction": 0.4}
    assert "Coulomb stress (MPa)" in (tmp_path / "figure.svg").read_text("utf-8")
    assert "error in ux and uy along" in capsys.readouterr().out


def test_results_keep_the_receiver_of_their_solution(tmp_path):
    solution = solver.solve(solver.load(CASE)).with_receiver(45, -90, 0.2)
    assert write_results(solution, tmp_path, figures=())["receiver"]["friction"] == 0.2
    surface = read(tmp_path / "surface.csv")
    assert surface["coulomb"] == pytest.approx(solution.at(surface["x"]).coulomb, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--receiver -30 90", "dip must be from 0 to 180, not -30"),
        ("--receiver 30 nan", "rake must be from"),
        ("--receiver 30 90 --friction 40", "friction must be from"),
        ("--friction 0.6", "needs a receiver"),
        ("--quantity coulomb", "needs a receiver"),
    ],
)
def test_a_wrong_receiver_is_refused_before_anything_is_written(options, cause, tmp_path, capsys):
    assert main(["solve", str(CASE), "--out", str(tmp_path / "out"), *options.split()]) == 2
    assert cause in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_the_command_writes_the_stress_along_every_fault(tmp_path):
    model = solver.load(CASE)
    other = solver.Fault(name="Next", points=[(30, -2), (36, -8)])
    solver.save(model.replace(faults=[*model.faults, other]), path := tmp_path / "model.toml")
    options = ["--figure", "none", "--fault-stress", "--friction", "0.2"]
    assert main(["solve", str(path), "--out", str(tmp_path / "out"), *options]) == 0
    table = pd.read_csv(tmp_path / "out" / "fault-stress.csv")
    main_fault, rows = (table[table["fault"] == name] for name in ("Main", "Next"))
    assert main_fault["coulomb"].isna().sum() == main_fault["note"].count() == 2
    field = solver.solve(model).with_receiver(45, 90, 0.2).at(rows["x"], -rows["depth"])
    assert rows["coulomb"].to_numpy() == pytest.approx(field.coulomb, abs=1e-4)
