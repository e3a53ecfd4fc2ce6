"""The default method."""

from solver.methods.network import run

__all__ = ["run"]
