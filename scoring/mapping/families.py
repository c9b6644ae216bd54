"""An item's topic, apart from the boilerplate that it shares with others, and the items that share a topic."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

import polars as pl

from scoring.mapping.words import STOP_WORDS, Expander, tidy, word_list
from scoring.terminology import Terminology

_BREAK = re.compile(r":\s+|\s+[-–—]\s+|\s*[()\[\]]\s*")
_WORD = re.compile(r"[^\W\d_]+")
MIN_LEAD_IN, MAX_LEAD_IN = 4, 30  # words
MIN_SHARING = 3  # items


@cache
def _form_words() -> frozenset[str]:
    return STOP_WORDS | {"a", *_WORD.findall(" ".join(word_list("form_words").values()))}


def is_framing(text: str) -> bool:
    """Whether the text says only who is asked, when or how, like "Discharge goal" or "in the last 7 days"."""
    words = _WORD.findall(text.lower().replace("while not", "while"))
    return any(len(word) > 1 for word in words) and all(word in _form_words() for word in words)


def _without_lead_ins(labels: Sequence[str]) -> list[str]:
    """Drop an opening that several items share and that is mostly framing: "How much difficulty do you have…"."""
    split = [tuple(label.split()) for label in labels]
    framing = {word: is_framing(word) or word.isdigit() for word in {word for words in split for word in words}}

    def openings(words: tuple[str, ...]) -> list[tuple[str, ...]]:
        ends = range(MIN_LEAD_IN, min(len(words), MAX_LEAD_IN))
        return [
            words[:n] for n in ends if framing[words[n - 1]] and sum(map(framing.__getitem__, words[:n])) >= 0.7 * n
        ]

    sharing = defaultdict(set)
    for words in split:
        for opening in openings(words):
            sharing[opening].add(words)
    cuts = (max((len(o) for o in openings(words) if len(sharing[o]) >= MIN_SHARING), default=0) for words in split)
    return [" ".join(words[cut:]) for words, cut in zip(split, cuts, strict=True)]


def topics(labels: Sequence[str]) -> list[list[str]]:
    """The parts of each label that are not framing. "Eating (Discharge goal)" gives ["Eating"]."""
    pieces = ([part for part in _BREAK.split(label) if part] for label in _without_lead_ins(labels))
    return [[part for part in parts if not is_framing(part)] or parts or [""] for parts in pieces]


def family_numbers(items: pl.DataFrame) -> pl.Series:
    """For each concept row, the first row of the same section and type that frames the same topic in another way.

    Rows that merely have the same label, like each "Other" of a classification, are no family.
    """
    labels = items.select(tidy(pl.col("label")))["label"]
    expand = Expander()
    keys = [" ".join(parts).lower() for parts in topics([expand(label) for label in labels])]
    keyed = items.select("section", "tag", "label", key=pl.Series(keys, dtype=pl.String)).with_row_index("row")
    alike = ("section", "tag", "key")
    family = pl.when(pl.col("label").n_unique().over(alike) > 1).then(pl.col("row").min().over(alike)).otherwise("row")
    return keyed.select(family=family.cast(pl.Int64))["family"]


def chosen(source: Terminology, codes: Sequence[str] | None) -> pl.DataFrame:
    """The concept rows of `codes`, in code order, or else every active one."""
    if codes is None:
        return source.concepts.filter("active")
    return source.concepts[source.positions(sorted(set(codes)))]


def families(source: Terminology, codes: Sequence[str] | None = None) -> list[list[str]]:
    """Groups of items that ask the same thing, such as on admission, at discharge and as a goal."""
    items = chosen(source, codes)
    groups = items.group_by(family_numbers(items), maintain_order=True).agg("code")["code"]
    return [group for group in groups.to_list() if len(group) > 1]
