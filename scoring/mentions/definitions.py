"""Abbreviations that a note defines for itself, as in "refractory anemia (RA)"."""

import re

import numpy as np
import polars as pl

from scoring.mentions import vocabulary as v
from scoring.mentions.candidates import CORRECTED, Match
from scoring.mentions.layout import Layout
from scoring.mentions.long_forms import can_abbreviate, long_form_start
from scoring.mentions.names import Doubt
from scoring.mentions.rules import STANDING, remove
from scoring.mentions.tokens import Tokens

LONGEST_SHORT_FORM = 10

_col = pl.col


def _defines(short: str, lead: str) -> bool:
    """Two letters turn up in order by chance, as OS does in "optic disc pallor", so they have to be initials."""
    last_words = " ".join(re.findall(r"\w+", lead)[-len(short) :])
    return can_abbreviate(short, last_words) or (len(short) > 2 and long_form_start(short, lead) is not None)


def _definitions(tokens: Tokens, layout: Layout) -> pl.DataFrame:
    """The first definition of each short form in each note: where its long form starts, and its last token."""
    bracketed = tokens.before(tokens.has(v.OPENING) & ~layout.opens_sentence) & ~layout.opens_sentence
    short = np.flatnonzero(tokens.has(v.ACRONYM) & bracketed & tokens.after(tokens.has(v.CLOSING | v.COMMA | v.BREAK)))
    short = short[tokens.length(short) <= LONGEST_SHORT_FORM]
    first = np.maximum(short - 3 - 2 * tokens.length(short), layout.sentence_bounds[layout.sentence[short]])
    shorts, leads = [text.removesuffix("s") for text in tokens.phrases(short, short)], tokens.phrases(first, short - 2)
    definitions = pl.DataFrame(
        {
            "note": tokens.text[short],
            "form": tokens.hashes("form", short),
            "long_start": pl.Series(map(long_form_start, shorts, leads), dtype=pl.Int64) + tokens.start(first),
            "long_last": short - 2,
        }
    )
    fitting = definitions.filter(pl.Series(map(_defines, shorts, leads), dtype=pl.Boolean))
    return fitting.unique(["note", "form"], keep="first", maintain_order=True)


def _meanings(candidates: pl.DataFrame, uses: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    """For each use, the candidates of the longest mention that ends its long form."""
    ending = candidates.filter(STANDING, ~_col("implied"), _col("last").is_in(uses["long_last"].implode()))
    ending = ending.filter(_col("words") == _col("words").max().over("last"))
    ending = ending.filter(_col("mask") == _col("mask").min().over("last"))
    meanings = ending.join(uses, left_on="last", right_on="long_last")
    return meanings.with_columns(
        partial=tokens.start(meanings["first"].to_numpy()) > meanings["long_start"].fill_null(2**62).to_numpy()
    )


def apply_definitions(candidates: pl.DataFrame, tokens: Tokens, layout: Layout) -> pl.DataFrame:
    """Throughout its note, a defined short form means what its long form means, which may be nothing."""
    definitions = _definitions(tokens, layout)
    if definitions.is_empty():
        return candidates
    acronyms = np.flatnonzero(tokens.has(v.ACRONYM) & tokens.is_content)
    uses = pl.DataFrame({"token": acronyms, "note": tokens.text[acronyms], "form": tokens.hashes("form", acronyms)})
    uses = uses.join(definitions, on=["note", "form"])
    meanings = _meanings(candidates, uses, tokens)

    is_use = (_col("words") == 1) & _col("first").is_in(uses["token"].implode())
    # A correction wins. So does the release's own entry, when only the tail of the long form was recognised.
    partly_known = _col("first").is_in(meanings.filter("partial")["token"].implode())
    settled = candidates.filter(is_use, _col("stopped") | (STANDING & (CORRECTED | partly_known)))["first"].implode()
    candidates = remove(candidates, "defined otherwise", is_use & ~_col("first").is_in(settled))

    defined = meanings.filter(~_col("token").is_in(settled)).with_columns(
        span=-1 - _col("token"), first="token", last="token", mask=1, words=1,
        between=0, skipped=0, match=Match.DEFINED_IN_THE_NOTE.value,
    )  # fmt: skip
    rows = pl.concat([defined.select(candidates.columns).cast(candidates.schema), candidates])
    confirmed = rows.filter(is_use).unique(["first", "concept", "implied"], keep="first", maintain_order=True)
    return pl.concat([rows.filter(~is_use), confirmed.with_columns(doubt=pl.lit(Doubt.NONE.value, pl.Int8))])
