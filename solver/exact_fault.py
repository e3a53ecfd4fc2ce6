"""A fault's part in the rock as the model states it, with no polyline and no table of slip."""

from dataclasses import replace
from typing import Any

import numpy as np

from solver.arrays import Complex, Real, arc_lengths, consecutive, ragged_range, subdivide
from solver.geometry import Section
from solver.geometry.curves import Curve
from solver.geometry.faults import FaultLine, nudged, slip_at

_SPLINE_SAMPLES = 2000  # on which a spline's arc length is measured, to about 1e-12
_INSIDE = 1e-13  # in t; at a corner itself, the direction could be that of either piece
_PIECES = 200  # of a resampled fault, at least: one for each row of its stress


class ExactFault:
    """Everything is scaled, and is a function of the model file's t.

    Its slip is that of the section's problem: along the strike, or in the plane.
    """

    def __init__(self, section: Section, line: FaultLine) -> None:
        self._section, self.line = section, line
        self._fault = section.model.faults[line.index]
        self.sense = 1 if self._fault.listed_downward else -1  # of the line, along t
        self._key = "dip_slip" if section.in_plane else "slip"
        law = getattr(self._fault, self._key)
        self.peak = float(np.abs(getattr(line, self._key)).max())
        self.approximated = self._fault.smooth or isinstance(law, str)  # by the line
        self.position, self.length = _by_arc_length(Curve.of(self._fault), section)
        self._velocity = self.position.derivative()
        t, z = line.t[:: self.sense], line.points[:: self.sense]
        listed = np.flatnonzero(np.diff(t) > 0)  # t stands still along a continuation
        listed = np.append(listed, listed[-1:] + 1)
        self._t, self._z = t[listed], z[listed]
        self.kinds = line.ends[:: self.sense]
        # A trace lies at a slightly different t on a spline than on its polyline.
        first, last = self.locate(self._z[[0, -1]], self._t[[0, -1]]) if len(listed) else t[:2]
        first, last = (t[0] if t[0] == 0 else first), (t[-1] if t[-1] == 1 else last)
        inner = self._t[(self._t > first + 1e-9) & (self._t < last - 1e-9)]
        self.stations = np.union1d(inner, [first, last])  # the corners and kinks are among them

    def slip(self, t: Real) -> Real:
        section = self._section
        if not self.peak:  # as in a term of a sum over time, where only others slip
            return np.zeros(t.shape)

        def law(at: Real) -> Real:
            z = section.frame.unscaled(self.position(at := at.clip(0, 1)))
            return slip_at(self._fault, at, z, section.sampler.relief.depth(z), self._key)

        return nudged(law, t.ravel()).reshape(t.shape) / section.largest_slip

    def jump(self, t: Real) -> Real | Complex:
        """The motion on the left less that on the right. Each row of t keeps to its own piece."""
        if not self._section.in_plane:
            return self.slip(t)
        inward = np.sign(t.mean(axis=-1, keepdims=True) - t)
        return self.slip(t) * self.reverse(t + _INSIDE * inward)

    def reverse(self, t: Real) -> Complex:
        """The jump for unit reverse slip."""
        return self.tangent(t) * (-1 if self._fault.hangs_right else 1)

    def tangent(self, t: Real) -> Complex:
        """Of unit length, in the direction of the line."""
        velocity = self._velocity(t)
        return self.sense * velocity / np.abs(velocity)

    def on_polyline(self, t: Real) -> Complex:
        return np.interp(t, self._t, self._z)

    def nearest(self, z: Complex) -> Real:
        """The t of the nearest point of this part."""
        start, chord = self._z[:-1], np.diff(self._z)
        guess = np.empty(len(z))
        for k, point in enumerate(z):
            share = ((point - start) / chord).real.clip(0, 1)
            j = np.abs(start + share * chord - point).argmin()
            guess[k] = self._t[j] + share[j] * (self._t[j + 1] - self._t[j])
        return self.locate(z, guess).clip(*self.stations[[0, -1]])

    def locate(self, z: Complex, t: Real) -> Real:
        """The t of points on the curve, by Newton's method from the polyline's t."""
        for _ in range(3 * self._fault.smooth):
            t = (t + ((z - self.position(t)) / self._velocity(t)).real).clip(0, 1)
        return t


def resampled(section: Section) -> Section:
    """The same polylines, with finer tables of any jump that they only approximate.

    Between stations the methods take the jump as linear, so its slope steps at each. The stress on
    a fault is corrected for that, but its reflection in a boundary is not. That shows wherever a
    boundary is nearer to the fault than the stations are to each other.
    """
    return replace(section, faults=tuple(_resampled(section, line) for line in section.faults))


def _resampled(section: Section, line: FaultLine) -> FaultLine:
    fault = section.model.faults[line.index]
    turns = Curve.of(fault).smooth and line.dip_slip.any()
    has_formula = isinstance(fault.slip, str) or isinstance(fault.dip_slip, str)
    spans = np.abs(np.diff(line.t))  # t stands still along a continuation
    if not ((turns or has_formula) and spans.any()):
        return line
    parts = np.ceil(_PIECES * spans / spans.sum() - 1e-6).clip(1).astype(int)
    stations, t = subdivide(line.stations, parts), subdivide(line.t, parts)
    strike, dip = (ExactFault(replace(section, in_plane=each), line) for each in (False, True))
    piece = ragged_range(parts)[0]
    reverse = line.reverse[:, piece]
    if turns:
        reverse = np.where(spans[piece] > 0, dip.reverse(consecutive(t).T), reverse)
    return replace(
        line, stations=stations, t=t, slip=strike.slip(t), dip_slip=dip.slip(t), reverse=reverse
    )


def _by_arc_length(curve: Curve, section: Section) -> tuple[Any, float]:
    """The scaled curve as a function of the share of its length, and that length."""
    from scipy.interpolate import CubicSpline, make_interp_spline  # slow to import

    if not curve.smooth:
        along = arc_lengths(z := section.frame.scaled(curve.points))
        return make_interp_spline(along / along[-1], z, k=1), along[-1]
    pieces = len(curve.knots) - 1
    s = subdivide(curve.knots, np.full(pieces, _SPLINE_SAMPLES // pieces + 4))
    z = section.frame.scaled(curve.at(s))
    along = CubicSpline(s, np.abs(CubicSpline(s, z)(s, 1))).antiderivative()(s)
    return CubicSpline(along / along[-1], z), along[-1]
