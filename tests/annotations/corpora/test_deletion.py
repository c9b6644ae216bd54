import gc
import threading
import weakref

import polars as pl
import pytest
from django.apps import apps
from django.core import serializers
from django.core.files.base import ContentFile
from django.utils import timezone

from annotations.corpora import corrections, deletion, finders
from annotations.corpora.models import Corpus, CorpusDeletedError
from annotations.imports import services as imports
from annotations.jobs.models import Job
from annotations.studies.models import Rating
from annotations.studies.services.studies import start_study
from scoring.cache import cache_root
from scoring.mentions import Finder, MentionOptions

MARKER = "quillbrook"  # in the `labelled` corpus


@pytest.fixture
def traces(settings):
    """The tables and files that hold the marker."""

    def holds(file):
        content = str(pl.read_parquet(file).rows()).encode() if file.suffix == ".parquet" else file.read_bytes()
        return MARKER.encode() in content.lower()

    def search():
        files = [file for root in (settings.DATA_DIR, cache_root()) for file in root.rglob("*") if file.is_file()]
        dumps = {model: serializers.serialize("json", model._base_manager.all()) for model in apps.get_models()}
        return [*filter(holds, files), *(model for model, dump in dumps.items() if MARKER in dump.lower())]

    return search


def test_the_text_is_gone_from_everywhere(
    labelled, make_corpus, find, release, researcher, owner, client_of, client, url, traces, ckd, tmp_path
):
    corrections.add(researcher, f"old {MARKER}", release, ckd, corpus=labelled)
    corrections.remove(researcher, corrections.add(researcher, f"has {MARKER}", corpus=labelled))
    typed = corrections.add(researcher, "puffiness", release, ckd)
    find(labelled, release)
    other = find(make_corpus(["Edema."]), release, learned_from=labelled)
    labelled.derived("words", 1, lambda folder: (folder / "words.txt").write_text(MARKER))
    imports.receive(
        researcher, "notes", [("again.pubtator", ContentFile((tmp_path / "labelled.pubtator").read_bytes()))]
    )
    imports.preview(researcher.project.imports.first(), imports.Choices())
    client.get(url("corpora:note", labelled.pk, 2))
    client.post(url("corpora:notes", labelled.pk), {"text": MARKER}, format="multipart")
    assert len(traces()) > 5

    assert client.post(url("corpora:delete", labelled.pk)).status_code == 403
    assert client.delete(url("api:corpus-detail", labelled.pk)).status_code == 403
    assert b"1 correction made" in client_of(owner).get(url("corpora:delete", labelled.pk)).content
    assert client_of(owner).delete(url("api:corpus-detail", labelled.pk)).status_code == 204

    assert traces() == []
    assert list(corrections.current(researcher.project)) == [typed]
    assert client.get(url("corpora:note", labelled.pk, 1)).status_code == 404
    assert b"have been deleted" in client.get(labelled.get_absolute_url(), follow=True).content
    assert b"without what they taught" in client.get(url("corpora:note", other.corpus_id, 1)).content
    assert b"1 that was deleted" in client.get(url("corpora:corrections-used", other.pk)).content


@pytest.mark.parametrize("step", ["scan", "choose"])
def test_a_running_job_cannot_bring_it_back(labelled, find, release, owner, traces, monkeypatch, step):
    """The deletion comes when the job has the text in memory, and is about to write."""
    work = getattr(Finder, step)

    def erase_midway(*arguments):
        result = work(*arguments)
        deletion.erase(labelled)
        return result

    monkeypatch.setattr(Finder, step, erase_midway)
    run = find(labelled, release)

    assert run.job.error == "The notes “labelled” have been deleted."
    assert traces() == []
    with pytest.raises(CorpusDeletedError):
        labelled.derived("words", 1, lambda folder: (folder / "words.txt").write_text(MARKER))


def test_a_waiting_job_fails_clearly_and_the_release_is_freed(labelled, release, owner, client, url, run_jobs):
    client.post(url("api:mention-run-list"), {"corpus": labelled.pk, "release": release.pk})
    deletion.delete_corpus(owner, labelled)
    run_jobs()
    assert "have been deleted" in Job.objects.get(state="failed").error
    deletion.sweep()
    assert not labelled.runs.exists()


def test_a_study_and_its_ratings_stay(
    corpus, release, researcher, owner, give_answers, run_jobs, client, url, settings
):
    study = start_study(researcher, release, corpus, {"lexical": True, "top": 20}, name="Study", population="CKD")
    run_jobs()
    study.refresh_from_db()
    give_answers(study, "Ann", count=5)
    assert list(corpus.folder.glob("derived/*/*"))

    deletion.delete_corpus(owner, corpus)
    assert not list(settings.DATA_DIR.glob("corpora/*/*"))
    assert (study.pairs.count(), Rating.objects.count()) == (20, 5)
    pages = [study.get_absolute_url(), url("studies:pair", study.pk, study.pairs.first().pk)]
    assert {client.get(page).status_code for page in pages} == {200}


def test_a_deletion_that_was_cut_short_is_finished(labelled, traces):
    Corpus.objects.update(deleted=timezone.now())
    deletion.sweep()
    assert traces() == []


def test_the_same_file_can_be_loaded_again(labelled, owner, researcher, load, tmp_path):
    deletion.delete_corpus(owner, labelled)
    assert load(researcher, "notes", tmp_path / "labelled.pubtator").result == Corpus.objects.available().get()


def test_an_idle_process_lets_go_of_the_words_that_it_read(release):
    finders.forget()
    earlier = set(threading.enumerate())
    finder = weakref.ref(finders.finder_for(release, MentionOptions(), []))
    gc.collect()
    assert finder()
    (expiry,) = (thread for thread in set(threading.enumerate()) - earlier if isinstance(thread, threading.Timer))
    expiry.cancel()
    expiry.function()
    gc.collect()
    assert (finder(), expiry.interval) == (None, finders.KEPT_SECONDS)
