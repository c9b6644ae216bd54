"""A SNOMED-sized release from zip to searchable, what other writers feel meanwhile, and search as you type.

`python -m benchmarks.terminologies [ZIP]` makes the synthetic release unless it is given one. The peer for search is
SQLite's FTS5 over the same names, asked for the same word beginnings and ranked by BM25. It forgives no typo.
"""

import os
import random
import resource
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from simweb.commands.manage import start_django

CONCEPTS_SOUGHT, NAMES_TYPED = 100, 10
SECONDS_BETWEEN_WRITES = 0.05

Queries = list[tuple[str, str]]  # what is typed, and the code that is meant


def _work(job_id: int) -> tuple[float, float, float]:
    """Run the import in a process of its own, as a worker does: seconds, CPU seconds and peak gigabytes."""
    start_django()
    from annotations.jobs.worker import JobWorker

    started = time.perf_counter()
    JobWorker("benchmark", []).work(job_id)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, time.process_time(), peak / 2**30


def _milliseconds(action: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    action(*arguments)
    return 1000 * (time.perf_counter() - started)


def _writes_during(job: Future[tuple[float, float, float]], write: Callable[[], object]) -> Iterator[float]:
    while not job.done():
        yield _milliseconds(write)
        time.sleep(SECONDS_BETWEEN_WRITES)


def _queries(concepts: pl.DataFrame) -> dict[str, Queries]:
    chance = random.Random(0)

    def misspell(label: str) -> str:
        word = max(label.split(), key=len)
        at = chance.randrange(1, len(word) - 1)
        slips = [word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :]]
        return label.replace(word, chance.choice(slips), 1)

    sought = concepts.filter("active").select("label", "code").sample(CONCEPTS_SOUGHT, seed=0).rows()
    return {
        "each keystroke of a name": [
            (label[:n], code) for label, code in sought[:NAMES_TYPED] for n in range(1, len(label))
        ],
        "words in another order": [(" ".join(reversed(label.split())), code) for label, code in sought],
        "a name with a typo": [(misspell(label), code) for label, code in sought],
        "a code": [(code, code) for _, code in sought],
    }


def _peer(concepts: pl.DataFrame) -> Callable[[str], object]:
    names = concepts.select(pl.concat_list("label", "preferred", "synonyms").alias("name"), "code").explode("name")
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE names USING fts5(name, code UNINDEXED, prefix='1 2 3')")
    database.executemany("INSERT INTO names VALUES (?, ?)", names.iter_rows())

    def search(text: str) -> object:
        words = " ".join(f'"{word}"*' for word in text.replace('"', " ").split())
        return database.execute("SELECT * FROM names(?) ORDER BY rank LIMIT 20", [words]).fetchall()

    return search


def _measure(archive: Path) -> Iterator[list[str]]:
    start_django()
    from django.core.management import call_command

    import simweb.celery  # noqa: F401
    from annotations.imports.services import import_paths
    from annotations.projects import audit
    from annotations.projects.models import Membership, Project, User
    from annotations.terminologies.models import Release
    from annotations.terminologies.search import search

    call_command("migrate", verbosity=0)
    project, user = Project.objects.create(name="Benchmark"), User.objects.create_user("benchmark")
    member = Membership.objects.create(project=project, user=user, is_researcher=True)
    started = time.perf_counter()
    upload = import_paths(member, "terminology", archive, in_place=True)
    queueing = time.perf_counter() - started
    assert upload.job_id
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        job = pool.submit(_work, upload.job_id)
        writes = list(_writes_during(job, lambda: audit.record(member, "wrote during an import")))
    seconds, cpu, peak = job.result()
    release = Release.objects.published().get()
    size = f"{release.concept_count:,} concepts"
    yield ["Zip to searchable", size, f"{queueing + seconds:.0f} s ({cpu:.0f} s of CPU)", "", f"{peak:.1f} GB"]
    yield ["Another writer meanwhile, p99", f"{len(writes):,} writes", f"{np.percentile(writes, 99):.0f} ms", "", ""]

    concepts = release.terminology().concepts
    peer = _peer(concepts)
    for title, queries in _queries(concepts).items():
        ours = np.percentile([_milliseconds(search, release, text) for text, _ in queries], 95)
        figures = [f"{ours:.0f} ms", ""]
        if "keystroke" in title:
            theirs = np.percentile([_milliseconds(peer, text) for text, _ in queries], 95)
            figures[1] = f"{theirs:.0f} ms (SQLite FTS5)"
        else:
            found = np.mean([code in [hit.concept.code for hit in search(release, text, 5)] for text, code in queries])
            figures[0] += f"; {found:.0%} in the first five"
        yield [f"Search p95: {title}", f"{len(queries)} searches", *figures, ""]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"SIMWEB_DATA_DIR": f"{folder}/site", "SIMWEB_CACHE_DIR": f"{folder}/derived"}
        for name in ("DATABASE_URL", "CELERY_BROKER_URL"):  # never a real site's
            os.environ.pop(name, None)
        archive = Path(sys.argv[1] if sys.argv[1:] else f"{folder}/release.zip")
        if not sys.argv[1:]:
            subprocess.run([sys.executable, "-m", "benchmarks.synthetic_rf2", archive], check=True)
        print("| Work | Size | Ours | Peer | Peak memory |\n|---|---|---|---|---|")
        for cells in _measure(archive):
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
