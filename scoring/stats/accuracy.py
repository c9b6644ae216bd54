"""The accuracy figures of a study: how well each measure ranks the pairs that the raters call similar."""

from collections.abc import Mapping
from dataclasses import dataclass

from scoring.stats.auc import Difference, Sample, auc_differences, auc_estimates, pairs_for_width
from scoring.stats.breakdowns import (
    BracketYield,
    Disagreement,
    Distribution,
    Threshold,
    bracket_yields,
    distribution,
    threshold_table,
    worst_disagreements,
)
from scoring.stats.consensus import NONE_RATED, NONE_SIMILAR, Policy
from scoring.stats.estimate import Estimate, proportion, wilson
from scoring.stats.pairs import MAIN_POOL
from scoring.stats.roc import Curve, Ranking
from scoring.stats.scores import JudgedPairs

METHOD = (
    "Pairs that a measure could not score were ranked last. Since pairs share concepts, 95% intervals and paired tests "
    "of the AUC come from a jackknife that leaves out one concept at a time; DeLong's figures are given beside them."
)


@dataclass(frozen=True)
class MeasureAccuracy:
    auc: Estimate
    delong: Estimate
    average_precision: Estimate
    unscored: Estimate  # for a path measure, the share of pairs with no path: the similarity paper's Table 5
    unscored_similar: Estimate
    difference: Difference | None = None
    delong_difference: Difference | None = None
    curve: Curve | None = None


@dataclass(frozen=True)
class RatingsNeeded:
    width: float
    more_pairs: int
    more_ratings: int
    within_pool: bool  # whether that many pairs are still unrated


@dataclass(frozen=True)
class AccuracyFigures:
    """`reference` is the measure that the others are tested against, and that the last four fields describe."""

    policy: Policy
    pool: str | None
    reference: str
    pairs: int
    similar: int
    unrated: int
    prevalence: Estimate
    measures: dict[str, MeasureAccuracy]
    brackets: tuple[BracketYield, ...]
    distribution: Distribution
    disagreements: tuple[Disagreement, ...]
    thresholds: tuple[Threshold, ...]
    needed: RatingsNeeded | None


def obstacle(ranking: Ranking, sample: Sample) -> str | None:
    """Why this ranking has no AUC, if so."""
    return sample.obstacle or ("This measure scores none of the rated pairs." if ranking.all_unscored else None)


def measure_accuracy(ranking: Ranking, reference: Ranking, sample: Sample, sign: int = 1) -> MeasureAccuracy:
    hits, misses = ranking.unscored
    unscored = (
        proportion(hits + misses, sample.n, NONE_RATED),
        proportion(hits, sample.positives, NONE_SIMILAR),
    )
    if reason := obstacle(ranking, sample):
        undefined = Estimate.undefined(reason, sample.n)
        return MeasureAccuracy(undefined, undefined, undefined, *unscored)
    precision = ranking.average_precision
    untested = ranking is reference or obstacle(reference, sample)
    paired, paired_delong = (None, None) if untested else auc_differences(ranking, reference, sample)
    average_precision = Estimate(precision, sample.n, *wilson(precision, sample.positives))
    auc, delong = auc_estimates(ranking, sample)
    return MeasureAccuracy(auc, delong, average_precision, *unscored, paired, paired_delong, ranking.curve(sign))


def _needed(pool: JudgedPairs, ranking: Ranking, sample: Sample, width: float) -> RatingsNeeded | None:
    if obstacle(ranking, sample):
        return None
    more = max(0, pairs_for_width(ranking, sample, width) - sample.n)
    return RatingsNeeded(width, more, more * pool.policy.required, more <= pool.frame.height - sample.n)


def accuracy_figures(
    judged: JudgedPairs,
    *,
    reference: str | None = None,
    pool: str | None = MAIN_POOL,
    bracket_sizes: Mapping[str, int] | None = None,
    width: float = 0.05,
) -> AccuracyFigures:
    """All accuracy figures of one pool. Mixing the pools, with None, inflates AUC: low brackets are easy to reject."""
    reference = reference or judged.measures[0]
    chosen = judged.in_pool(pool)
    rated = chosen.rated()
    sample, baseline = rated.sample(), rated.ranking(reference)
    return AccuracyFigures(
        policy=judged.policy,
        pool=pool,
        reference=reference,
        pairs=sample.n,
        similar=sample.positives,
        unrated=chosen.frame.height - sample.n,
        prevalence=proportion(sample.positives, sample.n, NONE_RATED),
        measures={
            name: measure_accuracy(
                baseline if name == reference else rated.ranking(name), baseline, sample, judged.sign(name)
            )
            for name in judged.measures
        },
        brackets=bracket_yields(judged, bracket_sizes or {}),
        distribution=distribution(rated, reference),
        disagreements=worst_disagreements(rated, reference),
        thresholds=threshold_table(chosen, reference),
        needed=_needed(chosen, baseline, sample, width),
    )
