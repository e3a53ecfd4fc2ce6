"""Factorising the output layer's symmetric, block-sparse system."""

from collections.abc import Callable

import numpy as np
from numpy.lib.stride_tricks import as_strided
from scipy.linalg import lapack
from scipy.sparse import bsr_array, csr_array
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.sparse.linalg import splu

from solver.arrays import Index, Real

Solve = Callable[[Real], Real]  # from loads of shape (patches, modes, loads) to weights
_NARROW = 32  # patches in a band up to which it is quicker than a general sparse factorisation


def factorise(diagonal: Real, coupling: Real, left: Index, right: Index) -> Solve:
    """The system has a `diagonal` block for each patch and a `coupling` block for each pair."""
    count, size = diagonal.shape[:2]
    own = np.arange(count)
    rows, columns = np.concatenate([own, left, right]), np.concatenate([own, right, left])
    order = np.lexsort((columns, rows))
    pattern = columns[order], np.searchsorted(rows[order], np.arange(count + 1))
    graph = csr_array((np.ones(len(rows)), *pattern), shape=(count, count))
    rank = np.argsort(reverse_cuthill_mckee(graph, symmetric_mode=True))
    if np.abs(rank[left] - rank[right]).max() < _NARROW:
        solve = _banded(diagonal, coupling, rank[left], rank[right], rank)
        if solve:
            return solve
    blocks = np.concatenate([diagonal, coupling, coupling.transpose(0, 2, 1)])[order]
    matrix = bsr_array((blocks, *pattern), shape=(count * size,) * 2).tocsr()
    factors = splu(matrix.T, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
    return lambda load: factors.solve(load.reshape(count * size, -1)).reshape(load.shape)


def _banded(diagonal: Real, coupling: Real, a: Index, b: Index, rank: Index) -> Solve | None:
    """Cholesky's method with the patches in the order of `rank`; None if rounding defeats it."""
    count, size = diagonal.shape[:2]
    sequence, blocks = np.argsort(rank), np.abs(a - b).max() + 1
    band = np.zeros((count * size, blocks * size))
    row, item = band.strides
    by_block = as_strided(
        band, (count, blocks, size, size), (size * row, size * item, row - item, item)
    )
    upper = np.where((a < b)[:, None, None], coupling, coupling.transpose(0, 2, 1))
    by_block[:, 0] = np.triu(diagonal[sequence])
    by_block[np.minimum(a, b), np.abs(a - b)] = upper
    factor, failed = lapack.dpbtrf(band.T, lower=1, overwrite_ab=1)

    def solve(load: Real) -> Real:
        weights = lapack.dpbtrs(factor, load[sequence].reshape(count * size, -1), lower=1)[0]
        return weights.reshape(load.shape)[rank]

    return None if failed else solve
