"""CSV files, in the model's units.

With [time], each has a last column `time`, and a block of rows for each time in turn.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from solver.arrays import Real
from solver.csv_files import write_table
from solver.files import Destination, writing
from solver.model import Model
from solver.model.links import input_files
from solver.quantities import columns
from solver.solution import Samples, Solution

_BLOCK = 50_000  # rows that are evaluated at a time
_KEPT = 4_000_000  # points times elastic fields, of up to 16 columns each
_LINES = 4_000  # and formatted, which holds up the window's thread


def write_profile(
    solution: Solution,
    path: Destination,
    left: float | None = None,
    right: float | None = None,
    count: int = 601,
) -> None:
    """The field along the ground, with both sides of each fault trace."""
    blocks = (each.profile(left, right, count) for each in solution.each_time())
    write_blocks(blocks, path, solution)


def write_field(solution: Solution, path: Destination, x: ArrayLike, y: ArrayLike) -> None:
    """The field at every x of the first y, then of the next. The sky is nan."""
    x, y = np.atleast_1d(x), np.atleast_1d(y)
    strips = np.array_split(y, min(len(x) * len(y) // _BLOCK + 1, len(y)))
    write_blocks(_grids(solution, x, strips), path, solution)


def _grids(solution: Solution, x: Real, strips: Sequence[Real]) -> Iterator[Samples]:
    """Evaluating the field takes far longer than a sum, so its terms are kept if they fit."""
    moments = solution.each_time()
    size = len(solution.weights) * len(x) * sum(map(len, strips))
    if len(moments) == 1 or size > _KEPT:
        return (each.grid(x, strip) for each in moments for strip in strips)
    terms = [solution.by_term().grid(x, strip) for strip in strips]
    return (each.summed(part) for each in moments for part in terms)


def write_samples(samples: Samples, path: Destination) -> None:
    """One row for each point, with the columns x, y, u, strain_xz, strain_yz, ..."""
    _write([samples], path, samples.model, "coulomb" in vars(samples), samples.time)


def write_blocks(blocks: Iterable[Samples], path: Destination, solution: Solution) -> None:
    """Several samples of one solution, one under the other."""
    _write(blocks, path, solution.model, bool(solution.receiver), solution.times)


def write_columns(
    read: Callable[[Solution], Mapping[str, Any]], solution: Solution, path: Destination
) -> None:
    """Any table that is read from a solution, such as the stress along a fault."""
    tables = [dict(read(each)) for each in solution.each_time()]
    if _timed(solution.model, solution.times):
        for table, time in zip(tables, solution.times, strict=True):
            table["time"] = np.full(len(next(iter(table.values()))), time)
    whole = {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
    write_table(whole, path, input_files(solution.model))


def _timed(model: Model | None, times: ArrayLike) -> bool:
    return bool((model and model.time) or np.any(times))


def _write(
    blocks: Iterable[Samples],
    path: Destination,
    model: Model | None,
    coulomb: bool,
    times: ArrayLike,
) -> None:
    inputs = input_files(model) if model else []
    names = ["x", "y", *columns(bool(model and model.has_dip_slip), coulomb)]
    names += ["time"] * _timed(model, times)
    # x needs the extra digits to tell the two sides of a fault apart.
    row = ",".join("%.12g" if name in ("x", "y", "time") else "%.8g" for name in names) + "\n"
    with writing(path, inputs) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(names) + "\n")
        for samples in blocks:
            values = np.broadcast_arrays(*(getattr(samples, name) for name in names))
            table = np.stack([column.ravel() for column in values], axis=1) + 0.0
            for first in range(0, len(table), _LINES):
                rows = table[first : first + _LINES]
                file.write(row * len(rows) % tuple(rows.ravel().tolist()))
