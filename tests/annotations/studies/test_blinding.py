import pytest
from django.urls import reverse

from annotations.projects.people import set_roles
from annotations.studies import blinding, summaries
from annotations.studies.models import Assignment
from annotations.studies.services import runs, studies


@pytest.fixture
def both(join):
    return join("both", "physician", "researcher", "curator")


def revealing(study, api_url):
    """Every page and endpoint that shows a score or someone's answer."""
    pair = study.pairs.first().pk
    pages = [study.url(name) for name in ("pairs", "disputes", "groups", "group", "missing", "exports")]
    lists = [api_url(study, f"{name}-list") for name in ("pair", "rating", "dispute", "group", "missing")]
    single = [study.url("pair", pair), study.url("rule", pair), api_url(study, "pair-detail", pair)]
    return [*pages, *lists, *single, api_url(study, "export")]


def test_results_are_closed_to_raters_and_outsiders(rated_study, api_url, client_of, both, physician, outsider):
    urls = revealing(rated_study, api_url)
    for member, status in ((physician, 403), (both, 403), (outsider, 404)):
        client = client_of(member)
        assert {url: client.get(url).status_code for url in urls} == dict.fromkeys(urls, status)
    client = client_of(both)
    client.post(rated_study.url("unblind"))
    assert {url: client.get(url).status_code for url in urls} == dict.fromkeys(urls, 200)


def test_a_raters_screens_hold_no_score_pool_or_other_answer(study, physician, join, screen_of):
    other = screen_of(join("bo", "physician"), study)
    other.answer(other.first(), "no", comment="Only Bo's thought")
    screen = screen_of(physician, study)
    seen = screen.next(ahead=10).content.decode()
    seen += "".join(screen.client.get(study.url(page)).content.decode() for page in ("detail", "rate", "answers"))
    for secret in ("Only Bo", "score", "weight", "pool", "found_by"):
        assert secret not in seen


def test_unblinding_is_recorded_freezes_answers_and_frees_open_pairs(study, both, screen_of, api_url):
    screen = screen_of(both, study)
    first = screen.first()
    screen.answer(first, "yes")
    assert screen.client.post(api_url(study, "unblind")).status_code == 200
    assert study.project.audit_events.filter(action="unblinded", user=both.user).count() == 1
    assert screen.answer(first, "no", change=True).status_code == screen.next().status_code == 403
    assert list(Assignment.objects.values_list("answer", flat=True)) == ["yes"]


def test_a_physician_cannot_unblind_themselves(study, physician, client_of, api_url):
    assert client_of(physician).post(api_url(study, "unblind")).status_code == 403


def test_whoever_has_seen_scores_cannot_rate_later(study, researcher, owner, client_of, screen_of):
    client_of(researcher).get(study.url("pairs"))
    member = set_roles(owner, researcher.user, ["researcher", "physician"])
    assert screen_of(member, study).next().status_code == 403


def test_a_researcher_who_has_not_looked_may_still_rate(study, researcher, owner, client_of, screen_of):
    for url in (reverse("site:home"), study.url("detail"), study.url("settings")):
        assert client_of(researcher).get(url).status_code == 200
    member = set_roles(owner, researcher.user, ["researcher", "physician"])
    assert screen_of(member, study).next().status_code == 200


def test_dropping_the_role_does_not_lift_the_blind(study, both, owner, screen_of):
    screen = screen_of(both, study)
    screen.answer(screen.first(), "yes")
    with pytest.raises(blinding.BlindedError):
        blinding.require_sight(set_roles(owner, both.user, ["researcher"]), study)


def test_looking_at_a_closed_study_freezes_answers_if_it_reopens(study, both, researcher, screen_of):
    blinding.require_sight(both, studies.set_state(researcher, study, "closed"))
    studies.set_state(researcher, study, "open")
    assert screen_of(both, study).next().status_code == 403


def test_comparing_two_concepts_follows_the_same_rule(study, both, researcher, physician, client_of):
    pair, args = study.pairs.first(), [study.project_id, study.release_id]
    page, endpoint = reverse("studies:explain", args=args), reverse("api:measures", args=args)
    codes = {"a": pair.code_b, "b": pair.code_a}
    assert "Ontological" not in client_of(both).get(page, codes).content.decode()
    assert client_of(both).get(endpoint, codes).status_code == client_of(physician).get(page, codes).status_code == 403
    assert "Ontological" in client_of(researcher).get(page, codes).content.decode()
    assert client_of(researcher).get(endpoint, codes).data["scores"]["ontological"] == pair.scores["ontological"]
    assert study.raters.get(user=researcher.user).unblinded


