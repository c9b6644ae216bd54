"""Ratings made elsewhere arrive whole or not at all, beside the people who are rating."""

import polars as pl
import pytest
from django.core.management import call_command
from django.db import connection

from annotations.imports.models import Import
from annotations.jobs.models import Job
from annotations.jobs.worker import JobWorker
from annotations.studies import exports, frames, raters
from annotations.studies.models import Assignment, Pair
from annotations.studies.services import recording, runs, studies
from scoring.errors import InputError


def answers_to(pairs, rater, answer):
    return pairs.select("code_a", "code_b", rater=pl.lit(rater), answer=pl.lit(answer))


def deliver(member, study, ratings):
    rulings = ratings.clear().select("code_a", "code_b", ruling="answer")
    runs.deliver(member, study, ratings, {"ratings": ratings, "rulings": rulings})


def shown(study):
    study.refresh_from_db()
    team = [(it.name, it.answered, it.skipped) for it in raters.team(study)]
    return study.pair_count, frames.ratings(study).select("pair", "rater", "answer").rows(), team


def stored(study):
    queues = Assignment.objects.order_by("pair", "rater").values_list("pair", "rater", "answer")
    claims = Pair.objects.order_by("pk").values_list("claims")
    return list(queues), list(claims), study.ratings.count(), study.raters.count()


def test_a_rater_carries_on_while_an_import_is_written(
    make_study, sample_pairs, researcher, physician, screen_of, run_jobs, monkeypatch
):
    study, write, depth = make_study(20), recording.write, len(connection.atomic_blocks)
    screen = screen_of(physician, study)
    first = screen.first()

    def rated_meanwhile(*args, **kwargs):
        before, written = shown(study), write(*args, **kwargs)
        assert (shown(study), len(connection.atomic_blocks)) == (before, depth)
        screen.answer(first, "yes")
        assert len(shown(study)[1]) == 1
        return written

    monkeypatch.setattr(recording, "write", rated_meanwhile)
    deliver(researcher, study, answers_to(sample_pairs[:30], "Outsider", "no"))
    run_jobs()
    count, ratings, team = shown(study)
    assert (count, len(ratings), team) == (30, 31, [("Outsider", 30, 0), ("Physician", 1, 0)])
    assert list(study.pairs.order_by("number").values_list("claims", flat=True)) == [2] * 20 + [1] * 10


@pytest.fixture
def failed(make_study, sample_pairs, researcher, give_answers, run_jobs, monkeypatch):
    """A study whose import of changed answers, a new rater and new pairs failed at its last step."""

    def full_disk(*args):
        raise OSError(28, "No space left")

    study = make_study(20)
    give_answers(study, "Ann", dict.fromkeys(study.pairs.order_by("number")[:10], "yes"))
    before = shown(study), stored(study)
    given = [answers_to(sample_pairs[:25], "Ann", "skip"), answers_to(sample_pairs[:25], "Bo", "no")]
    deliver(researcher, study, pl.concat(given))
    with monkeypatch.context() as patch:
        patch.setattr(recording, "publish", full_disk)
        run_jobs()
    return study, before


def test_an_import_that_fails_leaves_nothing(failed):
    study, before = failed
    assert (shown(study), stored(study)) == before
    assert study.job.state == "failed"


def test_an_import_that_was_killed_finishes_once(failed, researcher, sample_pairs, run_jobs):
    study, _ = failed
    recording.write(study, answers_to(sample_pairs[:20], "Bo", "no"))  # as a killed attempt leaves it
    runs.run_again(researcher, study)
    run_jobs()
    assert shown(study)[2] == [("Ann", 0, 25), ("Bo", 25, 0)]
    assert (study.ratings.count(), set(study.pairs.values_list("claims", flat=True))) == (60, {1})


def test_exported_ratings_come_back_with_their_flags_and_timings(
    make_study, researcher, physician, release, screen_of, load, client_of, api_url, tmp_path
):
    study = make_study(8)
    screen = screen_of(physician, study)
    for at, card in enumerate(screen.next(ahead=8).data["pairs"]):
        screen.answer(card["id"], "no", seconds=at + 0.5, flagged=card["left"]["code"] * (at % 2), comment="=why")
    exported = client_of(researcher).get(api_url(study, "export"), {"table": "ratings"}).getvalue()
    (tmp_path / "ratings.csv").write_bytes(exported)
    copy = studies.start_study(researcher, release, None, {"lexical": True}, "list", name="Copy", population="CKD")
    load(researcher, "ratings", tmp_path / "ratings.csv", target=copy)
    tables = []
    for each in (study, copy):
        each.refresh_from_db()
        tables.append(exports.Tables(each).ratings().with_columns(pl.col("rated_at").dt.truncate("1s")).sort("seconds"))
    assert tables[0].rows() == tables[1].rows()
    figures = client_of(researcher).get(f"/api/projects/{copy.project_id}/studies/{copy.pk}/figures/").json()
    assert figures["agreement"]["raters"][0]["seconds_per_pair"] == 4
    assert "The ratings were made elsewhere" in figures["methods"]


@pytest.mark.parametrize("header", ["rater_dr  cho", "rater_Dr Cho"])
def test_a_rater_spelt_another_way_is_not_counted_twice(
    make_study, sample_pairs, researcher, run_jobs, load, tmp_path, header
):
    study = make_study(8)
    deliver(researcher, study, answers_to(sample_pairs[:8], "Dr Cho", "no"))
    run_jobs()
    again = sample_pairs[:8].select(code_a="code_b", code_b="code_a")
    again.with_columns(pl.Series(header, ["yes"] * 3 + ["no"] * 5)).write_csv(tmp_path / "again.csv")
    load(researcher, "ratings", tmp_path / "again.csv", target=study)
    _, ratings, _ = shown(study)
    assert sorted(row[1:] for row in ratings) == [("Dr Cho", "no")] * 5 + [("Dr Cho", "yes")] * 3
    assert Import.objects.latest("pk").report["warnings"] == [
        "Some answers replace ones imported before, which stay in the history (3)."
    ]


def test_the_wide_export_cannot_bring_a_physician_back_as_a_second_rater(make_study, physician, screen_of):
    study = make_study(8)
    screen = screen_of(physician, study)
    screen.answer(screen.first(), "yes")
    named = recording.with_known_names(study, pl.DataFrame({"rater": ["rater_Physician", "rater_3"]}))
    with pytest.raises(InputError, match=r"has rated in this study: Physician\."):
        recording.check_outside_ratings(study, named)


def test_the_report_does_not_call_ratings_imported_before_the_study_has_them(
    make_study, sample_pairs, researcher, load, client_of, tmp_path
):
    answers_to(sample_pairs[:8], "Bo", "no").write_csv(tmp_path / "bo.csv")
    load(researcher, "ratings", tmp_path / "bo.csv", target=make_study(8))
    page = client_of(researcher).get(Import.objects.latest("pk").get_absolute_url()).content.decode()
    assert "handed to the study" in page
    assert "Imported, " not in page


def test_the_load_command_waits_until_the_study_has_the_ratings(make_study, sample_pairs, tmp_path, monkeypatch):
    def one_job(seconds):
        JobWorker("test", []).work(Job.objects.filter(state="queued").earliest("pk").pk)

    monkeypatch.setattr("annotations.imports.management.commands.load.sleep", one_job)
    study = make_study(20)
    answers_to(sample_pairs[:20], "Ann", "yes").write_csv(tmp_path / "ratings.csv")
    call_command("load", "ratings", tmp_path / "ratings.csv", project=str(study.project_id), target=study.pk, wait=True)
    assert shown(study)[2] == [("Ann", 20, 0)]
