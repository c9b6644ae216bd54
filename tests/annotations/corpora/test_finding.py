import polars as pl
import pytest
from polars.testing import assert_frame_equal

from annotations.corpora import corrections, figures, finding, notes
from annotations.corpora.models import Corpus, MentionRun
from annotations.jobs import services as jobs
from annotations.jobs.models import Job
from annotations.jobs.registry import task
from annotations.jobs.worker import JobWorker
from annotations.terminologies.models import Release
from scoring.mentions import Finder, MentionOptions, find_mentions


@task()
def study(run, corpus_id, release_id):
    found = finding.ensure_mentions(run, Corpus.objects.get(pk=corpus_id), Release.objects.get(pk=release_id))
    assert found.finished


@pytest.fixture
def ask(researcher, corpus, release):
    return lambda: jobs.enqueue(study, researcher, "Study", corpus_id=corpus.pk, release_id=release.pk)


def work(count):
    for _ in range(count):
        JobWorker("test", []).work(Job.objects.filter(state="queued").earliest("pk").pk)


def mentions_of(run):
    return pl.concat(mentions for _, mentions in run.chunks())


def test_the_result_is_the_same_however_the_notes_are_split(mention_run, make_corpus, find, release, monkeypatch):
    every_note = mention_run.corpus.notes().collect()
    monkeypatch.setattr(notes, "PART_BYTES", 40_000)
    monkeypatch.setattr(finding, "PARTS_PER_JOB", 3)
    split = find(make_corpus([every_note[:1], every_note[1:]]), release)

    assert mention_run.corpus.part_count == 1
    assert split.corpus.part_count > 6
    expected = pl.concat(find_mentions(every_note, Finder(release.terminology(), split.mention_options)))
    assert expected.height == split.mention_count > 1000
    assert_frame_equal(mentions_of(split), expected)
    assert_frame_equal(mentions_of(mention_run), expected)
    assert_frame_equal(pl.concat(chunk for chunk, _ in split.chunks()), every_note)
    for name in ("concepts", "examples", "sections", "note_types", "sentences"):
        assert_frame_equal(figures.read(split, name), figures.read(mention_run, name))


def test_a_finished_run_is_reused_at_once(mention_run, ask):
    job = ask()
    work(1)
    job.refresh_from_db()
    assert job.is_done
    assert job.mention_runs.get() == mention_run


def test_other_options_or_corrections_make_another_run(mention_run, corpus, release, researcher):
    assert finding.plan(corpus, release, MentionOptions(disambiguation="ED")) != mention_run
    correction = corrections.add(researcher, "edema")
    corrected = finding.plan(corpus, release)
    assert list(corrected.corrections.all()) == [correction]
    corrections.remove(researcher, correction)
    assert finding.plan(corpus, release) == mention_run
    assert corrected.corrections.get().phrase == "edema"


def test_two_studies_share_one_run_and_one_may_be_cancelled(ask, researcher, run_jobs):
    first, second, third = ask(), ask(), ask()
    work(3)
    jobs.cancel(researcher, first)
    run_jobs()
    assert [Job.objects.get(pk=job.pk).state for job in (first, second, third)] == ["cancelled", "done", "done"]
    assert MentionRun.objects.get().finished


def test_a_job_that_is_overtaken_still_finishes(ask, run_jobs, monkeypatch):
    slow, quick = ask(), ask()
    merge = finding.merge_cooccurrence

    def let_the_other_finish(counts):
        monkeypatch.setattr(finding, "merge_cooccurrence", merge)
        run_jobs()
        return merge(counts)

    monkeypatch.setattr(finding, "merge_cooccurrence", let_the_other_finish)
    run_jobs()
    assert {Job.objects.get(pk=job.pk).state for job in (slow, quick)} == {"done"}


def test_a_correction_made_between_the_passes_waits_for_the_next_run(ask, researcher, run_jobs):
    ask()
    work(2)
    corrections.add(researcher, "edema")
    run_jobs()
    run = MentionRun.objects.get()
    assert run.finished
    assert run.correction_count == 0


def test_notes_without_any_mention_give_an_empty_result(make_corpus, find, release):
    run = find(make_corpus(["Zzz."]), release)
    assert (run.state, run.mention_count, run.concept_count) == ("done", 0, 0)
