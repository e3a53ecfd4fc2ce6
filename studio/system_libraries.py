"""What Qt's wheels expect of a Linux system.

`packaging/run.py` reads this before anything is installed, so it uses only the standard library.
"""

from __future__ import annotations

import ctypes
import shutil
from pathlib import Path

# The Debian package of each library.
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


def missing_packages(x11: bool) -> list[str]:
    missing = []
    for library, package in {**QT_LIBRARIES, **(X11_LIBRARIES if x11 else {})}.items():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(package)
    fonts = Path("/usr/share/fonts").rglob("*.[ot]t[fc]")
    return missing if any(fonts) else [*missing, "fonts-dejavu-core"]


def advice(packages: list[str]) -> str:
    names = " ".join(packages)
    if shutil.which("apt-get"):
        return f"Qt needs some system libraries. Install them with:\nsudo apt-get install {names}"
    return f"Qt may need your system's equivalents of these Debian packages: {names}"
