"""The tables behind an AUC: scores by answer, thresholds, bracket yields and the worst disagreements."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.stats.consensus import ANSWERS, NONE_RATED, NONE_SIMILAR
from scoring.stats.estimate import Estimate, proportion, wilson
from scoring.stats.pairs import MAIN_POOL
from scoring.stats.scores import JudgedPairs

BINS = 20
THRESHOLDS = 101


@dataclass(frozen=True)
class AnswerScores:
    counts: list[int]
    unscored: int
    quartiles: list[float] | None  # minimum, first quartile, median, third quartile, maximum


@dataclass(frozen=True)
class Distribution:
    edges: list[float]
    by_verdict: dict[str, AnswerScores]


@dataclass(frozen=True)
class Threshold:
    threshold: float
    precision: Estimate
    recall: Estimate
    unrated_accepted: int


@dataclass(frozen=True)
class BracketYield:
    name: str
    size: int
    similar: int
    share: Estimate
    missed: Estimate  # similar pairs expected among the bracket's unrated ones


@dataclass(frozen=True)
class Disagreement:
    pair: int
    code_a: str
    code_b: str
    score: float | None
    similar: bool
    misordered: float  # the share of the other class that the score puts on the wrong side of this pair


def distribution(rated: JudgedPairs, measure: str) -> Distribution:
    """Histograms of one measure on shared bins, for the verdicts no, maybe and yes."""
    scores = rated.sign(measure) * rated.oriented(measure)
    scored = np.isfinite(scores)
    edges = np.histogram_bin_edges(scores[scored], BINS)
    by_verdict = {}
    for verdict in ANSWERS:
        chosen = rated.frame["verdict"].eq_missing(verdict).to_numpy()
        values = scores[chosen & scored]
        quartiles = np.quantile(values, np.linspace(0, 1, 5)).tolist() if len(values) else None
        counts = np.histogram(values, edges)[0].tolist()
        by_verdict[verdict] = AnswerScores(counts, int(chosen.sum()) - len(values), quartiles)
    return Distribution(edges.tolist(), by_verdict)


def threshold_table(judged: JudgedPairs, measure: str) -> tuple[Threshold, ...]:
    """What follows from accepting the pairs that score a threshold or better, at each percentile."""
    sign, scores, similar = judged.sign(measure), judged.oriented(measure), judged.similar
    ordered = np.sort(scores[np.isfinite(scores)])
    steps = np.linspace(0, len(ordered) - 1, min(THRESHOLDS, len(ordered))).round().astype(int)
    cuts = np.unique(ordered[steps])[::-1]
    rated, positives = judged.frame["similar"].is_not_null().to_numpy(), int(similar.sum())
    accepted = (
        (group.sum() - np.searchsorted(np.sort(scores[group]), cuts)).tolist() for group in (similar, rated, ~rated)
    )
    return tuple(
        Threshold(
            sign * cut,
            proportion(hits, chosen, "No rated pair reaches this threshold."),
            proportion(hits, positives, NONE_SIMILAR),
            unrated,
        )
        for cut, hits, chosen, unrated in zip(cuts.tolist(), *accepted, strict=True)
    )


def _bracket_yield(name: str, size: int, rated: int, similar: int) -> BracketYield:
    missed, rest = Estimate.undefined(NONE_RATED), size - rated
    if rated:
        low, high = wilson(similar / rated, rated)
        missed = Estimate(rest * similar / rated, rated, rest * low, rest * high)
    return BracketYield(name, size, similar, proportion(similar, rated, NONE_RATED), missed)


def bracket_yields(judged: JudgedPairs, sizes: Mapping[str, int]) -> tuple[BracketYield, ...]:
    """The share of similar pairs in the main pool and in each `bracket`, scaled up to the bracket's unrated pairs.

    `sizes` counts all pairs of a bracket, of which a random sample was rated (the similarity paper, section 4.3.2).
    A bracket with no size is taken to hold only the pairs at hand. The main pool comes first, then `sizes`' order.
    """
    named = [pl.col(column).replace("", None) for column in ("bracket", "pool") if column in judged.frame.columns]
    similar = pl.col("similar")
    pairs = judged.frame.with_columns(name=pl.coalesce(*named, pl.lit(MAIN_POOL)))
    counts = pairs.group_by("name", maintain_order=True).agg(pl.len(), rated=similar.count(), similar=similar.sum())
    place = {name: at for at, name in enumerate([MAIN_POOL, *sizes])}
    rows = sorted(counts.iter_rows(), key=lambda row: place.get(row[0], len(place)))
    return tuple(_bracket_yield(name, max(size, sizes.get(name, 0)), rated, hits) for name, size, rated, hits in rows)


def worst_disagreements(rated: JudgedPairs, measure: str, limit: int = 10) -> tuple[Disagreement, ...]:
    """Up to `limit` rejected pairs that score best, then as many similar pairs that score worst."""
    ranking = rated.ranking(measure)
    if not ranking.positives or not ranking.negatives:
        return ()
    worst = (
        rated.frame.select("pair", "code_a", "code_b", pl.col(measure).cast(pl.Float64).alias("score"), "similar")
        .with_columns(pl.when(pl.col("score").is_finite()).then("score"), misordered=1 - ranking.placements)
        .with_columns(level=ranking.level * np.where(ranking.similar, -1, 1))
        .filter(pl.col("misordered") > 0)
    )
    sides = (worst.filter(pl.col("similar") == side).bottom_k(limit, by=["level", "pair"]) for side in (False, True))
    rows = pl.concat(sides).sort("similar", "level", "pair").drop("level")
    return tuple(Disagreement(*row) for row in rows.iter_rows())
