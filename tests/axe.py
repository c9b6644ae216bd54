from axe_playwright_python.sync_playwright import Axe


def assert_accessible(page):
    """No violation at all, in a state of the page that a visit alone does not reach."""
    found = Axe().run(page)
    assert not found.violations_count, f"{page.url}\n{found.generate_report()}"
