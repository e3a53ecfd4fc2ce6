"""Cutting boxes until the modulus in each is smooth enough for its neurons."""

from collections.abc import Callable

import numpy as np
import shapely
from numpy.polynomial import chebyshev

from solver.arrays import Complex, Real, ragged_range
from solver.geometry.modulus import Region
from solver.methods.network.boxes import Boxes
from solver.methods.network.load import Load
from solver.methods.network.neurons import DEGREE

_BATCH = 100  # boxes examined between checks for Stop
_SAMPLES = DEGREE + 4
_PLACES = -np.cos(np.pi * (np.arange(_SAMPLES) + 0.5) / _SAMPLES)
_BASIS = chebyshev.chebvander(_PLACES, _SAMPLES - 1)
_FIT = np.linalg.inv(_BASIS)
_TAIL = _BASIS[:, DEGREE - 2 :] @ _FIT[DEGREE - 2 :]  # what a polynomial of low degree leaves


def resolve_modulus(
    boxes: Boxes, region: Region, load: Load, checkpoint: Callable[[], None]
) -> None:
    allowed = 3 * load.section.tolerance
    marks = np.log(region.modulus(region.landmarks))
    corners = np.reshape(region.polygon.bounds, (2, 2))
    pending = boxes.leaves()
    while len(pending) and not boxes.full:
        checkpoint()
        pending, waiting = pending[:_BATCH], pending[_BATCH:]
        bounds = np.array([boxes.bounds[box] for box in pending]).reshape(-1, 2, 2).clip(*corners)
        met = (bounds[:, 1] - bounds[:, 0]).min(axis=1) > 1e-5
        met[met] = shapely.intersects(region.polygon, shapely.box(*bounds[met].reshape(-1, 4).T))
        if not met.any():
            pending = waiting
            continue
        errors = _unresolved(bounds[met].reshape(-1, 4).T, region, load, marks, allowed)
        rough = errors.max(axis=0) > allowed
        cuts = zip(pending[met][rough].tolist(), errors.argmax(axis=0)[rough].tolist(), strict=True)
        halves = [half for box, axis in cuts for half in boxes.halve(box, axis)]
        pending = np.append(waiting, np.array(halves, int))


def _unresolved(bounds: Real, region: Region, load: Load, marks: Real, allowed: float) -> Real:
    """For x and for y, the error in u that a polynomial ln(modulus) might cause in each box."""
    x0, y0, x1, y1 = bounds
    along = (_PLACES + 1) / 2
    x = x0[:, None] + (x1 - x0)[:, None] * along
    height = load.section.ground.height(x)
    y1 = np.minimum(y1, height.max(axis=1)).clip(y0 + 1e-9)
    z = x[:, :, None] + 1j * (y0[:, None] + (y1 - y0)[:, None] * along)[:, None]
    depth = height[:, :, None] - z.imag
    values = np.log(region.modulus(z))
    effect = load.steepness(z) * (depth > 0)
    sizes = np.stack([x1 - x0, y1 - y0])
    tails = np.abs(np.stack([_TAIL @ values, values @ _TAIL.T]))
    errors = (tails * effect * np.minimum(sizes[:, :, None, None], 1 + depth)).max(axis=(2, 3))
    # Across a strong contrast, the gradient is as much steeper as the rock is softer.
    errors *= np.maximum(1, np.ptp(values, axis=(1, 2)) - 1)

    # Detail that falls between the samples shows at the region's landmarks.
    smooth = np.flatnonzero(errors.max(axis=0) <= allowed)
    box, mark = _within(region.landmarks, x0[smooth], y0[smooth], x1[smooth], y1[smooth])
    box = smooth[box]
    if not len(box):
        return errors
    at = region.landmarks[mark]
    place = 2 * (np.stack([at.real - x0[box], at.imag - y0[box]])) / sizes[:, box] - 1
    s, t = chebyshev.chebvander(place, _SAMPLES - 1)
    fitted = ((s[:, None] @ (_FIT @ values @ _FIT.T)[box])[:, 0] * t).sum(axis=1)
    lever = np.minimum(sizes.max(axis=0)[box], 1 + load.section.ground.depth(at))
    miss = np.abs(fitted - marks[mark]) * load.steepness(at) * lever
    worst = np.flatnonzero(miss > np.maximum(allowed, 2 * errors.max(axis=0))[box])
    worst = worst[np.argsort(-miss[worst])]
    worst = worst[np.unique(box[worst], return_index=True)[1]]
    if len(worst):  # cut the longer of the sides along which the modulus changes there
        box, at = box[worst], at[worst, None]
        lines = np.stack([x[box] + 1j * at.imag, at.real + 1j * z[box, 0].imag])
        change = np.abs(np.log(region.modulus(lines)) - marks[mark[worst], None]).max(axis=2)
        axis = np.where(change > 0.2 * change[::-1], sizes[:, box], 0).argmax(axis=0)
        errors[axis, box] = miss[worst]
    return errors


def _within(z: Complex, x0: Real, y0: Real, x1: Real, y1: Real) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of a box and a point in it. The points are in order of x."""
    first, last = np.searchsorted(z.real, x0), np.searchsorted(z.real, x1, side="right")
    box, k = ragged_range(last - first)
    point = first[box] + k
    inside = (z.imag[point] >= y0[box]) & (z.imag[point] <= y1[box])
    return box[inside], point[inside]
