import io
import json

import plotly.graph_objects as go
import polars as pl
import pytest
from django.db import connection
from django.urls import reverse
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from annotations.jobs.models import Job
from annotations.projects.errors import ConflictError
from annotations.studies.dashboard import learning, results
from annotations.studies.dashboard.panels import PANELS, SECTIONS
from annotations.studies.dashboard.panels.parts import Scene
from annotations.studies.services.studies import change_study, set_state


@pytest.fixture
def get(researcher, client_of):
    client = client_of(researcher)
    return lambda study, route="list", **query: client.get(
        reverse(f"api:figure-{route}", args=[study.project_id, study.pk]), query
    )


def answers_of(study):
    """Each fully rated pair's score and two answers, straight from the rows."""
    found = {}
    for rating in study.ratings.select_related("pair").order_by("rater__name"):
        found.setdefault(rating.pair, []).append(rating.answer)
    return [(pair.scores, *answers) for pair, answers in found.items() if len(answers) == 2]


@pytest.mark.parametrize(("maybe", "accepted"), [("yes", {"yes", "maybe"}), ("no", {"yes"})])
def test_figures_follow_the_policy_and_match_scikit_learn(rated_study, get, maybe, accepted):
    scores, first, second = zip(*answers_of(rated_study), strict=True)
    first, second = ([answer in accepted for answer in answers] for answers in (first, second))
    similar = [a and b for a, b in zip(first, second, strict=True)]

    figures = get(rated_study, maybe=maybe).json()

    measures = figures["accuracy"]["measures"]
    assert measures["score"]["auc"]["value"] == pytest.approx(roc_auc_score(similar, [s["score"] for s in scores]))
    assert measures["cdist"]["auc"]["value"] == pytest.approx(roc_auc_score(similar, [-s["cdist"] for s in scores]))
    assert results.headline_kappa(figures["agreement"])[1]["value"] == pytest.approx(cohen_kappa_score(first, second))
    assert figures["is_headline"] == (maybe == "yes") == ("sensitivity" not in figures["methods"])


def test_the_commands_give_the_same_figures(rated_study, get, simweb, tmp_path):
    pairs = [{"code_a": pair.code_a, "code_b": pair.code_b, **pair.scores} for pair in rated_study.pairs]
    ratings = rated_study.ratings.values_list("pair__code_a", "pair__code_b", "rater__name", "answer")
    pl.DataFrame(pairs).write_csv(tmp_path / "scores.csv")
    pl.DataFrame(list(ratings), ["code_a", "code_b", "rater", "answer"], orient="row").write_csv(
        tmp_path / "ratings.csv"
    )
    figures = get(rated_study).json()

    evaluated = json.loads(simweb("evaluate", tmp_path / "scores.csv", tmp_path / "ratings.csv")[1])["details"]
    agreed = json.loads(simweb("agreement", tmp_path / "ratings.csv")[1])

    assert evaluated["measures"]["score"]["auc"] == pytest.approx(figures["accuracy"]["measures"]["score"]["auc"])
    assert agreed["cohen_kappa"] == pytest.approx(figures["agreement"]["views"]["as_given"]["cohen_kappa"]["value"])


@pytest.mark.parametrize("raters", [0, 1, 2, 3])
def test_every_panel_draws_or_says_why_not(study, give_answers, get, run_jobs, researcher, client_of, raters):
    for seed in range(raters):
        give_answers(study, f"<b>Rater</b> {seed}", count=100, seed=seed)
    get(study)
    run_jobs()
    for measure in ("score", "cdist", "learned"):
        scene = Scene(study, get(study, measure=measure).json())
        for panel in PANELS.values():
            content = panel.draw(scene)
            assert content.undefined or content.figure or content.table.rows, panel.key
            assert not (content.undefined and raters > 1), (panel.key, content.undefined)
            if content.figure:
                assert "<b>" not in go.Figure(content.figure).to_json().replace("\\u003c", "<").replace("\\u003e", ">")
            if content.table:
                assert content.table.to_frame().height == len(content.table.rows)
    for section in SECTIONS:
        page = client_of(researcher).get(study.url("dashboard"), {"section": section}).text
        assert "<b>Rater" not in page
        assert ("No pair has its required ratings" in page) == (raters < 2)


def test_an_unchanged_study_costs_one_query_after_signing_in(
    rated_study, researcher, client_of, django_assert_num_queries
):
    client = client_of(researcher)
    version = client.get(rated_study.url("dashboard")).context["version"]
    with django_assert_num_queries(3 + 1):  # the session, the person and their roles
        response = client.get(rated_study.url("changes"), {"version": version}, headers={"X-Poll": "1"})
    assert response.status_code == 204


def test_a_new_server_reads_ahead_for_a_large_study(rated_study, get, monkeypatch):
    monkeypatch.setattr(results, "LARGE_STUDY", 100)
    results.read_ahead()
    monkeypatch.delattr(results, "compute")
    assert get(rated_study).json()["accuracy"]["pairs"] == 100


def test_a_worker_refits_the_model_as_ratings_arrive(rated_study, get, run_jobs, give_answers):
    assert get(rated_study).json()["learned"]["auc"]["value"] is None
    get(rated_study, measure="lin")
    assert Job.objects.filter(state="queued").count() == 1
    run_jobs()
    assert get(rated_study).json()["learned"]["auc"]["n"] == 100
    chances = [row["value"] for row in get(rated_study, "ranking").json()["results"]]
    assert (len(chances), chances) == (20, sorted(chances, reverse=True))

    for name in ("Third", "Fourth"):
        give_answers(rated_study, name, count=110)
    assert not get(rated_study).json()["learned"]["is_current"]
    run_jobs()
    assert get(rated_study).json()["learned"]["auc"]["n"] == 110


