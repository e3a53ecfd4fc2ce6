"""Cauchy integrals along polylines on which the slip is linear between the points.

Order 0 is the integral of slip dw / (w - z), and order 1 that of d(slip) / (w - z). Near a stretch
of polyline they are summed segment by segment, and far from it they come from its multipole series.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from solver.arrays import Complex, Real, ragged_range

Strand = tuple[Complex, Real]  # points, and the slip at them
Stretch = tuple[int, int]  # the first and the last of a run of points

_SHORT = 4  # a strand of this many segments is always summed directly
_LEAF = 5  # segments in the smallest stretches
_BRANCHES = 4  # the most parts into which a stretch is cut at once
_DIRECT = 20_000  # pairs of point and segment below which a series saves nothing
_FAR, _VERY_FAR = 1e3, 1e6  # fault depths; only a plate draws points out to the second
_BLOCK = 30_000  # pairs that fit in the cache


class Cauchy:
    def __init__(self, strands: Sequence[Strand], error: float) -> None:
        """`error` is that which the series may have, as a share of the slip."""
        self.terms = int(np.clip(np.log(error) / np.log(0.43), 8, 16))
        self.reach = error ** (-1 / self.terms)  # radii within which the series is not used
        self.precision = np.complex64 if error > 1e-4 else np.complex128
        # The strands are joined into one polyline by segments without slip. Short ones come first.
        strands = sorted(strands, key=lambda strand: len(strand[0]))
        self.w = w = np.concatenate([np.zeros(0, complex), *(points for points, _ in strands)])
        self.slip = slip = np.concatenate([np.zeros(0), *(slip for _, slip in strands)])
        starts = np.cumsum([0, *(len(points) for points, _ in strands)])
        self._stretches = [(a, b - 1) for a, b in pairwise(starts.tolist())]
        self._long = [(a, b) for a, b in self._stretches if b - a > _SHORT]

        joints = starts[1:-1] - 1
        chord, self._change = w[1:] - w[:-1], slip[1:] - slip[:-1]
        chord[joints], self._change[joints] = 1, 0
        slope = self._change / chord
        line = np.stack([slip[:-1] - slope * w[:-1], slope], axis=1)
        line[joints] = 0
        self._factors = np.stack([line / 2, line * 1j]).view(float)  # of ln |ratio|^2, and angle
        self._xy = np.stack([w.real, w.imag])[:, :, None]

    def __call__(self, z: Complex, orders: slice) -> Complex:
        """A row for each of the orders."""
        result = self._summed(z, orders)
        # Far from varying slip the direct sum cancels to rounding, which a stiff plate magnifies.
        if self._change.any() and np.abs(z.real).max(initial=0) > _VERY_FAR:
            far = np.abs(z) > _FAR
            result[:, far] = self._whole_series(z[far], orders)
        return result

    @cached_property
    def _whole_series(self) -> "_Series":
        return _Series(self, self._stretches)

    def _summed(self, z: Complex, orders: slice) -> Complex:
        if not self._long or len(z) * len(self.w) < _DIRECT:
            result, rest = np.zeros((orders.stop - orders.start, len(z)), complex), len(self.w) - 1
        else:
            result, rest = self._series(z, orders), self._long[0][0] - 1
        # Uniform slip adds nothing to order 1. Far from a segment, its sum needs every digit.
        if rest > 0 and (not orders.start or self._change[:rest].any()):
            result += self.direct((0, rest), z, orders, np.complex128)
        return result

    @cached_property
    def _series(self) -> "_Series":
        return _Series(self, self._long)

    def direct(self, stretch: Stretch, z: Complex, orders: slice, precision: type) -> Complex:
        """A segment from a to b gives (its slip, extended linearly to z) ln((b - z) / (a - z))."""
        (first, last), real = stretch, np.finfo(precision).dtype
        factors = self._factors[:, first:last].reshape(-1, 4).astype(real)
        sums: Complex = np.empty((len(z), 2), precision)
        places, size = np.array([z.real, z.imag])[:, None], _BLOCK // (last - first + 1) + 1
        for start in range(0, len(z), size):
            offsets = self._xy[:, first : last + 1] - places[:, :, start : start + size]
            x, y = offsets.astype(real, copy=False)
            square = x * x + y * y + 1e-26
            parts = np.empty((2, last - first, x.shape[1]), real)
            np.divide(square[1:], square[:-1], out=parts[0])
            np.subtract(x[:-1] * y[1:], y[:-1] * x[1:], out=parts[1])
            np.log(parts[0], out=parts[0])
            parts[1] = _angle(parts[1], x[:-1] * x[1:] + y[:-1] * y[1:])
            out = sums[start : start + size].view(real)
            np.matmul(parts.reshape(len(factors), -1).T, factors, out=out)
        if not orders.start:
            sums[:, 0] += z * sums[:, 1] + self._change[first:last].sum()
        return sums.T[orders]


def _angle(sine: Real, cosine: Real) -> Real:
    """NumPy's arctan2, in half the time where most angles are acute."""
    with np.errstate(all="ignore"):
        angle = np.arctan(sine / cosine)
    obtuse = np.flatnonzero(cosine <= 0)
    angle.put(obtuse, np.arctan2(sine.take(obtuse), cosine.take(obtuse)))
    return angle


