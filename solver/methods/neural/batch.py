"""Residuals that are linear in the jets of some networks, laid out network by network."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Index, Real
from solver.budget import Check, never_stop
from solver.methods.neural.network import Architecture, Tape, forward

CACHED = 1024  # points whose jets fit in the cache


@dataclass(frozen=True, eq=False)
class Block:
    """The points at which one network is read. Each adds to one or more equations."""

    network: int
    inputs: Tensor  # (components, points, inputs)
    coefficients: Tensor  # (equations, components, points, outputs)
    rows: Index  # (equations, points): the residual to which each adds

    def add(self, total: Tensor, jet: Tensor) -> None:
        """Add this network's part to the residuals, given the jet of its outputs."""
        parts = (jet * self.coefficients).sum(1) @ jet.new_ones(jet.shape[2])
        total.index_add_(0, torch.as_tensor(self.rows.ravel(), device=jet.device), parts.flatten())


@dataclass(frozen=True, eq=False)
class Batch:
    """Residuals are weighted so that the sum of their squares is the loss."""

    blocks: list[Block]
    target: Tensor
    term: Index  # of each residual, in `names`
    names: tuple[str, ...]

    def residuals(
        self,
        architecture: Architecture,
        weights: Tensor,
        check: Check = never_stop,
        tapes: list[Tape] | None = None,
    ) -> Tensor:
        """`tapes` receives one tape for each block."""
        total = -self.target
        for block in self.blocks:
            matrices, jets = architecture.matrices(weights[block.network]), []
            if tapes is not None:
                tapes.append([])
            for inputs in [block.inputs] if tapes else block.inputs.split(CACHED, dim=1):
                check()
                jets.append(forward(matrices, inputs, tapes[-1] if tapes else None))
            block.add(total, torch.hstack(jets))
        return total

    def losses(self, residuals: Tensor) -> dict[str, float]:
        """Each term that the batch has, and their total."""
        sums = np.bincount(self.term, residuals.square().cpu().numpy())
        terms = {self.names[i]: float(sums[i]) for i in np.flatnonzero(np.bincount(self.term))}
        return terms | {"total": float(sums.sum())}

    def only(self, kept: Index, factors: Real) -> "Batch":
        """Some of the residuals, each multiplied by a factor, with one equation at each point."""
        factor = torch.from_numpy(factors).to(self.target)
        place = np.full(len(self.term), -1)
        place[kept] = np.arange(len(kept))
        blocks = []
        for block in self.blocks:
            equation, point = np.nonzero(place[block.rows] >= 0)
            if len(point):
                rows = place[block.rows[equation, point]]
                coefficients = block.coefficients[equation, :, point] * factor[rows, None, None]
                inputs = block.inputs[:, point]
                blocks.append(
                    Block(block.network, inputs, coefficients.transpose(0, 1)[None], rows[None])
                )
        return replace(self, blocks=blocks, target=self.target[kept] * factor, term=self.term[kept])
