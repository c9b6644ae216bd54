"""A map of a questionnaire to a release, and residents' profiles from a map of the sample MDS to the sample ICF."""

import shutil
from pathlib import Path

from annotations.site import samples
from benchmarks.measure import Timing

FEATURE = "Maps"
APPROVAL_SECONDS = 0.1
BULK_SECTIONS = ("Form 7", "Form 8", "Form 9")


class Curator:
    """Approves item after item. The workbench fetches the next one ahead, so a curator never waits longer than this."""

    def __init__(self, client, map_id):
        self._client, self._url = client, f"maps/{map_id}/"
        self._waiting = iter(client.get(f"{self._url}items/?show=open&page_size=1000")["results"])
        self._show_next()

    def _show_next(self):
        self._item = self._client.get(f"{self._url}items/{next(self._waiting)['id']}/")

    def approve(self, _=None):
        item = self._item
        edit = {"item": item["code"], "version": item["version"], "offer": item["offer"], "action": "approve"}
        self._client.post(f"{self._url}steps/", edits=[edit | {"targets": item["suggestions"][:1]}])
        self._show_next()
        return item


def curate(live):
    inputs, known, client = live.inputs, live.known, live.curator
    known["source_id"] = live.load("terminology", inputs.items, "Items to map, as a table")
    sides = {"source": known["source_id"], "target": live.load("terminology", inputs.target.release)}
    known["target_code"] = inputs.target.findings["code"][0]
    with live.job(FEATURE, "First suggestions, without the model"):
        known["map_id"] = client.post("maps/", **sides, lexical=True)["id"]
    url, curator = f"maps/{known['map_id']}/", Curator(client, known["map_id"])
    with live.job(FEATURE, "From the first decision to new suggestions"):
        known["item_id"] = curator.approve()["id"]
    with live.job(FEATURE, "From a later decision to new suggestions"):
        curator.approve()
    work = "Approve and show the next item, while ranking again"
    live.requests(FEATURE, work, curator.approve, range(40), APPROVAL_SECONDS)

    def approve_all(section):
        revision = client.get(url)["revision"]
        return client.post(f"{url}steps/bulk/", action="approve", section=section, revision=revision)["step"]["id"]

    step = live.requests(FEATURE, "Approve a twentieth of the items in bulk", approve_all, BULK_SECTIONS)
    live.requests(FEATURE, "Undo that", client.post, [f"{url}steps/{step}/undo/"])


def exchange(live):
    inputs, known, client, url = live.inputs, live.known, live.curator, f"maps/{live.known['map_id']}/"
    known["file_id"] = live.load(
        "map", inputs.links, "Another tool's map, of a quarter of the items", target=known["map_id"]
    )
    applying = Timing()
    with applying.run(live.server):
        while client.post(f"{url}files/{known['file_id']}/apply/", revision=client.get(url)["revision"])["step"]:
            pass
    live.table.add(FEATURE, "Take in another tool's map", applying)
    live.requests(FEATURE, "Publish a version", client.post, [f"{url}versions/"])
    following = live.load("terminology", inputs.next_items)
    with live.job(FEATURE, "Preview an upgrade of the source"):
        known["upgrade_id"] = client.post(f"{url}upgrades/", side="source", release=following)["id"]
    known["vectors_id"] = live.load("word-vectors", inputs.word_vectors, "Word vectors")


def build_profiles(live):
    known, client, folder = live.known, live.curator, live.site.data.parent
    mds = live.load("terminology", _zipped(samples.write_mds(folder)))
    icf = live.load("terminology", samples.write_icf(folder))
    known["icf_map_id"] = client.post("maps/", source=mds, target=icf, lexical=True)["id"]
    url = f"maps/{known['icf_map_id']}/"
    live.settle()
    client.post(f"{url}steps/bulk/", action="approve", revision=client.get(url)["revision"])

    def classify(scale):
        """Its first answer is no problem, and each of the others is one."""
        first, *others = (answer["code"] for answer in scale["answers"] if answer["code"].isalnum())
        rules = [
            {"answer": first, "finding": "no_problem"},
            *({"answer": code, "finding": "problem"} for code in others),
        ]
        client.post(f"{url}scales/", scale=scale["key"], version=0, rules=rules)

    scales = [each["scale"] for each in client.get(f"{url}scales/")["results"] if not each["scale"]["bounds"]]
    known["key"] = scales[0]["key"]
    live.requests(FEATURE, "Classify a scale's answers, in the sample MDS", classify, scales)
    client.post(f"{url}versions/")
    work = "Assessments, and their profiles"
    known["set_id"] = live.load("assessments", live.inputs.assessments, work, target=known["icf_map_id"])


def _zipped(folder):
    return Path(shutil.make_archive(folder, "zip", folder))


def upgrade(live):
    """The suggestions that follow take as long as the first did, so nothing waits for them."""
    url = "maps/{map_id}/upgrades/{upgrade_id}/apply/".format(**live.known)
    live.requests(FEATURE, "Apply that upgrade", live.curator.post, [url])
