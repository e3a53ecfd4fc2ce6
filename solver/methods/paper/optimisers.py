"""What the two recipes have in common, and the published one."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.optim.adam import adam

from solver.methods.paper.batch import Batch, Block
from solver.methods.paper.network import Architecture, Tape, backward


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

    def _matrices(self, rows: Tensor, block: Block) -> list[Tensor]:
        return self.architecture.matrices(rows[block.region])


class Adam(Optimiser):
    """With the paper's settings."""

    def measure(self, batch: Batch) -> Tensor:
        self._tapes: list[Tape] = []
        return self.residuals(batch, self._tapes)

    def gradient(self, batch: Batch, residuals: Tensor) -> Tensor:
        """Of the loss on the batch that was last measured."""
        gradient = torch.zeros_like(self.weights)
        for block, tape in zip(batch.blocks, self._tapes, strict=True):
            factors = block.coefficients * (2 * residuals[block.rows])
            layers = backward(self._matrices(self.weights, block), tape, factors)
            gradient[block.region] += torch.cat([layer.total().flatten() for layer in layers])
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
