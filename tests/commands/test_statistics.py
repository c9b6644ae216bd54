import json

import pytest


@pytest.fixture
def files(tmp_path):
    scores, ratings = tmp_path / "scores.tsv", tmp_path / "ratings.csv"
    scores.write_text("code_a\tcode_b\tscore\tcdist\nA\tB\t4\t1\nC\tD\t2\t2\nE\tF\t3\t3\nG\tH\t1\t\nI\tJ\t9\t1\n")
    ratings.write_text("code_a,code_b,rater_1,rater_2\nB,A,yes,yes\nC,D,yes,maybe\nE,F,yes,no\nG,H,no,no\nY,Z,no,no\n")
    return scores, ratings


def test_agreement_is_on_the_answers_as_given(simweb, files):
    figures = json.loads(simweb("agreement", files[1])[1])
    assert (figures["pairs"], figures["raters"]) == (5, 2)
    assert figures["cohen_kappa"] == pytest.approx((3 / 5 - 9 / 25) / (1 - 9 / 25))
    assert figures["details"]["views"]["maybe_as_yes"]["raw_agreement"]["value"] == pytest.approx(0.8)


def test_agreement_of_five_doctors(simweb, reference_data):
    figures = json.loads(simweb("agreement", reference_data / "gold" / "ehr-rel-a.tsv")[1])
    assert figures["fleiss_kappa"] == pytest.approx(0.4039, abs=1e-4)
    assert figures["cohen_kappa"] is None
    assert "two raters" in figures["undefined"]["cohen_kappa"]


def test_evaluate_turns_distances_round_and_accounts_for_every_pair(simweb, files):
    status, output, warnings = simweb("evaluate", *files)
    figures = json.loads(output)
    assert {name: it["auc"] for name, it in figures["measures"].items()} == {"score": 0.75, "cdist": 1}
    assert (status, figures["pairs"], figures["details"]["unrated"]) == (0, 4, 1)
    assert "1 of the 5 rated pairs" in warnings


def test_evaluate_follows_the_policy(simweb, files):
    figures = json.loads(simweb("evaluate", *files, "--maybe", "no", "--learn")[1])
    assert figures["similar"] == 1
    assert "Too few" in figures["measures"]["score"]["reason"]
    assert "Too few" in figures["learned"]["auc"]["reason"]


@pytest.mark.parametrize("option", ["--against", "--distance", "--pool"])
def test_evaluate_names_an_unknown_choice(simweb, files, option):
    status, output, message = simweb("evaluate", *files, option, "absent")
    assert (status, output) == (1, "")
    assert "'absent'" in message
