"""The field of the slip itself, in closed form.

F(z) = (1 / 2 pi) * integral of slip(w) dw / (w - z) along the faults. u = Im F is harmonic, jumps
by the slip and carries traction across the fault, so it meets the conditions DS-u and DS-T
exactly. The conjugate Re F is continuous, and its differences are forces. Each fault has a mirror
image in the air: on level, uniform rock the sum is already the whole answer.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch

from solver.arrays import Complex, Real
from solver.geometry import Section

_LEAF = 12  # segments that are always summed directly
_DIRECT = 20_000  # pairs of point and segment below which a series saves nothing
_BLOCK = 60_000  # pairs that fit in the cache
_TERMS = 16
_FAR = 2.5  # radii from which the series is good to 1e-7
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(_TERMS // 2 + 1)


@dataclass(frozen=True, eq=False)
class Strand:
    """A polyline with slip that is linear on each segment."""

    points: Complex
    slip: Real

    def add(self, z: Complex, total: Complex, rows: np.ndarray) -> None:
        """Add 2 pi F and 2 pi F' at z to the given rows of `total`."""
        if len(z) * len(self.points) > _DIRECT and len(self.points) > 3:
            far = np.abs(z - self._centre) > _FAR * self._radius
            total[rows[far]] += self._series(z[far])
            z, rows = z[~far], rows[~far]
            if len(self.points) > _LEAF and len(z) * len(self.points) > 2 * _DIRECT:
                for half in self._halves:
                    half.add(z, total, rows)
                return
        size = _BLOCK // len(self.points) + 1
        for first in range(0, len(z), size):
            total[rows[first : first + size]] += self._direct(z[first : first + size])

    @cached_property
    def _centre(self) -> complex:
        return (self.points[0] + self.points[-1]) / 2

    @cached_property
    def _radius(self) -> float:
        return np.abs(self.points - self._centre).max()

    @cached_property
    def _halves(self) -> tuple["Strand", "Strand"]:
        middle = len(self.points) // 2
        points, slip = self.points, self.slip
        return Strand(points[: middle + 1], slip[: middle + 1]), Strand(
            points[middle:], slip[middle:]
        )

    def _direct(self, z: Complex) -> Complex:
        """A segment from a to b gives (slip extended linearly to z) * ln((b - z) / (a - z))."""
        centre = self.points[np.abs(self.points).argmin()]
        w, z = self.points - centre, z - centre
        x = torch.from_numpy(w.real[:, None] - z.real)
        y = torch.from_numpy(w.imag[:, None] - z.imag)
        cross = (x[:-1] * y[1:]).addcmul_(y[:-1], x[1:], value=-1)
        angle = cross.atan2_((x[:-1] * x[1:]).addcmul_(y[:-1], y[1:]))
        log = torch.diff(x.mul_(x).addcmul_(y, y).add_(1e-26).log_(), dim=0)
        slope = np.diff(self.slip) / np.diff(w)
        line = np.stack([self.slip[:-1] - slope * w[:-1], slope], axis=1)
        sums = torch.addmm(
            log.T @ torch.from_numpy((line / 2).view(float)),
            angle.T,
            torch.from_numpy((line * 1j).view(float)),
        )
        result = sums.numpy().view(complex)
        result[:, 0] += z * result[:, 1] + (self.slip[-1] - self.slip[0])
        result[:, 1] += self.slip[0] / (w[0] - z + 1e-13) - self.slip[-1] / (w[-1] - z + 1e-13)
        return result

    @cached_property
    def _moments(self) -> Complex:
        along = (_NODES + 1) / 2
        w = (self.points - self._centre) / self._radius
        nodes = w[:-1, None] + np.diff(w)[:, None] * along
        slip = self.slip[:-1, None] + np.diff(self.slip)[:, None] * along
        weights = slip * np.diff(w)[:, None] * _WEIGHTS / 2
        moments = weights.ravel() @ np.vander(nodes.ravel(), _TERMS, increasing=True)
        return np.stack([-moments, moments * np.arange(1, _TERMS + 1) / self._radius], axis=1)

    def _series(self, z: Complex) -> Complex:
        """The multipole expansion about the centre."""
        result = np.empty((len(z), 2), complex)
        for first in range(0, len(z), 4096):
            ratio = self._radius / (z[first : first + 4096] - self._centre)
            powers = np.empty((_TERMS, len(ratio)), complex)
            powers[0] = ratio
            for n in (1, 2, 4, 8):
                np.multiply(powers[:n], powers[n - 1], out=powers[n : 2 * n])
            block = np.matmul(powers.T, self._moments, out=result[first : first + 4096])
            block[:, 1] *= ratio
        return result


class SlipField:
    def __init__(self, section: Section) -> None:
        self._mirror = section.ground.top
        self._strands: list[Strand] = []
        for line in section.faults:
            if not line.slip.any():
                continue
            points, slip = line.points, line.slip
            body = slice(int(line.ends[0] == "endless"), len(points) - (line.ends[1] == "endless"))
            if len(points[body]) > 1:
                self._strands.append(Strand(points[body], slip[body]))
            for end, inner, kind in ((0, 1, line.ends[0]), (-1, -2, line.ends[1])):
                if kind == "endless":  # far beyond the far box, so that no tip shows there
                    start = points[inner]
                    stop = start + 1e5 * (points[end] - start)
                elif kind == "trace" and points[end].imag < self._mirror:  # up to meet its image
                    start, stop = points[end], complex(points[end].real, self._mirror)
                else:
                    continue
                sense = 1 if end else -1
                self._strands.append(Strand(np.array([start, stop]), np.full(2, sense * slip[end])))

    def __call__(self, z: Complex) -> tuple[Complex, Complex]:
        """F and dF/dz at a row of points. The gradient of u, as x + iy, is i conj(dF/dz)."""
        both = np.concatenate([z, z.conj() + 2j * self._mirror])
        total, rows = np.zeros((len(both), 2), complex), np.arange(len(both))
        for strand in self._strands:
            strand.add(both, total, rows)
        value, slope = ((total[: len(z)] - total[len(z) :].conj()) / (2 * np.pi)).T
        return value, slope
