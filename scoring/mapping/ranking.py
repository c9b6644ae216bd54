"""The default ranker: weigh the evidence for each pair, add what decisions teach, and say how sure the result is."""

import json
from dataclasses import replace
from functools import cache
from importlib.resources import files
from pathlib import Path

import polars as pl

from scoring.cache import derived, fingerprint
from scoring.embeddings import load_encoder
from scoring.mapping import linking, matching
from scoring.mapping.evidence import Evidence, Route, Search, lead
from scoring.mapping.families import chosen, family_numbers
from scoring.mapping.learning import Decisions
from scoring.mapping.options import Feedback, MapOptions
from scoring.mapping.vectors import embedder
from scoring.mapping.words import WORD_LISTS, word_list
from scoring.progress import Progress
from scoring.terminology import Terminology

Weights = dict[str, dict[str, float]]  # by stage, then by signal

VERSION = 16
RESIDUAL_PENALTY = 3.0
NO_TARGET = 0.5
WORTH_A_LOOK = 0.3  # an item with a suggestion this likely is not said to have no target
TAUGHT = 0.25  # the likeness from which a decided item is named as the reason


def _route(target: Terminology) -> Route:
    """Linking an item to a category and matching a term with its synonym rest on different evidence."""
    return linking.ROUTE if linking.applies(target) else matching.ROUTE


def model_name(target: Terminology, options: MapOptions) -> str:
    return _route(target).name + (", lexical" if options.lexical else "")


@cache
def fitted_weights(model: str) -> Weights:
    """Fitted by `python -m benchmarks.mapping_fit`."""
    weights: dict[str, Weights] = json.loads((files(__package__) / "weights.json").read_text(encoding="utf-8"))
    return weights[model]


def gather(
    source: Terminology, items: pl.DataFrame, target: Terminology, options: MapOptions, progress: Progress
) -> Evidence:
    route = _route(target)
    candidates = max(route.candidates, options.top + 10)  # some are spare, to follow rejected ones

    def build(folder: Path) -> None:
        allowed = target.scope()
        specific = allowed & ~target.concepts["residual"].to_numpy()
        allowed = allowed if options.residuals or not specific.any() else specific
        found = route.compare(Search(source, items, target, allowed, candidates, embedder(options, progress), progress))
        described = found.items.with_columns(items["code"], items["section"], family_numbers(items))
        replace(found, items=described).save(folder)

    encoder = "" if options.lexical else load_encoder(options.model).identity
    method = (VERSION, route.name, encoder, options.residuals, candidates, fingerprint(*map(word_list, WORD_LISTS)))
    return Evidence.load(
        derived("evidence", (method, source.checksum, items["code"].to_list(), target.checksum), build)
    )


def weighed(weights: dict[str, float]) -> pl.Expr:
    terms = (weight * pl.col(name).cast(pl.Float64) for name, weight in weights.items() if name != "intercept")
    return pl.sum_horizontal(pl.lit(weights.get("intercept", 0.0)), *terms)


def _probability(log_odds: pl.Expr) -> pl.Expr:
    return 1 / (1 + (-log_odds).exp())


def matched(evidence: Evidence, decisions: Decisions, weights: Weights) -> pl.DataFrame:
    """Each pair's `match`, and what decisions say of it.

    A target that only a like item proposes starts from the item's worst match, and a sibling's from its best.
    `lift` lets a correction close the gap between them, however wide it is.
    """
    pairs = decisions.about_pairs(evidence.pairs.with_columns(match=weighed(weights["match"])))
    best, worst = pl.col("match").max().over("item"), pl.col("match").min().over("item")
    pairs = pairs.with_columns(
        match=pl.when(pl.col("sibling") > 0).then(best).otherwise(pl.coalesce("match", worst)).fill_null(0)
    )
    return pairs.with_columns(lift=pl.col("corrected") * (best - pl.col("match")))


def scored(pairs: pl.DataFrame, target: Terminology, weights: Weights) -> pl.DataFrame:
    """Each pair's `score`, its `share` (log softmax among the item's pairs) and its `claim` against other items."""
    residual = target.concepts["residual"].gather(pairs["target"])
    pairs = pairs.with_columns(
        score=pl.col("match") + weighed(weights["decisions"]) - RESIDUAL_PENALTY * pl.lit(residual)
    )
    behind = pl.col("score") - pl.col("score").max().over("item")
    return pairs.with_columns(
        share=behind - behind.exp().sum().over("item").log(), claim=lead("score", "target").clip(-3, 1)
    )


