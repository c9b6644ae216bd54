from django.urls import reverse
from playwright.sync_api import expect

from annotations.site.samples import code_of
from scoring.terminology import Concept, Edge, Terminology
from tests.axe import assert_accessible


def test_search_browse_and_compare_by_keyboard(page_of, physician, release):
    page = page_of(physician, color_scheme="dark")
    page.goto(release.url(physician.project_id))
    expect(page.get_by_role("treeitem").first).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("kidny chronic disease")
    expect(page.get_by_role("option").first).to_contain_text(code_of("Chronic kidney disease"))
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("treeitem", name="Chronic kidney disease", exact=True)).to_be_focused()
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("ArrowLeft")
    expect(page.locator("#shown h2")).to_have_text("Renal insufficiency")
    assert_accessible(page)

    compare = page.get_by_role("link", name="Compare two concepts").get_attribute("href")
    assert compare.endswith(f"?a={code_of('Renal insufficiency')}")
    page.locator("#shown h2 a").click()
    expect(page.get_by_role("group", name="Ancestors").get_by_role("link", name="Clinical finding")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Compare with…").click()
    expect(page.get_by_label("Second concept")).to_be_focused()
    page.keyboard.type("nocturia")
    page.keyboard.press("Enter")
    diagram = page.locator(".path-diagram svg:visible")
    expect(diagram).to_contain_text("Nocturia")
    assert_accessible(page)

    page.set_viewport_size({"width": 360, "height": 700})
    expect(diagram).to_have_count(1)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_tree_opens_at_a_child_beyond_the_first_page(page_of, physician, make_release):
    children = [Concept(f"{number:03}", f"<b>Item {number:03}</b>") for number in range(450)]
    release = make_release(Terminology.of([Concept("hub", "Hub"), *children], [Edge(c.code, "hub") for c in children]))
    page = page_of(physician)
    page.goto(f"{reverse('terminologies:release', args=[physician.project_id, release.pk])}?code=240")
    expect(page.get_by_role("treeitem", selected=True)).to_contain_text("<b>Item 240</b>")
    page.get_by_text("Show more (50 left)").click()
    expect(page.get_by_role("treeitem")).to_have_count(451)
    expect(page.get_by_role("treeitem", name="Item 400")).to_be_focused()
