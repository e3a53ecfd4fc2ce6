import json
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import resources
import solver

FAULT = """\
format = 1
name = "Vertical fault"

[units]
length = "km"
slip = "m"

[[faults]]
name = "Main"
points = [[0, 0], [0, -10]]  # to 10 km
slip = 1

[[materials]]
modulus = 30
"""


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "fault.toml"
    path.write_text(FAULT)
    return path


@pytest.fixture
def solve(command, tmp_path):
    """Solve into tmp_path/out, without a figure unless one is asked for."""
    return lambda model, *options: command(
        "solve", model, "--out", tmp_path / "out", "--figure", "none", *options
    )


def table(path):
    return np.genfromtxt(path, delimiter=",", names=True, ndmin=1)


def summary(folder):
    return json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)


def test_solve_writes_the_arctangent_a_figure_and_a_summary(command, model, tmp_path):
    out = tmp_path / "new" / "folder"
    status, stdout, stderr = command("solve", model, "--out", out)
    assert (status, stderr) == (0, "")
    assert "Solved by the Trefftz method" in stdout

    surface = table(out / "surface.csv")
    assert surface.dtype.names[:5] == ("x", "y", "u", "strain_xz", "strain_yz")
    assert (np.diff(surface["x"]) > 0).all()
    assert surface["u"] == pytest.approx(np.arctan(10 / surface["x"]) / np.pi, abs=1e-3)
    assert surface["u"][np.abs(surface["x"]) < 1e-3] == pytest.approx([-0.5, 0.5], abs=1e-3)
    assert (out / "figure.png").read_bytes().startswith(b"\x89PNG")

    written = summary(out)
    assert (written["method"], written["converged"], written["largest_slip"]) == (
        "trefftz",
        True,
        1,
    )
    assert 0 <= written["error_estimate"] <= 1e-3
    assert written["solve_seconds"] > 0
    assert written["version"] == solver.__version__
    assert {path.name for path in out.iterdir()} == {*written["files"], "summary.json"}


def test_points_keep_their_order_and_follow_the_rules_for_y(solve, model, tmp_path):
    points = tmp_path / "sites.csv"
    points.write_text("x,y\n500,\n-10,0.000001\n0,0\n10,-5\n0,-5\n-10,0.099\n")
    assert solve(model, "--at", points)[0] == 0
    got = table(tmp_path / "out" / "points.csv")
    assert got["x"].tolist() == [500, -10, 0, 10, 0, -10]
    inside = (np.arctan(5 / 10) + np.arctan(15 / 10)) / (2 * np.pi)
    expected = [np.arctan(10 / 500) / np.pi, -0.25, 0, inside, 0, -0.25]
    assert got["u"] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("text", ["x\n10\n-2.5\n", "Sites\n\nName;X (m)\nA;10000\nB;-2500,0\n"])
def test_points_without_a_y_column_lie_on_the_ground(solve, tmp_path, text):
    (tmp_path / "sites.csv").write_text(text)
    assert solve(resources.example("basin"), "--at", tmp_path / "sites.csv")[0] == 0
    got = table(tmp_path / "out" / "points.csv")
    assert got["x"].tolist() == [10, -2.5]
    assert got["y"] == pytest.approx([0, 0.6])


def test_a_point_in_the_air_is_named_before_anything_is_written(solve, model, tmp_path):
    (tmp_path / "sites.csv").write_text("x,y\n1,0\n2,-1\n3,0.2\n")
    status, _, stderr = solve(model, "--at", tmp_path / "sites.csv")
    assert status == 2
    assert "sites.csv: row 3 (line 4)" in stderr
    assert "0.2 km above the ground" in stderr
    assert not (tmp_path / "out").exists()


def test_the_grid_covers_the_view_and_its_sky_is_nan(solve, model, tmp_path):
    assert solve(model, "--grid", 4, 3, "--view", -30, 30, -20, 2)[0] == 0
    grid = table(tmp_path / "out" / "field.csv")
    assert grid["x"].tolist() == [-30, -10, 10, 30] * 3
    x, y = grid["x"][:8], grid["y"][:8]
    exact = (np.arctan((10 + y) / x) + np.arctan((10 - y) / x)) / (2 * np.pi)
    assert grid["u"][:8] == pytest.approx(exact, abs=1e-3)
    assert np.isnan(grid["u"][8:]).all()


@pytest.mark.usefixtures("first_round_assured")
def test_falling_short_exits_3_and_the_results_say_so(solve, tmp_path):
    model = resources.example("basin")
    limits = ("--method", "fem", "--tolerance", 1e-6, "--max-seconds", 1e-3)
    status, stdout, _ = solve(model, *limits, "--figure", "svg")
    assert status == 3
    assert "NOT CONVERGED" in stdout
    assert summary(tmp_path / "out")["converged"] is False
    assert "NOT CONVERGED" in (tmp_path / "out" / "figure.svg").read_text()


def test_verify_compares_with_the_other_method(solve, tmp_path):
    status, stdout, _ = solve(resources.example("flower"), "--verify", "--figure", "svg")
    assert status == 0
    assert "Largest difference from finite elements" in stdout
    check = summary(tmp_path / "out")["verification"]
    assert check["method"] == "fem"
    ours, theirs = (table(tmp_path / "out" / name) for name in ("surface.csv", "verify.csv"))
    assert theirs["x"] == pytest.approx(ours["x"])
    assert 0 < np.abs(ours["u"] - theirs["u"]).max() / 3 < 1.2 * check["difference"] < 2e-3
    assert "Finite elements" in (tmp_path / "out" / "figure.svg").read_text()


