import csv
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest

import resources
import solver
from solver.batch import solve_batch
from solver.batch.plan import plan
from solver.batch.runs import code_version
from solver.batch.sweep import parse_sweep

LOCKED = resources.example("locked-fault")
# Finite elements spare each new worker the import of torch.
QUICK = {"method": "fem", "figures": ()}


def rows(folder):
    return list(csv.DictReader((folder / "summary.csv").read_text().splitlines()))


def ground(folder):
    return np.loadtxt(folder / "surface.csv", delimiter=",", skiprows=1, usecols=(0, 2)).T


@pytest.fixture
def gridded(tmp_path):
    """A model with a linked grid, whose right side is `contrast` times as stiff as its left."""

    def write(contrast):
        (tmp_path / "in").mkdir(exist_ok=True)
        (tmp_path / "in" / "mu.csv").write_text(f"x,y,modulus\n-1,0,10\n1,0,{10 * contrast}\n")
        path = tmp_path / "in" / "gridded.toml"
        path.write_text(LOCKED.read_text().replace("modulus = 30", 'modulus = { grid = "mu.csv" }'))
        return path

    return write


def test_a_sweep_follows_the_arctangent(command, tmp_path):
    sweep = ("--sweep", "Main.locking_depth=5:15:10", "--sweep", "Main.slip=-20,35")
    status, stdout, _ = command("batch", LOCKED, *sweep, "--out", tmp_path, "--jobs", 2)
    assert (status, "4 solved" in stdout) == (0, True)
    table = rows(tmp_path)
    values = [(float(row["Main.locking_depth"]), float(row["Main.slip"])) for row in table]
    assert values == [(5, -20), (5, 35), (15, -20), (15, 35)]
    for row, (depth, slip) in zip(table, values, strict=True):
        x, u = ground(tmp_path / row["run"])
        assert u == pytest.approx(slip / np.pi * np.arctan(x / depth), abs=0.02)
        assert float(row["peak_strain_xz"]) == pytest.approx(slip / depth / 2e6 / np.pi, rel=0.01)
        assert (tmp_path / row["run"] / "figure.png").exists()
    assert (tmp_path / "overlay.png").exists()


def test_bad_models_do_not_stop_the_rest_and_equal_stems_stay_apart(command, tmp_path):
    for folder, example in (("a", "locked-fault"), ("b", "paper-1a")):
        (tmp_path / folder).mkdir()
        shutil.copy(resources.example(example), tmp_path / folder / "model.toml")
    (tmp_path / "=typo.toml").write_text("format = 1\nfalts = []\n")
    (tmp_path / "...toml").write_text("format = 1\n")
    names = ("=typo.toml", "a/model.toml", "...toml", "b/model.toml", "gone.toml")
    out = tmp_path / "out"
    options = ("--out", out, "--method", "fem", "--figure", "svg", "--jobs", 1)
    status, _, stderr = command("batch", *(tmp_path / name for name in names), *options)
    assert status == 2
    assert all(cause in stderr for cause in ('"faults"', "no fault", "no such file"))
    table = rows(out)
    assert [row["status"] == "solved" for row in table] == [False, True, False, True, False]
    assert table[0]["run"] == "'=typo"
    slips = [json.loads((out / table[i]["run"] / "summary.json").read_text()) for i in (1, 3)]
    assert [summary["largest_slip"] for summary in slips] == [35, 1]
    assert (out / "model" / "figure.svg").exists()
    texts = set(ElementTree.parse(out / "overlay.svg").getroot().itertext())
    assert {"Velocity u (mm/yr)", "Displacement u"} <= texts  # other units get their own panel


def test_falling_short_exits_3(command, tmp_path):
    limits = ("--method", "trefftz", "--tolerance", 1e-6, "--max-megabytes", 5, "--figure", "none")
    assert command("batch", resources.example("basin"), "--out", tmp_path, *limits)[0] == 3
    assert rows(tmp_path)[0]["status"] == "not converged"


def test_only_what_changed_is_solved_again(gridded, tmp_path):
    out, plain = tmp_path / "out", shutil.copy(LOCKED, tmp_path / "plain.toml")

    def reused(contrast, **changes):
        outcomes = solve_batch([gridded(contrast), plain], out, **QUICK | changes)
        assert [outcome.status for outcome in outcomes] == ["solved"] * 2
        return [outcome.reused for outcome in outcomes]

    assert reused(1) == [False, False]
    plain.write_text(plain.read_text() + "# only a comment\n")
    assert reused(1) == [True, True]
    (out / "plain" / "surface.csv").unlink()
    assert reused(3) == [False, False]
    u = ground(out / "gridded")[1]
    assert u[0] + u[-1] > 0.5  # the stiff side is nearer its far value than the soft side is
    assert reused(3, tolerance=5e-3) == [False, False]


def test_results_of_other_code_are_solved_again(tmp_path, monkeypatch):
    source = shutil.copytree(Path(solver.__file__).parent, tmp_path / "solver")
    monkeypatch.setattr(solver, "__file__", str(source / "__init__.py"))

    def reused():
        code_version.cache_clear()
        return solve_batch(LOCKED, tmp_path / "out", figures=())[0].reused

    assert [reused(), reused()] == [False, True]
    with (source / "solution.py").open("a") as file:
        file.write("CHANGED = True\n")
    assert not reused()
    code_version.cache_clear()


@pytest.mark.parametrize("name", ["San Andreas " * 30, "鲜水河断裂带" * 15])
def test_a_long_name_leaves_each_run_a_folder_that_shows_its_values(name, tmp_path):
    model = solver.load(LOCKED)
    model = model.replace(faults=[model.faults[0].replace(name=name)])
    runs = plan([model], {f"{name}.slip": [1, 2.5], f"{name}.locking_depth": [9]}, {})
    for run, slip in zip(runs, (1, 2.5), strict=True):
        (tmp_path / run.name).mkdir(parents=True)
        assert f".slip={slip}," in run.name and run.name.endswith(".locking_depth=9")


