"""What a measure is given: pairs of concepts, and the sources of evidence about them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import Any, Self, TypeVar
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
Subject, Result = TypeVar("Subject"), TypeVar("Result")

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

    def dots(
        self, rows: sparse.csr_array[Any] | NDArray[np.float32], other: sparse.csr_array[Any] | None = None
    ) -> Scores:
        """For each pair, the dot product of row `a` of `rows` and row `b` of `other`, which is by default the same."""
        sizes = np.full(len(self), rows.shape[1]) if isinstance(rows, np.ndarray) else _sizes(rows, self.a, self.b)
        result = np.zeros(len(self))
        for part in np.split(np.arange(len(self)), np.flatnonzero(np.diff(np.cumsum(sizes) // _ENTRIES)) + 1):
            self.concepts.progress("Scoring pairs")
            a, b = self.a[part], self.b[part]
            if isinstance(rows, np.ndarray):
                result[part] = np.einsum("ij,ij->i", rows[a], rows[b], dtype=np.float64)
            else:
                result[part] = rows[a].multiply((rows if other is None else other)[b]) @ np.ones(rows.shape[1])
        return result


def _sizes(rows: sparse.csr_array[Any], a: Positions, b: Positions) -> Positions:
    entries = np.diff(rows.indptr).astype(np.int64)
    return entries[a] + entries[b]


def ratio(top: NDArray[Any], bottom: NDArray[Any], otherwise: float = np.nan) -> Scores:
    return np.divide(top, bottom, out=np.full(len(top), float(otherwise)), where=bottom != 0)
