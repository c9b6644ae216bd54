"""Evidence that a term and a target concept mean the same: their names, their rivals and both hierarchies."""

import numpy as np
import polars as pl
from rapidfuzz import fuzz, process

from scoring.mapping import leftovers, names, neighbours, texts
from scoring.mapping.evidence import FAINT, Evidence, Route, Search, lead
from scoring.mapping.lexical import Matrix, WordIndex
from scoring.mapping.vectors import unit
from scoring.mapping.words import name_keys

ANCHOR = 0.85  # the nearness from which mutual best matches vouch for their relatives
REMOTE = 0.45


def _spelling(ours: pl.DataFrame, theirs: pl.DataFrame, has_label: pl.Series) -> pl.DataFrame:
    """How alike each two names are letter by letter, as written or as sorted stems, and whether they are the same.

    Our reading of an acronym is no guess if the target `has_label` among its words, as in "HTN - Hypertension".
    """
    written = [side["text"].str.to_lowercase().str.replace_all(r"\W", "") for side in (ours, theirs)]
    keys = [name_keys(side["text"]).fill_null(side["text"]) for side in (ours, theirs)]
    ratios = [process.cpdist(a.to_list(), b.to_list(), scorer=fuzz.ratio) / 100 for a, b in (written, keys)]
    acronym = (ours["acronym"] & ~(has_label & (ours["kind"] == "topic"))) | theirs["acronym"]
    return pl.DataFrame({"spelling": np.maximum(*ratios), "acronym": acronym}).with_columns(
        same=(pl.col("spelling") == 1) & ~acronym,
        loose=~theirs["kind"].is_in(["label", "synonym"]) | (ours["kind"] == "related name"),
        trust=ours["trust"] * theirs["trust"],
        item_text=ours["text"],
        text=theirs["text"],
        kind=theirs["kind"],
    )


def _usual_kind() -> pl.Expr:
    """From 0, for the semantic group that most anchored targets have, down to -3.

    In a list of diagnoses, "aspiration" is unlikely to be the procedure.
    """
    anchors = pl.col("anchored").sum().over("group") + 2
    return (anchors / anchors.max()).log().clip(-3)


def _why() -> pl.Expr:
    verb = (
        pl.when(pl.col("acronym") & (pl.col("words") > 0.9)).then(pl.lit("matches, by an acronym alone,"))
        .when("same").then(pl.lit("has the same words as"))
        .when(pl.col("words") >= 0.6).then(pl.lit("shares words with"))
        .when(pl.col("nearness") >= FAINT).then(pl.lit("resembles"))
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


def _with_rivals(pairs: pl.DataFrame, *, one_to_one: bool) -> pl.DataFrame:
    """How each pair stands against the item's other targets, and against the target's other items.

    A near and mutual best match is `anchored`. Where equivalents come one to one, it takes its item and its target out
    of the contest, so that "vertebra 4" need not beat "vertebra" for its match. The `open_` leads are among the rest.
    `overlap` is the share of items that are anchored: where few have an equivalent, a near name is less often one.
    """
    anchored = (pl.col("nearness") > ANCHOR) & (lead("nearness", "item") > 0) & (lead("nearness", "target") > 0)
    taken = pl.col("anchored").any().over("item") | pl.col("anchored").any().over("target")
    return (
        pairs.with_columns(anchored=anchored)
        .with_columns(open=pl.when(taken & ~pl.col("anchored") & one_to_one).then(0).otherwise("nearness"))
        .with_columns(
            lead=lead("nearness", "item").clip(-0.2, 0.2),
            rival=lead("nearness", "target").clip(-0.2, 0.05),  # in a short list, having no rival proves little
            open_lead=lead("open", "item").clip(-0.1, 0.1),
            open_rival=lead("open", "target").clip(-0.1, 0.05),
            overlap=(pl.col("anchored").sum() + 5) / (pl.col("item").n_unique() + 10),  # a half, until items say more
        )
    )


def compare(search: Search) -> Evidence:
    """Each item's nearest concepts, and any that share an identifier with it."""
    source, items, target, progress = search.source, search.items, search.target, search.progress
    progress("Indexing names")
    held = names.of_targets(target, search.allowed)
    asked = names.of_items(items, held["text"])
    words, crossed = WordIndex(asked["text"], held["text"]), names.cross_referenced(items, source, target)
    pairs, vectors = names.nearest(search, asked, held, words, crossed)

    progress("Comparing the hierarchies")
    positions = source.positions(items["code"])
    source_above, target_above = neighbours.above(source, positions), neighbours.above(target, np.arange(len(target)))
    item, query, passage = (pairs[name].to_numpy() for name in ("item", "query", "passage"))
    offered, concept = np.unique(pairs["target"], return_inverse=True)
    item_words = leftovers.of_items(search, asked, source_above, words)
    target_words = leftovers.of_targets(search, held, target_above, words, offered)
    of_label = leftovers.left_over(words.queries, texts.starts(asked)[item], target_words, concept, words)
    pairs = (
        pairs.hstack(_spelling(asked[query], held[passage], of_label["left"] < 0.01))
        .hstack(leftovers.left_over(words.queries, query, target_words, concept, words).rename("item_{}".format))
        .hstack(leftovers.left_over(words.passages, passage, item_words, item, words).rename("target_{}".format))
        .join(crossed, on=["item", "target"], how="left", maintain_order="left")
        .with_columns(
            clash=pl.col("item_clash") + pl.col("target_clash"),
            cited=pl.col("xref").is_not_null(),
            nearness=pl.max_horizontal("nearness", pl.col("same") * pl.col("trust") * 0.98),
        )
    )
    # An ontology names each thing once. A flat list of local codes often names it several times.
    pairs = _with_rivals(pairs, one_to_one=source_above.nnz > 0)
    pairs = pairs.with_columns(group=target.concepts["group"].gather(pairs["target"])).with_columns(usual=_usual_kind())
    pairs = pairs.with_columns(**neighbours.support(Matrix(source_above[:, positions]), target_above, pairs))
    # An item with no equivalent can still have a broader or a related target, unless nothing comes near it.
    about = pairs.group_by("item", maintain_order=True).agg(remote=pl.max("nearness") < REMOTE, reason=pl.lit(""))
    kept = pairs.with_columns(why=_why()).drop("item_text", "text", "kind", "xref", "group")
    return Evidence(kept, about.drop("item"), unit(np.add.reduceat(vectors, texts.starts(asked))))


ROUTE = Route("matching", compare, candidates=20, confident_from=0.5, confident_mean=0.95)
