"""Loading PyTorch without stopping the window."""

import ctypes
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def load_torch_libraries() -> None:
    """Load PyTorch's native code ahead of its import, from a worker's thread.

    An import holds the interpreter's lock for the quarter of a second that this takes, and a call
    through ctypes does not. If it fails, the import still does it all.
    """
    package = find_spec("torch")
    if sys.platform == "linux" and package and package.origin and "torch" not in sys.modules:
        folder, dlopen = Path(package.origin).parent / "lib", ctypes.CDLL(None).dlopen
        if dlopen(bytes(folder / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL):
            dlopen(bytes(folder / "libtorch_cpu.so"), os.RTLD_NOW)
