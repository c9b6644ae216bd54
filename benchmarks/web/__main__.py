"""Every feature of the site, over HTTP, through the real server and its workers, at three sizes."""

import argparse
import json
import os
from pathlib import Path

from benchmarks.inputs import SIZES, Inputs, add_sizes_argument, scratch
from benchmarks.measure import BySize
from benchmarks.web import curating, notes, rating, upkeep
from benchmarks.web.live import Live, empty_database
from simweb.commands.manage import start_django
from tests.sites import Site

FILLING = (
    *(notes.discover, notes.work_on_notes),
    *(rating.start_study, rating.rate_in_label_studio, rating.rate_during_imports),
    *(rating.judge, rating.watch_dashboards),
    *(curating.build_profiles, curating.curate, curating.exchange),
)
ENDING = (upkeep.back_up, upkeep.delete, upkeep.restart, curating.upgrade)


def fill(live):
    """A kept site goes on from the last step that it finished."""
    record = live.site.data.with_name("filled.json")
    done, live.known = json.loads(record.read_text()) if record.exists() else (0, live.known)
    for number, step in enumerate(FILLING[done:], done + 1):
        step(live)
        record.write_text(json.dumps([number, live.known]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_sizes_argument(parser)
    parser.add_argument("--routes", default="", metavar="PATTERN", help="of the pages, visit only these")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the filled sites, to visit their pages again")
    asked = parser.parse_args()
    if asked.keep and "DATABASE_URL" in os.environ:
        parser.error("--keep is for the embedded database")

    with scratch() as temporary, BySize() as table:
        os.environ["SIMWEB_DATA_DIR"] = str(temporary)
        start_django()  # only for the URL list
        from benchmarks.web import pages

        for size in table.each(SIZES[name] for name in asked.sizes):
            print(f"- {size}")
            folder = (asked.keep or temporary).resolve() / str(size.concepts)
            folder.mkdir(parents=True, exist_ok=True)
            with empty_database() as variables, Site(folder / "site", **variables) as site:
                live = Live(site, Inputs(size, temporary / "inputs"), table)
                fill(live)
                pages.tour(live, asked.routes)
                if not asked.keep:
                    for step in ENDING:
                        step(live)


if __name__ == "__main__":
    main()
