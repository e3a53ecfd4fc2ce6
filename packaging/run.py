"""Set up .venv in this checkout if need be, then start Crust Studio or run its tests.

    python packaging/run.py [MODEL.toml]       start the window
    python packaging/run.py test [ARGUMENTS]   run the tests, which need no display
    python packaging/run.py setup              only set up

It needs nothing but Python 3.11 or newer.
"""

from __future__ import annotations

import ctypes
import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PINS = ROOT / "packaging" / "pins.txt"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
STAMP = VENV / "crust-studio.stamp"
CPU_INDEX = "https://download.pytorch.org/whl/cpu"

# What Qt's wheels expect of a Linux system, with the Debian package of each.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def main(arguments: list[str]) -> int:
    task = arguments[0] if arguments else ""
    if task in ("-h", "--help"):
        print(__doc__)
        return 0
    set_up_python()
    if sys.platform == "linux":
        on_x11 = task != "test" and "WAYLAND_DISPLAY" not in os.environ
        provide(missing_packages({**QT_LIBRARIES, **(X11_LIBRARIES if on_x11 else {})}))
    if task == "setup":
        return 0
    if task == "test":
        return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)
    screens = {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        sys.exit(f"There is no display for the window. Without one, use: {PYTHON} -m solver")
    command = [str(PYTHON), "-m", "studio", *arguments]
    if os.name == "posix":
        sys.stdout.flush()
        os.execv(PYTHON, command)  # so that signals reach the app
    return subprocess.call(command)


def set_up_python() -> None:
    """Install the pinned packages, unless nothing has changed since that last succeeded."""
    recipe = PINS.read_bytes() + (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT)
    stamp = hashlib.sha256(recipe).hexdigest()
    if PYTHON.exists() and STAMP.exists() and STAMP.read_text() == stamp:
        return
    print(f"Setting up {VENV}. The first time takes a few minutes.", flush=True)
    if not (PYTHON.exists() and succeeds(PYTHON, "-m", "pip", "--version")):
        if sys.version_info < (3, 11):  # noqa: UP036 (any Python may run this file)
            sys.exit("Crust Studio needs Python 3.11 or newer.")
        require(sys.executable, "-m", "venv", VENV)
    install = (PYTHON, "-m", "pip", "install", "--disable-pip-version-check")
    if sys.platform == "linux":
        # There, PyPI's torch is a CUDA build of several GB. One that is already installed, or a
        # wheel that pip is configured to find on disk, spares the download.
        torch = next(pin for pin in PINS.read_text().split() if pin.startswith("torch=="))
        if not succeeds(*install, "--no-deps", "--no-index", torch):
            require(*install, "--no-deps", "--index-url", CPU_INDEX, f"{torch}+cpu")
    require(*install, "--quiet", "--constraint", PINS, "--editable", f"{ROOT}[test]")
    STAMP.write_text(stamp)


def missing_packages(libraries: dict[str, str]) -> list[str]:
    missing = []
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    fonts = Path("/usr/share/fonts").rglob("*.[ot]t[fc]")
    return missing if any(fonts) else [*missing, "fonts-dejavu-core"]


def provide(packages: list[str]) -> None:
    """Install system packages if root, else say how."""
    if not packages:
        return
    names = " ".join(packages)
    if not shutil.which("apt-get"):
        print(f"Qt may need your system's equivalents of these Debian packages: {names}")
    elif os.geteuid() != 0:
        sys.exit(
            f"Qt needs some system libraries. Install them with:\nsudo apt-get install {names}"
        )
    else:
        print(f"Installing Qt's system libraries: {names}", flush=True)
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
