"""Set up .venv in this checkout if need be, then start Crust Studio or run its tests.

    python packaging/run.py [MODEL.toml]       start the window
    python packaging/run.py test [ARGUMENTS]   run the tests, which need no display
    python packaging/run.py setup              only set up
    python packaging/run.py check              only say if this Python and system will not do

It needs nothing but Python 3.11 to 3.14.
"""

from __future__ import annotations

import hashlib
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from studio.system_libraries import advice, missing_packages

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "packaging" / "pins.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "crust-studio.stamp"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"

# The Pythons and systems for which every pin has a wheel. networkx, which PyTorch needs, excludes
# Python 3.14.1. Each system has the oldest version of glibc or macOS that will do.
OLDEST_PYTHON, NEWEST_PYTHON, EXCLUDED_PYTHON = (3, 11), (3, 14), (3, 14, 1)
SYSTEMS = {
    ("linux", "x86_64"): (2, 34),
    ("linux", "aarch64"): (2, 39),
    ("darwin", "arm64"): (14,),
    ("win32", "AMD64"): (),
}


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments else ""
    if task in ("-h", "--help"):
        print(__doc__)
        return 0
    if task == "check":
        check_python()
        check_system()
        return 0
    set_up_python()
    if sys.platform == "linux":
        on_x11 = task != "test" and "WAYLAND_DISPLAY" not in os.environ
        provide(missing_packages(on_x11))
    if task == "setup":
        return 0
    if task == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    screens = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        sys.exit(f"There is no display for the window. Without one, use: {PYTHON} -m solver")
    command = [str(PYTHON), "-P", "-m", "studio", *arguments]  # -P: no module from this folder
    if os.name == "posix":
        sys.stdout.flush()
        os.execv(PYTHON, command)  # so that signals reach the app
    return subprocess.call(command)


def check_python() -> None:
    version, free_threaded = sys.version_info[:3], sysconfig.get_config_var("Py_GIL_DISABLED")
    supported = OLDEST_PYTHON <= version[:2] <= NEWEST_PYTHON and version != EXCLUDED_PYTHON
    if free_threaded or not supported:
        sys.exit(
            f"Crust Studio needs Python {dotted(OLDEST_PYTHON)} to {dotted(NEWEST_PYTHON)}, but "
            f"not {dotted(EXCLUDED_PYTHON)} or a free-threaded build. This is {dotted(version)}. "
            f"Run it with another, such as: python{dotted(OLDEST_PYTHON)} {sys.argv[0]}"
        )


def check_system() -> None:
    system = sys.platform, platform.machine()
    name, release = (
        ("macOS", platform.mac_ver()[0]) if system[0] == "darwin" else platform.libc_ver()
    )
    version = tuple(map(int, release.split(".")[:2])) if name in ("macOS", "glibc") else ()
    if system not in SYSTEMS or version < SYSTEMS[system]:
        found = " ".join(filter(None, [*system, name, release]))
        sys.exit(
            f"PyTorch and Qt have no packages of the pinned versions for this system ({found}). "
            f"{ROOT / 'docs' / 'install.md'} lists the systems that will do."
        )


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))


def set_up_python() -> None:
    """Install the pinned packages, unless nothing has changed since that last succeeded."""
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    stamp = hashlib.sha256(recipe).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == stamp:
        return
    usable = (
        PYTHON.exists()
        and succeeds(PYTHON, __file__, "check")
        and succeeds(PYTHON, "-m", "pip", "--version")
    )
    if not usable:
        check_python()
        check_system()
    print(f"Setting up {VENV}. The first time takes a few minutes.", flush=True)
    if not usable:  # --clear, or the links to another Python would stay
        require(sys.executable, "-m", "venv", "--clear", VENV)
    install = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check")
    if sys.platform == "linux":
        # There, PyPI's torch is a CUDA build of several GB. One that is already installed, or a
        # wheel that pip is configured to find on disk, spares the download.
        torch = next(pin for pin in PINS.read_text().split() if pin.startswith("torch=="))
        if not succeeds(*install, "--no-deps", "--no-index", torch):
            require(*install, "--no-deps", "--index-url", CPU_INDEX, f"{torch}+cpu")
    require(*install, "--quiet", "--constraint", PINS, "--editable", f"{ROOT}[test]")
    STAMP.write_text(stamp)


def provide(packages: list[str]) -> None:
    """Install system packages if root, else say how."""
    if not packages:
        return
    if not shutil.which("apt-get"):
        print(advice(packages))
    elif os.geteuid() != 0:
        sys.exit(advice(packages))
    else:
        print(f"Installing Qt's system libraries: {' '.join(packages)}", flush=True)
        os.environ["DEBIAN_FRONTEND"] = "noninteractive"
        subprocess.call(["apt-get", "update", "-qq"])  # one stale source should not stop us
        require("apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def require(*command: str | Path) -> None:
    if subprocess.call(command):
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, command))}")


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
