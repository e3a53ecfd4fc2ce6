"""The change of Coulomb failure stress on a receiver: a plane that has the section's strike.

    coulomb = shear + friction * normal

`shear` is the change of shear stress in the direction of the rake, and `normal` that of the normal
stress, with tension positive. So a positive change brings the plane nearer to failure, and
unclamping is positive. The friction is the effective one, which allows for pore pressure.

Source: King, Stein and Lin (1994), Static stress changes and the triggering of earthquakes.

A stress is (xz, yz) or, with dip-slip, (xz, yz, xx, yy, xy). The command line's help reads this
module, so it must not import NumPy.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

from solver.errors import InputError
from solver.physics import plane_strain

FRICTION = 0.4
_BOUNDS = {"dip": (0, 180), "rake": (-360, 360), "friction": (0, 2)}


class Traction(NamedTuple):
    """The change of stress on a plane."""

    right_lateral: Any  # the shear that drives right-lateral slip
    reverse: Any  # and that which drives reverse slip
    normal: Any  # tension is positive

    def shear(self, rake: float) -> Any:
        """In the direction of a rake, in degrees."""
        angle = math.radians(rake)
        return math.sin(angle) * self.reverse - math.cos(angle) * self.right_lateral

    def coulomb(self, rake: float, friction: float = FRICTION) -> Any:
        return self.shear(rake) + friction * self.normal


@dataclass(frozen=True)
class Receiver:
    """A dip under 90 degrees is toward +x, and one over 90 toward -x.

    The rake is Aki and Richards's: 0 left-lateral, 90 reverse, 180 right-lateral, -90 normal.
    """

    dip: float
    rake: float
    friction: float = FRICTION

    def __post_init__(self) -> None:
        for key in _BOUNDS:
            check(key, getattr(self, key))

    def traction(self, stress: Any) -> Traction:
        """The hanging wall is above the plane, or on the +x side of a vertical one."""
        cos, sin = math.cos(math.radians(self.dip)), math.sin(math.radians(self.dip))
        right_lateral = stress[0] * sin + stress[1] * cos
        if len(stress) == 2:
            return Traction(right_lateral, 0.0, 0.0)
        x, y = plane_strain.traction(stress[2:], (sin, cos))
        up_dip = y * sin - x * cos
        return Traction(right_lateral, up_dip if self.dip <= 90 else -up_dip, x * sin + y * cos)

    def coulomb(self, stress: Any) -> Any:
        return self.traction(stress).coulomb(self.rake, self.friction)

    @property
    def in_words(self) -> str:
        """Such as "reverse slip on planes that dip 30° toward +x"."""
        rake = math.radians(self.rake)
        senses = [
            words[share < 0]
            for share, words in (
                (math.cos(rake), ("left-lateral", "right-lateral")),
                (math.sin(rake), ("reverse", "normal")),
            )
            if abs(share) > 1e-9
        ]
        planes = f"planes that dip {min(self.dip, 180 - self.dip):g}° toward {'+−'[self.dip > 90]}x"
        return f"{' '.join(senses)} slip on {'vertical planes' if self.dip == 90 else planes}"


def check(key: str, value: float) -> None:
    """Raises InputError for a dip, a rake or a friction that no receiver has."""
    low, high = _BOUNDS[key]
    if not low <= value <= high:
        hint = " A dip toward -x is 180 less its angle." if key == "dip" else ""
        raise InputError(f"the {key} must be from {low} to {high}, not {value:g}.{hint}")