class _Series:
    """The multipole series of some stretches. Points near one go on to its parts."""

    def __init__(self, whole: Cauchy, stretches: Sequence[Stretch]) -> None:
        self._whole, self._stretches = whole, stretches
        self._parts: dict[Stretch, _Series] = {}
        w, slip = whole.w, whole.slip
        first, last = np.array(stretches).T
        owner, k = ragged_range(last - first)
        ends, starts = first[owner] + k + np.array([[0], [1]]), np.flatnonzero(k == 0)
        centre = (w[first] + w[last]) / 2
        offset = w[ends] - centre[owner]
        radius = np.maximum.reduceat(np.abs(offset).max(axis=0), starts)

        # With t = offset / radius, the integrals of t^k d(slip), and by parts those of slip t^k dt.
        t, n = offset / radius[owner], np.arange(1, whole.terms + 2)[:, None]
        a, b = np.cumprod(np.broadcast_to(t[:, None], (2, len(n), len(k))), axis=1)
        low, high = slip[ends]
        slopes = np.add.reduceat((b - a) * ((high - low) / (t[1] - t[0])), starts, axis=1) / n
        values = (np.add.reduceat(b * high - a * low, starts, axis=1)[:-1] - slopes[1:]) / n[:-1]
        moments = -np.stack([values, slopes[:-1] / radius])[:, ::-1].transpose(2, 0, 1)
        self._moments = moments.astype(whole.precision)
        self._circles = list(zip(centre.tolist(), radius.tolist(), strict=True))

    def __call__(self, z: Complex, orders: slice) -> Complex:
        result = np.zeros((orders.stop - orders.start, len(z)), complex)
        for stretch, (centre, radius), moments in zip(
            self._stretches, self._circles, self._moments[:, orders], strict=True
        ):
            ratio = np.conjugate(z - centre, dtype=self._whole.precision)
            square = ratio.real**2 + ratio.imag**2
            near = np.flatnonzero(square < (self._whole.reach * radius) ** 2)
            square[near] = np.inf  # cheaper than gathering the far points
            ratio *= radius / square
            for row, series in zip(result, moments, strict=True):
                total = ratio * series[0]
                for moment in series[1:]:
                    total += moment
                    total *= ratio
                row += total
            if len(near):
                for row, values in zip(result, self._near(stretch, z[near], orders), strict=True):
                    row[near] += values
        return result

    def _near(self, stretch: Stretch, z: Complex, orders: slice) -> Complex:
        first, last = stretch
        count = min((last - first) // _LEAF, _BRANCHES)
        if count < 2 or len(z) * (last - first) < 2 * _DIRECT:
            return self._whole.direct(stretch, z, orders, self._whole.precision)
        if stretch not in self._parts:
            stops = [first + (last - first) * k // count for k in range(count + 1)]
            self._parts[stretch] = _Series(self._whole, list(pairwise(stops)))
        return self._parts[stretch](z, orders)
