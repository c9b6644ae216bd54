"""Pairs with their scores and consensus, as every accuracy figure takes them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from scoring.errors import InputError
from scoring.stats.auc import Sample
from scoring.stats.consensus import Policy
from scoring.stats.estimate import Flags, Floats, Integers
from scoring.stats.pairs import MAIN_POOL
from scoring.stats.roc import Ranking


@dataclass(frozen=True)
class JudgedPairs:
    """`frame` is what `judge` returned under `policy`, with code_a, code_b, a column per measure and maybe `pool`."""

    frame: pl.DataFrame
    policy: Policy
    measures: Sequence[str]
    distances: Collection[str] = ()  # the measures on which lower is more similar

    def where(self, condition: pl.Expr) -> Self:
        return replace(self, frame=self.frame.filter(condition))

    def in_pool(self, pool: str | None) -> Self:
        """One pool's pairs, or all of them for None. With no `pool` column, every pair is in the main pool."""
        if pool is None:
            return self
        if "pool" in self.frame.columns:
            return self.where(pl.col("pool") == pool)
        return self if pool == MAIN_POOL else replace(self, frame=self.frame.clear())

    def rated(self) -> Self:
        return self.where(pl.col("similar").is_not_null())

    def unrated(self) -> Self:
        return self.where(pl.col("similar").is_null())

    @cached_property
    def similar(self) -> Flags:
        return self.frame["similar"].fill_null(value=False).to_numpy()

    def sign(self, measure: str) -> int:
        return -1 if measure in self.distances else 1

    def oriented(self, measure: str) -> Floats:
        """Scores on which higher is more similar. A pair with no score gets −∞, so it is ranked last, not dropped."""
        if measure not in self.measures:
            raise InputError(f"There is no measure {measure!r}. Choose from {', '.join(self.measures)}.")
        scores = self.sign(measure) * self.frame[measure].cast(pl.Float64).to_numpy()
        return np.where(np.isfinite(scores), scores, -np.inf)

    def ranking(self, measure: str) -> Ranking:
        return Ranking(self.oriented(measure), self.similar)

    def concepts(self) -> tuple[Integers, Integers]:
        """Each pair's two concepts, numbered in code order."""
        codes = pl.concat([self.frame["code_a"], self.frame["code_b"]]).cast(pl.String)
        numbers = codes.cast(pl.Enum(codes.unique().sort())).to_physical().to_numpy().astype(np.int64)
        return numbers[: self.frame.height], numbers[self.frame.height :]

    def sample(self) -> Sample:
        return Sample(self.similar, *self.concepts())
