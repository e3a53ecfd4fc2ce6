"""The change of shear stress on the plane of a fault, and the places where it is infinite.

The methods solve for polylines with piecewise linear slip, whose stress is infinite at every kink.
So the field is split. With u_slip the field of the slip in a half-space, u = u_slip + w, and

    traction = mu (du_slip/dn + dw/dn).

The first term is a hypersingular integral, and is taken over the exact curves and slip laws
(`panels`). Only the smooth remainder w comes from the method (`remainder`). Where a fault parts two
materials, mu is their harmonic mean and du/dn the mean of the two sides.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely

from solver.arrays import Complex, Real, as_rows, subdivide
from solver.fault_stress.exact import ExactFault
from solver.fault_stress.panels import Panels
from solver.fault_stress.remainder import Remainder
from solver.fault_stress.singular import breaks
from solver.geometry import Section
from solver.methods.contract import Field

_NEAR = 0.2  # of another fault's length; from farther away, its polyline's kinks do not show
_LEAST_POINTS = 2  # between two breaks, so that a plot shows a line there


class Singularity(NamedTuple):
    """A place on a fault where the stress is infinite, in the model's lengths."""

    t: float
    x: float
    y: float
    cause: str  # completes "The stress is infinite ..."


class FaultStress:
    """For one of the model's faults, at about `count` points on each of its parts in the rock."""

    def __init__(self, section: Section, index: int, count: int) -> None:
        self._section, self._index, self._count = section, index, count
        self._parts, self._panels = _exact(section, index)
        self._breaks = [breaks(section, part, self._panels, count) for part in self._parts]

    @property
    def singularities(self) -> tuple[Singularity, ...]:
        return tuple(
            Singularity(t, *self._section.frame.position(complex(part.position(t))), cause)
            for part, causes in zip(self._parts, self._breaks, strict=True)
            for t, cause in causes.items()
            if cause
        )

    def profile(self, terms: Sequence[tuple[float, Section, Field]]) -> tuple[Real, Complex, Real]:
        """t, scaled points, and mu times the scaled du/dn, which is NaN at each singularity.

        The field is a weighted sum of elastic ones, each with its own moduli and slipping faults.
        """
        exact = {self._section.faults: (self._parts, self._panels)}
        places = [self._places(np.array(list(causes))) for causes in self._breaks]
        tractions = [np.zeros(len(t)) for t in places]
        for weight, section, field in terms:
            if section.faults not in exact:
                exact[section.faults] = _exact(section, self._index)
            (parts, panels), remainder = exact[section.faults], Remainder(section, field)
            for part, t, traction in zip(parts, places, tractions, strict=True):
                z, normal = part.on_polyline(t), 1j * part.tangent(t)
                slope = panels.normal_derivative(part, t) + remainder.normal_derivative(z, normal)
                traction += weight * remainder.modulus(z, normal) * slope
        rows = [np.zeros((3, 0), complex)]
        for part, causes, t, traction in zip(
            self._parts, self._breaks, places, tractions, strict=True
        ):
            infinite = [at for at, cause in causes.items() if cause]
            t, traction = np.append(t, infinite), np.append(traction, [np.nan] * len(infinite))
            rows.append(np.stack([t, part.on_polyline(t), traction]))
        t, z, traction = np.hstack(rows)
        order = np.argsort(t.real)
        return t.real[order], z[order], traction.real[order]

    def _places(self, stops: Real) -> Real:
        """The middles of even steps between the breaks."""
        steps = np.round(self._count * np.diff(stops) / np.ptp(stops)).clip(_LEAST_POINTS)
        ends = subdivide(stops, steps.astype(int))
        return (ends[1:] + ends[:-1]) / 2


def _exact(section: Section, index: int) -> tuple[list[ExactFault], Panels]:
    """A fault's parts between its listed ends, and the slip's field on them."""
    shapes = np.array([shapely.linestrings(as_rows(line.vertices)) for line in section.faults])
    own = shapely.multilinestrings(shapes[[line.index == index for line in section.faults]])
    shapely.prepare(own)
    near = np.flatnonzero(shapely.dwithin(own, shapes, _NEAR * shapely.length(shapes)))
    faults = [ExactFault(section, section.faults[k]) for k in near]
    faults = [fault for fault in faults if len(fault.stations) > 1]
    return [fault for fault in faults if fault.line.index == index], Panels(section, faults)
