"""CSV files, in the model's units."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from solver.files import Destination, writing
from solver.model import Model
from solver.model.links import input_files
from solver.quantities import columns
from solver.solution import Samples, Solution

_BLOCK = 50_000  # rows that are evaluated at a time
_LINES = 4_000  # and formatted, which holds up the window's thread


def write_profile(
    solution: Solution,
    path: Destination,
    left: float | None = None,
    right: float | None = None,
    count: int = 601,
) -> None:
    """The field along the ground, with both sides of each fault trace."""
    write_samples(solution.profile(left, right, count), path)


def write_field(solution: Solution, path: Destination, x: ArrayLike, y: ArrayLike) -> None:
    """The field at every x of the first y, then of the next. The sky is nan."""
    x, y = np.atleast_1d(x), np.atleast_1d(y)
    strips = np.array_split(y, min(len(x) * len(y) // _BLOCK + 1, len(y)))
    blocks = (solution.grid(x, strip) for strip in strips)
    _write_blocks(blocks, path, solution.model, bool(solution.receiver))


def write_samples(samples: Samples, path: Destination) -> None:
    """One row for each point, with the columns x, y, u, strain_xz, strain_yz, ..."""
    _write_blocks([samples], path, samples.model, "coulomb" in vars(samples))


def _write_blocks(
    blocks: Iterable[Samples], path: Destination, model: Model | None, coulomb: bool
) -> None:
    inputs = input_files(model) if model else []
    names = ["x", "y", *columns(bool(model and model.has_dip_slip), coulomb)]
    # x needs the extra digits to tell the two sides of a fault apart.
    row = ",".join(["%.12g"] * 2 + ["%.8g"] * (len(names) - 2)) + "\n"
    with writing(path, inputs) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(names) + "\n")
        for samples in blocks:
            table = np.stack([getattr(samples, name).ravel() for name in names], axis=1) + 0.0
            for first in range(0, len(table), _LINES):
                rows = table[first : first + _LINES]
                file.write(row * len(rows) % tuple(rows.ravel().tolist()))
