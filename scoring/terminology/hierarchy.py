"""The is-a hierarchy as sparse matrices over concept positions."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Positions = NDArray[np.int64]


class Hierarchy:
    def __init__(self, size: int, children: Positions, parents: Positions) -> None:
        self.size = size
        self.parents = sparse.csr_array((np.ones(len(children), dtype=np.bool_), (children, parents)), (size, size))

    @cached_property
    def children(self) -> sparse.csr_array[np.bool_]:
        """Row i marks the children of concept i."""
        return self.parents.T.tocsr()

    @cached_property
    def ancestors(self) -> sparse.csr_array[np.int16]:
        """Entry (i, j) is 1 + the fewest steps up from i to j, so every concept is its own ancestor, at 1."""
        frontier: Any = sparse.eye_array(self.size, dtype=np.bool_, format="csr")
        found: sparse.csr_array[np.int16] = frontier.astype(np.int16)
        level = 1
        while frontier.nnz:
            level += 1
            frontier = (frontier @ self.parents) > found.astype(np.bool_)
            found = found + frontier.astype(np.int16) * np.int16(level)
        found.sort_indices()
        return found

    @cached_property
    def roots(self) -> Positions:
        return np.flatnonzero(np.diff(self.parents.indptr) == 0)

    @cached_property
    def depth(self) -> Positions:
        """The number of concepts on the shortest path from a root, so a root is at depth 1."""
        return self._levels_below(self.roots)

    def subtree(self, tops: Positions) -> NDArray[np.bool_]:
        """A mask of `tops` and all their descendants."""
        return self._levels_below(tops) > 0

    def _levels_below(self, tops: Positions) -> Positions:
        levels = np.zeros(self.size, dtype=np.int64)
        frontier, level = tops, 1
        while len(frontier):
            levels[frontier] = level
            reached = np.unique(self.children[frontier].indices).astype(np.int64)
            frontier, level = reached[levels[reached] == 0], level + 1
        return levels
