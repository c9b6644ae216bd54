"""Word overlap between short texts, weighted by rarity and tolerant of spelling."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from scoring.mapping.words import stems

Matrix = sparse.csr_array
Scores = NDArray[np.float32]

NEAR_SPELLING = 0.6  # the least trigram cosine at which two stems count as variants


def _incidence(rows: pl.Series, values: pl.Series, columns: pl.Series, height: int) -> Matrix:
    found = values.cast(pl.Enum(columns)).to_physical().to_numpy()
    return Matrix((np.ones(len(found), np.float32), (rows.to_numpy(), found)), (height, len(columns)))


def _lengths(matrix: Matrix) -> Scores:
    lengths: Scores = np.sqrt(matrix.multiply(matrix).sum(axis=1)).clip(min=1e-6).astype(np.float32)
    return lengths


def _variants(vocabulary: pl.Series, asked: NDArray[np.integer]) -> Matrix:
    """Stem by stem: 1 for itself and, in the rows `asked`, the squared trigram cosine of each near spelling."""
    padded = [f" {stem} " if len(stem) > 3 and stem.isalpha() else "" for stem in vocabulary]
    pairs = [(row, word[at : at + 3]) for row, word in enumerate(padded) for at in range(len(word) - 2)]
    grams = pl.DataFrame(pairs, schema={"row": pl.Int64, "gram": pl.String}, orient="row")
    counts = _incidence(grams["row"], grams["gram"], grams["gram"].unique().sort(), len(vocabulary))
    unit = Matrix(counts.multiply(1 / _lengths(counts)[:, None]))
    variants = Matrix(sparse.eye_array(len(vocabulary), dtype=np.float32))
    transposed = unit.T.tocsr()
    for start in range(0, len(asked), 1000):
        rows = asked[start : start + 1000]
        cosines = (unit[rows] @ transposed).tocoo()
        near = (cosines.data >= NEAR_SPELLING) & (rows[cosines.row] != cosines.col)
        places = (rows[cosines.row[near]], cosines.col[near])
        variants = Matrix(variants + Matrix((cosines.data[near] ** 2, places), variants.shape))
    return variants


class WordIndex:
    """Soft TF-IDF: a stem weighs log(1 + N / df), with df counted over the target's texts."""

    def __init__(self, queries: Sequence[str] | pl.Series, passages: Sequence[str] | pl.Series) -> None:
        asked, held = stems(queries), stems(passages)
        self.vocabulary = pl.concat([asked["stem"], held["stem"]]).unique().sort()
        query_stems = _incidence(asked["text"], asked["stem"], self.vocabulary, len(queries))
        passage_stems = _incidence(held["text"], held["stem"], self.vocabulary, len(passages))
        rarity = np.log1p(len(passages) / (passage_stems.sum(axis=0) + 1))
        self.weights: Scores = (rarity / np.log1p(len(passages))).astype(np.float32)  # at most 1
        self.queries = Matrix(query_stems.multiply(self.weights))
        self.passages = Matrix(passage_stems.multiply(self.weights))
        self.query_lengths, self.passage_lengths = _lengths(self.queries), _lengths(self.passages)
        self.variants = _variants(self.vocabulary, np.unique(query_stems.indices))
        reached = query_stems @ self.variants
        self._soft = Matrix(reached.minimum(1).multiply(self.weights))
        self._postings = self.passages.T.tocsr()

    def marks(self, texts: pl.Series) -> Matrix:
        """Which stems of the vocabulary each of some further texts has."""
        found = stems(texts).filter(pl.col("stem").is_in(self.vocabulary.implode()))
        return _incidence(found["text"], found["stem"], self.vocabulary, len(texts))

    def overlap(self, rows: slice | NDArray[np.integer]) -> Matrix:
        """The summed squared weights of the stems that these queries share with each passage."""
        return Matrix(self._soft[rows] @ self._postings)

    def cosines(self, rows: slice | NDArray[np.integer]) -> Matrix:
        shared = self.overlap(rows)
        shared.data /= np.repeat(self.query_lengths[rows], np.diff(shared.indptr))
        shared.data /= self.passage_lengths[shared.indices]
        return shared
