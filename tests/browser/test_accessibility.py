"""Every page, full and empty, as axe-core and a phone see it."""

import re

from axe_playwright_python.sync_playwright import Axe
from django.test import RequestFactory
from django.urls import reverse

from annotations.projects import accounts, people
from annotations.projects.models import Role
from tests.routes import routes

TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"
PAGES = [route for route in routes() if not route.name.startswith("api:")]


def faults_of(page, url):
    """Those of a laptop in light and of a phone in dark."""
    page.goto(url)
    for scheme, width in (("light", 1366), ("dark", 390)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 850})
        for found in Axe().run(page).response["violations"]:
            if found["impact"] in {"serious", "critical"}:
                yield f"{url}, {scheme}: {found['id']} in {found['nodes'][0]['html'][:100]}"
    if page.evaluate(TOO_WIDE):
        yield f"{url} is wider than a phone"


def is_whole_page(client, url):
    """Not a form's target, a part of a page or a redirect."""
    response = client.get(url)
    return response.status_code == 200 and "<html" in response.text


def test_the_pages_of_a_full_project(page_of, world, client_of):
    world.members["researcher"].roles = [Role.RESEARCHER, Role.CURATOR, Role.OWNER]
    world.members["researcher"].save()
    visits = {"researcher": [], "physician": []}
    for route in PAGES:
        role = "physician" if list(route.methods["get"] or []) == ["physician"] else "researcher"
        if route.in_project or route.name == "site:home":
            visits[role].append(route.url(world.values(route)))

    faults, checked = [], 0
    for role, urls in visits.items():
        page, client = page_of(world.members[role]), client_of(world.members[role])
        for url in urls:
            if is_whole_page(client, url):
                faults += faults_of(page, url)
                checked += 1
    assert checked > 40
    assert not faults, "\n".join(faults)


def test_the_pages_of_an_empty_site(page_of, join, client_of):
    founder = join("founder", "researcher", "curator", "owner")
    founder.user.is_superuser = True
    founder.user.save()
    page, client, values = page_of(founder), client_of(founder), {"project_id": founder.project_id}
    urls = [route.url(values) for route in PAGES if set(route.parameters) <= values.keys()]
    urls = [url for url in urls if is_whole_page(client, url)]
    assert len(urls) > 20
    assert [fault for url in urls for fault in faults_of(page, url)] == []


def test_the_pages_before_signing_in(new_page, live_server, owner):
    _, invitation, _ = people.invite(RequestFactory().get("/"), owner, ["physician"])
    urls = [reverse("login"), accounts.setup_path(), re.sub(r"^http://[^/]+", "", invitation), "/nowhere/"]
    page = new_page(live_server.url)
    assert [fault for url in urls for fault in faults_of(page, url)] == []
