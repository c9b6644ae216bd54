"""A study: its pairs, rating them alone and in a crowd, watching that, ruling, grouping and closing."""

import os
import re
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.inputs import SIZES
from benchmarks.measure import Timing
from benchmarks.peers import label_studio

FEATURE = "Studies"
RATING_SECONDS = 0.1
PAUSE = 1.0  # seconds between one rater's answers: several times a physician's pace
DASHBOARDS, WATCHED_RATINGS = 10, 15
POLL_SECONDS, MOST_POLLS = 0.6, 200


class Rater:
    """Answers pair after pair, as the rating screen does."""

    def __init__(self, client, study_id):
        self._client, self._url = client, f"studies/{study_id}/queue/"
        self._upcoming = client.post(f"{self._url}next/", ahead=10)["upcoming"]

    def rate(self, _=None):
        first, *held = self._upcoming
        given = {"answer": "no", "key": uuid.uuid4().hex, "seconds": 3, "ahead": 10, "held": held}
        self._upcoming = self._client.post(f"{self._url}{first}/answer/", **given)["upcoming"]
        return first


def start_study(live):
    inputs, known = live.inputs, live.known
    sources = {"release": known["release_id"], "corpus": known["corpus_id"], "source": "list"}
    study = known["study_id"] = live.researcher.post("studies/", name="Listed", population="anyone", **sources)["id"]
    live.load("pairs", inputs.pairs, "Pairs, scored with the notes", target=study)
    rate = Rater(live.physician, study).rate
    known["assignment_id"] = live.requests(FEATURE, "Save a rating and get the next pair", rate, range(200))


def rate_in_label_studio(live):
    """The peer, at the usual size alone."""
    if live.inputs.size == SIZES["usual"] and "SIMWEB_LABEL_STUDIO" in os.environ:
        timing = label_studio.time_ratings(live.site.data.with_name("label-studio"), live.inputs.size.pairs, 50)
        live.table.add(FEATURE, "Label Studio, with debugging off, does the same in", timing)


@contextmanager
def _crowd(live, during):
    """Twenty people go on rating the study until the block ends."""
    saves, ended = Timing(by_cpu=False), threading.Event()
    raters = [Rater(client, live.known["study_id"]) for client in live.raters]

    def keep_rating(number):
        ended.wait(number * PAUSE / len(raters))
        while True:
            with saves.run(live.server):
                raters[number].rate()
            if ended.wait(PAUSE):
                return

    with ThreadPoolExecutor(len(raters)) as pool:
        crowd = pool.map(keep_rating, range(len(raters)))
        try:
            yield
        finally:
            ended.set()
        list(crowd)  # raises any rater's error
    live.table.add(FEATURE, f"Save a rating, with {len(raters)} raters during {during}", saves, RATING_SECONDS)


def rate_during_imports(live):
    inputs, known = live.inputs, live.known
    with _crowd(live, "the import of a release"):
        known["spare_release_id"] = live.load("terminology", inputs.release)
    with _crowd(live, "an import of ratings into their study"):
        live.load("ratings", inputs.ratings, "Ratings", target=known["study_id"])
    live.load("ratings", inputs.some_ratings, target=known["other_id"])


def judge(live):
    known, study = live.known, f"studies/{live.known['study_id']}/"
    disputes = live.curator.get(f"{study}disputes/?page_size=10")["results"]
    known["pair_id"] = disputes[0]["id"]

    def rule(pair):
        live.curator.call("PUT", f"{study}disputes/{pair['id']}/", answer="yes")

    def save(group):
        live.researcher.post(f"{study}groups/", name=group["name"], codes=group["codes"])

    live.requests(FEATURE, "Rule on a disagreement", rule, disputes)
    groups = live.researcher.get(f"{study}groups/?page_size=3")["results"]
    known["grouped_code"] = groups[0]["codes"][0]
    live.requests(FEATURE, "Save a group", save, groups)
    set_state(live, "closed", "Close it, which freezes an analysis")
    set_state(live, "open", "Open it again")
    with live.job(FEATURE, "Offer every pair to every rater"):
        live.researcher.call("PATCH", study, overlap=live.inputs.size.pairs)


def set_state(live, state, work):
    with live.job(FEATURE, work):
        live.researcher.post(f"studies/{live.known['study_id']}/state/", state=state)


def watch_dashboards(live):
    """How soon open dashboards show a rating. A dashboard's version starts with the study's revision."""
    changes = "/projects/{project_id}/studies/{study_id}/dashboard/changes/?version=".format(**live.known)
    rater, saves, saved_at = Rater(live.physician, live.known["study_id"]), Timing(by_cpu=False), []

    def poll(version):
        text = live.researcher.send("GET", changes + version).text
        return re.search(r"version=([^&\"]+)", text)[1] if text else version

    def revision(version):
        return int(version.partition(".")[0])

    def watch(opened):
        """When each of the new ratings first showed."""
        version, shown_at = opened, []
        for _ in range(MOST_POLLS):
            time.sleep(POLL_SECONDS)
            version = poll(version)
            shown_at += [time.perf_counter()] * (revision(version) - revision(opened) - len(shown_at))
            if len(shown_at) >= WATCHED_RATINGS:
                break
        return shown_at

    live.settle()
    with ThreadPoolExecutor(DASHBOARDS) as pool:
        watchers = pool.map(watch, [poll("")] * DASHBOARDS)
        for _ in range(WATCHED_RATINGS):
            with saves.run(live.server):
                rater.rate()
            saved_at.append(time.perf_counter())
            time.sleep(0.3)
    delays = [shown - saved for shown_at in watchers for shown, saved in zip(shown_at, saved_at, strict=True)]
    live.table.add(FEATURE, f"Save a rating, with {DASHBOARDS} dashboards open", saves, RATING_SECONDS)
    live.table.add(FEATURE, "From that rating to the dashboards", Timing(delays, saves.peak))
