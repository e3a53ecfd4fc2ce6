"""The paper's residuals at some sets of points, laid out for the networks."""

from collections.abc import Iterable, Iterator

import numpy as np
import torch
from torch import Tensor

from solver.methods.neural.batch import Batch, Block
from solver.methods.paper.loss import FAR_FIELD, TERMS, Residuals
from solver.methods.paper.polar import input_jet

_FAR_WEIGHT = 0.5  # of a residual beyond the window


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
    row = np.concatenate(rows)
    target, term_of_row = torch.from_numpy(np.hstack(targets)).to(like), np.array(terms)
    for i, regions in enumerate(np.hstack([p.region for p in probes])):
        blocks = []
        for region in np.unique(regions):
            part = np.flatnonzero(regions == region)
            own = factors[:, i][None, :, part, None]
            blocks.append(Block(int(region), inputs[:, i][:, part], own, row[None, part]))
        yield Batch(blocks, target[i], term_of_row, TERMS)
