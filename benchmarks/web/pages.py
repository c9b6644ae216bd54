"""Every page, GET endpoint and download, from the URL list."""

import re
from itertools import cycle, islice

from benchmarks.inputs import RATERS
from benchmarks.measure import Timing, duration
from benchmarks.web.curating import Curator
from benchmarks.web.rating import Rater
from benchmarks.web.visits import visits

PAGE_SECONDS, DOWNLOAD_SECONDS = 0.15, 3
FIRST_VISIT_SECONDS = 1  # it may have to load a release or a dictionary
RUNS, RUNS_AFTER_A_CHANGE = 5, 2
FEATURES = {
    "terminologies": "terminologies:|api:(release|concept)",
    "notes": "corpora:|api:(corpus|note|mention|correction|cooccurrence)",
    "studies": "studies:|api:(study|measures|figure|analysis)",
    "maps": "mappings:|api:(map|assessment|word)",
    "projects, people, imports and jobs": "",
}
# Where a parameter's value is known by another name than its own, by a pattern of route names.
RENAMED = {
    "corpora:(accuracy|corrections-used)": {"run_id": "labelled_run_id"},
    "api:mention-run-(accuracy|errors|corrections)": {"pk": "labelled_run_id"},
    "api:mention-run-": {"pk": "run_id"},
    "api:corpus-": {"pk": "corpus_id"},
    "api:(job|import)-": {"pk": "number"},
    "api:study-queue-": {"pk": "assignment_id"},
    "api:study-pair-": {"pk": "pair_id"},
    "mappings:scale|api:map-scale": {"map_id": "icf_map_id"},
}
FIRST_OF_ITS_KIND = ("number", "job_id", "import_id", "user_id", "member_id", "invitation_id", "token_key")


def _address(route, known):
    renamed = next((names for pattern, names in RENAMED.items() if re.match(pattern, route.name)), {})
    return route.url(known | {parameter: known[name] for parameter, name in renamed.items()})


def _list_views(text):
    """Whatever search, order and last page the response offers."""
    if text.startswith('{"count"'):
        return ["q=in", "page=last"]
    sorts = re.findall(r'<th [^>]*><a href="[^"]*(sort=[-\w]+)', text)
    return ["q=in", *sorts[:1], *sorts[-1:], "page=999999"] if 'class="pages"' in text else []


class _Tour:
    def __init__(self, live):
        self.live, self.table = live, live.table
        self.known = live.known | dict.fromkeys(FIRST_OF_ITS_KIND, 1)
        self.known |= {"kind": "terminology", "raters": RATERS}
        self.rater = Rater(live.physician, self.known["study_id"])
        self.curator = Curator(live.curator, self.known["map_id"])

    def _get(self, timing, role, url):
        with timing.run(self.live.server):
            response = self.live.people[role].send("GET", url)
        if response.status >= 400 and response.status != 405:
            self.table.miss(f"{url} answered {response.status}")
        return response

    def _change_for(self, route):
        if "study_id" in route.parameters or route.name in ("site:home", "site:project", "studies:index"):
            return self.rater.rate
        return self.curator.approve if "map_id" in route.parameters or route.name == "mappings:index" else None

    def visit(self, route, roles, queries):
        address, first, views = _address(route, self.known), Timing(), []
        for query in queries:
            for role in roles:
                timing = Timing()
                response = self._get(timing, role, f"{address}?{query}")
                if response.is_download:
                    self.table.add("Downloads", f"`{route.name}` {query}".strip(), timing, DOWNLOAD_SECONDS)
                elif response.status < 400:
                    first.runs += timing.runs
                    views += [(role, f"{address}?{query}&{view}") for view in ["", *_list_views(response.text)]]
        if views:
            self.table.check(f"`{route.name}`, at the first visit", first, FIRST_VISIT_SECONDS)
            self._time(route, views)

    def _time(self, route, views):
        unchanged, changed = Timing(), Timing()
        for view in islice(cycle(views), max(RUNS, len(views))):
            self._get(unchanged, *view)
        self.table.check(f"`{route.name}`", unchanged, PAGE_SECONDS)
        cell = duration(unchanged.p95)
        if change := self._change_for(route):
            for view in islice(cycle(views), RUNS_AFTER_A_CHANGE):
                change()
                self._get(changed, *view)
            self.table.check(f"`{route.name}`, after a change", changed, PAGE_SECONDS)
            cell += f" / {duration(changed.p95)}"
        feature = next(title for title, names in FEATURES.items() if re.match(names, route.name))
        self.table.add(f"Pages: {feature} (p95, unchanged / after a change)", f"`{route.name}`", unchanged, cell=cell)


def tour(live, only=""):
    visitor = _Tour(live)
    for route, roles, queries in visits(visitor.known):
        if re.search(only, route.name):
            visitor.visit(route, roles, queries)
