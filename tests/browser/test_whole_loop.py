"""From an empty site to a dashboard and an approved map, in the browser alone, with the real server and workers."""

import re

import pytest
from playwright.sync_api import expect
from sssom.parsers import parse_sssom_table

from annotations.site import samples
from tests.sites import Site

PASSWORD = "correct horse battery"
JOB = 240_000  # milliseconds
RATED = 50


@pytest.fixture(params=["samples", "snomed", "hpo"])
def files(request, tmp_path):
    if request.param == "samples":
        return {**request.getfixturevalue("sample_files"), "notes": samples.write_notes(tmp_path / "notes.csv", 400)}
    data = request.getfixturevalue("reference_data")
    terminology = {"snomed": "snomed-2015-subset.zip", "hpo": "hpo-2025.obo.gz"}[request.param]
    study = {"terminology": data / "terminologies" / terminology, "notes": data / "notes/mtsamples.csv.gz"}
    mapping = {"mds": data / "terminologies/mds-2019/itm_mstr.csv", "icf": data / "terminologies/icf.owl"}
    return study | (mapping if request.param == "snomed" else {})


def go(page, tab, bar="Project"):
    page.get_by_role("navigation", name=bar).get_by_role("link", name=tab, exact=True).click()


def create_account(page, link, name):
    page.goto(link)
    page.get_by_label("Username").fill(name)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password confirmation").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    return page


def invite(owner, role):
    go(owner, "People")
    owner.get_by_label("Physician").uncheck()
    owner.get_by_label(role).check()
    owner.get_by_role("button", name="Make invitation link").click()
    return owner.get_by_label("Invitation link").input_value()


def load(page, tab, path, name):
    go(page, tab)
    page.get_by_role("link", name=re.compile("^Load (a terminology|notes)")).first.click()
    page.get_by_label("Choose files").set_input_files(sorted(path.iterdir()) if path.is_dir() else path)
    page.get_by_label("Name", exact=True).fill(name)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("link", name=f"Open {name}")).to_be_visible(timeout=JOB)


def choose(page, label, name):
    field = page.get_by_label(label, exact=True)
    field.select_option(field.locator("option", has_text=name).get_attribute("value"))


def rate_first_block(page):
    """Answer by a rule on the pair's names alone, so that two raters agree. Returns the pairs in the order shown."""
    go(page, "Overview")
    page.get_by_role("link", name="Rate pairs").click()
    page.get_by_role("button", name="Skip practice").click()
    seen = []
    for done in range(RATED):
        expect(page.locator("#count")).to_contain_text(f"{done} of ")
        expect(page.locator("#pair h2")).to_have_count(2)
        pair = frozenset(page.locator("#pair h2").all_text_contents())
        assert not re.search(r"\bscore:|\b0\.\d{3}", page.locator("main").inner_text())
        seen.append(pair)
        page.wait_for_timeout(260)  # a key pressed sooner counts as a double press
        page.keyboard.press("ymn"[sum(map(len, pair)) % 3])
    expect(page.locator("#saving")).to_have_text("✓ Saved")
    return seen


def study_steps(researcher, physicians, files):
    load(researcher, "Terminologies", files["terminology"], "Clinical terms")
    load(researcher, "Notes", files["notes"], "Clinic notes")
    go(researcher, "Studies")
    researcher.get_by_role("link", name="Start a study").click()
    researcher.get_by_label("Name", exact=True).fill("First study")
    researcher.get_by_label("Population").fill("chronic kidney disease")
    researcher.get_by_role("button", name="Start study").click()
    dashboard = researcher.get_by_role("navigation", name="Study").get_by_role("link", name="Dashboard")
    # A run on the samples can end before a slow browser has drawn the page.
    expect(researcher.get_by_label("Progress of this stage").or_(dashboard).first).to_be_visible()
    dashboard.click(timeout=JOB)
    expect(researcher.locator("#roc")).to_contain_text("No pair has its required ratings yet.")

    first, second = map(rate_first_block, physicians)
    assert set(first) == set(second)
    assert first != second

    # The dashboard has stayed open throughout.
    expect(researcher.locator("#foot-roc")).to_contain_text(f"n = {RATED} pairs")
    expect(researcher.locator(".stat", has_text="Cohen's kappa")).to_contain_text("1.00")
    for measure in ("Note context", "Ontological", "Definitional", "Paper's hybrid"):
        expect(researcher.locator("#roc .legend")).to_contain_text(re.compile(rf"{measure} [01]\.\d\d"))


def map_steps(curator, files, saved_as):
    load(curator, "Terminologies", files["mds"], "Assessment items")
    load(curator, "Terminologies", files["icf"], "Functioning")
    go(curator, "Maps")
    curator.get_by_role("link", name="Start a map").first.click()
    choose(curator, "Source", "Assessment items")
    choose(curator, "Target", "Functioning")
    curator.get_by_role("button", name="Start the map").click()
    item = curator.locator("#item-code")
    expect(curator.locator("#candidates > li")).to_have_count(5, timeout=JOB)

    def decide(*keys):
        code = item.inner_text()
        for key in keys:
            curator.wait_for_timeout(300)
            curator.keyboard.press(key)
        expect(item).not_to_have_text(code)
        return code

    approved, unmapped = decide("1", "Enter"), decide("x", "1")
    rejected = decide("1", "r", "j")
    expect(curator.locator("#saved")).to_contain_text("Saved")

    curator.get_by_role("link", name="Export", exact=True).click()
    with curator.expect_download() as download:
        curator.get_by_role("link", name="SSSOM", exact=True).click()
    download.value.save_as(saved_as)
    rows = parse_sssom_table(saved_as).df
    targets = {row.subject_id.partition(":")[2]: row.object_id for row in rows.itertuples()}
    assert targets.keys() == {approved, unmapped} != {rejected}
    assert (targets[approved].partition(":")[0], targets[unmapped]) == ("ICF", "sssom:NoTermFound")


def test_the_whole_loop(encoder, files, new_page, tmp_path):
    with Site(tmp_path / "site") as site:

        def newcomer(link, name):
            return create_account(new_page(site.address), link, name)

        researcher = newcomer(re.search(r"http\S+/setup/\S+", site.output)[0], "researcher")
        researcher.get_by_role("link", name="New project").click()
        researcher.get_by_label("Name").fill("Kidney project")
        researcher.get_by_role("button", name="Create project").click()

        physicians = [newcomer(invite(researcher, "Physician"), name) for name in ("first", "second")]
        study_steps(researcher, physicians, files)
        if "mds" in files:
            map_steps(newcomer(invite(researcher, "Curator"), "curator"), files, tmp_path / "map.sssom.tsv")
        assert "Traceback" not in site.output
