"""All that is known about candidate pairs before anyone decides. It is the expensive part, so it is kept on disk."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.embeddings import Vectors
from scoring.mapping.vectors import Embed
from scoring.progress import Progress
from scoring.terminology import Terminology

FAINT = 0.3  # the nearness below which a reason admits that two texts are hardly alike


@dataclass(frozen=True, eq=False)
class Search:
    """A search for the best `candidates` of each of `items`, among the target's `allowed` concepts."""

    source: Terminology
    items: pl.DataFrame  # rows of the source's concepts
    target: Terminology
    allowed: NDArray[np.bool_]
    candidates: int
    embed: Embed
    progress: Progress


@dataclass(frozen=True, eq=False)
class Evidence:
    """An `item` is a row number among the items, and a `target` a position in the target release."""

    pairs: pl.DataFrame  # item, target, why, and one column per signal
    items: pl.DataFrame  # a row per item: signals that it has no target, if it is `remote` enough, and the `reason`
    vectors: Vectors  # a row per item, for finding the items that are like a decided one

    @classmethod
    def load(cls, folder: Path) -> Self:
        pairs, items = (pl.read_parquet(folder / f"{name}.parquet") for name in ("pairs", "items"))
        return cls(pairs, items, np.load(folder / "vectors.npy"))

    def save(self, folder: Path) -> None:
        self.pairs.write_parquet(folder / "pairs.parquet")
        self.items.write_parquet(folder / "items.parquet")
        np.save(folder / "vectors.npy", self.vectors)


@dataclass(frozen=True)
class Route:
    """A way to gather evidence. `confident` rows have at least `confident_from`, and `confident_mean` together."""

    name: str  # of its weights
    compare: Callable[[Search], Evidence]
    candidates: int
    confident_from: float
    confident_mean: float


def lead(score: str, among: str) -> pl.Expr:
    """How far a pair is ahead of the best other pair that shares `among`. Negative for all but the best."""
    own = pl.col(score)
    second = own.top_k(2).min().over(among) * (pl.len().over(among) > 1)
    return own - pl.when(own == own.max().over(among)).then(second).otherwise(own.max().over(among))
