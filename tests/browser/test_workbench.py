import pytest
from playwright.sync_api import expect

from annotations.mappings import visibility
from annotations.mappings.decisions import Edit, Target, decide
from scoring.terminology import Concept, ReleaseInfo, Terminology


@pytest.fixture
def open_at(transactional_db, page_of, curator, icf_map):
    def open_item(code):
        page = page_of(curator)
        page.goto(f"{icf_map.url('workbench')}?item={icf_map.items.get(code=code).pk}")
        expect(page.locator("#item-code")).to_have_text(code)
        return page

    return open_item


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def said(page, map):
    expect(page.locator("#saved")).to_have_text("Saved")
    return [(k.source_code, k.target_code, k.status, k.perspective) for k in visibility.shared_links(map)]


def test_curating_by_keyboard(open_at, icf_map):
    page = open_at("B0200")
    first, second, third = page.locator("#candidates .title .code").all_inner_texts()[:3]
    press(page, "1", "r", "Shift+Digit3")
    perspectives = page.get_by_label("Perspective on")
    kept, changed = (each.input_value() for each in perspectives.all())
    press(page, "p", "e")
    expect(perspectives.last).not_to_have_value(changed)
    turned = perspectives.last.input_value()
    expect(page.locator(".sentence").last).to_contain_text("is more specific than")
    page.evaluate("window.bounce = new KeyboardEvent('keydown', {key: 'Enter', bubbles: true})")
    press(page, "Enter")
    expect(page.locator("#item-code")).to_have_text("B0300")
    page.evaluate("document.body.dispatchEvent(window.bounce)")
    approved = [("B0200", second, "approved", kept), ("B0200", third, "approved", turned)]
    assert said(page, icf_map) == [*approved, ("B0200", first, "rejected", None)]

    press(page, "x", "2")
    expect(page.locator("#item-code")).not_to_have_text("B0300")
    assert said(page, icf_map)[-1] == ("B0300", "", "approved", None)
    press(page, "z")
    expect(page.locator("#item-code")).to_have_text("B0300")

    press(page, "/")
    page.keyboard.type("b210")
    expect(page.locator("concept-tree [role=option]").first).to_contain_text("b210")
    press(page, "Enter")
    expect(page.locator("#candidates [aria-current]")).to_contain_text("b210")
    press(page, "c")
    page.keyboard.type("<b>Ask</b>")
    press(page, "Enter")
    expect(page.locator("#item-comment")).to_contain_text("<b>Ask</b>")
    press(page, "Space", "Space", "Enter")
    expect(page.locator("#item-code")).not_to_have_text("B0300")
    assert said(page, icf_map)[-1] == ("B0300", "b210", "approved", "performance")


def test_siblings_keep_their_own_perspectives(open_at, icf_map):
    page = open_at(icf_map.items.filter(label__icontains="goal").first().code)
    expect(page.get_by_label("Perspective on")).to_have_value("goal")
    press(page, "1", "s", "Enter")
    links = said(page, icf_map)
    assert ({link[3] for link in links}, len({link[1] for link in links})) == ({"goal", "performance"}, 1)


def test_a_lost_answer_is_retried_and_a_stale_edit_is_shown(open_at, icf_map, join):
    page = open_at("B0200")

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    page.route("**/steps/", lose_the_answer, times=1)
    press(page, "1", "Enter")
    expect(page.locator("#saved")).to_contain_text("1 change not saved")
    assert (len(said(page, icf_map)), icf_map.steps.count()) == (1, 1)
    expect(page.locator("#item-code")).to_have_text("B0300")

    decide(join("colleague", "curator"), icf_map, [Edit("B0300", "approve", [Target("b210")])])
    press(page, "1", "Enter")
    expect(page.locator("#refusal")).to_contain_text("Colleague has changed B0300")
    expect(page.locator("#item-standing")).to_contain_text("b210")


def test_reconciling_offers_the_two_curators_targets_first(transactional_db, page_of, curator, join, make_map):
    map = make_map(review="blind")
    for member, code in ((curator, "b210"), (join("colleague", "curator"), "d550")):
        decide(member, map, [Edit("B0200", "approve", [Target(code)])])
    page = page_of(curator)
    page.goto(f"{map.url('workbench')}?item={map.items.get(code='B0200').pk}")
    expect(page.locator("#candidates > li").nth(1)).to_contain_text("Chosen by")
    assert set(page.locator("#candidates .title .code").all_inner_texts()[:2]) == {"b210", "d550"}


def test_a_local_code_shows_its_own_columns_and_the_kind_of_each_target(
    transactional_db, page_of, curator, make_release, make_map
):
    code = Concept("001", "Radius", frequency=0, properties=[{"name": "Dept.", "value": "Ortho"}])
    source = make_release(Terminology.of([code], info=ReleaseInfo("table")), "Local codes")
    target = make_release(Terminology.of([Concept("T1", "Radius", tag="body structure")]), "Terms")
    page = page_of(curator)
    page.goto(make_map(source, target).url("workbench"))
    expect(page.locator("#item-facts dt, #item-facts dd")).to_have_text(["Frequency", "0", "Dept.", "Ortho"])
    expect(page.locator("#candidates .badge")).to_have_text("body structure")
