"""Finding mentions: on one core beside spaCy's PhraseMatcher, and at the similarity paper's scale on all cores.

`python -m benchmarks.mentions [ZIP]` makes the SNOMED-sized release unless it is given one. The peer only tokenises
and looks names up; ours also finds variants, sentences, sections and negation, and disambiguates.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import TypeVar

import polars as pl

from scoring.io.notes import read_notes
from scoring.io.terminologies import load_terminology
from scoring.mentions import Finder, MentionOptions, find_mentions
from scoring.terminology import Terminology

PHENOTYPES = MentionOptions(roots=("HP:0000118",))
FULL_SCALE_NOTES = 170_000
EXPLAINED_NOTES = 50

Row = tuple[str, str, str, str, str]
T = TypeVar("T")


def _in_own_process(work: Callable[..., T], *arguments: object) -> T:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def _peak_memory() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{peak / 2**30:.1f} GB"


def _notes(data: Path) -> tuple[pl.DataFrame, float]:
    notes = read_notes(data / "notes" / "mtsamples.csv.gz").collect()
    return notes, notes["text"].str.len_bytes().sum() / 1e6


def _peer_seconds(hpo: Terminology, notes: pl.DataFrame, folder: Path) -> float:
    concepts = hpo.concepts.filter(hpo.scope(PHENOTYPES.roots))
    names = concepts.select("code", pl.concat_list("label", "preferred", "synonyms", "related_names"))
    work = folder / "work.json"
    work.write_text(json.dumps({"names": dict(names.rows()), "texts": notes["text"].to_list()}), encoding="utf-8")
    script = Path(__file__).parent / "peers" / "phrase_matcher.py"
    return float(subprocess.check_output([os.environ["SIMWEB_PEERS"], script, work]))


def _beside_the_peer(data: Path, folder: Path) -> list[Row]:
    """By CPU time, which counts every thread."""
    (notes, megabytes), hpo = _notes(data), load_terminology(data / "terminologies" / "hpo-2025.obo.gz")
    finder = Finder(hpo, PHENOTYPES)
    started = time.process_time()
    for _ in find_mentions(notes, finder, workers=1):
        pass
    ours = megabytes / (time.process_time() - started)
    peer = f"{megabytes / _peer_seconds(hpo, notes, folder):.1f} MB/s (spaCy)" if "SIMWEB_PEERS" in os.environ else ""
    return [("MTSamples with HPO, per core", f"{megabytes:.0f} MB", f"{ours:.1f} MB/s", peer, _peak_memory())]


def _large_release(archive: Path, data: Path, folder: Path) -> None:
    """Made-up names are rare in real notes, so real terminologies join them. Their shared names are ambiguous."""
    real = ("snomed-2015-subset.zip", "hpo-2025.obo.gz", "medic-2017.obo.gz")
    parts = [load_terminology(path) for path in (archive, *(data / "terminologies" / name for name in real))]
    concepts = pl.concat(part.concepts for part in parts).unique("code", keep="last").sort("code")
    Terminology(parts[0].info, concepts, pl.concat(part.edges for part in parts), "benchmark").save(folder)


def _at_full_scale(data: Path, folder: Path) -> list[Row]:
    (notes, megabytes), release = _notes(data), Terminology.load(folder)
    size, rows = f"{len(release):,} concepts", list[Row]()

    def timed(work: str, size: str, action: Callable[[], T], repeats: int = 1) -> T:
        wall, cpu = time.perf_counter(), time.process_time()
        result = action()
        wall, cpu = (time.perf_counter() - wall) / repeats, (time.process_time() - cpu) / repeats
        rows.append((work, size, f"{wall:.3g} s ({cpu:.3g} s of CPU)", "", _peak_memory()))
        return result

    def copies(count: int) -> Iterator[pl.DataFrame]:
        return (notes.with_columns(note_id=f"{copy}-" + pl.col("note_id")) for copy in range(count))

    timed("Build the dictionary", size, lambda: Finder(release))
    finder = timed("Load it again", size, lambda: Finder(release))
    texts = notes["text"].head(EXPLAINED_NOTES)
    timed("Explain one note", size, lambda: [finder.explain(text) for text in texts], EXPLAINED_NOTES)
    full = round(FULL_SCALE_NOTES / notes.height)
    for count in (full // 10, full):
        size = f"{count * notes.height:,} notes, {count * megabytes:.0f} MB"
        timed("Find mentions", size, lambda count=count: sum(map(len, find_mentions(copies(count), finder))))
    return rows


def main() -> None:
    if "SIMWEB_REFERENCE_DATA" not in os.environ:
        sys.exit("Set SIMWEB_REFERENCE_DATA to the folder of reference files.")
    data = Path(os.environ["SIMWEB_REFERENCE_DATA"])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SIMWEB_CACHE_DIR"] = str(folder / "derived")
        print("| Work | Size | Ours | Peer | Peak memory |\n|---|---|---|---|---|")
        archive = Path(sys.argv[1]) if sys.argv[1:] else folder / "release.zip"
        if not sys.argv[1:]:
            subprocess.run([sys.executable, "-m", "benchmarks.synthetic_rf2", archive], check=True)
        _in_own_process(_large_release, archive, data, folder)
        for measure in (_beside_the_peer, _at_full_scale):
            for row in _in_own_process(measure, data, folder):
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
