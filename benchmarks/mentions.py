"""Finding mentions in real notes: on one core beside spaCy's PhraseMatcher, and with a SNOMED-sized dictionary.

The peer only tokenises and looks names up; ours also finds variants, sentences, sections and negation, and
disambiguates.
"""

import json

import polars as pl

from benchmarks.inputs import SIZES, Inputs, reference_file, scratch
from benchmarks.measure import BesidePeers, timed, timed_peer
from scoring.io.notes import read_notes
from scoring.io.terminologies import load_terminology
from scoring.mentions import Finder, MentionOptions, find_mentions
from scoring.terminology import Terminology

PHENOTYPES = MentionOptions(roots=("HP:0000118",))
REAL_RELEASES = ("snomed-2015-subset.zip", "hpo-2025.obo.gz", "medic-2017.obo.gz")


def beside_the_peer(table, notes, size, folder):
    """By CPU time, which counts every thread."""
    hpo = load_terminology(reference_file("terminologies", "hpo-2025.obo.gz"))
    finder = Finder(hpo, PHENOTYPES)
    ours = timed(lambda: list(find_mentions(notes, finder, workers=1)), by_cpu=True)
    concepts = hpo.concepts.filter(hpo.scope(PHENOTYPES.roots))
    names = concepts.select("code", pl.concat_list("label", "preferred", "synonyms", "related_names"))
    work = folder / "work.json"
    work.write_text(json.dumps({"names": dict(names.rows()), "texts": notes["text"].to_list()}), encoding="utf-8")
    table.add("Find HPO's terms, in CPU time", size, ours, {"spaCy": timed_peer("phrase_matcher", work)})


def large_release(folder):
    """Made-up names are rare in real notes, so real terminologies join them. Their shared names are ambiguous."""
    paths = [Inputs(SIZES["large"], folder).release, *(reference_file("terminologies", name) for name in REAL_RELEASES)]
    parts = [load_terminology(path) for path in paths]
    concepts = pl.concat(part.concepts for part in parts).unique("code", keep="last").sort("code")
    return Terminology(parts[0].info, concepts, pl.concat(part.edges for part in parts), "benchmark")


def with_a_large_release(table, notes, size, release):
    for work in ("Build a dictionary", "Load it again"):
        table.add(work, f"{len(release):,} concepts", timed(lambda: Finder(release)))
    finder, texts = Finder(release), iter(notes["text"])
    table.add("Explain a note with it", "one of MTSamples", timed(lambda: finder.explain(next(texts)), 50))
    table.add("Find mentions with it, on every core", size, timed(lambda: list(find_mentions(notes, finder))))


def main():
    table, notes = BesidePeers(), read_notes(reference_file("notes", "mtsamples.csv.gz")).collect()
    size = f"MTSamples, {notes['text'].str.len_bytes().sum() / 1e6:.1f} MB"
    with scratch() as folder:
        beside_the_peer(table, notes, size, folder)
        with_a_large_release(table, notes, size, large_release(folder))


if __name__ == "__main__":
    main()
