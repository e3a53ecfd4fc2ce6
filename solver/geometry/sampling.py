"""How closely polylines must follow the splines, for a given error in u."""

import numpy as np
import shapely

from solver.arrays import Complex, Real, as_complex, as_rows
from solver.geometry.curves import Allowance, Curve, Relief, continued
from solver.geometry.frame import SNAP, Frame, GroundLine
from solver.geometry.regions import GAP
from solver.model import formula
from solver.model.schema import Grid, Line, Model


def has_splines(model: Model) -> bool:
    return any(curve.smooth for curve in (model.ground, *model.faults, *model.boundaries) if curve)


def allowance_for(model: Model, relief: Relief, frame: Frame, tolerance: float) -> Allowance:
    """Moving a curve by e changes u by about e |grad u|, which falls off from singular points."""
    if not has_splines(model):  # straight curves are their own polylines
        return lambda z: np.full(len(z), np.inf)
    singular = [
        as_complex([fault.points[i] for fault in model.faults for i in (0, -1)] or [(0, 0)])
    ]
    singular += [_outcrops(line, relief) for line in (*model.faults, *model.boundaries)]
    points = np.concatenate(singular)
    # A thin wedge or layer acts as if it were thicker by its contrast, and so does its error.
    share = 0.3 * tolerance / np.clip(_contrast(model, frame) / 6, 1, 8)

    def allowance(z: Complex) -> Real:
        blocks = np.array_split(z, len(z) * len(points) // 10**6 + 1)
        distance = np.concatenate([np.abs(b[:, None] - points).min(axis=1) for b in blocks])
        return share * (distance + 1e-3 * frame.length)

    return allowance


def _contrast(model: Model, frame: Frame) -> float:
    """Roughly the largest ratio of the moduli, with formulas read just under the origin."""
    moduli = []
    for material in model.materials:
        if isinstance(material.modulus, str):
            x, y = np.array(frame.position(-0.1j))[:, None]
            law = formula.parse(material.modulus, formula.MODULUS_VARIABLES)
            moduli.append(law(x=x, y=y, depth=np.abs(frame.origin.imag - y))[0])
        elif not isinstance(material.modulus, Grid):
            moduli.append(material.modulus)
    moduli = [modulus for modulus in moduli if 0 < modulus < np.inf] or [1.0]
    return max(moduli) / min(moduli)


def _outcrops(line: Line, relief: Relief) -> Complex:
    """Roughly where a curve crosses the ground."""
    z, ground = Curve.of(line).outline, relief.outline
    if z.imag.max() < ground.imag.min():
        return z[:0]
    x = np.append(z.real, ground.real)
    left, right = x.min() - 1, x.max() + 1
    z = continued(z, line, left, min(z.imag.min(), ground.imag.min()) - 1, right)
    ground = np.concatenate([[left + 1j * ground[0].imag], ground, [right + 1j * ground[-1].imag]])
    met = shapely.intersection(*(shapely.linestrings(as_rows(points)) for points in (z, ground)))
    return as_complex(shapely.get_coordinates(met))[:100]


def ground_line(model: Model, relief: Relief, allowance: Allowance, frame: Frame) -> GroundLine:
    z = relief.polyline(allowance)
    if relief.smooth:  # a curve that ends on the spline must end on the polyline too
        ends = as_complex(
            [c.points[i] for c in (*model.faults, *model.boundaries) for i in (0, -1)]
        )
        x = ends.real[np.abs(relief.depth(ends)) < GAP * frame.length]
        x = np.unique(x[np.abs(x[:, None] - z.real).min(axis=1) > SNAP * frame.length])
        z = np.sort(np.append(z, x + 1j * relief.height(x)))
    z = frame.scaled(z)
    z = np.concatenate([[complex(-frame.reach, z[0].imag)], z, [complex(frame.reach, z[-1].imag)]])
    flat = np.diff(z.imag) == 0
    return GroundLine(z[np.concatenate([[True], ~(flat[1:] & flat[:-1]), [True]])])
