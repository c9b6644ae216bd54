from django.urls import reverse
from playwright.sync_api import expect

from annotations.imports.models import Import
from tests.axe import assert_accessible


def test_a_curator_corrects_a_column_and_reads_the_report(page_of, curator, run_jobs, tmp_path):
    (tmp_path / "symptoms.csv").write_text("Nr;Name\n001;Fever\n;Cough\n")
    page = page_of(curator)
    page.goto(reverse("terminologies:index", args=[curator.project_id]))
    page.get_by_role("link", name="Load a terminology").click()
    expect(page.get_by_role("heading", name="Where to get each one")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("Choose files").set_input_files(tmp_path / "symptoms.csv")

    start = page.get_by_role("button", name="Import", exact=True)
    expect(start).to_be_disabled()
    assert_accessible(page)
    page.get_by_label("Name", exact=True).fill("Ward list")
    page.get_by_label("Code").select_option("Nr")
    start.click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    run_jobs()

    expect(page.get_by_role("cell", name="It has no code.")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="Open Ward list").click()
    expect(page.get_by_role("treeitem", name="Fever")).to_be_visible()


def test_a_folder_of_more_files_than_one_request_holds(page_of, researcher, tmp_path):
    (tmp_path / "lists" / "inner").mkdir(parents=True)
    for number in range(130):
        (tmp_path / "lists" / "inner" / f"{number}.csv").write_text(f"code,label\n{number},Item {number}\n")
    page = page_of(researcher)
    page.goto(reverse("imports:new", args=[researcher.project_id, "terminology"]))
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "lists")
    expect(page.get_by_text("130 files in all")).to_be_visible()
    upload = Import.objects.get()
    assert len(list((upload.path / "inner").iterdir())) == 130

    page.get_by_role("button", name="Discard").click()
    expect(page.get_by_text("lists was removed from the server.")).to_be_visible()
    assert not upload.folder.exists()


def test_a_folder_can_be_dropped_on_the_page(page_of, researcher, tmp_path):
    (tmp_path / "letters").mkdir()
    for name in ("Fever", "Cough"):
        (tmp_path / "letters" / f"{name}.txt").write_text(f"{name} since Monday.")
    page = page_of(researcher)
    page.goto(reverse("imports:new", args=[researcher.project_id, "notes"]))
    devtools = page.context.new_cdp_session(page)
    dragged = {"items": [], "files": [str(tmp_path / "letters")], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": dragged})
    expect(page.get_by_role("cell", name="Cough since Monday.")).to_be_visible()
