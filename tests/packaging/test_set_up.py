"""The launcher's decisions, with the commands that it would run recorded and not run."""

import ast
import importlib.metadata
import importlib.util
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
REQUIRED = [
    Requirement(line) for line in PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]
]

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="only Linux needs this")


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    spec = importlib.util.spec_from_file_location("run", ROOT / "packaging" / "run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.STAMP, module.PYTHON = tmp_path / "stamp", Path(sys.executable)
    module.ran, module.failing = [], "nothing fails"

    def call(command, **_):
        module.ran.append(" ".join(map(str, command)))
        return int(module.failing in module.ran[-1])

    monkeypatch.setattr(subprocess, "call", call)
    module.succeeds = lambda *command: not call(command)
    return module


def test_a_second_start_installs_nothing_until_the_pins_change(launcher, tmp_path):
    launcher.set_up_python()
    assert "--constraint" in launcher.ran[-1]
    launcher.ran.clear()
    launcher.set_up_python()
    assert launcher.ran == []
    (tmp_path / "pins.txt").write_text("torch==99\n")
    launcher.PINS = tmp_path / "pins.txt"
    launcher.set_up_python()
    assert launcher.ran


def test_a_failed_install_is_not_taken_for_done(launcher):
    launcher.failing = "--editable"
    with pytest.raises(SystemExit, match="Set-up stopped"):
        launcher.set_up_python()
    assert not launcher.STAMP.exists()


@linux_only
def test_the_cpu_build_of_torch_comes_before_the_rest(launcher):
    launcher.failing = "--no-index"
    launcher.set_up_python()
    assert launcher.CPU_INDEX in launcher.ran[-2]
    assert launcher.ran[-2].endswith("+cpu")


@linux_only
def test_root_installs_qts_libraries_and_others_get_the_line(launcher, monkeypatch):
    missing = launcher.missing_packages({"libc.so.6": "libc6", "libabsent.so.1": "libabsent1"})
    assert missing == ["libabsent1"]
    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match="sudo apt-get install libabsent1"):
        launcher.provide(missing)
    assert launcher.ran == []
    monkeypatch.setattr("os.geteuid", lambda: 0)
    launcher.provide(missing)
    assert launcher.ran[-1].startswith("apt-get install -y")


def test_every_requirement_is_pinned_within_its_range():
    lines = (ROOT / "packaging" / "pins.txt").read_text().splitlines()
    pins = (line.split("==") for line in lines if not line.startswith("#"))
    versions = {canonicalize_name(name): version for name, version in pins}
    for requirement in REQUIRED:
        assert versions[canonicalize_name(requirement.name)] in requirement.specifier


def test_every_imported_package_is_a_requirement():
    imported = set()
    for path in (path for folder in ("solver", "studio") for path in (ROOT / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if hasattr(node, "module") else [a.name for a in node.names]
                imported.update(name.partition(".")[0] for name in names if name)
    imported -= {"solver", "studio", "resources", *sys.stdlib_module_names}
    declared = {canonicalize_name(requirement.name) for requirement in REQUIRED}
    declared |= {"distributed", "shiboken6"}  # they come with dask[distributed] and PySide6
    providers = importlib.metadata.packages_distributions()
    assert [m for m in imported if declared.isdisjoint(map(canonicalize_name, providers[m]))] == []
