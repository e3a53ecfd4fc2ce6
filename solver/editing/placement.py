"""A fault's depths, position and dip: measuring them, and moving it to other values."""

import numpy as np

from solver.arrays import Complex, as_complex
from solver.editing.objects import as_points, tidy
from solver.editing.sense import keep_sense
from solver.errors import InputError
from solver.geometry.curves import Curve, Relief
from solver.model import Fault


def locking_depth_of(fault: Fault, relief: Relief) -> float:
    z = Curve.of(fault).outline
    return tidy(float(relief.depth(z[z.imag.argmax()])))


def bottom_depth_of(fault: Fault, relief: Relief) -> float:
    """Of its lowest point, below the ground over its top."""
    z = Curve.of(fault).outline
    return tidy(float(relief.height(np.array(_top_in_rock(z, relief).real)) - z.imag.min()))


def position_of(fault: Fault, relief: Relief) -> float:
    return tidy(_top_in_rock(Curve.of(fault).outline, relief).real)


def dip_of(fault: Fault) -> float:
    """Of the chord between the ends. Under 90 degrees it dips toward +x, over 90 toward -x."""
    first, last = as_complex(fault.points)[[0, -1]]
    return tidy(abs(np.angle((last - first) * (1 if fault.listed_downward else -1), deg=True)))


def placed(
    fault: Fault,
    relief: Relief,
    locking_depth: float | None = None,
    position: float | None = None,
    dip: float | None = None,
    bottom_depth: float | None = None,
) -> Fault:
    """A fault turned about its top, moved whole, and stretched from its top to its bottom.

    By default the top keeps its depth, and the fault its length. Its sides keep their motion, so
    its dip_slip changes sign if it is turned through the vertical.
    """
    points, z = as_complex(fault.points), Curve.of(fault).outline
    top = _top_in_rock(z, relief)
    if dip is not None:
        turn = np.exp(1j * np.radians(dip_of(fault) - dip))
        points, z = top + (points - top) * turn, top + (z - top) * turn
    x = top.real if position is None else position
    depth = float(relief.depth(np.array(top)))
    if locking_depth is not None:
        top, depth = z[z.imag.argmax()], locking_depth
        x = top.real if position is None else position
    shift = x + 1j * (relief.height(np.array(x)) - depth) - top
    if bottom_depth is not None:
        height = top.imag - z.imag.min()
        if bottom_depth <= depth or height <= 0:
            raise InputError(f"A fault's bottom, at {bottom_depth:g}, must lie below its top.")
        points = top + (points - top) * (bottom_depth - depth) / height
    size = np.abs(points - top).max()
    points = (points + shift).round(11 - int(np.log10(size)))
    return keep_sense(fault, fault.replace(points=as_points(points)))


def _top_in_rock(z: Complex, relief: Relief) -> complex:
    """The highest point of a fault or, if that is in the air, its trace."""
    depth, top = relief.depth(z), z.imag.argmax()
    crossings = np.flatnonzero((depth[1:] >= 0) != (depth[:-1] >= 0))
    if depth[top] >= 0 or not len(crossings):
        return z[top]
    i = crossings[np.abs(crossings + 0.5 - top).argmin()]
    air, rock = (z[i], z[i + 1]) if depth[i] < 0 else (z[i + 1], z[i])
    for _ in range(3):  # the ground may be rough along the piece that crosses it
        line = np.linspace(air, rock, 1000)
        k = (relief.depth(line) >= 0).argmax()
        air, rock = line[k - 1], line[k]
    return rock
