"""Cholesky's method for a symmetric, block-sparse system.

SciPy's sparse solver knows neither the symmetry nor the blocks, and takes three times as long. So
it only orders the patches, which are then eliminated in supernodes by dense LAPACK.
"""

from functools import cache
from itertools import accumulate, chain, pairwise
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack
from scipy.sparse import csc_array
from scipy.sparse.linalg import splu

from solver.arrays import Index, Real
from solver.budget import Check

_CALLS, _COPY = 8e5, 30  # the costs of a supernode and of moving a number, in multiplications
_upper_pairs = cache(np.triu_indices)


class _Supernode(NamedTuple):
    """Patches that are eliminated together, by their ranks."""

    own: slice
    rest: Index  # the later ones that they are coupled to
    blocks: slice  # where the blocks of their rows are stored
    updated: Index  # and where those of the pairs in `rest` are


class Elimination:
    """The order of elimination and the places of the blocks, which the moduli do not affect."""

    def __init__(self, count: int, size: int, left: Index, right: Index) -> None:
        """For `count` patches of `size` unknowns each, which are coupled in pairs."""
        self.rank, groups = _supernodes(count, size, left, right)
        # The factor's blocks on and above the diagonal, in the order of row * count + column.
        rows = [
            (own[:, None] * count + np.concatenate([own, rest])).ravel() for own, rest in groups
        ]
        keys, a, b = np.concatenate(rows), self.rank[left], self.rank[right]
        self.blocks, self.transposed = len(keys), a > b
        self.diagonal = keys.searchsorted(self.rank * (count + 1))
        self.coupling = keys.searchsorted(np.minimum(a, b) * count + np.maximum(a, b))
        self.supernodes, stops = [], accumulate(map(len, rows), initial=0)
        for (own, rest), blocks in zip(groups, pairwise(stops), strict=True):
            i, j = _upper_pairs(len(rest))
            updated = keys.searchsorted(rest[i] * count + rest[j])
            span = slice(int(own[0]), int(own[-1]) + 1)
            self.supernodes.append(_Supernode(span, rest, slice(*blocks), updated))


class Cholesky:
    def __init__(
        self, elimination: Elimination, diagonal: Real, coupling: Real, checkpoint: Check
    ) -> None:
        """The system has a `diagonal` block for each patch and a `coupling` block for each pair."""
        size, transposed = diagonal.shape[1], elimination.transposed
        blocks = np.zeros((elimination.blocks, size, size))
        blocks[elimination.diagonal] = diagonal
        blocks[elimination.coupling] = coupling
        blocks[elimination.coupling[transposed]] = coupling[transposed].mT

        self._rank, self._panels = elimination.rank, []
        for own, rest, stored, updated in elimination.supernodes:
            checkpoint()
            p, q = own.stop - own.start, len(rest)
            rows = blocks[stored].reshape(p, p + q, size, size)
            root, below = cholesky(_dense(rows[:, :p]).T), _dense(rows[:, p:]).T
            if q:
                below = blas.dtrsm(1.0, root, below, side=1, lower=1, trans_a=1, overwrite_b=1)
                update = blas.dsyrk(1.0, below, lower=1).T.reshape(q, size, q, size)
                i, j = _upper_pairs(q)
                blocks[updated] -= update[i, :, j]
            self._panels.append((slice(own.start * size, own.stop * size), rest, root, below))

    def solve(self, load: Real) -> Real:
        """The solution for right-hand sides of shape (patches, size, loads)."""
        by_patch = np.empty(load.shape)
        by_patch[self._rank] = load
        _, size, loads = load.shape
        x = by_patch.reshape(-1, loads)
        # The transposes are in Fortran's order, so BLAS needs no copy of them.
        for own, rest, root, below in self._panels:
            x[own] = blas.dtrsm(1.0, root, x[own].T, side=1, lower=1, trans_a=1, overwrite_b=1).T
            by_patch[rest] -= (below @ x[own]).reshape(-1, size, loads)
        for own, rest, root, below in reversed(self._panels):
            x[own] -= below.T @ by_patch[rest].reshape(-1, loads)
            x[own] = blas.dtrsm(1.0, root, x[own].T, side=1, lower=1, overwrite_b=1).T
        return by_patch[self._rank]


def _dense(blocks: Real) -> Real:
    rows, columns, size, _ = blocks.shape
    return blocks.transpose(0, 2, 1, 3).copy().reshape(rows * size, columns * size)


def cholesky(matrix: Real) -> Real:
    """The factor of a lower triangle. If rounding defeats it, a ridge holds the weakest parts.

    Any harm that this does shows in the residuals, and so in the error estimate.
    """
    root, failed = lapack.dpotrf(matrix, lower=1)
    for ridge in 10.0 ** np.arange(-13, 13) if failed else ():
        root, failed = lapack.dpotrf(matrix + np.diag(ridge * abs(matrix.diagonal())), lower=1)
        if not failed:
            break
    return root


def _supernodes(
    count: int, size: int, left: Index, right: Index
) -> tuple[Index, list[tuple[Index, Index]]]:
    """Each patch's rank in the elimination, and each supernode's own and later coupled ranks."""
    place, rests = _minimum_degree(count, left, right)
    calls, copy = _CALLS / size**3, _COPY / size

    def cost(own: int, rest: int) -> float:
        return calls + (own + rest) * (copy * (own + rest) + own * rest) + own**3 / 3

    members = [[k] for k in range(count)]
    children: list[list[tuple[int, float]]] = [[] for _ in range(count)]  # each with its cost
    for k, rest in enumerate(rests):
        least = cost(1, len(rest))
        for child, apart in reversed(children[k]):
            together = cost(len(members[k]) + len(members[child]), len(rest))
            if together < least + apart:
                members[k], members[child], least = members[child] + members[k], [], together
        if rest:
            children[rest[0]].append((k, least))
    rank = np.empty(count, int)
    rank[list(chain.from_iterable(members))] = np.arange(count)
    nodes = [(rank[own], np.sort(rank[rests[k]])) for k, own in enumerate(members) if own]
    return rank[place], nodes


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
