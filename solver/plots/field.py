"""A quantity over the section."""

import numpy as np
from numpy.typing import ArrayLike

from solver.arrays import Real
from solver.solution import Solution


def lattice(solution: Solution, name: str, x: ArrayLike, y: ArrayLike) -> Real:
    """A quantity on a lattice, one row for each y. The sky is NaN."""
    if name == "residual":
        return np.abs(solution.residual(x, y))
    return getattr(solution.grid(x, y), name)
