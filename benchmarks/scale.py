"""The similarity paper's scale, from files to scored candidates, through the real server's workers.

`python -m benchmarks.scale [NOTES]` uses a synthetic SNOMED-sized release, and synthetic notes that mention enough of
its findings to make about 14 million pairs. It takes several minutes.
"""

import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil

from annotations.site import samples
from benchmarks.live import join, open_site
from benchmarks.synthetic_rf2 import write_release
from tests.sites import Site

NOTES, NOTE_LENGTH, FINDINGS = 170_000, 3000, 5300


def memory(site):
    total = 0
    for process in site.processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total


def wait(site, work, size, job):
    started, peak = time.perf_counter(), 0
    while job.is_open:
        time.sleep(0.5)
        peak = max(peak, memory(site))
        job.refresh_from_db()
    assert job.is_done, job.error
    seconds = time.perf_counter() - started
    print(f"| {work} | {size()} | {seconds:.0f} s | {peak / 2**30:.1f} GB |", flush=True)
    return seconds


def measure(site, folder, count):
    from annotations.imports.services import import_paths
    from annotations.projects.models import Project
    from annotations.studies.services.studies import start_study

    researcher, _ = join(Project.objects.create(name="Benchmark"), "researcher", "researcher")

    def load(kind, path, size):
        upload = import_paths(researcher, kind, path)
        seconds = wait(site, f"Import the {kind}", lambda: size, upload.job)
        upload.refresh_from_db()
        return upload.result, seconds

    write_release(folder / "release.zip")
    release, total = load("terminology", folder / "release.zip", "370,000 concepts")
    findings = release.terminology().concepts.filter("active", pl.col("group") == "DISO")
    terms = findings["label"].sample(FINDINGS, seed=0).to_list()
    samples.write_notes(folder / "notes.csv", count, length=NOTE_LENGTH, extra_terms=terms)
    corpus, seconds = load(
        "notes", folder / "notes.csv", f"{count:,} notes, {(folder / 'notes.csv').stat().st_size / 1e6:.0f} MB"
    )

    study = start_study(researcher, release, corpus, name="Scale", population="anyone")

    def found():
        study.refresh_from_db()
        return f"{study.mention_run.mention_count:,} mentions, {study.compared:,} pairs"

    total += seconds + wait(site, "Find mentions and score pairs", found, study.job)
    print(f"| All of it | | {total:.0f} s | |")


def main():
    print("| Work | Size | Ours | Peak memory of server and workers |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch) / "site") as site:
        open_site(site)
        measure(site, Path(scratch), int(sys.argv[1]) if sys.argv[1:] else NOTES)


if __name__ == "__main__":
    main()
