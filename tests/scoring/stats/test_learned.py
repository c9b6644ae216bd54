import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import scale

from benchmarks.intervals import Design, simulate
from scoring.stats.accuracy import accuracy_figures
from scoring.stats.learned import LEARNED, PENALTY, concept_folds, learn


@pytest.fixture(scope="module")
def simulated():
    return simulate(Design(600, 200, 0.3, skew=0.5, auc=0.8), np.random.default_rng(0))


def test_folds_share_no_concept_and_test_each_pair_once(simulated):
    concepts = np.array(simulated[0])
    folds = list(concept_folds(*concepts, seed=0))
    assert (sum(test for _, test in folds) == 1).all()
    assert not any(np.isin(concepts[:, train], concepts[:, test]).any() for train, test in folds)


def test_weights_match_scikit_learn(study, simulated):
    concepts, similar, scores = simulated
    model = learn(study(similar, concepts=concepts, one=scores[0], two=-scores[1], distances=["two"]))
    theirs = LogisticRegression(C=1 / PENALTY, class_weight="balanced").fit(scale(np.transpose(scores)), similar)
    assert [model.weights["one"], model.weights["two"]] == pytest.approx(theirs.coef_[0], abs=0.01)


def test_it_beats_each_measure_and_ranks_unrated_pairs(study, simulated):
    concepts, similar, (one, two) = simulated
    judged = study([*similar[:400], *[None] * 200], concepts=concepts, one=one, two=two, empty=[None] * 600)
    model = learn(judged)
    figures = accuracy_figures(model.added_to(judged)).measures
    assert model.auc == figures[LEARNED].auc
    assert model.auc.value > max(figures["one"].auc.value, figures["two"].auc.value) + 0.03
    assert model.pairs == list(range(600))
    assert roc_auc_score(similar[400:], model.probabilities[400:]) > 0.8
    assert learn(model.added_to(judged)) == model


def test_noise_earns_no_auc(study, simulated):
    concepts, similar, _ = simulated
    noise = {f"m{number}": it for number, it in enumerate(np.random.default_rng(1).normal(size=(60, 600)))}
    auc = learn(study(similar, concepts=concepts, **noise)).auc
    assert auc.low < 0.5 < auc.high


def test_it_says_when_there_is_nothing_to_learn_from(study):
    assert "Too few" in learn(study([True, False] * 4, score=np.arange(8.0))).auc.reason
    star = study([True, False] * 10, concepts=([0] * 20, range(1, 21)), score=np.arange(20.0))
    assert "share too many concepts" in learn(star).auc.reason
