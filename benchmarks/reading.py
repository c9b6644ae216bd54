"""Reading terminology files, beside the Python libraries that load them. Each read has a process of its own."""

import gzip
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context

from benchmarks.inputs import reference_file, scratch
from benchmarks.measure import BesidePeers, timed, timed_peer
from scoring.io.terminologies import read_terminology


def write_tenfold(path, owl):
    """NCI's anatomy ten times over, each copy with codes of its own."""
    text = owl.read_text(encoding="utf-8")
    start, end = text.index("<owl:Class "), text.index("</rdf:RDF>")
    copies = (text[start:end].replace("#NCI_C", f"#NCI{n}_C").replace("#genid", f"#g{n}enid") for n in range(10))
    path.write_text(text[:start] + "".join(copies) + text[end:], encoding="utf-8")


def main():
    table = BesidePeers()
    hpo, icf, anatomy = (
        reference_file("terminologies", name) for name in ("hpo-2025.obo.gz", "icf.owl", "anatomy-human.owl")
    )
    with scratch() as folder, ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as apart:
        (folder / "hp.obo").write_bytes(gzip.decompress(hpo.read_bytes()))
        write_tenfold(folder / "tenfold.owl", anatomy)
        for work, path, peers in [
            ("Read HPO (OBO)", folder / "hp.obo", ["pronto"]),
            ("Read the ICF (OWL)", icf, ["owlready2", "rdflib"]),
            ("Read NCI's anatomy (OWL)", anatomy, ["owlready2", "rdflib"]),
            ("Read ten times that", folder / "tenfold.owl", ["owlready2"]),
        ]:
            ours = apart.submit(timed, partial(read_terminology, path), 3).result()
            beside = {peer: timed_peer("read_ontology", peer, path) for peer in peers}
            table.add(work, f"{path.stat().st_size / 1e6:.0f} MB", ours, beside)


if __name__ == "__main__":
    main()
