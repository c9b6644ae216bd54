"""Evidence that a term and a target concept mean the same: their names, their rivals and both hierarchies."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from rapidfuzz import fuzz, process

from scoring.embeddings import Vectors
from scoring.mapping import neighbours, texts
from scoring.mapping.evidence import Evidence, lead
from scoring.mapping.families import topics
from scoring.mapping.lexical import Matrix, Scores, WordIndex
from scoring.mapping.neighbours import row_products
from scoring.mapping.vectors import Embed, unit
from scoring.mapping.words import is_acronym, name_keys
from scoring.progress import Progress
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions

CANDIDATES = 20
EMBED_ALL = 80_000  # names; of a larger target only a shortlist is embedded
SHORTLIST = 40  # names for each of an item's names
CELLS = 20_000_000
ANCHOR = 0.95
TRUST = {"label": 1.0, "topic": 0.99, "synonym": 0.99, "related name": 0.98, "inclusion": 0.9, "everyday term": 0.85}
ACRONYM_TRUST = 0.7


def _trusted(names: pl.DataFrame) -> pl.DataFrame:
    acronym = is_acronym(pl.col("text")) & (pl.col("text").str.len_chars() <= 5)
    trust = pl.col("kind").replace_strict(TRUST, return_dtype=pl.Float32) * pl.when(acronym).then(
        ACRONYM_TRUST
    ).otherwise(1)
    return names.with_columns(acronym=acronym, trust=trust.cast(pl.Float32))


def _item_names(items: pl.DataFrame, vocabulary: pl.Series) -> pl.DataFrame:
    names = texts.names(items)
    expand = texts.expander(vocabulary)
    labels = names.filter(kind="label")
    topic = [" ".join(parts) for parts in topics([expand(label) for label in labels["text"]])]
    return _trusted(texts.cleaned(names, labels.with_columns(kind=pl.lit("topic"), text=pl.Series(topic))))


def _target_names(target: Terminology, allowed: NDArray[np.bool_]) -> pl.DataFrame:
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


def _crossed(items: pl.DataFrame, source: Terminology, target: Terminology) -> pl.DataFrame:
    """Pairs in which one concept cites the other, or both cite a third."""

    def identifiers(concepts: pl.DataFrame, prefix: str, name: str) -> pl.DataFrame:
        own = pl.when(pl.col("code").str.contains(":")).then("code")
        own = own.otherwise(prefix + ":" + pl.col("code")) if prefix else own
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


def _best_names(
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
        nearest = np.argpartition(-np.maximum.reduceat(by_item, starts, axis=1), keep - 1, axis=1)[:, :keep]
        pairs = pl.DataFrame(
            {"item": np.repeat(first + np.arange(len(nearest)), keep), "target": concepts[nearest].ravel()}
        )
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


def _by_concept(names: pl.DataFrame, stems: Matrix, size: int) -> Matrix:
    owners = Matrix(
        (np.ones(len(names), np.float32), (names["concept"].to_numpy(), np.arange(len(names)))), (size, len(names))
    )
    return (owners @ stems).sign()


def _left_over(weights: Matrix, rows: Positions, known: Matrix, concepts: Positions) -> Scores:
    """The weight of each name's stems that are not among those `known` for the other concept."""
    left: Scores = weights.sum(axis=1)[rows] - row_products(weights, rows, known, concepts)
    return left.clip(0, 1.5)


def _why() -> pl.Expr:
    verb = (
        pl.when(pl.col("acronym") & (pl.col("words") > 0.9)).then(pl.lit("shares only an acronym with"))
        .when("same").then(pl.lit("has the same words as"))
        .when(pl.col("words") >= 0.6).then(pl.lit("shares words with"))
        .when(pl.col("nearness") >= 0.3).then(pl.lit("resembles"))
        .otherwise(pl.lit("is only faintly like"))
    )  # fmt: skip
    agreeing = (pl.col("agree_above") > 0, pl.col("agree_below") > 0)
    return pl.concat_str(
        pl.format("Both are identified by {}", "xref"),
        pl.format("“{}” {} the {} “{}”", "item_text", verb, "kind", "text"),
        pl.when(agreeing[1]).then(pl.lit("Concepts below them match too"))
        .when(agreeing[0]).then(pl.lit("Concepts above them match too")),
        separator=". ",
        ignore_nulls=True,
    )  # fmt: skip


