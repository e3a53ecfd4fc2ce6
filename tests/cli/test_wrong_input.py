"""Wrong input exits 2 with one message that names the file and the cause."""

import shutil
from pathlib import Path

import pytest

import resources
import solver
from solver.batch import solve_batch
from solver.batch.plan import plan

GOOD = """\
format = 1

[[faults]]
name = "Main"
points = [[0, 0], [0, -10]]
slip = 1

[[materials]]
modulus = 30
"""


def changed(old, new):
    assert old in GOOD
    return GOOD.replace(old, new)


WRONG = {
    "self-crossing": (changed("[0, -10]", "[4, -8], [4, -4], [0, -6]"), "crosses itself"),
    "depth as positive y": (changed("[0, -10]", "[0, 10]"), "above the ground"),
    "no fault": ("format = 1\n[[materials]]\nmodulus = 30\n", "no fault"),
    "misspelt key": (changed("slip =", "slipp ="), 'Did you mean "slip"'),
    "key of another table": (GOOD + "tolerance = 1e-4\n", '"tolerance". It belongs under [solver]'),
    "key like none": (changed("slip =", "strike ="), '"strike". The keys here are'),
    "key twice": (changed("slip = 1", "slip = 1\nslip = 2"), "given twice"),
    "unit after a number": (changed("slip = 1", "slip = 35 mm/yr"), "the number alone"),
    "unit in quotes": (changed("= 30", '= "30 GPa"'), "the number alone"),
    "NaN": (changed("slip = 1", "slip = nan"), "finite"),
    "negative at depth": (changed("= 30", '= "30 - depth"'), "positive"),
    "missing grid": (changed("= 30", '= { grid = "gone.csv" }'), "gone.csv"),
    "newer format": (changed("format = 1", "format = 3"), "format 3"),
    "cut off": (GOOD[: GOOD.index("-10")], "cut off"),
    "empty": ("", "format = 2"),
    "code": (changed("= 30", """= "__import__('os').mkdir('ran')" """), "modulus"),
    "attribute": (changed("= 30", """= "depth.tofile('ran')" """), "modulus"),
    "hang": (changed("slip = 1", 'slip = "9**9**9**9**9"'), "slip"),
    "missing data": (GOOD + '[[observations]]\nfile = "gone.csv"\n', "gone.csv"),
}


@pytest.mark.parametrize("arguments", [["check"], ["solve", "--out", "out"]], ids=lambda a: a[0])
@pytest.mark.parametrize(("text", "cause"), WRONG.values(), ids=WRONG)
def test_a_wrong_model(command, tmp_path, monkeypatch, arguments, text, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wrong.toml").write_text(text)
    status, stdout, stderr = command(*arguments, "wrong.toml")
    assert (status, stdout) == (2, "")
    assert cause in stderr
    assert "wrong.toml" in stderr or "gone.csv" in stderr
    assert [path.name for path in tmp_path.iterdir()] == ["wrong.toml"]


@pytest.mark.parametrize("name", ["missing.toml", ".", resources.ICON])
def test_a_file_that_is_no_model(command, name):
    status, _, stderr = command("check", name)
    assert status == 2
    assert stderr.startswith(f"error: {name}: ")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--tolerance 0", "tolerance"),
        ("--tolerance nan", "tolerance"),
        ("--tolerence 1e-4", 'Did you mean "--tolerance"'),
        ("--view 5e4 -5e4 -3e4 0", "left < right"),
        ("--seed -1", "seed"),
        ("--method magic", "invalid choice"),
        ("--method paper --layers 0", "layers"),
        ("--width 20", "--width needs --method network or paper"),
        ("--at gone.csv", "gone.csv"),
        ("--grid 100000 100000", "at most"),
        ("--figure jpg", "png, pdf, svg"),
        ("--quantity speed", "strain_xz"),
        ("--view -5 5 10 0", "bottom < top"),
    ],
)
def test_a_wrong_option(command, tmp_path, options, cause):
    model, out = resources.example("basin"), tmp_path / "out"
    status, _, stderr = command("solve", model, "--out", out, *options.split())
    assert status == 2
    assert cause in stderr.splitlines()[0]
    assert not out.exists()


@pytest.fixture
def files(tmp_path, monkeypatch):
    """A user's folder to work in. Gives a function that reads all of it."""
    monkeypatch.chdir(tmp_path)
    for path in resources.example("carrizo").parent.glob("carrizo*"):
        shutil.copy(path, tmp_path)
    return lambda: {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}


SWATH = "--origin -119.827 35.271 --strike 319 --half-width 25 --half-length 100"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check carrizo", 'Did you mean "carrizo.toml"'),
        ("check carrizo-sites.csv", "a model (.toml) is needed"),
        (f"profile carrizo-velocities.csv {SWATH} --out carrizo.toml", "must end in .csv"),
        ("add relief carrizo-relief.csv --to carrizo.toml --out carrizo-layers.csv", "in .toml"),
        ("place carrizo.toml --strike 320 --out carrizo-layers.csv", "must end in .toml"),
        ("compare carrizo.toml --fit --out table.xlsx", "must end in .csv"),
        ("compare carrizo.toml --fit --save carrizo.toml/new.toml", "cannot be written"),
    ],
)
def test_a_wrong_file_name_is_refused_before_any_work(command, files, line, cause):
    before = files()
    status, stdout, stderr = command(*line.split())
    assert (status, stdout) == (2, "") and cause in stderr
    assert files() == before


@pytest.mark.parametrize("name", ["summary.csv", "overlay.png"])
def test_a_batch_keeps_a_file_that_no_batch_wrote(command, files, name):
    Path(name).write_text("my own")
    before = files()
    status, _, stderr = command("batch", "carrizo.toml", "--out", ".")
    assert status == 2 and f"{name}: no batch wrote this" in stderr
    assert files() == before


def test_a_misspelt_sweep_keeps_the_last_batch(command, files):
    batch = "batch", "carrizo.toml", "--out", "out", "--figure", "none", "--sweep"
    assert command(*batch, "San Andreas.locking_depth=10")[0] == 0
    before = files()
    status, stdout, stderr = command(*batch, "San Andreas.depth=10,20")
    assert (status, stdout) == (2, "") and stderr.count("locking_depth") == 1
    assert files() == before


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda s: solver.solve("basin.toml"), "solver.load"),
        (lambda s: solver.save(s.model, "gone/new.toml"), "new.toml: cannot be written"),
        (lambda s: s.fault_traction(1), '0 for "Main"'),
        (lambda s: s.stress_singularities("Main"), '0 for "Main"'),
        (lambda s: s.profile(50, -50), "from left to right"),
        (lambda s: solve_batch(s.model, "out", sweep={"Main.slip": "1,2"}), "lists of numbers"),
    ],
)
def test_a_wrong_call_in_python(files, call, cause):
    with pytest.raises(solver.InputError, match=cause):
        call(solver.solve(solver.load(resources.example("locked-fault"))))


@pytest.mark.parametrize("values", [{12}, iter([12]), range(12, 13), 12, "12"])
def test_a_sweep_takes_any_collection_of_numbers_or_one_alone(values):
    (run,) = plan(resources.example("locked-fault"), {"Main.locking_depth": values}, {})
    assert run.values == {"Main.locking_depth": 12}
