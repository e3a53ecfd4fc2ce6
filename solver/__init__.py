"""The deformation of a cross-section of the crust by slip on its faults.

>>> solution = solver.solve(solver.load("model.toml"))
>>> solution.at([-10, 5]).u
"""

from importlib import import_module
from typing import Any

__version__ = "0.3.1"

# Imported on first use, so that `--help` and the first window do not wait for SciPy. It is also
# the one way by which a lower layer offers its users something that belongs to a higher one.
_HOMES = {
    "solver.errors": "InputError Problem",
    "solver.export.fit": "write_fit",
    "solver.export.notebook": "as_html",
    "solver.geometry": "problems",
    "solver.model": "Boundary Fault Grid Ground Material Model Stroke Time Transient Units "
    "load save",
    "solver.solution": "Solution",
    "solver.solving": "rounds solve",
}
_HOME = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'solver' has no attribute {name!r}")
    return getattr(import_module(_HOME[name]), name)
