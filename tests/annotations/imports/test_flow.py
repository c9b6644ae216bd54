import csv
import io
import os
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from annotations.imports import services
from annotations.imports.kinds import kinds
from annotations.imports.models import Import, uploads_folder
from annotations.jobs import services as jobs
from annotations.jobs.models import Job
from annotations.jobs.worker import JobWorker
from annotations.projects.errors import ConflictError
from annotations.terminologies import search
from annotations.terminologies.models import Concept, Release
from scoring.errors import InputError

TABLE = "code,label\nA,Fever\n"


def url(name, member, upload):
    return reverse(f"api:import-{name}", args=[member.project_id, upload["id"]])


def test_upload_preview_correct_start_and_report(researcher, client_of, send, run_jobs, uploaded_files):
    client = client_of(researcher)
    upload = send(researcher, {"=list.csv": "Nr;Wort\n001;Fieber\n1.09E+15;Husten\n"}).json()
    assert upload["state"] == "preview"
    shown = client.post(url("preview", researcher, upload), {}).json()
    assert (shown["header"], shown["rows"][0], shown["required"]) == (
        ["Nr", "Wort"],
        ["001", "Fieber"],
        ["code", "label"],
    )
    assert "no “code” column" in shown["problem"]
    assert client.post(url("start", researcher, upload), {}).status_code == 400

    choices = {"name": "Symptome", "columns": {"code": "Nr", "label": "Wort"}}
    assert client.post(url("start", researcher, upload), choices).status_code == 202
    assert client.post(url("start", researcher, upload), choices).status_code == 409
    assert not Release.objects.published().exists()
    run_jobs()

    done = client.get(url("detail", researcher, upload)).json()
    assert [done["report"][count] for count in ("read", "kept", "rejected")] == [2, 1, 1]
    release = Release.objects.published().get(pk=done["result_id"])
    assert (release.title, release.find(["001"])["001"].label) == ("Symptome", "Fieber")
    rejected = b"".join(client.get(url("rejected", researcher, upload)).streaming_content).decode("utf-8-sig")
    [row] = csv.DictReader(io.StringIO(rejected))
    assert (row["file"], row["row"]) == ("'=list.csv", "3")
    assert "spreadsheet" in row["reason"]
    assert not uploaded_files()
    assert researcher.project.audit_events.filter(action="imported", user=researcher.user).count() == 1


def test_a_folder_arrives_in_parts_and_starts_only_when_whole(researcher, client_of, send, sample_files, run_jobs):
    client = client_of(researcher)
    first, second = sorted(sample_files["mds"].glob("itm_*"))
    upload = send(researcher, {f"mds/{first.name}": first.read_bytes()}, expected_files=2).json()
    assert "Only 1 of 2 files" in client.post(url("start", researcher, upload), {}).json()["message"]
    rest = {"files": [SimpleUploadedFile(second.name, second.read_bytes())], "paths": [f"mds/{second.name}"]}
    assert client.post(url("files", researcher, upload), rest, format="multipart").json()["file_count"] == 2
    client.post(url("start", researcher, upload), {})
    run_jobs()
    assert any(concept.answers for concept in Release.objects.published().get().concepts.all())
    assert client.post(url("files", researcher, upload), rest, format="multipart").status_code == 409


@pytest.mark.parametrize(
    "names", [["../out.csv"], ["/out.csv"], ["a\\..\\..\\out.csv"], ["."], ["x" * 300], ["a", "./a"], ["a", "a/b"]]
)
def test_unusable_file_names_are_refused_and_nothing_is_kept(researcher, send, uploaded_files, names):
    assert send(researcher, dict.fromkeys(names, TABLE)).status_code == 400
    assert not uploaded_files()
    assert not Import.objects.exists()


def test_a_file_name_may_have_any_kind_of_space(researcher, send):
    assert send(researcher, {"codes\u00a0at 9.41\u202fAM.csv": TABLE}).status_code == 201


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.zip", b"PK\x03\x04 and no more", "cut short"),
        ("a.owl", b"<html></html>", "web page"),
    ],
)
def test_a_wrong_file_is_explained_on_its_preview(researcher, client_of, send, name, content, cause):
    page = send(researcher, {name: content}).json()["page"]
    assert cause in client_of(researcher).get(page).text
    assert cause in client_of(researcher).post(page, {"start": "once"}, format="multipart").text
    assert not Job.objects.exists()


def test_a_failed_import_leaves_nothing(researcher, load, codes, uploaded_files, monkeypatch, settings):
    def fail(*arguments):
        raise OSError("No space left on device")

    monkeypatch.setattr(search, "build_index", fail)
    upload = load(researcher, "terminology", codes)
    assert (upload.state, upload.report, upload.job.error_code) == ("failed", None, "disk_full")
    assert not Release.objects.exists()
    assert not Concept.objects.exists()
    assert not uploaded_files()
    assert not list((settings.DATA_DIR / "releases").iterdir())


def test_an_import_whose_worker_died_finishes_once(researcher, codes, run_jobs, monkeypatch):
    def die(*arguments):
        raise SystemExit

    upload = services.import_paths(researcher, "terminology", codes)
    with monkeypatch.context() as patch:
        patch.setattr(search, "build_index", die)
        with pytest.raises(SystemExit):
            JobWorker("doomed", []).work(upload.job_id)
    assert Concept.objects.exists()
    assert not Release.objects.published().exists()
    jobs.release(Job.objects.all())
    run_jobs()
    assert Release.objects.get().published
    assert Concept.objects.count() == 2


