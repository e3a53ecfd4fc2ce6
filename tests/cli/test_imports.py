"""What the solver must not load. Each test needs a fresh process."""

import subprocess
import sys

import resources
from solver.cli import COMMANDS


def packages_after(code):
    report = "import sys; print(*{name.partition('.')[0] for name in sys.modules})"
    done = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return set(done.stdout.splitlines()[-1].split())


def test_no_module_of_the_solver_imports_qt():
    loaded = packages_after(
        "import importlib, pkgutil, solver\n"
        "for module in pkgutil.walk_packages(solver.__path__, 'solver.'):\n"
        "    importlib.import_module(module.name)"
    )
    assert {"torch", "matplotlib", "skfem"} <= loaded
    assert not loaded & {"PySide6", "shiboken6", "PyQt5", "PyQt6", "qtpy", "pyqtgraph", "studio"}


def test_check_imports_no_torch():
    loaded = packages_after(
        "import resources, solver.cli\n"
        "for example in resources.examples():\n"
        "    assert solver.cli.main(['check', str(example.path)]) == 0"
    )
    assert "shapely" in loaded
    assert not loaded & {"torch", "matplotlib"}


def test_help_imports_nothing_slow():
    loaded = packages_after("import solver.cli; solver.cli.make_parser().format_help()")
    assert not loaded & {"torch", "numpy", "scipy", "pandas", "matplotlib", "shapely"}


def test_every_command_has_help(command):
    for name in COMMANDS:
        status, stdout, _ = command(name, "--help")
        assert status == 0
        assert f"python -m solver {name}" in stdout


def test_check_describes_a_sound_model(command):
    status, stdout, _ = command("check", resources.example("flower"))
    assert status == 0
    assert "3 faults, 2 regions, fault depth 16 km, largest slip 3 m" in stdout
