import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from annotations.corpora import markup
from annotations.projects.models import AuditEvent
from scoring.mentions import RULES, MentionOptions

AWKWARD = (
    "😀👨‍👩‍👧 <script>alert(1)</script> {{ 7 }}\r\n"
    "FAMILY HISTORY:\r\nMother has chronic kidney disease.\r\n𝒳 é.\r\nASSESSMENT:\r\nNo edema."
)


def marks(page, view):
    return html.fromstring(page.content.decode()).xpath(f"//div[@data-view='{view}']/span[@data-spans]")


def test_marks_fall_on_the_right_words_and_markup_stays_text(make_corpus, find, release, client, url):
    run = find(make_corpus([AWKWARD]), release)
    page = client.get(url("corpora:note", run.corpus_id, 1))

    found = marks(page, "chosen")
    assert [mark.text for mark in found] == ["chronic kidney disease", "edema"] == run.mentions([0])["text"].to_list()
    assert [set(mark.classes) - {"mention"} for mark in found] == [{"family"}, {"negated"}]
    note = found[0].getparent()
    assert note.text_content().splitlines() == AWKWARD.splitlines()
    assert note.xpath("span/@data-section")[0] == "family history"
    assert b"<script>alert" not in page.content


def test_the_api_gives_code_points_and_the_rule_that_removed_a_candidate(make_corpus, find, release, client, url):
    run = find(make_corpus([AWKWARD]), release, MentionOptions())
    note = client.get(url("api:note-detail", run.corpus_id, 1)).json()
    assert note["text"] == AWKWARD
    assert all(AWKWARD[span["start"] : span["end"]] == span["text"] for span in note["spans"])
    inner = next(span for span in note["spans"] if span["text"] == "kidney disease")["candidates"][0]
    assert (inner["chosen"], inner["removed_by"]) == (False, "longer match")
    assert inner["reason"] == RULES["longer match"]


def test_the_viewer_agrees_with_the_run(mention_run, client, url):
    for number in (1, 100, 200):
        note = client.get(url("api:note-detail", mention_run.corpus_id, number)).json()
        shown = {(s["start"], c["code"]) for s in note["spans"] for c in s["candidates"] if c["chosen"]}
        assert shown == set(mention_run.mentions([0]).filter(note_id=note["note_id"]).select("start", "code").rows())


@given(st.text("a😀\r\n<", min_size=30), st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9), st.booleans())))
def test_pieces_add_up_to_the_text_and_every_span_can_be_reached(text, places):
    facts = {"group": "", "negated": False, "uncertain": False, "family": False}
    spans = [markup.Span(at, at + size, "", "", [facts | {"chosen": chosen}]) for at, size, chosen in sorted(places)]
    for only_chosen in (True, False):
        pieces = markup.cut(text, spans, {0: "plan", 7: "examination"}, only_chosen)
        assert "".join(piece.text for piece in pieces) == text
        reached = {position for piece in pieces for position in piece.spans}
        assert reached >= {position for position, span in enumerate(spans) if span.chosen or not only_chosen}


def test_a_pasted_note_is_explained_and_nothing_is_stored(release, client, url, ckd, settings):
    pasted = {"release": release.pk, "text": "Zebrafinch has chronic kidney disease.", "disambiguation": "ED"}
    client.get(url("corpora:paste"))
    files = set(settings.DATA_DIR.rglob("*"))
    with CaptureQueriesContext(connection) as queries:
        page = client.post(url("corpora:paste"), pasted, format="multipart")
        answer = client.post(url("api:explanation-list"), pasted).json()

    assert [mark.text for mark in marks(page, "chosen")] == ["chronic kidney disease"]
    assert answer["spans"][0]["candidates"][0]["code"] == ckd
    writes = [query["sql"] for query in queries if query["sql"].startswith(("INSERT", "UPDATE"))]
    assert all("django_session" in write for write in writes)
    assert set(settings.DATA_DIR.rglob("*")) == files


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"text": " \n"}, 200),
        ({"text": "😀"}, 200),
        ({"text": "x" * 100_001}, 400),
        ({"release": 10**30}, 400),
        ({"options": {"roots": ["nope"]}}, 400),
        ({"options": {"pipeline": "other"}}, 400),
    ],
)
def test_odd_pasted_input(release, client, url, change, status):
    assert (
        client.post(url("api:explanation-list"), {"release": release.pk, "text": "Edema."} | change).status_code
        == status
    )


def test_reading_is_audited_by_note_id(make_corpus, find, release, client, url, ckd):
    run = find(make_corpus(["Nothing here.", "Has chronic kidney disease.", "Edema."]), release)
    client.get(url("corpora:note", run.corpus_id, 1))
    client.get(url("api:note-detail", run.corpus_id, 3))
    client.get(url("corpora:run", run.pk))
    client.get(url("corpora:concept", run.pk), {"code": ckd})
    (example,) = client.get(url("api:mention-run-examples", run.pk), {"code": ckd}).json()

    assert (example["before"], example["text"], example["after"]) == ("Has ", "chronic kidney disease", ".")
    events = AuditEvent.objects.order_by("pk")
    assert [event.subject for event in events.filter(action="opened note")] == ["n1", "n3"]
    assert [event.details["notes"] for event in events.filter(action="saw example sentences")] == [
        ["n2", "n3"],
        ["n2"],
        ["n2"],
    ]
    assert client.get(url("corpora:note", run.corpus_id, 10**30)).status_code == 404
