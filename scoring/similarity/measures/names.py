"""Whether two concepts are spoken of in each other's words. It takes the place of embeddings in a lexical-only run."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy import sparse

from scoring.similarity.measures.definitions import texts_of
from scoring.similarity.pairs import Concepts, Pairs, Scores, once, ratio, row_dots
from scoring.similarity.words import content_words, marks, number_words, product, stems, unit_rows
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions


class _Names(NamedTuple):
    owners: Positions  # the concept of each exact name, in order
    weights: sparse.csr_array[np.float64]  # names by stems: idf
    held: sparse.csr_array[np.int32]  # concepts by stems: in any name or definition


def _stemmed(texts: pl.Series) -> tuple[sparse.csr_array[np.int32], list[str]]:
    rows, words, vocabulary = number_words(content_words(texts))
    distinct, columns = np.unique(stems(vocabulary), return_inverse=True)
    return marks(rows, columns[words], (len(texts), len(distinct))), distinct.tolist()


@once
def _labels_with(terminology: Terminology) -> Counter[str]:
    held, vocabulary = _stemmed(terminology.concepts["label"])
    return Counter(dict(zip(vocabulary, held.sum(axis=0).tolist(), strict=True)))


@once
def _names(concepts: Concepts) -> _Names:
    names = texts_of(concepts.frame, ("label", "preferred", "synonyms"))
    texts = pl.concat([names, texts_of(concepts.frame, ("related_names", "definitions"))])
    words, vocabulary = _stemmed(texts["text"])
    labels = _labels_with(concepts.terminology)
    weights = words[: names.height].astype(np.float64)
    weights.data = np.log1p(len(concepts.terminology) / np.array([1 + labels[stem] for stem in vocabulary]))[
        weights.indices
    ]
    entries = words.tocoo()
    held = marks(texts["row"].to_numpy()[entries.row], entries.col, (len(concepts), len(vocabulary)))
    return _Names(names["row"].to_numpy(), weights, held)


def name_vectors(concepts: Concepts) -> sparse.csr_array[np.float64]:
    """The sum of each concept's names, as unit-length tf-idf vectors."""
    owners, weights, _ = _names(concepts)
    return unit_rows(product(marks(owners, np.arange(len(owners)), (len(concepts), len(owners))), unit_rows(weights)))


def _best_covered(concepts: Concepts, named: Positions, other: Positions) -> Scores:
    owners, weights, held = _names(concepts)
    counts = np.bincount(owners)[named]
    starts = np.cumsum(counts) - counts
    names = np.repeat(np.searchsorted(owners, named) - starts, counts) + np.arange(counts.sum())
    covered = row_dots(weights, names, held, np.repeat(other, counts), concepts.progress)
    return np.maximum.reduceat(ratio(covered, weights.sum(axis=1)[names], otherwise=0), starts)


@once
def wording(pairs: Pairs) -> Scores:
    """The idf-weighted share of a concept's best-covered name that the other's texts hold, averaged both ways."""
    return (_best_covered(pairs.concepts, pairs.a, pairs.b) + _best_covered(pairs.concepts, pairs.b, pairs.a)) / 2
