"""The rules that remove candidates before any is scored. Each leaves its name in `removed_by`."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from scoring.mentions import spans as s
from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import Flags
from scoring.mentions.candidates import CORRECTED, Match, crosses, trait
from scoring.mentions.entries import NO_CONCEPT
from scoring.mentions.names import Doubt, Origin

RULES = {
    "stop phrase": "This phrase is marked as never a mention.",
    "corrected": "A researcher corrected this mention, in this note alone.",
    "unreliable match": "In the labelled notes, matches of this kind were mostly wrong.",
    "heading": "The phrase is a section’s heading.",
    "vague": "Alone, this word is too vague or too common to be a mention.",
    "capitals": "The name is an acronym, and the note does not write it as one.",
    "abbreviation validation": "No name of this concept can be the abbreviation’s long form.",
    "usual meaning": "In clinical notes, this acronym nearly always means something else.",
    "defined otherwise": "The note gives this abbreviation another meaning.",
    "trade name": "A trade name stands for its active substance.",
    "structure of": "“Structure of” a body part is preferred to the “entire” part.",
    "closer match": "Another concept has an alias or a name that is closer to the phrase.",
    "longer match": "The phrase is part of a longer mention, or of a set phrase that means something else.",
    "words taken": "These scattered words do not belong together here.",
    "unsupported": "The acronym may have other meanings, and too little in the note is related to this one.",
    "pruned": "The mention had more than five candidates, and this was the least connected.",
}
_RULE = pl.Enum(list(RULES))

_col = pl.col
STANDING = _col("removed_by").is_null()
NAMES_CONCEPT = _col("concept") != NO_CONCEPT


@dataclass(frozen=True, eq=False)
class BodyParts:
    """Which concepts are labelled as the "structure of" a part, and which as the "entire" part."""

    structure: Flags
    entire: Flags

    @classmethod
    def of(cls, labels: pl.Series) -> Self:
        lines = labels.list.join("\n").str.to_lowercase()
        patterns = (r"(?m)^structure of | structure(?: \(body structure\))?$", r"(?m)^entire ")
        return cls(*(np.append(lines.str.contains(pattern).to_numpy(), False) for pattern in patterns))


def remove(candidates: pl.DataFrame, rule: str, where: pl.Expr) -> pl.DataFrame:
    return candidates.with_columns(
        removed_by=pl.when(STANDING & where).then(pl.lit(rule, _RULE)).otherwise("removed_by")
    )


def _spans_with(rows: pl.DataFrame, *conditions: pl.Expr, column: str = "span") -> pl.Expr:
    """Whether a span, named in `column`, has a row that meets the conditions."""
    spans = rows.select(_col("span").filter(*conditions)) if conditions else rows
    return _col(column).is_in(spans["span"].implode())


def judge_names(candidates: pl.DataFrame, parts: BodyParts, unreliable: list[int], paper: bool) -> pl.DataFrame:
    """The rules that look at one span at a time."""
    concept = candidates["concept"].to_numpy()
    rows = candidates.with_columns(
        removed_by=pl.lit(None, _RULE), structure=parts.structure[concept], entire=parts.entire[concept]
    )
    own = _col("origin") != Origin.ALIAS
    rows = remove(rows, "unreliable match", own & _col("match").is_in(unreliable))
    if not paper:
        lone_word = (_col("words") == 1) & ~_col("implied") & ~_col("acronym")
        other_case = ((_col("traits") ^ _col("name_traits")) & v.MIXED_CASE) > 0
        as_word = ~trait(v.ACRONYM) | other_case | (_col("shouted") & trait(v.ORDINARY))
        rows = remove(rows, "heading", _col("in_heading") & ~CORRECTED)
        rows = remove(rows, "vague", own & lone_word & trait(v.VAGUE | v.BARRIER | v.FILLER | v.NUMBER))
        rows = remove(rows, "capitals", _col("acronym") & as_word)
        rows = remove(rows, "usual meaning", _col("doubt") == Doubt.UNUSUAL)
    rows = remove(rows, "abbreviation validation", _col("no_label_fits" if paper else "no_name_fits"))
    rows = remove(rows, "trade name", _col("brand"))
    rows = remove(rows, "structure of", own & _col("entire") & _spans_with(rows, STANDING, _col("structure")))

    rows = rows.with_columns(closest=_col("distance").filter(STANDING).min().over("span"))
    rows = rows.with_columns(stopped=_spans_with(rows, STANDING, ~NAMES_CONCEPT, _col("distance") == _col("closest")))
    # An idiom, or a stop phrase that names no concept, is there for the sake of its parts, and stays to cover them.
    for_its_parts = (_col("origin") == Origin.IDIOM) | ~_spans_with(rows, STANDING, NAMES_CONCEPT)
    rows = rows.filter(NAMES_CONCEPT | (_col("stopped") & for_its_parts & (_col("match") <= Match.INFLECTION)))
    rows = remove(rows, "stop phrase", _col("stopped") & NAMES_CONCEPT)
    return remove(rows, "closer match", (_col("distance") > _col("closest")) & ((_col("closest") < 0) | (not paper)))


def _overlaps(spans: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Pairs of different spans that share a word. The other's columns end in `_b`."""

    def by_word(frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({"row": np.repeat(np.arange(frame.height), frame["words"]), "token": s.members(frame)})

    rows = by_word(spans).join(by_word(others), on="token", suffix="_b")
    pairs = spans[rows["row"]].hstack(others[rows["row_b"]].select(pl.all().name.suffix("_b")))
    pairs = pairs.filter(_col("span") != _col("span_b"))
    mask, other, offset = (
        column.to_numpy() for column in pairs.select("mask", "mask_b", _col("first_b") - _col("first"))
    )
    other = np.where(offset >= 0, other << offset.clip(0), other >> (-offset).clip(0))
    gaps = ((2 << (pairs["last"] - pairs["first"]).to_numpy()) - 1) & ~mask
    return pairs.with_columns(shared=np.bitwise_count(mask & other), fills_gap=(gaps & other) > 0)


def judge_overlaps(candidates: pl.DataFrame, nested: bool) -> pl.DataFrame:
    """The rules that compare spans with words in common. Idioms and stop phrases have then done their work, and go."""
    scattered = crosses(s.COORDINATED | s.COMMA) | (_col("skipped") > 0) | (~_col("in_order") & (_col("words") > 1))
    spans = candidates.filter(STANDING).unique("span", keep="first").select(
        "span", "first", "last", "mask", "words", "implied", "concept",
        coordinated=crosses(s.COORDINATED), scattered=scattered & ~CORRECTED,
    )  # fmt: skip
    pairs = _overlaps(spans, spans.filter(_col("words") > 1))
    inside, around = _col("shared") == _col("words"), _col("shared") == _col("words_b")

    # Scattered words yield to a plain mention that needs one of them, and a list needs another mention among its items.
    crossed = _spans_with(pairs, _col("scattered"), ~_col("scattered_b"), ~inside, ~around, ~_col("fills_gap"))
    taken = spans.filter(crossed | (_col("coordinated") & ~_spans_with(pairs, _col("fills_gap"))))
    candidates = remove(candidates, "words taken", _spans_with(taken))

    pairs = pairs.filter(inside, ~_spans_with(taken, column="span_b"))
    longer = (_col("words_b") > _col("words")) & ((_col("concept_b") == NO_CONCEPT) | (not nested))
    candidates = remove(candidates, "longer match", _spans_with(pairs, longer))
    # A heading supplies a body site only to words that are no mention without it.
    needless = _spans_with(_overlaps(spans.filter("implied"), spans.filter(~_col("implied"))), inside, around)
    return remove(candidates, "closer match", needless).filter(NAMES_CONCEPT)
