"""Load an ontology file with a peer, and print the seconds that it took: `read_ontology.py PEER FILE`."""

import sys
import timeit
import warnings

import owlready2
import pronto
import rdflib

warnings.simplefilter("ignore")

PEERS = {
    "pronto": lambda path: pronto.Ontology(path, import_depth=0, encoding="utf-8"),
    "owlready2": lambda path: owlready2.World().get_ontology(f"file://{path}").load(only_local=True),
    "rdflib": lambda path: rdflib.Graph().parse(path, format="xml"),
}

peer, path = sys.argv[1:]
print(min(timeit.repeat(lambda: PEERS[peer](path), number=1, repeat=3)))
