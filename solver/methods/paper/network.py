"""The tanh network u(r, theta), with its derivatives written out.

The jet (see `loss`) is carried forward through the layers beside the value, which costs a
fraction of nested automatic differentiation. One pass back then gives the derivative of every
residual with respect to the weights.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Real

_PLAIN = 7.5  # no point of the window is farther from the tip than about this
_SQUEEZE = 4.0  # the length over which the first input then levels off

Tape = list[tuple[Tensor, Tensor, Tensor, Tensor]]  # what each hidden layer leaves for `backward`


def input_jet(r: Real, theta: Real) -> Real:
    """The jet of the network's two inputs, with shape (4, ..., 2).

    In the window the first input is r itself. Farther out it levels off as 1 / r does, so that
    the network reaches infinity and stays bounded there.
    """
    past = np.maximum(r - _PLAIN, 0) / _SQUEEZE
    rate = r / (1 + past**2)
    jet = np.zeros((4, *r.shape, 2))
    jet[0, ..., 0] = np.minimum(r, _PLAIN) + _SQUEEZE * np.arctan(past)
    jet[0, ..., 1] = theta
    jet[1, ..., 0] = rate
    jet[2, ..., 1] = 1
    jet[3, ..., 0] = rate - 2 * past * rate**2 / _SQUEEZE
    return jet


@dataclass(frozen=True)
class Architecture:
    """A network's weights are one flat row: each layer's matrix, with its bias as a last column."""

    layers: int
    width: int

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        return [(out, into + 1) for into, out in pairwise([2, *[self.width] * self.layers, 1])]

    def matrices(self, weights: Tensor) -> list[Tensor]:
        """Views of one network's row of weights."""
        parts = weights.split([rows * columns for rows, columns in self.shapes])
        return [part.view(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def xavier(self, rng: np.random.Generator, networks: int) -> Tensor:
        parts = []
        for out, columns in self.shapes:
            matrix = rng.normal(0, np.sqrt(2 / (out + columns - 1)), (networks, out, columns))
            matrix[..., -1] = 0
            parts.append(matrix.reshape(networks, -1))
        return torch.from_numpy(np.hstack(parts)).float()


def forward(matrices: list[Tensor], jet: Tensor, tape: Tape | None = None) -> Tensor:
    """The jet of u, (components, points), from that of the inputs, (components, points, 2).

    The first one or three components may be given alone.
    """
    for matrix in matrices[:-1]:
        inner = jet @ matrix[:, :-1].T
        value = inner[0].add_(matrix[:, -1]).tanh_()
        slope = 1 - value * value
        output = inner * slope
        output[0] = value
        if len(jet) == 4:
            bend = (output[1] * inner[1]).addcmul_(output[2], inner[2])
            output[3].addcmul_(value, bend, value=-2)
            if tape is not None:
                tape.append((jet, output, slope, bend))
        jet = output
    u = jet @ matrices[-1][0, :-1]
    u[0] += matrices[-1][0, -1]
    return u


def backward(matrices: list[Tensor], tape: Tape, coefficients: Tensor) -> list["Sensitivity"]:
    """For each layer, how coefficients . jet at each point depends on the layer's weights."""
    adjoint = coefficients[..., None]
    found = [Sensitivity(tape[-1][1], adjoint)]
    for matrix, (jet, output, slope, bend) in zip(matrices[:0:-1], tape[::-1], strict=True):
        outer = adjoint @ matrix[:, :-1]
        value = output[0]
        adjoint = outer * slope
        mixed = (outer[1] * output[1]).addcmul_(outer[2], output[2]).addcmul_(outer[3], output[3])
        adjoint[0].addcmul_(value, mixed, value=-2).addcmul_(bend, adjoint[3], value=-2)
        adjoint[1:3].addcmul_(output[1:3], value * outer[3], value=-4)
        found.append(Sensitivity(jet, adjoint))
    return found[::-1]


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """At a point, the derivative by a layer's matrix is the sum over the jet of adjoint x input."""

    inputs: Tensor  # (4, points, units in); the bias's input, 1, is left out
    adjoint: Tensor  # (4, points, units out)

    def total(self) -> Tensor:
        """The derivative of the sum over the points, shaped like the matrix."""
        by_weight = self.adjoint.flatten(0, 1).T @ self.inputs.flatten(0, 1)
        return torch.cat([by_weight, self.adjoint[0].sum(0)[:, None]], dim=1)

    def along(self, change: Tensor) -> Tensor:
        """At each point, the derivative along a change of the matrix."""
        response = self.inputs @ change[:, :-1].T
        response[0] += change[:, -1]
        return response.mul_(self.adjoint).sum(0).sum(1)

    def with_bias(self) -> Tensor:
        inputs = torch.nn.functional.pad(self.inputs, (0, 1))
        inputs[0, :, -1] = 1
        return inputs
