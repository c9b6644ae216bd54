"""One measure's ranking of the rated pairs, and the curves that follow from it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scoring.stats.estimate import Flags, Floats, Integers

CURVE_POINTS = 200


@dataclass(frozen=True)
class Curve:
    """Points from the strictest threshold to the loosest. The origin and unscored pairs have no threshold."""

    threshold: list[float | None]
    false_positive_rate: list[float]
    recall: list[float]
    precision: list[float | None]


class Ranking:
    """Scores sorted once and grouped into ties, best first. Higher is more similar, and −∞ stands for no score."""

    def __init__(self, scores: Floats, similar: Flags) -> None:
        negated, self.level = np.unique(-scores, return_inverse=True)
        self.scores: Floats = -negated
        self.similar = similar
        self.hits: Integers = np.bincount(self.level[similar], minlength=len(negated))
        self.misses: Integers = np.bincount(self.level, minlength=len(negated)) - self.hits
        self.hits_so_far, self.misses_so_far = np.cumsum(self.hits), np.cumsum(self.misses)
        self.positives, self.negatives = int(self.hits.sum()), int(self.misses.sum())

    @property
    def unscored(self) -> tuple[int, int]:
        """How many similar pairs have no score, and how many others."""
        if len(self.scores) and self.scores[-1] == -np.inf:
            return int(self.hits[-1]), int(self.misses[-1])
        return 0, 0

    @property
    def all_unscored(self) -> bool:
        return sum(self.unscored) == len(self.level)

    @cached_property
    def placements(self) -> Floats:
        """For each pair, the share of the other class that it is rightly ordered against. A tie counts half."""
        below = 1 - (self.misses_so_far - self.misses / 2) / self.negatives
        above = (self.hits_so_far - self.hits / 2) / self.positives
        return np.concatenate([above, below]).take(self.level + len(above) * self.similar)

    @cached_property
    def auc(self) -> float:
        """The chance that a similar pair outscores one that is not: Mann and Whitney's U / (positives × negatives)."""
        doubled = self.misses @ (2 * self.hits_so_far - self.hits)
        return float(doubled / (2 * self.positives * self.negatives))

    @cached_property
    def precision(self) -> Floats:
        return self.hits_so_far / (self.hits_so_far + self.misses_so_far)

    @property
    def average_precision(self) -> float:
        """Σ (Rₖ − Rₖ₋₁) Pₖ over thresholds, without interpolation."""
        return float((self.hits * self.precision).sum() / self.positives)

    def curve(self, sign: float = 1) -> Curve:
        """ROC and precision-recall points, thinned evenly along the ROC curve. `sign` turns distances back."""
        recall, false_rate = self.hits_so_far / self.positives, self.misses_so_far / self.negatives
        kept = np.arange(len(recall))
        if len(kept) > CURVE_POINTS:
            reached = np.searchsorted(recall + false_rate, np.linspace(0, 2, CURVE_POINTS // 2))
            kept = np.unique(np.r_[reached, reached - 1].clip(0))  # both ends of a long run of ties
        return Curve(
            [None, *(None if score == -np.inf else sign * score for score in self.scores[kept].tolist())],
            [0.0, *false_rate[kept].round(5).tolist()],
            [0.0, *recall[kept].round(5).tolist()],
            [None, *self.precision[kept].round(5).tolist()],
        )
