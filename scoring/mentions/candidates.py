"""Candidate search: the concepts that each span may name, and how closely it matches each."""

import numpy as np
import polars as pl

from scoring.mentions import spans as s
from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import after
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

import os

LABEL_FIRST = bool(int(os.environ.get("LF", 1)))
MOST_LIBERTIES = int(os.environ.get("ML", 3))

_SIGNATURES = ("exact", "inflected", "ordered", "lemmas", "roots")
_col = pl.col


def _same(signature: str) -> pl.Expr:
    return _col(signature) == _col(f"span_{signature}")


def crosses(bits: int) -> pl.Expr:
    return (_col("between") & bits) > 0


def trait(traits: int) -> pl.Expr:
    """Whether any word of the span has one of the traits."""
    return (_col("traits") & traits) > 0


def _described(spans: pl.DataFrame, tokens: Tokens, layout: Layout, dictionary: Dictionary) -> pl.DataFrame:
    known = dictionary.pairs.may_hold(tokens.records["anchor"])[tokens.piece]
    open_class = known & tokens.is_content & ~tokens.has(v.FILLER | v.BARRIER | v.NUMBER) & ~layout.opens_sentence
    sizes, at = spans["words"].to_numpy(), s.members(spans)
    first, last = spans["first"].to_numpy(), spans["last"].to_numpy()
    hashes = signatures(tokens, at, sizes)
    return spans.drop("key").with_columns(
        **{f"span_{name}": hashes[name] for name in _SIGNATURES},
        traits=np.bitwise_or.reduceat(tokens.records["traits"][tokens.piece[at]], np.cumsum(sizes) - sizes),
        length=tokens.end(last) - tokens.start(first),
        shouted=tokens.shouted[first],
        continues=after(open_class)[last],
        ends_in_modifier=tokens.has(v.MODIFIER, last),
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


def _name_has(traits: int) -> pl.Expr:
    """Of a name that is one word."""
    return (_col("name_traits") & traits) > 0


def _lone_word_fits() -> pl.Expr:
    """With no other word to confirm it, a word must be the name, or be related to it in one of a few safe ways."""
    likeness = _col("likeness")
    derived = (trait(v.ADJECTIVE) & _name_has(v.CONDITION)) | (_name_has(v.GERUND) & (_col("origin") == Origin.LABEL))
    return (
        pl.when(_same("exact")).then(True)
        .when(_col("acronym") | (_col("length") <= 3)).then(False)
        .when(trait(v.MISSPELT)).then((likeness == INFLECTION) & (_col("length") >= SHORTEST_LONE_MISSPELLING))
        .otherwise((likeness == INFLECTION) | ((likeness == DERIVATION) & derived))
    )  # fmt: skip


def _liberties() -> pl.Expr:
    """In how many ways a span departs from a name."""
    return pl.sum_horizontal(
        ~_same("ordered") & ~_col("implied"),
        _col("likeness") >= DERIVATION,
        _col("skipped") * 2,
        crosses(s.COORDINATED),
        crosses(s.COMMA),
        trait(v.MISSPELT),
        _col("origin") == Origin.RELATED,
        _col("implied") & (_col("origin") == Origin.RELATED),
    )


def _is_plausible() -> pl.Expr:
    """The looser the match, the more it must have to confirm it."""
    likeness, in_order, implied = _col("likeness"), _same("ordered"), _col("implied")
    alone = (_col("words") == 1) & (_col("size") == 1)
    # Words on either side of a comma or an "and" belong together only if the name has them so.
    joined = (
        pl.when(crosses(s.COORDINATED))
        .then(in_order | ~crosses(s.COMMA))
        .when(crosses(s.CONJUNCTION))
        .then(in_order & _col("joined"))
        .when(crosses(s.COMMA))
        .then(in_order & ~_col("joined"))
        .otherwise(True)
    )
    # In "small umbilical hernia" and "ear with abnormal helix", the last word of the span belongs to what follows.
    rearranged = (
        ~in_order
        | (_col("skipped") > 0)
        | crosses(s.SHARED_START | s.COMMA)
        | _col("negated")
        | (crosses(s.PREPOSITION) & ~_col("prepositional"))
    )
    cut_short = _col("continues") & (
        (rearranged & ~alone) | implied | ((likeness >= DERIVATION) & _col("ends_in_modifier"))
    )
    return (
        (~alone | _lone_word_fits())
        & joined
        & ~cut_short
        & (_liberties() <= MOST_LIBERTIES)
        & ~((_col("skipped") > 0) & crosses(s.COPULA | s.ATTACHED))
        & ((_col("before") == 0) | _same("before"))
        & ((_col("after") == 0) | _same("after"))
        & ((_col("concept") >= 0) | ((likeness <= INFLECTION) & (_col("skipped") == 0) & ~crosses(s.COORDINATED)))
        & ~(
            implied
            & (
                (_col("size") == 1)
                | trait(v.ACRONYM) & ~_col("shouted")
                | ((_col("words") == 1) & trait(v.VAGUE | v.BARRIER))
            )
        )
        & (trait(v.LOWER | v.ACRONYM | v.CAPITALS) | (_col("length") > 2) | (_col("origin") == Origin.ALIAS))
    )


def find_candidates(tokens: Tokens, layout: Layout, dictionary: Dictionary, paper: bool) -> pl.DataFrame:
    """One row for each span, concept and slot, with the entry that matches best. `span` numbers the spans."""
    spans = s.find_spans(tokens, layout, dictionary, loose=not paper)
    span, entry = dictionary.look_up(spans["key"].to_numpy())
    found = np.bincount(span, minlength=spans.height) > 0
    spans, span = _described(spans.filter(found), tokens, layout, dictionary), (np.cumsum(found) - 1)[span]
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
            + (origin == Origin.IDIOM) * 3
            + ((origin == Origin.SYNONYM) & ~_col("acronym") & LABEL_FIRST)
            + _col("negated")
        )
    )
    return (
        rows.lazy()
        .with_columns(span=pl.Series(span), entry=pl.Series(entry), likeness=_likeness())
        .filter(_is_plausible(), as_in_paper if paper else True)
        .select(
            "span", "last", "words", "implied", "between", "skipped", "traits", "shouted", "mask", "first",
            "concept", "slot", "entry", "origin", "negated", "acronym", "brand", "no_label_fits", "no_name_fits", "name_traits",
            weak=_col("weak") & (not paper), in_order=_same("ordered"), match=_match().cast(pl.Int8), distance=distance.cast(pl.Int8),
        )
        .sort("span", "concept", "distance", "acronym", "match", "entry")
        .filter(((_col("span") != _col("span").shift()) | (_col("concept") != _col("concept").shift())).fill_null(True))
        .collect()
    )  # fmt: skip
