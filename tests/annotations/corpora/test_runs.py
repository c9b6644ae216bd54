import io
from collections import Counter

import polars as pl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotations.corpora import corrections, finders
from annotations.corpora.models import MentionRun
from annotations.jobs import services as jobs
from scoring.errors import ModelUnavailableError
from scoring.io.pubtator import read_pubtator_labels
from scoring.mentions import MentionOptions
from scoring.terminology import Concept, Edge, Terminology


def test_the_form_looks_for_clinical_concepts_by_default(make_release, make_corpus, client, url, run_jobs):
    names = {"HP:0000118": "Phenotypic abnormality", "HP:1": "Seizure", "HP:2": "Autosomal dominant"}
    release = make_release(Terminology.of((Concept(*pair) for pair in names.items()), [Edge("HP:1", "HP:0000118")]))
    corpus = make_corpus(["Seizure, autosomal dominant."])
    assert b"those under Phenotypic abnormality" in client.get(corpus.get_absolute_url(), follow=True).content

    for scope in ("clinical", "clinical", "whole"):
        form = {"release": release.pk, "scope": scope, "disambiguation": "DS+ED"}
        client.post(url("corpora:find", corpus.pk), form, format="multipart")
    run_jobs()
    assert [run.mention_count for run in corpus.runs.order_by("pk")] == [1, 2]
    assert corpus.project.jobs.count() == 2


def test_figures_match_a_plain_count(mention_run, client, url):
    mentions = mention_run.mentions([0]).join(mention_run.corpus.notes().collect(), on="note_id").to_dicts()
    concepts = client.get(url("api:mention-run-concepts", mention_run.pk), {"page_size": 1000}).json()["results"]
    figures = client.get(url("api:mention-run-figures", mention_run.pk)).json()

    for rows, key in ((concepts, "code"), (figures["sections"], "section"), (figures["note_types"], "note_type")):
        assert Counter({row[key]: row["mentions"] for row in rows}) == Counter(mention[key] for mention in mentions)
    commonest = [mention for mention in mentions if mention["code"] == concepts[0]["code"]]
    assert concepts[0]["notes"] == len({mention["note_id"] for mention in commonest})
    assert concepts[0]["negated"] == sum(mention["negated"] for mention in commonest)
    assert sum(row["notes"] for row in figures["sentences"]) == 200


def test_accuracy_errors_and_learning(labelled, make_corpus, find, release, client, url, run_jobs, ckd):
    plain = find(make_corpus(["Known quillbrook, and nausea."]), release)
    assert client.get(url("api:mention-run-accuracy", plain.pk)).status_code == 400
    assert b"Measure accuracy" in client.get(url("corpora:accuracy", plain.pk)).content
    measured = client.post(url("api:mention-run-repeat", plain.pk), {"corpus": labelled.pk}).json()["id"]
    assert client.get(url("api:mention-run-accuracy", measured)).status_code == 409
    run_jobs()

    scores = client.get(url("api:mention-run-accuracy", measured)).json()
    assert [scores["span"][name] for name in ("precision", "recall", "f1")] == pytest.approx([1 / 2, 1 / 3, 0.4])
    assert [method["method"] for method in scores["methods"]] == ["ED", "DS", "DS+ED"]
    assert [row["mentions"] for row in scores["classes"]] == [1, 0, 0, 0, 2]
    errors = client.get(url("api:mention-run-errors", measured)).json()["results"]
    assert [(row["note_id"], row["text"], row["error"]) for row in errors] == [
        ("1", "Nausea", "spurious"),
        ("2", "quillbrook", "missed"),
        ("3", "quillbrook", "missed"),
    ]
    assert len(client.get(url("corpora:accuracy", measured), {"error": "missed"}).context["errors"]) == 2

    assert ckd not in plain.mentions([0])["code"]
    assert ckd in find(plain.corpus, release, learned_from=labelled).mentions([0])["code"]
    flattered = find(labelled, release, learned_from=labelled)
    assert b"scores are too high" in client.get(url("corpora:accuracy", flattered.pk)).content


def test_exports_hold_every_mention(mention_run, client, url, tmp_path):
    def export(name):
        return client.get(url("api:mention-run-export", mention_run.pk), {"format": name}).getvalue()

    (tmp_path / "back.pubtator").write_bytes(export("pubtator"))
    tables = [
        pl.read_csv(export("csv"), schema_overrides={"code": pl.String, "note_id": pl.String}),
        pl.read_parquet(io.BytesIO(export("parquet"))),
        read_pubtator_labels(tmp_path / "back.pubtator"),
    ]
    columns = ["note_id", "start", "end", "code", "negated"]
    assert all(table[columns].rows() == mention_run.mentions([0])[columns].rows() for table in tables)
    assert {"label", "patient", "date", "note_type"} < set(tables[0].columns)


