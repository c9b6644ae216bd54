"""Every route, by every kind of person. The routes come from the URL list; who may see what is written here."""

import io
import re
import zipfile

from django.db import transaction
from rest_framework.test import APIClient

from tests.fixtures.world import NOTE_TEXT, OTHERS_COMMENT, SCORE
from tests.routes import routes

ROUTES = list(routes())
PUBLIC = re.compile(r"login|logout|setup|password_reset.*|projects:join|site:(live|ready|demo-enter)")
ADMINISTRATORS = re.compile(r"everyone|set-active|password-link|api:person-.*")
PHYSICIANS = re.compile(
    r"site:project|api:project|terminologies:(?!delete).*|api:(release|concept)-.*"
    r"|studies:(index|detail|rate|answers?)|api:study-(list|detail|queue-.*)"
)


def send(client, method, url, **query):
    """The status and text of a request that changes nothing."""
    with transaction.atomic():
        form = {} if method == "get" or url.startswith("/api/") else {"format": "multipart"}
        response = getattr(client, method)(url, query, **form)
        body = response.getvalue()
        transaction.set_rollback(True)
    if body.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(map(archive.read, archive.namelist()))
    return response, body.decode(errors="replace")


def requests_to(world, chosen=lambda route: True, **values):
    for route in filter(chosen, ROUTES):
        for method, roles in route.methods.items():
            yield route, method, roles, route.url(world.values(route) | values)


def test_every_route_of_a_project_declares_its_roles():
    assert [route.name for route in ROUTES if route.in_project and not all(route.methods.values())] == []
    for_physicians = [
        route.name for route in ROUTES if any("physician" in (roles or ()) for roles in route.methods.values())
    ]
    assert [name for name in for_physicians if not PHYSICIANS.fullmatch(name)] == []


def test_nothing_is_open_to_a_visitor_or_an_outsider(world, client_of):
    wrong, outsider = [], client_of(world.outsider)
    for route, method, _, url in requests_to(world, lambda route: not PUBLIC.fullmatch(route.name)):
        response, _ = send(APIClient(), method, url)
        if response.status_code != 401 and not response.get("Location", "").startswith("/sign-in/"):
            wrong.append(("visitor", method, route.name, response.status_code))
        expected = 404 if route.in_project else 403 if ADMINISTRATORS.fullmatch(route.name) else None
        if expected and (status := send(outsider, method, url)[0].status_code) not in {expected, 405}:
            wrong.append(("outsider", method, route.name, status))

    def names_a_row(route):  # releases and people belong to the whole site
        rows = set(route.parameters) - {"project_id", "release_id", "code", "kind"}
        return route.in_project and rows

    for route, method, _, url in requests_to(world, names_a_row, project_id=world.outsider.project_id):
        # Missing input may be refused before the row is looked for.
        if (status := send(outsider, method, url)[0].status_code) not in {400, 404, 405}:
            wrong.append(("outsider, through their own project", method, route.name, status))
    assert not wrong, "\n".join(map(str, wrong))


def test_each_role_reaches_its_own_routes_and_sees_no_secret(world, client_of):
    secrets = {
        "physician": [NOTE_TEXT, f"{SCORE:.3f}", str(SCORE), OTHERS_COMMENT],
        "owner": [NOTE_TEXT, f"{SCORE:.3f}", str(SCORE), OTHERS_COMMENT],
        "curator": [NOTE_TEXT, f"{SCORE:.3f}", str(SCORE)],
        "researcher": [],
    }
    query = {"code": world.named["code"], "a": world.named["code"], "b": world.rows["pair"].code_a, "q": "e"}
    wrong, seen_by_researcher = [], ""
    for role, member in world.members.items():
        client = client_of(member)
        for route, method, roles, url in requests_to(
            world, lambda route: route.in_project or route.name == "site:home"
        ):
            admitted = roles is None or role in roles
            if admitted and method != "get" and role != "physician":
                continue  # a deleted file would not come back with the transaction
            response, text = send(client, method, url, **(query if method == "get" else {}))
            status = response.status_code
            if status >= 500 or (not admitted and status != 403):
                wrong.append((role, method, route.name, status))
            wrong += [(role, method, route.name, secret) for secret in secrets[role] if secret in text]
            if response.get("Content-Type", "").startswith("text/html") and ("<i onload" in text or "=x>14" in text):
                wrong.append((role, method, route.name, "markup"))
            if response.get("Content-Type", "").startswith("text/csv") and re.search(r'(^|,)"?=1\+1', text, re.M):
                wrong.append((role, method, route.name, "formula"))
            if role == "researcher":
                seen_by_researcher += text
    assert not wrong, "\n".join(map(str, wrong))
    assert all(secret in seen_by_researcher for secret in secrets["physician"])  # so the markers can be found
