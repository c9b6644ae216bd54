"""Rating through the real server: one rater at two sizes, twenty during an import, then exports and pages.

The peer is Label Studio, whose program SIMWEB_LABEL_STUDIO names.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import polars as pl

from benchmarks.live import Client, finished, join, make_study, open_site, row, spread, table
from benchmarks.peers import label_studio
from benchmarks.synthetic_rf2 import write_release
from tests.sites import Site, eventually

SIZES = (10_000, 100_000)
RATINGS = 300
RATERS, PAUSE = 20, 1.0  # seconds between one rater's answers: several times a physician's pace
IMPORTED_CONCEPTS = 100_000


def during_import(site, sessions, api, upload):
    """How long each rating took, from every rater, until the import ended."""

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
            eventually(lambda: finished(upload), seconds=600)
        finally:
            running = False
        return [seconds for times in results for seconds in times]


def measure(site, folder):
    open_site(site)
    from annotations.imports.services import import_paths
    from annotations.projects.models import Project
    from annotations.studies import frames
    from annotations.studies.services.recording import record_ratings

    project = Project.objects.create(name="Benchmark")
    researcher, own = join(project, "researcher", "researcher")
    sessions = [join(project, f"rater{number}", "physician")[1] for number in range(RATERS)]
    write_release(folder / "small.zip", 5000)
    upload = import_paths(researcher, "terminology", folder / "small.zip")
    eventually(lambda: finished(upload))

    for size in SIZES:
        study, api = make_study(researcher, upload.result, size)
        answers = Client(site.port, sessions[0]).rate(api)
        times = [next(answers) for _ in range(RATINGS)]
        row(site, "Save a rating and get the next pair", f"{size:,} pairs", spread(times))

    write_release(folder / "large.zip", IMPORTED_CONCEPTS, seed=1)
    times = during_import(site, sessions, api, import_paths(researcher, "terminology", folder / "large.zip"))
    assert study.ratings.count() == RATINGS + len(times)
    row(site, f"The same, {RATERS} raters during an import", f"{len(times):,} ratings", f"{spread(times)}, no error")

    codes = frames.scored_pairs(study).select("code_a", "code_b")
    answer = pl.when(pl.int_range(pl.len()) % 20 == 0).then(pl.lit("yes")).otherwise(pl.lit("no"))
    given = [codes.with_columns(rater=pl.lit(name), answer=answer) for name in ("First", "Second")]
    record_ratings(researcher, study, pl.concat(given))
    client, rated = Client(site.port, own), f"{size:,} pairs rated twice"
    for name in ("consensus", "pairs", "ratings", "wide", "consensus&format=xlsx"):
        content, seconds = client.timed(f"{api}export/?table={name}")
        row(site, f"Export {name}", f"{rated}, {len(content) / 2**20:.0f} MB", f"{seconds:.2f} s")
    for page in ("detail", "pairs", "disputes", "groups"):
        row(site, f"The {page} page", rated, spread([client.timed(study.url(page))[1] for _ in range(21)][1:]))


def main():
    table()
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch) / "site") as site:
        measure(site, Path(scratch))
        site.stop()
        times = label_studio.time_ratings(Path(scratch) / "peer", SIZES[0], 50)
        row(None, "Label Studio: save an answer and get the next task", f"{SIZES[0]:,} tasks", spread(times))


if __name__ == "__main__":
    main()
