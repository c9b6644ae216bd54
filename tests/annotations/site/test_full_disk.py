import errno

from django.db import OperationalError, connection
from django.urls import reverse

from scoring.terminology import Terminology


def test_a_rating_that_finds_the_disk_full_says_so_and_can_be_sent_again(study, physician, client_of):
    client, ids = client_of(physician), [study.project_id, study.pk]
    first = client.post(reverse("api:study-queue-next", args=ids)).json()["upcoming"][0]
    url = reverse("api:study-queue-answer", args=[*ids, first])

    def full(execute, sql, *rest):
        if sql.startswith('INSERT INTO "studies_rating"'):
            raise OperationalError("database or disk is full")
        return execute(sql, *rest)

    with connection.execute_wrapper(full):
        refused = client.post(url, {"answer": "yes"})
    assert (refused.status_code, refused.json()["code"], study.ratings.count()) == (507, "disk_full", 0)
    assert client.post(url, {"answer": "yes"}).json()["done"] == study.ratings.count() == 1


def test_an_import_that_finds_the_disk_full_leaves_nothing_and_can_be_repeated(
    researcher, load, sample_files, monkeypatch, settings
):
    def full(terminology, folder):
        (folder / "concepts.parquet").write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Terminology, "save", full)
        failed = load(researcher, "terminology", sample_files["icf"])
    assert "disk is full" in failed.job.error
    assert list(settings.DATA_DIR.rglob("*.parquet")) == []
    assert load(researcher, "terminology", sample_files["icf"]).result.concept_count > 100
