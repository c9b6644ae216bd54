"""What the benchmarks of a running site share. Django is imported late, once the site has a folder."""

import json
import os
import statistics
import time
import uuid
from http.client import HTTPConnection
from itertools import combinations

import numpy as np
import polars as pl

from scoring.similarity import MEASURES
from simweb.commands.manage import start_django


class Client:
    """A signed-in browser, as far as the server can tell."""

    def __init__(self, port, session):
        self._connection, token = HTTPConnection("127.0.0.1", port, timeout=120), uuid.uuid4().hex
        cookies = f"simweb={session}; csrftoken={token}"
        self._headers = {"Cookie": cookies, "X-CSRFToken": token, "Content-Type": "application/json"}

    def timed(self, url, body=None):
        started = time.perf_counter()
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, url, content, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        assert response.status < 300, answer[:300]
        return answer, time.perf_counter() - started

    def rate(self, api):
        """Answer pair after pair, as the screen does, and yield how long each took to save and bring a new one."""
        queue = json.loads(self.timed(f"{api}queue/next/", {"ahead": 10})[0])
        while queue["upcoming"]:
            first, *held = queue["upcoming"]
            body = {"answer": "yes", "key": uuid.uuid4().hex, "seconds": 3, "ahead": 10, "held": held}
            content, seconds = self.timed(f"{api}queue/{first}/answer/", body)
            queue = json.loads(content)
            assert len(queue["pairs"]) == 1
            yield seconds


def open_site(site):
    """Let this process call the product's services on a running site's own data."""
    os.environ["SIMWEB_DATA_DIR"] = str(site.data)
    start_django()
    import simweb.celery  # noqa: F401


def join(project, name, *roles):
    """A new member, and their session."""
    from django.test import Client as Browser

    from annotations.projects.models import User

    member = project.memberships.create(user=User.objects.create_user(name), **{f"is_{role}": True for role in roles})
    browser = Browser()
    browser.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    return member, browser.cookies["simweb"].value


def finished(upload):
    upload.refresh_from_db()
    assert upload.job.is_open or upload.job.is_done, upload.job.error
    return upload.job.is_done


def make_study(researcher, release, size):
    """Real paths between random concepts, and a random value for every measure. Returns it and its API's address."""
    from django.db import transaction

    from annotations.studies import raters
    from annotations.studies.services import pairs, studies

    random, concepts = np.random.default_rng(size), release.terminology().concepts.filter("active")
    chosen = concepts.sample(500, seed=0).sort("code").select("code", "label").rows()
    every = [(a[0], b[0], a[1], b[1]) for a, b in combinations(chosen, 2)]
    scored = pl.DataFrame(every, ["code_a", "code_b", "label_a", "label_b"], orient="row").sample(size, seed=0)
    scored = scored.with_columns(pl.Series(name, random.random(size).round(6)) for name in MEASURES)
    study = studies.start_study(researcher, release, source="list", name=f"{size} pairs", population="anyone")
    with transaction.atomic():
        pairs.write(study, scored)
        pairs.publish(raters.locked(study), scored)
    study.refresh_from_db()
    return study, f"/api/projects/{study.project_id}/studies/{study.pk}/"


def spread(seconds):
    return f"median {statistics.median(seconds) * 1000:.1f} ms, p95 {np.percentile(seconds, 95) * 1000:.1f} ms"


def table():
    print("| Work | Size | Ours | Server's memory |\n|---|---|---|---|")


def row(site, work, size, ours):
    memory = f"{site.processes[0].memory_info().rss / 2**20:.0f} MB" if site else ""
    print(f"| {work} | {size} | {ours} | {memory} |", flush=True)
