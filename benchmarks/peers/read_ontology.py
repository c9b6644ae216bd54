"""Read an ontology with a peer, and print the seconds of each run: `read_ontology.py PEER FILE`.

The job is the same as ours: from the file to each concept's names, definitions and parents. Both OWL libraries only
fill a triple store when they load, so each is then asked for these in its quickest way.
"""

import sys
import warnings

import owlready2
import pronto
import rdflib
from clock import runs
from rdflib.namespace import OWL, RDF, RDFS

warnings.simplefilter("ignore")
owlready2.set_log_level(0)

OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"
TEXTS = [
    str(RDFS.label),
    "http://www.w3.org/2004/02/skos/core#altLabel",
    "http://who.int/icd#definition",
    f"{OBO_IN_OWL}hasRelatedSynonym",
    f"{OBO_IN_OWL}hasDefinition",
]


def with_pronto(path):
    terms = pronto.Ontology(path, import_depth=0, encoding="utf-8").terms()
    return [(term.name, term.synonyms, term.definition, list(term.superclasses(1, with_self=False))) for term in terms]


def with_owlready2(path):
    """By SPARQL, which it turns into SQL. Its Python objects take longer."""
    world = owlready2.World()
    world.get_ontology(f"file://{path}").load(only_local=True)
    patterns = [f"<{iri}> ?value FILTER(isLiteral(?value))" for iri in TEXTS]
    patterns += [f"<{iri}> ?node . ?node rdfs:label ?value" for iri in TEXTS[2:]]
    patterns += ["rdfs:subClassOf ?value FILTER(isIRI(?value))"]
    patterns += ["rdfs:subClassOf ?restriction . ?restriction owl:someValuesFrom ?value"]
    query = "SELECT (STR(?concept) AS ?iri) (STR(?value) AS ?text) {{ ?concept a owl:Class ; {} }}"
    return [
        row for pattern in patterns for row in world.sparql(query.format(pattern), error_on_undefined_entities=False)
    ]


def with_rdflib(path):
    graph = rdflib.Graph().parse(path, format="xml")
    return [
        (concept, graph.value(value, RDFS.label) or graph.value(value, OWL.someValuesFrom) or value)
        for concept in graph.subjects(RDF.type, OWL.Class)
        for iri in [*TEXTS, RDFS.subClassOf]
        for value in graph.objects(concept, rdflib.URIRef(iri))
    ]


PEERS = {"pronto": with_pronto, "owlready2": with_owlready2, "rdflib": with_rdflib}

peer, path = sys.argv[1:]
print(runs(lambda: PEERS[peer](path), 3))
