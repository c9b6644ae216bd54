"""A person can be quicker than a page's scripts."""

import time

from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.urls import reverse
from playwright.sync_api import expect


def test_the_first_click_counts_when_scripts_come_late(page_of, researcher, release, monkeypatch):
    serve = StaticFilesHandler.serve

    def serve_late(handler, request):
        time.sleep(0.7 * request.path.endswith("correction.js"))
        return serve(handler, request)

    page = page_of(researcher)
    page.goto(reverse("corpora:paste", args=[researcher.project_id]))
    page.get_by_label("Note", exact=True).fill("Has edema.")
    monkeypatch.setattr(StaticFilesHandler, "serve", serve_late)
    page.get_by_role("button", name="Find concepts").click()
    page.get_by_role("button", name="edema").click()
    expect(page.get_by_role("complementary", name="Candidates")).to_contain_text("Chosen")
