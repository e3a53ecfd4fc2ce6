"""A folder of results holds one run, whole, and an export harms no file of the user's."""

import errno
import json
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

import solver
from solver import export, fitting

MODEL = """\
format = 2
[[faults]]
name = "Main"
points = [[0, 0], [0, -10]]
slip = 1
[[materials]]
modulus = 30
[[observations]]
file = "sites.csv"
[fit]
free = ["Main.slip"]
"""


def make_model(folder, slip):
    folder.mkdir()
    rows = (f"{x},{slip * np.arctan(10 / x) / np.pi},0.01\n" for x in (-30, -8, -2, 3, 9, 40))
    (folder / "sites.csv").write_text("x,u,sigma\n" + "".join(rows))
    (folder / "model.toml").write_text(MODEL)
    return solver.load(folder / "model.toml")


@pytest.fixture
def model(tmp_path):
    return make_model(tmp_path / "home", 2)


@pytest.fixture
def solution(model):
    return solver.solve(model)


@pytest.fixture
def other(model):
    return solver.solve(model.replace(faults=[model.faults[0].replace(slip=5)]))


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def names(folder):
    return {path.name for path in folder.iterdir() if not path.name.endswith("-files")}


def slip_in_each_file(folder):
    u = np.loadtxt(folder / "surface.csv", delimiter=",", skiprows=1, usecols=2)
    return {
        round(np.ptp(u), 2),
        solver.load(folder / "solved.toml").faults[0].slip,
        json.loads((folder / "summary.json").read_text())["largest_slip"],
    }


def fail_at_call(monkeypatch, target, real, number, error):
    calls = []

    def failing(*arguments):
        calls.append(arguments)
        if len(calls) == number:
            raise error
        return real(*arguments)

    monkeypatch.setattr(target, failing)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_a_full_disk_leaves_the_last_run_as_it_was(solution, other, out, monkeypatch, number):
    export.write_results(solution, out, figures=[], grid=(2, 2))
    before = contents(out)
    full = OSError(errno.ENOSPC, "No space left on device")
    fail_at_call(monkeypatch, "os.fsync", bool, number, full)
    with pytest.raises(solver.InputError, match="No space left") as caught:
        export.write_results(other, out, figures=[])
    assert contents(out) == before
    assert caught.value.source.parent == out


