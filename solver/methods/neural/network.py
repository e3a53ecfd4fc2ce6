"""The tanh network, with its derivatives written out.

A jet is a value with some of its derivatives, along the first axis of an array:

    1 component     the value
    3 components    and its derivatives along two directions
    4 components    and the sum of its second derivatives along the same two

The jet is carried forward through the layers, which costs a fraction of nested automatic
differentiation. One pass back then gives the derivative of every residual by the weights.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

# What each hidden layer leaves for `backward`: its input, its output, tanh' and, for a jet of four
# components, tanh' times the squared gradient of the argument.
Tape = list[tuple[Tensor, Tensor, Tensor, Tensor | None]]


@dataclass(frozen=True)
class Architecture:
    """A network's weights are one flat row: each layer's matrix, with its bias as a last column."""

    inputs: int
    layers: int
    width: int
    outputs: int

    @cached_property
    def shapes(self) -> list[tuple[int, int]]:
        sizes = [self.inputs, *[self.width] * self.layers, self.outputs]
        return [(out, into + 1) for into, out in pairwise(sizes)]

    @property
    def size(self) -> int:
        """The number of weights in one network."""
        return sum(rows * columns for rows, columns in self.shapes)

    def matrices(self, weights: Tensor) -> list[Tensor]:
        """Views of one network's row of weights."""
        parts = weights.split([rows * columns for rows, columns in self.shapes])
        return [part.view(shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def xavier(self, rng: np.random.Generator, networks: int) -> Tensor:
        """Random weights after Glorot and Bengio (2010), with a row for each network."""
        parts = []
        for out, columns in self.shapes:
            matrix = rng.normal(0, np.sqrt(2 / (out + columns - 1)), (networks, out, columns))
            matrix[..., -1] = 0
            parts.append(matrix.reshape(networks, out * columns))
        return torch.from_numpy(np.hstack(parts)).float()


def forward(matrices: list[Tensor], jet: Tensor, tape: Tape | None = None) -> Tensor:
    """The jet of the outputs from that of the inputs. Each is (components, points, units)."""
    outputs = last_hidden(matrices, jet, tape) @ matrices[-1][:, :-1].T
    outputs[0] += matrices[-1][:, -1]
    return outputs


def last_hidden(matrices: list[Tensor], jet: Tensor, tape: Tape | None = None) -> Tensor:
    """The jet of the last hidden layer."""
    for matrix in matrices[:-1]:
        inner = jet @ matrix[:, :-1].T
        # tanh(a) = 2 sigmoid(2a) - 1, and PyTorch's sigmoid is four times as quick as its tanh.
        value = inner[0].add_(matrix[:, -1]).mul_(2).sigmoid_().mul_(2).sub_(1)
        slope = 1 - value * value
        output, bend = inner * slope, None
        output[0] = value
        if len(jet) == 4:
            bend = (output[1] * inner[1]).addcmul_(output[2], inner[2])
            output[3].addcmul_(value, bend, value=-2)
        if tape is not None:
            tape.append((jet, output, slope, bend))
        jet = output
    return jet


def backward(matrices: list[Tensor], tape: Tape, coefficients: Tensor) -> list["Sensitivity"]:
    """For each layer, how coefficients . jet at each point depends on the layer's weights."""
    adjoint = coefficients
    found = [Sensitivity(tape[-1][1], adjoint)]
    for matrix, (jet, output, slope, bend) in zip(matrices[:0:-1], tape[::-1], strict=True):
        outer = adjoint @ matrix[:, :-1]
        value = output[0]
        adjoint = outer * slope
        adjoint[0].addcmul_(value, (outer[1:] * output[1:]).sum(0), value=-2)
        if bend is not None:
            adjoint[0].addcmul_(bend, adjoint[3], value=-2)
            adjoint[1:3].addcmul_(output[1:3], value * outer[3], value=-4)
        found.append(Sensitivity(jet, adjoint))
    return found[::-1]


@dataclass(frozen=True, eq=False)
class Sensitivity:
    """At a point, the derivative by a layer's matrix is the sum over the jet of adjoint x input."""

    inputs: Tensor  # (components, points, units in); the bias's input, 1, is left out
    adjoint: Tensor  # (components, points, units out)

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
