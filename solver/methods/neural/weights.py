"""Weights on disk. A safetensors file holds only numbers, so loading one runs no code.

The tensor "layer.K" has the shape (networks, outputs, inputs + 1); biases are its last column.
A method may add tensors of its own. The names of those for dip-slip begin with "plane.".
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import safetensors.torch
import torch
from torch import Tensor

from solver.errors import InputError
from solver.files import Destination, file_status, write_bytes
from solver.methods.contract import Field, Progress
from solver.methods.neural.network import Architecture
from solver.methods.oblique import ObliqueField

_MOST_BYTES = 200 * 10**6
_PREFIXES = "", "plane."


@dataclass(frozen=True, eq=False)
class NeuralField(Field):
    """A field that some networks of one size give."""

    architecture: Architecture
    weights: Tensor  # one row for each network, on the CPU

    def tensors(self) -> dict[str, Tensor]:
        """What a file of weights holds."""
        layers = zip(*map(self.architecture.matrices, self.weights), strict=True)
        return {f"layer.{k}": torch.stack(matrices) for k, matrices in enumerate(layers)}


class Solved(Protocol):
    """What is needed of a `solver.Solution`."""

    @property
    def progress(self) -> Progress: ...


def save_weights(solution: Solved, path: Destination) -> None:
    """Write the networks of a solution, for the setting `weights`."""
    field = solution.progress.field
    parts = (field.antiplane, field.plane) if isinstance(field, ObliqueField) else (field,)
    tensors = {
        prefix + name: tensor
        for prefix, part in zip(_PREFIXES, parts, strict=False)
        if isinstance(part, NeuralField) and len(part.weights)
        for name, tensor in part.tensors().items()
    }
    if not tensors:
        raise InputError("only a solution for which a network was trained has weights to save.")
    write_bytes(safetensors.torch.save(tensors), path)


def _read(path: Path) -> dict[str, Tensor]:
    if file_status(path).st_size > _MOST_BYTES:
        raise InputError(f"the file is over the limit of {_MOST_BYTES // 10**6} MB.", source=path)
    try:
        return safetensors.torch.load(path.read_bytes())
    except OSError as error:
        raise InputError(f"the weights cannot be read: {error.strerror}.", source=path) from None
    except (safetensors.SafetensorError, KeyError):
        raise InputError("this is not a whole safetensors file of weights.", source=path) from None


def load_weights(
    path: Path, wanted: Architecture, whose: str, in_plane: bool = False
) -> tuple[Tensor, dict[str, Tensor]]:
    """A row of weights for each network of one problem, and the file's other tensors for it.

    There are no rows if the file is for the other problem only.
    """
    own, other = _PREFIXES[in_plane], _PREFIXES[not in_plane]
    saved = _read(path)
    if f"{own}layer.0" not in saved and f"{other}layer.0" in saved and wanted.outputs > 1:
        return torch.zeros(0, wanted.size), {}
    tensors = {name.removeprefix(own): saved[name] for name in saved if name.startswith(own)}
    count = max(sum(name.startswith("layer.") for name in tensors), 2)
    layers = [tensors.pop(f"layer.{k}", torch.empty(0)) for k in range(count)]
    networks, width = (*layers[0].shape, 0, 0)[:2]
    found = Architecture(wanted.inputs, count - 1, width, wanted.outputs)
    expected = [(networks, *shape) for shape in found.shapes]
    if not networks or [layer.shape for layer in layers] != expected:
        raise InputError(f"these are not weights of {whose}.", source=path)
    weights = torch.cat([layer.flatten(1).float() for layer in layers], dim=1)
    if not (weights.abs() < 1e6).all():
        raise InputError("some of the weights are huge, or not finite.", source=path)
    check_size(f"The weights in {path}", found, wanted)
    return weights, tensors


def check_size(source: str, found: Architecture, wanted: Architecture) -> None:
    if found != wanted:
        raise InputError(
            f"{source} are for {found.layers} layers of {found.width} units, and the settings ask "
            f"for {wanted.layers} of {wanted.width}. Change the settings, or start afresh."
        )