def test_an_interrupted_batch_goes_on_where_it_stopped(tmp_path):
    def stop(outcome, done, total):
        if done == 2:
            raise KeyboardInterrupt

    batch = {"sweep": {"Crust.modulus": np.arange(1, 14)}, "jobs": 1, **QUICK}
    with pytest.raises(KeyboardInterrupt):
        solve_batch([solver.load(LOCKED)], tmp_path, watch=stop, **batch)
    outcomes = solve_batch([LOCKED], tmp_path, **batch)
    assert [outcome.reused for outcome in outcomes] == [True] * 2 + [False] * 11


def workers(parent):
    children = parent.children(recursive=True)
    return [child for child in children if "popen_loky" in " ".join(child.cmdline())]


def test_a_worker_that_dies_costs_one_run(tmp_path):
    def kill_once_it_is_solving():
        while not (tmp_path / "locked-fault").exists():
            time.sleep(0.05)
        for worker in workers(psutil.Process()):
            worker.kill()

    model = solver.load(LOCKED)
    slow = model.replace(solver={"method": "paper", "paper": {"recipe": "published"}})
    threading.Thread(target=kill_once_it_is_solving, daemon=True).start()
    models = [slow, model.replace(solver={"method": "fem"})]
    first, second = solve_batch(models, tmp_path, jobs=1, figures=())
    assert (first.status, second.status) == ("failed", "solved")
    assert "died" in first.message


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", ["Ctrl-C", "kill"])
def test_no_worker_outlives_a_batch_that_is_stopped(tmp_path, stop):
    batch = ["batch", LOCKED, "--sweep", "Main.slip=1:200:1", "--method", "fem", "--out", tmp_path]
    process = psutil.Popen(
        [sys.executable, "-m", "solver", *batch, "--figure", "none", "--jobs", "1"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not any(tmp_path.rglob("summary.json")) and process.poll() is None:
        time.sleep(0.05)
    (worker,) = workers(process)
    assert worker.environ()["OMP_NUM_THREADS"] == "1"
    if stop == "kill":
        process.kill()
    else:
        os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    stderr = process.communicate(timeout=25)[1]  # it ends once the worker has let go of the pipe
    assert "Traceback" not in stderr
    assert process.returncode == (-signal.SIGKILL if stop == "kill" else 130)


def test_a_cluster_gets_linked_files_and_sends_back_the_same_results(gridded, tmp_path):
    distributed = pytest.importorskip("distributed")
    model, sites = gridded(3), tmp_path / "in" / "sites.csv"
    sites.write_text("x\n-20\n20\n")
    batch = {"sweep": {"Main.locking_depth": [15, 20]}, "at": sites, **QUICK}
    expected = solver.solve(solver.load(model), method="fem")

    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:

        def forbid(folder):
            """The worker behaves as one that does not share our disk."""

            def hook(event, arguments):
                if event == "open" and folder in str(arguments[0]):
                    raise PermissionError(arguments[0])

            sys.addaudithook(hook)

        with distributed.Client(cluster) as client:
            client.run(forbid, str(tmp_path))
        models = [model, tmp_path / "gone.toml"]
        outcomes = solve_batch(
            models, tmp_path / "out", scheduler=cluster.scheduler_address, **batch
        )

    assert [outcome.status for outcome in outcomes] == ["solved", "solved", "wrong input"]
    folder = tmp_path / "out" / outcomes[0].name
    u = np.loadtxt(folder / "points.csv", delimiter=",", skiprows=1, usecols=2)
    assert u == pytest.approx(expected.at([-20, 20]).u, abs=1e-5)
    assert not solver.problems(solver.load(folder / "solved.toml"))
    assert all(outcome.reused for outcome in solve_batch(model, tmp_path / "out", **batch))


def test_a_range_includes_its_last_value():
    sweep = parse_sweep(["A b.slip=-0.3:0.3:0.1", "c.modulus = 8, 4", "d.dip=90:70:-15"])
    assert sweep["A b.slip"] == [-0.3, -0.2, -0.1, 0, 0.1, 0.2, 0.3]
    assert (sweep["c.modulus"], sweep["d.dip"]) == ([8, 4], [90, 75])


def test_a_sweep_changes_only_what_it_names():
    model = solver.load(resources.example("basin"))
    (run,) = plan([model], {"Basin.modulus": [4]}, {})
    assert run.model.materials == (model.materials[0], model.materials[1].replace(modulus=4))
    assert run.model.faults == model.faults


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ("Basin.modulus", "NAME.KEY=4,8,16"),
        ("Basin.modulus=1:9", "FIRST:LAST:STEP"),
        ("Basin.modulus=1:9:0", "FIRST:LAST:STEP"),
        ("Basin.modulus=0:1:1e-12", "at most 50,000"),
        ("Basin.modulus=nan", "cannot be read"),
        ("Basn.modulus=4", '"Basin.modulus"'),
        ("Crust.modulus=4", "not a number"),
        ("Main.slipp=4", "Main.slip"),
        ("Main.slip=1", "Main.slip_scale"),
        ("Basin.modulus=-4", "positive"),
        ("Basin.modulus=1e99", "less than"),
    ],
)
def test_a_wrong_sweep_is_explained(command, tmp_path, sweep, cause):
    model = resources.example("basin")
    status, _, stderr = command("batch", model, "--sweep", sweep, "--out", tmp_path)
    assert status == 2
    assert cause in stderr
