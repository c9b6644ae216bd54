"""A real site with one project, which the benchmarks reach as its users do: over HTTP."""

import json
import os
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import chain

import psycopg

from benchmarks.measure import Timing

RATERS = [f"rater{number}" for number in range(20)]
PEOPLE = {role: role for role in ("owner", "researcher", "curator", "physician")} | dict.fromkeys(RATERS, "physician")

# Nobody can sign in to a new site, so its people are made from within.
_SIGN_IN = f"""
import json
from django.test import Client
from annotations.projects.models import Project, User

project, sessions = Project.objects.get_or_create(name="Benchmark")[0], {{}}
for name, role in {PEOPLE}.items():
    user, browser = User.objects.get_or_create(username=name, is_superuser=role == "owner")[0], Client()
    project.memberships.get_or_create(user=user, **{{"is_" + role: True}})
    browser.force_login(user, "django.contrib.auth.backends.ModelBackend")
    sessions[name] = browser.cookies["simweb"].value
print(json.dumps([project.pk, sessions]))
"""


@contextmanager
def empty_database():
    """A site's settings. With DATABASE_URL, they name a new database on that server, which is dropped afterwards."""
    if not (server := os.environ.get("DATABASE_URL")):
        yield {}
        return
    name = f"simweb_bench_{uuid.uuid4().hex}"
    with psycopg.connect(server, dbname="postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield {"DATABASE_URL": f"{server.rpartition('/')[0]}/{name}"}
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@dataclass(frozen=True)
class Response:
    status: int
    is_download: bool
    text: str  # a download is read to its end, but not kept


class Client:
    """A signed-in browser, as far as the server can tell."""

    def __init__(self, site, session, api):
        self._site, self._api, token = site, api, uuid.uuid4().hex
        self._headers = {"Cookie": f"simweb={session}; csrftoken={token}", "X-CSRFToken": token}

    def send(self, method, url, body=None, headers=()):
        """A `url` with no slash in front is within the project's API."""
        with closing(HTTPConnection("127.0.0.1", self._site.port, timeout=600)) as connection:
            path = url if url.startswith("/") else self._api + url
            connection.request(method, path, body, self._headers | dict(headers))
            response = connection.getresponse()
            is_download = "attachment" in response.getheader("Content-Disposition", "")
            while is_download and response.read(2**20):
                pass
            return Response(response.status, is_download, response.read().decode())

    def _checked(self, method, url, body, headers):
        response = self.send(method, url, body, headers)
        assert response.status < 300, f"{method} {url}: {response.status} {response.text[:300]}"
        return json.loads(response.text or "null")

    def call(self, method, url, /, **body):
        return self._checked(method, url, json.dumps(body).encode(), {"Content-Type": "application/json"})

    def get(self, url):
        return self._checked("GET", url, None, {})

    def post(self, url, /, **body):
        return self.call("POST", url, **body)

    def first(self, url):
        return self.get(url)["results"][0]

    def upload(self, path, **fields):
        """Send a file as a browser does, without holding it in memory."""
        boundary = uuid.uuid4().hex
        part = f"--{boundary}\r\nContent-Disposition: form-data; name="
        head = "".join(f'{part}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items())
        head = f'{head}{part}"files"; filename="{path.name}"\r\n\r\n'.encode()
        tail = f"\r\n--{boundary}--\r\n".encode()
        headers = {
            "Content-Type": f"multipart/form-data; boundary={boundary}",
            "Content-Length": len(head) + path.stat().st_size + len(tail),
        }
        with path.open("rb") as file:
            return self._checked(
                "POST", "imports/", chain([head], iter(lambda: file.read(2**20), b""), [tail]), headers
            )


class Live:
    """The site, its people, its input files, and in `known` the ids and codes of what has been made in it."""

    def __init__(self, site, inputs, table):
        self.site, self.inputs, self.table = site, inputs, table
        project_id, sessions = json.loads(site.python(_SIGN_IN))
        self.people = {name: Client(site, key, f"/api/projects/{project_id}/") for name, key in sessions.items()}
        self.owner, self.researcher, self.curator, self.physician, *self.raters = self.people.values()
        self.known, self.server = {"project_id": project_id}, site.processes[0]

    def is_idle(self):
        jobs = self.researcher.get("jobs/?page_size=10")["results"]
        assert not (errors := [job["error"] for job in jobs if job["state"] == "failed"]), errors
        return all(job["finished"] for job in jobs)

    def settle(self):
        """Wait for every job. Asking costs the server time too, so a long job is asked about less often."""
        started = time.monotonic()
        while not self.is_idle():
            time.sleep(min(0.05 + (time.monotonic() - started) / 50, 0.5))

    @contextmanager
    def job(self, feature, work, target=None):
        """Time the requests in the block until the jobs that they start have ended. The workers' memory counts too."""
        self.settle()
        timing = Timing()
        with timing.run(*self.site.processes):
            yield timing
            self.settle()
        self.table.add(feature, work, timing, target)

    def requests(self, feature, work, send, each=range(20), target=None):
        """Time `send` with `each` value in turn. Returns its last result."""
        timing = Timing()
        for value in each:
            with timing.run(self.server):
                result = send(value)
        self.table.add(feature, work, timing, target)
        return result

    def start_import(self, kind, path, **target):
        person = self.curator if kind == "map" else self.researcher
        upload = person.upload(path, kind=kind, **target)
        person.post(f"imports/{upload['id']}/preview/")
        person.post(f"imports/{upload['id']}/start/", again=True)
        return lambda: person.get(f"imports/{upload['id']}/")["result_id"]

    def load(self, kind, path, work=None, **target):
        """Upload, preview and import a file, and return the result's id. It is timed if the `work` is named."""
        if work:
            with self.job("Imports, from upload to report", work):
                result = self.start_import(kind, path, **target)
        else:
            result = self.start_import(kind, path, **target)
            self.settle()
        return result()
