import uuid

import pytest


class Bench:
    """A member's calls to one map's API, as the workbench makes them."""

    def __init__(self, client, map):
        self.client, self.map = client, map
        self.url = f"/api/projects/{map.project_id}/maps/{map.pk}/"

    def get(self, path="", **query):
        response = self.client.get(self.url + path, query)
        assert response.status_code == 200, response.content
        return response.getvalue().decode() if response.streaming else response.json()

    def post(self, path, **body):
        return self.client.post(self.url + path, body)

    def item(self, code):
        return self.get(f"items/{self.map.items.get(code=code).pk}/")

    def codes(self, **query):
        return [row["code"] for row in self.get("items/", **query)["results"]]

    def send(self, code, action, *targets, key=None, **edit):
        named = [{"code": target} if isinstance(target, str) else target for target in targets]
        edit = {"item": code, "action": action, "targets": named, "version": self.item(code)["version"]} | edit
        return self.post("steps/", key=key or str(uuid.uuid4()), edits=[edit])

    def do(self, *arguments, **edit):
        response = self.send(*arguments, **edit)
        assert response.status_code == 200, response.content
        return response.json()["step"]

    def undo(self, step):
        return self.post(f"steps/{step['id']}/undo/")

    def bulk(self, action, **body):
        return self.post("steps/bulk/", **{"action": action, "revision": self.get()["revision"], **body})

    def targets(self, code):
        return [link.get("target_code") for link in self.item(code)["links"]]

    def exported(self, path="export/", **query):
        """The rows of the SSSOM file, without their header."""
        return [line for line in self.get(path, **query).splitlines() if not line.startswith("#")][1:]


@pytest.fixture
def bench_of(client_of):
    return lambda member, map: Bench(client_of(member), map)


@pytest.fixture
def bench(bench_of, curator, icf_map):
    return bench_of(curator, icf_map)


@pytest.fixture
def colleague(join):
    return join("colleague", "curator")