def test_awkward_note_ids_in_exports(load, researcher, find, release, client, url, tmp_path):
    (path := tmp_path / "odd.csv").write_text("id,text\n=1+1|x,Edema.\n")
    export = url("api:mention-run-export", find(load(researcher, "notes", path).result, release).pk)
    assert b"\n'=1+1|x," in client.get(export).getvalue()
    assert "PubTator cannot hold" in client.get(export, {"format": "pubtator"}).json()["message"]
    assert client.get(export, {"format": "pdf"}).status_code == 400


def test_without_the_model_one_click_runs_without_it(make_corpus, find, release, client, url, run_jobs, monkeypatch):
    def unavailable(*arguments):
        raise ModelUnavailableError("The model cannot be had.")

    with monkeypatch.context() as patch:
        patch.setattr(finders, "finder_for", unavailable)
        failed = find(make_corpus(["Edema."]), release, MentionOptions(embeddings=True))
    assert b'name="lexical_only"' in client.get(failed.get_absolute_url()).content
    client.post(url("corpora:repeat", failed.pk), {"lexical_only": "true"}, format="multipart")
    run_jobs()
    assert [(run.state, run.options["embeddings"]) for run in MentionRun.objects.all()] == [
        ("done", False),
        ("failed", True),
    ]


def test_a_cancelled_run_is_started_again_or_removed(make_corpus, release, client, url, researcher, run_jobs):
    start = {"corpus": make_corpus(["Edema."]).pk, "release": release.pk}
    detail = url("api:mention-run-detail", client.post(url("api:mention-run-list"), start).json()["id"])
    assert client.delete(detail).status_code == 409
    jobs.cancel(researcher, researcher.project.jobs.get())
    assert client.get(detail).json()["state"] == "cancelled"
    client.post(url("api:mention-run-list"), start)
    run_jobs()
    assert client.get(detail).json()["mention_count"] == 1

    folder = MentionRun.objects.get().folder
    assert client.delete(detail).status_code == 204
    assert not folder.exists()


def test_queries_do_not_grow_with_rows(make_corpus, find, release, client, url, researcher):
    run = find(make_corpus(["Edema."]), release)
    pages = [url("corpora:index"), url("corpora:runs", run.corpus_id), url("corpora:corrections")]
    pages += [url("api:mention-run-list"), url("api:correction-list"), run.get_absolute_url()]

    def grow(word):
        corrections.add(researcher, word, release, run.mentions([0])["code"][0], corpus=make_corpus([word]))
        find(run.corpus, release)
        with CaptureQueriesContext(connection) as queries:
            assert {client.get(page).status_code for page in pages} == {200}
        return sum("corpora_" in query["sql"] or "jobs_" in query["sql"] for query in queries)

    assert grow("one") == grow("two") == grow("three")


def test_only_researchers_of_the_project_get_past_the_list(
    labelled, find, release, url, client_of, researcher, owner, physician, curator, outsider, ckd
):
    run = find(labelled, release)
    private = [url(f"corpora:{name}", labelled.pk) for name in ("notes", "find", "runs")]
    private += [url(f"corpora:{name}", run.pk) for name in ("run", "accuracy", "concept", "corrections-used")]
    private += [url(name, labelled.pk, 1) for name in ("corpora:note", "api:note-detail")]
    private += [url(f"api:mention-run-{name}", run.pk) for name in ("detail", "examples", "errors", "export")]
    private += [url(name) for name in ("corpora:paste", "corpora:corrections", "api:correction-list")]
    lists = [url("corpora:index"), url("api:corpus-list")]

    def statuses(member, pages):
        client = client_of(member)
        return {client.get(page, {"code": ckd}).status_code for page in pages}

    assert statuses(researcher, private + lists) == statuses(owner, lists) == {200}
    assert statuses(owner, private) == statuses(physician, private + lists) == statuses(curator, private) == {403}
    assert statuses(outsider, private + lists) == {404}
    at_home = [
        page.replace(f"projects/{run.corpus.project_id}/", f"projects/{outsider.project_id}/") for page in private
    ]
    assert statuses(outsider, at_home[:-3]) == {404}
    start = {"corpus": labelled.pk, "release": release.pk}
    assert client_of(outsider).post(f"/api/projects/{outsider.project_id}/mention-runs/", start).status_code == 400
