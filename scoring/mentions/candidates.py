"""Candidate search: the concepts that each span may name, and how closely it matches each."""

from enum import IntEnum

import numpy as np
import polars as pl

from scoring.mentions import spans as s
from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import Flags, Indices
from scoring.mentions.dictionary import Dictionary
from scoring.mentions.layout import Layout
from scoring.mentions.names import Origin
from scoring.mentions.tokens import Tokens, signatures


class Match(IntEnum):
    """How a span matches a name, from the closest to the loosest. The first five say how alike their words are."""

    EXACT = 0
    INFLECTION = 1
    WORD_ORDER = 2
    DERIVATION = 3
    SYNONYMOUS_WORDS = 4
    MISSPELLING = 5
    GAP = 6
    COORDINATION = 7
    HEADING = 8
    DEFINED_IN_THE_NOTE = 9
    MEANING = 10
    CORRECTION = 11


MATCHES = tuple(match.name.lower().replace("_", " ") for match in Match)
MOST_LIBERTIES = 3
SHORTEST_LONE_MISSPELLING = 9  # a shorter word, with no other to confirm it, is more often a different word

_ABNORMAL = v.anchor_of("abnormal")

_col = pl.col
_LIKENESS, _ORIGIN, _IMPLIED = _col("likeness"), _col("origin"), _col("implied")
CORRECTED = _col("distance") < 0  # an alias or a stop phrase, word for word
_SKIPS = _col("skipped") > 0
_ALONE = (_col("words") == 1) & (_col("size") == 1)


def crosses(bits: int) -> pl.Expr:
    return (_col("between") & bits) > 0


def trait(traits: int, column: str = "traits") -> pl.Expr:
    """Whether any word of the span, or with `name_traits` of the name, has one of the traits."""
    return (_col(column) & traits) > 0


def _same(signature: str) -> pl.Expr:
    return _col(signature) == _col(f"span_{signature}")


def _described(spans: pl.DataFrame, tokens: Tokens, layout: Layout, known: Flags) -> pl.DataFrame:
    """What the spans look like, and what stands around them."""
    sizes, first, last = (spans[column].to_numpy() for column in ("words", "first", "last"))
    hashes = signatures(tokens, s.members(spans), sizes)
    open_class = known & ~tokens.has(v.FILLER | v.BARRIER | v.NUMBER) & ~layout.opens_sentence
    hyphenated = (
        tokens.before(tokens.has(v.HYPHEN) & ~tokens.has(v.SPACED)) & ~tokens.has(v.SPACED) & ~layout.opens_sentence
    )
    return spans.drop("key").with_columns(
        **{f"span_{name}": hashes[name] for name in ("exact", "inflected", "ordered", "lemmas", "roots")},
        traits=hashes["traits"],
        length=tokens.end(last) - tokens.start(first),
        shouted=tokens.shouted[first],
        continues=tokens.after(open_class | tokens.after(open_class & hyphenated))[last],  # also across a hyphen
        hyphenated=hyphenated[first],
        opens_abnormal=tokens.hashes("sense", first) == _ABNORMAL,
        ends_vaguely=tokens.has(v.VAGUE, last),
        ends_in_modifier=tokens.has(v.MODIFIER, last),
        observed=layout.is_observation(first),
        in_heading=layout.in_heading[last],
        span_before=tokens.hashes("form", first - 1) * ~tokens.opens_text[first],
        span_after=tokens.hashes("form", np.minimum(last + 1, len(tokens) - 1))
        * tokens.after(tokens.has(v.WORD))[last],
    )


def _likeness() -> pl.Expr:
    return (
        pl.when(_IMPLIED).then(Match.SYNONYMOUS_WORDS.value)
        .when(_same("exact")).then(Match.EXACT.value)
        .when(_same("inflected")).then(Match.INFLECTION.value)
        .when(_same("lemmas")).then(Match.WORD_ORDER.value)
        .when(_same("roots")).then(Match.DERIVATION.value)
        .otherwise(Match.SYNONYMOUS_WORDS.value)
    )  # fmt: skip


