"""Starting up, and the dashboard of a study with 100,000 ratings, through the real server."""

import re
import statistics
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.live import Client, finished, join, make_study, open_site, row, spread, table
from benchmarks.synthetic_rf2 import write_release
from tests.sites import Site, command, eventually

PAIRS, DASHBOARDS, POLL_SECONDS = 50_000, 10, 0.6


def timed(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def restarts(site):
    for _ in range(3):
        site.stop()
        yield timed(site.start)


def watch(client, study, closing):
    """Poll as an open dashboard does, and return when each update came."""
    version, updates = "", []
    while not closing.wait(POLL_SECONDS):
        if content := client.timed(f"{study.url('changes')}?version={version}")[0]:
            version = re.search(r"version=([^&]+)", content.decode())[1]
            updates.append((time.perf_counter(), int(version.partition(".")[0])))
    return updates


def dashboard(site, folder):
    from annotations.imports.services import import_paths
    from annotations.projects.models import Project
    from annotations.studies import frames
    from annotations.studies.services import recording, studies

    project = Project.objects.create(name="Benchmark")
    (researcher, own), (_, session) = join(project, "researcher", "researcher"), join(project, "rater", "physician")
    write_release(folder / "release.zip", 5000)
    upload = import_paths(researcher, "terminology", folder / "release.zip")
    eventually(lambda: finished(upload))
    study, api = make_study(researcher, upload.result, PAIRS)
    studies.change_study(researcher, study, overlap=PAIRS)
    pairs, random = frames.scored_pairs(study), np.random.default_rng(0)
    for name in ("First", "Second"):
        answers = np.array(["no", "maybe", "yes"])[
            np.digitize(pairs["score"] + random.normal(0, 0.2, PAIRS), [0.7, 0.9])
        ]
        given = pairs.select("code_a", "code_b", rater=pl.lit(name), answer=pl.Series(answers))
        recording.record_ratings(researcher, study, given)

    size, page, answers = f"{2 * PAIRS:,} ratings", Client(site.port, own), Client(site.port, session).rate(api)
    row(site, "Dashboard, first view after a start", size, f"{page.timed(study.url('dashboard'))[1]:.2f} s")
    eventually(lambda: study.fits.exists(), seconds=300)
    row(site, "Dashboard, unchanged", size, spread([page.timed(study.url("dashboard"))[1] for _ in range(20)]))
    row(
        site,
        "Dashboard, after a rating",
        size,
        spread([next(answers) and page.timed(study.url("dashboard"))[1] for _ in range(10)]),
    )
    row(site, "Home page", size, spread([page.timed("/")[1] for _ in range(20)]))

    closing, saves, saved_at = threading.Event(), [], {}
    with ThreadPoolExecutor(DASHBOARDS) as pool:
        watchers = [pool.submit(watch, Client(site.port, own), study, closing) for _ in range(DASHBOARDS)]
        for _ in range(60):
            time.sleep(0.3)
            saves.append(next(answers))
            study.refresh_from_db()
            saved_at[study.revision] = time.perf_counter()
        time.sleep(4)
        closing.set()
    updates = watchers[0].result()
    delays = [min(at for at, shown in updates if shown >= revision) - saved for revision, saved in saved_at.items()]
    row(site, f"Save a rating, with {DASHBOARDS} dashboards open", size, spread(saves))
    row(site, "From a rating to those dashboards", size, spread(delays))


def main():
    table()
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch) / "site") as site:
        row(
            None,
            "`simweb --help`",
            "",
            f"{statistics.median(timed(lambda: command('--help')) for _ in range(5)):.2f} s",
        )
        row(site, "`simweb serve`, restarted", "", f"{statistics.median(restarts(site)):.1f} s")
        open_site(site)
        dashboard(site, Path(scratch))


if __name__ == "__main__":
    main()
