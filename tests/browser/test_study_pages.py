from django.urls import reverse
from playwright.sync_api import expect

from annotations.studies import frames
from annotations.studies.models import Study
from tests.axe import assert_accessible


def test_a_study_goes_from_the_form_to_a_named_group(page_of, join, release, corpus, run_jobs, give_answers):
    member = join("lead", "researcher", "curator")
    page = page_of(member)
    page.goto(reverse("studies:start", args=[member.project_id]))
    page.get_by_label("Name", exact=True).fill("Kidney study")
    page.get_by_label("Population").fill("chronic kidney disease")
    page.get_by_text("method, number of pairs").click()
    page.get_by_label("Pairs to rate").fill("60")
    page.get_by_label("Do without the language model").check()
    assert_accessible(page)
    page.get_by_role("button", name="Start study").click()
    expect(page.get_by_role("heading", name="Find pairs for")).to_be_visible()
    run_jobs()
    expect(page.get_by_role("heading", name="From notes to pairs")).to_be_visible()

    study = Study.objects.get()
    first, *others = study.pairs.order_by("number")
    give_answers(study, "Ann", {first: "yes"} | dict.fromkeys(others[:9], "yes"))
    give_answers(study, "Bo", {first: "no"} | dict.fromkeys(others[:9], "maybe"))
    page.get_by_role("link", name="Disagreements").click()
    page.get_by_role("link", name="Start ruling").click()
    expect(page.get_by_role("heading", name="The raters said")).to_be_visible()
    page.wait_for_load_state()
    assert_accessible(page)
    page.keyboard.press("n")
    expect(page.get_by_text("Every disagreement has a ruling.")).to_be_visible()
    assert frames.rulings(study).select("pair", "ruling").rows() == [(first.pk, "no")]

    page.get_by_role("link", name="Groups").click()
    expect(page.locator("#network .scatterlayer .point").first).to_be_visible()
    expect(page.get_by_role("columnheader", name="Best concept alone")).to_be_visible()
    expect(page.get_by_text("Looking for pairs")).to_be_hidden()
    page.locator("tbody a").first.click()
    page.get_by_label("Name", exact=True).fill("<i>Mine</i>")
    page.get_by_role("button", name="Save group").click()
    expect(page.locator("#network")).to_contain_text("<i>Mine</i>")
    expect(page.get_by_role("columnheader", name="Best concept alone")).to_be_visible()
    expect(page.get_by_text("Looking for pairs")).to_be_hidden()
    assert_accessible(page)