def _match() -> pl.Expr:
    return (
        pl.when(_IMPLIED).then(Match.HEADING.value)
        .when(crosses(s.COORDINATED)).then(Match.COORDINATION.value)
        .when(_SKIPS).then(Match.GAP.value)
        .when(trait(v.MISSPELT) & ~_same("exact")).then(Match.MISSPELLING.value)
        .otherwise(_LIKENESS)
    )  # fmt: skip


def _distance() -> pl.Expr:
    """Ranks the names that one span matches."""
    by_origin = {Origin.ALIAS: 0, Origin.LABEL: 1, Origin.RELATED: 4, Origin.VARIANT: 4, Origin.IDIOM: 4}
    # Which concept has an acronym as its label, and which as a synonym, says nothing of what a note means by it.
    origin = pl.when("acronym").then(1).otherwise(_ORIGIN.replace_strict(by_origin, default=2, return_dtype=pl.Int32))
    return (
        pl.when((_ORIGIN == Origin.ALIAS) & (_LIKENESS <= Match.INFLECTION))
        .then(_LIKENESS - 2)
        .otherwise(2 * (_LIKENESS - 1).clip(0) + origin + _col("negated"))
    )


def _lone_word_fits() -> pl.Expr:
    """With no other word to confirm it, a word must be the name, or be related to it in one of a few safe ways."""
    inflected = _LIKENESS == Match.INFLECTION
    derived = (trait(v.ADJECTIVE) & trait(v.CONDITION, "name_traits")) | (
        trait(v.GERUND, "name_traits")
        & (_ORIGIN == Origin.LABEL)
        & ~trait(v.MODIFIER | v.ADJECTIVE)
        & ~_col("continues")
    )
    return (
        pl.when(_same("exact")).then(True)
        .when(_col("acronym") | (_col("length") <= 3)).then(False)
        .when(trait(v.MISSPELT)).then(inflected & (_col("length") >= SHORTEST_LONE_MISSPELLING))
        .otherwise(inflected | ((_LIKENESS == Match.DERIVATION) & derived))
    )  # fmt: skip


def _liberties() -> pl.Expr:
    """How far a span departs from a name. Each departure is safe alone, and several together find nonsense."""
    reordered = ~_same("ordered") & ~_IMPLIED
    return pl.sum_horizontal(
        reordered,
        _LIKENESS >= Match.DERIVATION,
        _SKIPS * 2,
        _SKIPS & reordered & ~_col("observed"),
        crosses(s.COORDINATED | s.COMMA),
        trait(v.MISSPELT),
        _ORIGIN.is_in([Origin.RELATED, Origin.VARIANT]),
        ((_ORIGIN == Origin.RELATED) & _IMPLIED) * 2,
        ((_ORIGIN == Origin.ALIAS) & (_SKIPS | (_LIKENESS > Match.INFLECTION))) * 2,
        trait(v.ACRONYM, "name_traits") & trait(v.LOWER, "name_traits") & ~trait(v.ACRONYM),
    )


def _is_ill_joined(trusted: pl.Expr) -> pl.Expr:
    """Whether what stands between the words shows that they do not belong together as the name has them."""
    in_order = _same("ordered")
    # Outside an examination, items with no "and" or "or" share nothing: "renal disease, hypertension".
    enumerated = ~crosses(s.CONJUNCTION) & ~_col("observed")
    listed = (
        pl.when(crosses(s.COORDINATED)).then(crosses(s.COMMA) & (~in_order | enumerated))
        .when(crosses(s.CONJUNCTION)).then(~in_order | ~_col("joined"))
        .when(crosses(s.COMMA | s.BRACKET)).then(~in_order | _col("joined") | (_LIKENESS > Match.INFLECTION))
        .otherwise(False)
    )  # fmt: skip
    # "Neck with webbing" is how an examination is written. "Families with cancer" is not familial cancer.
    loosely_tied = crosses(s.LOOSE_TIE) & ~(in_order & _col("prepositional")) & (_col("negated") | ~_col("observed"))
    stated = crosses(s.COPULA) & (_SKIPS | (trait(v.NUMERAL | v.VAGUE) & ~_col("observed")))
    # In "rare genetic disorder", the skipped word says more than the two that are matched.
    hollow = (_col("words") == 2) & _col("ends_vaguely") & ~_col("observed")
    return listed | ((loosely_tied | stated) & ~trusted) | (_SKIPS & (crosses(s.ATTACHED) | hollow))


