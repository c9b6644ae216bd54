"""Intervals and paired tests for the AUC of pairs that share concepts."""

from dataclasses import dataclass
from math import ceil, erfc, sqrt

import numpy as np
from scipy.special import stdtrit

from scoring.errors import InputError
from scoring.stats.consensus import NONE_RATED
from scoring.stats.estimate import NEGLIGIBLE, Estimate, Flags, Floats, Integers, Z, effective_size, wilson
from scoring.stats.roc import Ranking

MIN_PER_CLASS = 2


@dataclass(frozen=True)
class Difference:
    """One AUC minus another on the same pairs, with a two-sided p value."""

    estimate: Estimate
    p_value: float | None = None


class Sample:
    """The rated pairs: which are similar, and the numbers of their two concepts."""

    def __init__(self, similar: Flags, first: Integers, second: Integers) -> None:
        self.similar, self.n = similar, len(similar)
        self.positives = int(similar.sum())
        self.negatives = self.n - self.positives
        self.smaller_class = min(self.positives, self.negatives)
        # A concept paired with itself is left out with that pair once, like any other.
        second = np.where(first == second, first.max(initial=0) + second.max(initial=0) + 1 + np.arange(self.n), second)
        self._concepts = int(max(first.max(initial=0), second.max(initial=0))) + 1
        self._cells = (2 * first + similar, 2 * second + similar)
        self._remaining = np.maximum([self.negatives, self.positives] - self._by_concept(np.ones(self.n)), 1)
        self._class_size = np.where(similar, self.positives, self.negatives)

    @property
    def obstacle(self) -> str | None:
        """Why these pairs can have no AUC, if so."""
        if not self.n:
            return NONE_RATED
        if not self.smaller_class:
            return f"{'Every' if self.positives else 'No'} rated pair is similar, so there is nothing to tell apart."
        if self.smaller_class < MIN_PER_CLASS:
            return f"Too few ratings: it takes {MIN_PER_CLASS} similar pairs and {MIN_PER_CLASS} that are not."
        return None

    def _by_concept(self, values: Floats) -> Floats:
        first, second = (np.bincount(cells, values, 2 * self._concepts) for cells in self._cells)
        return np.asarray(first + second, dtype=float).reshape(-1, 2)

    def variances(self, residuals: Floats) -> tuple[float, float]:
        """The variance of an AUC from resampling concepts, and DeLong's, given each pair's placement minus the AUC.

        This is the jackknife for dyads. Leaving out concept c with all its pairs moves the AUC by
        δ_c = Σ over classes of (residuals of c's pairs) / (pairs that remain), and leaving out pair i moves it by δ_i.
        Each pair goes once with each of its concepts, so the variance is Σ δ_c² − Σ δ_i². It is never taken to be
        less than DeLong's, which treats pairs as independent. Where a few concepts carry it, it is itself uncertain,
        so it is widened by (t / z)², with Satterthwaite's 2 (Σ δ_c²)² / Σ δ_c⁴ degrees of freedom.
        """
        by_pair = residuals / (self._class_size - 1)
        delong = float((by_pair * residuals / self._class_size).sum())
        if delong < NEGLIGIBLE:
            return 0.0, 0.0
        squares = (self._by_concept(residuals) / self._remaining).sum(axis=1) ** 2
        variance = float(squares.sum() - (by_pair**2).sum())
        if variance <= delong:
            return delong, delong
        freedom = 2 * squares.sum() ** 2 / (squares**2).sum()
        return variance * float(stdtrit(freedom, 0.975) / Z) ** 2, delong


def _size(ranking: Ranking, sample: Sample, variance: float) -> float:
    return effective_size(ranking.auc, variance, sample.smaller_class)


def auc_estimates(ranking: Ranking, sample: Sample) -> tuple[Estimate, Estimate]:
    """The AUC with its interval from resampling concepts, and with DeLong's usual AUC ± 1.96 standard errors."""
    auc = ranking.auc
    variance, delong = sample.variances(ranking.placements - auc)
    reach = Z * sqrt(delong)
    return (
        Estimate(auc, sample.n, *wilson(auc, _size(ranking, sample, variance))),
        Estimate(auc, sample.n, max(0.0, auc - reach), min(1.0, auc + reach)),
    )


def _difference(gap: float, variance: float, n: int) -> Difference:
    if variance < NEGLIGIBLE:
        if gap:
            return Difference(Estimate.undefined("The gap is the same on every pair, so it cannot be tested.", n))
        return Difference(Estimate(0.0, n, 0.0, 0.0), 1.0)
    error = sqrt(variance)
    estimate = Estimate(gap, n, max(-1.0, gap - Z * error), min(1.0, gap + Z * error))
    return Difference(estimate, erfc(abs(gap) / error / sqrt(2)))


def auc_differences(ranking: Ranking, reference: Ranking, sample: Sample) -> tuple[Difference, Difference]:
    """The paired z test of one AUC minus the reference's: by resampling concepts, and DeLong's."""
    gap = ranking.auc - reference.auc
    variance, delong = sample.variances(ranking.placements - reference.placements - gap)
    return _difference(gap, variance, sample.n), _difference(gap, delong, sample.n)


def pairs_for_width(ranking: Ranking, sample: Sample, width: float) -> int:
    """How many rated pairs in all would bring the interval to `width`, if the variance falls as 1 / pairs.

    Wilson's interval on s trials has width w where w² (s + z²)² = 4z² s p(1 − p) + z⁴, a quadratic in s.
    """
    if not 0.001 <= width < 1:
        raise InputError(f"The width of an AUC interval must be at least 0.001 and less than 1, not {width}.")
    variance, _ = sample.variances(ranking.placements - ranking.auc)
    half = 2 * ranking.auc * (1 - ranking.auc) - width**2
    wanted = Z**2 * (half + sqrt(half**2 + width**2 * (1 - width**2))) / width**2
    return ceil(sample.n * wanted / _size(ranking, sample, variance))
