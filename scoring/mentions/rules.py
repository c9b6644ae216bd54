"""The rules that remove candidates before any is scored. Each leaves its name in `removed_by`."""

import numpy as np
import polars as pl

from scoring.mentions import spans as s
from scoring.mentions import vocabulary as v
from scoring.mentions.candidates import Match, crosses, trait
from scoring.mentions.names import Origin

RULES = {
    "stop phrase": "This phrase has been marked as never a mention.",
    "heading": "The phrase is a section’s heading.",
    "vague": "Alone, this word is too vague or too common to be a mention.",
    "capitals": "The name is an acronym, and the note does not write it as one.",
    "abbreviation validation": "No name of this concept can be the abbreviation’s long form.",
    "defined otherwise": "The note gives this abbreviation another meaning.",
    "trade name": "A trade name stands for its active substance.",
    "structure of": "“Structure of” a body part is preferred to the “entire” part.",
    "closer match": "Another concept has an alias or a name that is closer to the phrase.",
    "longer match": "The phrase is part of a longer mention.",
    "words taken": "One of these scattered words belongs to a plainer mention.",
    "unsupported": "The acronym has other meanings, and nothing else in the note is related to this one.",
    "pruned": "The mention had more than five candidates, and this was the least connected.",
}
RULE = pl.Enum(list(RULES))

_col = pl.col
STANDING = _col("removed_by").is_null()


def remove(candidates: pl.DataFrame, rule: str, where: pl.Expr) -> pl.DataFrame:
    return candidates.with_columns(
        removed_by=pl.when(STANDING & where).then(pl.lit(rule, RULE)).otherwise("removed_by")
    )


def _in_span(candidates: pl.DataFrame, where: pl.Expr) -> pl.Expr:
    """Whether any standing candidate of the same span meets a condition."""
    return _col("span").is_in(candidates.select(_col("span").filter(STANDING & where))["span"].implode())


def judge_names(candidates: pl.DataFrame, structure: np.ndarray, entire: np.ndarray, paper: bool) -> pl.DataFrame:
    """The rules that look at one span at a time. `structure` and `entire` mark concepts by their labels."""
    rows = candidates.with_columns(removed_by=pl.lit(None, RULE))
    own = _col("origin") != Origin.ALIAS
    if not paper:
        rows = remove(rows, "heading", _col("in_heading"))
        rows = remove(
            rows,
            "vague",
            own
            & (_col("words") == 1)
            & ~_col("implied")
            & ~_col("acronym")
            & trait(v.VAGUE | v.BARRIER | v.FILLER | v.NUMBER),
        )
        other_case = ((_col("traits") ^ _col("name_traits")) & v.MIXED_CASE) > 0
        as_word = ~trait(v.ACRONYM) | other_case | (_col("shouted") & trait(v.ORDINARY))
        rows = remove(rows, "capitals", _col("acronym") & as_word)
    rows = remove(rows, "abbreviation validation", _col("no_label_fits" if paper else "no_name_fits"))
    rows = remove(rows, "trade name", _col("brand"))
    concept = rows["concept"].to_numpy()
    rows = remove(
        rows, "structure of", own & pl.Series(entire[concept]) & _in_span(rows, pl.lit(pl.Series(structure[concept])))
    )
    closest = _col("distance").filter(STANDING).min().over("span")
    stopped = _in_span(rows, (_col("concept") < 0) & (_col("distance") == closest))
    # A stop phrase that names no concept is there for the sake of its parts, and stays to cover them.
    covering = (
        stopped
        & (_col("match") <= Match.INFLECTION)
        & (~_in_span(rows, _col("concept") >= 0) | _in_span(rows, _col("origin") == Origin.IDIOM))
    )
    rows = rows.with_columns(stopped=stopped, covering=covering).filter((_col("concept") >= 0) | _col("covering"))
    rows = remove(rows, "stop phrase", _col("stopped") & (_col("concept") >= 0))
    return remove(rows, "closer match", (_col("distance") > closest) & ((closest < 0) | (not paper)))


def _overlaps(spans: pl.DataFrame, others: pl.DataFrame) -> pl.DataFrame:
    """Pairs of different spans that share a word, with their masks aligned. The other's columns end in `_b`."""

    def by_word(frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame({"row": np.repeat(np.arange(frame.height), frame["words"]), "token": s.members(frame)})

    pairs = by_word(spans).join(by_word(others), on="token", suffix="_b")
    pairs = pl.concat(
        [spans[pairs["row"]], others[pairs["row_b"]].select(pl.all().name.suffix("_b"))], how="horizontal"
    )
    pairs = pairs.filter(_col("span") != _col("span_b"))
    offset = (pairs["first_b"] - pairs["first"]).to_numpy()
    mask_b = pairs["mask_b"].to_numpy()
    aligned = np.where(offset >= 0, mask_b << offset.clip(0), mask_b >> (-offset).clip(0))
    mask = pairs["mask"].to_numpy()
    reach = (2 << (pairs["last"] - pairs["first"]).to_numpy()) - 1
    return pairs.with_columns(shared=np.bitwise_count(mask & aligned), fills_gap=(reach & ~mask & aligned) > 0)


def judge_overlaps(candidates: pl.DataFrame, nested: bool) -> pl.DataFrame:
    """The rules that compare spans with words in common."""
    coordinated = crosses(s.COORDINATED)
    scattered = coordinated | (_col("skipped") > 0) | crosses(s.COMMA) | (~_col("in_order") & (_col("words") > 1))
    spans = (
        candidates.filter(STANDING)
        .unique("span", keep="first")
        .select("span", "first", "last", "mask", "words", "implied", "skipped", coordinated=coordinated,
                scattered=scattered & (_col("distance") >= 0), alias=_col("distance") < 0)
    )  # fmt: skip
    pairs = _overlaps(spans, spans.filter((_col("words") > 1) | _col("implied")))
    inside, around = _col("shared") == _col("words"), _col("shared") == _col("words_b")

    def spans_where(*conditions: pl.Expr) -> pl.Series:
        return pairs.filter(*conditions)["span"].implode()

    rivals = spans_where(
        _col("scattered"), ~_col("scattered_b"), _col("words_b") > 1, ~inside, ~around, ~_col("fills_gap")
    )
    parallel = spans_where(_col("coordinated"), _col("fills_gap"))
    taken = spans.filter(_col("span").is_in(rivals) | (_col("coordinated") & ~_col("span").is_in(parallel)))[
        "span"
    ].implode()
    candidates = remove(candidates, "words taken", _col("span").is_in(taken))
    if nested:
        return candidates
    longer = _col("words_b") > _col("words")
    weaker = around & _col("implied") & ~_col("implied_b")
    return remove(
        candidates,
        "longer match",
        _col("span").is_in(spans_where(inside, longer | weaker, ~_col("span_b").is_in(taken))),
    )
