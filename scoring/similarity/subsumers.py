"""The best common ancestor of many pairs at once, by intersecting rows of the ancestor matrix."""

from __future__ import annotations

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from scoring.similarity.pairs import Scores
from scoring.terminology import Hierarchy
from scoring.terminology.hierarchy import Positions

_BLOCK = 10_000
_DEEPEST = 1 << 15


def _row_maxima(matrix: sparse.csr_array[Any], values: NDArray[Any]) -> Scores:
    filled = np.diff(matrix.indptr) > 0
    maxima = np.full(len(filled), np.nan)
    maxima[filled] = np.maximum.reduceat(values, matrix.indptr[:-1][filled])
    return maxima


def _in_blocks(compute: Callable[[Positions, Positions], Scores], a: Positions, b: Positions) -> Scores:
    starts = range(0, max(len(a), 1), _BLOCK)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return np.concatenate(list(pool.map(lambda at: compute(a[at : at + _BLOCK], b[at : at + _BLOCK]), starts)))


def most_informative(hierarchy: Hierarchy, information: Scores, a: Positions, b: Positions) -> Scores:
    """The greatest `information` among each pair's common ancestors."""
    ancestors = hierarchy.ancestors

    def compute(a: Positions, b: Positions) -> Scores:
        common = ancestors[a].multiply(ancestors[b])
        return _row_maxima(common, information[common.indices])

    return _in_blocks(compute, a, b)


def nearest_common_ancestor(hierarchy: Hierarchy, a: Positions, b: Positions) -> tuple[Scores, Scores]:
    """The number of concepts on the shortest path through a common ancestor, and the depth of the deepest such."""
    ancestors, depth = hierarchy.ancestors, hierarchy.depth

    def compute(a: Positions, b: Positions) -> Scores:
        left, right = ancestors[a], ancestors[b]
        up, down = left.multiply(right.astype(np.bool_)), right.multiply(left.astype(np.bool_))
        lengths = up.data.astype(np.int64) + down.data - 1
        return _row_maxima(up, depth[up.indices] - _DEEPEST * lengths)  # shortest first, then deepest

    length, deepest = np.divmod(_in_blocks(compute, a, b), _DEEPEST)
    return -length, deepest
