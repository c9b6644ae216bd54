from playwright.sync_api import expect

from tests.axe import assert_accessible

ROC = "document.getElementById('roc-chart')"


def test_a_rating_moves_the_curve_and_keeps_the_zoom(page_of, researcher, rated_study, give_answers):
    page = page_of(researcher)
    page.goto(rated_study.url("dashboard"))
    page.locator("#roc .legendtoggle").nth(1).click()
    page.wait_for_function(f"() => {ROC}.data[1].visible === 'legendonly'")
    area = page.locator("#roc .nsewdrag").bounding_box()
    page.mouse.move(area["x"] + 20, area["y"] + 20)
    page.mouse.down()
    page.mouse.move(area["x"] + 200, area["y"] + 200, steps=4)
    page.mouse.up()
    page.wait_for_function(f"() => {ROC}.layout.xaxis.range[1] < 0.9")
    zoom, curve = page.evaluate(f"[{ROC}.layout.xaxis.range, {ROC}.data[0].y]")

    for name in ("Third", "Fourth"):
        give_answers(rated_study, name, {rated_study.pairs.get(number=110): "yes"})

    expect(page.locator("#foot-roc")).to_contain_text("n = 101 pairs")
    page.wait_for_function(f"before => JSON.stringify({ROC}.data[0].y) !== JSON.stringify(before)", arg=curve)
    assert page.evaluate(f"[{ROC}.layout.xaxis.range, {ROC}.data[1].visible]") == [zoom, "legendonly"]
    assert_accessible(page)

    page.locator("#roc-chart").hover()
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as saved:
            page.get_by_role("button", name=f"Download as {kind}").click()
        assert saved.value.path().read_bytes().startswith(start)


def test_the_threshold_picker_and_the_report_work(page_of, new_page, researcher, rated_study, tmp_path):
    page = page_of(researcher)
    page.goto(rated_study.url("dashboard") + "?section=decisions")
    page.get_by_role("slider", name="Threshold").press("Home")
    expect(page.locator(".picker .stat", has_text="Recall").locator("dd").first).to_have_text("100%")
    expect(page.locator(".picker .stat", has_text="Unrated").locator("dd").first).to_have_text("20")

    with page.expect_download() as saved:
        page.get_by_role("link", name="Download report").click()
    saved.value.save_as(tmp_path / "report.html")
    offline = new_page(tmp_path.as_uri(), offline=True)
    offline.goto((tmp_path / "report.html").as_uri())
    expect(offline.locator("#roc .scatterlayer .trace").first).to_be_attached()
    expect(offline.get_by_text("Considering a patient with chronic kidney disease")).to_be_visible()
