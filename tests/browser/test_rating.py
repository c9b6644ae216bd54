"""The rating screen loses and duplicates nothing, whatever happens to the keyboard, the network or the session."""

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from annotations.studies.services import studies
from tests.axe import assert_accessible

READING_MS = 260  # the screen ignores a key that comes sooner after a pair appears


@pytest.fixture
def study(live_server, make_study):
    return make_study(14, guidelines="Think of <adults> only.")


@pytest.fixture
def page(page_of, physician, study):
    page = page_of(physician)
    page.goto(study.url("rate"))
    page.get_by_role("button", name="Skip practice").click()
    expect(page.locator("#count")).to_have_text("0 of 14")
    return page


def press(page, keys):
    for key in keys:
        expect(page.locator("#pair .concept-card")).to_have_count(2)
        page.wait_for_timeout(READING_MS)
        page.keyboard.press(key)


def saved(page, study):
    expect(page.locator("#saving")).to_have_text("✓ Saved")
    return list(study.ratings.values_list("answer", flat=True))


def test_practice_then_keys_comments_undo_and_review(page_of, physician, study):
    page = page_of(physician)
    page.goto(study.url("rate"))
    expect(page.locator("#practice")).to_contain_text("Think of <adults> only.")
    press(page, "yyy")
    expect(page.locator("#practice")).to_be_hidden()
    press(page, "y")
    second = page.locator("#pair").inner_text()
    press(page, "nz")
    assert page.locator("#pair").inner_text() == second
    press(page, "c")
    expect(page.get_by_label("Comment", exact=True)).to_be_focused()
    page.keyboard.type("my <b>reason")
    page.get_by_role("radio").nth(1).check()
    page.get_by_role("button", name="Done").click()
    expect(page.locator("#remark")).to_contain_text("Flagged as wrong")
    press(page, "m")
    assert saved(page, study) == ["yes", "no", "", "maybe"]
    last = study.ratings.last()
    assert (last.comment, last.flagged) == ("my <b>reason", last.pair.code_b if last.swapped else last.pair.code_a)
    assert last.seconds > 0.2
    expect(page.locator("#count")).to_have_text("2 of 14")
    page.evaluate("Promise.all(document.getAnimations().map((animation) => animation.finished)).then(() => 0)")
    assert_accessible(page)

    page.get_by_role("link", name="My answers", exact=True).click()
    page.get_by_role("link", name="Change").first.click()
    press(page, "n")
    expect(page.get_by_role("row", name="my <b>reason")).to_contain_text("No")


def test_a_double_press_answers_one_pair(page, study):
    page.wait_for_timeout(READING_MS)
    page.evaluate("""() => {
        const now = performance.now();
        performance.now = () => now;  // however slow this machine is, no time passes between the two
        for (const key of "yy") document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    }""")
    assert saved(page, study) == ["yes"]


def test_answers_outlast_a_dropped_connection_a_lost_reply_and_a_closed_tab(page, study):
    def lose_the_reply(route):
        route.fetch()
        route.abort()

    page.route("**/answer/", lose_the_reply)
    press(page, "ynm")
    expect(page.locator("#saving")).to_have_text("3 answers not saved yet")
    expect(page.locator("#count")).to_have_text("3 of 14")
    page.unroute_all(behavior="ignoreErrors")
    page.context.set_offline(True)
    press(page, "s")
    later = page.context.new_page()
    page.close()
    later.context.set_offline(False)
    later.goto(study.url("rate"))
    expect(later.locator("#count")).to_have_text("4 of 14")
    assert saved(later, study) == ["yes", "no", "maybe", "skip"]


def test_answers_outlast_an_expired_sign_in(page, study, physician):
    physician.user.set_password("a long password")
    physician.user.save()
    Session.objects.all().delete()
    press(page, "yn")
    page.get_by_role("link", name="Sign in again").click()
    page.get_by_label("Username").fill("physician")
    page.get_by_label("Password").fill("a long password")
    page.keyboard.press("Enter")
    assert saved(page, study) == ["yes", "no"]


def test_a_second_tab_does_not_overwrite_the_first(page, study):
    other = page.context.new_page()
    other.add_init_script("addEventListener('focus', (event) => event.stopImmediatePropagation())")
    other.goto(study.url("rate"))
    expect(other.locator("#count")).to_have_text("0 of 14")
    press(page, "y")
    saved(page, study)
    press(other, "n")
    expect(other.locator("#refused")).to_contain_text("already answered “yes”")
    press(other, "m")
    assert saved(other, study) == ["yes", "maybe"]


def test_an_answer_given_during_a_pause_waits_for_its_end(page, study, researcher):
    studies.set_state(researcher, study, "paused")
    press(page, "y")
    expect(page.locator("#trouble")).to_contain_text("paused")
    studies.set_state(researcher, study, "open")
    assert saved(page, study) == ["yes"]


def test_a_researcher_finishes_on_a_phone_and_unblinds(live_server, make_study, page_of, join):
    study = make_study(2)
    page = page_of(join("both", "physician", "researcher"), viewport={"width": 390, "height": 760}, has_touch=True)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(study.url("rate"))
    page.get_by_role("button", name="Skip practice").tap()
    for done in range(2):
        expect(page.locator("#count")).to_have_text(f"{done} of 2")
        expect(page.get_by_role("button", name="Yes")).to_be_in_viewport()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        page.wait_for_timeout(READING_MS)
        page.get_by_role("button", name="Yes").tap()
    page.get_by_role("button", name="Freeze my answers").tap()
    page.wait_for_url(f"**{study.url('dashboard')}")
    assert study.raters.get().unblinded
