"""Abbreviations that a note defines for itself, as in "refractory anemia (RA)"."""

import re

import numpy as np
import polars as pl

from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import after, before
from scoring.mentions.candidates import Match
from scoring.mentions.layout import Layout
from scoring.mentions.long_forms import can_abbreviate, long_form_start
from scoring.mentions.rules import STANDING, remove
from scoring.mentions.tokens import Tokens

_col = pl.col


def _defines(short: str, lead: str) -> bool:
    """Two letters turn up in order by chance, as OS does in "optic disc pallor", so they have to be initials."""
    last_words = " ".join(re.findall(r"\w+", lead)[-len(short) :])
    return can_abbreviate(short, last_words) or (len(short) > 2 and long_form_start(short, lead) is not None)


def _definitions(tokens: Tokens, layout: Layout) -> pl.DataFrame:
    """The first definition of each short form in each note, with the `last` token of its long form."""
    short = np.flatnonzero(
        tokens.has(v.ACRONYM)
        & before(tokens.has(v.OPENING) & ~layout.opens_sentence)
        & after(tokens.has(v.CLOSING | v.COMMA | v.BREAK))
        & ~layout.opens_sentence
    )
    first = np.maximum(short - 3 - 2 * tokens.length(short).clip(max=8), layout.sentence_bounds[layout.sentence[short]])
    shorts = [text.removesuffix("s") for text in tokens.phrases(short, short)]
    leads = tokens.phrases(first, short - 2)
    starts = pl.Series(map(long_form_start, shorts, leads), dtype=pl.Int64)
    definitions = pl.DataFrame(
        {
            "note": tokens.text[short],
            "form": tokens.hashes("form", short),
            "last": short - 2,
            "long_start": starts + tokens.start(first),
            "fits": pl.Series(map(_defines, shorts, leads), dtype=pl.Boolean),
        }
    )
    return definitions.filter("fits").unique(["note", "form"], keep="first", maintain_order=True)


def apply_definitions(candidates: pl.DataFrame, tokens: Tokens, layout: Layout) -> pl.DataFrame:
    """Throughout its note, a defined short form has the candidates of the longest mention that ends its long form."""
    definitions = _definitions(tokens, layout)
    if definitions.is_empty():
        return candidates
    acronyms = np.flatnonzero(tokens.has(v.ACRONYM) & tokens.is_content)
    uses = pl.DataFrame({"token": acronyms, "note": tokens.text[acronyms], "form": tokens.hashes("form", acronyms)})
    uses = uses.join(definitions.select("note", "form", "long_start", definition="last"), on=["note", "form"])

    meanings = candidates.filter(STANDING, ~_col("implied"), _col("last").is_in(definitions["last"].implode()))
    meanings = meanings.filter(_col("words") == _col("words").max().over("last"))
    meanings = meanings.filter(_col("span") == _col("span").min().over("last"))
    meanings = meanings.with_columns(meaning_start=tokens.start(meanings["first"].to_numpy()))
    defined = meanings.join(uses, left_on="last", right_on="definition")

    listed = (_col("words") == 1) & _col("first").is_in(uses["token"].implode())
    candidates = candidates.with_columns(doubt=_col("doubt") * ~listed)
    own = candidates.filter(STANDING, listed)
    # An alias wins. So does the release's own entry, when only the tail of the long form was recognised.
    partial = _col("meaning_start") > _col("long_start")
    kept = defined.filter(partial)["token"].append(own.filter(_col("distance") < 0)["first"])
    kept = (
        own.filter(_col("first").is_in(kept.implode()))["first"]
        .append(candidates.filter(listed, "stopped")["first"])
        .implode()
    )
    candidates = remove(candidates, "defined otherwise", listed & ~_col("first").is_in(kept))
    defined = defined.filter(~_col("token").is_in(kept)).with_columns(
        span=-1 - _col("token"),
        first="token",
        last="token",
        mask=1,
        words=1,
        between=0,
        skipped=0,
        match=Match.DEFINED_IN_THE_NOTE.value,
        doubt=0,
    )
    defined = defined.select(candidates.columns).cast(candidates.schema)
    repeated = (_col("words") == 1) & pl.struct("first", "concept").is_in(
        defined.select(pl.struct("first", "concept")).to_series().implode()
    )
    return pl.concat([candidates.filter(~repeated), defined])
