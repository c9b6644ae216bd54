"""What a set of pairs covers, and whether frequency skews its scores: the paper's questions in sections 4.3 and 5.6."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.similarity.contexts import Contexts
from scoring.terminology import Terminology


@dataclass(frozen=True, eq=False)
class Reach:
    concepts: int
    concept_share: float | None  # of the concepts that the notes mention; the paper had 6%
    mention_share: float | None  # of all mentions; the paper had 30%
    frequency_bias: float | None  # Spearman's correlation of the note score with the rarer concept's mentions
    types: pl.DataFrame  # type_a, type_b, pairs: the semantic tags, or else groups, that are paired; commonest first


def _frequency_bias(pairs: pl.DataFrame, contexts: Contexts) -> float | None:
    if "note" not in pairs.columns:
        return None
    rarer = np.minimum(contexts.mentions(pairs["code_a"]), contexts.mentions(pairs["code_b"]))
    known = pairs.select("note", rarer=rarer).drop_nulls()
    if min(column.n_unique() for column in known) < 2:
        return None
    return float(known.select(pl.corr("note", "rarer", method="spearman")).item())


def reach_of(pairs: pl.DataFrame, terminology: Terminology, contexts: Contexts | None) -> Reach:
    """`pairs` has `code_a`, `code_b` and perhaps `note`: all candidates, say, or only the accepted ones."""
    kinds = terminology.concepts.select(pl.coalesce(pl.col("tag").replace("", None), "group")).to_series()
    ends = pl.DataFrame({side: kinds.gather(terminology.positions(pairs[f"code_{side}"])) for side in "ab"})
    types = (
        ends.group_by(type_a=pl.min_horizontal("a", "b"), type_b=pl.max_horizontal("a", "b"))
        .len("pairs")
        .sort("pairs", "type_a", "type_b", descending=[True, False, False])
    )
    codes = pl.concat([pairs["code_a"], pairs["code_b"]]).unique()
    if contexts is None or contexts.concepts.is_empty():
        return Reach(len(codes), None, None, None, types)
    mentions = contexts.mentions(codes)
    return Reach(
        len(codes),
        int(np.count_nonzero(mentions)) / contexts.concepts.height,
        int(mentions.sum()) / int(contexts.concepts["mentions"].sum()),
        _frequency_bias(pairs, contexts),
        types,
    )
