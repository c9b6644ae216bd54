"""Texts as sparse counts of their words."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, cast

import numpy as np
import polars as pl
import Stemmer
from numpy.typing import NDArray
from scipy import sparse

_WORD = r"[\p{L}\p{N}]+"

STOP_WORDS = frozenset(
    "a an and any are as at be been but by can for from has have in into is it its may of on or s such than that the "  # noqa: SIM905
    "their there these this to was were when which with".split()
)


def split_words(texts: pl.Series, pattern: str = _WORD) -> pl.Series:
    return texts.str.to_lowercase().str.extract_all(pattern)


def content_words(texts: pl.Series) -> pl.Series:
    return split_words(texts).list.filter(~pl.element().is_in(list(STOP_WORDS)))


def stems(words: Iterable[str]) -> list[str]:
    stemmed: list[str] = Stemmer.Stemmer("english", 0).stemWords(list(words))
    return stemmed


def number_words(lists: pl.Series) -> tuple[NDArray[np.int64], NDArray[np.int64], list[str]]:
    """For each word in turn, the row of its list and its place in the sorted vocabulary; then that vocabulary."""
    rows = np.repeat(np.arange(len(lists)), lists.list.len().fill_null(0).to_numpy())
    words = lists.explode().drop_nulls()
    vocabulary = words.unique().sort()
    return rows, words.cast(pl.Enum(vocabulary)).to_physical().to_numpy().astype(np.int64), vocabulary.to_list()


def unit_rows(matrix: sparse.csr_array[Any]) -> sparse.csr_array[np.float64]:
    unit: sparse.csr_array[np.float64] = matrix.astype(np.float64)
    unit.eliminate_zeros()
    unit.data /= np.repeat(np.sqrt(unit.power(2).sum(axis=1)), np.diff(unit.indptr))
    return unit


def product(left: sparse.csr_array[Any], right: sparse.csr_array[Any]) -> sparse.csr_array[Any]:
    """The matrix product with each row in column order, so that sums along a row repeat exactly."""
    result = cast("sparse.csr_array[Any]", left @ right)
    result.sort_indices()
    return result


def tally(rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]) -> sparse.csr_array[np.int32]:
    """How often each (row, column) occurs."""
    places = rows.astype(np.int32), columns.astype(np.int32)
    return sparse.csr_array((np.ones(len(rows), dtype=np.int32), places), shape)


def marks(rows: NDArray[Any], columns: NDArray[Any], shape: tuple[int, int]) -> sparse.csr_array[np.int32]:
    """1 wherever (row, column) occurs."""
    matrix = tally(rows, columns, shape)
    matrix.data[:] = 1
    return matrix
