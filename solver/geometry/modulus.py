"""The shear modulus of one material, with the paint over it, at scaled points.

Poisson's ratio nu is kept in the same way, as the factor 1 / (1 - nu) by which it stiffens the rock
in plane strain. That is positive, so all that checks and resolves a modulus serves it too.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely

from solver.arrays import Complex, Index, Real, as_complex, as_rows, end_to_end, slices
from solver.budget import Check, never_stop
from solver.geometry.findings import ABOVE_GROUND, Findings
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.geometry.laws import FORMULA_RANGE, FormulaLaw
from solver.model import formula, limits, paint
from solver.model.grid import read_grid
from solver.model.schema import Grid, Stroke

_BLOCK = 65_536  # points of a grid between checks


@dataclass(frozen=True, eq=False)
class GridLaw:
    grid: Callable[[Complex], Real]
    frame: Frame
    scale: float = 1.0

    def __call__(self, z: Complex, check: Check = never_stop) -> Real:
        values = np.empty(len(z))
        for block in slices(len(z), _BLOCK):
            check()
            values[block] = self.scale * self.grid(self.frame.unscaled(z[block]))
        return values


Law = Callable[[Complex, Check], Real]


@dataclass(frozen=True, eq=False)
class Region:
    polygon: shapely.Polygon  # scaled and prepared
    material: int  # in model.materials
    base: Law | float  # the material's own modulus
    strokes: tuple[Stroke, ...]  # those that touch it
    frame: Frame
    landmarks: Complex  # scaled points at which a grid or paint peaks or bends, in order of x

    @property
    def uniform(self) -> bool:
        return not (callable(self.base) or self.strokes)

    def modulus(self, z: Complex, check: Check = never_stop) -> Real:
        """In the model's unit, at scaled points of any shape. It is positive outside, too."""
        row = z.ravel()
        base = self.base(row, check) if callable(self.base) else np.full(len(row), self.base)
        if self.strokes:
            base = paint.painted(base, self.frame.unscaled(row), self.strokes, check)
        return base.reshape(z.shape)


@dataclass(frozen=True, eq=False)
class RegionMaker:
    """Gives polygons their materials and paint. A material is checked once for all its regions."""

    frame: Frame
    ground: GroundLine
    faults: Complex  # the scaled points from which a formula's range is measured
    findings: Findings
    check: Check
    key: str = "modulus"  # or "poisson" or "viscosity", which paint leaves as they are

    def regions(self, polygons: Any, materials: Sequence[int]) -> tuple[Region, ...]:
        shapely.prepare(polygons)
        # GEOS builds its index on first use, which two threads must not attempt at once.
        first = shapely.get_coordinates(shapely.get_point(shapely.get_exterior_ring(polygons), 0))
        shapely.intersects_xy(polygons, [first[:, 0]] * 3, first[:, 1])
        laws = {m: self._law(m, polygons[np.equal(materials, m)]) for m in sorted(set(materials))}
        regions = []
        for polygon, material in zip(polygons, materials, strict=True):
            self.check()
            base, bends = laws[material]
            regions.append(Region(polygon, material, base, (), self.frame, _within(polygon, bends)))
        if self.key == "modulus" and (strokes := self.findings.model.strokes):
            return with_paint(regions, strokes, self.frame, self.check)
        return tuple(regions)

    def _law(self, material: int, polygons: Any) -> tuple[Law | float, Complex]:
        """A material's modulus, and its landmarks in order of x."""
        model, frame = self.findings.model, self.frame
        modulus, none = getattr(model.materials[material], self.key), np.zeros(0, complex)
        if isinstance(modulus, str):
            return self._formula_law(modulus, material, polygons), none
        if not isinstance(modulus, Grid):  # rock without a viscosity does not flow
            return 1 / (1 - modulus) if self.key == "poisson" else modulus or np.inf, none
        self.check()
        grid = read_grid(modulus.grid, model.units, self.key)
        # Under such a grid the rock would take its lowest row, and the rest would be ignored.
        in_air = frame.scaled(1j * grid.y)[0].imag > self.ground.top - SNAP
        if in_air and np.ptp(grid.log_modulus, axis=1).any():
            self.findings.add("materials", material, f": its grid {ABOVE_GROUND}")
        bends = _bends(grid.x + 1j * grid.y[:, None], grid.log_modulus.T)
        return GridLaw(grid, frame, modulus.scale), np.sort(frame.scaled(bends))

    def _formula_law(self, text: str, material: int, polygons: Any) -> FormulaLaw | float:
        given = parsed = formula.parse(text, formula.MODULUS_VARIABLES)
        name, rule = f"the {self.key}", "finite and positive"
        if self.key == "poisson":
            name, rule = "Poisson's ratio", f"from 0 to {limits.POISSON}"
            # The root is no number wherever the ratio is out of that range.
            nu, middle = f"({text})", limits.POISSON / 2
            text = f"1 / (1 - {nu}) + 0 * sqrt({middle + 1e-9} - abs({nu} - {middle}))"
            parsed = formula.parse(text, formula.MODULUS_VARIABLES)
        unchecked = FormulaLaw.around(self.faults, parsed, self.frame, self.ground)
        law, wrong = unchecked.checked(polygons, self.check)
        if len(wrong):
            at = wrong[[np.abs(wrong).argmin()]]
            value = replace(law, formula=given).raw(at)[0]
            cause = (
                f": {name} is {value:.4g} at {{at}}. It must be {rule} "
                f"out to {FORMULA_RANGE} fault depths; min() and max() can level it off."
            )
            self.findings.add("materials", material, cause, self.frame.position(at[0]))
            return 1.0
        return law if parsed.uses else float(law.floor)


def with_paint(
    regions: Sequence[Region], strokes: Sequence[Stroke], frame: Frame, check: Check = never_stop
) -> tuple[Region, ...]:
    """Each with the strokes that touch it, and with their landmarks beside those that it has."""
    dabs = [frame.scaled(paint.dabs(stroke)[0][::2]) for stroke in strokes]
    marks = np.sort(end_to_end(dabs))
    corners = frame.scaled(as_complex([paint.extent(stroke) for stroke in strokes]))
    extents = shapely.STRtree(shapely.box(*corners.view(float).reshape(-1, 4).T))
    painted = []
    for region in regions:
        check()
        touching: Index = np.sort(extents.query(region.polygon, predicate="intersects"))
        landmarks = np.union1d(region.landmarks, _within(region.polygon, marks))
        own = tuple(strokes[k] for k in touching)
        painted.append(replace(region, strokes=own, landmarks=landmarks))
    return tuple(painted)


def _within(polygon: shapely.Polygon, z: Complex) -> Complex:
    """Those of some points, in order of x, that lie in a polygon."""
    if not len(z):
        return z
    left, bottom, right, top = polygon.bounds
    z = z[np.searchsorted(z.real, left) : np.searchsorted(z.real, right, side="right")]
    z = z[(z.imag >= bottom) & (z.imag <= top)]
    return z[shapely.intersects_xy(polygon, as_rows(z))]


def _bends(z: Complex, log_modulus: Real, most: int = 20_000) -> Complex:
    """The points of a lattice at which ln(modulus) bends most."""
    padded = np.pad(log_modulus, 1, mode="edge")
    bend = np.abs(np.diff(padded[:, 1:-1], 2, axis=0)) + np.abs(np.diff(padded[1:-1], 2, axis=1))
    found = np.flatnonzero(bend > 0.01)
    return z.ravel()[found[np.argsort(-bend.ravel()[found], kind="stable")[:most]]]
