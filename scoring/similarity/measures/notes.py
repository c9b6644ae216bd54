"""Measures on how two concepts are used in notes."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse

from scoring.similarity.contexts import Contexts
from scoring.similarity.pairs import Concepts, Pairs, Scores, once, ratio
from scoring.similarity.words import marks, product, unit_rows
from scoring.terminology.hierarchy import Positions


def corpus_of(concepts: Concepts) -> Contexts:
    assert concepts.contexts is not None
    return concepts.contexts


@once
def context_rows(concepts: Concepts) -> Positions:
    return corpus_of(concepts).rows(concepts.frame["code"])


def _rows_of(concepts: Concepts, matrix: sparse.csr_array[Any]) -> sparse.csr_array[Any]:
    """Each concept's row of a matrix of the contexts; empty for a concept that is never mentioned."""
    rows = context_rows(concepts)
    return product(marks(np.flatnonzero(rows >= 0), rows[rows >= 0], (len(rows), matrix.shape[0])), matrix)


def _where_mentioned(pairs: Pairs, scores: Scores) -> Scores:
    rows = context_rows(pairs.concepts)
    return np.where((rows[pairs.a] >= 0) & (rows[pairs.b] >= 0), scores, np.nan)


def _weighted(concepts: Concepts, frequencies: sparse.csr_array[Any]) -> sparse.csr_array[np.float64]:
    contexts = corpus_of(concepts)
    vectors = _rows_of(concepts, frequencies).astype(np.float64)
    vectors.data *= np.log(contexts.sentences / contexts.words["sentences"].to_numpy())[vectors.indices]
    return unit_rows(vectors)


@once
def tfidf_vectors(concepts: Concepts) -> sparse.csr_array[np.float64]:
    """Section 3.3: a word's count in the concept's sentences × log(sentences / sentences that hold the word)."""
    return _weighted(concepts, corpus_of(concepts).counts)


@once
def context_vectors(concepts: Concepts) -> sparse.csr_array[np.float64]:
    """By our method a sentence with k concepts counts 1/k for each, so that neighbours in a list look less alike."""
    if concepts.options.method == "paper":
        return tfidf_vectors(concepts)
    return _weighted(concepts, corpus_of(concepts).shares)


@once
def note_tfidf(pairs: Pairs) -> Scores:
    return _where_mentioned(pairs, pairs.dots(tfidf_vectors(pairs.concepts)))


@once
def note(pairs: Pairs) -> Scores:
    return _where_mentioned(pairs, pairs.dots(context_vectors(pairs.concepts)))


def inclusions(pairs: Pairs) -> tuple[Scores, Scores]:
    """How far the contexts of a lie within those of b, and the reverse: the direction of similarity of section 5.6.

    Each is the share of one vector's squared weight that falls on words that the other concept has too.
    """
    weights = context_vectors(pairs.concepts).power(2)
    held = weights.astype(np.bool_)
    return _where_mentioned(pairs, pairs.dots(weights, held)), _where_mentioned(pairs, pairs.dots(held, weights))


def inclusion(pairs: Pairs) -> Scores:
    """The stronger direction."""
    stronger: Scores = np.maximum(*inclusions(pairs))
    return stronger


def both_and_rarer(pairs: Pairs, matrix: sparse.csr_array[np.int32]) -> tuple[Scores, Scores]:
    """From a concepts-by-concepts matrix of counts: each pair's own count, and that of its rarer concept."""
    rows = context_rows(pairs.concepts)
    known = np.flatnonzero((rows[pairs.a] >= 0) & (rows[pairs.b] >= 0))
    both, rarer = np.full((2, len(pairs)), np.nan)
    if len(known):
        a, b, alone = rows[pairs.a[known]], rows[pairs.b[known]], matrix.diagonal()
        both[known], rarer[known] = matrix[a, b], np.minimum(alone[a], alone[b])
    return both, rarer


def co_mention(pairs: Pairs) -> Scores:
    """The share of the rarer concept's sentences that mention the other too."""
    both, rarer = both_and_rarer(pairs, corpus_of(pairs.concepts).together)
    return ratio(both * (pairs.a != pairs.b), rarer)


@once
def same_notes(pairs: Pairs) -> Scores:
    """The share of the notes that affirm the rarer concept which affirm the other too; 0 if it is never affirmed.

    Writers switch between two names for one problem within a note, while names that only look alike seldom meet.
    """
    return ratio(*both_and_rarer(pairs, corpus_of(pairs.concepts).affirmed), otherwise=0)
