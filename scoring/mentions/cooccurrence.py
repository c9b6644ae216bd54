"""Which concepts go together: counts from a corpus, and the links that disambiguation reads from them."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import polars as pl

from scoring.mentions.arrays import Flags, Hashes, HashFilter, Indices
from scoring.terminology import Hierarchy, Terminology

COOCCURRENCE_SCHEMA = pl.Schema({"code_a": pl.String(), "code_b": pl.String(), "count": pl.Int64()})
WINDOW = 5  # mentions to either side
BRANCH_SHARE, SMALL_BRANCH = 0.04, 20
_MERGE_AT = 4_000_000  # rows
_SCATTER = np.uint64(0x9E3779B97F4A7C15)


def positions_in(sorted_codes: pl.Series, codes: pl.Series) -> Indices:
    """Where each code stands, or -1. It costs nothing for each concept that is not asked about."""
    distinct = codes.unique()
    at = sorted_codes.search_sorted(distinct).cast(pl.Int64).clip(upper_bound=len(sorted_codes) - 1)
    at = at.set(sorted_codes.gather(at) != distinct, -1)
    return codes.replace_strict(distinct, at, return_dtype=pl.Int64).cast(pl.Int64).to_numpy()


def count_pairs(note: Indices, concept: Indices, contested: Flags, codes: pl.Series) -> pl.DataFrame:
    """How often two unambiguous mentions stand near each other in a note.

    `code_a` is always `contested`, since only the links of a concept that may need disambiguating are ever read.
    """
    centre = np.flatnonzero(contested[concept])
    pairs = []
    for distance in (*range(-WINDOW, 0), *range(1, WINDOW + 1)):
        one = centre[(centre + distance >= 0) & (centre + distance < len(note))]
        one = one[(note[one] == note[one + distance]) & (concept[one] != concept[one + distance])]
        pairs.append(concept[one] * len(codes) + concept[one + distance])
    distinct, counts = np.unique(np.concatenate(pairs), return_counts=True)
    a, b = np.divmod(distinct, max(len(codes), 1))
    return pl.DataFrame({"code_a": codes.gather(a), "code_b": codes.gather(b), "count": counts}, COOCCURRENCE_SCHEMA)


def merge_cooccurrence(frames: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """The sum of some counts, whatever their order."""

    def total(parts: list[pl.DataFrame]) -> pl.DataFrame:
        return pl.concat(parts).group_by("code_a", "code_b").agg(pl.col("count").sum())

    pending = [pl.DataFrame(schema=COOCCURRENCE_SCHEMA)]
    for frame in frames:
        pending.append(frame)
        if sum(part.height for part in pending[1:]) > max(_MERGE_AT, pending[0].height):
            pending = [total(pending)]
    return total(pending).sort("code_a", "code_b")


def branches(hierarchy: Hierarchy) -> list[Indices]:
    """For each concept, its highest ancestor that covers little of the terminology: by first parents, and by last."""
    starts, parents = hierarchy.parents.indptr, np.append(hierarchy.parents.indices, 0)
    every, is_root = np.arange(hierarchy.size), np.diff(starts) == 0
    found = []
    for row in (starts[:-1], starts[1:] - 1):
        parent = np.where(is_root, every, parents[row])
        covered, climbing = np.ones(hierarchy.size, dtype=np.int64), every
        while len(climbing := parent[climbing[~is_root[climbing]]]):
            covered += np.bincount(climbing, minlength=hierarchy.size)
        narrow = (covered[parent] <= max(BRANCH_SHARE * hierarchy.size, SMALL_BRANCH)) & ~is_root[parent]
        top = np.where(narrow, parent, every)
        while (top != top[top]).any():
            top = top[top]
        found.append(top)
    return found


class Links:
    """The edges of the paper's concept graph: any two concepts that have occurred together.

    Beyond the paper, they must have done so at least as often as by chance, n(a, b) ≥ n(a) · n(b) / N, and a concept is
    also linked to its neighbours and its own branch in the terminology, so that a single note can be disambiguated.
    """

    def __init__(self, terminology: Terminology, counts: pl.DataFrame | None, paper: bool) -> None:
        self._size = len(terminology)
        self._branches = [] if paper else branches(terminology.hierarchy)
        counts = pl.DataFrame(schema=COOCCURRENCE_SCHEMA) if counts is None else counts
        a, b = (positions_in(terminology.concepts["code"], counts[side]) for side in ("code_a", "code_b"))
        known = (a >= 0) & (b >= 0)
        a, b, n = a[known], b[known], counts["count"].to_numpy()[known]
        if not paper:
            totals = np.bincount(a, n, self._size) + np.bincount(b, n, self._size)
            expected = totals[a] * totals[b] / max(totals.sum(), 1)
            sources, targets = terminology.edge_ends
            a, b = np.append(a[n >= expected], sources), np.append(b[n >= expected], targets)
        self._pairs = np.sort(self._keys(a, b))
        self._filter = HashFilter(self._pairs)

    def _keys(self, a: Indices, b: Indices) -> Hashes:
        pairs: Indices = np.minimum(a, b) * self._size + np.maximum(a, b)
        return pairs.view(np.uint64) * _SCATTER

    def linked(self, a: Indices, b: Indices) -> Flags:
        keys = self._keys(a, b)
        found = self._filter.may_hold(keys)
        found[found] = self._pairs[np.searchsorted(self._pairs, keys[found]) % max(len(self._pairs), 1)] == keys[found]
        for one, other in product(self._branches, repeat=2):
            found |= one[a] == other[b]
        return found
