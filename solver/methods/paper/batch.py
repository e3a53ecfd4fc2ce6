"""The residuals at one set of points, laid out for the networks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Index, Real
from solver.methods.paper.loss import FAR_FIELD, TERMS, Residuals
from solver.methods.paper.network import Architecture, Tape, forward, input_jet

_FAR_WEIGHT = 0.5  # of a residual beyond the window
_CACHED = 1024  # probes whose jets fit in the cache


@dataclass(frozen=True, eq=False)
class Block:
    """The probes that one region's network answers."""

    region: int
    inputs: Tensor  # (4, probes, 2)
    coefficients: Tensor  # (4, probes)
    rows: Tensor  # the residual to which each probe adds


@dataclass(frozen=True, eq=False)
class Batch:
    """Residuals are weighted so that the sum of their squares is the loss."""

    blocks: list[Block]
    target: Tensor
    term: Index  # of each residual, in TERMS

    def residuals(
        self,
        architecture: Architecture,
        weights: Tensor,
        checkpoint: Callable[[], object] = bool,
        tapes: list[Tape] | None = None,
    ) -> Tensor:
        """`tapes` receives one tape for each block."""
        total = -self.target
        for block in self.blocks:
            matrices, jets = architecture.matrices(weights[block.region]), []
            if tapes is not None:
                tapes.append([])
            for inputs in [block.inputs] if tapes else block.inputs.split(_CACHED, dim=1):
                checkpoint()
                jets.append(forward(matrices, inputs, tapes[-1] if tapes else None))
            total.index_add_(0, block.rows, (torch.hstack(jets) * block.coefficients).sum(0))
        return total

    def losses(self, residuals: Tensor) -> dict[str, float]:
        sums = np.bincount(self.term, residuals.square().cpu().numpy())
        return {TERMS[i]: float(sums[i]) for i in np.unique(self.term)}

    def only(self, kept: Index, factors: Real) -> "Batch":
        """Some of the residuals, each multiplied by a factor."""
        factor = torch.from_numpy(factors).to(self.target)
        chosen = torch.from_numpy(kept).to(factor.device)
        place = chosen.new_full(self.target.shape, -1)
        place[chosen] = torch.arange(len(kept), device=factor.device)
        blocks = []
        for block in self.blocks:
            part = (place[block.rows] >= 0).nonzero()[:, 0]
            if len(part):
                rows = place[block.rows[part]]
                coefficients = block.coefficients[:, part] * factor[rows]
                blocks.append(Block(block.region, block.inputs[:, part], coefficients, rows))
        return Batch(blocks, self.target[chosen] * factor, self.term[kept])


def batches(
    window: Iterable[Residuals], beyond: Iterable[Residuals], like: Tensor
) -> Iterator[Batch]:
    """One batch for each row of the points, with the type and device of `like`."""
    named = [(each, each.term) for each in window] + [(each, FAR_FIELD) for each in beyond]
    probes, coefficients, rows, targets = [], [], [], []
    terms: list[int] = []
    for each, term in named:
        count = each.target.shape[1]
        weight = max(count, 1) ** -0.5 * (_FAR_WEIGHT if term == FAR_FIELD else 1)
        for side in each.sides:
            probes.append(side)
            coefficients.append(weight * side.coefficients)
            rows.append(len(terms) + np.arange(count))
        targets.append(weight * each.target)
        terms += [TERMS.index(term)] * count
    jet = input_jet(np.hstack([p.r for p in probes]), np.hstack([p.theta for p in probes]))
    inputs = torch.from_numpy(jet).to(like)
    factors = torch.from_numpy(np.concatenate(coefficients, axis=2)).to(like)
    row = torch.from_numpy(np.concatenate(rows)).to(like.device)
    target, term_of_row = torch.from_numpy(np.hstack(targets)).to(like), np.array(terms)
    for i, regions in enumerate(np.hstack([p.region for p in probes])):
        blocks = []
        for region in np.unique(regions):
            part = torch.from_numpy(np.flatnonzero(regions == region)).to(like.device)
            blocks.append(Block(int(region), inputs[:, i, part], factors[:, i, part], row[part]))
        yield Batch(blocks, target[i], term_of_row)