def test_the_model_is_refitted_though_nobody_looks(rated_study, run_jobs, join, screen_of, settings):
    assert "annotations.studies.dashboard.learning.refit_stale" in settings.CHORES
    screen = screen_of(join("cy", "physician"), rated_study)
    for _ in range(2):
        screen.answer(screen.first(), "yes")
        assert not Job.objects.filter(state="queued").exists()
        learning.refit_stale()
        run_jobs()
        rated_study.refresh_from_db()
        assert rated_study.fits.get().revision == rated_study.revision
    learning.refit_stale()
    assert not Job.objects.filter(state="queued").exists()


def test_closing_holds_no_lock_while_it_works_out_the_figures(rated_study, researcher, monkeypatch):
    depth, final = len(connection.atomic_blocks), results.final

    def renamed_meanwhile(study):
        assert (len(connection.atomic_blocks), study.state) == (depth, "paused")
        change_study(researcher, study, name="Renamed")
        return final(study)

    monkeypatch.setattr(results, "final", renamed_meanwhile)
    with pytest.raises(ConflictError, match="Close it again"):
        set_state(researcher, rated_study, "closed")
    assert not rated_study.analyses.exists()
    assert set_state(researcher, rated_study, "closed").analyses.count() == 1


def test_closing_freezes_a_numbered_analysis(rated_study, researcher, get, give_answers):
    set_state(researcher, rated_study, "closed")
    frozen = get(rated_study, analysis=1).json()
    set_state(researcher, rated_study, "open")
    rated_study.refresh_from_db()
    give_answers(rated_study, "Third", count=120)
    set_state(researcher, rated_study, "closed")

    assert get(rated_study, analysis=1, maybe="no").json() == frozen
    assert [get(rated_study, analysis=number).json()["agreement"]["ratings"] for number in (1, 2)] == [200, 320]
    assert frozen["learned"]["auc"]["n"] == 100
    assert get(rated_study, analysis=3).status_code == 404
    assert "Analysis 1" in get(rated_study, "report", analysis=1).getvalue().decode()


def test_a_confusion_cell_opens_its_pairs(rated_study, get):
    expected = sum((first, second) == ("no", "no") for _, first, second in answers_of(rated_study))
    found = get(rated_study, "cell", first="Ann", first_answer="no", second="Bo", second_answer="no").json()
    assert found["count"] == expected > 0


def test_a_table_downloads_unrounded_with_its_policy(rated_study, get):
    table = pl.read_csv(io.BytesIO(get(rated_study, "table", panel="auc", rule="majority").getvalue()))
    row = table.row(by_predicate=pl.col("Measure") == "Lin", named=True)
    auc = get(rated_study, rule="majority").json()["accuracy"]["measures"]["lin"]["auc"]
    assert (row["AUC"], row["AUC low"], row["AUC n"]) == (auc["value"], auc["low"], 100)
    assert "Sensitivity analysis" in row["Basis"]


def test_two_studies_are_compared_on_their_shared_pairs(make_study, give_answers, get, researcher, client_of):
    first, second = make_study(30), make_study(20, population="pneumonia")
    shared = list(second.pairs.order_by("code_a", "code_b"))
    for name in ("Ann", "Bo"):
        give_answers(first, name, dict.fromkeys(shared[:10], "yes") | dict.fromkeys(shared[10:], "no"))
        give_answers(second, name, dict.fromkeys(shared[:7], "yes") | dict.fromkeys(shared[7:], "no"))

    found = get(first, "comparison", other=second.pk).json()

    assert (found["shared"], found["only_first"], found["confusion"]) == (20, 10, [[10, 0], [3, 7]])
    assert shared[7].label_a in client_of(researcher).get(first.url("comparison"), {"other": second.pk}).text


def test_a_comparisons_aucs_leave_out_the_bracket_samples(make_study, sample_pairs, give_answers, get):
    scored = sample_pairs[:60].with_columns(pool=pl.Series(["main"] * 40 + ["bracket"] * 20))
    first, second = make_study(scored, raters_per_pair=1), make_study(60)
    give_answers(first, "Ann", count=60)
    compared = get(first, "comparison", other=second.pk).json()["measures"]["score"]["first"]["auc"]
    assert compared == pytest.approx(get(first).json()["accuracy"]["measures"]["score"]["auc"])
    assert compared["n"] == 40


def test_someone_who_still_rates_sees_no_figure(rated_study, make_study, join, client_of):
    client, closed = client_of(join("both", "physician", "researcher")), make_study(name="Closed")
    closed.state = "closed"
    closed.save()
    for url in (
        rated_study.url("dashboard"),
        rated_study.url("changes"),
        f"{closed.url('comparison')}?other={rated_study.pk}",
    ):
        assert client.get(url).status_code == 403


def test_the_headline_is_the_dashboards(rated_study, get):
    auc = get(rated_study).json()["accuracy"]["measures"]["score"]["auc"]["value"]
    assert results.headline(rated_study).startswith(f"AUC {auc:.2f}, kappa 0.")


@pytest.mark.parametrize(
    "query", [{"maybe": "perhaps"}, {"measure": "nonsense"}, {"width": "nan"}, {"analysis": "9" * 30}]
)
def test_a_wrong_choice_is_named(study, get, query):
    response = get(study, **query)
    assert (response.status_code, response.json()["message"].split(":")[0]) == (400, *query)
