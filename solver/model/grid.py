"""Modulus given on a rectilinear grid."""

from functools import lru_cache
from pathlib import Path

import numpy as np

from solver.arrays import Complex, Real
from solver.errors import InputError
from solver.files import file_status
from solver.model import limits
from solver.model.units import Units, unit_of


class ModulusGrid:
    """ln(modulus) as a not-a-knot bicubic spline, which keeps its edge values outside."""

    def __init__(self, x: Real, y: Real, log_modulus: Real) -> None:
        from scipy.interpolate import NdBSpline, make_interp_spline  # slow to import

        self.x, self.y, self.log_modulus = x, y, log_modulus
        knots, degrees, weights = [], [], log_modulus
        for axis in (x, y):
            if len(axis) == 1:  # a single column or row: constant in that direction
                axis, weights = np.append(axis, axis[0] + 1), np.repeat(weights, 2, axis=0)
            spline = make_interp_spline(axis, weights, k=min(3, len(axis) - 1))
            knots.append(spline.t)
            degrees.append(spline.k)
            weights = spline.c.T
        self._spline = NdBSpline(tuple(knots), weights, tuple(degrees))

    def __call__(self, z: Complex) -> Real:
        x, y = z.real.clip(self.x[0], self.x[-1]), z.imag.clip(self.y[0], self.y[-1])
        return np.exp(self._spline(np.stack([x, y], axis=-1)))


def read_grid(path: Path, units: Units | None) -> ModulusGrid:
    """Read a table with the columns x, y and modulus. It is read again only if it changes."""
    status = file_status(path)
    return _read(path, units, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=8)
def _read(path: Path, units: Units | None, *_version: int) -> ModulusGrid:
    from solver.tables import read_columns  # pandas is slow to import, and most models lack a grid

    names = ("x", "y", "modulus")
    wanted = {name: unit_of(name, units) for name in names} if units else None
    table = read_columns(path, names, units=wanted)
    for axis in "xy":  # a script's 0.30000000000000004 is the same line of the grid as its 0.3
        table[axis] = table[axis].round(12 - int(np.log10(table[axis].abs().max() or 1)))
    table = table.drop_duplicates()
    if len(table) > limits.GRID_CELLS:
        raise InputError(f"the grid is over the limit of {limits.GRID_CELLS:,} cells.", source=path)
    for wrong, cause in (
        (table["modulus"] <= 0, "the modulus must be positive"),
        (table.duplicated(["x", "y"]), "this x and y already have another modulus"),
    ):
        if wrong.any():
            raise InputError(f"line {wrong.idxmax()}: {cause}.", source=path)
    x, column, rows = np.unique(table["x"], return_inverse=True, return_counts=True)
    y, row = np.unique(table["y"], return_inverse=True)
    if len(table) < len(x) * len(y):
        short = rows.argmin()
        gap = np.setdiff1d(y, y[row[column == short]])[0]
        cause = f"the grid is not rectilinear: no row has x = {x[short]:.12g}, y = {gap:.12g}."
        raise InputError(cause, source=path)
    log_modulus = np.empty((len(x), len(y)))
    log_modulus[column, row] = np.log(table["modulus"])
    return ModulusGrid(x, y, log_modulus)
