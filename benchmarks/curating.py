"""Curating through the real server and workers: approving an item, showing the next, and ranking again.

The first map is from the MDS to the ICF, as samples unless SIMWEB_REFERENCE_DATA names the real files. The second is
synthetic and large. Nothing is fetched ahead here, as it is on the workbench, so a curator never waits longer.
"""

import argparse
import csv
import json
import os
import random
import tempfile
import time
from functools import partial
from itertools import islice
from pathlib import Path

from annotations.site import samples
from benchmarks.live import Client, finished, join, open_site, row, spread, table
from tests.sites import Site, eventually

DECISIONS, RERANKS = 100, 4


def write_terms(path, count):
    """Synthetic terms of three made-up words."""
    chance = random.Random(count)
    syllables = [consonant + vowel for consonant in "bdgklmnprstv" for vowel in "aeiou"]
    words = ["".join(random.Random(number).choices(syllables, k=3)) for number in range(4000)]
    rows = ((f"{path.stem[0]}{number:06}", " ".join(chance.sample(words, 3))) for number in range(count))
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([("code", "label"), *rows])
    return path


def measure(client, map, report):
    api = f"/api/projects/{map.project_id}/maps/{map.pk}/"
    waiting = iter(map.items.values_list("pk", flat=True))

    def is_idle():
        return not map.project.jobs.filter(finished=None).exists()

    def show(item_id):
        content, seconds = client.timed(f"{api}items/{item_id}/")
        return json.loads(content), seconds

    def approve(item):
        edit = {"item": item["code"], "version": item["version"], "offer": item["offer"], "action": "approve"}
        return client.timed(f"{api}steps/", {"edits": [edit | {"targets": item["suggestions"][:1]}]})[1]

    def rank_again():
        item, started = show(next(waiting))[0], time.perf_counter()
        approve(item)
        eventually(is_idle)
        return time.perf_counter() - started

    rank_again()  # the worker loads the releases
    report("From a decision to new suggestions", spread([rank_again() for _ in range(RERANKS)]))

    item, seconds = show(next(waiting))[0], []
    for following in islice(waiting, DECISIONS):
        saving = approve(item)
        item, showing = show(following)
        seconds.append(saving + showing)
    report("Approve and show the next item, while ranking again", spread(seconds))
    eventually(is_idle)

    pages = {
        "List 1,000 items": f"{api}items/?page_size=1000",
        "Map dashboard": map.url("dashboard"),
        "Export SSSOM": f"{api}export/",
    }
    for work, url in pages.items():
        report(work, spread([client.timed(url)[1] for _ in range(10)]))


def measure_maps(site, sources_and_targets):
    from annotations.imports.services import import_paths
    from annotations.mappings.maps import create_map
    from annotations.projects.models import Project

    curator, session = join(Project.objects.create(name="Curating"), "curator", "curator", "researcher")
    for paths, options in sources_and_targets:
        uploads = [import_paths(curator, "terminology", path) for path in paths]
        eventually(lambda uploads=uploads: all(finished(upload) for upload in uploads), seconds=900)
        started = time.perf_counter()
        map = create_map(curator, *(upload.result for upload in uploads), **options)
        eventually(partial(finished, map), seconds=1800)
        size = f"{map.items.count():,} items, {map.target.concept_count:,} targets"
        row(site, "First suggestions", size, f"{time.perf_counter() - started:.1f} s")
        measure(Client(site.port, session), map, lambda work, ours, size=size: row(site, work, size, ours))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=20_000, help="of the synthetic source")
    parser.add_argument("--targets", type=int, default=30_000, help="of the synthetic target; SNOMED CT has 370,000")
    asked = parser.parse_args()
    table()
    with tempfile.TemporaryDirectory() as scratch, Site(Path(scratch) / "site") as site:
        folder = Path(scratch)
        if reference := os.environ.get("SIMWEB_REFERENCE_DATA"):
            usual = [Path(reference, "terminologies", name) for name in ("mds-2019", "icf.owl")]
        else:
            usual = [samples.write_mds(folder), samples.write_icf(folder)]
        large = [write_terms(folder / "source.csv", asked.items), write_terms(folder / "target.csv", asked.targets)]
        open_site(site)
        measure_maps(site, [(usual, {}), (large, {"lexical": True})])


if __name__ == "__main__":
    main()
