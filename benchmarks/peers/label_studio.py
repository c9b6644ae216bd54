"""Label Studio on loopback, given the same work: save an answer to a pair, and get the next pair."""

import os
import socket
import subprocess
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import requests

from benchmarks.measure import timed_each
from tests.sites import environment, eventually

FORM = """<View><Text name="pair" value="$text"/><Choices name="answer" toName="pair">
<Choice value="yes"/><Choice value="maybe"/><Choice value="no"/></Choices></View>"""
# Its debug mode and logging are off, which speeds it up, and it reports to nobody.
SETTINGS = {
    "DEBUG": "false",
    "LOG_LEVEL": "ERROR",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "FEATURE_FLAGS_OFFLINE": "true",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true",
}


@contextmanager
def _running(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    address, token = f"http://127.0.0.1:{port}", uuid.uuid4().hex
    line = [Path(os.environ["SIMWEB_LABEL_STUDIO"]).absolute(), "start", "--no-browser", "--internal-host", "127.0.0.1"]
    line += ["--port", str(port), "--username", "rater@example.org", "--password", token, "--user-token", token]
    variables = environment(**SETTINGS, LABEL_STUDIO_BASE_DATA_DIR=folder)
    folder.mkdir()
    server = psutil.Popen(line, env=variables, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    session = requests.Session()
    session.headers["Authorization"] = f"Token {token}"

    def call(method, path, body=None):
        response = session.request(method, f"{address}/api/{path}", json=body)
        response.raise_for_status()
        return response.json()

    def answers():
        with suppress(requests.ConnectionError):
            return call("GET", "projects/")

    try:
        eventually(answers, seconds=300)
        yield call, server
    finally:
        server.kill()
        server.wait()


def time_ratings(folder, pairs, ratings):
    with _running(folder) as (call, server):
        project = call("POST", "projects/", {"title": "Pairs", "label_config": FORM, "maximum_annotations": 2})["id"]
        call("POST", f"projects/{project}/import", [{"text": f"Concept {n} and another"} for n in range(pairs)])
        result = [{"from_name": "answer", "to_name": "pair", "type": "choices", "value": {"choices": ["yes"]}}]
        task = call("GET", f"projects/{project}/next/")

        def rate():
            nonlocal task
            call("POST", f"tasks/{task['id']}/annotations/", {"result": result})
            task = call("GET", f"projects/{project}/next/")

        return timed_each(lambda _: rate(), range(ratings), server)
