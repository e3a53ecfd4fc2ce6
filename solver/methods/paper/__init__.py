"""The deep polar network of Okazaki, Ito, Hirahara & Ueda (2022), Nat. Commun. 13, 7092.

`sampling` draws points, `loss` states the residuals there in `polar` coordinates, and `batch` lays
them out for the networks. `training` steps by one of the `optimisers`.
"""

from importlib import import_module
from typing import Any

# Imported on first use, so that `suitability` can be asked without loading PyTorch.
_HOME = {"run": "paper.training", "save_weights": "neural.weights"}
__all__ = sorted(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(name)
    return getattr(import_module(f"solver.methods.{_HOME[name]}"), name)
