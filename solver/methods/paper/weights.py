"""Weights on disk. A safetensors file holds only numbers, so loading one runs no code."""

from os import PathLike
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor

from solver.errors import InputError
from solver.files import write_bytes
from solver.methods.paper.field import PaperField
from solver.methods.paper.network import Architecture
from solver.solution import Solution

_MOST_BYTES = 200 * 10**6


def save_weights(solution: Solution, path: str | PathLike[str]) -> None:
    """Write the networks of a solution by the paper's method, for the setting `weights`.

    The tensor "layer.K" has the shape (networks, outputs, inputs + 1); biases are its last column.
    """
    field = solution.progress.field
    if not isinstance(field, PaperField):
        raise InputError('only a solution by the method "paper" has weights to save.')
    layers = zip(*map(field.architecture.matrices, field.weights), strict=True)
    tensors = {f"layer.{k}": torch.stack(matrices) for k, matrices in enumerate(layers)}
    write_bytes(safetensors.torch.save(tensors), path)


def load_weights(path: Path) -> tuple[Architecture, Tensor]:
    """The networks' size, and a row of weights for each."""
    try:
        if not path.is_file():
            raise InputError("there is no such file.", source=path)
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(
                f"the file is over the limit of {_MOST_BYTES // 10**6} MB.", source=path
            )
        tensors = safetensors.torch.load(path.read_bytes())
    except OSError as error:
        raise InputError(f"the weights cannot be read: {error.strerror}.", source=path) from None
    except (safetensors.SafetensorError, KeyError):
        raise InputError("this is not a whole safetensors file of weights.", source=path) from None

    layers = [tensors.get(f"layer.{k}", torch.empty(0)) for k in range(max(len(tensors), 2))]
    networks, width = (*layers[0].shape, 0, 0)[:2]
    architecture = Architecture(len(layers) - 1, width)
    expected = [(networks, *shape) for shape in architecture.shapes]
    if not networks or [layer.shape for layer in layers] != expected:
        raise InputError("these are not weights of the paper's network.", source=path)
    weights = torch.cat([layer.flatten(1).float() for layer in layers], dim=1)
    if not (weights.abs() < 1e6).all():
        raise InputError("some of the weights are huge, or not finite.", source=path)
    return architecture, weights
