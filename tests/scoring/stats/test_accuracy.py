import json

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from benchmarks.intervals import Design, coverage, simulate
from scoring.errors import InputError
from scoring.stats.accuracy import accuracy_figures
from scoring.stats.breakdowns import threshold_table
from scoring.stats.comparison import compare
from scoring.stats.estimate import Z, to_json


def simulated(study, design, seed=0):
    concepts, similar, (score, other) = simulate(design, np.random.default_rng(seed))
    return study(similar, concepts=concepts, score=score, other=other)


def test_hanley_and_mcneils_ct_ratings(study):
    scores = np.repeat([1.0, 2, 3, 4, 5] * 2, [33, 6, 6, 11, 2, 3, 2, 2, 11, 33])
    figures = accuracy_figures(study([False] * 58 + [True] * 51, score=scores)).measures["score"]
    assert figures.auc.value == pytest.approx(0.893, abs=5e-4)
    assert (figures.delong.high - figures.delong.value) / Z == pytest.approx(0.031, abs=5e-4)


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([None, -2.0, 0.0, 0.5, 1.0])), min_size=4, max_size=40))
def test_curves_match_scikit_learn_with_ties_and_missing_scores(study, rows):
    similar, scores = map(list, zip(*rows, strict=True))
    assume(2 <= sum(similar) <= len(rows) - 2 and set(scores) != {None})
    filled, turned = [-9 if it is None else it for it in scores], [it and -it for it in scores]
    figures = accuracy_figures(study(similar, score=scores, cdist=turned, distances=["cdist"]))
    false_rate, recall, _ = metrics.roc_curve(similar, filled, drop_intermediate=False)
    precision = metrics.precision_recall_curve(similar, filled)[0][-2::-1]
    for ours in figures.measures.values():
        assert ours.auc.value == pytest.approx(metrics.roc_auc_score(similar, filled))
        assert 0 <= ours.auc.low <= ours.auc.value <= ours.auc.high <= 1
        assert ours.average_precision.value == pytest.approx(metrics.average_precision_score(similar, filled))
        assert ours.curve.false_positive_rate == pytest.approx(false_rate, abs=1e-5)
        assert ours.curve.recall == pytest.approx(recall, abs=1e-5)
        assert ours.curve.precision[1:] == pytest.approx(precision, abs=1e-5)
        assert ours.unscored.value == pytest.approx(scores.count(None) / len(rows))
    json.dumps(to_json(figures), allow_nan=False)


def test_delongs_test_matches_its_definition(study):
    judged = simulated(study, Design(120, 80, 0.5))
    wins = [
        np.greater.outer(it[judged.similar], it[~judged.similar]) * 1.0 for it in map(judged.oriented, judged.measures)
    ]
    gaps = wins[1] - wins[0]
    variance = sum(gaps.mean(axis=axis).var(ddof=1) / gaps.shape[1 - axis] for axis in (0, 1))
    ours = accuracy_figures(judged).measures["other"].delong_difference.estimate
    assert (ours.value, ours.high) == pytest.approx((gaps.mean(), gaps.mean() + Z * variance**0.5))


@pytest.mark.parametrize("design", [Design(500, 300, 0.0), Design(800, 100, 0.5), Design(800, 500, 0.5, skew=0.8)])
def test_intervals_cover_about_95_percent_when_pairs_share_concepts(design):
    held = coverage(design, 500)
    assert 0.925 <= held["AUC"] <= 0.975
    assert 0.925 <= held["paired"] <= 0.98
    assert (held["AUC, DeLong"] < 0.85) == (design.shared > 0)


def test_a_thinned_curve_keeps_its_area(study):
    ours = accuracy_figures(simulated(study, Design(5000, 1000, 0.2))).measures["score"]
    assert len(ours.curve.recall) <= 201
    assert metrics.auc(ours.curve.false_positive_rate, ours.curve.recall) == pytest.approx(ours.auc.value, abs=1e-3)


def test_perfect_separation_of_a_few_pairs_is_not_certain(study):
    auc = accuracy_figures(study([True, True, False, False], score=[4.0, 3, 2, 1])).measures["score"].auc
    assert auc.value == 1
    assert auc.low < 0.5


