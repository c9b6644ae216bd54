"""From a release and notes to scored candidates, and the rest of the work on notes."""

from benchmarks.measure import Timing, timed_command

FEATURE = "Notes"
PAPER_SCALE_SECONDS = 300


def discover(live):
    """At the largest size, this is the similarity paper's scale."""
    inputs, known, whole = live.inputs, live.known, Timing()
    files = inputs.release, inputs.notes
    with whole.run(*live.site.processes):
        known["release_id"] = live.load("terminology", files[0], "A release, in RF2")
        known["corpus_id"] = live.load("notes", files[1], "Notes")
        with live.job(FEATURE, "Find mentions and score candidate pairs"):
            sources = {"release": known["release_id"], "corpus": known["corpus_id"]}
            known["other_id"] = live.researcher.post("studies/", name="Found", population="anyone", **sources)["id"]
    run = live.researcher.get(f"studies/{known['other_id']}/run/")
    known["run_id"] = run["mention_run"]
    cell = f"{whole}, for {run['compared']:,} pairs"
    live.table.add(FEATURE, "The same, from uploading the release and the notes", whole, PAPER_SCALE_SECONDS, cell)


def work_on_notes(live):
    inputs, known, researcher = live.inputs, live.known, live.researcher
    release, findings = known["release_id"], inputs.findings.rows()
    known["code"], known["b"] = findings[0][0], findings[-1][0]

    line = ["load", "cooccurrence", inputs.cooccurrence, "--option", f"release={release}", "--wait"]
    line += ["--project", known["project_id"], "--data", live.site.data]
    live.table.add(FEATURE, "`simweb load`, of co-occurrence counts", timed_command(*line, **live.site.variables))
    known["cooccurrence_id"] = researcher.first("cooccurrences/")["id"]

    def search(finding):
        researcher.post(f"corpora/{known['corpus_id']}/notes/search/", text=finding[1])

    def explain(finding):
        researcher.post("explanations/", release=release, text=f"Seen today for {finding[1]}. No fever. " * 50)

    def correct(number):
        return researcher.post("corrections/", phrase=f"phrase {number}", release=release, code=known["code"])

    live.requests(FEATURE, "Search the notes' text", search, findings[:3])
    live.requests(FEATURE, "Explain a pasted note, the first time", explain, findings[:1])
    live.requests(FEATURE, "Explain a pasted note", explain, findings[1:11])
    corrections = range(inputs.size.extras // 10)
    known["correction_id"] = live.requests(FEATURE, "Add a correction", correct, corrections)["id"]
    live.requests(FEATURE, "Explain a pasted note, after a correction", explain, findings[:1])

    labelled = live.load("notes", inputs.labelled_notes, "Labelled notes")
    with live.job(FEATURE, "Find mentions in labelled notes, and measure them"):
        known["labelled_run_id"] = researcher.post("mention-runs/", corpus=labelled, release=release)["id"]
