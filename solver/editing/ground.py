"""Drawing a stretch of ground into the ground that there is."""

import numpy as np

from solver.arrays import Complex
from solver.editing.freehand import simplified
from solver.editing.objects import GROUND, as_points, rounded
from solver.editing.outlines import relief_of
from solver.editing.shapes import reshape
from solver.geometry.curves import Relief
from solver.model import Ground, Model

_MOST_PEGS = 12


def draw_ground(model: Model, z: Complex, smooth: bool) -> Model:
    """Replace the stretch of ground that some points, with x increasing, span."""
    old, drawn = relief_of(model.ground), Relief(Ground(points=as_points(z), smooth=smooth))
    gap = 0.02 * np.ptp(z.real)
    tolerance = 0.01 * max(np.ptp(z.imag), gap)

    def outside(points: Complex) -> Complex:
        return points[(points.real < z[0].real - gap) | (points.real > z[-1].real + gap)]

    kept = outside(old.points) if model.ground else z[:0]
    if len(kept) and not (old.smooth and smooth):  # the whole ground is smooth, or none of it is
        kept = outside(_straight(old, tolerance))
        z, smooth = _straight(drawn, tolerance), False
    points = np.sort(np.append(kept, z))
    if len(kept) and smooth:
        points = _pegged(points, old, z[[0, -1]].real, tolerance)
    return reshape(model, GROUND, Ground(points=as_points(points), smooth=smooth))


def _straight(relief: Relief, tolerance: float) -> Complex:
    if not relief.smooth:
        return relief.points
    z = simplified(relief.outline, tolerance)
    z[1:-1] = rounded(z[1:-1], tolerance / 10)
    return z


def _pegged(points: Complex, old: Relief, span: np.ndarray, tolerance: float) -> Complex:
    """Add points where the spline, outside the span, would swing away from the old ground."""
    x = np.linspace(points[0].real, points[-1].real, 801)
    x = rounded(x[(x < span[0]) | (x > span[1])], np.ptp(x) / 8000)
    wanted = old.height(x) + np.interp(x, points.real, -old.depth(points))
    for _ in range(_MOST_PEGS):
        miss = np.abs(Relief(Ground(points=as_points(points), smooth=True)).height(x) - wanted)
        if miss.max() <= 2 * tolerance:
            break
        peg = complex(x[miss.argmax()], rounded(wanted[miss.argmax()], tolerance / 10))
        points = np.sort(np.append(points, peg))
    return points