def test_the_papers_settings_are_options_and_its_weights_can_be_reused(solve, model, tmp_path):
    small = ("--method", "paper", "--layers", 2, "--width", 8, "--device", "cpu", "--max-steps", 2)
    assert solve(model, *small)[0] == 3
    first = summary(tmp_path / "out")
    assert (first["method"], first["settings"]["paper"]["width"]) == ("paper", 8)
    weights = tmp_path / "out" / "weights.safetensors"
    before = weights.read_bytes()
    assert solve(model, *small, "--weights", weights)[0] == 3
    assert weights.read_bytes() == before
    assert "weights-2.safetensors" in summary(tmp_path / "out")["files"]


def test_the_copy_repeats_the_run_after_the_originals_are_gone(command, solve, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (home / "mu.csv").write_text("x,y,modulus\n-9,-9,40\n9,-9,30\n-9,0,20\n9,0,10\n")
    (home / "m.toml").write_text(FAULT.replace("= 30", '= { grid = "mu.csv" }'))
    assert solve(home / "m.toml", "--tolerance", 5e-3)[0] == 0
    shutil.rmtree(home)
    sent = (tmp_path / "out").rename(tmp_path / "sent")
    assert "# to 10 km" in (sent / "solved.toml").read_text()
    assert solve(sent / "solved.toml")[0] == 0
    assert summary(tmp_path / "out")["tolerance"] == 5e-3
    again, first = table(tmp_path / "out" / "surface.csv"), table(sent / "surface.csv")
    assert again["u"] == pytest.approx(first["u"], abs=1e-7)


def test_a_linked_file_that_is_not_read_is_not_passed_on(solve, model, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    links = '[backdrop]\nimage = "private.txt"\ntop_left = [0, 0]\nbottom_right = [1, -1]\n'
    model.write_text(f'{FAULT}{links}[solver.paper]\nweights = "private.txt"\n')
    assert solve(model)[0] == 0
    assert not list((tmp_path / "out").rglob("private*"))
    assert solver.load(tmp_path / "out" / "solved.toml").backdrop is None


def test_solve_holds_the_result_against_the_models_observations(solve, model, tmp_path):
    (tmp_path / "gnss.csv").write_text("x,u,sigma\n-10,4.65,0.1\n10,5.35,0.1\n")
    model.write_text(f'{FAULT}[[observations]]\nfile = "gnss.csv"\n')
    assert solve(model, "--figure", "svg")[0] == 0
    written = summary(tmp_path / "out")
    assert (written["chi2"], written["observations"]) == (pytest.approx(2, abs=0.05), 2)
    assert "Residual" in (tmp_path / "out" / "figure.svg").read_text()


def test_results_never_replace_an_input(solve, model, tmp_path):
    out = tmp_path / "out"
    out.mkdir()
    (out / "points.csv").write_text("x\n1\n")
    status, _, stderr = solve(model, "--at", out / "points.csv")
    assert (status, (out / "points.csv").read_text()) == (2, "x\n1\n")
    assert "this is an input" in stderr

    model.rename(out / "solved.toml")
    assert solve(out / "solved.toml", "--tolerance", 0.01)[0] == 0
    assert (out / "solved.toml").read_text() == FAULT
    assert (out / "points.csv").read_text() == "x\n1\n"


def test_an_earlier_runs_files_do_not_pass_for_the_new_ones(solve, model, tmp_path):
    assert solve(model, "--grid", 2, 2)[0] == 0
    assert solve(model)[0] == 0
    assert not (tmp_path / "out" / "field.csv").exists()


@pytest.mark.parametrize("out", ["fault.toml", "fault.toml/inside"])
def test_an_unwritable_folder_is_reported_before_solving(command, model, monkeypatch, out):
    monkeypatch.setattr("solver.solving.load_method", pytest.fail)
    status, _, stderr = command("solve", model, "--out", model.parent / out)
    assert status == 2
    assert out.replace("/", model.anchor[-1]) in stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_without_a_traceback_or_a_partial_file(model, tmp_path):
    out = tmp_path / "out"
    slow = ["--method", "paper", "--recipe", "published"]
    process = subprocess.Popen(
        [sys.executable, "-m", "solver", "solve", model, "--out", out, *slow],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not out.exists() and process.poll() is None:
        time.sleep(0.05)
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=60)[1] == "Interrupted.\n"
    assert (process.returncode, list(out.iterdir())) == (130, [])


def test_points_may_be_given_by_depth_but_not_by_z(command, tmp_path):
    model, points = resources.example("basin"), tmp_path / "at.csv"
    arguments = "solve", model, "--out", tmp_path / "out", "--at", points, "--figure", "none"
    points.write_text("x,depth\n-5,3\n")
    assert command(*arguments)[0] == 0
    row = np.genfromtxt(tmp_path / "out" / "points.csv", delimiter=",", names=True)
    assert row["y"] == pytest.approx(1.2 - 3)
    points.write_text("x,z\n-5,3\n")
    status, _, message = command(*arguments)
    assert status == 2
    assert "z runs along the strike" in message