@pytest.mark.parametrize(
    ("answers", "score", "reason"),
    [
        ([], 1.0, "required ratings"),
        ([None] * 4, 1.0, "required ratings"),
        ([True] * 4, 1.0, "Every rated pair"),
        ([False] * 4, 1.0, "No rated pair"),
        ([True, False, False], 1.0, "Too few"),
        ([True, False] * 2, None, "scores none"),
    ],
)
def test_an_undefined_auc_says_why(study, answers, score, reason):
    figures = accuracy_figures(study(answers, score=[score] * len(answers)))
    assert reason in figures.measures["score"].auc.reason
    assert figures.needed is None
    json.dumps(to_json(figures), allow_nan=False)


def test_brackets_stay_apart_and_estimate_what_was_missed(study):
    extra = {"pool": ["main"] * 4 + ["bracket"] * 10, "bracket": [""] * 4 + ["low"] * 10}
    judged = study([True, False, True, False, True] + [False] * 9, score=[9.0, 8, 7, 6] + [1.0] * 10, extra=extra)
    figures = accuracy_figures(judged, bracket_sizes={"low": 1010})
    assert (figures.pairs, figures.measures["score"].auc.value) == (4, 0.75)
    assert accuracy_figures(judged, pool=None).pairs == 14
    main, low = figures.brackets
    assert (main.share.value, main.missed.value, low.missed.value) == (0.5, 0, 100)
    assert (low.share.low, low.share.high) == pytest.approx(proportion_confint(1, 10, method="wilson"))


def test_thresholds_distributions_and_disagreements(study):
    answers = ["yes", "no", "maybe", "no", "yes", None, None]
    judged = study(answers, cdist=[1.0, 2, 3, 4, None, 2, 5], distances=["cdist"])
    (row,) = (it for it in threshold_table(judged, "cdist") if it.threshold == 2)
    assert (row.threshold, row.precision.value, row.recall.value, row.unrated_accepted) == (2, 1 / 2, 1 / 3, 1)
    figures = accuracy_figures(judged)
    assert [it.threshold for it in figures.thresholds] == [1, 2, 3, 4, 5]
    assert figures.measures["cdist"].unscored_similar.value == 1 / 3
    by_verdict = figures.distribution.by_verdict
    assert (by_verdict["no"].quartiles[2], sum(by_verdict["maybe"].counts), by_verdict["yes"].unscored) == (3, 1, 1)
    assert [(it.pair, it.score) for it in figures.disagreements] == [(1, 2), (3, 4), (4, None), (2, 3)]


def test_rating_the_pairs_asked_for_gives_the_width_asked_for(study):
    needed = accuracy_figures(simulated(study, Design(1000, 10**5, 0.0)), width=0.03).needed
    auc = accuracy_figures(simulated(study, Design(1000 + needed.more_pairs, 10**6, 0.0))).measures["score"].auc
    assert auc.high - auc.low == pytest.approx(0.03, rel=0.15)
    assert not needed.within_pool


@pytest.mark.parametrize("options", [{"reference": "absent"}, {"width": 0}])
def test_bad_options_are_refused(study, options):
    with pytest.raises(InputError):
        accuracy_figures(study([True, False] * 2, score=[1.0, 2, 3, 4]), **options)


def test_two_studies_are_compared_on_shared_pairs_either_way_round(study):
    first = study([True, True, False, False, True], concepts=("abcde", "vwxyz"), score=[4.0, 2, 3, 1, 0])
    second = study([False, False, False, True, None], concepts=("yxwvq", "dcbar"), score=[1.0, 2, 3, 4, 0])
    comparison = compare(first, second)
    assert (comparison.shared, comparison.only_first, comparison.only_second) == (4, 1, 1)
    assert (comparison.confusion, comparison.kappa.value) == ([[2, 0], [1, 1]], 0.5)
    assert [(it.code_a, it.second_pair, it.similar_in_first) for it in comparison.reversals] == [("Cb", 2, True)]
    assert comparison.measures["score"].second.difference.estimate.value == 0.25
    assert compare(first, study([], score=[])).kappa.value is None
