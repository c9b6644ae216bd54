import json
from datetime import UTC, datetime, timedelta

import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats import inter_rater

from scoring.errors import InputError
from scoring.stats.agreement import View, agreement_figures, pairs_in_cell
from scoring.stats.consensus import ANSWERS, Maybe
from scoring.stats.estimate import to_json

CHANCE_CORRECTED = ("cohen_kappa", "fleiss_kappa", "krippendorff_alpha", "gwet_ac1")


def as_given(ratings):
    return agreement_figures(ratings).views[View.AS_GIVEN]


def rows_of(table, answers):
    return [(answers[i], answers[j]) for (i, j), count in np.ndenumerate(np.array(table)) for _ in range(count)]


def test_krippendorffs_example_of_four_observers_with_gaps(ratings_of):
    observers = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    figures = agreement_figures(
        ratings_of([[None if it == "." else it for it in unit] for unit in zip(*observers, strict=True)])
    )
    assert figures.views[View.AS_GIVEN].krippendorff_alpha.value == pytest.approx(0.743, abs=5e-4)
    assert figures.ordinal_alpha.value == pytest.approx(0.815, abs=5e-4)
    assert figures.ordinal_alpha.n == 11


def test_gwets_example_of_high_agreement_and_low_kappa(ratings_of):
    figures = as_given(ratings_of(rows_of([[118, 5], [2, 0]], ["yes", "no"])))
    assert figures.raw_agreement.value == pytest.approx(0.944)
    assert figures.cohen_kappa.value == pytest.approx(-0.0234, abs=1e-4)
    assert figures.gwet_ac1.value == pytest.approx(0.9408, abs=1e-4)


@given(st.lists(st.tuples(*[st.sampled_from(ANSWERS)] * 2), min_size=2, max_size=30))
def test_cohens_kappas_match_scikit_learn(ratings_of, rows):
    assume({"yes", "no"} <= {answer for row in rows for answer in row})
    figures = agreement_figures(ratings_of(rows))
    for view, maybe in zip(View, ("maybe", "yes", "no"), strict=True):
        expected = cohen_kappa_score(*np.where(np.array(rows) == "maybe", maybe, rows).T)
        assert figures.views[view].cohen_kappa.value == pytest.approx(expected, abs=1e-9)
    weighted = cohen_kappa_score(*np.array(rows).T, labels=list(ANSWERS), weights="linear")
    assert figures.weighted_kappa.value == pytest.approx(weighted, abs=1e-9)


def test_kappas_interval_is_statsmodels_in_a_large_study(ratings_of):
    table = np.array([[2000, 300, 100], [250, 700, 200], [50, 150, 900]])
    figures = agreement_figures(ratings_of(rows_of(table, ANSWERS)))
    assert figures.rater_pairs[0].confusion == table.tolist()
    for ours, weights in ((figures.views[View.AS_GIVEN].cohen_kappa, None), (figures.weighted_kappa, "linear")):
        theirs = inter_rater.cohens_kappa(table, wt=weights)
        assert (ours.low, ours.high) == pytest.approx((theirs.kappa_low, theirs.kappa_upp), abs=1e-3)


@given(st.lists(st.tuples(*[st.integers(0, 3)] * 4), min_size=2, max_size=20))
def test_fleiss_kappa_matches_statsmodels(ratings_of, rows):
    assume(np.ptp(rows))
    expected = inter_rater.fleiss_kappa(inter_rater.aggregate_raters(rows)[0])
    assert as_given(ratings_of(rows)).fleiss_kappa.value == pytest.approx(expected, abs=1e-9)


def test_fleiss_kappa_uses_each_rows_own_answers(ratings_of):
    # Agreement is (1 + 1/3 + 1) / 3 and the share of a is (1 + 2/3 + 0) / 3. The lone answer is left out.
    rows = [("a", "a", None), ("a", "b", "a"), (None, "b", "b"), ("a", None, None)]
    assert as_given(ratings_of(rows)).fleiss_kappa.value == pytest.approx((7 / 9 - 41 / 81) / (1 - 41 / 81))