def _is_cut_short() -> pl.Expr:
    """In "small umbilical hernia" and "ear with abnormal helix", the span's last word belongs to what follows."""
    added_preposition = crosses(s.PREPOSITION) & ~_col("prepositional")
    rearranged = ~_same("ordered") | _SKIPS | crosses(s.SHARED_START | s.COMMA) | added_preposition
    attributive = _col("negated") | (_col("opens_abnormal") & ~crosses(s.PREPOSITION))  # "(ab)normal brain scan"
    reworded = _LIKENESS >= Match.DERIVATION
    at_end = _col("continues") & (
        ((rearranged | attributive) & ~_ALONE) | _IMPLIED | (reworded & _col("ends_in_modifier"))
    )
    return at_end | (_col("hyphenated") & (reworded | _SKIPS | (_ORIGIN == Origin.VARIANT)))


def _is_plausible() -> pl.Expr:
    """The looser the match, the more it must have to confirm it."""
    is_alias, bare = _ORIGIN == Origin.ALIAS, (_col("words") == 1) & trait(v.VAGUE | v.BARRIER)
    word_for_word = (_LIKENESS <= Match.INFLECTION) & ~_SKIPS & ~crosses(s.COORDINATED)
    return pl.all_horizontal(
        ~_ALONE | _lone_word_fits(),
        _liberties() <= MOST_LIBERTIES,
        ~_is_ill_joined(is_alias & word_for_word),
        ~_is_cut_short() | (is_alias & word_for_word),
        (_col("before") == 0) | _same("before"),
        (_col("after") == 0) | _same("after"),
        ~_col("negated") | _ALONE | is_alias | _col("observed"),  # "normal lips" is a finding only in an examination
        (_ORIGIN != Origin.IDIOM) | word_for_word,
        ~_IMPLIED | ((_col("size") > 1) & ~bare & (_col("shouted") | ~trait(v.ACRONYM))),
        trait(v.ACRONYM) | (_col("length") > 2) | is_alias,
    )


def _is_in_paper() -> pl.Expr:
    """The paper looks up runs of words among the release's names and their lexical variants."""
    return (_LIKENESS <= Match.INFLECTION) & (_ORIGIN < Origin.VARIANT) & ~crosses(s.COMMA)


def _best_of_each(span: Indices, concept: Indices, rank: Indices) -> Indices:
    order = np.lexsort((rank, span * 2**32 + concept))
    return np.extract(np.diff(span[order], prepend=-1) | np.diff(concept[order], prepend=0), order)


def find_candidates(tokens: Tokens, layout: Layout, dictionary: Dictionary, paper: bool) -> pl.DataFrame:
    """One row for each span and concept, with the entry that matches best, in the order of `span`."""
    known = dictionary.pairs.may_hold(tokens.records["anchor"])[tokens.piece] & tokens.is_content
    spans = s.find_spans(tokens, layout, dictionary, known, loose=not paper)
    span, entry = dictionary.look_up(spans["key"].to_numpy())
    found = np.bincount(span, minlength=spans.height) > 0
    spans, span = _described(spans.filter(found), tokens, layout, known), (np.cumsum(found) - 1)[span]
    rows = (
        pl.concat([spans[span], dictionary.entries.drop("name", "key")[entry]], how="horizontal")
        .lazy()
        .with_columns(span=pl.Series(span), entry=pl.Series(entry), likeness=_likeness())
        .filter(_is_plausible(), _is_in_paper() if paper else True)
        .select(
            "span", "first", "last", "mask", "words", "implied", "between", "skipped", "traits", "shouted",
            "in_heading", "entry", "concept", "slot", "origin", "negated", "acronym", "brand", "no_label_fits",
            "no_name_fits", "name_traits", doubt=_col("doubt") * (not paper), in_order=_same("ordered"),
            match=_match().cast(pl.Int8), distance=_distance().cast(pl.Int8), uncertain=False, family=False,
        )
        .collect(engine="in-memory")
    )  # fmt: skip
    rank = (_col("distance").cast(pl.Int64) * 2 + _col("acronym")) * len(Match) + _col("match")
    return rows[_best_of_each(*(column.to_numpy() for column in rows.select("span", "concept", rank)))]
