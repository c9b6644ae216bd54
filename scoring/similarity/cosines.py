"""The cosines of all pairs of rows, a block at a time, and what is picked out of them as they pass."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from scoring.embeddings import Vectors
from scoring.terminology.hierarchy import Positions

_BLOCK_CELLS = 2_000_000
_DENSE_CELLS = 100_000_000
_DENSE_SHARE = 0.04  # a column that is filled more than this is multiplied faster by BLAS, zeros and all


class Block(NamedTuple):
    """Entry (i, j) belongs to rows `start + i` and `start + j`. It is −inf unless i < j."""

    start: int
    cosines: Vectors

    def pairs(self, cells: Positions) -> Positions:
        """The two rows of each of these flat indices, side by side."""
        rows: Positions = np.column_stack(np.divmod(cells, self.cosines.shape[1])) + self.start
        return rows


def _split(vectors: sparse.csr_array[np.float64]) -> tuple[Vectors, sparse.csr_array[np.float32]]:
    """The frequent columns as a dense array, and the others that two rows share."""
    count = vectors.shape[0]
    filled = np.bincount(vectors.indices, minlength=vectors.shape[1])
    order = np.argsort(-filled, kind="stable")[: np.count_nonzero(filled > 1)]
    frequent = min(np.count_nonzero(filled > count * _DENSE_SHARE), _DENSE_CELLS // max(count, 1))
    single: Any = vectors.astype(np.float32)
    return single[:, order[:frequent]].toarray(), single[:, order[frequent:]]


def cosine_blocks(vectors: sparse.csr_array[np.float64] | Vectors) -> Iterator[Block]:
    """Each pair of unit-length rows, once."""
    dense, rest = (vectors, None) if isinstance(vectors, np.ndarray) else _split(vectors)
    count, start = len(dense), 0
    while start < count:
        stop = min(count, start + max(_BLOCK_CELLS // count, 64))
        cosines = dense[start:stop] @ dense[start:].T
        if rest is not None:
            cosines += (rest[start:] @ rest[start:stop].T.tocsr()).toarray().T
        cosines[np.tril_indices(stop - start)] = -np.inf
        yield Block(start, cosines)
        start = stop


def best_pairs(blocks: Iterable[Block], count: int, floor: float = 1e-6) -> tuple[Positions, Vectors]:
    """The `count` highest pairs that reach `floor`, best first, and their cosines. Ties go to the earlier rows."""
    pairs, values = np.empty((0, 2), dtype=np.int64), np.empty(0, dtype=np.float32)
    for block in blocks:
        flat = block.cosines.ravel()
        cells = np.flatnonzero(flat > values[-1] if len(values) == count else flat >= floor)
        if len(cells) > count:
            cells = cells[flat[cells] >= np.partition(flat[cells], -count)[-count]]
        pairs, values = np.concatenate([pairs, block.pairs(cells)]), np.concatenate([values, flat[cells]])
        best = np.argsort(-values, kind="stable")[:count]
        pairs, values = pairs[best], values[best]
    return pairs, values


class Reservoir:
    """A uniform sample of the pairs with a cosine from `low` up to `high`, and how many there are."""

    def __init__(self, low: float, high: float, count: int, rng: np.random.Generator) -> None:
        self.low, self.high, self.size = low, high, 0
        self.pairs: Positions = np.empty((0, 2), dtype=np.int64)
        self._count, self._rng = count, rng

    def add(self, block: Block) -> None:
        cells = np.flatnonzero((block.cosines >= self.low) & (block.cosines < self.high))
        wanted = min(self._count, self.size + len(cells))
        if wanted:
            fresh = self._rng.hypergeometric(len(cells), self.size, wanted)
            kept = self._rng.choice(self.pairs, wanted - fresh, replace=False)
            self.pairs = np.concatenate([kept, block.pairs(self._rng.choice(cells, fresh, replace=False))])
        self.size += len(cells)
