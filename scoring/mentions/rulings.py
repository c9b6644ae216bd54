"""What a person has said of single mentions, which overrules whatever is found in those places."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.mentions.candidates import Match
from scoring.mentions.names import Doubt
from scoring.mentions.rules import STANDING, remove
from scoring.mentions.tokens import Tokens

QUALIFIERS = ("negated", "uncertain", "family")

_col = pl.col


@dataclass(frozen=True)
class Ruling:
    """The words from `start` to `end` of one note mean `code` or, without one, nothing."""

    start: int
    end: int
    code: str = ""
    negated: bool = False
    uncertain: bool = False
    family: bool = False


def _located(rulings: Sequence[Sequence[Ruling]], tokens: Tokens) -> pl.DataFrame:
    """Each note's rulings, with their `first` and `last` tokens."""
    rows = []
    for note, listed in enumerate(rulings):
        for ruling in listed:
            at = np.arange(tokens.bounds[note], tokens.bounds[note + 1])
            covered = at[(tokens.start(at) < ruling.end) & (ruling.start < tokens.end(at))]
            if len(covered):
                rows.append({"first": covered[0], "last": covered[-1], **vars(ruling)})
    schema = {"first": pl.Int64, "last": pl.Int64, "code": pl.String, **dict.fromkeys(QUALIFIERS, pl.Boolean)}
    return pl.DataFrame(rows, schema)


def apply_rulings(
    candidates: pl.DataFrame, rulings: Sequence[Sequence[Ruling]], tokens: Tokens, sought: pl.DataFrame
) -> pl.DataFrame:
    """`rulings` has a list for each note. One whose code is not `sought` is ignored, as such an alias is.

    A ruling replaces the mention on the same words. Where there was none, it hides the mentions inside it.
    """
    ruled = _located(rulings, tokens).join(sought, on="code", how="left")
    ruled = ruled.filter((_col("code") == "") | _col("concept").is_not_null())
    added = ruled.filter(_col("code") != "").drop("code")

    longer = added.join(candidates.filter(STANDING), on=["first", "last"], how="anti")
    pairs = candidates.join_where(
        longer.select(outer_first="first", outer_last="last"),
        _col("outer_first") <= _col("first"),
        _col("last") <= _col("outer_last"),
    )
    place = pl.struct("first", "last")
    candidates = remove(candidates, "corrected", place.is_in(ruled.select(place).to_series().implode()))
    candidates = remove(candidates, "longer match", _col("span").is_in(pairs["span"].implode()))
    added = added.with_columns(match=Match.CORRECTION.value, mask=1, doubt=pl.lit(Doubt.NONE.value, pl.Int8))
    return pl.concat([candidates, added], how="diagonal_relaxed")
