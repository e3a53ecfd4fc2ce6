"""The motion at any time, as a weighted sum of elastic fields."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from solver.arrays import Complex, Real
from solver.geometry import Section
from solver.methods.contract import Field, Motion
from solver.physics.slip_history import SlipHistory
from solver.time.inversion import Inversion

# The total displacement, its change since just after time 0, or its rate. With slip rates, the
# total is already a velocity.
Kind = Literal["total", "change", "velocity"]


class Term(NamedTuple):
    section: Section  # with the moduli at the term's s, and with only its own faults slipping
    field: Field


@dataclass(frozen=True, eq=False)
class Group:
    """The faults that share one history, or with None all that slip steadily in the long run."""

    history: SlipHistory | None
    terms: Sequence[Term]  # the elastic one, then one for each of the inversion's variables
    inversion: Inversion | None  # None if only the first term is needed

    def weights(self, time: float, kind: Kind = "total") -> Real:
        if self.history is None:
            return np.ones(1)
        factors = self.history.velocity_factors if kind == "velocity" else self.history.factors
        elastic, modes = factors(self.inversion.rates if self.inversion else np.zeros(0), time)
        weights = self.inversion.weights(modes) if self.inversion else modes
        return np.append(elastic - weights.sum(), weights)


@dataclass(frozen=True, eq=False)
class TimeField(Field):
    """It evaluates at time 0. A Solution weights its terms for any other time."""

    section: Section  # with the elastic moduli, and the same polylines as the terms
    groups: Sequence[Group]
    horizon: float  # the latest time that it answers for, in years

    @cached_property
    def terms(self) -> list[Term]:
        return [term for group in self.groups for term in group.terms]

    def weights(self, time: float, kind: Kind = "total") -> Real:
        """One for each term."""
        if kind == "change":
            return self.weights(time) - self.weights(0)
        return np.concatenate([group.weights(time, kind) for group in self.groups])

    def evaluate(self, z: Complex) -> Motion:
        weights = self.weights(0)
        parts = zip(*(term.field.evaluate(z) for term in self.terms), strict=True)
        return Motion(*(np.tensordot(weights, part, 1) for part in parts))

    def residual(self, z: Complex) -> Real:
        return self.terms[0].field.residual(z)

    def cells(self) -> Complex:
        return self.terms[0].field.cells()

    def collocation_points(self) -> Complex:
        return self.terms[0].field.collocation_points()
