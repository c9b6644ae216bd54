from django.urls import reverse
from playwright.sync_api import expect

from annotations.corpora import corrections
from annotations.site.samples import code_of
from scoring.mentions import RULES
from tests.axe import assert_accessible

NOTE = "😀 <b>Seen</b> today.\r\nASSESSMENT:\r\nChronic kidney disease. No edema.\r\nHas quillbrook again."
SELECT_LAST = """(note, word) => {
  const at = note.lastChild.data.lastIndexOf(word);
  getSelection().setBaseAndExtent(note.lastChild, at, note.lastChild, at + word.length);
}"""


def loading(page):
    """Waits for the next page to load, and so for its scripts, which text on the screen does not show to have run."""
    return page.expect_event("load")


def test_find_read_and_correct_by_keyboard(page_of, researcher, make_corpus, release, run_jobs):
    page = page_of(researcher)
    page.goto(make_corpus([NOTE]).get_absolute_url())
    with loading(page):
        page.get_by_role("button", name="Find concepts").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    with loading(page):
        run_jobs()
    expect(page.get_by_role("heading", name="2 mentions of 2 concepts")).to_be_visible()
    assert_accessible(page)

    with loading(page):
        page.get_by_role("link", name="No edema.").click()
    marks, panel = page.locator(".note-text:visible .mention"), page.get_by_role("complementary", name="Candidates")
    expect(marks.last).to_be_focused()
    expect(panel).to_contain_text("negated")
    page.keyboard.press("k")
    expect(panel).to_contain_text(code_of("Chronic kidney disease"))
    expect(panel).to_contain_text(RULES["longer match"])
    assert_accessible(page)
    page.keyboard.press("j")
    expect(marks.last).to_be_focused()
    page.keyboard.press("x")
    expect(page.get_by_role("button", name="Never this phrase", exact=True)).to_be_focused()
    with loading(page):
        page.keyboard.press("Enter")
    expect(marks).to_have_text(["Chronic kidney disease"])
    expect(page.get_by_text("1 newer correction")).to_be_visible()
    page.keyboard.press("v")
    expect(marks).to_have_text(["Chronic kidney disease", "edema"])

    page.locator(".note-text:visible").evaluate(SELECT_LAST, "quillbrook")
    page.keyboard.press("a")
    expect(page.get_by_label("Phrase", exact=True)).to_have_value("quillbrook")
    page.keyboard.type("nausea")
    expect(page.get_by_role("option").first).to_contain_text("Nausea")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox")).to_have_value(f"Nausea ({code_of('Nausea')})")
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(marks).to_have_text(["Chronic kidney disease", "edema", "quillbrook"])
    made = [(row.phrase, row.code, row.typed) for row in corrections.current(researcher.project)]
    assert made == [("edema", "", ""), ("quillbrook", code_of("Nausea"), "")]


def test_correct_one_mention(page_of, researcher, make_corpus, find, release):
    corpus = make_corpus(["😀" + "\r\n" * 30 + "No edema. Edema.\r\nIt is puffy, so puffy."])
    find(corpus, release)
    page = page_of(researcher)
    page.goto(reverse("corpora:note", args=[researcher.project_id, corpus.pk, 1]))
    marks = page.locator(".note-text:visible .mention")

    def save():
        with loading(page):
            page.get_by_role("button", name="Save").click()

    marks.first.click()
    page.get_by_role("button", name="Correct…").click()
    page.get_by_label("This one mention").check()
    expect(page.get_by_role("checkbox", name="Negated")).to_be_checked()
    page.get_by_role("checkbox", name="Negated").uncheck()
    page.get_by_role("checkbox", name="Uncertain").check()
    assert_accessible(page)
    save()
    expect(marks).to_have_class(["mention uncertain", "mention "])

    page.locator(".note-text:visible").evaluate(SELECT_LAST, "puffy")
    page.keyboard.press("a")
    page.get_by_role("combobox").fill("edema")
    page.get_by_role("option").first.click()
    page.get_by_label("This one mention").check()
    save()
    expect(marks).to_have_text(["edema", "Edema", "puffy"])
    expect(marks.last).to_have_attribute("data-start", "95")


def test_paste_a_note(page_of, researcher, release):
    page = page_of(researcher, color_scheme="dark")
    page.goto(reverse("corpora:paste", args=[researcher.project_id]))
    page.get_by_label("Note", exact=True).fill(NOTE)
    with loading(page):
        page.get_by_role("button", name="Find concepts").click()
    page.get_by_role("button", name="edema").click()
    expect(page.get_by_role("complementary", name="Candidates")).to_contain_text(code_of("Edema"))
    expect(page.locator(".note-text:visible")).to_contain_text("😀 <b>Seen</b>")
    assert_accessible(page)


def test_type_in_a_stop_phrase_and_remove_it(page_of, researcher, release):
    page = page_of(researcher)
    page.goto(reverse("corpora:corrections", args=[researcher.project_id]))
    page.get_by_role("button", name="Add a phrase").click()
    page.get_by_label("Phrase", exact=True).fill("cold pack")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Choose the concept that the phrase means.")).to_be_visible()
    with loading(page):
        page.get_by_role("button", name="Never this phrase").click()
    expect(page.get_by_role("row", name="cold pack")).to_contain_text("Never a mention")
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", name="No corrections yet")).to_be_visible()
