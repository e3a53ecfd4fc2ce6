"""Cholesky's method for a symmetric, block-sparse system.

SciPy's sparse solver knows neither the symmetry nor the blocks, and takes three times as long. So
it only orders the patches, which are then eliminated in supernodes by dense LAPACK.
"""

from functools import cache

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import csc_array
from scipy.sparse.linalg import splu

from solver.arrays import Index, Real
from solver.budget import Check

_CALLS, _COPY = 150, 2  # the costs of a supernode and of moving a block, in products of two blocks
_upper_pairs = cache(np.triu_indices)


class Cholesky:
    def __init__(
        self,
        diagonal: Real,
        coupling: Real,
        left: Index,
        right: Index,
        checkpoint: Check,
    ) -> None:
        """The system has a `diagonal` block for each patch and a `coupling` block for each pair."""
        count, size = diagonal.shape[:2]
        self._rank, nodes = _supernodes(count, left, right)
        # The factor's blocks on and above the diagonal, in the order of row * count + column.
        keys = np.concatenate(
            [(own[:, None] * count + np.concatenate([own, rest])).ravel() for own, rest in nodes]
        )
        blocks = np.zeros((len(keys), size, size))
        a, b = self._rank[left], self._rank[right]
        slots = keys.searchsorted(np.minimum(a, b) * count + np.maximum(a, b))
        blocks[keys.searchsorted(self._rank * (count + 1))] = diagonal
        blocks[slots[a < b]], blocks[slots[a > b]] = coupling[a < b], coupling[a > b].mT

        self._panels, start = [], 0
        for own, rest in nodes:
            checkpoint()
            p, q = len(own), len(rest)
            rows = blocks[start : start + p * (p + q)].reshape(p, p + q, size, size)
            start += p * (p + q)
            root, below = cholesky(_dense(rows[:, :p]).T), _dense(rows[:, p:]).T
            if q:
                below = blas.dtrsm(1.0, root, below, side=1, lower=1, trans_a=1, overwrite_b=1)
                update = blas.dsyrk(1.0, below, lower=1).T.reshape(q, size, q, size)
                i, j = _upper_pairs(q)
                blocks[keys.searchsorted(rest[i] * count + rest[j])] -= update[i, :, j]
            self._panels.append((slice(own[0] * size, (own[0] + p) * size), rest, root, below))

    def solve(self, load: Real) -> Real:
        """The solution for right-hand sides of shape (patches, size, loads)."""
        by_patch = np.empty(load.shape)
        by_patch[self._rank] = load
        _, size, loads = load.shape
        x = by_patch.reshape(-1, loads)
        for own, rest, root, below in self._panels:
            x[own] = part = blas.dtrsm(1.0, root, x[own], lower=1)
            by_patch[rest] -= (below @ part).reshape(-1, size, loads)
        for own, rest, root, below in reversed(self._panels):
            part = x[own] - below.T @ by_patch[rest].reshape(-1, loads)
            x[own] = blas.dtrsm(1.0, root, part, lower=1, trans_a=1)
        return by_patch[self._rank]


def _dense(blocks: Real) -> Real:
    rows, columns, size, _ = blocks.shape
    return blocks.transpose(0, 2, 1, 3).copy().reshape(rows * size, columns * size)


def cholesky(matrix: Real) -> Real:
    """The factor of a lower triangle. If rounding defeats it, a ridge holds the weakest parts.

    Any harm that this does shows in the residuals, and so in the error estimate.
    """
    root, failed = lapack.dpotrf(matrix, lower=1)
    for ridge in 10.0 ** np.arange(-13, 1) if failed else ():
        root, failed = lapack.dpotrf(matrix + np.diag(ridge * abs(matrix.diagonal())), lower=1)
        if not failed:
            break
    return root


def _supernodes(count: int, left: Index, right: Index) -> tuple[Index, list[tuple[Index, Index]]]:
    """Each patch's rank in the elimination, and each supernode's own and later coupled ranks."""
    place, rests = _minimum_degree(count, left, right)
    members = [[k] for k in range(count)]
    children: list[list[int]] = [[] for _ in range(count)]
    for k, rest in enumerate(rests):
        for child in reversed(children[k]):
            p, q, extra = len(members[k]), len(rest), len(members[child])
            if _cost(p + extra, q) < _cost(p, q) + _cost(extra, len(rests[child])):
                members[k], members[child] = members[child] + members[k], []
        if rest:
            children[rest[0]].append(k)
    rank: Index = np.argsort([k for group in members for k in group])
    nodes = [(rank[own], np.sort(rank[rests[k]])) for k, own in enumerate(members) if own]
    return rank[place], nodes


def _cost(own: int, rest: int) -> float:
    return _CALLS + (own + rest) * (_COPY * (own + rest) + own * rest) + own**3 / 3


def _minimum_degree(count: int, left: Index, right: Index) -> tuple[Index, list[list[int]]]:
    """Each patch's place in a good order, and the later places that each place is coupled to."""
    own = np.arange(count)
    rows, columns = np.concatenate([own, left, right]), np.concatenate([own, right, left])
    order = np.lexsort((rows, columns))
    # In the factor of the graph's Laplacian no entry cancels or underflows, so all of them show.
    values = np.where(rows == columns, np.bincount(rows)[rows] - 1 + 1e-8, -1.0)
    starts = columns[order].searchsorted(np.arange(count + 1))
    graph = csc_array((values[order], rows[order], starts), shape=(count, count))
    factors = splu(
        graph,
        "MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        relax=1,
        panel_size=1,
        options={"SymmetricMode": True},
    )
    lower = factors.L
    lower.sort_indices()
    starts, later = lower.indptr.tolist(), lower.indices.tolist()
    return factors.perm_c, [later[starts[k] + 1 : starts[k + 1]] for k in range(count)]