@given(st.lists(st.tuples(*[st.sampled_from([None, 0, 1, 2, 10])] * 4), min_size=2, max_size=20))
def test_alpha_matches_the_krippendorff_package_with_missing_ratings(ratings_of, rows):
    data = np.array(rows, dtype=float)
    shared = data[np.isfinite(data).sum(axis=1) > 1]
    assume(len(shared) > 1 and np.nanmin(shared) < np.nanmax(shared))
    figures = agreement_figures(ratings_of(rows))
    alphas = {"nominal": figures.views[View.AS_GIVEN].krippendorff_alpha, "ordinal": figures.ordinal_alpha}
    for level, ours in alphas.items():
        assert ours.value == pytest.approx(krippendorff.alpha(data.T, level_of_measurement=level), abs=1e-9)
        assert ours.low <= ours.value <= ours.high <= 1
    json.dumps(to_json(figures), allow_nan=False)


def test_intervals_cover_about_95_percent(ratings_of):
    shares = np.array([[0.55, 0.05, 0.02], [0.05, 0.12, 0.04], [0.02, 0.04, 0.11]])
    truth = as_given(ratings_of(rows_of((shares * 10_000).round().astype(int), ANSWERS)))
    tables = np.random.default_rng(0).multinomial(100, shares.ravel(), 300).reshape(-1, 3, 3)
    studies = [as_given(ratings_of(rows_of(table, ANSWERS))) for table in tables]
    for name in (*CHANCE_CORRECTED, "raw_agreement"):
        held = [getattr(it, name).low <= getattr(truth, name).value <= getattr(it, name).high for it in studies]
        assert 0.92 <= np.mean(held) <= 0.98, name


def test_perfect_agreement_on_a_few_pairs_is_not_certain(ratings_of):
    kappa = as_given(ratings_of([("yes", "yes"), ("no", "no")] * 3)).cohen_kappa
    assert kappa.value == kappa.high == 1
    assert kappa.low < 0.5


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "No pair"),
        ([("yes", None), (None, "no")], "No pair"),
        ([("yes", "skip"), ("skip", "no")], "No pair"),
        ([("yes", "no")], "too few"),
        ([("yes", "yes")] * 5, "Every answer is the same"),
    ],
)
def test_an_undefined_figure_says_why(ratings_of, rows, reason):
    figures = as_given(ratings_of(rows))
    for name in CHANCE_CORRECTED:
        assert getattr(figures, name).value is None
        assert reason in str(getattr(figures, name))


def test_three_raters_get_a_kappa_for_each_two(ratings_of):
    rows = [("yes", "yes", "no"), ("no", "no", "yes"), ("yes", "yes", None)]
    figures = agreement_figures(ratings_of(rows))
    kappas = {(it.first, it.second): it.kappa[View.AS_GIVEN] for it in figures.rater_pairs}
    assert {names: (it.value, it.n) for names, it in kappas.items()} == {
        ("r0", "r1"): (1, 3), ("r0", "r2"): (-1, 2), ("r1", "r2"): (-1, 2),
    }  # fmt: skip
    assert "two raters" in figures.views[View.AS_GIVEN].cohen_kappa.reason
    assert pairs_in_cell(ratings_of(rows), {"r0": "yes", "r1": "yes"}) == [0, 2]


def test_drift_pace_and_skips_show(ratings_of):
    rows = [("yes", "maybe"), ("no", "no")] * 13 + [("yes", "no"), ("no", "yes")] * 13 + [("skip", "no")]
    start = datetime(2024, 1, 1, tzinfo=UTC)
    ratings = ratings_of(rows).with_columns(rated_at=start + pl.duration(seconds=4 * pl.col("pair")))
    figures = agreement_figures(ratings, Maybe.YES)
    assert [(it.within.value, it.so_far.value) for it in figures.over_time] == [(1, 1), (-1, 0)]
    assert figures.over_time[0].end == start + timedelta(seconds=100)
    first = figures.raters[0]
    assert (first.answered, first.skipped, first.seconds_per_pair, first.shares["yes"].value) == (52, 1, 4, 0.5)


def test_a_study_with_no_ratings_yet_has_figures_to_show(ratings_of):
    figures = agreement_figures(ratings_of([]).with_columns(rated_at=pl.lit(None, pl.Datetime)), Maybe.YES)
    assert (figures.pairs, figures.raters, figures.over_time, figures.headline) == (0, (), (), View.MAYBE_AS_YES)


def test_a_continuous_scale_is_refused(ratings_of):
    with pytest.raises(InputError, match="categories"):
        agreement_figures(ratings_of([(it, it + 0.5) for it in range(100)]))
