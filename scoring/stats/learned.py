"""A logistic regression that combines the measures, learned from a study's own ratings."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations_with_replacement

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import threadpool_limits

from scoring.stats.auc import auc_estimates
from scoring.stats.estimate import Estimate, Flags, Floats, Integers
from scoring.stats.pairs import MAIN_POOL
from scoring.stats.roc import Ranking
from scoring.stats.scores import JudgedPairs

LEARNED = "learned"
CONCEPT_GROUPS = 10
MIN_PER_CLASS = 5
PENALTY = 10.0


@dataclass(frozen=True)
class LearnedModel:
    """A rated pair's probability is out-of-fold. A weight is the gain in log-odds per standard deviation."""

    auc: Estimate
    weights: dict[str, float] = field(default_factory=dict)
    pairs: list[int] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)

    def added_to(self, judged: JudgedPairs) -> JudgedPairs:
        """The same pairs with this model as one more measure, for its curve and paired test."""
        scores = pl.DataFrame(
            {"pair": self.pairs, LEARNED: self.probabilities}, {"pair": pl.Int64, LEARNED: pl.Float64}
        )
        frame = judged.frame.drop(LEARNED, strict=False).join(scores, on="pair", how="left", maintain_order="left")
        return replace(judged, frame=frame, measures=list(dict.fromkeys([*judged.measures, LEARNED])))


def concept_folds(first: Integers, second: Integers, seed: int) -> Iterator[tuple[Flags, Flags]]:
    """Training and test masks that share no concept, with every pair tested exactly once.

    Concepts are dealt into groups. The pairs between groups g and h are tested on those that touch neither.
    """
    groups = np.random.default_rng(seed).permutation(max(first.max(), second.max()) + 1) % CONCEPT_GROUPS
    low, high = np.sort([groups[first], groups[second]], axis=0)
    for held_out in combinations_with_replacement(range(CONCEPT_GROUPS), 2):
        test = (low == held_out[0]) & (high == held_out[1])
        if test.any():
            yield ~(np.isin(low, held_out) | np.isin(high, held_out)), test


def _standardised(scores: Floats) -> Floats:
    """A missing score counts as the worst one. No answer is used here, so nothing leaks between folds."""
    scored = np.isfinite(scores)
    filled = np.where(scored, scores, scores[scored].min() if scored.any() else 0)
    return (filled - filled.mean()) / filled.std() if np.ptp(filled) else np.zeros_like(filled)


def _fit(features: Floats, similar: Flags) -> Floats:
    """Minimise log loss + PENALTY × |w|² / 2, over w ≥ 0, with equal classes. The intercept comes last.

    Many measures nearly repeat each other, and the bound stops them cancelling with weights that nobody could read.
    Equal classes keep one fold's share of similar pairs from shifting its predictions against another's.
    """
    size, positives = len(similar), int(similar.sum())
    importance = np.where(similar, 0.5 / max(positives, 1), 0.5 / max(size - positives, 1))
    signs, penalty = np.where(similar, 1.0, -1.0), PENALTY / max(size, 1)

    def loss(parameters: Floats) -> tuple[float, Floats]:
        weights = parameters[:-1]
        margins = signs * (features @ weights + parameters[-1])
        slopes = -importance * signs * expit(-margins)
        value = (importance * np.logaddexp(0, -margins)).sum() + penalty * (weights @ weights) / 2
        return value, np.r_[slopes @ features + penalty * weights, slopes.sum()]

    bounds = [(0, None)] * features.shape[1] + [(None, None)]
    return minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x


def learn(judged: JudgedPairs, *, pool: str | None = MAIN_POOL, seed: int = 0) -> LearnedModel:
    """Fit the model to one pool's rated pairs, measure it out-of-fold, and give each of the pool's pairs its chance."""
    judged = judged.in_pool(pool)
    rated = judged.rated()
    sample, similar = rated.sample(), rated.similar
    if sample.smaller_class < MIN_PER_CLASS:
        reason = f"Too few ratings: learning takes {MIN_PER_CLASS} similar pairs and {MIN_PER_CLASS} that are not."
        return LearnedModel(Estimate.undefined(reason, sample.n))
    measures = [name for name in judged.measures if name != LEARNED]
    features = np.column_stack([_standardised(judged.oriented(name)) for name in measures])
    is_rated = judged.frame["similar"].is_not_null().to_numpy()
    known, out_of_fold = features[is_rated], np.empty(sample.n)
    with threadpool_limits(1):  # on products this small, threads mostly wait for each other
        for train, test in concept_folds(*rated.concepts(), seed):
            fitted = _fit(known[train], similar[train])
            out_of_fold[test] = known[test] @ fitted[:-1] + fitted[-1]
    if not np.ptp(out_of_fold):
        reason = "Nothing can be learned: the rated pairs share too many concepts, or no measure tells them apart."
        return LearnedModel(Estimate.undefined(reason, sample.n))

    fitted = _fit(known, similar)
    log_odds = features @ fitted[:-1] + fitted[-1]
    log_odds[is_rated] = out_of_fold
    probabilities = expit(log_odds + np.log(sample.positives / sample.negatives))  # undo the equal classes
    return LearnedModel(
        auc=auc_estimates(Ranking(probabilities[is_rated], similar), sample)[0],
        weights=dict(sorted(zip(measures, fitted[:-1].tolist(), strict=True), key=lambda item: -abs(item[1]))),
        pairs=judged.frame["pair"].to_list(),
        probabilities=probabilities.tolist(),
    )
