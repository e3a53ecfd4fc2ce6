"""A modulus formula at scaled points, and the search for detail that slips between samples."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import shapely

from solver.arrays import Complex, Index, Real
from solver.geometry.frame import Frame, GroundLine
from solver.model.formula import Formula

FORMULA_RANGE = 100  # fault depths from the faults; beyond, a formula keeps its edge values
_PARTS, _LEVELS = 4, 10  # a search cuts its cell into 4 by 4, down to a millionth of its size
_ALONG = np.linspace(0, 1, _PARTS + 1)
_CORNERS = np.s_[..., :-1, :-1], np.s_[..., :-1, 1:], np.s_[..., 1:, :-1], np.s_[..., 1:, 1:]


@dataclass(frozen=True, eq=False)
class FormulaLaw:
    formula: Formula
    frame: Frame
    ground: GroundLine
    left: float  # of the range in which the formula holds
    right: float
    bottom: float
    floor: float = 1e-30  # stands in where the formula is not positive, outside its region

    @staticmethod
    def around(faults: Complex, formula: Formula, frame: Frame, ground: GroundLine) -> "FormulaLaw":
        x, bottom = faults.real, faults.imag.min() - FORMULA_RANGE
        left, right = x.min() - FORMULA_RANGE, x.max() + FORMULA_RANGE
        return FormulaLaw(formula, frame, ground, left, right, bottom)

    def __call__(self, z: Complex) -> Real:
        values = self.raw(z)
        return np.where(_valid(values), values, self.floor)

    def raw(self, z: Complex) -> Real:
        return self.formula(**self._variables(z))

    def checked(self, polygon: shapely.Polygon) -> tuple["FormulaLaw", Complex]:
        """The law with its floor, and points of a region at which it is no modulus."""
        x0, y0, x1, y1 = polygon.bounds
        core = (self.right - self.left) / 2 - FORMULA_RANGE + 1
        x = _graded(max(x0, self.left), min(x1, self.right), 61, core)
        drop = _graded(0, y1 - max(y0, self.bottom), 50, 0.3)
        z = x + 1j * (np.minimum(self.ground.height(x), y1) - drop[:, None])
        values = self.raw(z)
        valid = _valid(values)
        if not valid.any():
            return self, z[0]
        wrong = z[~valid]
        if self.formula.uses:
            usable = np.array(2 * self.floor), np.array(1 / self.floor)
            wrong = np.append(wrong, self.surprises(z[None], *usable)[1])
        if len(wrong) and len(wrong := self._failures(wrong, polygon)):
            # The failure may begin nearer the faults than the lattice shows.
            nearest = wrong[np.abs(wrong).argmin()]
            wrong = self._failures(nearest * np.linspace(0.5, 1, 101), polygon)
        return replace(self, floor=values[valid].min()), wrong

    def _failures(self, z: Complex, polygon: shapely.Polygon) -> Complex:
        return z[~_valid(self.raw(z)) & shapely.intersects_xy(polygon, z.real, z.imag - 1e-9)]

    def surprises(self, lattices: Complex, low: Real, high: Real) -> tuple[Index, Complex, Real]:
        """Points in the cells of some lattices at which the modulus is not within low and high.

        Interval arithmetic clears most cells at once. In each of the rest a search closes in on the
        part with the widest bounds, so it finds a band or a spike however thin. Gives each point's
        lattice, the point, and the share of its cell's width that the detail may fill.
        """
        excess = _excess(*self._bounds(lattices), low, high)
        owner, row, column = np.nonzero(excess > 0)
        low, high = (np.broadcast_to(v, excess.shape)[owner, row, column] for v in (low, high))
        cell, found = owner, [(owner[:0], np.zeros(0, complex), np.zeros(0))]
        for level in range(_LEVELS):
            if not len(owner):
                break
            lattices = _divided(lattices, cell, row, column)
            expected, cell = (low[:, None, None], high[:, None, None]), np.arange(len(owner))
            values = self(lattices)
            seen = _excess(values, values, *expected).reshape(len(cell), -1)
            possible = _excess(*self._bounds(lattices), *expected).reshape(len(cell), -1)
            done = (seen.max(axis=1) > 0.5 * possible.max(axis=1)) | (level == _LEVELS - 1)
            hit = done & (seen.max(axis=1) > 0)
            z = lattices.reshape(len(cell), -1)[cell, seen.argmax(axis=1)]
            found.append((owner[hit], z[hit], np.full(hit.sum(), float(_PARTS) ** -level)))
            cell = cell[~done & (possible.max(axis=1) > 0)]
            row, column = np.divmod(possible[cell].argmax(axis=1), _PARTS)
            owner, low, high = owner[cell], low[cell], high[cell]
        owners, points, shares = map(np.concatenate, zip(*found, strict=True))
        return owners, points, shares

    def _variables(self, z: Complex) -> dict[str, Real]:
        origin, length = self.frame.origin, self.frame.length
        x = z.real.clip(self.left, self.right)
        height = self.ground.height(x)
        y = np.minimum(np.maximum(z.imag, self.bottom), height)
        depth = (height - y) * length
        return {"x": x * length + origin.real, "y": y * length + origin.imag, "depth": depth}

    def _bounds(self, lattices: Complex) -> tuple[Real, Real]:
        """Of the modulus in each cell."""
        intervals = {
            name: cell_range(values)
            for name, values in self._variables(lattices).items()
            if name in self.formula.uses
        }
        low, high = self.formula.bounds(**intervals)
        return np.where(low > 0, low, self.floor), np.where(high > 0, high, self.floor)


def cell_range(values: Real) -> tuple[Real, Real]:
    """The least and the greatest of the values at the corners of each cell of some lattices."""
    corners = [values[k] for k in _CORNERS]
    return reduce(np.minimum, corners), reduce(np.maximum, corners)


def _valid(values: Real) -> np.ndarray:
    return (values > 0) & (values < np.inf)


def _excess(least: Real, most: Real, low: Real, high: Real) -> Real:
    """The logarithm of the factor by which one range sticks out of another."""
    with np.errstate(all="ignore"):
        return np.log(np.maximum(low / least, most / high)).clip(max=10)


def _divided(lattices: Complex, which: Index, row: Index, column: Index) -> Complex:
    """A finer lattice in each of some cells."""
    a, b, c, d = (lattices[k][which, row, column, None, None] for k in _CORNERS)
    top, base = a + (b - a) * _ALONG, c + (d - c) * _ALONG
    return top + (base - top) * _ALONG[:, None]


def _graded(low: float, high: float, count: int, core: float) -> Real:
    """Points that are even within `core` of zero, and spread out beyond."""
    return core * np.sinh(np.linspace(np.arcsinh(low / core), np.arcsinh(high / core), count))
