"""How far out the half-plane must be drawn, and the error that cutting it off leaves.

Beyond a length L the disturbance of u is that of a dipole, which falls off as L / r. A box at
distance R therefore moves u by about L / R. Usually L is the size of the drawing. But an endless
plate of thickness H, on rock that is c times softer, carries the motion out to L = c H.
And where rock differs from side to side all the way down, it may fall off as slowly as sqrt(L / r).
"""

from collections.abc import Callable, Sequence

import numpy as np

from solver.arrays import Complex, Real, midpoints
from solver.geometry.frame import GroundLine

_DIPOLE = 0.5  # the error over L / R; for a plate that a fault cuts through, theory gives 1 / pi
_SHARE = 0.05  # of the tolerance, which that error may take
_NEAREST, _FARTHEST = 1e5, 1e12  # in fault depths; beyond the second, rounding does more harm
_OFFSETS = np.geomspace(1e-3, 1e3, 60)  # at which a side of the box is sampled
_BOTH_WAYS = np.append(-_OFFSETS[::-1], _OFFSETS)  # and its floor
_CORNERS = np.array([-1 - 1j, 1 - 1j])
_DEEP = np.linspace(-1, 1, 6) - 1j * np.array([[0.01], [0.1], [1]])  # the rock, in reaches


def reach_for(length: float, tolerance: float, decay: float = 1.0) -> float:
    """The distance R to a box that is far enough for a disturbance of (length / r)**decay."""
    reach = length * (_DIPOLE / (_SHARE * tolerance)) ** (1 / decay)
    return float(np.ceil(min(max(reach, _NEAREST), _FARTHEST)))


def truncation_error(length: float, reach: float, decay: float = 1.0) -> float:
    """What the box may add to the error in u, as a share of the largest slip."""
    return min(_DIPOLE * (length / reach) ** decay, 1.0)


def wedge_decay(modulus: Callable[[Complex], Real], reach: float) -> float:
    """The power of 1 / r at which a disturbance falls off between endless wedges of rock.

    From afar they are a corner, whose exponent is 1 without contrast, and no less than 1/2 for a
    soft wedge that is held on one side and free on the other.
    """
    mu = modulus(reach * _DEEP)
    return 1 - float((np.ptp(mu, axis=1) / (mu.max(axis=1) + mu.min(axis=1))).max()) / 2


def plate_decay(modulus: Callable[[Complex], Real], reach: float) -> float:
    """The power of L / R at which the box's error falls off near the faults, under a plate.

    In uniform deep rock the dipole is odd in x, so it leaves the free constant alone. Only its
    reflection from the box remains, which is of second order but for a logarithm. In the plane this
    holds only if gravity keeps the far ground level.
    """
    mu = modulus(reach * _DEEP)
    return 1.75 if np.ptp(mu) < 1e-3 * mu.max() else 1.0


def elastic_length(
    modulus: Callable[[Complex], Real],
    ground: GroundLine,
    vertices: Complex,
    reach: float,
    limits: Sequence[float],
) -> tuple[float, float]:
    """The length L over which endless layers and upright bands carry the motion, and L / H.

    Beyond L the strain is L / H times a half-space's. H counts as at least one fault depth.
    It is read from the modulus along the sides of the box. `vertices` are those of the regions.
    `limits` are the moduli at which formulas level off, as rigid or void.
    """
    x, y, tops = vertices.real, vertices.imag, ground.vertices[[0, -1], None]
    depth = _stops(_OFFSETS, (tops.imag - y)[(x == tops.real) & (y > -reach)])
    x = _stops(_BOTH_WAYS, x[(y == -reach) & (np.abs(x) < reach)])
    sides, middles = tops - 1j * midpoints(depth), midpoints(x)
    mu = modulus(np.concatenate([reach * _CORNERS, sides.ravel(), middles - 1j * reach]))
    # Beside such rock, a layer or a band passes no motion on, and its far end moves as a block.
    unsealed = np.array([value not in limits for value in mu[:2].tolist()])
    side, mu = mu[2 : -len(middles)].reshape(2, -1)[unsealed], mu[-len(middles) :]
    # The rock above each depth is as stiff as this much more of the rock at that depth.
    layers = (side * np.diff(depth)).cumsum(axis=1) / side - (depth[1:] - depth[0])
    # A stiff band acts as a plate, and a soft one as more of the rock beside it.
    contrasts = np.array([mu / max(mu[0], mu[-1]), min(mu[0], mu[-1]) / mu])
    bands = np.maximum(contrasts - 1, 0) * (np.diff(x) * unsealed.any())
    length = layers.max(initial=bands.sum(axis=1).max())
    of_bands = (bands @ (1 / np.maximum(np.abs(middles), 1))).max()
    return float(length), float((layers / np.maximum(depth[:-1], 1)).max(initial=of_bands))


def _stops(offsets: Real, contacts: Real) -> Real:
    """Along a side of the box, with a short step just past each contact."""
    return np.union1d(offsets, [contacts, 1.01 * contacts]) if len(contacts) else offsets
