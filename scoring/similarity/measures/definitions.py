"""Measures on the words of two concepts' names and definitions."""

from __future__ import annotations

import numpy as np
import polars as pl
from scipy import sparse

from scoring.similarity.pairs import Concepts, Pairs, Scores, once, ratio
from scoring.similarity.words import content_words, marks, number_words, product, split_words

_LONGEST_PHRASE = 6
_TEXT_COLUMNS = ("label", "preferred", "synonyms", "related_names", "definitions")


def texts_of(concepts: pl.DataFrame, columns: tuple[str, ...] = _TEXT_COLUMNS) -> pl.DataFrame:
    """A row per `text`, without a semantic tag such as "(finding)", beside the `row` of its concept."""
    return (
        concepts.select("tag", row=pl.int_range(pl.len()), text=pl.concat_list(columns))
        .explode("text")
        .select("row", pl.col("text").str.strip_suffix(" (" + pl.col("tag") + ")"))
    )


@once
def definition_words(concepts: Concepts) -> tuple[sparse.csr_array[np.int32], list[str]]:
    """Which unstemmed, lower-case words each concept's names and definitions hold, and those words."""
    texts = texts_of(concepts.frame)
    rows, words, vocabulary = number_words(split_words(texts["text"]))
    return marks(texts["row"].to_numpy()[rows], words, (len(concepts), len(vocabulary))), vocabulary


@once
def definitional(pairs: Pairs) -> Scores:
    """Eq. 7: |A ∩ B| / min(|A|, |B|)."""
    words = definition_words(pairs.concepts)[0]
    sizes = np.diff(words.indptr)
    return ratio(pairs.dots(words), np.minimum(sizes[pairs.a], sizes[pairs.b]), otherwise=0)


def lesk(pairs: Pairs) -> Scores:
    """The sum of the squared lengths of the phrases shared by the texts of each concept and its parents.

    A phrase of n words holds n words and n(n − 1)/2 longer runs, and n + 2 × n(n − 1)/2 = n². So the sum is the number
    of shared words plus twice the number of shared runs, which needs no search. Stop words are left out first.
    """
    terminology, positions = pairs.concepts.terminology, pairs.concepts.positions
    children, parents = terminology.hierarchy.parents[positions].nonzero()
    sources, columns = np.unique(np.concatenate([positions, parents]), return_inverse=True)
    glossed = marks(np.concatenate([np.arange(len(positions)), children]), columns, (len(positions), len(sources)))
    texts = texts_of(terminology.concepts[sources])
    text, words, vocabulary = number_words(content_words(texts["text"]))
    owner = texts["row"].to_numpy()[text]

    total, starts, runs = np.zeros(len(pairs)), np.arange(len(words)), words
    text = np.append(text, -1)
    for length in range(1, _LONGEST_PHRASE + 1):
        held = product(glossed, marks(owner[starts], runs, (len(sources), int(runs.max(initial=0)) + 1)))
        total += min(length, 2) * pairs.dots(held.astype(np.bool_))
        goes_on = text[starts + length] == text[starts]
        starts = starts[goes_on]
        runs = np.unique(runs[goes_on] * len(vocabulary) + words[starts + length], return_inverse=True)[1]
    return total
