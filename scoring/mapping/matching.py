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
CONFIDENT_FROM, CONFIDENT_MEAN = 0.5, 0.94  # nine in ten, with room for error in the calibration
EMBED_ALL = 80_000  # names; of a larger target only a shortlist is embedded
SHORTLIST = 60  # names for each of an item's names
CELLS = 20_000_000
ANCHOR = 0.85  # the nearness from which mutual best matches vouch for their relatives
REMOTE = 0.45
TELLING = r"^(\d+|.|left|right|no|non|not|without)$"  # short stems that change what a name means
TRUST = {"label": 1.0, "topic": 0.99, "synonym": 0.99, "related name": 0.98, "inclusion": 0.9, "everyday term": 0.85}
ACRONYM_TRUST = 0.7


def _trusted(names: pl.DataFrame) -> pl.DataFrame:
    """Capitals mark an acronym only beside a label that is not in capitals, as a whole code list can be."""
    label = pl.col("text").first().over("concept")
    acronym = is_acronym(pl.col("text")) & label.str.contains(r"\p{Ll}")
    trust = pl.col("kind").replace_strict(TRUST) * pl.when(acronym).then(ACRONYM_TRUST).otherwise(1)
    guessed = (pl.col("kind") == "topic") & is_acronym(label)  # our reading of a label that is only an acronym
    return names.with_columns(acronym=acronym | guessed, trust=trust.cast(pl.Float32))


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


def _left_over(weights: Matrix, rows: Positions, known: Matrix, concepts: Positions) -> Scores:
    """The weight of each name's stems that are not among those `known` for the other concept."""
    left: Scores = weights.sum(axis=1)[rows] - row_products(weights, rows, known, concepts)
    return left.clip(0, 1.5)


def _spelling(ours: pl.DataFrame, theirs: pl.DataFrame) -> pl.DataFrame:
    """How alike each two names are letter by letter, as written or as sorted stems, and whether they are the same."""
    written = [side["text"].str.to_lowercase().str.replace_all(r"\W", "") for side in (ours, theirs)]
    keys = [name_keys(side["text"]).fill_null(side["text"]) for side in (ours, theirs)]
    ratios = [process.cpdist(a.to_list(), b.to_list(), scorer=fuzz.ratio) / 100 for a, b in (written, keys)]
    acronym = ours["acronym"] | theirs["acronym"]
    return pl.DataFrame({"spelling": np.maximum(*ratios), "acronym": acronym}).with_columns(
        same=(pl.col("spelling") == 1) & ~acronym,
        loose=~theirs["kind"].is_in(["label", "synonym"]) | (ours["kind"] == "related name"),
        trust=ours["trust"] * theirs["trust"],
        item_text=ours["text"],
        text=theirs["text"],
        kind=theirs["kind"],
    )


def _why() -> pl.Expr:
    verb = (
        pl.when(pl.col("acronym") & (pl.col("words") > 0.9)).then(pl.lit("matches, by an acronym alone,"))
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
    """Each item's `candidates` nearest concepts, and any that share an identifier with it."""
    progress("Indexing names")
    held = _target_names(target, allowed)
    asked = _item_names(items, held["text"])
    positions = source.positions(items["code"])
    source_above = neighbours.above(source, positions)
    relatives = np.unique(source_above.indices)
    words = WordIndex(pl.concat([asked["text"], source.concepts["label"].gather(relatives)]), held["text"])
    crossed = _crossed(items, source, target)

    near = held.with_columns(passage=pl.int_range(pl.len()))
    if len(held) > EMBED_ALL:
        listed = pl.col("passage").is_in(_shortlist(words, len(asked), progress))
        spare = pl.col("concept").rank("dense") <= candidates  # so that an item that shares no word gets its rows too
        wanted = listed.any().over("concept") | pl.col("concept").is_in(crossed["target"].implode()) | spare
        near = near.filter(listed | (wanted & (pl.col("kind") == "label")))
    vectors = embed(asked["text"].str.to_lowercase().to_list()), embed(near["text"].str.to_lowercase().to_list())
    pairs = _best_names(asked, near, words, vectors, crossed, candidates, progress)

    progress("Comparing the hierarchies")
    item, concept, query, passage = (pairs[name].to_numpy() for name in ("item", "target", "query", "passage"))
    target_above = neighbours.above(target, np.arange(len(target)))
    item_stems = texts.by_concept(asked, words.queries[: len(asked)], len(items))
    item_context = item_stems + source_above[:, relatives] @ words.queries[len(asked) :]
    target_stems = texts.by_concept(held, words.passages, len(target))
    offered, offered_row = np.unique(concept, return_inverse=True)
    target_context = target_stems[offered] + target_above[offered] @ target_stems
    ours, ours_above = ((known @ words.variants).sign() for known in (item_stems, item_context))
    theirs, theirs_above = ((known @ words.variants.T).sign() for known in (target_stems[offered], target_context))
    telling = words.vocabulary.str.contains(TELLING).to_numpy().astype(np.float32)
    our_telling, their_telling = (Matrix(stems.sign().multiply(telling)) for stems in (words.queries, words.passages))
    pairs = (
        pairs.hstack(_spelling(asked[query], held[passage]))
        .join(crossed, on=["item", "target"], how="left", maintain_order="left")
        .with_columns(
            item_left=_left_over(words.queries, query, theirs, offered_row),
            item_unexplained=_left_over(words.queries, query, theirs_above, offered_row),
            target_left=_left_over(words.passages, passage, ours, item),
            target_unexplained=_left_over(words.passages, passage, ours_above, item),
            clash=_left_over(our_telling, query, theirs, offered_row) + _left_over(their_telling, passage, ours, item),
            cited=pl.col("xref").is_not_null(),
            nearness=pl.max_horizontal("nearness", pl.col("same") * pl.col("trust") * 0.98),
        )
        .with_columns(
            lead=lead("nearness", "item").clip(-0.2, 0.2),
            rival=lead("nearness", "target").clip(-0.2, 0.05),  # in a short list, having no rival proves little
        )
    )
    anchored = ((pairs["nearness"] > ANCHOR) & (pairs["lead"] > 0) & (pairs["rival"] > 0)).to_numpy()
    pairs = pairs.with_columns(
        **neighbours.support(Matrix(source_above[:, positions]), target_above, item, concept, anchored)
    )
    # An item with no equivalent can still have a broader or a related target, unless nothing comes near it.
    about = pairs.group_by("item", maintain_order=True).agg(remote=pl.max("nearness") < REMOTE, reason=pl.lit(""))
    kept = pairs.with_columns(why=_why()).drop("item_text", "text", "kind", "xref")
    return Evidence(kept, about.drop("item"), unit(np.add.reduceat(vectors[0], texts.starts(asked))))
