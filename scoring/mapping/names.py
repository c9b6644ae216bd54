"""Finding each item's candidates among the target's concepts, by their names and identifiers."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.embeddings import Vectors
from scoring.mapping import texts
from scoring.mapping.families import topics
from scoring.mapping.items import own_wording
from scoring.mapping.lexical import WordIndex
from scoring.mapping.words import is_acronym, tidy
from scoring.progress import Progress
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions

EMBED_ALL = 80_000  # names; of a larger target only a shortlist is embedded
SHORTLIST = 60  # names for each of an item's names
CELLS = 20_000_000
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


def _trusted(names: pl.DataFrame) -> pl.DataFrame:
    """Capitals mark an acronym only beside a label that is not in capitals, as a whole code list can be."""
    label = pl.col("text").first().over("concept")
    acronym = is_acronym(pl.col("text")) & label.str.contains(r"\p{Ll}")
    trust = pl.col("kind").replace_strict(TRUST) * pl.when(acronym).then(ACRONYM_TRUST).otherwise(1)
    guessed = (pl.col("kind") == "topic") & is_acronym(label)  # our reading of a label that is only an acronym
    return names.with_columns(acronym=acronym | guessed, trust=trust.cast(pl.Float32))


def of_items(items: pl.DataFrame, vocabulary: pl.Series) -> pl.DataFrame:
    names = texts.names(items)
    expand = texts.expander(vocabulary)
    labels = names.filter(kind="label")
    topic = [" ".join(parts) for parts in topics([expand(label) for label in labels["text"]])]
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


def _shortlist(words: WordIndex, queries: int, progress: Progress) -> Positions:
    """The target names that share the most with any query, by words alone."""
    kept = []
    for start in range(0, queries, 64):
        progress("Retrieving a shortlist", start / queries)
        cosines = words.cosines(slice(start, min(start + 64, queries)))
        for begin, end in zip(cosines.indptr, cosines.indptr[1:], strict=False):
            scores, names = cosines.data[begin:end], cosines.indices[begin:end]
            kept.append(
                names[np.argpartition(-scores, SHORTLIST)[:SHORTLIST]] if len(names) > SHORTLIST else names.copy()
            )
    return np.concatenate(kept).astype(np.int64)


def worth_embedding(
    held: pl.DataFrame, words: WordIndex, queries: int, cited: pl.Series, spare: int, progress: Progress
) -> pl.DataFrame:
    """The `held` names, numbered as `passage`. Of a large target, only the shortlist and its concepts' labels.

    The `cited` concepts are kept too, and `spare` others, so that an item that shares no word gets its rows.
    """
    near = held.with_columns(passage=pl.int_range(pl.len()))
    if len(held) <= EMBED_ALL:
        return near
    listed, concept = pl.col("passage").is_in(_shortlist(words, queries, progress)), pl.col("concept")
    wanted = listed.any().over("concept") | concept.is_in(cited.implode()) | (concept.rank("dense") <= spare)
    return near.filter(listed | (wanted & (pl.col("kind") == "label")))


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


def nearest(
    asked: pl.DataFrame,
    held: pl.DataFrame,
    words: WordIndex,
    vectors: tuple[Vectors, Vectors],
    crossed: pl.DataFrame,
    keep: int,
    progress: Progress,
) -> pl.DataFrame:
    """Each item's `keep` nearest concepts, with the pair of names that is nearest in meaning and words together."""
    bounds, starts = np.r_[texts.starts(asked), len(asked)], texts.starts(held)
    concepts, count, frames = held["concept"].to_numpy()[starts], len(bounds) - 1, []
    ours = asked.select(item="concept", query=pl.int_range(pl.len()))
    theirs = held.select(target="concept", column=pl.int_range(pl.len()), passage="passage")
    keep, step = min(keep, len(starts)), max(1, CELLS * count // (len(held) * len(asked)))
    for first in range(0, count, step):
        progress("Comparing names", first / count)
        span = bounds[first : first + step + 1]
        rows = slice(span[0], span[-1])
        meaning = vectors[0][rows] @ vectors[1].T
        overlap = words.cosines(rows)[:, held["passage"].to_numpy()].toarray()
        both = np.minimum(overlap, 1, out=overlap) + meaning
        both *= held["trust"].to_numpy() / 2
        both *= asked["trust"].to_numpy()[rows, None]
        by_item = np.stack([both[a:b].max(axis=0) for a, b in zip(span - span[0], span[1:] - span[0], strict=False)])
        best = np.argpartition(-np.maximum.reduceat(by_item, starts, axis=1), keep - 1, axis=1)[:, :keep]
        pairs = pl.DataFrame({"item": np.repeat(first + np.arange(len(best)), keep), "target": concepts[best].ravel()})
        cited = crossed.filter(pl.col("item").is_between(first, first + step, "left")).drop("xref")
        named = (
            pl.concat([pairs, cited]).unique().join(ours, on="item").join(theirs, on="target").sort("query", "column")
        )
        at = (named["query"].to_numpy() - span[0], named["column"].to_numpy())
        scored = named.with_columns(nearness=both[at], meaning=meaning[at], words=overlap[at])
        frames.append(
            scored.group_by("item", "target").agg(
                pl.col("query", "passage", "nearness", "meaning", "words").get(pl.col("nearness").arg_max()),
                labels=pl.col("nearness").first(),
            )
        )
    return pl.concat(frames).sort("item", "target")
