"""What a measure is given: pairs of concepts, and the sources of evidence about them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Self, TypeAlias, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from scoring.progress import Progress, silent
from scoring.similarity.contexts import Contexts
from scoring.similarity.options import SimilarityOptions
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions

Scores = NDArray[np.float64]  # one per pair; NaN where a measure is undefined
Rows: TypeAlias = "sparse.csr_array[Any] | NDArray[np.float32]"
Subject = TypeVar("Subject")
Result = TypeVar("Result")

_ENTRIES = 4_000_000  # copied at a time when rows are compared


def once(compute: Callable[[Subject], Result]) -> Callable[[Subject], Result]:
    """Keep a result for as long as its subject lives, so that measures share their work."""
    results: WeakKeyDictionary[Subject, Result] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(subject: Subject) -> Result:
        if subject not in results:
            results[subject] = compute(subject)
        return results[subject]

    return remembered


@dataclass(frozen=True, eq=False)
class Concepts:
    """The concepts being compared. What is derived for one of them never depends on which others are here."""

    terminology: Terminology
    positions: Positions
    contexts: Contexts | None
    options: SimilarityOptions
    progress: Progress = silent
    snomed: Terminology | None = None  # for a UMLS release: where its SNOMED CT codes have their edges

    def __len__(self) -> int:
        return len(self.positions)

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self.terminology.concepts[self.positions]


@dataclass(frozen=True, eq=False)
class Pairs:
    """`a` and `b` are rows of `concepts`."""

    concepts: Concepts
    a: Positions
    b: Positions

    @classmethod
    def of(
        cls,
        terminology: Terminology,
        ends: tuple[Positions, Positions],
        contexts: Contexts | None,
        options: SimilarityOptions,
        progress: Progress = silent,
        snomed: Terminology | None = None,
    ) -> Self:
        """The pairs whose `ends` are these positions in the terminology."""
        used = np.zeros(len(terminology), dtype=np.bool_)
        used[ends[0]] = used[ends[1]] = True
        row = np.cumsum(used) - 1
        concepts = Concepts(terminology, np.flatnonzero(used), contexts, options, progress, snomed)
        return cls(concepts, row[ends[0]], row[ends[1]])

    def __len__(self) -> int:
        return len(self.a)

    @cached_property
    def ends(self) -> tuple[Positions, Positions]:
        """The positions of both concepts in the terminology."""
        return self.concepts.positions[self.a], self.concepts.positions[self.b]

    def dots(self, rows: Rows, other: Rows | None = None) -> Scores:
        """For each pair, the dot product of row `a` of `rows` and row `b` of `other`, which is by default the same."""
        return row_dots(rows, self.a, rows if other is None else other, self.b, self.concepts.progress)


def _entries(rows: Rows) -> Positions:
    return np.full(len(rows), rows.shape[1]) if isinstance(rows, np.ndarray) else np.diff(rows.indptr).astype(np.int64)


def row_dots(left: Rows, a: Positions, right: Rows, b: Positions, progress: Progress = silent) -> Scores:
    """The dot products of rows `a` of one matrix with rows `b` of another, in bounded memory."""
    block = np.cumsum(_entries(left)[a] + _entries(right)[b]) // _ENTRIES
    result = np.zeros(len(a))
    for part in np.split(np.arange(len(a)), np.flatnonzero(np.diff(block)) + 1):
        progress("Scoring pairs")
        result[part] = (left[a[part]] * right[b[part]]) @ np.ones(left.shape[1])
    return result


def ratio(top: NDArray[Any], bottom: NDArray[Any], otherwise: float = np.nan) -> Scores:
    quotient: Scores = np.divide(top, bottom, out=np.full(len(top), float(otherwise)), where=bottom != 0)
    return quotient
