import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("SIMWEB_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not on PATH, and SIMWEB_CHROMIUM does not name it")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright runs an event loop in the test's thread
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """Open a page in a fresh profile. A script error, a policy breach or a request elsewhere fails the test."""
    contexts, faults = [], []

    def open_page(address, **options):
        context = browser.new_context(**{"base_url": address, "viewport": {"width": 1366, "height": 850}, **options})
        contexts.append(context)
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        context.on("request", lambda sent: sent.url.startswith((address, "blob:", "data:")) or faults.append(sent.url))
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page_of(browser, live_server, new_page, client_of):
    """A page signed in as a member, on a server in this process. Jobs wait for `run_jobs`."""

    def sign_in(member, **options):
        page = new_page(live_server.url, **options)
        cookies = client_of(member).cookies.values()
        page.context.add_cookies([{"name": c.key, "value": c.value, "url": live_server.url} for c in cookies])
        return page

    return sign_in
