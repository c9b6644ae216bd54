"""Suggestions from cold, from the cache and after a decision: `python -m benchmarks.mapping [SNOMED-SIZED ZIP]`.

The peer is text2term's TF-IDF mapper, which compares spelling alone and is handed the names ready-made, so it stands
beside our lexical run on releases that are already read. Both are timed as whole processes.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import polars as pl

from benchmarks import mapping_data
from benchmarks.synthetic_rf2 import write_release
from scoring.io.terminologies import load_terminology
from scoring.mapping.suggestions import suggest


def _process(*command: object) -> tuple[float, float]:
    """Seconds and peak gigabytes."""
    started = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"This failed: {' '.join(map(str, command))}")
    return time.perf_counter() - started, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 2**30


def _peer(source: Path, target: Path, folder: Path) -> str:
    items, concepts = (load_terminology(path).concepts.filter("active") for path in (source, target))
    names = concepts.select("code", "label", pl.concat_list("synonyms", "related_names"))
    given = folder / "names.json"
    given.write_text(json.dumps({"source": items.select("code", "label").rows(), "target": names.rows()}))
    seconds, peak = _process(
        os.environ["SIMWEB_PEERS"], Path(__file__).parent / "peers" / "text2term_mapping.py", given
    )
    return f"text2term {seconds:.1f} s, {peak:.1f} GB"


def _row(work: str, size: str, *arguments: object, peer: str = "") -> None:
    seconds, peak = _process(sys.executable, "-m", "simweb", "map", *arguments)
    print(f"| {work} | {size} | {seconds:.1f} s | {peer} | {peak:.1f} GB |", flush=True)


def _instrument(folder: Path) -> None:
    files = [mapping_data.reference_data() / "terminologies" / name for name in ("mds-2019", "icf.owl")]
    size = "1,247 × 1,495"
    _row("MDS to ICF, from cold", size, *files)
    _row("MDS to ICF, cached", size, *files)
    _row("MDS to ICF, the paper's method", size, *files, "--method", "paper")
    _row("MDS to ICF, lexical", size, *files, "--lexical", peer=_peer(*files, folder))
    task = mapping_data.mds()
    feedback, started = mapping_data.feedback(task.labels), time.perf_counter()
    suggest(task.source, task.target, feedback=feedback)
    print(f"| Ranking again after 270 decisions, in a worker | {size} | {time.perf_counter() - started:.2f} s | | |")


def _large_target(target: Path, folder: Path) -> None:
    terms = mapping_data.release("hpo-2025.obo.gz").concepts.filter("active").sample(2000, seed=0)
    terms.select("code", "label").write_csv(source := folder / "terms.csv")
    _process(sys.executable, "-m", "simweb", "inspect", target)
    size = f"2,000 × {load_terminology(target).scope().sum():,}"
    _row("Terms to a SNOMED-sized target", size, source, target)
    _row("The same, lexical", size, source, target, "--lexical", peer=_peer(source, target, folder))


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["SIMWEB_CACHE_DIR"] = str(folder / "cache")
        print("| Work | Size | Ours | Peer | Peak memory |\n|---|---|---|---|---|")
        _instrument(folder)
        target = Path(sys.argv[1]) if sys.argv[1:] else folder / "release.zip"
        if not sys.argv[1:]:
            write_release(target)
        _large_target(target, folder)


if __name__ == "__main__":
    main()
