"""Steps of damped Gauss-Newton on batches from the pool."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Mask
from solver.methods.network.loss import Loss
from solver.methods.neural.gauss_newton import GaussNewton
from solver.methods.neural.network import Architecture

_DAMPING = 0.3  # times a network's loss, so that its steps stay where it is nearly linear
_SHARED_LOSS = 0.3  # of the mean loss of a network, which counts toward the damping of each
_MOMENTUM = 0.9
_LONGEST_STEP = 1.5  # in one network's weights
_FEWEST = 1.0
_ADAPT = 1.0
_AVG = 0


class Descent:
    """The weights on their way down one loss. `losses` and `squares` are always theirs."""

    def __init__(
        self,
        loss: Loss,
        architecture: Architecture,
        weights: Tensor,
        batch: int,
        rng: np.random.Generator,
        checkpoint: Callable[[], None],
    ) -> None:
        self.loss, self.weights = loss, weights.to(loss.batch.target, copy=True)
        self.points = np.zeros(0, complex)  # of the last batch
        self._architecture, self._batch, self._rng = architecture, batch, rng
        self._checkpoint, self._direction = checkpoint, torch.zeros_like(self.weights)
        self._optimiser = GaussNewton(architecture, checkpoint)
        self._caution = 1.0
        self._measure()

    def advance(self, steps: int, moving: Mask | bool = True) -> None:
        """Take some steps with all of the networks, or with those that are `moving`."""
        own = self.loss.by_network(self.squares) * moving
        counts = self._batch * ((own / own.max()) ** 0.25).clip(_FEWEST) * moving
        chances = self.loss.chances(self.squares, counts)
        damping = self._caution * _DAMPING * (own + _SHARED_LOSS * own.mean() + 1e-14)
        damping = np.where(moving, damping, np.inf)
        before = self.losses["total"]
        for _ in range(steps):
            batch, self.points = self.loss.draw(chances, self._rng)
            self._direction *= _MOMENTUM
            self._optimiser.correct(self.weights, self._direction, batch, damping)
            self._direction /= (self._direction.norm(dim=1).max() / _LONGEST_STEP).clamp(min=1)
            self.weights -= self._direction
        self._measure()
        self._caution = np.clip(
            self._caution * (_ADAPT if self.losses["total"] > before else _ADAPT**-0.5), 0.3, 100
        )

    def _measure(self) -> None:
        residuals = self.loss.batch.residuals(self._architecture, self.weights, self._checkpoint)
        self.squares, self.losses = self.loss.squares(residuals), self.loss.batch.losses(residuals)
