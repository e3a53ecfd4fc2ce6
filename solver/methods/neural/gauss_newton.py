"""Damped Gauss-Newton with momentum, solved in the space of the residuals.

With the residuals f, their Jacobian J, the damping D of each weight, and p the last direction
times a momentum, the new direction is the one nearest to p that fits this batch:

    p + inv(D) J' inv(I + J inv(D) J') (f - J p)

This step is known as SPRING (doi:10.1016/j.jcp.2024.113351).

In a wide network J J' would take most of the time. But the inputs of a layer, and its adjoints,
are smooth functions of two coordinates, so each lie close to a small subspace. With a `rank`, J is
formed only for the changes of the layer's matrix that lead from the one subspace to the other.
"""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Index, Real
from solver.budget import Check, never_stop
from solver.methods.neural import elimination
from solver.methods.neural.batch import Batch, Block
from solver.methods.neural.network import Architecture, Sensitivity, Tape, backward


@dataclass(eq=False)
class GaussNewton:
    architecture: Architecture
    check: Check = never_stop
    rank: int | None = None
    precision: torch.dtype = torch.float32  # of the Cholesky factors
    # For each network and layer, the bases of the adjoints and of the inputs. Clear it to renew.
    subspaces: dict[tuple[int, int], tuple[Tensor, Tensor]] = field(default_factory=dict)

    def correct(self, weights: Tensor, direction: Tensor, batch: Batch, damping: Real) -> None:
        """Turn p into the new direction, in place. It is to be subtracted from the weights.

        The batch has one equation at each point. `damping` has a number for each network, and an
        infinite one holds that network still.
        """
        tapes: list[Tape] = []
        misfit = batch.residuals(self.architecture, weights, self.check, tapes)
        scales, moved, jacobians = (damping**-0.5).tolist(), [], []
        for block, tape in zip(batch.blocks, tapes, strict=True):
            if scale := scales[block.network]:
                matrices = self.architecture.matrices(weights[block.network])
                layers = backward(matrices, tape, scale * block.coefficients[0])
                rows, jacobian, along = self._jacobian(block, layers, direction[block.network])
                misfit[rows] -= along / scale
                moved.append(block.network)
                jacobians.append((rows, jacobian))
        answer = elimination.solve(jacobians, misfit.to(self.precision), self.check).to(misfit)
        for network, (rows, jacobian) in zip(moved, jacobians, strict=True):
            change = self._expanded(network, answer[rows] @ jacobian)
            direction[network].add_(change, alpha=scales[network])

    def _jacobian(
        self, block: Block, layers: list[Sensitivity], direction: Tensor
    ) -> tuple[Index, Tensor, Tensor]:
        """The residuals that depend on a network, their rows of J, and those of J p."""
        columns = []
        for k, layer in enumerate(layers):
            self.check()
            inputs, adjoint = layer.with_bias(), layer.adjoint
            if self.rank:
                if (block.network, k) not in self.subspaces:
                    self.subspaces[block.network, k] = (
                        _principal(adjoint, inputs, self.rank),
                        _principal(inputs, adjoint, self.rank),
                    )
                left, right = self.subspaces[block.network, k]
                adjoint, inputs = adjoint @ left, inputs @ right
            columns.append((adjoint.permute(1, 2, 0) @ inputs.transpose(0, 1)).flatten(1))
        jacobian = torch.cat(columns, dim=1)
        if self.rank:
            changes = self.architecture.matrices(direction)
            along = torch.stack([*map(Sensitivity.along, layers, changes)]).sum(0)
        else:
            along = jacobian @ direction
        return _summed(block.rows[0], jacobian, along)

    def _expanded(self, network: int, reduced: Tensor) -> Tensor:
        """A row of weights from its coordinates in the subspaces."""
        if not self.rank:
            return reduced
        bases = [self.subspaces[network, k] for k in range(self.architecture.layers + 1)]
        parts = reduced.split([left.shape[1] * right.shape[1] for left, right in bases])
        return torch.cat(
            [
                (left @ part.view(left.shape[1], -1) @ right.T).flatten()
                for (left, right), part in zip(bases, parts, strict=True)
            ]
        )


def _summed(rows: Index, jacobian: Tensor, along: Tensor) -> tuple[Index, Tensor, Tensor]:
    """Add up the points that enter the same residual, as the two sides of a fault do."""
    distinct, place = np.unique(rows, return_inverse=True)
    if len(distinct) == len(rows):
        return rows, jacobian, along
    index = torch.as_tensor(place, device=along.device)
    jacobian, along = (
        each.new_zeros(len(distinct), *each.shape[1:]).index_add_(0, index, each)
        for each in (jacobian, along)
    )
    return distinct, jacobian, along


def _principal(vectors: Tensor, partners: Tensor, rank: int) -> Tensor:
    """The directions that carry most of the products of the vectors with their partners."""
    if vectors.shape[2] <= rank or partners.shape[2] <= 3:  # the first and last layers stay whole
        return torch.eye(vectors.shape[2]).to(vectors)
    weighted = (vectors * partners.norm(dim=2, keepdim=True)).flatten(0, 1)
    return torch.linalg.eigh((weighted.T @ weighted).double())[1][:, -rank:].to(vectors)
