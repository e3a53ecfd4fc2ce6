"""The commands start in a user's own folder, and say what to do when Qt cannot start."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

import resources

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ("solver", "studio", "resources")


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """An environment with an editable install of a copy of the checkout, and our libraries."""
    home = tmp_path_factory.mktemp("editable")
    source, environment = home / "source", home / "environment"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, source / package)
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    venv.create(environment)
    paths = sysconfig.get_paths("venv", {"base": environment})
    Path(paths["purelib"], "libraries.pth").write_text("\n".join(site.getsitepackages()))
    python = shutil.which("python", path=paths["scripts"])
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed")
    assert run(home, python, "-m", "pip", "install", *offline, "-e", source).returncode == 0
    return python


def run(folder, *command, **variables):
    unset = ("PYTHONPATH", "PYTHONSAFEPATH", "DISPLAY", "WAYLAND_DISPLAY")
    environment = {key: value for key, value in os.environ.items() if key not in unset} | variables
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_users_folders_do_not_hide_our_packages(python, tmp_path):
    for name in (*PACKAGES, "packaging"):
        (tmp_path / name).mkdir()
    assert "OK" in run(tmp_path, python, "-m", "solver", "check", resources.example("basin")).stdout
    script = "import resources; print(resources.examples()[0].key)"
    assert run(tmp_path, python, "-c", script).stdout == "basin\n"


def test_a_users_modules_are_not_run(python, tmp_path):
    for name in ("resources", "studio", "packaging", "signal", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit(99)")
    model = resources.example("locked-fault")
    done = run(tmp_path, python, "-m", "solver", "batch", model, "--out", "out", "--figure", "none")
    assert done.returncode == 0, done.stderr
    assert run(tmp_path, Path(python).with_name("crust-studio"), "--version").returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs these libraries")
@pytest.mark.parametrize(
    ("library", "package"), [("libEGL.so.1", "libegl1"), ("libxcb-cursor.so.0", "libxcb-cursor0")]
)
def test_a_missing_qt_library_is_named(tmp_path, library, package):
    (tmp_path / library).touch()  # found first, and cannot be loaded
    broken = {"LD_LIBRARY_PATH": str(tmp_path), "QT_QPA_PLATFORM": "xcb"}
    done = run(ROOT, sys.executable, "-m", "studio", **broken)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert package in done.stderr.splitlines()[-1].split()
