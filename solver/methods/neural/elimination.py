"""Solving (I + J J') a = b, where each network has its own columns of J.

A residual depends on one network, or on the two that meet along a curve. So the matrix is a sum of
small dense blocks, and the multifrontal Cholesky method (Duff and Reid 1983) applies. Each network
first eliminates the rows that are its alone. Neighbours then merge, and eliminate the rows that
they share. The cost grows about as the number of networks, and not as its cube.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from solver.arrays import Index
from solver.budget import Check

_STRIP = 128  # rows of J J' that are formed at a time
_MARGINS = (3e-6, 1e-4, 1e-2, 1.0)  # shares of the diagonal that are added to outweigh rounding


@dataclass(frozen=True, eq=False)
class _Front:
    """What some networks add to the matrix, in the rows that they share with others."""

    rows: Index
    matrix: Tensor


def solve(jacobians: Sequence[tuple[Index, Tensor]], right: Tensor, check: Check) -> Tensor:
    """`jacobians` holds, for each network, the distinct rows that it enters and its part of J."""
    factors = _Factors(right)
    owners = np.bincount(np.concatenate([rows for rows, _ in jacobians]), minlength=len(right))
    fronts = []
    for rows, jacobian in jacobians:
        order = np.argsort(owners[rows], kind="stable")
        gram = _lower_gram(jacobian[order], check).to(right)
        gram.diagonal().mul_(1 + _MARGINS[0])
        fronts.append(factors.eliminate(rows[order], gram, np.sum(owners[rows] == 1)))
    while fronts := sorted((f for f in fronts if len(f.rows)), key=lambda f: len(f.rows)):
        check()
        smallest, held = fronts.pop(0), np.zeros(len(right), bool)
        held[smallest.rows] = True
        gains = [held[other.rows].sum() / len(other.rows) ** 0.5 for other in fronts]
        fronts.append(factors.eliminate(*_merged(smallest, fronts.pop(np.argmax(gains)))))
    return factors.substitute()


class _Factors:
    """The blocks of the Cholesky factor, with the right side carried along."""

    def __init__(self, right: Tensor) -> None:
        self._right = right.clone()[:, None]
        self._steps: list[tuple[Index, Index, Tensor, Tensor]] = []

    def eliminate(self, rows: Index, matrix: Tensor, count: int) -> _Front:
        """Eliminate the first `count` rows. Only the matrix's lower triangle is read."""
        own, shared, pivot = rows[:count], rows[count:], matrix[:count, :count]
        pivot.diagonal().add_(1)
        for margin in _MARGINS[1:]:
            factor, failed = torch.linalg.cholesky_ex(pivot)
            if not failed:
                break
            pivot.diagonal().mul_(1 + margin)
        both = torch.hstack([self._right[own], matrix[count:, :count].T])
        both = torch.linalg.solve_triangular(factor, both, upper=False)
        half, coupling = both[:, :1], both[:, 1:]
        self._right[own] = half
        self._right[shared] -= coupling.T @ half
        self._steps.append((own, shared, factor, coupling))
        rest = matrix[count:, count:].tril()
        return _Front(shared, (rest + rest.tril(-1).T).addmm_(coupling.T, coupling, alpha=-1))

    def substitute(self) -> Tensor:
        answer = self._right
        for own, shared, factor, coupling in reversed(self._steps):
            half = answer[own] - coupling @ answer[shared]
            answer[own] = torch.linalg.solve_triangular(factor.T, half, upper=True)
        return answer[:, 0]


def _lower_gram(jacobian: Tensor, check: Check) -> Tensor:
    """J J' on and under the diagonal."""
    gram = jacobian.new_zeros(len(jacobian), len(jacobian))
    for first in range(0, len(jacobian), _STRIP):
        check()
        last = first + _STRIP
        gram[first:last, :last] = jacobian[first:last] @ jacobian[:last].T
    return gram


def _merged(a: _Front, b: _Front) -> tuple[Index, Tensor, int]:
    """The rows of both with the common ones first, the summed matrix, and the common count."""
    common, in_a, in_b = np.intersect1d(a.rows, b.rows, assume_unique=True, return_indices=True)
    count, size = len(common), len(a.rows) + len(b.rows) - len(common)
    rows, matrix, first = [common], a.matrix.new_zeros(size, size), count
    for front, inside in ((a, in_a), (b, in_b)):
        rest = np.delete(np.arange(len(front.rows)), inside)
        order = torch.as_tensor(np.append(inside, rest), device=matrix.device)
        part = front.matrix.index_select(0, order).index_select(1, order)
        place = slice(first, first + len(rest))
        matrix[:count, :count] += part[:count, :count]
        matrix[place, :count], matrix[place, place] = part[count:, :count], part[count:, count:]
        rows.append(front.rows[rest])
        first += len(rest)
    return np.concatenate(rows), matrix, count
