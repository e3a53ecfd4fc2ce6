"""The launcher's decisions, with the commands that it would run recorded and not run."""

import ast
import importlib.metadata
import importlib.util
import subprocess
import sys
import tomllib
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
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


def test_an_environment_that_an_unsupported_python_made_is_made_again(launcher):
    launcher.set_up_python()
    assert not any("-m venv" in command for command in launcher.ran)
    launcher.STAMP.unlink()
    launcher.failing = "run.py check"
    launcher.set_up_python()
    assert any("-m venv --clear" in command for command in launcher.ran)


@pytest.mark.parametrize("version", [(3, 10, 9), (3, 14, 1), (3, 15, 0)])
def test_an_unsupported_python_is_refused_before_anything_is_made(launcher, monkeypatch, version):
    launcher.PYTHON = launcher.STAMP.with_name("absent")
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"3\.11 to 3\.14"):
        patch.setattr(sys, "version_info", version)
        launcher.set_up_python()
    assert launcher.ran == []


def test_the_launcher_and_the_package_state_the_same_pythons(launcher):
    stated = SpecifierSet(PROJECT["requires-python"])
    minors = [(3, minor) for minor in range(30) if f"3.{minor}.0" in stated]
    assert (minors[0], minors[-1]) == (launcher.OLDEST_PYTHON, launcher.NEWEST_PYTHON)


@pytest.mark.parametrize(
    ("system", "machine", "release", "supported"),
    [
        ("linux", "x86_64", "2.34", True),
        ("linux", "x86_64", "2.31", False),
        ("linux", "x86_64", "", False),
        ("linux", "aarch64", "2.36", False),
        ("darwin", "arm64", "14.0", True),
        ("darwin", "arm64", "13.6.1", False),
        ("darwin", "x86_64", "15.1", False),
        ("win32", "AMD64", "", True),
        ("win32", "ARM64", "", False),
    ],
)
def test_a_system_without_wheels_is_refused(launcher, system, machine, release, supported):
    launcher.sys = SimpleNamespace(platform=system, exit=sys.exit)
    launcher.platform = SimpleNamespace(
        machine=lambda: machine,
        mac_ver=lambda: (release,),
        libc_ver=lambda: ("glibc" if release else "", release),
    )
    with nullcontext() if supported else pytest.raises(SystemExit, match=machine):
        launcher.check_system()


@linux_only
def test_the_cpu_build_of_torch_comes_before_the_rest(launcher):
    launcher.failing = "--no-index"
    launcher.set_up_python()
    assert launcher.CPU_INDEX in launcher.ran[-2]
    assert launcher.ran[-2].endswith("+cpu")


@linux_only
def test_root_installs_qts_libraries_and_others_get_the_line(launcher, monkeypatch):
    libraries = {"libc.so.6": "libc6", "libabsent.so.1": "libabsent1"}
    monkeypatch.setattr("studio.system_libraries.QT_LIBRARIES", libraries)
    missing = launcher.missing_packages(x11=False)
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
