"""Where training starts: from an earlier field, from saved weights, or from the seed."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from solver.methods.contract import Job
from solver.methods.neural.network import Architecture
from solver.methods.neural.weights import check_size, load_weights
from solver.methods.paper.field import Domain, PaperField
from solver.model import same_physics
from solver.model.methods import METHODS


@dataclass(frozen=True, eq=False)
class Start:
    weights: Tensor  # one row for each network; never changed
    transfer: str = ""
    step: int = 0
    memory: dict[str, Tensor] = field(default_factory=dict)


def start_of(job: Job, domain: Domain, architecture: Architecture) -> Start:
    settings, count, previous = job.settings.paper, len(domain.fine.regions), job.previous
    if isinstance(previous, PaperField):
        check_size("The last weights", previous.architecture, architecture)
        old, new = previous.domain.section.model, job.section.model
        weights = _shared_out(previous.weights, count)
        if same_physics(old, new, ignoring=["units", "solver"]):
            return Start(weights, previous.transfer, previous.step, previous.memory)
        return Start(weights, old.name or "the last model")
    if settings.weights:
        weights, _ = load_weights(settings.weights, architecture, METHODS["paper"].phrase)
        return Start(_shared_out(weights, count), settings.weights.name)
    rng = np.random.default_rng(job.settings.seed)
    weights = architecture.xavier(rng, count)
    if settings.recipe != "published":
        for matrices in map(architecture.matrices, weights):
            _loosen(matrices, domain.polar.opposite, rng)
    return Start(weights)


def _loosen(matrices: list[Tensor], middle: float, rng: np.random.Generator) -> None:
    """Turn a Xavier start into one with more varied units, which Gauss-Newton can use at once."""
    first, *inner, last = matrices
    first *= 1.5
    # With no bias, every unit would turn at r = theta = 0, a corner of the range of the inputs.
    r = torch.from_numpy(rng.uniform(0, 3, len(first)))
    first[:, 2] = -first[:, 0] * r - first[:, 1] * middle
    for matrix in inner:
        matrix *= 1.25
    last *= 0.1  # a nearly flat field has no bends to unlearn


def _shared_out(weights: Tensor, count: int) -> Tensor:
    """Network by network if there are as many as regions; otherwise each region gets the first."""
    return weights if len(weights) == count else weights[:1].repeat(count, 1)
