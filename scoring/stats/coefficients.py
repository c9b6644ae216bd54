"""Agreement coefficients. Each is 1 − observed disagreement / disagreement expected by chance.

`distances` is a square matrix of how far apart two answers are, from 0 to 1. Intervals take pairs as independent.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from scoring.stats.estimate import NEGLIGIBLE, Estimate, Floats, Integers, effective_size, wilson

NO_OVERLAP = "No pair has been answered by two raters."
TOO_FEW = "Only one pair has been answered by two raters, which is too few."
ONE_CLASS = "Every answer is the same, so agreement cannot be told from chance."


def nominal(size: int) -> Floats:
    return 1 - np.eye(size)


def linear(positions: Floats) -> Floats:
    gaps: Floats = np.abs(positions[:, None] - positions)
    return gaps / (gaps.max(initial=0) or 1)


def _estimate(observed: float, expected: float, variance: float, n: int) -> Estimate:
    """Wilson's interval is taken on the observed disagreement, so it leans away from 1 and never shrinks to a point."""
    if n < 2:
        return Estimate.undefined(TOO_FEW if n else NO_OVERLAP, n)
    if expected < NEGLIGIBLE:
        return Estimate.undefined(ONE_CLASS, n)
    least, most = wilson(observed, effective_size(observed, variance * expected**2, n))
    value = 1 - observed / expected
    return Estimate(value, n, min(value, max(-1.0, 1 - most / expected)), max(value, 1 - least / expected))


def cohen_kappas(tables: Floats, distances: Floats) -> list[Estimate]:
    """Cohen's kappa of each confusion table in a stack: 1 − Σ dᵢⱼ pᵢⱼ / Σ dᵢⱼ pᵢ. p.ⱼ.

    The variance is the large-sample one of Fleiss, Cohen and Everitt.
    """
    sizes = tables.sum(axis=(1, 2))
    shares = tables / np.maximum(sizes, 1)[:, None, None]
    rows, columns = shares.sum(axis=2), shares.sum(axis=1)
    by_row, by_column = columns @ distances, rows @ distances
    observed, expected = (shares * distances).sum(axis=(1, 2)), (rows * by_row).sum(axis=1)
    chance = np.maximum(expected, NEGLIGIBLE)
    influence = distances - (observed / chance)[:, None, None] * (by_row[:, :, None] + by_column[:, None, :])
    variances = ((shares * influence**2).sum(axis=(1, 2)) - observed**2) / (np.maximum(sizes, 1) * chance**2)
    figures = zip(observed.tolist(), expected.tolist(), variances.tolist(), sizes.astype(int).tolist(), strict=True)
    return [_estimate(*figure) for figure in figures]


def nominal_kappa(first: Sequence[str], second: Sequence[str]) -> Estimate:
    """Cohen's unweighted kappa with no confusion table, for raters who choose among thousands of codes."""
    if not (n := len(first)):
        return Estimate.undefined(NO_OVERLAP)
    names, numbered = np.unique([*first, *second], return_inverse=True)
    one, other = numbered[:n], numbered[n:]
    rows, columns = (np.bincount(choices, minlength=len(names)) / n for choices in (one, other))
    observed, expected = float((one != other).mean()), float(1 - rows @ columns)
    chance = max(expected, NEGLIGIBLE)
    influence = (one != other) - observed / chance * (2 - columns[one] - rows[other])
    return _estimate(observed, expected, float((influence**2).mean() - observed**2) / (n * chance**2), n)


@dataclass(frozen=True)
class Patterns:
    """Pairs that got the same answers are one row, so a coefficient costs the same however large the study."""

    counts: Floats  # patterns × answers: how many raters gave each answer, two or more in all
    repeats: Integers  # how many pairs show each pattern

    @property
    def n(self) -> int:
        return int(self.repeats.sum())

    @property
    def raters(self) -> Floats:
        return np.asarray(self.counts.sum(axis=1))

    @property
    def shares(self) -> Floats:
        return self.counts / self.raters[:, None]

    def disagreement(self, distances: Floats) -> Floats:
        """The mean distance between two different raters of each pattern."""
        return _between(self.counts, distances) / (self.raters * (self.raters - 1))


def _between(counts: Floats, distances: Floats) -> Floats:
    return np.asarray(((counts @ distances) * counts).sum(axis=1))


def _jackknife(patterns: Patterns, observed: Floats, answers: Floats, chance: Callable[[Floats], Floats]) -> Estimate:
    """Sum the patterns' `observed` disagreement and `answers`, then leave out one pair at a time for the variance."""
    n, repeats = patterns.n, patterns.repeats
    if n < 2:
        return _estimate(0, 0, 0, n)
    # The first row leaves out nothing.
    totals = repeats @ answers - np.vstack([np.zeros(answers.shape[1]), answers * (repeats > 0)[:, None]])
    seen = (repeats @ observed - np.r_[0, observed * (repeats > 0)]) / totals.sum(axis=1)
    expected = chance(totals)
    ratios = np.divide(seen, expected, out=np.zeros_like(seen), where=expected > NEGLIGIBLE)[1:]
    variance = (n - 1) / n * (repeats @ (ratios - repeats @ ratios / n) ** 2)
    return _estimate(float(seen[0]), float(expected[0]), float(variance), n)


def _by_chance(totals: Floats) -> Floats:
    return np.asarray(1 - (totals**2).sum(axis=1) / totals.sum(axis=1) ** 2)


def _unweighted(patterns: Patterns, chance: Callable[[Floats], Floats]) -> Estimate:
    return _jackknife(patterns, patterns.disagreement(nominal(patterns.counts.shape[1])), patterns.shares, chance)


def raw_agreement(patterns: Patterns) -> Estimate:
    """Pₐ: how often two raters of one pair give the same answer, averaged over pairs."""
    return _unweighted(patterns, lambda totals: np.ones(len(totals)))


def fleiss_kappa(patterns: Patterns) -> Estimate:
    """(Pₐ − Σ πₖ²) / (1 − Σ πₖ²), where πₖ is answer k's share of a pair's answers, averaged over pairs."""
    return _unweighted(patterns, _by_chance)


def gwet_ac1(patterns: Patterns) -> Estimate:
    """(Pₐ − Pₑ) / (1 − Pₑ) with Pₑ = Σ πₖ(1 − πₖ) / (q − 1), for the q answers in use."""
    used = np.count_nonzero(patterns.repeats @ patterns.counts)
    if used < 2:
        return _estimate(0, 0, 0, patterns.n)
    return _unweighted(patterns, lambda totals: 1 - _by_chance(totals) / (used - 1))


def krippendorff_alpha(patterns: Patterns, *, ordinal: bool = False) -> Estimate:
    """1 − Dₒ / Dₑ over all answers that can be paired. The ordinal distance is the squared gap between mid-ranks."""
    given = patterns.repeats @ patterns.counts
    distances = linear(np.cumsum(given) - given / 2) ** 2 if ordinal else nominal(len(given))

    def chance(totals: Floats) -> Floats:
        size = totals.sum(axis=1)
        return np.asarray(_between(totals, distances) / (size * (size - 1)))

    return _jackknife(patterns, patterns.disagreement(distances) * patterns.raters, patterns.counts, chance)
