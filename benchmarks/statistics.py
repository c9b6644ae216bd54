"""A dashboard's statistics on a simulated study of 100,000 ratings, beside scikit-learn, statsmodels and krippendorff.

The peers are the test oracles, so they run in this environment. They are handed ready arrays, and give an interval
for Cohen's kappa alone. Ours start from the ratings, and give every interval, paired test and table.
"""

from itertools import combinations

import krippendorff
import numpy as np
import polars as pl
from sklearn import metrics
from statsmodels.stats import inter_rater

from benchmarks.intervals import Design, simulate
from benchmarks.measure import BesidePeers, timed
from scoring.stats.accuracy import accuracy_figures
from scoring.stats.agreement import agreement_figures
from scoring.stats.consensus import ANSWERS, Policy, judge
from scoring.stats.estimate import to_json
from scoring.stats.learned import learn
from scoring.stats.scores import JudgedPairs

RATINGS = 100_000
MEASURES = [f"measure_{number}" for number in range(25)]


def study(raters):
    """Pairs, their ratings, and the same answers as a pairs × raters matrix."""
    random, size = np.random.default_rng(0), RATINGS // raters
    (first, second), similar, (score, _) = simulate(Design(size, 5000, 0.5), random)
    scores = {name: score + random.normal(size=size) for name in MEASURES}
    pairs = pl.DataFrame({"pair": range(size), "code_a": first.astype(str), "code_b": second.astype(str), **scores})
    answers = np.where(random.random((size, raters)) < 0.8, 2 * similar[:, None], random.integers(0, 3, (size, raters)))
    pair, rater = np.indices(answers.shape).reshape(2, -1)
    ratings = pl.DataFrame({"pair": pair, "rater": rater.astype(str), "answer": np.take(ANSWERS, answers.ravel())})
    return pairs, ratings.with_columns(rated_at=pl.from_epoch(pl.int_range(pl.len()))), answers


def peer_agreement(answers):
    for view in (answers, answers > 0, answers > 1):
        for first, second in combinations(view.T, 2):
            inter_rater.cohens_kappa(metrics.confusion_matrix(first, second))
        inter_rater.fleiss_kappa(inter_rater.aggregate_raters(view)[0])
        krippendorff.alpha(view.T.astype(float), level_of_measurement="nominal")
    krippendorff.alpha(answers.T, level_of_measurement="ordinal")


def peer_accuracy(pairs, answers):
    similar = (answers > 0).all(axis=1)
    for name in MEASURES:
        scores = pairs[name].to_numpy()
        metrics.auc(*metrics.roc_curve(similar, scores)[:2])
        metrics.precision_recall_curve(similar, scores)


def judged(pairs, ratings):
    return JudgedPairs(judge(pairs, ratings, Policy()), Policy(), MEASURES)


def agreement(table, raters):
    _, ratings, answers = study(raters)
    ours, peer = timed(lambda: to_json(agreement_figures(ratings)), 5), timed(lambda: peer_agreement(answers), 5)
    table.add("Agreement", f"{RATINGS:,} ratings, {raters} raters", ours, {"statsmodels and krippendorff": peer})


def accuracy(table):
    pairs, ratings, answers = study(2)
    size = f"{pairs.height:,} pairs, {len(MEASURES)} measures"
    ours = timed(lambda: to_json(accuracy_figures(judged(pairs, ratings))), 5)
    table.add("Consensus and accuracy", size, ours, {"scikit-learn": timed(lambda: peer_accuracy(pairs, answers), 5)})
    table.add("Learned model, out-of-fold", size, timed(lambda: learn(judged(pairs, ratings)), 3))


def main():
    table = BesidePeers()
    agreement(table, 2)
    agreement(table, 10)
    accuracy(table)


if __name__ == "__main__":
    main()
