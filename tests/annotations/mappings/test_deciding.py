import uuid

import pytest
from django.db import connection

from annotations.jobs.models import Job
from annotations.mappings import steps
from annotations.mappings.decisions import Edit, Target, changes, decide
from annotations.mappings.models import Decision, Step
from annotations.projects.errors import ConflictError
from annotations.projects.history import HistoryError


def test_several_targets_each_keep_their_relation_and_perspective(bench):
    aid = {"code": "e125", "relation": "related", "perspective": "support", "note": "With an aid"}
    bench.do("B0200", "approve", {"code": "b230", "relation": "exact"}, aid)
    links = bench.item("B0200")["links"]
    assert [(k["target_code"], k["relation"], k["perspective"], k.get("comment")) for k in links] == [
        ("b230", "exact", "performance", None),
        ("e125", "related", "support", "With an aid"),
    ]
    assert bench.codes(show="mapped") == ["B0200"]


def test_a_goal_is_not_taken_for_performance(bench, icf_map):
    goal = icf_map.items.filter(label__icontains="goal").first()
    siblings = bench.item(goal.code)["siblings"]
    assert bench.item(goal.code)["perspective"] == "goal"
    assert "performance" in {sibling["perspective"] for sibling in siblings}
    bench.do(goal.code, "approve", "b230")
    assert bench.item(goal.code)["links"][0]["perspective"] == "goal"


def test_unreviewed_rejected_and_no_target_are_three_states(bench):
    first = bench.item("B0200")["suggestions"][0]["code"]
    bench.do("B0200", "reject", first)
    bench.do("B0100", "no_map", reason="hc")
    assert bench.item("B0200")["state"] == "open"
    assert first not in [row["code"] for row in bench.item("B0200")["suggestions"]]
    assert ["sssom:NoTermFound" in row for row in bench.exported()] == [True]
    assert [first in row for row in bench.exported(format="sssom-rejections")] == [True]
    bench.do("B0200", "restore", first)
    assert bench.item("B0200")["suggestions"][0]["code"] == first


def test_bad_edits_are_refused_and_save_nothing(bench, icf_map):
    residual = next(concept.code for concept in icf_map.target.concepts.all() if concept.residual)
    refusals = {
        "not an active concept": bench.send("B0200", "approve", "nonsense"),
        "at least one target": bench.send("B0200", "approve"),
        "only once": bench.send("B0200", "approve", "b230", "b230"),
        "does not allow": bench.send("B0200", "approve", residual),
        "ask why": bench.send("B0200", "no_map"),
        "awaits review": bench.send("B0200", "confirm"),
        "not an offer": bench.send("B0200", "approve", "b230", offer=bench.item("B0100")["offer"]),
        "not one of this map's items": bench.send("B0200", "flag", item="nonsense"),
        "retired item": bench.send("B0200", "carry", to="B0100"),
    }
    for words, response in refusals.items():
        assert (response.status_code, words in response.json()["message"]) == (400, True), response.json()
    assert not Step.objects.exists()


def test_a_retry_or_a_second_keypress_duplicates_nothing(bench):
    key = str(uuid.uuid4())
    first = bench.do("B0200", "approve", "b230", key=key)
    assert bench.do("B0200", "approve", "b230", key=key, version=0) == first
    assert bench.do("B0200", "approve", "b230") is None
    assert Decision.objects.count() == 1


def test_a_stale_edit_is_refused_with_the_other_curators_change(bench, bench_of, colleague, icf_map):
    bench_of(colleague, icf_map).do("B0200", "approve", "b230")
    response = bench.send("B0200", "no_map", reason="nc", version=0)
    assert response.status_code == 409
    assert "Colleague" in response.json()["message"]
    assert "b230" in response.json()["message"]
    assert bench.targets("B0200") == ["b230"]


def test_a_step_is_saved_whole_or_not_at_all(curator, icf_map):
    edits = [Edit("B0100", "approve", [Target("b110")]), Edit("B0200", "approve", [Target("b230")], version=99)]
    with pytest.raises(ConflictError):
        decide(curator, icf_map, edits)
    assert not Decision.objects.exists()


def test_undo_walks_back_by_adding_rows(bench):
    taken = [bench.do("B0200", "approve", "b230"), bench.do("B0200", "approve", "e125"), bench.do("B0200", "flag")]
    assert bench.undo(taken[0]).status_code == 409
    seen = []
    for step in reversed(taken):
        assert bench.undo(step).json() == bench.undo(step).json()
        seen.append((bench.targets("B0200"), bench.item("B0200")["flagged"]))
    assert seen == [(["e125"], False), (["b230"], False), ([], False)]
    assert len(bench.item("B0200")["history"]) == 6
    with pytest.raises(HistoryError):
        Decision.objects.all().delete()