def test_a_copy_is_no_way_round_the_blind(study, both, researcher, run_jobs):
    copy = {"name": "Copy", "population": "x", "release": study.release, "options": study.options, "pairs_from": study}
    with pytest.raises(blinding.BlindedError):
        studies.start_study(both, **copy)
    made = studies.start_study(researcher, **copy)
    run_jobs()
    made.refresh_from_db()
    assert made.pair_count == study.pair_count
    assert made.raters.get(user=researcher.user).unblinded


def test_a_study_is_hidden_while_its_pairs_are_rated_in_another(make_study, both, researcher, client_of, api_url):
    rated, closed = make_study(20, name="Pneumonia"), studies.set_state(researcher, make_study(5), "closed")
    client, urls = client_of(both), revealing(closed, api_url)
    assert {client.get(url).status_code for url in urls} == {403}
    assert "Pneumonia" in client.get(closed.url("pairs")).text
    client.post(closed.url("unblind"))
    assert client.get(closed.url("pairs")).status_code == 200
    assert rated.raters.get(user=both.user).unblinded


def test_studies_that_share_no_pair_are_apart(make_study, sample_pairs, both, client_of, screen_of):
    rated, other = make_study(sample_pairs[:10]), make_study(sample_pairs[10:20])
    assert client_of(both).post(other.url("unblind"), follow=True).status_code == 200
    assert len(screen_of(both, rated).next().data["upcoming"]) == 10


def test_a_physician_elsewhere_is_blind_here(make_study, outsider, researcher, client_of):
    here, there = make_study(5), make_study(5, project=outsider.project)
    there.project.memberships.create(user=researcher.user, is_physician=True)
    assert client_of(researcher).get(here.url("pairs")).status_code == 403


def test_a_later_study_offers_only_the_pairs_not_seen(make_study, sample_pairs, both, client_of, screen_of, run_jobs):
    seen = make_study(6)
    blinding.unblind(both, seen)
    later = make_study(10)
    assert len(screen_of(both, later).next().data["upcoming"]) == 4
    offered = Assignment.objects.values_list("pair__code_a", "pair__code_b")
    assert set(offered) == set(sample_pairs[6:10].select("code_a", "code_b").rows())
    assert client_of(both).get(seen.url("pairs")).status_code == 200

    runs.deliver(both, seen, sample_pairs[9:10])
    run_jobs()
    assert client_of(both).get(seen.url("pairs")).status_code == 403


def test_closing_a_study_for_a_moment_is_no_way_round(make_study, both, researcher, screen_of):
    rated, other = make_study(5), studies.set_state(researcher, make_study(5), "closed")
    screen = screen_of(both, rated)
    first = screen.first()
    studies.set_state(researcher, rated, "closed")
    blinding.require_sight(both, other)
    studies.set_state(researcher, rated, "open")
    assert screen.answer(first, "yes").status_code == 403


def test_deleting_a_study_does_not_forget_who_saw_it(make_study, both, physician, screen_of):
    seen = make_study(6)
    blinding.unblind(both, seen)
    studies.delete_study(both, seen)
    later = make_study(10)
    assert [len(screen_of(member, later).next().data["upcoming"]) for member in (both, physician)] == [4, 10]


def test_a_raters_total_leaves_out_the_pairs_withheld_from_them(make_study, both, screen_of):
    blinding.unblind(both, make_study(30))
    later = make_study(120)
    assert summaries.standing(both, later).total == screen_of(both, later).next().data["total"] == 90
    assert summaries.by_project([both])[later.project_id][0].total == 90


def test_a_study_whose_pairs_were_all_seen_offers_no_work(make_study, both):
    blinding.unblind(both, make_study(8))
    later = make_study(8)
    listed = summaries.by_project([both])[later.project_id][0]
    assert (listed.total, listed.action, summaries.standing(both, later).has_work) == (0, "", False)
