"""The words of either name that the other concept does not account for."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.mapping import texts
from scoring.mapping.evidence import Search
from scoring.mapping.lexical import Matrix, Scores, WordIndex
from scoring.mapping.neighbours import row_products
from scoring.terminology.hierarchy import Positions

TELLING = r"^(\d+|.|left|right|no|non|not|without)$"  # short stems that change what a name means


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A row of stems for each concept of one side."""

    own: Matrix  # of its names
    context: Matrix  # and of its definitions and wording, and of the concepts above it


def _described(concepts: pl.DataFrame, words: WordIndex) -> Matrix:
    return words.marks(concepts.select(pl.concat_list("definitions", "wording").list.join(" ")).to_series())


def of_items(search: Search, names: pl.DataFrame, above: Matrix, words: WordIndex) -> Vocabulary:
    own, relatives = texts.by_concept(names, words.queries, len(search.items)), np.unique(above.indices)
    inherited = above[:, relatives] @ words.marks(search.source.concepts["label"].gather(relatives))
    context = own + inherited + _described(search.items, words)
    return Vocabulary(own @ words.variants, context @ words.variants)


def of_targets(search: Search, names: pl.DataFrame, above: Matrix, words: WordIndex, offered: Positions) -> Vocabulary:
    """Only of the `offered` concepts, since a target can be huge."""
    every = texts.by_concept(names, words.passages, len(search.target))
    context = every[offered] + above[offered] @ every + _described(search.target.concepts[offered], words)
    return Vocabulary(every[offered] @ words.variants.T, context @ words.variants.T)


def left_over(
    stems: Matrix, names: Positions, other: Vocabulary, concepts: Positions, words: WordIndex
) -> pl.DataFrame:
    """For each name, a row of `stems`, the weight of what the concept that it is paired with lacks.

    `left` is not in its names, `unexplained` not in its context either, and `clash` counts the telling stems.
    """

    def lacking(weights: Matrix, known: Matrix) -> Scores:
        left: Scores = weights.sum(axis=1)[names] - row_products(weights, names, Matrix(known.sign()), concepts)
        return left.clip(0, 1.5)

    telling = Matrix(stems.sign().multiply(words.vocabulary.str.contains(TELLING).to_numpy().astype(np.float32)))
    return pl.DataFrame(
        {
            "left": lacking(stems, other.own),
            "unexplained": lacking(stems, other.context),
            "clash": lacking(telling, other.own),
        }
    )
