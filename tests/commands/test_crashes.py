"""Twenty raters during an import, while the server and its workers are killed."""

import json
import random
import signal
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
import requests

from benchmarks.synthetic_rf2 import write_release
from tests.sites import Site, command, eventually

RATERS, PAIRS, PER_PAIR = 20, 300, 2
SET_UP = """
import json, time
from pathlib import Path
import simweb.celery
from annotations.imports.services import import_paths
from annotations.projects.accounts import create_token
from annotations.studies.services.studies import start_study

project = Project.objects.create(name="Crashes")
def join(name, **roles):
    return Membership.objects.create(project=project, user=User.objects.create_user(name), **roles)
def finish():
    while Job.objects.filter(state__in=Job.OPEN_STATES).exists():
        time.sleep(0.1)

researcher = join("researcher", is_researcher=True)
import_paths(researcher, "terminology", Path({terminology!r}))
import_paths(researcher, "notes", Path({notes!r}))
finish()
options = {{"top": {pairs}, "lexical": True, "min_mentions": 2}}
study = start_study(researcher, Release.objects.get(), Corpus.objects.get(), options, name="Study", population="anyone")
finish()
tokens = [create_token(join(f"rater{{number}}", is_physician=True).user)[1] for number in range({raters})]
import_paths(researcher, "terminology", Path({large!r}), title="Large")
print(json.dumps([f"/api/projects/{{project.pk}}/studies/{{study.pk}}/queue/", tokens]))
"""
OUTCOME = """
import json
print(json.dumps({
    "ratings": [[str(key), pair] for key, pair in Rating.objects.values_list("key", "pair")],
    "jobs": list(Job.objects.values_list("state", flat=True)),
    "large": [
        [release.published is not None, release.concept_count + release.retired_count, release.concepts.count()]
        for release in Release.objects.filter(title="Large")
    ],
}))
"""


def rate_all(queue, token, calm):
    """Rate as the screen does, sending each answer again until it is acknowledged. Returns their keys."""
    session, acknowledged, deadline = requests.Session(), [], time.monotonic() + 240
    session.headers["Authorization"] = f"Bearer {token}"

    def post(path, **body):
        while time.monotonic() < deadline:
            with suppress(requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                response = session.post(queue + path, json=body, timeout=60)
                assert response.status_code == 200, response.text
                return response.json()["upcoming"]
            time.sleep(0.2)
        raise TimeoutError

    upcoming = post("next/")
    while upcoming:
        key = str(uuid.uuid4())
        upcoming = post(f"{upcoming[0]}/answer/", answer="yes", key=key)
        acknowledged.append(key)
        calm.wait(0.3)
    return acknowledged


@pytest.fixture(params=["sqlite", "postgres"])
def variables(request):
    if request.param == "sqlite":
        return {}
    return {
        "DATABASE_URL": request.getfixturevalue("postgres"),
        "CELERY_BROKER_URL": request.getfixturevalue("redis").url,
    }


def test_nothing_acknowledged_is_lost_or_doubled(variables, sample_files, sample_notes, tmp_path):
    write_release(tmp_path / "large.zip", 30_000)
    files = {"terminology": sample_files["terminology"], "notes": sample_notes, "large": tmp_path / "large.zip"}
    chance, calm = random.Random(1), threading.Event()
    with Site(tmp_path / "site", **variables) as site, ThreadPoolExecutor(RATERS) as pool:
        script = SET_UP.format(**{name: str(path) for name, path in files.items()}, pairs=PAIRS, raters=RATERS)
        queue, tokens = json.loads(site.python(script))
        raters = [pool.submit(rate_all, site.address + queue, token, calm) for token in tokens]
        for victim in ("long", "server", "short", "server"):
            time.sleep(chance.uniform(0.5, 3))
            if victim == "server":
                site.stop(signal.SIGKILL)
                site.start()
            else:
                with suppress(psutil.Error, AttributeError):
                    site.worker(victim).kill()
        calm.set()
        acknowledged = [key for rater in raters for key in rater.result()]

        def settled():
            outcome = json.loads(site.python(OUTCOME))
            return set(outcome["jobs"]) <= {"done", "failed"} and outcome

        outcome = eventually(settled, seconds=180)

    assert sorted(key for key, _ in outcome["ratings"]) == sorted(acknowledged)
    assert Counter(Counter(pair for _, pair in outcome["ratings"]).values()) == {PER_PAIR: PAIRS}
    assert len(outcome["large"]) == ("failed" not in outcome["jobs"])
    assert all(published and expected == stored for published, expected, stored in outcome["large"])
    checked = command("check-data", "--data", site.data, **variables)
    assert checked.returncode == 0, checked.stdout
