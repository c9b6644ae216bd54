"""Finding each item's candidates among the target's concepts, by their names and identifiers."""

import re
from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.embeddings import Vectors
from scoring.mapping import texts
from scoring.mapping.evidence import Search
from scoring.mapping.families import topics
from scoring.mapping.items import own_wording
from scoring.mapping.lexical import Scores, WordIndex
from scoring.mapping.words import is_acronym, signs_in_words, tidy
from scoring.progress import Progress
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions

EMBED_ALL = 80_000  # names; of a larger target only a shortlist is embedded
SHORTLIST = 60  # names for each of an item's names
SHORTLISTS_AT_ONCE = 200
CELLS = 20_000_000  # pairs of names that are scored at once
TRUST = {
    "label": 1.0,
    "topic": 0.99,
    "synonym": 0.99,
    "related name": 0.98,
    "wording": 0.95,
    "inclusion": 0.9,
    "everyday term": 0.85,
}
ACRONYM_TRUST = 0.7
_UNSPECIFIED = re.compile(r"[\s,]+(unspecified|not otherwise specified)$", re.IGNORECASE)


def _trusted(names: pl.DataFrame) -> pl.DataFrame:
    """Capitals mark an acronym only beside a label that is not in capitals, as a whole code list can be."""
    label = pl.col("text").first().over("concept")
    acronym = is_acronym(pl.col("text")) & label.str.contains(r"\p{Ll}")
    trust = pl.col("kind").replace_strict(TRUST) * pl.when(acronym).then(ACRONYM_TRUST).otherwise(1)
    guessed = (pl.col("kind") == "topic") & is_acronym(label)  # our reading of a label that is only an acronym
    return names.with_columns(signs_in_words(pl.col("text")), acronym=acronym | guessed, trust=trust.cast(pl.Float32))


def of_items(items: pl.DataFrame, vocabulary: pl.Series) -> pl.DataFrame:
    names = texts.names(items)
    expand = texts.expander(vocabulary)
    labels = names.filter(kind="label")
    topic = [_UNSPECIFIED.sub("", " ".join(parts)) for parts in topics([expand(label) for label in labels["text"]])]
    wording = own_wording(items.select(tidy(pl.col("wording"))).to_series(), topic)
    readings = (
        labels.with_columns(kind=pl.lit(kind), text=pl.Series(text))
        for kind, text in (("topic", topic), ("wording", wording))
    )
    return _trusted(texts.cleaned(names, *readings))


def of_targets(target: Terminology, allowed: NDArray[np.bool_]) -> pl.DataFrame:
    names = texts.names(target.concepts)
    every = texts.cleaned(names, texts.everyday_names(names), texts.inclusions(target.concepts))
    return _trusted(every.filter(pl.lit(pl.Series(allowed)).gather("concept")))


def _shortlists(words: WordIndex, queries: int, progress: Progress) -> list[Positions]:
    """For each query, the target names that share the most with it, by words alone."""
    kept = []
    for start in range(0, queries, 64):
        progress("Retrieving a shortlist", start / queries)
        cosines = words.cosines(slice(start, min(start + 64, queries)))
        for begin, end in pairwise(cosines.indptr):
            scores, names = cosines.data[begin:end], cosines.indices[begin:end]
            best = names[np.argpartition(-scores, SHORTLIST)[:SHORTLIST]] if len(names) > SHORTLIST else names
            kept.append(best.astype(np.int64))
    return kept


class _Pool:
    """The target's names that items are compared with: all of them or, of a large target, each item's shortlist."""

    def __init__(self, search: Search, held: pl.DataFrame, words: WordIndex, queries: int) -> None:
        self._concepts, self._spare = held["concept"].to_numpy(), texts.starts(held)[: search.candidates]
        self.is_whole = len(held) <= EMBED_ALL
        self._shortlists = [] if self.is_whole else _shortlists(words, queries, search.progress)

    def passages(self, queries: slice, cited: pl.Series) -> Positions:
        """Rows of the names, in order. A shortlist comes with its concepts' labels and with the `cited` concepts'.

        A few spare labels are added, so that an item that shares no word with any name gets its rows too.
        """
        if self.is_whole:
            return np.arange(len(self._concepts))
        listed = np.concatenate(self._shortlists[queries])
        labels = np.searchsorted(self._concepts, np.r_[self._concepts[listed], cited.to_numpy()])
        return np.unique(np.r_[listed, labels, self._spare]).astype(np.int64)


