"""Reading terminology files, beside the Python libraries that load them. Each read has a process of its own."""

import gzip
import os
import resource
import subprocess
import tempfile
import timeit
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from benchmarks.synthetic_rf2 import write_release
from scoring.io.terminologies import read_terminology

PEER_SCRIPT = Path(__file__).parent / "peers" / "read_ontology.py"


def ours(path: Path, repeat: int) -> tuple[float, int]:
    seconds = min(timeit.repeat(lambda: read_terminology(path), number=1, repeat=repeat))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def theirs(peer: str, path: Path) -> float:
    command = [os.environ["SIMWEB_PEERS"], str(PEER_SCRIPT), peer, str(path)]
    return float(subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout)


def main() -> None:
    files = Path(os.environ["SIMWEB_REFERENCE_DATA"], "terminologies").resolve()
    print("| Work | Size | Ours | Peer | Peak memory |\n|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart,
    ):
        hpo, release = Path(scratch, "hp.obo"), Path(scratch, "rf2.zip")
        hpo.write_bytes(gzip.decompress((files / "hpo-2025.obo.gz").read_bytes()))
        apart.submit(write_release, release).result()
        for work, path, peers in [
            ("Read OBO (HPO)", hpo, ["pronto"]),
            ("Read OWL (ICF)", files / "icf.owl", ["owlready2", "rdflib"]),
            ("Read OWL (NCI anatomy)", files / "anatomy-human.owl", ["owlready2", "rdflib"]),
            ("Read a SNOMED-sized RF2 zip", release, []),
        ]:
            seconds, megabytes = apart.submit(ours, path, 3 if peers else 1).result()
            times = {peer: theirs(peer, path) for peer in peers}
            beside = ", ".join(f"{peer} {time:.2f} s ({time / seconds:.1f}×)" for peer, time in times.items())
            print(f"| {work} | {path.stat().st_size / 1e6:.0f} MB | {seconds:.2f} s | {beside} | {megabytes:,} MB |")


if __name__ == "__main__":
    main()
