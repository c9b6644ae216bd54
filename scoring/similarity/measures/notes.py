"""Measures on how two concepts are used in notes."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from scoring.similarity.contexts import Contexts
from scoring.similarity.pairs import Concepts, Pairs, Scores, once, ratio
from scoring.similarity.words import marks
from scoring.terminology.hierarchy import Positions


def corpus_of(concepts: Concepts) -> Contexts:
    assert concepts.contexts is not None
    return concepts.contexts


@once
def context_rows(concepts: Concepts) -> Positions:
    return corpus_of(concepts).rows(concepts.frame["code"])


def _rows_of(concepts: Concepts, matrix: sparse.csr_array[np.int32]) -> sparse.csr_array[np.int32]:
    """Each concept's row of a matrix of the contexts; empty for a concept that is never mentioned."""
    rows = context_rows(concepts)
    chosen = marks(np.flatnonzero(rows >= 0), rows[rows >= 0], (len(rows), matrix.shape[0])) @ matrix
    chosen.sort_indices()
    return chosen


def unit_rows(matrix: sparse.csr_array[Any]) -> sparse.csr_array[np.float64]:
    unit = matrix.astype(np.float64)
    unit.eliminate_zeros()
    unit.data /= np.repeat(np.sqrt(unit.power(2) @ np.ones(unit.shape[1])), np.diff(unit.indptr))
    return unit


def _where_mentioned(pairs: Pairs, scores: Scores) -> Scores:
    rows = context_rows(pairs.concepts)
    return np.where((rows[pairs.a] >= 0) & (rows[pairs.b] >= 0), scores, np.nan)


@once
def tfidf_vectors(concepts: Concepts) -> sparse.csr_array[np.float64]:
    """Section 3.3: a word's count in the concept's sentences × log(sentences / sentences that hold the word)."""
    contexts = corpus_of(concepts)
    vectors = _rows_of(concepts, contexts.counts).astype(np.float64)
    vectors.data *= np.log(contexts.sentences / contexts.words["sentences"].to_numpy())[vectors.indices]
    return unit_rows(vectors)


def context_vectors(concepts: Concepts) -> sparse.csr_array[np.float64]:
    return tfidf_vectors(concepts)


@once
def note_tfidf(pairs: Pairs) -> Scores:
    return _where_mentioned(pairs, pairs.dots(tfidf_vectors(pairs.concepts)))


@once
def note(pairs: Pairs) -> Scores:
    return _where_mentioned(pairs, pairs.dots(context_vectors(pairs.concepts)))


@once
def shared_sentences(pairs: Pairs) -> Scores:
    together, rows = _rows_of(pairs.concepts, corpus_of(pairs.concepts).together), context_rows(pairs.concepts)
    both = np.flatnonzero((rows[pairs.a] >= 0) & (rows[pairs.b] >= 0))
    shared = np.full(len(pairs), np.nan)
    if len(both):
        shared[both] = together[pairs.a[both], rows[pairs.b[both]]]
    return shared


@once
def co_mention(pairs: Pairs) -> Scores:
    """The share of the rarer concept's sentences that mention the other too."""
    sentences = np.append(corpus_of(pairs.concepts).concepts["sentences"].to_numpy(), 0)[context_rows(pairs.concepts)]
    shared = ratio(shared_sentences(pairs), np.minimum(sentences[pairs.a], sentences[pairs.b]))
    return np.where(pairs.a == pairs.b, 0 * shared, shared)
