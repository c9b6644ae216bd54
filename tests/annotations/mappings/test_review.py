import re

import pytest
from sklearn.metrics import cohen_kappa_score

from annotations.jobs.models import Job
from annotations.mappings.models import Suggestions
from annotations.projects.models import AuditEvent
from scoring.stats.coefficients import nominal_kappa


@pytest.fixture
def pair(make_map, bench_of, curator, colleague):
    def make(review):
        map = make_map(review=review)
        return bench_of(curator, map), bench_of(colleague, map)

    return make


def test_a_second_curator_must_confirm(pair):
    first, second = pair("second")
    first.do("B0200", "approve", "b230")
    assert first.do("B0200", "approve", "b230") is None
    assert first.send("B0200", "confirm").status_code == 400
    assert first.bulk("confirm").json()["step"] is None
    assert (first.exported(), len(first.exported(proposed=True))) == ([], 1)
    assert ("B0200" in first.codes(show="to_do"), "B0200" in second.codes(show="to_do")) == (False, True)
    second.do("B0200", "approve", "b230")
    [link] = first.item("B0200")["links"]
    assert (link["status"], link["author"], link["reviewer"]) == ("approved", "Curator", "Colleague")


def test_the_overview_tells_a_colleague_that_decisions_await_review(pair):
    first, second = pair("second")
    first.do("B0200", "approve", "b230")
    assert "1 awaiting review" in second.client.get(f"/projects/{second.map.project_id}/").text


def test_a_reviewers_own_change_needs_review_too(pair):
    first, second = pair("second")
    first.do("B0200", "approve", "b230")
    second.do("B0200", "approve", "e125")
    assert first.exported() == []
    first.do("B0200", "confirm")
    assert ["e125" in row for row in first.exported()] == [True]
    assert first.client.patch(first.url, {"review": "none"}).status_code == 409


def everything_seen(bench):
    map = bench.map
    paths = ["", "items/", "decisions/", "dashboard/", "scales/", f"items/{map.items.get(code='B0200').pk}/"]
    seen = [bench.get(path) for path in paths] + [bench.get("items/changes/", since=0)]
    seen += [bench.codes(show=show) for show in ("to_do", "sealed", "flagged", "proposed", "mapped")]
    seen += [bench.get("export/", format=key, proposed=True) for key in ("sssom", "sssom-rejections", "csv")]
    pages = [map.url(page) for page in ("dashboard", "exports", "scales", "upgrades")] + ["/"]
    return seen + [re.sub(r'value="\w{64}"', "", bench.client.get(page).text) for page in pages]


def test_a_blind_decision_changes_nothing_that_anyone_else_sees(pair, bench_of, researcher, run_jobs):
    first, second = pair("blind")
    onlookers = [second, bench_of(researcher, first.map)]
    before = [everything_seen(each) for each in onlookers]
    offers = list(Suggestions.objects.order_by("pk").values())
    first.do("B0200", "reject", "b230")
    first.do("B0200", "approve", "b210", comment="A secret")
    first.do("B0200", "flag")
    first.bulk("approve")
    assert not Job.objects.filter(state="queued").exists()
    assert first.post("suggest/").status_code == 200
    run_jobs()
    assert list(Suggestions.objects.order_by("pk").values()) == offers
    after = [everything_seen(each) for each in onlookers]
    for old, new in zip(before, after, strict=True):
        del old[0]["job"], new[0]["job"], old[6]["ranked"], new[6]["ranked"]
        assert new == old
    assert not any("b210" in f"{event} {event.details}" for event in AuditEvent.objects.all())
    assert (first.item("B0200")["state"], first.targets("B0200")) == ("sealed", ["b210"])


def test_agreement_approves_and_disagreement_is_reconciled(pair):
    first, second = pair("blind")
    for bench, target in ((first, "b230"), (second, "e125")):
        bench.do("B0100", "approve", "b110")
        last = bench.do("B0200", "approve", target)
    assert [first.item(code)["state"] for code in ("B0100", "B0200")] == ["mapped", "disputed"]
    shown = first.item("B0200")["blind_decisions"]
    assert {each["curator"]: each["links"][0]["target_code"] for each in shown} == {
        "Curator": "b230",
        "Colleague": "e125",
    }
    assert second.undo(last).status_code == 409
    second.do("B0200", "approve", "b230")
    assert len(first.exported()) == 2
    agreement = first.get("dashboard/")["agreement"]
    assert agreement["identical"]["value"] == 0.5
    assert agreement["main_target"]["value"] == pytest.approx(cohen_kappa_score(["b110", "b230"], ["b110", "e125"]))


def test_a_blind_decision_can_be_undone_until_the_other_is_in(pair):
    first, second = pair("blind")
    assert first.undo(first.do("B0200", "approve", "b230")).status_code == 200
    second.do("B0200", "approve", "b230")
    assert [bench.item("B0200")["state"] for bench in (first, second)] == ["open", "sealed"]


def test_kappa_over_many_codes_matches_scikit_learn():
    first, second = list("aabbccddeexyzaab"), list("aabccddeeaxqzaba")
    estimate = nominal_kappa(first, second)
    assert estimate.value == pytest.approx(cohen_kappa_score(first, second))
    assert estimate.low < estimate.value < estimate.high


def test_a_decision_that_was_only_confirmed_in_bulk_still_measures_the_suggestions(pair):
    first, second = pair("second")
    first.do("B0200", "approve", "b230")
    first.bulk("approve", q="B0300")
    second.bulk("confirm")
    figures = first.get("dashboard/")
    assert (figures["accuracy"]["items"], figures["in_bulk"]) == (1, 1)
