"""The output layers, by linear least squares on the whole pool.

Steps on batches leave noise in the weights. The residuals are linear in the output layers, so one
small solve takes out all of the noise that those layers can.
"""

import numpy as np
import torch
from scipy import sparse
from scipy.sparse.linalg import splu
from torch import Tensor

from solver.arrays import Real
from solver.budget import Check
from solver.methods.neural.batch import CACHED, Batch, Block
from solver.methods.neural.network import Architecture, last_hidden

_MARGIN = 3e-6  # of the diagonal, which is added to outweigh rounding


def fit_output_layers(
    architecture: Architecture, weights: Tensor, batch: Batch, damping: Real, check: Check
) -> Tensor:
    """Change the weights in place, and give the new residuals. Each network has a block."""
    size = architecture.outputs * (architecture.width + 1)
    designs = [_design(architecture, weights, block, check) for block in batch.blocks]
    rows = [torch.as_tensor(block.rows.T.ravel(), device=weights.device) for block in batch.blocks]

    def residuals() -> Tensor:
        total = -batch.target
        for own, design, layer in zip(rows, designs, weights[:, -size:], strict=True):
            total.index_add_(0, own, design @ layer)
        return total

    before, normal = residuals(), _normal_matrix(batch, designs, check)
    gradient = torch.cat([before[own] @ design for own, design in zip(rows, designs, strict=True)])
    normal += sparse.diags_array(_MARGIN * normal.diagonal() + damping.repeat(size))
    if np.isfinite(normal.data).all():
        factors = splu(normal, "MMD_AT_PLUS_A", 0, options={"SymmetricMode": True})
        change = factors.solve(gradient.cpu().double().numpy()).reshape(-1, size)
        weights[:, -size:] -= torch.from_numpy(change).to(weights)
    return residuals()


def _design(architecture: Architecture, weights: Tensor, block: Block, check: Check) -> Tensor:
    """The derivatives of a block's residuals, point by point, by its output layer."""
    matrices, parts = architecture.matrices(weights[block.network]), []
    pairs = block.inputs.split(CACHED, dim=1), block.coefficients.split(CACHED, dim=2)
    for inputs, coefficients in zip(*pairs, strict=True):
        check()
        hidden = torch.nn.functional.pad(last_hidden(matrices, inputs), (0, 1))
        hidden[0, :, -1] = 1
        parts.append(coefficients.permute(2, 0, 3, 1).flatten(1, 2) @ hidden.transpose(0, 1))
    return torch.cat(parts).view(-1, matrices[-1].numel())


def _normal_matrix(batch: Batch, designs: list[Tensor], check: Check) -> sparse.csc_array:
    """It has a block for each network, and two for each pair that share a residual."""
    blocks: dict[tuple[int, int], Tensor] = {}
    earlier, place = np.full(len(batch.term), -1), np.zeros(len(batch.term), int)
    for k, (block, design) in enumerate(zip(batch.blocks, designs, strict=True)):
        check()
        rows = block.rows.T.ravel()
        blocks[k, k], met = design.T @ design, np.flatnonzero(earlier[rows] >= 0)
        for other in np.unique(earlier[rows[met]]):
            shared = met[earlier[rows[met]] == other]
            blocks[k, other] = design[shared].T @ designs[other][place[rows[shared]]]
            blocks[other, k] = blocks[k, other].T
        earlier[rows], place[rows] = k, np.arange(len(rows))
    pairs = sorted(blocks)
    row, column = np.transpose(pairs)
    values = torch.stack([blocks[pair] for pair in pairs]).cpu().double().numpy()
    starts = np.searchsorted(row, np.arange(len(designs) + 1))
    return sparse.bsr_array((values, column, starts)).tocsc()
