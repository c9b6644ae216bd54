"""Measures, all-pairs cosines and paths, beside hpo3, scikit-learn and networkx.

networkx and scikit-learn are the test oracles, so they run in this environment.
"""

import json
from functools import partial

import networkx as nx
import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

from benchmarks.inputs import SIZES, Inputs, reference_file, scratch
from benchmarks.measure import BesidePeers, timed, timed_peer
from scoring.io.terminologies import load_terminology
from scoring.similarity import MEASURES, SimilarityOptions
from scoring.similarity.cosines import best_pairs, cosine_blocks
from scoring.similarity.pairs import Pairs
from scoring.similarity.words import tally, unit_rows
from scoring.terminology.paths import PathFinder

CONCEPTS = SIZES["large"].findings
WORDS = 50_000
PEER_SHARE = 10  # the slow peers do a tenth of the work, and their time is scaled up


def zipf(random, count, size, shift):
    weights = 1 / (np.arange(count) + shift)
    return random.choice(count, size, p=weights / weights.sum())


def hierarchy_measures(table, folder, random):
    hpo = load_terminology(reference_file("terminologies", "hpo-2025.obo.gz"))
    a, b = random.choice(np.flatnonzero(hpo.scope()), (2, 100_000))
    given = folder / "pairs.json"
    given.write_text(json.dumps([(hpo.codes[first], hpo.codes[second]) for first, second in zip(a, b, strict=True)]))

    def measure(name):
        return MEASURES[name].compute(Pairs.of(hpo, (a, b), None, SimilarityOptions()))

    for name, theirs in {"lin": "lin", "resnik": "resnik", "jiang_conrath": "jc", "cdist": "dist"}.items():
        beside = {"hpo3": timed_peer("hpo3_similarity", theirs, given)}
        table.add(MEASURES[name].title, "100,000 HPO pairs", timed(partial(measure, name), 5), beside)


def cosines(table, random):
    """The peer fills the matrix; we also pick its best 5,000 pairs."""
    size = 30_000_000
    vectors = unit_rows(tally(zipf(random, CONCEPTS, size, 10), zipf(random, WORDS, size, 1), (CONCEPTS, WORDS)))
    ours = timed(lambda: best_pairs(cosine_blocks(vectors), 5000), 3)
    peer = timed(partial(cosine_similarity, vectors[::PEER_SHARE], vectors))
    table.add("All-pairs cosine", "14 million pairs", ours, {"scikit-learn": peer * PEER_SHARE})


def paths(table, release, random):
    """Both graphs are built beforehand. The peer finds any shortest path, and we the best one."""
    a, b = random.choice(np.flatnonzero(release.concepts["group"] == "DISO"), (2, 15_000))
    ours = timed(partial(PathFinder(release).measure, a, b), 3)
    graph = nx.Graph(zip(*(ends.tolist() for ends in release.edge_ends), strict=True))
    some = list(zip(a[::PEER_SHARE].tolist(), b[::PEER_SHARE].tolist(), strict=True))
    peer = timed(lambda: [nx.bidirectional_shortest_path(graph, *pair) for pair in some])
    table.add("Paths over all edges", "15,000 pairs, SNOMED-sized", ours, {"networkx": peer * PEER_SHARE})


def main():
    table, random = BesidePeers(), np.random.default_rng(0)
    with scratch() as folder:
        hierarchy_measures(table, folder, random)
        cosines(table, random)
        paths(table, load_terminology(Inputs(SIZES["large"], folder).release), random)


if __name__ == "__main__":
    main()
