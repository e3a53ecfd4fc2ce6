"""The field of the slip itself, in closed form.

F(z) = (1 / 2 pi) * integral of slip(w) dw / (w - z) along the faults. u = Im F is harmonic, jumps
by the slip and carries traction across the fault, so it meets the conditions DS-u and DS-T
exactly. The conjugate Re F is continuous, and its differences are forces. Each fault has a mirror
image in the air: on level, uniform rock the sum is already the whole answer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from solver.arrays import Complex, Real
from solver.geometry import Section
from solver.geometry.faults import FaultLine

_SHORT = 5  # a strand of this many points is always summed directly
_DIRECT = 15_000  # pairs of point and segment below which a series saves nothing
_BLOCK = 40_000  # pairs that fit in the cache
_TERMS = 16
_FAR = 2.2  # radii from which the series is good to 1e-6
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(_TERMS // 2 + 1)


class SlipField:
    def __init__(self, section: Section, jumps: bool = True, error: float = 0.0) -> None:
        """Without `jumps`, u may jump in the wrong place, but the conjugate and gradient hold.

        That is quicker, since a stretch of uniform slip then counts only by its two ends. An
        `error` in the slip, where one is allowed, saves more segments.
        """
        self._mirror = section.ground.top
        self._strands = [
            strand.thinned(error) if error else strand
            for line in section.faults
            if line.slip.any()
            for strand in _strands(line, self._mirror, jumps)
        ]
        self._size = sum(len(strand.points) for strand in self._strands)

    def __call__(self, z: Complex) -> tuple[Complex, Complex]:
        """F and dF/dz at a row of points. The gradient of u, as x + iy, is i conj(dF/dz)."""
        both = np.concatenate([z, z.conj() + 2j * self._mirror])
        if len(both) * self._size < _DIRECT:
            total = self._all(both)
        else:
            total = self._short(both)
            for strand in self._strands:
                if len(strand.points) > _SHORT:
                    total += strand(both)
        value, slope = (total[:, : len(z)] - total[:, len(z) :].conj()) * (0.5 / np.pi)
        return value, slope

    @cached_property
    def _all(self) -> "_Sum":
        return _Sum(self._strands)

    @cached_property
    def _short(self) -> "_Sum":
        return _Sum([strand for strand in self._strands if len(strand.points) <= _SHORT])


def _strands(line: FaultLine, mirror: float, jumps: bool) -> Iterator["_Strand"]:
    points, slip = line.points, line.slip
    body = slice(int(line.ends[0] == "endless"), len(points) - (line.ends[1] == "endless"))
    if len(points[body]) > 1:
        change = np.concatenate([[True], slip[body][1:] != slip[body][:-1], [True]])
        kept = change[1:] | change[:-1] | jumps
        yield _Strand(points[body][kept], slip[body][kept])
    for end, inner, kind in ((0, 1, line.ends[0]), (-1, -2, line.ends[1])):
        if kind == "endless":  # far beyond the far box, so that no tip shows there
            ray = [points[inner], points[inner] + 1e5 * (points[end] - points[inner])]
        elif kind == "trace" and points[end].imag < mirror:  # up to meet its image
            ray = [points[end], complex(points[end].real, mirror)]
        else:
            continue
        yield _Strand(np.array(ray), np.full(2, slip[end] if end else -slip[end]))


class _Sum:
    """2 pi F and 2 pi F' of some strands, segment by segment.

    A segment from a to b gives (its slip, extended linearly to z) * ln((b - z) / (a - z)), and F'
    has a pole at each end of a strand.
    """

    def __init__(self, strands: Sequence["_Strand"]) -> None:
        # The strands are joined into one polyline by segments without slip.
        w = np.concatenate([strand.points for strand in strands] or [np.zeros(1, complex)])
        slip = np.concatenate([strand.slip for strand in strands] or [np.zeros(1)])
        last = np.cumsum([len(strand.points) for strand in strands], dtype=int) - 1
        first = np.append(0, last + 1)[:-1]
        chord = w[1:] - w[:-1]
        chord[last[:-1]] = 1
        slope = (slip[1:] - slip[:-1]) / chord
        line = np.stack([slip[:-1] - slope * w[:-1], slope], axis=1)
        line[last[:-1]] = 0
        residue = np.zeros(len(w))
        residue[first], residue[last] = slip[first], -slip[last]
        self._x, self._y = w.real[:, None].copy(), w.imag[:, None].copy()
        self._by_log = torch.from_numpy((line / 2).view(float).T.copy())
        self._by_angle = torch.from_numpy((line * 1j).view(float).T.copy())
        self._poles, self._residues = w[residue != 0, None] + 1e-13, residue[residue != 0]
        self._constant = -residue.sum()

    def __call__(self, z: Complex) -> Complex:
        result = np.empty((2, len(z)), complex)
        size = _BLOCK // len(self._x) + 1
        for first in range(0, len(z), size):
            block, out = z[first : first + size], result[:, first : first + size]
            x = torch.from_numpy(self._x - block.real.copy())
            y = torch.from_numpy(self._y - block.imag.copy())
            angle = (x[:-1] * y[1:]).addcmul_(y[:-1], x[1:], value=-1)
            angle.atan2_((x[:-1] * x[1:]).addcmul_(y[:-1], y[1:]))
            square = x.mul_(x).addcmul_(y, y).add_(1e-26)
            log = (square[1:] / square[:-1]).log_()
            sums = torch.addmm(self._by_log @ log, self._by_angle, angle).numpy()
            out.real, out.imag = sums[0::2], sums[1::2]
            out[0] += block * out[1] + self._constant
            out[1] += self._residues @ np.reciprocal(self._poles - block)
        return result


@dataclass(frozen=True, eq=False)
class _Strand:
    """A polyline with slip that is linear on each segment."""

    points: Complex
    slip: Real
    reach: float = _FAR  # radii within which the series is not used

    def __call__(self, z: Complex) -> Complex:
        """2 pi F and 2 pi F': from a series far off, and nearer by halves or segment by segment."""
        count = len(self.points)
        if len(z) * count < _DIRECT:
            return self._sum(z)
        offset = z - self._centre
        near = np.flatnonzero(offset.real**2 + offset.imag**2 < (self.reach * self._radius) ** 2)
        offset[near] = self.reach * self._radius  # cheaper than gathering the far points
        result, z = self._series(offset), z[near]
        if count > 3 * _SHORT and len(z) * count > 4 * _DIRECT:
            value, slope = self._halves[0](z) + self._halves[1](z)
        else:
            value, slope = self._sum(z)
        result[0][near], result[1][near] = value, slope
        return result

    def thinned(self, error: float) -> "_Strand":
        """A cheaper strand, without points whose loss changes the slip by under `error`."""
        w, slip = self.points, self.slip
        for _ in range(3 if len(w) > 2 * _SHORT else 0):
            a, b, c = np.s_[:-2:2, 1:-1:2, 2::2]
            chord = slip[a] + (slip[c] - slip[a]) * (w[b] - w[a]) / (w[c] - w[a])
            kept = np.ones(len(w), bool)
            kept[b] = np.abs(chord - slip[b]) > error
            w, slip = w[kept], slip[kept]
        return _Strand(w, slip, max(error ** (-1 / _TERMS), 1.4))

    @cached_property
    def _sum(self) -> _Sum:
        return _Sum([self])

    @cached_property
    def _centre(self) -> complex:
        return (self.points[0] + self.points[-1]) / 2

    @cached_property
    def _radius(self) -> float:
        return np.abs(self.points - self._centre).max()

    @cached_property
    def _halves(self) -> list["_Strand"]:
        middle = len(self.points) // 2
        halves = np.s_[: middle + 1, middle:]
        return [_Strand(self.points[k], self.slip[k], self.reach) for k in halves]

    @cached_property
    def _moments(self) -> Complex:
        along = (_NODES + 1) / 2
        w = (self.points - self._centre) / self._radius
        chord = (w[1:] - w[:-1])[:, None]
        slip = self.slip[:-1, None] * (1 - along) + self.slip[1:, None] * along
        moments = _powers((w[:-1, None] + chord * along).ravel())[:-1]
        weights = (slip * chord * _WEIGHTS / 2).ravel()
        moments = np.append(weights.sum(), moments @ weights)
        return np.stack([-moments, moments * np.arange(1, _TERMS + 1) / self._radius])

    def _series(self, offset: Complex) -> Complex:
        """The multipole expansion about the centre."""
        result = np.empty((2, len(offset)), complex)
        for first in range(0, len(offset), 2048):
            block = slice(first, first + 2048)
            ratio = np.reciprocal(offset[block] * (1 / self._radius), dtype=complex)
            powers = _powers(ratio)
            result[:, block] = self._moments[0] @ powers, self._moments[1] @ powers
            result[1, block] *= ratio
        return result


def _powers(z: Complex) -> Complex:
    """z^1 ... z^16."""
    powers = np.empty((_TERMS, len(z)), complex)
    powers[0] = z
    for n in (1, 2, 4, 8):
        np.multiply(powers[:n], powers[n - 1], out=powers[n : 2 * n])
    return powers
