"""Wrong input exits 2 with one message that names the file and the cause."""

import pytest

import resources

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
    assert cause in stderr
    assert not out.exists()
