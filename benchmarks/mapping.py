"""Suggestions for real items: from cold, from the cache and after decisions, beside text2term.

The peer is text2term's TF-IDF mapper, which compares spelling alone and is handed the names ready-made, so it stands
beside our lexical run on releases that are already read. Both are timed as whole processes.
"""

import json
from functools import partial

import polars as pl

from benchmarks import mapping_data
from benchmarks.inputs import SIZES, Inputs, reference_file, scratch
from benchmarks.measure import BesidePeers, peer_script, timed, timed_command, timed_program
from scoring.io.terminologies import load_terminology
from scoring.mapping.suggestions import suggest


def peer(source, target, folder):
    items, concepts = (load_terminology(path).concepts.filter("active") for path in (source, target))
    names = concepts.select("code", "label", pl.concat_list("synonyms", "related_names"))
    given = folder / "names.json"
    given.write_text(json.dumps({"source": items.select("code", "label").rows(), "target": names.rows()}))
    return {"text2term": timed_program(*peer_script("text2term_mapping"), given)}


def instrument(table, folder):
    files = [reference_file("terminologies", name) for name in ("mds-2019", "icf.owl")]
    size, run = "all of the MDS to the ICF", partial(timed_command, "map", *files)
    table.add("`simweb map`, from cold", size, run())
    table.add("The same, cached", size, run())
    table.add("The same with `--method paper`", size, run("--method", "paper"))
    table.add("The same with `--lexical`", size, run("--lexical"), peer(*files, folder))
    task = mapping_data.mds()
    feedback = mapping_data.feedback(task.labels)
    table.add(
        "Ranking again after decisions", size, timed(lambda: suggest(task.source, task.target, feedback=feedback))
    )


def large_target(table, folder):
    source, target = folder / "terms.csv", Inputs(SIZES["large"], folder).release
    terms = load_terminology(reference_file("terminologies", "hpo-2025.obo.gz")).concepts.filter("active")
    terms.sample(2000, seed=0).select("code", "label").write_csv(source)
    size, beside = "2,000 HPO terms to a SNOMED-sized release", peer(source, target, folder)
    table.add("`simweb map`", size, timed_command("map", source, target))
    table.add("The same with `--lexical`", size, timed_command("map", source, target, "--lexical"), beside)


def main():
    table = BesidePeers()
    with scratch() as folder:
        instrument(table, folder)
        large_target(table, folder)


if __name__ == "__main__":
    main()
