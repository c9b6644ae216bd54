"""What could take the place of a retired concept."""

from collections import defaultdict, deque
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from scoring.mapping.families import chosen, topics
from scoring.mapping.words import Expander
from scoring.terminology import EdgeKind, Terminology

_OFFERED = 3
_LEAST_SIMILARITY, _LEAST_FOR_A_NEW_ITEM = 0.5, 0.4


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
    orphans = {code: old[code].names for code in retired if not found[code] and code in old}
    found |= similar_wording(orphans, new, offered)
    # A questionnaire asks nothing twice, so an item's successor is likelier to be new than to be its closest neighbour.
    items = {code: names for code, names in orphans.items() if old[code].section}
    added = [code for code in offered if code not in old]
    for code, fresh in similar_wording(items, new, added, _LEAST_FOR_A_NEW_ITEM).items():
        named = tuple(replace(match, reason="new item with similar wording") for match in fresh)
        found[code] = named + tuple(match for match in found[code] if match.code in old)
    return found | _same_topic([code for code in items if not found.get(code)], old, new, offered)


def _topics(release: Terminology, codes: Collection[str]) -> pl.DataFrame:
    items, expand = chosen(release, list(codes)), Expander()
    named = [" ".join(parts) for parts in topics([expand(label) for label in items["label"]])]
    return items.select("code", "label", name=pl.Series(named, dtype=pl.String))


def _same_topic(
    codes: Sequence[str], old: Terminology, new: Terminology, offered: Collection[str]
) -> dict[str, tuple[Replacement, ...]]:
    """Items that ask about the same thing in another frame: "Eating: self-performance" and "Eating (Dschg Perf)"."""
    if not codes or not offered:
        return {}
    names = {code: [topic] for code, _, topic in _topics(old, codes).iter_rows()}
    return _closest(names, _topics(new, offered), _LEAST_SIMILARITY, "similar topic")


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
    names: Mapping[str, Sequence[str]], release: Terminology, among: Collection[str], least: float = _LEAST_SIMILARITY
) -> dict[str, tuple[Replacement, ...]]:
    """For each key, the concepts with a name closest to one of its names: the cosine of TF-IDF character trigrams."""
    if not names or not among:
        return {}
    own_names = pl.concat_list("label", "preferred", "synonyms").alias("name")
    known = release.concepts.filter(pl.col("code").is_in(list(among))).select("code", "label", own_names)
    return _closest(names, known.explode("name"), least, "similar wording")


def _closest(
    names: Mapping[str, Sequence[str]], known: pl.DataFrame, least: float, reason: str
) -> dict[str, tuple[Replacement, ...]]:
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to load, and the web server imports this module

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 3), sublinear_tf=True, dtype=np.float32)
    by_trigram = vectorizer.fit_transform(known["name"]).T.tocsr()
    found = {}
    for key, own in names.items():
        scores = (vectorizer.transform(own) @ by_trigram).toarray().max(axis=0)
        close = np.flatnonzero(scores >= least)
        best = known[close].with_columns(score=scores[close]).sort("score", descending=True, maintain_order=True)
        found[key] = tuple(
            Replacement(code, label, reason, round(score, 3))
            for code, label, _, score in best.unique("code", keep="first", maintain_order=True)
            .head(_OFFERED)
            .iter_rows()
        )
    return found
