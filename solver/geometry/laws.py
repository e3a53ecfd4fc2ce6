"""A modulus formula at scaled points, and the search for detail that slips between samples."""

from dataclasses import dataclass, replace

import numpy as np
import shapely

from solver.arrays import Complex, Index, Mask, Real
from solver.geometry.frame import Frame, GroundLine
from solver.model.formula import Formula

FORMULA_RANGE = 100  # fault depths from the faults; beyond, a formula keeps its edge values
_PARTS, _LEVELS = 4, 10  # a search cuts its cell into 4 by 4, down to a millionth of its size
_FORKS = 2  # levels at which it follows two parts, since loose bounds may point to an empty one
_ALONG = np.linspace(0, 1, _PARTS + 1)
_CORNERS = np.s_[..., :-1, :-1], np.s_[..., :-1, 1:], np.s_[..., 1:, :-1], np.s_[..., 1:, 1:]
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class FormulaLaw:
    formula: Formula
    frame: Frame
    ground: GroundLine
    left: float  # of the faults
    right: float
    bottom: float
    floor: float = _TINY  # stands in where the formula is not positive, outside its region

    @staticmethod
    def around(faults: Complex, formula: Formula, frame: Frame, ground: GroundLine) -> "FormulaLaw":
        x, y = faults.real, faults.imag
        return FormulaLaw(formula, frame, ground, x.min(), x.max(), y.min())

    def __call__(self, z: Complex) -> Real:
        values = self.raw(z)
        return np.where(_valid(values), values, self.floor)

    def raw(self, z: Complex) -> Real:
        return self.formula(**self._variables(z))

    def checked(self, polygon: shapely.Polygon) -> tuple["FormulaLaw", Complex]:
        """The law with its floor, and points of a region at which it is no modulus."""
        z = self._lattice(polygon, 61, 50)
        values = self.raw(z)
        valid = _valid(values)
        if not valid.any():
            return self, z[0]
        wrong = np.zeros(0, complex)
        if self.formula.uses:
            wrong = self.surprises(z[None], np.array(2 * _TINY), np.array(0.5 / _TINY), 0)[1]
        if not valid.all():  # the formula fails near the region, so look more closely
            wrong = np.append(wrong, self._lattice(polygon, 401, 140))
        if len(wrong) and len(wrong := self._failures(wrong, polygon)):
            # The failure may begin nearer the faults than the lattice shows.
            nearest = wrong[np.abs(wrong).argmin()]
            wrong = self._failures(nearest * np.linspace(0.5, 1, 101), polygon)
        return replace(self, floor=values[valid].min()), wrong

    def surprises(
        self, lattices: Complex, low: Real, high: Real, tolerance: float
    ) -> tuple[Index, Complex, Real]:
        """Points in the cells of some lattices at which the modulus is not within low and high.

        Interval arithmetic clears most cells at once. In the rest a search closes in on the parts
        with the widest bounds, until they are too small to matter at the tolerance in u. Gives each
        point's lattice, the point, and the share of its cell's width that the detail may fill.
        """
        possible = self._possible(lattices, low, high, tolerance)
        owner, row, column = np.nonzero(possible)
        low, high = (np.broadcast_to(v, possible.shape)[owner, row, column] for v in (low, high))
        cell, found = owner, [(owner[:0], np.zeros(0, complex), np.zeros(0))]
        for level in range(_LEVELS):
            if not len(owner):
                break
            lattices = _divided(lattices, cell, row, column)
            expected, cell = (low[:, None, None], high[:, None, None]), np.arange(len(owner))
            values = self(lattices)
            seen = _excess(values, values, *expected).reshape(len(cell), -1)
            possible = self._possible(lattices, *expected, tolerance).reshape(len(cell), -1)
            hit = seen.max(axis=1) > 0
            done = (seen.max(axis=1) > 0.5 * possible.max(axis=1)) | (level == _LEVELS - 1)
            z = lattices.reshape(len(cell), -1)[cell, seen.argmax(axis=1)][hit]
            found.append((owner[hit], z, np.full(len(z), float(_PARTS) ** -level)))
            parts = np.argsort(-possible, axis=1)[:, : 1 + (level < _FORKS)]
            cell, k = np.nonzero(np.take_along_axis(possible, parts, 1) * ~done[:, None])
            row, column = np.divmod(parts[cell, k], _PARTS)
            owner, low, high = owner[cell], low[cell], high[cell]
        owners, points, shares = map(np.concatenate, zip(*found, strict=True))
        return owners, points, shares

    def _possible(self, lattices: Complex, low: Real, high: Real, tolerance: float) -> Real:
        """The excess that each cell may hold; 0 if that could not matter."""
        variables = self._variables(lattices)
        intervals = {name: cell_range(_compact(variables[name])) for name in self.formula.uses}
        least, most = self.formula.bounds(**intervals)
        defined = most > 0
        least = np.where(defined, np.maximum(least, _TINY), self.floor)
        excess = _excess(least, np.where(defined, most, self.floor), low, high)
        a, b, c, d = (lattices[k] for k in _CORNERS)
        excess = np.broadcast_to(excess, a.shape).clip(0)
        if len((k := np.nonzero(excess))[0]):
            # A band adds its width times its contrast to the rock that the strain acts across.
            z, width = a[k], np.maximum(np.abs(d[k] - a[k]), np.abs(c[k] - b[k]))
            near = z.real.clip(self.left, self.right) + 1j * np.maximum(z.imag, self.bottom)
            distance = (np.abs(z - near) - width).clip(0)
            effect = width * np.expm1(excess[k]) * steepness(distance)
            excess[k] *= effect > tolerance
        return excess

    def _variables(self, z: Complex) -> dict[str, Real]:
        origin, length = self.frame.origin, self.frame.length
        x = z.real.clip(self.left - FORMULA_RANGE, self.right + FORMULA_RANGE)
        height = self.ground.height(x)
        y = np.minimum(np.maximum(z.imag, self.bottom - FORMULA_RANGE), height)
        depth = (height - y) * length
        return {"x": x * length + origin.real, "y": y * length + origin.imag, "depth": depth}

    def _lattice(self, polygon: shapely.Polygon, columns: int, rows: int) -> Complex:
        """Over a region's bounds, as far as the formula holds. It is finest near the faults."""
        x0, y0, x1, y1 = polygon.bounds
        x0, x1 = max(x0, self.left - FORMULA_RANGE), min(x1, self.right + FORMULA_RANGE)
        x = _graded(x0, x1, columns, (self.right - self.left) / 2 + 1)
        drop = _graded(0, y1 - max(y0, self.bottom - FORMULA_RANGE), rows, 0.3)
        return x + 1j * (np.minimum(self.ground.height(x), y1) - drop[:, None])

    def _failures(self, z: Complex, polygon: shapely.Polygon) -> Complex:
        z = z[~_valid(self.raw(z))]
        return z[shapely.intersects_xy(polygon, z.real, z.imag - 1e-9)]


def steepness(distance: Real) -> Real:
    """A rough measure of |grad u| at a distance from the faults: it tells where detail matters."""
    return 0.5 / (0.5 + distance) / (1 + distance)


def cell_range(values: Real) -> tuple[Real, Real]:
    """The least and the greatest of the values at the corners of each cell of some lattices."""
    low = high = values
    if values.shape[1] > 1:
        low, high = np.minimum(low[:, :-1], low[:, 1:]), np.maximum(high[:, :-1], high[:, 1:])
    if values.shape[2] > 1:
        low, high = (
            np.minimum(low[..., :-1], low[..., 1:]),
            np.maximum(high[..., :-1], high[..., 1:]),
        )
    return low, high


def _compact(values: Real) -> Real:
    """Lattices of values, without the repeats along a side that they do not change along."""
    for line in (values[:, :1], values[:, :, :1]):
        if (values == line).all():
            return line
    return values


def _valid(values: Real) -> Mask:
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
