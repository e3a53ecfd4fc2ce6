"""The shear modulus of one material, with the paint over it, at scaled points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from solver.arrays import Complex, Real, as_complex
from solver.geometry.findings import ABOVE_GROUND, Findings
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.model import formula, paint
from solver.model.grid import read_grid
from solver.model.schema import Grid, Stroke

FORMULA_RANGE = 100  # fault depths from the faults; beyond, a formula keeps its edge values

Law = Callable[[Complex], Real]


@dataclass(frozen=True, eq=False)
class Region:
    polygon: shapely.Polygon  # scaled and prepared
    material: int  # in model.materials
    base: Law | float  # the material's own modulus
    strokes: tuple[Stroke, ...]  # those that touch it
    frame: Frame
    landmarks: Complex  # scaled points at which the modulus peaks, dips or bends, in order of x

    @property
    def uniform(self) -> bool:
        return not (callable(self.base) or self.strokes)

    def modulus(self, z: Complex) -> Real:
        """In the model's unit, at scaled points of any shape. It is positive outside, too."""
        row = z.ravel()
        base = self.base(row) if callable(self.base) else np.full(len(row), self.base)
        return paint.painted(base, self.frame.unscaled(row), self.strokes).reshape(z.shape)


def make_region(
    polygon: shapely.Polygon,
    material: int,
    frame: Frame,
    ground: GroundLine,
    faults: Complex,
    findings: Findings,
) -> Region:
    """`faults` holds the scaled points from which a formula's range is measured."""
    shapely.prepare(polygon)
    # GEOS builds its index on first use, which two threads must not attempt at once.
    shapely.intersects_xy(polygon, shapely.get_coordinates(polygon)[:3])
    model = findings.model
    base: Law | float
    modulus, landmarks = model.materials[material].modulus, [np.zeros(0, complex)]
    if isinstance(modulus, Grid):
        grid = read_grid(modulus.grid, model.units)
        # Under such a grid the rock would take its lowest row, and the rest would be ignored.
        in_air = frame.scaled(1j * grid.y)[0].imag > ground.top - SNAP
        if in_air and np.ptp(grid.log_modulus, axis=1).any():
            findings.add("materials", material, f": its grid {ABOVE_GROUND}")
        base = lambda z: grid(frame.unscaled(z))  # noqa: E731
        landmarks.append(frame.scaled(_bends(grid.x + 1j * grid.y[:, None], grid.log_modulus.T)))
    elif isinstance(modulus, str):
        base, found = _formula_law(modulus, polygon, material, frame, ground, faults, findings)
        landmarks.append(found)
    else:
        base = modulus
    strokes = model.strokes
    if strokes:
        corners = frame.scaled(as_complex([paint.extent(stroke) for stroke in strokes]))
        boxes = shapely.box(*corners.view(float).reshape(-1, 4).T)
        touches = shapely.intersects(polygon, boxes)
        strokes = tuple(stroke for stroke, hit in zip(strokes, touches, strict=True) if hit)
        landmarks += [frame.scaled(paint.dabs(stroke)[0][::2]) for stroke in strokes]
    z = np.sort(np.concatenate(landmarks))
    z = z[shapely.intersects_xy(polygon, z.real, z.imag)]
    return Region(polygon, material, base, strokes, frame, z)


def _formula_law(
    text: str,
    polygon: shapely.Polygon,
    material: int,
    frame: Frame,
    ground: GroundLine,
    faults: Complex,
    findings: Findings,
) -> tuple[Law | float, Complex]:
    """A formula as a function of scaled points, and its landmarks."""
    law = formula.parse(text, formula.MODULUS_VARIABLES)
    left, right = faults.real.min() - FORMULA_RANGE, faults.real.max() + FORMULA_RANGE
    bottom = faults.imag.min() - FORMULA_RANGE

    def raw(z: Complex) -> Real:
        x = z.real.clip(left, right)
        height = ground.height(x)
        y = z.imag.clip(bottom, height)
        point = frame.unscaled(x + 1j * y)
        return law(x=point.real, y=point.imag, depth=(height - y) * frame.length)

    x0, y0, x1, y1 = polygon.bounds

    def stops(columns: int, rows: int) -> tuple[Real, Real]:
        core, deepest = (right - left) / 2 - FORMULA_RANGE + 1, y1 - max(y0, bottom)
        return _graded(max(x0, left), min(x1, right), columns, core), _graded(0, deepest, rows, 0.3)

    def lattice(x: Real, drop: Real) -> Complex:
        return x + 1j * (np.minimum(ground.height(x), y1) - drop[:, None])

    # A formula that varies one way only can be scanned much more finely that way.
    across, down = "x" in law.uses, bool(law.uses - {"x"})
    x, drop = stops(*((401, 140) if across and down else (4001, 5) if across else (25, 600)))
    z = lattice(x, drop)
    values = raw(z)
    valid = np.isfinite(values) & (values > 0)
    wrong = z[~valid]
    wrong = wrong[shapely.intersects_xy(polygon, wrong.real, wrong.imag - 1e-9)]
    if len(wrong) or not valid.any():
        at = wrong[np.abs(wrong).argmin()] if len(wrong) else z[0, 0]
        cause = (
            f": the modulus is {raw(np.array([at]))[0]:.4g} at {{at}}. It must be finite and "
            f"positive out to {FORMULA_RANGE} fault depths; min() and max() can level it off."
        )
        findings.add("materials", material, cause, frame.position(at))
        return 1.0, wrong[:0]
    if not law.uses:
        return float(values[0, 0]), wrong
    floor = values[valid].min()

    def positive(z: Complex) -> Real:
        values = raw(z)
        return np.where(np.isfinite(values) & (values > 0), values, floor)

    log_modulus = np.log(np.where(valid, values, floor))
    if across and down:
        return positive, _bends(z, log_modulus)
    # What bends along the scan runs on the other way, through boxes of every size.
    dense_x, dense_drop = stops(161, 80)
    if across:
        return positive, lattice(_bends(x, log_modulus[:1], 100), dense_drop).ravel()
    return positive, lattice(dense_x, _bends(drop, log_modulus[:, len(x) // 2, None], 100)).ravel()


def _graded(low: float, high: float, count: int, core: float) -> Real:
    """Points that are even within `core` of zero, and spread out beyond."""
    return core * np.sinh(np.linspace(np.arcsinh(low / core), np.arcsinh(high / core), count))


def _bends(z: np.ndarray, log_modulus: Real, most: int = 20_000) -> np.ndarray:
    """The points of a lattice at which ln(modulus) bends most."""
    padded = np.pad(log_modulus, 1, mode="edge")
    bend = np.abs(np.diff(padded[:, 1:-1], 2, axis=0)) + np.abs(np.diff(padded[1:-1], 2, axis=1))
    found = np.flatnonzero(bend > 0.01)
    return z.ravel()[found[np.argsort(-bend.ravel()[found], kind="stable")[:most]]]
