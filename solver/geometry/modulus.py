"""The shear modulus of one material, with the paint over it, at scaled points."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from solver.arrays import Complex, Real, as_complex
from solver.geometry.findings import ABOVE_GROUND, Findings
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.geometry.laws import FORMULA_RANGE, FormulaLaw
from solver.model import formula, paint
from solver.model.grid import read_grid
from solver.model.schema import Grid, Stroke

Law = Callable[[Complex], Real]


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
        parsed = formula.parse(modulus, formula.MODULUS_VARIABLES)
        law = FormulaLaw.around(faults, parsed, frame, ground)
        base = _formula_law(law, polygon, material, findings)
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
    law: FormulaLaw, polygon: shapely.Polygon, material: int, findings: Findings
) -> FormulaLaw | float:
    checked, wrong = law.checked(polygon)
    if len(wrong):
        at = wrong[[np.abs(wrong).argmin()]]
        cause = (
            f": the modulus is {law.raw(at)[0]:.4g} at {{at}}. It must be finite and "
            f"positive out to {FORMULA_RANGE} fault depths; min() and max() can level it off."
        )
        findings.add("materials", material, cause, law.frame.position(at[0]))
        return 1.0
    return checked if law.formula.uses else float(checked.floor)


def _bends(z: Complex, log_modulus: Real, most: int = 20_000) -> Complex:
    """The points of a lattice at which ln(modulus) bends most."""
    padded = np.pad(log_modulus, 1, mode="edge")
    bend = np.abs(np.diff(padded[:, 1:-1], 2, axis=0)) + np.abs(np.diff(padded[1:-1], 2, axis=1))
    found = np.flatnonzero(bend > 0.01)
    return z.ravel()[found[np.argsort(-bend.ravel()[found], kind="stable")[:most]]]
