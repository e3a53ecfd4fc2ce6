"""The two recipes: Adam, as published, and Gauss-Newton."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from solver.methods.neural.batch import Batch
from solver.methods.neural.gauss_newton import GaussNewton
from solver.methods.neural.network import Architecture, Tape, backward

DRAWN = 3  # residuals that are measured for each one that a step of Gauss-Newton fits
_COLUMNS = 2.2  # of the Jacobian for each of its rows
_SUBSPACE_STEPS = 4  # for which its subspaces are kept


@dataclass(eq=False)
class Optimiser(ABC):
    """A step is `measure` and then `update`, which changes the weights in place."""

    architecture: Architecture
    weights: Tensor  # one row for each network
    memory: dict[str, Tensor]  # all that a later run needs to go on from here
    rng: np.random.Generator
    checkpoint: Callable[[], None]

    def residuals(self, batch: Batch, tapes: list[Tape] | None = None) -> Tensor:
        return batch.residuals(self.architecture, self.weights, self.checkpoint, tapes)

    def measure(self, batch: Batch) -> Tensor:
        return self.residuals(batch)

    @abstractmethod
    def update(self, batch: Batch, residuals: Tensor) -> None: ...

    def _remembered(self, name: str, like: Tensor) -> Tensor:
        if name not in self.memory:
            self.memory[name] = torch.zeros_like(like)
        return self.memory[name]


class Adam(Optimiser):
    """With the paper's settings."""

    def measure(self, batch: Batch) -> Tensor:
        self._tapes: list[Tape] = []
        return self.residuals(batch, self._tapes)

    def gradient(self, batch: Batch, residuals: Tensor) -> Tensor:
        """Of the loss on the batch that was last measured."""
        gradient = torch.zeros_like(self.weights)
        for block, tape in zip(batch.blocks, self._tapes, strict=True):
            factors = block.coefficients[0] * (2 * residuals[block.rows[0], None])
            matrices = self.architecture.matrices(self.weights[block.network])
            layers = backward(matrices, tape, factors)
            gradient[block.network] += torch.cat([layer.total().flatten() for layer in layers])
        return gradient

    def update(self, batch: Batch, residuals: Tensor) -> None:
        adam(
            [self.weights],
            [self.gradient(batch, residuals)],
            [self._remembered("mean", self.weights)],
            [self._remembered("mean square", self.weights)],
            [],
            [self._remembered("adam steps", self.weights[0, 0])],
            foreach=False,
            amsgrad=False,
            lr=1e-3,
            beta1=0.9,
            beta2=0.999,
            eps=1e-8,
            weight_decay=0,
            maximize=False,
        )


class WorstFirst(Optimiser):
    """Gauss-Newton on a share of each batch, in which the large residuals come first."""

    @cached_property
    def _solver(self) -> GaussNewton:
        return GaussNewton(self.architecture, self.checkpoint, precision=torch.float64)

    def update(self, batch: Batch, residuals: Tensor) -> None:
        steps = int(self._remembered("steps", residuals[0]).add_(1))
        if steps % _SUBSPACE_STEPS == 0:
            self._solver.subspaces.clear()
        # Ever shorter steps with an ever longer memory average over more batches.
        calm = 1 + min(steps, 500) / 50
        direction = self._remembered("direction", self.weights).mul_(1 - 0.3 / calm)
        batch, hidden = self._worst(batch, residuals), max(self.architecture.layers - 1, 1)
        self._solver.rank = math.ceil(math.sqrt(_COLUMNS * len(batch.target) / hidden))
        damping = np.full(len(self.weights), self._damping(residuals))
        self._solver.correct(self.weights, direction, batch, damping)
        self.weights -= direction / direction.norm().clamp(min=2 * calm)

    def _worst(self, batch: Batch, residuals: Tensor) -> Batch:
        """A random share of the residuals that favours the large: they lie in a few small spots."""
        square = residuals.double().square().cpu().numpy() + 1e-30
        chance = square / square.mean() + 0.5
        chance /= chance.sum()
        count = len(chance) // DRAWN
        kept = np.sort(self.rng.choice(len(chance), count, replace=False, p=chance))
        # The power -1/2 would undo the bias of the choice; some of it is worth keeping.
        return batch.only(kept, np.minimum(count * chance[kept], 1) ** -0.35)

    def _damping(self, residuals: Tensor) -> float:
        """It follows the loss down, so that steps stay where the network is nearly linear."""
        loss = residuals.square().sum().clamp(1e-20, 1)
        self.memory["loss"] = self.memory.get("loss", loss) ** 0.75 * loss**0.25
        return 0.1 * float(self.memory["loss"])
