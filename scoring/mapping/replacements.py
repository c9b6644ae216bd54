"""What could take the place of a retired concept."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.mapping.families import chosen
from scoring.mapping.items import views
from scoring.mapping.lexical import WordIndex
from scoring.mapping.words import Expander
from scoring.terminology import EdgeKind, Terminology

_OFFERED = 3
_LEAST_SIMILARITY, _LEAST_FOR_AN_ITEM = 0.5, 0.3
_SAME_TOPIC = 0.9
_NEIGHBOUR = 0.55  # the share of its score that an item keeps if it stood beside the retired one
_NEARLY = 0.65  # of the best score, below which an item is not worth offering beside it


@dataclass(frozen=True)
class Replacement:
    code: str
    label: str
    reason: str  # the release's own word for the association, or "similar wording"
    score: float | None = None  # how similar the wording is, from 0 to 1


def find_replacements(
    retired: Sequence[str], old: Terminology, new: Terminology, offered: Collection[str]
) -> dict[str, tuple[Replacement, ...]]:
    """The successors that the new release names or, where it names none, the closest in wording among `offered`."""
    successors: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for code, successor, reason, _ in new.edges.filter(kind=EdgeKind.HISTORICAL.value).iter_rows():
        successors[code].append((successor, reason))
    merged = new.concepts.select("code", "xrefs").explode("xrefs").filter(pl.col("xrefs").is_in(list(retired)))
    for successor, code in merged.iter_rows():
        successors[code].append((successor, "merged into"))

    labels = dict(new.concepts.filter("active").select("code", "label").iter_rows())
    found = {code: _follow(code, successors, labels) for code in retired}
    orphans = [code for code in retired if not found[code] and code in old]
    terms = {code: old[code].names for code in orphans if not old[code].section}
    items = [code for code in orphans if code not in terms]
    return found | similar_wording(terms, new, offered) | _similar_items(items, old, new, offered)


def _compared(asked: pl.DataFrame, held: pl.DataFrame) -> pl.DataFrame:
    """Each pair of items that share words in their topics, with how alike their topics, labels and sections are."""
    vocabulary, expand = pl.concat([asked["label"], held["label"]]), Expander()
    ours, theirs = (
        views(side, vocabulary).with_columns(label=pl.Series(map(expand, side["label"]))) for side in (asked, held)
    )
    names, every = ("topic", "detail", "label", "section"), slice(None)
    cosines = {name: WordIndex(ours[name], theirs[name]).cosines(every) for name in names}
    wording = WordIndex(ours["wording"], theirs["topic"])
    quoted = wording.overlap(every).multiply(1 / wording.passage_lengths**2)
    topic = ((cosines["topic"] + cosines["detail"] + quoted) / 3).tocoo()
    paired: pl.DataFrame = held[topic.col]
    return paired.select(
        "code",
        "label",
        retired=asked["code"].gather(topic.row),
        topic=theirs["topic"].gather(topic.col),
        likeness=topic.data,
        label_likeness=cosines["label"][topic.row, topic.col],
        same_section=asked["section"].gather(topic.row) == pl.col("section"),
        like_section=cosines["section"][topic.row, topic.col] > 0,
        section_gone=~asked["section"].gather(topic.row).is_in(held["section"].implode()),
    )


def _similar_items(
    codes: Sequence[str], old: Terminology, new: Terminology, offered: Collection[str]
) -> dict[str, tuple[Replacement, ...]]:
    """The items that ask about the same thing, one for each topic, in the item's section or else in a like one.

    A questionnaire asks nothing twice, so a new item is a likelier successor than a neighbour that it already had.
    """
    if not codes or not offered:
        return {}
    is_new, likeness = ~pl.col("code").is_in(old.concepts["code"].implode()), pl.col("likeness")
    neighbour = pl.col("same_section") & ~is_new
    # The label tells apart what the topic cannot, such as "presence" from "frequency".
    score = (0.8 * likeness + 0.2 * pl.col("label_likeness")) * pl.when(neighbour).then(_NEIGHBOUR).otherwise(1)
    best = (
        _compared(chosen(old, codes), chosen(new, list(offered)))
        .filter(pl.col("same_section") | (pl.col("section_gone") & pl.col("like_section")))
        .filter(score >= _LEAST_FOR_AN_ITEM, ~neighbour | (likeness >= _SAME_TOPIC))
        .with_columns(score=score.clip(0, 1).round(3), is_new=is_new)
        .sort("score", "code", descending=[True, False])
        .unique(["retired", "topic", "is_new"], keep="first", maintain_order=True)
        .filter(pl.col("score") >= _NEARLY * pl.col("score").max().over("retired"))
    )
    found: dict[str, list[Replacement]] = defaultdict(list)
    for row in best.iter_rows(named=True):
        reason = "new item on a similar topic" if row["is_new"] else "similar topic"
        found[row["retired"]].append(Replacement(row["code"], row["label"], reason, row["score"]))
    return {code: tuple(replacements[:_OFFERED]) for code, replacements in found.items()}


def _follow(
    code: str, successors: Mapping[str, list[tuple[str, str]]], active: Mapping[str, str]
) -> tuple[Replacement, ...]:
    """A successor may be retired in its turn, so go on until an active concept."""
    found, seen, waiting = [], {code}, deque(successors.get(code, []))
    while waiting:
        successor, reason = waiting.popleft()
        if successor in seen:
            continue
        seen.add(successor)
        if successor in active:
            found.append(Replacement(successor, active[successor], reason))
        else:
            waiting += [
                (further, reason if step == reason else f"{reason}, then {step}")
                for further, step in successors.get(successor, [])
            ]
    return tuple(found)


def similar_wording(
    names: Mapping[str, Sequence[str]], release: Terminology, among: Collection[str]
) -> dict[str, tuple[Replacement, ...]]:
    """For each key, the concepts with a name closest to one of its names: the cosine of TF-IDF character trigrams."""
    if not names or not among:
        return {}
    own_names = pl.concat_list("label", "preferred", "synonyms").alias("name")
    known = release.concepts.filter(pl.col("code").is_in(list(among))).select("code", "label", own_names)
    known = known.explode("name")
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to load, and the web server imports this module

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True, dtype=np.float32)
    by_trigram = vectorizer.fit_transform(known["name"]).T.tocsr()
    found = {}
    for key, own in names.items():
        scores = (vectorizer.transform(own) @ by_trigram).toarray().max(axis=0)
        close = np.flatnonzero(scores >= _LEAST_SIMILARITY)
        best = known[close].with_columns(score=scores[close]).sort("score", descending=True, maintain_order=True)
        found[key] = tuple(
            Replacement(code, label, "similar wording", round(score, 3))
            for code, label, _, score in best.unique("code", keep="first", maintain_order=True)
            .head(_OFFERED)
            .iter_rows()
        )
    return found
