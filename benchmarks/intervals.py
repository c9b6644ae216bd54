"""How often the 95% intervals hold the true value, in simulated studies whose pairs share concepts."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from scoring.stats.auc import Sample, auc_differences, auc_estimates
from scoring.stats.roc import Ranking


@dataclass(frozen=True)
class Design:
    pairs: int
    concepts: int
    shared: float  # the share of a score's noise that comes from the pair's two concepts
    skew: float = 0.0  # concept k is drawn in proportion to 1 / k^skew
    auc: float = 0.85
    prevalence: float = 0.2


DESIGNS = (
    Design(100, 80, 0.5),
    Design(500, 300, 0.0),
    Design(500, 300, 0.5, skew=0.5),
    Design(800, 100, 0.5),
    Design(800, 500, 0.5, skew=0.8),
    Design(800, 500, 0.5, skew=0.5, auc=0.95),
    Design(5000, 400, 0.5, skew=0.5),
)


def simulate(design, random):
    """A sample, and two measures whose true AUC is `design.auc`. A concept shifts each class's scores its own way."""
    popularity = np.arange(1, design.concepts + 1) ** -design.skew
    drawn = np.sort(random.choice(design.concepts, (3 * design.pairs, 2), p=popularity / popularity.sum()))
    keys = np.unique((drawn @ [design.concepts, 1])[drawn[:, 0] != drawn[:, 1]])
    first, second = np.divmod(random.permutation(keys)[: design.pairs], design.concepts)

    def noise(kind):
        effects = random.normal(size=(design.concepts, 2)) * np.sqrt(design.shared / 2)
        own = random.normal(size=len(first)) * np.sqrt(1 - design.shared)
        return effects[first, kind] + effects[second, kind] + own

    similar = noise(0) < NormalDist().inv_cdf(design.prevalence)
    gap = np.sqrt(2) * NormalDist().inv_cdf(design.auc)
    return (first, second), similar, [gap * similar + noise(similar.astype(int)) for _ in range(2)]


def bootstrap_interval(ranking, concepts, random, draws=200):
    """The rival: draw concepts with replacement, and weigh a pair by the product of its concepts' counts."""
    size = max(side.max() for side in concepts) + 1
    counts = random.multinomial(size, np.full(size, 1 / size), draws)
    order = np.argsort(ranking.level)
    weights = counts[:, concepts[0][order]] * counts[:, concepts[1][order]]
    hits = weights * ranking.similar[order]
    misses = weights - hits
    aucs = (hits.cumsum(axis=1) * misses).sum(axis=1) / np.maximum(hits.sum(axis=1) * misses.sum(axis=1), 1)
    return np.quantile(aucs, [0.025, 0.975])


def coverage(design, studies, *, bootstraps=0, seed=0):
    """The share of studies in which each interval holds the truth. The bootstrap runs on the first few only."""
    random, held = np.random.default_rng(seed), {}
    for study in range(studies):
        concepts, similar, scores = simulate(design, random)
        sample, (ranking, other) = Sample(similar, *concepts), (Ranking(each, similar) for each in scores)
        if sample.obstacle:
            continue
        for name, estimate in zip(("AUC", "AUC, DeLong"), auc_estimates(ranking, sample), strict=True):
            held.setdefault(name, []).append(estimate.low <= design.auc <= estimate.high)
        for name, test in zip(("paired", "paired, DeLong"), auc_differences(ranking, other, sample), strict=True):
            held.setdefault(name, []).append(test.p_value >= 0.05)
        if study < bootstraps:
            low, high = bootstrap_interval(ranking, concepts, random)
            held.setdefault("AUC, product bootstrap", []).append(low <= design.auc <= high)
    return {name: float(np.mean(outcomes)) for name, outcomes in held.items()}


def main():
    for number, design in enumerate(DESIGNS):
        figures = coverage(design, 1000, bootstraps=200)
        if not number:
            print("| Pairs | Concepts | Shared noise | Skew | True AUC |", " | ".join(figures), "|")
            print("|---" * (5 + len(figures)) + "|")
        settings = (design.pairs, design.concepts, design.shared, design.skew, design.auc)
        print("|", " | ".join([*map(str, settings), *(f"{share:.1%}" for share in figures.values())]), "|")


if __name__ == "__main__":
    main()
