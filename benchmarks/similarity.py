"""Measures, paths and all-pairs cosines beside hpo3, networkx and scikit-learn, and discovery from files to pairs.

networkx and scikit-learn are the test oracles, so they run in this environment. `--notes 170000` is the paper's scale.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import timeit
import tracemalloc
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import polars as pl
from sklearn.metrics.pairwise import cosine_similarity

from benchmarks.synthetic_rf2 import write_release
from scoring.io.terminologies import load_terminology
from scoring.similarity import MEASURES, SimilarityOptions
from scoring.similarity.cosines import best_pairs, cosine_blocks
from scoring.similarity.pairs import Pairs
from scoring.similarity.words import tally, unit_rows
from scoring.terminology.paths import PathFinder

CONCEPTS = 5300  # which make 14 million pairs
WORDS = 50_000
PEER_SHARE = 10  # the slow peers do a tenth of the work, and their time is scaled up


def seconds(work, repeat=3):
    return min(timeit.repeat(work, number=1, repeat=repeat))


def megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def row(work, size, ours, peer, memory):
    beside = f"{peer[0]} {peer[1]:.3f} s ({peer[1] / ours:.1f}×)" if peer else ""
    print(f"| {work} | {size} | {ours:.3f} s | {beside} | {memory:,.0f} MB |", flush=True)


def zipf(random, count, size, shift):
    weights = 1 / (np.arange(count) + shift)
    return random.choice(count, size, p=weights / weights.sum())


def hierarchy_measures(random):
    hpo = load_terminology(Path(os.environ["SIMWEB_REFERENCE_DATA"], "terminologies", "hpo-2025.obo.gz"))
    a, b = random.choice(np.flatnonzero(hpo.scope()), (2, 100_000))
    command = [os.environ["SIMWEB_PEERS"], Path(__file__).parent / "peers" / "hpo3_similarity.py"]
    codes = json.dumps([(hpo.codes[first], hpo.codes[second]) for first, second in zip(a, b, strict=True)])
    peer = json.loads(subprocess.run(command, input=codes, stdout=subprocess.PIPE, text=True, check=True).stdout)

    def measure(name):
        return MEASURES[name].compute(Pairs.of(hpo, (a, b), None, SimilarityOptions()))

    for name, theirs in {"lin": "lin", "resnik": "resnik", "jiang_conrath": "jc", "cdist": "dist"}.items():
        work, beside = partial(measure, name), ("hpo3", peer["seconds"][theirs] * len(a) / peer["pairs"])
        row(MEASURES[name].title, "100,000 HPO pairs", seconds(work, 5), beside, megabytes(work))


def paths(release, random):
    """Both graphs are built beforehand. The peer finds any shortest path, and we the best one."""
    a, b = random.choice(np.flatnonzero(release.concepts["group"] == "DISO"), (2, 15_000))
    graph = nx.Graph(zip(*(ends.tolist() for ends in release.edge_ends), strict=True))
    some = list(zip(a[::PEER_SHARE].tolist(), b[::PEER_SHARE].tolist(), strict=True))
    peer = PEER_SHARE * seconds(lambda: [nx.bidirectional_shortest_path(graph, *pair) for pair in some], 1)
    work = partial(PathFinder(release).measure, a, b)
    row("Paths over all edges", "15,000 pairs, SNOMED-sized", seconds(work), ("networkx", peer), megabytes(work))


def cosines(random):
    """The peer fills the matrix; we also pick its best 5,000 pairs."""
    size = 30_000_000
    vectors = unit_rows(tally(zipf(random, CONCEPTS, size, 10), zipf(random, WORDS, size, 1), (CONCEPTS, WORDS)))
    peer = PEER_SHARE * seconds(partial(cosine_similarity, vectors[::PEER_SHARE], vectors), 1)

    def work():
        return best_pairs(cosine_blocks(vectors), 5000)

    row("All-pairs cosine", "14 million pairs", seconds(work, 2), ("scikit-learn", peer), megabytes(work))


def write_notes(path, release, count, random):
    """Simulated notes of 3 kB: thirty sentences, each with a disorder among made-up words that follow Zipf's law."""
    labels = (
        release.concepts.filter("active", group="DISO")["label"].unique().sort().sample(CONCEPTS, seed=0, shuffle=True)
    )
    words = pl.Series(["".join(letters) for letters in random.choice(list("bdfgklmnprstvzaeiou"), (WORDS, 5))])
    with path.open("wb") as stream:
        for start in range(0, count, 5000):
            size = 30 * min(5000, count - start)
            parts = [words.gather(zipf(random, WORDS, size, 1)) for _ in range(11)]
            parts.insert(4, labels.gather(zipf(random, CONCEPTS, size, 10)))
            sentences = pl.select(pl.format("Has {}.", pl.concat_str(parts, separator=" "))).to_series()
            notes = sentences.reshape((-1, 30)).arr.join(" ").to_frame("text")
            notes.write_csv(stream, include_header=start == 0)


def discovery(folder, release, count, random):
    write_notes(folder / "notes.csv", release, count, random)
    arguments = ["discover", folder / "notes.csv", "--terminology", folder / "release.zip", "-o", folder / "pairs.tsv"]
    started = time.perf_counter()
    command = subprocess.Popen(
        [sys.executable, "-m", "simweb", *arguments], env=os.environ | {"SIMWEB_CACHE_DIR": folder}
    )
    _, status, usage = os.wait4(command.pid, 0)
    if status:
        raise SystemExit("simweb discover failed")
    size = f"{count:,} simulated notes, SNOMED-sized release"
    row("`simweb discover`, nothing cached", size, time.perf_counter() - started, None, usage.ru_maxrss / 1000)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=17_000)
    count, random = parser.parse_args().notes, np.random.default_rng(0)
    print("| Work | Size | Ours | Peer | Peak memory |\n|---|---|---|---|---|")
    hierarchy_measures(random)
    cosines(random)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_release(folder / "release.zip")
        release = load_terminology(folder / "release.zip")
        paths(release, random)
        discovery(folder, release, count, random)


if __name__ == "__main__":
    main()