def cross_referenced(items: pl.DataFrame, source: Terminology, target: Terminology) -> pl.DataFrame:
    """Pairs in which one concept cites the other, or both cite a third."""

    def identifiers(concepts: pl.DataFrame, prefix: str, name: str) -> pl.DataFrame:
        own = (
            pl.when(pl.col("code").str.contains(":"))
            .then("code")
            .otherwise(pl.lit(f"{prefix}:" if prefix else None, pl.String) + pl.col("code"))
        )
        listed = concepts.select(pl.int_range(pl.len()).alias(name), id=pl.concat_list(own, "xrefs"))
        found = listed.explode("id", empty_as_null=False).drop_nulls()
        found = found.with_columns(pl.col("id").str.to_uppercase().str.replace("^MSH:", "MESH:")).unique()
        return found.filter(pl.len().over("id") <= 3)  # one that many concepts cite is a class or a paper

    ours = identifiers(items, source.info.prefix, "item")
    return (
        ours.join(identifiers(target.concepts, target.info.prefix, "target"), on="id")
        .group_by("item", "target")
        .agg(xref=pl.col("id").min())
    )


def _best_pairs(
    asked: pl.DataFrame, held: pl.DataFrame, meaning: Scores, words: Scores, cited: pl.DataFrame, keep: int
) -> pl.DataFrame:
    """From two scores for each `asked` and each `held` name, each item's `keep` nearest concepts and those `cited`."""
    both = np.minimum(words, 1, out=words) + meaning
    both *= held["trust"].to_numpy() / 2
    both *= asked["trust"].to_numpy()[:, None]
    firsts, starts = texts.starts(asked), texts.starts(held)
    by_item = np.stack([rows.max(axis=0) for rows in np.split(both, firsts[1:])])
    keep = min(keep, len(starts))
    best = np.argpartition(-np.maximum.reduceat(by_item, starts, axis=1), keep - 1, axis=1)[:, :keep]
    items, concepts = asked["concept"].to_numpy()[firsts], held["concept"].to_numpy()[starts]
    pairs = pl.concat([pl.DataFrame({"item": items.repeat(keep), "target": concepts[best].ravel()}), cited]).unique()
    ours = asked.select("query", item="concept", row=pl.int_range(pl.len()))
    theirs = held.select("passage", target="concept", column=pl.int_range(pl.len()))
    named = pairs.join(ours, on="item").join(theirs, on="target").sort("row", "column")
    at = (named["row"].to_numpy(), named["column"].to_numpy())
    scored = named.with_columns(nearness=both[at], meaning=meaning[at], words=words[at])
    return scored.group_by("item", "target").agg(
        pl.col("query", "passage", "nearness", "meaning", "words").get(pl.col("nearness").arg_max()),
        labels=pl.col("nearness").first(),
    )


def nearest(
    search: Search, asked: pl.DataFrame, held: pl.DataFrame, words: WordIndex, crossed: pl.DataFrame
) -> tuple[pl.DataFrame, Vectors]:
    """Each item's candidates, with the pair of names that is nearest in meaning and words, and the `asked` vectors."""
    asked, held = asked.with_columns(query=pl.int_range(pl.len())), held.with_columns(passage=pl.int_range(pl.len()))
    crossed = crossed.filter(pl.col("target").is_in(held["concept"].implode())).select("item", "target")
    pool = _Pool(search, held, words, len(asked))
    embedded = pool.passages(slice(None), crossed["target"])
    ours, theirs = (search.embed(side["text"].str.to_lowercase().to_list()) for side in (asked, held[embedded]))
    bounds, count, frames = np.r_[texts.starts(asked), len(asked)], len(search.items), []
    queries_at_once = CELLS // len(held) if pool.is_whole else SHORTLISTS_AT_ONCE
    step = max(1, queries_at_once * count // len(asked))
    for first in range(0, count, step):
        search.progress("Comparing names", first / count)
        rows = slice(bounds[first], bounds[min(first + step, count)])
        cited = crossed.filter(pl.col("item").is_between(first, first + step, "left"))
        passages = pool.passages(rows, cited["target"])
        meaning = ours[rows] @ (theirs if pool.is_whole else theirs[np.searchsorted(embedded, passages)]).T
        overlap = words.cosines(rows)[:, passages].toarray()
        frames.append(_best_pairs(asked[rows], held[passages], meaning, overlap, cited, search.candidates))
    return pl.concat(frames).sort("item", "target"), ours
