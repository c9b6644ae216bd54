"""Candidate search: the concepts that each span may name, and how closely it matches each."""

import numpy as np
import polars as pl

from scoring.mentions import spans as s
from scoring.mentions import vocabulary as v
from scoring.mentions.dictionary import Dictionary
from scoring.mentions.layout import Layout
from scoring.mentions.names import Origin
from scoring.mentions.tokens import Tokens, signatures

# From the closest to the loosest.
MATCHES = (
    "exact", "inflection", "word order", "derivation", "synonymous words",
    "misspelling", "gap", "coordination", "heading", "defined in the note", "meaning",
)  # fmt: skip
EXACT, INFLECTION, WORD_ORDER, DERIVATION, SYNONYMOUS, MISSPELLING, GAP, COORDINATION, HEADING, DEFINED, MEANING = (
    range(len(MATCHES))
)
SHORTEST_LONE_MISSPELLING = 9  # a shorter word, with no other to confirm it, is more often a different word

_SIGNATURES = ("exact", "inflected", "ordered", "lemmas", "roots")
_col = pl.col


def _same(signature: str) -> pl.Expr:
    return _col(signature) == _col(f"span_{signature}")


def crosses(bits: int) -> pl.Expr:
    return (_col("between") & bits) > 0


def trait(traits: int) -> pl.Expr:
    """Whether any word of the span has one of the traits."""
    return (_col("traits") & traits) > 0


def _described(spans: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    sizes, at = spans["words"].to_numpy(), s.members(spans)
    first, last = spans["first"].to_numpy(), spans["last"].to_numpy()
    hashes = signatures(tokens, at, sizes)
    return spans.drop("key").with_columns(
        **{f"span_{name}": hashes[name] for name in _SIGNATURES},
        traits=np.bitwise_or.reduceat(tokens.records["traits"][tokens.piece[at]], np.cumsum(sizes) - sizes),
        length=tokens.end(last) - tokens.start(first),
        shouted=tokens.shouted[first],
        span_before=tokens.hashes("form", first - 1) * ~tokens.opens_text[first],
        span_after=tokens.hashes("form", (last + 1) % max(len(tokens), 1))
        * (last + 1 < tokens.bounds[tokens.text[last] + 1]),
    )


def _likeness() -> pl.Expr:
    return (
        pl.when("implied").then(SYNONYMOUS)
        .when(_same("exact")).then(EXACT)
        .when(_same("inflected")).then(INFLECTION)
        .when(_same("lemmas")).then(WORD_ORDER)
        .when(_same("roots")).then(DERIVATION)
        .otherwise(SYNONYMOUS)
    )  # fmt: skip


def _match() -> pl.Expr:
    return (
        pl.when("implied").then(HEADING)
        .when(crosses(s.COORDINATED)).then(COORDINATION)
        .when(_col("skipped") > 0).then(GAP)
        .when(trait(v.MISSPELT) & ~_same("exact")).then(MISSPELLING)
        .otherwise("likeness")
    )  # fmt: skip


def _is_plausible() -> pl.Expr:
    """The looser the match, the more it must have to confirm it."""
    likeness, alone = _col("likeness"), (_col("words") == 1) & (_col("size") == 1) & ~_col("implied")
    lone_word = (
        pl.when(_same("exact")).then(True)
        .when(_col("acronym") | (_col("length") <= 3)).then(False)
        .when(trait(v.MISSPELT)).then((likeness == INFLECTION) & (_col("length") >= SHORTEST_LONE_MISSPELLING))
        .otherwise((likeness == INFLECTION) | ((likeness == DERIVATION) & trait(v.ADJECTIVE) & _col("condition")))
    )  # fmt: skip
    in_order = _same("ordered")
    # Words on either side of a comma or an "and" belong together only if the name has them so.
    joined = (
        ~crosses(s.COMMA | s.CONJUNCTION)
        | crosses(s.COORDINATED)
        | (in_order & (_col("joined") | ~crosses(s.CONJUNCTION)))
    )
    return (
        (~alone | lone_word)
        & joined
        & ((_col("before") == 0) | _same("before"))
        & ((_col("after") == 0) | _same("after"))
        & ((_col("concept") >= 0) | ((likeness <= INFLECTION) & ~_col("implied")))
        & ~(_col("implied") & (_col("size") == 1))
        & (trait(v.LOWER | v.ACRONYM | v.CAPITALS) | (_col("length") > 2))
    )


def find_candidates(tokens: Tokens, layout: Layout, dictionary: Dictionary, paper: bool) -> pl.DataFrame:
    """One row for each span, concept and slot, with the entry that matches best. `span` numbers the spans."""
    spans = s.find_spans(tokens, layout, dictionary, loose=not paper)
    span, entry = dictionary.look_up(spans["key"].to_numpy())
    found = np.bincount(span, minlength=spans.height) > 0
    spans, span = _described(spans.filter(found), tokens), (np.cumsum(found) - 1)[span]
    rows = pl.concat([spans[span], dictionary.entries.drop("name")[entry]], how="horizontal")
    origin, likeness = _col("origin"), _col("likeness")
    as_in_paper = (likeness <= INFLECTION) & (origin < Origin.VARIANT) & ~crosses(s.COMMA)
    distance = (
        pl.when((origin == Origin.ALIAS) & (likeness <= INFLECTION))
        .then(likeness - 2)
        .otherwise(
            2 * (likeness - 1).clip(0)
            + origin.is_in([Origin.RELATED, Origin.VARIANT]) * 3
            + (origin != Origin.ALIAS)
            + _col("negated")
        )
    )
    return (
        rows.lazy()
        .with_columns(span=pl.Series(span), entry=pl.Series(entry), likeness=_likeness())
        .filter(_is_plausible(), as_in_paper if paper else True)
        .select(
            "span", "last", "words", "implied", "between", "skipped", "traits", "shouted", "mask", "first",
            "concept", "slot", "entry", "origin", "negated", "acronym", "brand", "no_label_fits", "no_name_fits",
            in_order=_same("ordered"), match=_match().cast(pl.Int8), distance=distance.cast(pl.Int8),
        )
        .sort("span", "concept", "distance", "acronym", "match", "entry")
        .filter(((_col("span") != _col("span").shift()) | (_col("concept") != _col("concept").shift())).fill_null(True))
        .collect()
    )  # fmt: skip
