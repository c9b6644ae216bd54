"""Every page of a project, as axe-core and a phone see it."""

from axe_playwright_python.sync_playwright import Axe

from tests.routes import routes

TOO_WIDE = "document.documentElement.scrollWidth > innerWidth"


def test_no_page_has_a_serious_violation_or_overflows_a_phone(page_of, world, client_of):
    for role in ("owner", "curator"):
        setattr(world.members["researcher"], f"is_{role}", True)
    world.members["researcher"].save()
    pages = {role: page_of(world.members[role]) for role in ("researcher", "physician")}
    faults, checked = [], 0
    for route in routes():
        if route.name.startswith("api:") or not (route.in_project or route.name in {"site:home", "account"}):
            continue
        role = "physician" if list(route.methods["get"] or []) == ["physician"] else "researcher"
        url = route.url(world.values(route))
        response = client_of(world.members[role]).get(url)
        if response.status_code != 200 or "<html" not in response.text:  # a form's target, or a part of a page
            continue
        page, checked = pages[role], checked + 1
        page.goto(url)
        for scheme, width in (("light", 1366), ("dark", 390)):
            page.emulate_media(color_scheme=scheme)
            page.set_viewport_size({"width": width, "height": 850})
            for found in Axe().run(page).response["violations"]:
                if found["impact"] in {"serious", "critical"}:
                    faults.append((route.name, scheme, found["id"], found["nodes"][0]["html"][:100]))
        if page.evaluate(TOO_WIDE):
            faults.append((route.name, "wider than a phone"))
    assert checked > 40
    assert not faults, "\n".join(map(str, faults))