def test_undo_never_overwrites_or_belongs_to_someone_else(bench, bench_of, colleague, icf_map):
    other, step = bench_of(colleague, icf_map), bench.do("B0200", "approve", "b230")
    assert other.undo(step).status_code == 404
    other.do("B0200", "approve", "e125")
    assert bench.undo(step).status_code == 409
    assert bench.targets("B0200") == ["e125"]


def test_bulk_approval_spares_decisions_is_marked_and_undoes_as_one(bench, icf_map):
    section = icf_map.items.get(code="B0200").section
    bench.do("B0200", "approve", "e125")
    before = bench.exported()
    expected = bench.get("steps/bulk/", section=section)["counts"]["approve"]
    step = bench.bulk("approve", section=section).json()["step"]
    assert step["item_count"] == expected > 1
    assert bench.targets("B0200") == ["e125"]
    assert sum("bulk" in row.lower() for row in bench.exported()) == expected
    assert bench.undo(step).status_code == 200
    assert bench.exported() == before


def test_bulk_action_is_refused_if_an_item_changed_since_it_was_counted(bench, bench_of, colleague, icf_map):
    revision = bench.get("steps/bulk/")["revision"]
    bench_of(colleague, icf_map).do("B0200", "approve", "b230")
    assert bench.bulk("reopen", revision=revision).status_code == 409


def test_decisions_rerank_undecided_items_in_one_quiet_job(bench, icf_map, run_jobs):
    goal = icf_map.items.filter(label__icontains="goal").first().code
    sibling = bench.item(goal)["siblings"][0]["code"]
    shown, own = bench.item(sibling), bench.item(goal)["suggestions"]
    assert "b210" not in [row["code"] for row in shown["suggestions"]]
    bench.do(goal, "approve", "b210")
    bench.do("B0200", "approve", "b230")
    assert list(Job.objects.filter(state="queued").values_list("queue", "user")) == [("short", None)]
    run_jobs()
    assert "b210" in [row["code"] for row in bench.item(sibling)["suggestions"]]
    assert bench.item(goal)["suggestions"] == own

    bench.do(sibling, "approve", "b210", offer=shown["offer"])
    assert bench.item(sibling)["history"][0]["offered"] == [row["code"] for row in shown["suggestions"]]


def test_filters_assignment_and_paging(bench, curator, researcher, icf_map):
    section = icf_map.items.get(code="B0200").section
    assert bench.post("assign/", section=section, curator=curator.user_id).status_code == 204
    assert bench.post("assign/", section=section, curator=researcher.user_id).status_code == 400
    assert bench.codes(show="assigned") == bench.codes(section=section) != bench.codes()
    assert bench.codes(q="b0200 HEAR") == ["B0200"]
    first = bench.get("items/", page_size=10)["results"]
    assert [row["code"] for row in first] + bench.codes(after=first[-1]["id"]) == bench.codes()
    bench.do("B0200", "flag", comment="Ask the audiologist")
    assert bench.codes(show="flagged") == [row["code"] for row in bench.get("items/changes/", since=0)["items"]]


def test_an_environmental_factor_is_offered_and_saved_as_support(bench, icf_map):
    item = icf_map.items.get(code="B0300")
    offered = {code: bench.get(f"items/{item.pk}/candidate/", code=code)["perspective"] for code in ("e125", "b230")}
    bench.do("B0300", "approve", "e125", "b230")
    saved = {link["target_code"]: link["perspective"] for link in bench.item("B0300")["links"]}
    assert offered == saved == {"e125": "support", "b230": "performance"}


@pytest.mark.parametrize(("other_item", "plans"), [("B0300", 1), ("B0200", 2)])
def test_a_step_is_worked_out_before_the_lock_and_again_if_overtaken(curator, colleague, icf_map, other_item, plans):
    depths = []

    def plan(map):
        depths.append(len(connection.savepoint_ids))
        places = steps.places(curator, map, map.items.filter(code="B0200"))
        if len(depths) == 1:
            decide(colleague, map, [Edit(other_item, "approve", [Target("b230")])])
        return changes(curator, map, [Edit("B0200", "flag")], places)

    outside = len(connection.savepoint_ids)
    steps.take(curator, icf_map, plan)
    assert depths == [outside, outside + 1][:plans]
    states = dict(icf_map.items.values_list("code", "decision__state"))
    assert (states[other_item], icf_map.items.get(code="B0200").decision.flagged) == ("mapped", True)
