"""Points at which the field is not smooth, and the inputs that let a network follow it there."""

from dataclasses import dataclass

import numpy as np
import shapely

from solver.arrays import Complex, Real, as_rows
from solver.geometry import Section
from solver.geometry.corners import Corners
from solver.physics.stress_function import tip_dislocations

CORNER, DISLOCATION = 0.5, 0.01  # the power of r in the field around each kind
SHARPEST = 2e-5  # the least radius of a core
_END_BEND = 0.15  # a fault's end counts as a corner with this bend
_LUMPS = 8  # dislocations that stand for the changes of slip along one fault
_NEAR_EDGE = 0.4  # farther from the edges than this, a tip has no image to speak of


class SlipGradient:
    """A rough bound on |grad u|, from a few dislocations. It tells where detail matters."""

    def __init__(self, section: Section) -> None:
        # Each has a place, a size, and a length over which it is spread.
        lumps = [(tip, abs(slip), 0.0) for tip, slip in tip_dislocations(section).items()]
        for line in section.faults:
            changed = np.append(0, np.cumsum(np.abs(np.diff(line.slip))))
            if changed[-1]:
                stops = np.interp(
                    np.linspace(1e-9, 1 - 1e-9, _LUMPS + 1), changed / changed[-1], line.points
                )
                middles, lengths = (stops[1:] + stops[:-1]) / 2, np.abs(np.diff(stops))
                lumps += zip(middles, [changed[-1] / _LUMPS] * _LUMPS, lengths, strict=True)
        self._w, size, spread = np.array(lumps, complex).reshape(-1, 3).T
        self._size, self._spread = size.real, spread.real
        self._to_image = 2 * (section.ground.top - self._w.imag)

    def __call__(self, z: Complex, within: Real | float) -> Real:
        """Its typical size within a distance of each point."""
        total = np.zeros(z.shape)
        for w, b, spread, h in zip(self._w, self._size, self._spread, self._to_image, strict=True):
            r = np.maximum(np.abs(z - w), np.maximum(within, spread))
            total += b / r * h / (h + r)
        return total / (2 * np.pi)


@dataclass(frozen=True, eq=False)
class Singularities:
    """Around each, the field goes as r to a power, down to the radius of its core."""

    z: Complex
    power: Real
    core: Real
    strength: Real  # a corner's bend, or a dislocation's slip

    @classmethod
    def of(cls, section: Section) -> "Singularities":
        """The corners of the regions, the faults' ends, and tips that lie on or near an edge."""
        corners, ends = Corners(section), section.fault_ends
        z, same = np.unique(np.append(corners.z, ends).round(6), return_inverse=True)
        bend = np.bincount(same, np.append(corners.bend, np.full(len(ends), _END_BEND)))
        tips, slip = np.array([*tip_dislocations(section).items()], complex).reshape(-1, 2).T
        slip = np.abs(slip)
        gap = shapely.distance(section.outlines, shapely.points(as_rows(tips)))
        near = (gap < _NEAR_EDGE) & (slip > 1e-3)
        return cls(
            np.append(z, tips[near]),
            np.repeat([CORNER, DISLOCATION], [len(z), near.sum()]),
            np.append(np.zeros(len(z)), gap[near]).clip(SHARPEST),
            np.append(bend, slip[near]),
        )

    def __getitem__(self, chosen: np.ndarray) -> "Singularities":
        return Singularities(*(values[chosen] for values in vars(self).values()))

    def __len__(self) -> int:
        return len(self.z)