def described(pairs: pl.DataFrame, decisions: Decisions) -> pl.DataFrame:
    best = pairs.group_by("item").agg(best=pl.col("match").max())
    around = pl.col("best").rolling_mean(5, center=True, min_samples=1).over("section")
    return decisions.about_items().join(best, on="item", maintain_order="left").with_columns(best_around=around)


def with_doubt(pairs: pl.DataFrame, items: pl.DataFrame, weights: Weights) -> pl.DataFrame:
    """Adds each item's chance of having no target, and the logarithm of the opposite."""
    doubts = items.select(
        "item", "code", "reason", "decided", "remote", unlinkable=_probability(weighed(weights["no target"]))
    )
    return pairs.join(doubts, on="item", maintain_order="left").with_columns(
        linkable=(1 - pl.col("unlinkable")).clip(1e-4).log(),
        odds=(pl.col("share") - (1.001 - pl.col("share").exp()).log()),
    )


def confident(confidence: pl.Series, least: float, share: float) -> pl.Series:
    """The surest rows, none below `least`, that together should be right `share` of the time."""
    levels = confidence.rename("level").value_counts().sort("level", descending=True)
    mean = (pl.col("level") * pl.col("count")).cum_sum() / pl.col("count").cum_sum()
    passing = levels.filter(mean >= share, pl.col("level") >= least)["level"]
    return confidence >= (passing[-1] if len(passing) else 2.0)


def _why() -> pl.Expr:
    kind = pl.when(pl.col("sibling") > 0).then(pl.lit("sibling")).otherwise(pl.lit("similar"))
    taught = pl.when((pl.col("voted") >= TAUGHT) | pl.col("why").is_null())
    approval = taught.then(pl.format("Approved for the {} item {}", kind, "teacher"))
    return pl.concat_str(approval, "why", separator=". ", ignore_nulls=True)


def judge(evidence: Evidence, target: Terminology, feedback: Feedback, weights: Weights) -> pl.DataFrame:
    """Every candidate pair, best first."""
    decisions = Decisions(evidence, target, feedback)
    pairs = scored(matched(evidence, decisions, weights), target, weights)
    pairs = with_doubt(pairs, described(pairs, decisions), weights).sort(
        "item", "score", "place", "target", descending=[False, True, False, False]
    )
    no_map = pl.col("decided").is_not_null()
    undecided = ~no_map & ~pl.col("item").is_in(decisions.approved["item"].implode())
    # The score decides the order, so no row may look surer than one above it.
    confidence = _probability(weighed(weights["confidence"])).cum_min().over("item")
    hopeless = (
        pl.col("remote") & (pl.col("unlinkable") > NO_TARGET) & (pl.col("confidence").max().over("item") < WORTH_A_LOOK)
    )
    pairs = pairs.with_columns(confidence=confidence * ~no_map).with_columns(no_target=no_map | (hopeless & undecided))
    route, open_confidence = _route(target), pairs.select(pl.col("confidence") * undecided).to_series()
    return pairs.select(
        "score",
        "confidence",
        "no_target",
        source_code="code",
        target_code=target.concepts["code"].gather(pairs["target"]),
        confident=confident(open_confidence, route.confident_from, route.confident_mean),
        why=_why(),
        no_target_reason=pl.when(pl.col("no_target") & linking.applies(target)).then("reason").otherwise(pl.lit("")),
    )


def rank(
    source: Terminology,
    items: pl.DataFrame,
    target: Terminology,
    options: MapOptions,
    feedback: Feedback,
    progress: Progress,
) -> pl.DataFrame:
    asked = set(items["code"])
    teachers = {code for code, _ in (*feedback.approved, *feedback.rejected, *feedback.no_maps)}
    evidence = gather(source, chosen(source, list(asked | teachers)), target, options, progress)
    rows = judge(evidence, target, feedback, fitted_weights(model_name(target, options)))
    return rows.filter(pl.col("source_code").is_in(items["code"].implode()))