def test_cancelling_and_discarding_remove_the_files(researcher, client_of, send, codes, run_jobs, uploaded_files):
    started = services.import_paths(researcher, "terminology", codes)
    with pytest.raises(ConflictError):
        services.discard(researcher, started)
    jobs.cancel(researcher, started.job)
    run_jobs()
    assert not uploaded_files()
    upload = send(researcher, {"a.csv": TABLE}).json()
    assert uploaded_files()
    assert client_of(researcher).delete(url("detail", researcher, upload)).status_code == 204
    assert not uploaded_files()


def test_the_sweep_removes_only_what_is_abandoned(researcher, send, codes, settings):
    old, fresh = (Import.objects.get(pk=send(researcher, {"a.csv": TABLE}).json()["id"]) for _ in range(2))
    queued = services.import_paths(researcher, "terminology", codes)
    Import.objects.exclude(pk=fresh.pk).update(touched=timezone.now() - timedelta(hours=2))
    stray = uploads_folder() / "99999"
    stray.mkdir()
    interrupted = settings.FILE_UPLOAD_TEMP_DIR / "tmp1234.upload.csv"
    interrupted.touch()
    for path in (stray, interrupted):
        os.utime(path, (0, 0))
    services.sweep()
    assert not interrupted.exists()
    assert set(uploads_folder().iterdir()) == {fresh.folder, queued.folder}
    assert not Import.objects.filter(pk=old.pk).exists()


def test_the_same_content_is_recognised_under_any_name_in_any_project(
    outsider, researcher, client_of, send, load, codes
):
    first = load(outsider, "terminology", codes)
    assert load(outsider, "terminology", codes) == first
    client, upload = client_of(researcher), send(researcher, {"renamed.csv": codes.read_text()}).json()
    page = client.get(upload["page"]).text
    assert first.result.url(researcher.project_id) in page
    refusal = client.post(url("start", researcher, upload), {})
    assert (refusal.status_code, refusal.json()["details"]) == (409, {"result_id": first.result_id})
    assert client.post(url("start", researcher, upload), {"again": True}).status_code == 202
    assert load(outsider, "terminology", codes, options={"columns": {"parents": ""}}) != first


def test_a_kind_brings_its_target_and_options(remarks, researcher, outsider, load, tmp_path):
    path = tmp_path / "remarks.csv"
    path.write_text("text\none\ntwo\nthree\n")
    assert load(researcher, "remarks", path, target=researcher.project).result.description == "3 remarks"
    assert load(researcher, "remarks", path, target=researcher.project, options={"most": "2"}).options["most"] == 2
    assert load(outsider, "remarks", path, target=outsider.project).project == outsider.project
    for wrong, message in [
        ({"target": outsider.project}, "Choose the project"),
        ({"target": None}, "Choose the project"),
        ({"options": {"most": 0}}, "Most: Ensure"),
        ({"options": {"least": 1}}, "no option “least”"),
        ({"options": {"columns": {"txet": "text"}}}, "no column “txet”"),
        ({"options": {"encoding": "klingon"}}, "klingon"),
    ]:
        with pytest.raises(InputError, match=message):
            load(researcher, "remarks", path, **{"target": researcher.project, **wrong})


def test_no_cell_reaches_the_database_even_as_a_header(remarks, researcher, client_of, send, run_jobs):
    note = "Mrs Quill has gout"
    upload = send(researcher, {"r.csv": f"1,{note}\n2,Mr Quill has none\n"}, "remarks", target=researcher.project_id)
    client, page = client_of(researcher), upload.json()["page"]
    assert note in client.get(page).text
    client.post(page, {"column-text": f"={note}", "most": 5, "start": "once"}, format="multipart")
    assert Import.objects.get().job
    dump = io.StringIO()
    call_command("dumpdata", stdout=dump)
    assert "Quill" not in dump.getvalue()
    run_jobs()
    assert Import.objects.get().report["kept"] == 1


@pytest.mark.parametrize(
    "body",
    ['{"options": {"sheet": "\\ud800"}}', '{"columns": {"\\ud800": ""}}', '{"options": {"separator": [1]}}', "[]"],
)
def test_malformed_choices_are_refused(researcher, client_of, send, body):
    upload = send(researcher, {"a.csv": TABLE}).json()
    refusal = client_of(researcher).post(url("start", researcher, upload), body, content_type="application/json")
    assert refusal.status_code == 400


@pytest.mark.parametrize("keeps", [True, False])
def test_rejected_cells_are_only_in_the_download_and_go_with_the_result(
    researcher, client_of, send, run_jobs, monkeypatch, keeps
):
    monkeypatch.setattr(kinds()["notes"], "keeps_rejected_cells", keeps)
    client = client_of(researcher)
    upload = send(researcher, {"n.csv": "id,text\n1,Well.\n2,Itchy, says Zed\n"}, "notes").json()
    client.post(url("start", researcher, upload), {})
    run_jobs()
    assert (b"says Zed" in b"".join(client.get(url("rejected", researcher, upload)).streaming_content)) == keeps
    assert b"Zed" not in client.get(upload["page"]).content + client.get(url("detail", researcher, upload)).content
    stored = Import.objects.get()
    services.sweep()
    assert stored.rejected_file.exists()
    stored.result.delete()
    services.sweep()
    assert not stored.rejected_file.exists()


def test_releases_with_one_title_can_be_told_apart(researcher, client_of, send, run_jobs):
    for name, term in [("a.obo", "Fever"), ("b.obo", "Cough"), ("b.obo", "Rash")]:
        upload = send(researcher, {name: f"ontology: zz\n\n[Term]\nid: ZZ:1\nname: {term}\n"}).json()
        client_of(researcher).post(url("start", researcher, upload), {})
        run_jobs()
    first, second, third = (release.title for release in Release.objects.order_by("pk"))
    assert (first, second) == ("ZZ", "ZZ (b.obo)")
    assert third.startswith("ZZ (loaded ")
