"""Rating through the real server: one rater at two sizes, twenty during an import, and exports.

The reference for a rating is Label Studio, which took 191 ms when tuned. It is not run here.
"""

# ruff: noqa: E402
import json
import os
import statistics
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import combinations
from pathlib import Path

import django
import numpy as np
import polars as pl
import psutil

# This process fills the site through the product's own services, so it must share the server's data folder.
SCRATCH = tempfile.TemporaryDirectory()
os.environ |= {"SIMWEB_DATA_DIR": f"{SCRATCH.name}/site", "DJANGO_SETTINGS_MODULE": "simweb.settings"}
django.setup()

from django.db import transaction
from django.test import Client as Browser

import simweb.celery  # noqa: F401
from annotations.imports.services import import_paths
from annotations.projects.models import Membership, Project, User
from annotations.studies import frames, raters
from annotations.studies.services import pairs, recording, studies
from benchmarks.synthetic_rf2 import write_release
from scoring.similarity import MEASURES
from tests.sites import Site, eventually

SIZES = (10_000, 100_000)
RATINGS = 300
RATERS, PAUSE = 20, 0.5  # seconds between one rater's answers: ten times a physician's pace
IMPORTED_CONCEPTS = 100_000


class Client:
    """A signed-in browser, as far as the server can tell."""

    def __init__(self, port, session):
        self._connection, token = HTTPConnection("127.0.0.1", port, timeout=120), uuid.uuid4().hex
        cookies = f"simweb={session}; csrftoken={token}"
        self._headers = {"Cookie": cookies, "X-CSRFToken": token, "Content-Type": "application/json"}

    def timed(self, url, body=None):
        started = time.perf_counter()
        self._connection.request("GET" if body is None else "POST", url, body and json.dumps(body), self._headers)
        response = self._connection.getresponse()
        content = response.read()
        assert response.status == 200, content[:300]
        return content, time.perf_counter() - started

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


def join(project, name, **roles):
    member = Membership.objects.create(project=project, user=User.objects.create_user(name), **roles)
    browser = Browser()
    browser.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
    return member, browser.cookies["simweb"].value


def finished(upload):
    upload.refresh_from_db()
    assert upload.job.is_open or upload.job.is_done, upload.job.error
    return upload.job.is_done


def make_study(researcher, release, size):
    """Real paths between random concepts, and a random value for every measure."""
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


def during_import(site, sessions, api, upload):
    def rate(number):
        time.sleep(number * PAUSE / RATERS)
        times = []
        for seconds in Client(site.port, sessions[number]).rate(api):
            times.append(seconds)
            if not running:
                break
            time.sleep(PAUSE)
        return times

    running = True
    with ThreadPoolExecutor(RATERS) as pool:
        results = pool.map(rate, range(RATERS))
        try:
            eventually(lambda: time.sleep(0.5) or finished(upload), seconds=600)
        finally:
            running = False
        return [seconds for times in results for seconds in times]


def measure(site, folder):
    server = psutil.Process(site.workers[0].ppid())

    def row(work, size, ours, peer=""):
        print(f"| {work} | {size} | {ours} | {peer} | {server.memory_info().rss / 2**20:.0f} MB |", flush=True)

    project = Project.objects.create(name="Benchmark")
    researcher, own = join(project, "researcher", is_researcher=True)
    sessions = [join(project, f"rater{number}", is_physician=True)[1] for number in range(RATERS)]
    write_release(folder / "small.zip", 5000)
    upload = import_paths(researcher, "terminology", folder / "small.zip")
    eventually(lambda: finished(upload))

    for size in SIZES:
        study, api = make_study(researcher, upload.result, size)
        answers, before = Client(site.port, sessions[0]).rate(api), sum(server.cpu_times()[:2])
        times = [next(answers) for _ in range(RATINGS)]
        used = (sum(server.cpu_times()[:2]) - before) / RATINGS * 1000
        row("Save a rating and get the next pair", f"{size:,} pairs", f"{spread(times)}, CPU {used:.1f} ms", "191 ms")

    write_release(folder / "large.zip", IMPORTED_CONCEPTS, seed=1)
    times = during_import(site, sessions, api, import_paths(researcher, "terminology", folder / "large.zip"))
    assert study.ratings.count() == RATINGS + len(times)
    row(f"The same, {RATERS} raters during an import", f"{len(times):,} ratings", f"{spread(times)}, no error")

    codes = frames.scored_pairs(study).select("code_a", "code_b")
    given = [codes.with_columns(rater=pl.lit(name), answer=pl.lit("no")) for name in ("First", "Second")]
    recording.record_ratings(researcher, study, pl.concat(given))
    client = Client(site.port, own)
    for table in ("consensus", "pairs", "ratings", "wide", "consensus&format=xlsx"):
        content, seconds = client.timed(f"{api}export/?table={table}")
        row(f"Export {table}", f"{size:,} pairs rated twice, {len(content) / 2**20:.0f} MB", f"{seconds:.2f} s")
    for page in ("detail", "pairs", "disputes", "groups"):
        row(
            f"The {page} page",
            f"{size:,} pairs rated twice",
            spread([client.timed(study.url(page))[1] for _ in range(9)]),
        )


def main():
    print("| Work | Size | Ours | Peer | Server's memory |\n|---|---|---|---|---|")
    with SCRATCH as scratch, Site(Path(scratch) / "site") as site:
        measure(site, Path(scratch))


if __name__ == "__main__":
    main()
