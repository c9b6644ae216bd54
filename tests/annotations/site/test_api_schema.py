import json
import re
from contextlib import suppress
from unittest import SkipTest
from urllib.parse import urlencode

import pytest
import schemathesis
from django.core.management import call_command
from django.db import transaction
from django.urls import resolve
from drf_spectacular.generators import SchemaGenerator
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from schemathesis import GenerationMode

from tests.routes import routes

EXAMPLES = 4


def test_the_schema_is_valid_and_has_no_warnings(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/projects/{project_id}/studies/" in (tmp_path / "schema.yaml").read_text()


def test_the_kept_schema_is_still_for_those_who_are_signed_in(researcher, client_of, client):
    kinds = ("application/vnd.oai.openapi", "application/json")
    for kind in kinds * 2:
        assert client_of(researcher).get("/api/schema/", headers={"Accept": kind})["Content-Type"].startswith(kind)
    assert client.get("/api/schema/", headers={"Accept": kinds[0]}).status_code == 401


def test_a_mistyped_endpoint_gets_the_one_error_shape(researcher, client_of):
    client = client_of(researcher)
    assert client.get("/api/projets/").json().keys() == client.get("/api/projects/0/").json().keys()
    assert client.get("/api/projects").status_code == 301
    assert "Nothing here" in client.get("/projets/").text


def route_of(path):
    filled = re.sub(r"\{\w+\}", "1", path)
    return next(route for route in routes() if route.name == resolve(filled).view_name)


@pytest.mark.parametrize("mode", list(GenerationMode))
def test_schemathesis_finds_no_server_error(world, client_of, mode):
    """Paths name real rows, so that generated queries and bodies get past the first look-up."""
    member = world.members["researcher"]
    member.roles = ["physician", "curator", "researcher", "owner"]
    member.save()
    client, faults = client_of(member), []
    client.raise_request_exception = False

    def probe(operation):
        route = route_of(operation.path)
        url = route.url(world.values(route))

        @settings(max_examples=EXAMPLES, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(mode, media_type="application/json" if operation.body else None))
        def send(case):
            body = json.dumps(case.body, default=str) if operation.body else ""
            query = urlencode(case.query or {}, doseq=True, errors="replace")
            with transaction.atomic():
                response = client.generic(case.method, f"{url}?{query}", body, "application/json")
                response.getvalue()
                transaction.set_rollback(True)
            if response.status_code >= 500:
                faults.append((operation.label, query, body, repr(response.exc_info and response.exc_info[1])))
            elif response.status_code >= 400:
                assert response.json().keys() == {"code", "message", "details"}

        with suppress(Unsatisfiable, SkipTest):  # an operation with no input has no wrong input
            send()

    schema = schemathesis.openapi.from_dict(json.loads(json.dumps(SchemaGenerator().get_schema(public=True))))
    # Deletions come last, since a deleted file does not come back with the transaction.
    for operation in sorted(
        (found.ok() for found in schema.get_all_operations()), key=lambda it: it.method == "delete"
    ):
        probe(operation)
    assert not faults, "\n".join(map(str, faults))
