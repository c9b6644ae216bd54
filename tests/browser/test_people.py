from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def test_an_invited_physician_joins_by_link(page_of, new_page, live_server, owner):
    page = page_of(owner)
    page.goto(owner.project.get_absolute_url())
    page.get_by_role("link", name="See the people").click()
    page.get_by_role("button", name="Make invitation link").click()
    link = page.get_by_label("Invitation link").input_value()
    assert Axe().run(page).violations_count == 0, Axe().run(page).generate_report()

    guest = new_page(live_server.url)
    guest.goto(link)
    guest.get_by_label("Username").fill("newcomer")
    guest.get_by_label("Password", exact=True).fill("correct horse battery")
    guest.get_by_label("Password confirmation").fill("correct horse battery")
    guest.get_by_role("button", name="Create account and join").click()

    expect(guest.get_by_role("heading", level=1)).to_have_text("Kidney project")
    assert owner.project.memberships.get(user__username="newcomer").roles == ["physician"]
