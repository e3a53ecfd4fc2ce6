"""Damped Gauss-Newton, solved in the space of the residuals, which are fewer than the weights.

With the residuals f, their Jacobian J, and p the last direction times a momentum, the new
direction is p + J' (J J' + damping)^-1 (f - J p): the one nearest to p that fits this batch.

J J' would take most of the time. But the inputs of a layer, and its adjoints, are smooth functions
of two coordinates, so each lie close to a small subspace. J is formed only for the changes of the
layer's matrix that lead from the one subspace to the other.
"""

import math
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from solver.methods.paper.batch import Batch, Block
from solver.methods.paper.network import Sensitivity, Tape, backward
from solver.methods.paper.optimisers import Optimiser

DRAWN = 3  # residuals that are measured for each one that a step fits
_COLUMNS = 2.2  # of J for each of its rows
_SUBSPACE_STEPS = 4  # for which the subspaces are kept
_STRIP = 128  # rows of J J' that are formed at a time


@dataclass(eq=False)
class GaussNewton(Optimiser):
    _subspaces: dict[tuple[int, int], tuple[Tensor, Tensor]] = field(default_factory=dict)

    def update(self, batch: Batch, residuals: Tensor) -> None:
        steps = int(self._remembered("steps", residuals[0]).add_(1))
        if steps % _SUBSPACE_STEPS == 0:
            self._subspaces.clear()
        # Ever shorter steps with an ever longer memory average over more batches.
        calm = 1 + min(steps, 500) / 50
        direction = self._remembered("direction", self.weights).mul_(1 - 0.3 / calm)
        self.correct(direction, self._worst(batch, residuals), self._damping(residuals))
        self.weights -= direction / direction.norm().clamp(min=2 * calm)

    def correct(self, direction: Tensor, batch: Batch, damping: float) -> None:
        """Add J' (J J' + damping)^-1 (f - J direction) to the direction."""
        tapes: list[Tape] = []
        misfit = self.residuals(batch, tapes)
        gram, jacobians = misfit.new_zeros(len(misfit), len(misfit)), []
        rank = math.ceil(math.sqrt(_COLUMNS * len(misfit) / max(self.architecture.layers - 1, 1)))
        for block, tape in zip(batch.blocks, tapes, strict=True):
            layers = backward(self._matrices(self.weights, block), tape, block.coefficients)
            for layer, change in zip(layers, self._matrices(direction, block), strict=True):
                misfit.index_add_(0, block.rows, layer.along(change), alpha=-1)
            jacobians.append(self._jacobian(block, layers, rank))
            self._add_lower_product(gram, *jacobians[-1])

        answer = self._solve(gram, misfit, damping)
        for block, (rows, jacobian) in zip(batch.blocks, jacobians, strict=True):
            reduced = answer[rows] @ jacobian
            for k, change in enumerate(self._matrices(direction, block)):
                outputs, inputs = self._subspaces[block.region, k]
                size = outputs.shape[1] * inputs.shape[1]
                change += outputs @ reduced[:size].view(-1, inputs.shape[1]) @ inputs.T
                reduced = reduced[size:]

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

    def _jacobian(
        self, block: Block, layers: list[Sensitivity], rank: int
    ) -> tuple[Tensor, Tensor]:
        """The residuals that depend on a network, and their rows of J."""
        columns = []
        for k, layer in enumerate(layers):
            self.checkpoint()
            inputs, adjoint = layer.with_bias(), layer.adjoint
            if (block.region, k) not in self._subspaces:
                self._subspaces[block.region, k] = (
                    _principal(adjoint, inputs, rank),
                    _principal(inputs, adjoint, rank),
                )
            left, right = self._subspaces[block.region, k]
            product = (adjoint @ left).permute(1, 2, 0) @ (inputs @ right).transpose(0, 1)
            columns.append(product.flatten(1))
        by_probe = torch.cat(columns, dim=1)
        rows, place = block.rows.unique(return_inverse=True)
        return rows, by_probe.new_zeros(len(rows), by_probe.shape[1]).index_add_(0, place, by_probe)

    def _add_lower_product(self, gram: Tensor, rows: Tensor, jacobian: Tensor) -> None:
        """Add J J' on and under the diagonal, which is all that the Cholesky factor reads."""
        for first in range(0, len(rows), _STRIP):
            self.checkpoint()
            last = first + _STRIP
            strip = jacobian[first:last] @ jacobian[:last].T
            if len(rows) == len(gram):
                gram[first:last, :last] += strip
            else:
                gram[rows[first:last, None], rows[:last]] += strip

    def _solve(self, gram: Tensor, misfit: Tensor, damping: float) -> Tensor:
        """The diagonal is also raised by enough to outweigh the rounding in J J'."""
        gram = gram.double()
        gram.diagonal().add_(damping)
        for margin in (3e-6, 3e-5, 1e-3, 1):
            self.checkpoint()
            gram.diagonal().mul_(1 + margin)
            factor, failed = torch.linalg.cholesky_ex(gram)
            if not failed:
                break
        half = torch.linalg.solve_triangular(factor, misfit.double()[:, None], upper=False)
        return torch.linalg.solve_triangular(factor.T, half, upper=True)[:, 0].to(misfit)


def _principal(vectors: Tensor, partners: Tensor, rank: int) -> Tensor:
    """The directions that carry most of the products of the vectors with their partners."""
    if vectors.shape[2] <= rank or partners.shape[2] <= 3:  # the first and last layers stay whole
        return torch.eye(vectors.shape[2]).to(vectors)
    weighted = (vectors * partners.norm(dim=2, keepdim=True)).flatten(0, 1)
    return torch.linalg.eigh((weighted.T @ weighted).double())[1][:, -rank:].to(vectors)
