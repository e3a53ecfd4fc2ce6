"""Oblique slip as one amount and a rake.

The rake is that of Aki and Richards, in degrees: 0 is left-lateral, 90 reverse, 180 right-lateral
and -90 normal. So slip = -amount cos(rake), and dip_slip = amount sin(rake).
"""

import numpy as np

from solver.editing import slip
from solver.editing.placement import dip_of
from solver.editing.slip import Slip
from solver.geometry.curves import Relief
from solver.model import Fault
from solver.model.schema import SLIPS
from solver.physics.coulomb import Receiver

_DIGITS = 9  # fewer than the components are stored with, so that what was typed comes back


def with_rake(fault: Fault, amount: Slip, rake: float) -> Fault:
    shares = zip(SLIPS, _shares(rake), strict=True)
    return fault.replace(**{k: slip.scaled(amount, share) if share else 0.0 for k, share in shares})


def amount_and_rake(fault: Fault, relief: Relief) -> tuple[Slip, float]:
    """The rake of the two peaks, and the amount that has the shape of the larger component."""
    strike, dip = (slip.peak(fault, relief, key) for key in SLIPS)
    if not (strike or dip):  # a formula with an error in it has no peak, and must not be lost
        return (fault.dip_slip, 90.0) if fault.dip_slip != 0 else (fault.slip, 180.0)
    key, peak = ("dip_slip", dip) if abs(dip) > abs(strike) else ("slip", strike)
    amount = slip.scaled(getattr(fault, key), float(np.hypot(strike, dip)) / peak, _DIGITS)
    return amount, round(float(np.degrees(np.arctan2(dip + 0.0, -strike))), 6)


def receiver_like(fault: Fault, relief: Relief) -> Receiver:
    """Planes with the dip of a fault's chord and with its rake, to a tenth of a degree."""
    dip, rake = dip_of(fault), amount_and_rake(fault, relief)[1]
    # Rounding to the vertical must not change which side is the hanging wall.
    return Receiver(max(round(dip, 1), 90.1) if dip > 90 else round(dip, 1), round(rake, 1))


def has_one_rake(fault: Fault, relief: Relief) -> bool:
    """Whether the two components have one shape, so that an amount and a rake say it all."""
    if 0 in (fault.slip, fault.dip_slip) or not fault.points:
        return True
    t = np.linspace(0, 1, 101)
    both = np.array([slip.along(fault, relief, t, key)[2] for key in SLIPS])
    both[~np.isfinite(both)] = 0
    larger, smaller = np.linalg.svd(both, compute_uv=False)
    return bool(both.any(axis=1).all() and smaller <= 1e-9 * larger)


def pure_near(rake: float, key: str) -> float:
    """The rake at which all slip is one component. It keeps its sign, or else takes the other's."""
    shares = dict(zip(SLIPS, _shares(rake), strict=True))
    positive = (shares[key] or sum(shares.values())) > 0
    return {"slip": (0.0, 180.0), "dip_slip": (-90.0, 90.0)}[key][positive]


def oblique_near(rake: float) -> float:
    """The rake at which both components are equal in size, with the signs of `pure_near`."""
    strike, dip = (pure_near(rake, key) for key in SLIPS)
    return float(np.copysign((strike + 90) / 2, dip))


def _shares(rake: float) -> tuple[float, float]:
    angle = np.radians(rake)
    return round(-float(np.cos(angle)), 15), round(float(np.sin(angle)), 15)
