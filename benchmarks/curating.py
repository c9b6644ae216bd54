"""Curating through the real server and workers: approving an item, showing the next, and ranking again.

The releases are the MDS and the ICF if SIMWEB_REFERENCE_DATA names them, and otherwise the samples. A second, synthetic
map has 20,000 items. Nothing is fetched ahead here, as it is on the workbench, so this is the slowest that a curator
could see.
"""

import argparse
import csv
import http.client
import json
import os
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

from annotations.site import samples
from tests.sites import Site, eventually

DECISIONS, RERANKS = 100, 5
SET_UP = """
from pathlib import Path
from annotations.imports.services import import_paths
from annotations.projects import accounts, people
from annotations.projects.models import User
user = User.objects.create_superuser("curator")
member = people.create_project(user, "Benchmark")
for path in {paths!r}:
    import_paths(member, "terminology", Path(path))
print(accounts.create_token(user)[1])
"""


class Client:
    def __init__(self, port: int, token: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def __call__(self, path: str, body: object = None) -> Any:
        method, content = ("GET", None) if body is None else ("POST", json.dumps(body).encode())
        self._connection.request(method, f"/api/projects/1/{path}", content, self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        assert response.status < 300, answer
        return json.loads(answer) if response.getheader("Content-Type") == "application/json" else answer


def write_terms(path: Path, count: int) -> Path:
    """Synthetic terms of three made-up words."""
    chance = random.Random(count)
    syllables = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
    words = ["".join(random.Random(number).choices(syllables, k=3)) for number in range(4000)]
    with path.open("w", newline="") as file:
        rows = ((f"{path.stem[0]}{number:06}", " ".join(chance.sample(words, 3))) for number in range(count))
        csv.writer(file).writerows([("code", "label"), *rows])
    return path


def approve(call: Client, url: str, item: dict[str, Any]) -> None:
    edit = {"item": item["code"], "version": item["version"], "offer": item["offer"], "action": "approve"}
    call(f"{url}steps/", {"edits": [edit | {"targets": [{"code": item["suggestions"][0]["code"]}]}]})


def measure(call: Client, source: int, target: int, **options: Any) -> None:
    url = f"maps/{call('maps/', {'source': source, 'target': target, **options})['id']}/"
    job = eventually(lambda: (job := call(url)["job"])["finished"] and job, seconds=900)
    assert job["state"] == "done", job["error"]
    listed = call(f"{url}items/?page_size=1000")
    ids, size = iter(row["id"] for row in listed["results"]), f"{listed['count']:,} items"

    def report(work: str, seconds: list[float]) -> None:
        median, p95 = np.percentile(seconds, [50, 95]) * 1000
        print(f"| {work} | {size} | {median:,.0f} ms | {p95:,.0f} ms |", flush=True)

    def timed(work: Any) -> float:
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    def is_ranking() -> bool:
        return any(call(f"jobs/?state={state}")["count"] for state in ("queued", "running"))

    def rank_again() -> None:
        approve(call, url, call(f"{url}items/{next(ids)}/"))
        eventually(lambda: not is_ranking())

    timed(rank_again)  # the worker loads the releases
    report("From a decision to new suggestions", [timed(rank_again) for _ in range(RERANKS)])

    item, seconds = call(f"{url}items/{next(ids)}/"), []
    for _, following in zip(range(DECISIONS), ids, strict=False):
        started = time.perf_counter()
        approve(call, url, item)
        item = call(f"{url}items/{following}/")
        seconds.append(time.perf_counter() - started)
    report("Approve and show the next item, while ranking again", seconds)
    eventually(lambda: not is_ranking())

    bulk = {"action": "approve", "revision": call(url)["revision"], "q": "" if listed["count"] < 5000 else "s000"}
    started = time.perf_counter()
    count = call(f"{url}steps/bulk/", bulk)["step"]["item_count"]
    report(f"Approve {count:,} in bulk", [time.perf_counter() - started])
    eventually(lambda: not is_ranking())
    for work, path in (("List 1,000", "items/?page_size=1000"), ("Dashboard", "dashboard/"), ("SSSOM", "export/")):
        report(work, [timed(lambda path=path: call(url + path)) for _ in range(10)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=20_000, help="of the synthetic source")
    parser.add_argument("--targets", type=int, default=30_000, help="of the synthetic target; SNOMED CT has 370,000")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if reference := os.environ.get("SIMWEB_REFERENCE_DATA"):
            paths = [Path(reference, "terminologies", name).resolve() for name in ("mds-2019", "icf.owl")]
        else:
            paths = [samples.write_mds(folder), samples.write_icf(folder)]
        paths += [write_terms(folder / "source.csv", asked.items), write_terms(folder / "target.csv", asked.targets)]
        with Site(folder / "site", SIMWEB_API_REQUESTS_PER_MINUTE=100_000) as site:
            call = Client(site.port, site.python(SET_UP.format(paths=[str(path) for path in paths])))
            eventually(lambda: call("releases/")["count"] == len(paths), seconds=900)
            print("| Work | Size | Median | p95 |\n|---|---|---|---|")
            measure(call, 1, 2)
            measure(call, 3, 4, lexical=True)


if __name__ == "__main__":
    main()
