from dataclasses import replace

import polars as pl
import pytest

from annotations.mappings.models import Decision
from scoring.terminology import Concept, Edge, EdgeKind, Terminology


@pytest.fixture
def terms(make_release):
    def make(title, edges=(), retired=(), **labels):
        concepts = [Concept(code, label, active=code not in retired) for code, label in labels.items()]
        return make_release(Terminology.of(concepts, edges), title)

    return make


@pytest.fixture
def bench(terms, make_map, bench_of, curator):
    source = terms("Form 1", q1="Hearing", q2="Walking in the corridor", q3="Eating", q4="Sleep")
    target = terms("Codes 1", t1="Hearing", t2="Walking", t3="Eating", t4="Sleep")
    bench = bench_of(curator, make_map(source, target))
    for number in "123":
        bench.do(f"q{number}", "approve", f"t{number}")
    return bench


def preview(bench, side, release, run_jobs):
    path = f"upgrades/{bench.post('upgrades/', side=side, release=release.pk).json()['id']}/"
    run_jobs()
    return path


def test_a_new_source_queues_what_was_retired_reworded_or_added(bench, terms, run_jobs):
    new = terms("Form 2", q1="Hearing", q3="Eating and drinking", q4="Sleep", q5="Walking in a corridor")
    before, decisions = bench.exported(), list(Decision.objects.values())
    path = preview(bench, "source", new, run_jobs)
    kinds = {change["code"]: change["kind"] for change in bench.get(f"{path}changes/")["results"]}
    assert kinds == {"q2": "retired", "q3": "reworded", "q5": "added"}
    assert "Walking in a corridor" in bench.client.get(bench.map.upgrades.get().get_absolute_url()).text
    assert (bench.codes(show="recheck"), bench.exported()) == ([], before)

    bench.post(f"{path}apply/")
    run_jobs()
    assert bench.post(f"{path}apply/").status_code == 409
    assert (bench.get()["source"], list(Decision.objects.values())) == (new.pk, decisions)
    assert (bench.codes(show="recheck"), len(bench.exported())) == (["q2", "q3", "q5"], 3)
    assert bench.item("q5")["suggestions"][0]["code"] == "t2"
    assert bench.item("q2")["notices"][0]["replacements"][0]["code"] == "q5"
    assert bench.post("versions/").status_code == 409

    carried = bench.do("q2", "carry", to="q5")
    bench.do("q3", "keep")
    assert (bench.codes(show="recheck"), bench.targets("q5")) == ([], ["t2"])
    assert bench.codes() == ["q1", "q3", "q4", "q5"]
    assert bench.post("versions/").json()["link_count"] == 3
    bench.undo(carried)
    assert bench.codes(show="recheck") == ["q2", "q5"]
    bench.do("q5", "approve", "t2")
    assert bench.item("q2")["notices"][0]["replacements"] == []


def test_the_upgrade_form_opens_at_the_other_release_of_the_same_terminology(bench, terms):
    newer, _ = terms("Codes 1", t1="Hearing", t5="Seeing"), terms("Something else", x="Xylophone")
    form = bench.client.get(bench.map.url("upgrades")).context["form"]
    assert (form["side"].value(), form["release"].value()) == ("target", newer.pk)


def test_a_new_target_offers_successors_and_heeds_decisions_made_since_the_preview(bench, terms, run_jobs):
    successor = [Edge("t2", "t9", "replaced by", EdgeKind.HISTORICAL)]
    new = terms("Codes 2", successor, ["t2"], t1="Hearing", t2="Walking", t3="Eating", t9="Ambulation")
    path = preview(bench, "target", new, run_jobs)
    bench.do("q4", "approve", "t4")
    bench.post(f"{path}apply/")
    run_jobs()
    assert bench.codes(show="recheck") == ["q2", "q4"]
    item = bench.item("q2")
    assert (bench.targets("q2"), item["notices"][0]["replacements"][0]["code"]) == (["t2"], "t9")
    assert bench.send("q2", "approve", "t2").status_code == 400
    assert bench.send("q2", "keep").status_code == 400
    bench.bulk("keep")
    assert "q2, q4" in bench.post("versions/").json()["message"]
    bench.do("q2", "approve", "t9")
    assert bench.codes(show="recheck") == ["q4"]


def test_an_undo_cannot_bring_a_retired_target_into_a_version(bench, terms, run_jobs):
    moved_off = bench.do("q2", "approve", "t4")
    bench.post(preview(bench, "target", terms("Codes 2", t1="Hearing", t3="Eating", t4="Sleep"), run_jobs) + "apply/")
    run_jobs()
    bench.undo(moved_off)
    assert bench.post("versions/").json()["message"].endswith("q2.")


def test_a_files_rows_on_retired_concepts_are_rejected(terms, make_map, load, curator, tmp_path):
    source = terms("Form", retired=["q3"], q1="Hearing", q2="Walking", q3="Eating")
    map = make_map(source, terms("Codes", retired=["t2"], t1="Hearing", t2="Walking"))
    (tmp_path / "links.csv").write_text("source_code,target_code\nq1,t1\nq2,t2\nq3,t1\n")
    upload = load(curator, "map", tmp_path / "links.csv", target=map)
    assert ([link["source_code"] for link in upload.result.links], upload.report["rejected"]) == (["q1"], 2)


def test_the_preview_says_when_items_would_lose_their_answers(bench_of, curator, icf_map, make_release, run_jobs):
    old = icf_map.source.terminology()
    bare = replace(old, concepts=old.concepts.with_columns(pl.col("answers").list.head(0)), checksum="bare")
    bench = bench_of(curator, icf_map)
    preview(bench, "source", make_release(bare, "Master file"), run_jobs)
    answered = old.concepts.filter(pl.col("answers").list.len() > 0)["code"].to_list()
    losing = icf_map.items.filter(code__in=answered).count()
    assert f"lists no answers for {losing} items" in bench.client.get(icf_map.upgrades.get().get_absolute_url()).text
