"""Brush strokes as a smooth field, defined in the model's lengths and so the same at any zoom.

A stroke is a row of round dabs. Its cover c is their sum, scaled to 1 on the stroke's path, and it
moves ln(modulus) toward its target by strength * (1 - (1 - c)^2), with c held at 1.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from solver.arrays import Complex, Real, arc_lengths, as_complex, slices
from solver.budget import Check, never_stop
from solver.model.schema import Stroke

_DABS_PER_RADIUS = 4
_DAB_INTEGRAL = 32 / 35  # of (1 - r^2)^3 along a diameter


@lru_cache(maxsize=8192)
def dabs(stroke: Stroke) -> tuple[Complex, Real]:
    """The centres and weights of a stroke's dabs."""
    path = as_complex(stroke.points)
    along = arc_lengths(path)
    radii = along[-1] / stroke.radius
    count = int(np.ceil(radii * _DABS_PER_RADIUS)) + 1
    weights = np.full(count, radii / max(count - 1, 1) / _DAB_INTEGRAL)
    # Half a dab more at each end makes the ends, and a single click, as strong as the middle.
    weights[[0, -1]] = weights[0] / 2 + (0.5 if count > 1 else 1.0)
    return np.interp(np.linspace(0, along[-1], count), along, path), weights


def opacity(stroke: Stroke, z: Complex, check: Check = never_stop) -> Real:
    """How far the stroke moves ln(modulus) toward its target at each of a row of points."""
    centres, weights = dabs(stroke)
    x, y = z.real / stroke.radius, z.imag / stroke.radius
    cover = np.zeros(len(z))
    for block in slices(len(centres), 12):
        check()
        run = centres[block] / stroke.radius
        beside = (x > run.real.min() - 1) & (x < run.real.max() + 1)
        near = np.flatnonzero(beside & (y > run.imag.min() - 1) & (y < run.imag.max() + 1))
        dab = 1 - (x[near] - run.real[:, None]) ** 2 - (y[near] - run.imag[:, None]) ** 2
        np.maximum(dab, 0, out=dab)
        cover[near] += weights[block] @ (dab * dab * dab)
    return stroke.strength * (1 - (1 - np.minimum(cover, 1)) ** 2)


@lru_cache(maxsize=8192)
def extent(stroke: Stroke) -> tuple[float, float, float, float]:
    """The left, bottom, right and top of all that a stroke touches."""
    z, r = dabs(stroke)[0], stroke.radius
    return z.real.min() - r, z.imag.min() - r, z.real.max() + r, z.imag.max() + r


def painted(
    modulus: Real, z: Complex, strokes: Sequence[Stroke], check: Check = never_stop
) -> Real:
    """The materials' modulus at a row of points, with the strokes laid over it in order."""
    order = np.argsort(z.real, kind="stable")
    z, base = z[order], np.log(modulus[order])
    x, y, change = z.real.copy(), z.imag.copy(), np.zeros(len(z))
    for stroke in strokes:
        left, bottom, right, top = extent(stroke)
        first, last = np.searchsorted(x, (left, right))
        near = first + np.flatnonzero((y[first:last] > bottom) & (y[first:last] < top))
        if len(near):
            target = np.log(stroke.modulus) - base[near] if stroke.modulus else 0.0
            change[near] += opacity(stroke, z[near], check) * (target - change[near])
    result = modulus.copy()
    result[order] *= np.exp(change)
    return result
