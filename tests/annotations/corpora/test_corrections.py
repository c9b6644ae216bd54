import pytest

from annotations.corpora import corrections
from annotations.projects.models import AuditEvent
from annotations.site import samples
from scoring.terminology import Concept, Terminology


def found(run):
    return run.mentions([0]).select("text", "code").rows()


def test_corrections_change_the_next_run_which_records_them(make_corpus, find, release, client, url, ckd, run_jobs):
    corpus = make_corpus(["Edema. Has quillbrook."])
    first = find(corpus, release)
    origin = {"release": release.pk, "corpus": corpus.pk}
    alias = client.post(url("api:correction-list"), origin | {"phrase": "Quillbrook", "code": ckd}).json()
    client.post(url("api:correction-list"), origin | {"phrase": "edema"})

    def chosen(**query):
        spans = client.get(url("api:note-detail", corpus.pk, 1), query).json()["spans"]
        return [span["text"] for span in spans if span["candidates"][0]["chosen"]]

    assert (chosen(), chosen(corrected=True)) == (["Edema"], ["quillbrook"])
    client.post(url("corpora:repeat", first.pk))
    run_jobs()
    second = corpus.runs.first()
    assert (found(first), found(second)) == ([("Edema", samples.code_of("Edema"))], [("quillbrook", ckd)])

    client.post(url("corpora:remove-correction", alias["id"]))
    assert [row["phrase"] for row in client.get(url("api:correction-list")).json()["results"]] == ["edema"]
    used = client.get(url("api:mention-run-corrections", second.pk)).json()["results"]
    assert [row["phrase"] for row in used] == ["edema", "Quillbrook"]
    assert "quillbrook" not in str(list(AuditEvent.objects.values())).lower()


def test_one_mention_is_corrected_alone(make_corpus, find, release, client, url, ckd):
    text = "😀 Edema.\r\nNo edema.\r\nEdema."
    corpus, other = make_corpus([text, text]), make_corpus([text, text])
    untouched, edema = find(other, release), samples.code_of("Edema")
    given = {"release": release.pk, "corpus": corpus.pk, "phrase": "edema"}

    def correct(code, **mention):
        return client.post(url("api:correction-list"), given | {"code": code, "mention": mention})

    correct(edema, note=2, start=12)
    assert correct(ckd, note=2, start=12, uncertain=True).json()["start"] == 13
    correct("", note=2, start=20)
    first, second = find(corpus, release).mentions([0]).partition_by("note_id")
    assert first["code"].to_list() == [edema] * 3
    assert second.select("code", "negated", "uncertain").rows() == [(edema, False, False), (ckd, False, True)]
    assert find(other, release) == untouched
    assert client.get(url("corpora:corrections")).text.count("One mention") == 2

    assert "which of its notes" in correct(ckd, note=3).json()["message"]
    given["phrase"] = "dema"
    assert "not in this note" in correct(ckd, note=1).json()["message"]


def test_the_latest_word_on_a_phrase_wins(researcher, project, release, ckd):
    def in_force():
        combined = corrections.combined(corrections.for_release(project, release))
        return [alias.code for alias in combined.aliases], len(combined.stop_phrases)

    corrections.add(researcher, "bad  kidneys", release, samples.code_of("Edema"))
    corrections.add(researcher, "Bad kidneys", release, ckd)
    assert in_force() == ([ckd], 0)
    corrections.add(researcher, "BAD KIDNEYS")
    assert in_force() == ([], 1)
    corrections.add(researcher, "bad kidneys", release, ckd)
    assert in_force() == ([ckd], 0)


def test_an_alias_stays_with_its_own_terminology_and_project(researcher, outsider, make_release):
    fruit, tools = (make_release(Terminology.of([Concept("1", label)])) for label in ("Apple", "Axe"))
    alias = corrections.add(researcher, "pippin", fruit, "1")
    assert corrections.for_release(researcher.project, fruit) == [alias]
    assert not corrections.for_release(researcher.project, tools)
    assert not corrections.for_release(outsider.project, fruit)


def test_a_phrase_stays_text_on_the_page(researcher, client, url, release):
    corrections.add(researcher, "<img src=x> {{ 7 }}")
    assert b"&lt;img src=x&gt; {{ 7 }}" in client.get(url("corpora:corrections")).content


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"phrase": "..."}, "one word"),
        ({"phrase": "a " * 20}, "at most"),
        ({"phrase": "edema", "code": "nope"}, "no active concept"),
        ({"phrase": "puffy", "code": samples.code_of("Edema"), "roots": [samples.code_of("Nausea")]}, "not among"),
        ({"phrase": "edema", "corpus": 999}, "corpus"),
    ],
)
def test_a_bad_correction_is_refused(client, url, release, given, cause):
    answer = client.post(url("api:correction-list"), given | {"release": release.pk})
    assert answer.status_code == 400
    assert cause in answer.json()["message"]