@pytest.mark.parametrize("number", [1, 3, 5, 7])
def test_an_interrupted_exchange_is_undone(solution, other, out, monkeypatch, number):
    export.write_results(solution, out, figures=[], grid=(2, 2))
    before = contents(out)
    fail_at_call(monkeypatch, "pathlib.Path.rename", Path.rename, number, KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        export.write_results(other, out, figures=[])
    assert contents(out) == before


def test_overlapping_runs_leave_one_of_them(solution, other, out):
    errors, together = [], threading.Barrier(3, timeout=60)

    def write(result, grid):
        together.wait()
        try:
            export.write_results(result, out, figures=[], grid=grid)
        except Exception as error:
            errors.append(error)

    for _ in range(5):
        runs = (solution, (40, 40)), (other, None), (other, None)
        threads = [threading.Thread(target=write, args=run) for run in runs]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert not errors
        (slip,) = slip_in_each_file(out)
        assert names(out) - {"surface.csv", "solved.toml", "summary.json"} == (
            {"field.csv"} if slip == 1 else set()
        )


def test_a_solve_into_a_fits_folder_leaves_only_itself_and_the_users_files(model, other, out):
    fitting.write_fit(fitting.fit(model), out, figures=[])
    for name in ("notes.txt", "figure.png", "slip.csv"):
        (out / name).write_text("mine")
    summary = export.write_results(other, out, figures=[])
    assert names(out) == {*summary["files"], "summary.json", "notes.txt", "figure.png", "slip.csv"}
    assert slip_in_each_file(out) == {5}


@pytest.mark.parametrize("name", ["surface.csv", "summary.json"])
def test_a_users_file_with_the_name_of_a_result_is_not_replaced(solution, out, name):
    out.mkdir()
    (out / name).write_text("mine")
    with pytest.raises(solver.InputError, match=f"{name}: this is not as an earlier run left it"):
        export.write_results(solution, out, figures=[])
    assert contents(out) == {out / name: b"mine"}


def test_a_summary_cannot_claim_other_files(solution, out, tmp_path):
    summary = export.write_results(solution, out, figures=[])
    summary["files"] += ["notes.txt", "../figure.png"]
    (out / "summary.json").write_text(json.dumps(summary))
    for path in (out / "notes.txt", tmp_path / "figure.png"):
        path.write_text("mine")
    export.write_results(solution, out, figures=[])
    assert (out / "notes.txt").exists() and (tmp_path / "figure.png").exists()


@pytest.mark.parametrize("damage", ["no summary", "no digests"])
def test_a_run_that_was_cut_short_or_is_old_is_replaced(solution, other, out, damage):
    summary = export.write_results(solution, out, figures=[])
    (out / "summary.json").unlink()
    if damage == "no digests":
        del summary["sha256"], summary["kept_files"]
        (out / "summary.json").write_text(json.dumps(summary))
    export.write_results(other, out, figures=[])
    assert slip_in_each_file(out) == {5}


def test_a_fitted_model_that_the_user_has_edited_stays(model, other, out):
    result = fitting.fit(model)
    fitting.write_fit(result, out, figures=[])
    solver.save(solver.load(out / "fitted.toml").replace(name="Edited"), out / "fitted.toml")
    with pytest.raises(solver.InputError, match="fitted.toml"):
        fitting.write_fit(result, out, figures=[])
    export.write_results(other, out, figures=[])
    assert solver.load(out / "fitted.toml").name == "Edited"


def test_a_fitted_model_can_be_solved_into_its_own_folder_and_fitted_again(model, out):
    result = fitting.fit(model)
    fitting.write_fit(result, out, figures=[])
    fitted = solver.solve(solver.load(out / "fitted.toml"))
    assert export.write_results(fitted, out, figures=[])["kept_files"] == ["fitted.toml"]
    assert "residuals.csv" not in names(out)
    assert fitting.write_fit(result, out, figures=[])["kept_files"] == []


def test_a_model_saved_elsewhere_keeps_its_data_through_the_next_fit(model, out, tmp_path):
    fitting.write_fit(fitting.fit(model), out, figures=[])
    solver.save(solver.load(out / "fitted.toml"), tmp_path / "keep.toml")
    shutil.rmtree(tmp_path / "home")
    second = fitting.fit(make_model(tmp_path / "second", 7))
    for _ in range(2):
        fitting.write_fit(second, out, figures=[])
    for path, slip in ((tmp_path / "keep.toml", 2), (out / "fitted.toml", 7)):
        assert fitting.fit(solver.load(path)).estimates["Main.slip"].value == pytest.approx(slip)
    assert len(list((out / "fitted-files").iterdir())) == 2


def test_a_read_only_result_stops_the_run(solution, other, out):
    export.write_results(solution, out, figures=[], grid=(2, 2))
    before = contents(out)
    (out / "field.csv").chmod(0o444)
    with pytest.raises(solver.InputError, match="field.csv: the file is read-only"):
        export.write_results(other, out, figures=[])
    assert contents(out) == before


@pytest.mark.parametrize("name", ["model.toml", "sites.csv", "locked.csv"])
def test_no_export_replaces_the_model_its_data_or_a_read_only_file(solution, tmp_path, name):
    home = tmp_path / "home"
    (home / "locked.csv").write_text("mine")
    (home / "locked.csv").chmod(0o444)
    (home / "alias.png").hardlink_to(home / name)
    before = contents(home)
    for write in (
        lambda: export.write_profile(solution, home / name),
        lambda: export.write_field(solution, home / name, [0, 1], [-1]),
        lambda: export.write_samples(solution.at([-20, 20]), str(home / name)),
        lambda: export.write_figure(solution, home / "alias.png"),
        lambda: export.write_history(solution, home / "alias.png"),
    ):
        with pytest.raises(solver.InputError, match="read-only|the model reads this file"):
            write()
    assert contents(home) == before


def test_a_model_is_saved_with_its_links_at_a_path_given_as_text(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export.save_with_links(model, "copy.toml")
    with pytest.raises(solver.InputError, match="the model reads this file"):
        export.save_with_links(model, "home/sites.csv")
    shutil.rmtree("home")
    assert fitting.compare(solver.solve(solver.load("copy.toml"))).count == 6
