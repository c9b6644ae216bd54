import datetime

import pytest

from annotations.corpora import notes
from annotations.corpora.models import Cooccurrence, Corpus
from scoring.terminology import Concept, Terminology

TABLE = """id,patient_id,date,type,text
a,p1,2024-03-01,Clinic,Edema.
b,p1,2024-01-31,Ward,Edema.
c,p2,,Ward,
d,p2,,Ward,"Two
lines, with NAUSEA  and vomiting."
"""


@pytest.fixture
def upload(load, researcher, tmp_path):
    (path := tmp_path / "ward.csv").write_text(TABLE)
    return load(researcher, "notes", path)


def test_every_note_is_kept_with_its_details_and_empty_ones_are_reported(upload):
    corpus = upload.result
    assert (upload.report["kept"], upload.report["rejected"]) == (3, 1)
    assert (corpus.name, corpus.note_count, corpus.distinct_count, corpus.patient_count) == ("ward", 3, 2, 2)
    assert corpus.notes().collect().row(1) == ("b", "Edema.", "p1", datetime.date(2024, 1, 31), "Ward")


def test_a_failed_import_leaves_nothing(load, researcher, tmp_path, settings):
    (path := tmp_path / "blank.csv").write_text("id,text\na,\nb, \n")
    assert "no notes" in load(researcher, "notes", path).job.error
    assert not Corpus.objects.exists()
    assert not list(settings.DATA_DIR.glob("corpora/*"))


def test_one_note_is_read_without_the_other_parts(make_corpus, monkeypatch):
    monkeypatch.setattr(notes, "PART_BYTES", 1000)
    corpus = make_corpus([f"Note number {number}." for number in range(1, 301)])
    for part in range(corpus.part_count - 1):
        (corpus.folder / "notes" / f"{part}.parquet").unlink()
    assert corpus.part_count > 3
    assert notes.read(corpus, [299])[299]["text"] == "Note number 299."


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, "abd"),
        ({"q": "WARD p1"}, "b"),
        ({"sort": "date"}, "bad"),
        ({"text": "nausea and"}, "d"),
        ({"text": ".*"}, ""),
        ({"q": "(", "sort": "text"}, ""),
    ],
)
def test_notes_are_searched_and_sorted(upload, client, url, query, expected):
    sort = f"?sort={query.get('sort', '')}"
    listed = client.post(url("api:note-search", upload.result_id) + sort, query).json()["results"]
    page = (
        client.post(url("corpora:notes", upload.result_id) + sort, query, format="multipart", follow=True)
        .context["listing"]
        .page
    )
    assert "".join(note["note_id"] for note in listed) == "".join(note["note_id"] for note in page) == expected


def test_searched_words_reach_no_address(make_corpus, client, url):
    corpus = make_corpus([f"Quillbrook, visit {number}." for number in range(60)] + ["Someone else."])
    address = client.post(url("corpora:notes", corpus.pk), {"text": "quillbrook"}, format="multipart").url
    second = client.get(address.replace("page=1", "page=2"))
    assert len(second.context["listing"].page) == 10
    assert "quillbrook" not in address
    assert second.content.count(b"quillbrook") == 1  # in the search box
    for name in ("0" * 32, "../notes", "é" * 300):
        assert client.get(url("corpora:notes", corpus.pk), {"search": name}).status_code == 404


def test_a_cooccurrence_file_takes_the_place_of_the_notes_own_counts(
    load, researcher, tmp_path, make_release, make_corpus, find, client, url
):
    names = {"1": "Common cold", "2": "Cold sensation", "3": "Cough", "4": "Shiver"}
    release = make_release(
        Terminology.of(Concept(code, name, synonyms=["chill"] * (code < "3")) for code, name in names.items())
    )
    corpus = make_corpus(["A chill and a cough."])
    for partner in "12":
        (path := tmp_path / f"pairs{partner}.csv").write_text(f"code_a,code_b,count\n{partner},3,9\n")
        counts = load(researcher, "cooccurrence", path, options={"release": release.pk}).result
        run = find(corpus, release, cooccurrence=counts)
        assert run.mentions([0])["code"].to_list() == [partner, "3"]

    assert client.delete(url("api:cooccurrence-detail", counts.pk)).status_code == 409
    assert client.delete(url("api:mention-run-detail", run.pk)).status_code == 204
    assert client.delete(url("api:cooccurrence-detail", counts.pk)).status_code == 204
    assert Cooccurrence.objects.count() == 1
    assert not counts.file.exists()
