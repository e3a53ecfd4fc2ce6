"""The exact curves of a model, and polylines that follow them to a given error."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import shapely

from solver.arrays import (
    Complex,
    Real,
    arc_lengths,
    as_complex,
    as_line,
    coordinates,
    subdivide,
)
from solver.model.schema import Ground, Line

Allowance = Callable[[Complex], Real]  # how far a chord may stray from its curve, by place


class Curve:
    """Straight pieces or a cubic spline through points, with a parameter s."""

    def __init__(self, knots: Real, points: Complex, ends: str | None) -> None:
        self.knots, self.points = knots, points
        self._spline = _spline(knots, points, ends) if ends else None

    @staticmethod
    @lru_cache(maxsize=1024)  # an edit changes one curve, and each is needed several times
    def of(line: Line) -> "Curve":
        """The curve of a fault or boundary that has at least one point."""
        points = distinct(as_complex(line.points))
        closed = getattr(line, "closed", False)
        if closed and points[0] != points[-1]:
            points = np.append(points, points[0])
        ends = "periodic" if closed else "not-a-knot"
        return Curve(arc_lengths(points), points, ends if line.smooth and len(points) > 2 else None)

    @property
    def smooth(self) -> bool:
        return self._spline is not None

    def at(self, s: Real) -> Complex:
        return self._spline(s) if self._spline else np.interp(s, self.knots, self.points)

    def heading(self, end: int) -> complex:
        """The unit vector in which the curve leaves its first (0) or its last (-1) point."""
        inner = self.knots[end] + 1e-7 * (self.knots[-2 if end else 1] - self.knots[end])
        way = self.points[end] - (self.at(inner) if self.smooth else self.points[-2 if end else 1])
        return complex(way / abs(way))

    @cached_property
    def outline(self) -> Complex:
        """A polyline that is good enough to draw and to measure."""
        if not self.smooth:
            return self.points
        return self.at(subdivide(self.knots, np.full(len(self.knots) - 1, self.samples)))

    @property
    def samples(self) -> int:
        """For each interval between listed points: enough to show the curve's shape."""
        return min(max(4000 // len(self.knots), 2), 24)

    def polyline(
        self, allowance: Allowance, share: float = 1.0, stops: Real | None = None
    ) -> Complex:
        """Vertices on the curve, also at its listed points and `stops`, with every chord near it.

        A chord also keeps within `share` of the curve's own width, since a thin lens of soft rock
        acts in proportion to its thickness.
        """
        if not self.smooth:
            return self.points
        s = self.knots if stops is None else np.sort(np.append(self.knots, stops))
        spread = self.outline - self.outline.mean()
        width = np.ptp((spread / np.exp(0.5j * np.angle((spread**2).sum()))).imag)
        most = max(share * width, 1e-8 * np.ptp(s))
        for _ in range(8):
            thirds = self.at(np.interp(np.arange(3 * len(s) - 2) / 3, np.arange(len(s)), s))
            z, inner = thirds[::3], thirds[:-1].reshape(-1, 3).T[1:]
            chord = z[1:] - z[:-1]
            length = np.abs(chord) + 1e-300
            stray = 9 / 8 * np.abs(((inner - z[:-1]) * chord.conj()).imag).max(axis=0) / length
            allowed = np.minimum(allowance(z), most)
            # A turn of at most 0.2 at each vertex keeps a spline from showing corners.
            excess = np.maximum(
                np.sqrt(stray / np.minimum(allowed[1:], allowed[:-1])), 40 * stray / length
            )
            if excess.max() <= 1.2 or len(s) > 100_000:
                break
            s = subdivide(s, np.where(excess > 1.2, np.ceil(excess).clip(max=6), 1).astype(int))
        z = self.at(s)
        z[np.searchsorted(s, self.knots)] = self.points  # exactly, so that shared points meet
        return z


class Relief(Curve):
    """The ground y(x), level beyond its ends. Its parameter is x."""

    def __init__(self, ground: Ground | None) -> None:
        points = distinct(as_complex(ground.points if ground and ground.points else [(0, 0)]))
        super().__init__(points.real, points, None)
        if ground and ground.smooth and len(points) > 1:
            level = (1, 1 + 0j)
            self._spline = _spline(self.knots, points, (level, level))

    def height(self, x: Real) -> Real:
        return self.at(np.minimum(np.maximum(x, self.knots[0]), self.knots[-1])).imag

    def depth(self, z: Complex) -> Real:
        return self.height(z.real) - z.imag


def distinct(z: Complex) -> Complex:
    """A polyline without its repeated vertices."""
    if len(z) < 2:
        return z
    steps = np.abs(z[1:] - z[:-1])
    return z[np.concatenate([[True], steps > 1e-13 * steps.max()])]


def continued(z: Complex, line: Line, left: float, bottom: float, right: float) -> Complex:
    """A polyline with the line's endless parts drawn as far as the sides of a box."""

    def beyond(end: int, way: str | None) -> list[complex]:
        x, y = z[end].real, z[end].imag
        if way == "straight":
            heading = Curve.of(line).heading(end)
            dx, dy, side = heading.real, min(heading.imag, 0), right if heading.real > 0 else left
            if dx and abs(dy * (side - x)) <= abs(dx * (bottom - y)):
                return [complex(side, y + dy / dx * (side - x))]
            return [complex(x + dx / dy * (bottom - y) if dx else x, bottom)]
        ends = {"left": complex(left, y), "right": complex(right, y), "down": complex(x, bottom)}
        return [ends[way]] if way else []

    return np.concatenate([beyond(0, line.start), z, beyond(-1, line.end)])


def self_crossing(z: Complex) -> complex | None:
    """A point where a polyline meets itself, if there is one."""
    if len(z) < 3 or shapely.is_simple(as_line(z)):
        return None
    # Bisect for the shortest beginning that is not simple: its last segment is at fault.
    simple, crossed = 2, len(z)
    while crossed - simple > 1:
        middle = (simple + crossed) // 2
        if shapely.is_simple(as_line(z[:middle])):
            simple = middle
        else:
            crossed = middle
    met = coordinates(shapely.intersection(as_line(z[crossed - 2 : crossed]), as_line(z[:simple])))
    return complex(met[np.abs(met - z[crossed - 2]).argmax()])


def _spline(knots: Real, points: Complex, ends: Any) -> Callable[[Real], Complex]:
    from scipy.interpolate import CubicSpline  # too slow to import before the first window

    return CubicSpline(knots, points, bc_type=ends)