def compare(
    source: Terminology,
    items: pl.DataFrame,
    target: Terminology,
    allowed: NDArray[np.bool_],
    candidates: int,
    embed: Embed,
    progress: Progress,
) -> Evidence:
    progress("Indexing names")
    held = _target_names(target, allowed)
    asked = _item_names(items, held["text"])
    positions = source.positions(items["code"])
    source_above = neighbours.above(source, positions, 2)
    relatives = np.unique(source_above.indices)
    words = WordIndex(pl.concat([asked["text"], source.concepts["label"].gather(relatives)]), held["text"])
    crossed = _crossed(items, source, target)

    near = held.with_columns(passage=pl.int_range(pl.len()))
    if len(held) > EMBED_ALL:
        listed = pl.col("passage").is_in(_shortlist(words, len(asked), progress))
        wanted = listed.any().over("concept") | pl.col("concept").is_in(crossed["target"].implode())
        wanted |= pl.col("concept").rank("dense") <= candidates
        near = near.filter(listed | (wanted & (pl.col("kind") == "label")))
    vectors = embed(asked["text"].str.to_lowercase().to_list()), embed(near["text"].str.to_lowercase().to_list())
    pairs = _best_names(asked, near, words, vectors, crossed, candidates, progress)

    progress("Comparing the hierarchies")
    item, concept, query, passage = (pairs[name].to_numpy() for name in ("item", "target", "query", "passage"))
    ours, theirs = asked[query], held[passage]
    target_above = neighbours.above(target, np.arange(len(target)), 2)
    item_stems = _by_concept(asked, words.queries[: len(asked)], len(items))
    item_context = (item_stems + source_above[:, relatives] @ words.queries[len(asked) :]).sign()
    target_stems = _by_concept(held, words.passages, len(target))
    target_context = (target_stems + target_above @ target_stems).sign()
    marks = words.vocabulary.str.contains(r"^(\d+|.|left|right|no|non|not|without)$").to_numpy().astype(np.float32)
    query_marks, passage_marks = (Matrix(m.sign().multiply(marks)) for m in (words.queries, words.passages))
    our_keys, their_keys = name_keys(ours["text"]), name_keys(theirs["text"])
    squashed = [side["text"].str.to_lowercase().str.replace_all(r"\W", "").to_list() for side in (ours, theirs)]
    acronym = ours["acronym"] | theirs["acronym"]
    pairs = pairs.with_columns(
        same=((our_keys == their_keys).fill_null(False) | (pl.Series(squashed[0]) == pl.Series(squashed[1])))
        & ~acronym,
        acronym=acronym,
        spelling=np.maximum(
            process.cpdist(*squashed, scorer=fuzz.ratio),
            process.cpdist(our_keys.fill_null("").to_list(), their_keys.fill_null("").to_list(), scorer=fuzz.ratio),
        )
        / 100,
        item_left=_left_over(words.queries, query, target_stems, concept),
        item_unexplained=_left_over(words.queries, query, target_context, concept),
        target_left=_left_over(words.passages, passage, item_stems, item),
        target_unexplained=_left_over(words.passages, passage, item_context, item),
        marks=(
            _left_over(query_marks, query, target_stems, concept) + _left_over(passage_marks, passage, item_stems, item)
        ).clip(0, 1),
        loose=~theirs["kind"].is_in(["label", "synonym"]) | (ours["kind"] == "related name"),
        item_text=ours["text"],
        item_kind=ours["kind"],
        text=theirs["text"],
        kind=theirs["kind"],
    ).join(crossed, on=["item", "target"], how="left", maintain_order="left")
    pairs = pairs.with_columns(
        cited=pl.col("xref").is_not_null(),
        lead=lead("nearness", "item").clip(-0.2, 0.2),
        rival=lead("nearness", "target").clip(-0.2, 0.2),
    )
    anchored = (
        pairs.select((pl.col("nearness") > 0.85) & (pl.col("lead") > 0) & (pl.col("rival") > 0)).to_series().to_numpy()
    )
    pairs = pairs.with_columns(**neighbours.support(source_above[:, positions], target_above, item, concept, anchored))
    about = pairs.group_by("item", maintain_order=True).agg(nearest=pl.max("nearness"), reason=pl.lit(""))
    return Evidence(
        pairs.with_columns(why=_why()), about.drop("item"), unit(np.add.reduceat(vectors[0], texts.starts(asked)))
    )
