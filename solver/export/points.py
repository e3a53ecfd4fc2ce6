"""The points at which a user asks for the field."""

from pathlib import Path

import numpy as np

from solver.arrays import Real
from solver.errors import InputError
from solver.geometry import Section
from solver.model.units import unit_of
from solver.solution import GROUND_MARGIN


def read_points(path: Path, section: Section) -> tuple[Real, Real]:
    """The columns x and y of a table. y is NaN, which means on the ground, where it is missing.

    Raises InputError for points in the air.
    """
    from solver.tables import read_columns  # pandas is slow to import

    unit = unit_of("length", section.model.units)
    table = read_columns(path, ("x",), ("y",), units={"x": unit, "y": unit} if unit else None)
    table = table.reindex(columns=["x", "y"])
    x, y = table["x"].to_numpy(), table["y"].to_numpy()
    height = -section.ground.depth(section.frame.scaled(x + 1j * y))
    high = np.flatnonzero(height >= GROUND_MARGIN)
    if len(high):
        row = high[0]
        above = f"{height[row] * section.frame.length:.4g} {unit}".strip()
        others = f", and so do {len(high) - 1:,} more" if len(high) > 1 else ""
        raise InputError(
            f"row {row + 1} (line {table.index[row]}): the point ({x[row]:g}, {y[row]:g}) lies "
            f"{above} above the ground{others}. y points up, in the model's length unit; leave it "
            "empty for a point on the ground.",
            source=path,
        )
    return x, y
