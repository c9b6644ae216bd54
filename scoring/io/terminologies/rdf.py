"""OWL classes and SKOS concepts, in RDF/XML, Turtle or N-Triples."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import product

import pyoxigraph
from lxml import etree
from pyoxigraph import Literal, RdfFormat

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Collector, Draft, Entry, Reading, primary_language
from scoring.io.terminologies.identity import OBO_BASE
from scoring.io.terminologies.obo import HISTORY
from scoring.io.text import opening, read_text
from scoring.io.xml import parse_xml, root_name
from scoring.terminology import EdgeKind, ReleaseInfo
from scoring.terminology.groups import TYPE_GROUPS

# Properties go by the last part of their IRI, since publishers repeat the same few names in namespaces of their own.
_CODES = ("code", "icdCode", "notation", "id", "NHC0")
_LABELS = ("prefLabel", "P108", "preferred_name", "label", "icdTitle", "title")
_TEXTS = {
    "synonyms": "prefLabel label altLabel hasExactSynonym hasSynonym synonym IAO_0000118 alternative_term P90 FULL_SYN",
    "related_names": "hasRelatedSynonym hasBroadSynonym hasNarrowSynonym hiddenLabel",
    "definitions": "definition hasDefinition IAO_0000115 P97 DEFINITION description scopeNote",
    "inclusions": "inclusion",
    "exclusions": "exclusion",
    "xrefs": "hasDbXref hasAlternativeId",
}
_FIELD_OF = {name: field for field, names in _TEXTS.items() for name in names.split()}
_PROPERTIES = {"comment": "comment", "note": "comment", "example": "example", "hasAlternativeId": "former code"}
_HISTORY = {
    "IAO_0100001": HISTORY["replaced_by"],
    "isReplacedBy": HISTORY["replaced_by"],
    "consider": HISTORY["consider"],
}
_PARENTS = ("subClassOf", "broader", "broaderTransitive", "broaderGeneric")
_OF_A_CLASS = {*_PARENTS, "inScheme", "topConceptOf"}
_FILLERS = ("someValuesFrom", "allValuesFrom", "hasValue", "onClass")
_RELATIONS = {"BFO_0000050": "part of", "BFO_0000051": "has part"}
_W3 = "http://www.w3.org/"
_TYPES = {f"{_W3}2002/07/owl#Class", f"{_W3}2000/01/rdf-schema#Class", f"{_W3}2004/02/skos/core#Concept"}
_HEADERS = {f"{_W3}2002/07/owl#Ontology", f"{_W3}2004/02/skos/core#ConceptScheme"}
_BUILT_IN = (_W3, "http://www.geneontology.org/formats/oboInOwl#")
_BLANK = "_:"
_TURTLE = re.compile(
    r"^\s*(?:@?(?:prefix\s+[\w.-]*:|base)\s*<|<https?:[^>\s]*>\s+(?:<https?:|a\s))", re.IGNORECASE | re.MULTILINE
)
_OBO_IRI = re.compile(rf"{re.escape(OBO_BASE)}([A-Za-z]\w*?)_([^/#_]+)$")

_Node = dict[str, list[str | Literal]]  # a resource's values by property; other resources are their IRIs


def recognises(source: Source) -> bool:
    if _TURTLE.search(opening(source)[:4096]) or source.suffix in {".ttl", ".nt", ".n3"}:
        return True
    return root_name(source) == "RDF"


def read(reading: Reading) -> Draft:
    graph = _Graph(reading)
    codes = _codes(graph)
    collector = Collector(reading)
    for row, (iri, file) in enumerate(graph.classes.items(), start=1):
        if iri in codes:
            collector.take(_entry(graph, iri, codes), file, row)
    reading.report.read += len(graph.classes) - len(codes)
    reading.report.count_skipped(len(graph.classes) - len(codes), "classes without a code")
    return collector.draft(_info(graph, codes))


class _Graph:
    def __init__(self, reading: Reading) -> None:
        self.nodes: defaultdict[str, _Node] = defaultdict(dict)
        self.classes: dict[str, str] = {}  # to the file that declares each
        self.headers: list[str] = []
        languages: Counter[str] = Counter()
        for source in reading.sources:
            file = source.name
            for subject, name, value in _triples(source, reading):
                self.nodes[subject].setdefault(name, []).append(value)
                if isinstance(value, Literal):
                    languages[value.language or ""] += name in {"label", "prefLabel", "literalForm"}
                    continue
                if name == "narrower":
                    self.nodes[value].setdefault("broader", []).append(subject)
                is_class = value in _TYPES if name == "type" else name in _OF_A_CLASS
                if is_class and not subject.startswith((_BLANK, *_BUILT_IN)):
                    self.classes.setdefault(subject, file)
                elif name == "type" and value in _HEADERS:
                    self.headers.append(subject)
        untagged_is_english = not reading.options.language and languages[""] >= languages.total() / 2
        self.language = "en" if untagged_is_english else reading.language(tag for tag, _ in (+languages).most_common())

    def links(self, iri: str, *names: str) -> list[str]:
        return [value for name in names for value in self.nodes[iri].get(name, ()) if isinstance(value, str)]

    def texts(self, iri: str, name: str, any_language: bool = False) -> list[str]:
        """A property's texts. Some ontologies put each on a node of its own, as SKOS-XL does."""
        literals = []
        for value in self.nodes[iri].get(name, ()):
            if isinstance(value, Literal):
                literals.append(value)
            elif value not in self.classes:
                node = self.nodes[value]
                inner = node.get("literalForm") or node.get("label") or node.get("value") or ()
                literals += [self._referring(literal, value) for literal in inner if isinstance(literal, Literal)]
        wanted, others = [], []
        for literal in literals:
            if (tag := literal.language) and primary_language(tag) == self.language:
                wanted.append(literal.value)
            elif any_language or not tag:
                others.append(literal.value)
        return wanted + others

    def _referring(self, text: Literal, term: str) -> Literal:
        """With the codes that a WHO term points to in brackets, as the printed classification has them."""
        codes = [
            code
            for reference in self.links(term, "clamlReferences")
            for code in self.first(reference, ("text",)).split()
        ]
        return Literal(f"{text.value} ({', '.join(sorted(codes))})", language=text.language) if codes else text

    def first(self, iri: str, names: tuple[str, ...]) -> str:
        """The first text in the wanted language, or else in any."""
        node = self.nodes[iri]
        if not node.keys().isdisjoint(names):
            for any_language, name in product((False, True), filter(node.__contains__, names)):
                for text in self.texts(iri, name, any_language):
                    if text := text.strip():
                        return text
        return ""


def _triples(source: Source, reading: Reading) -> Iterator[tuple[str, str, str | Literal]]:
    reading.progress("Reading concepts")
    if root_name(source) == "RDF":  # lxml expands entities within limits, and sees a file that is cut short
        data, syntax = etree.tostring(parse_xml(source), encoding="utf-8"), RdfFormat.RDF_XML
    else:
        data, syntax = read_text(source).encode(), RdfFormat.TURTLE
        if re.search(rb"(?:<<\(?[^<>]{0,200}(?:<[^<>]{0,200}>[^<>]{0,200}){0,2}){64}", data):
            raise InputError(f"{source.name} nests its triples beyond the limit.")
    names: dict[object, str] = {}
    try:
        quads = pyoxigraph.parse(data, syntax, base_iri="urn:file:/", lenient=True, rename_blank_nodes=True)
        for count, quad in enumerate(quads):
            if count % 100_000 == 0:
                reading.progress("Reading concepts")
            predicate, value = quad.predicate, quad.object
            name = names.get(predicate) or names.setdefault(predicate, _tail(predicate.value))
            yield _key(quad.subject), name, value if isinstance(value, Literal) else _key(value)
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{source.name} is cut short, or is not valid {syntax.name}: {error}") from None


def _key(term: object) -> str:
    return term.value if isinstance(term, pyoxigraph.NamedNode) else f"{_BLANK}{term}"


def _tail(iri: str) -> str:
    return iri.rstrip("#/").rpartition("/")[2].rpartition("#")[2]


def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).replace("_", " ")


def _curie(iri: str) -> str:
    return f"{match[1]}:{match[2]}" if (match := _OBO_IRI.match(iri)) else iri


def _codes(graph: _Graph) -> dict[str, str]:
    """Where most classes have codes, the rest are scaffolding. Otherwise a class goes by the end of its IRI."""
    codes = {iri: code for iri in graph.classes if (code := graph.first(iri, _CODES))}
    if not codes:
        return {iri: _tail(iri) for iri in graph.classes}
    named = [iri for iri in graph.classes if iri in codes or graph.first(iri, _LABELS)]
    codes |= {iri: _curie(iri) for iri in named if iri not in codes and _curie(iri) != iri}
    return codes if 2 * len(codes) >= len(named) else {iri: codes.get(iri) or _tail(iri) for iri in graph.classes}


def _entry(graph: _Graph, iri: str, codes: dict[str, str]) -> Entry:
    code = codes[iri]

    def as_name(text: str) -> str:
        if text.startswith(code) and (rest := re.match(r"[.:]?\s+(?:- )?(\S.*)", text[len(code) :], re.DOTALL)):
            return rest[1] if any(map(str.isdigit, code)) or rest[0][0] == "." else text
        return text if " " in text else text.replace("_", " ")

    label = graph.first(iri, _LABELS)
    if label.startswith(f"{code}. "):  # a label for display, whose clean title is an alternative label
        label = next((title for title in graph.texts(iri, "altLabel") if label.endswith(title)), label)
    entry = Entry(code, as_name(label) or _words(_tail(iri)))
    for name in list(graph.nodes[iri]):
        if field := _FIELD_OF.get(name):
            texts = graph.texts(iri, name)
            entry.add(field, *(map(as_name, texts) if field in {"synonyms", "related_names"} else texts))
        if name in _PROPERTIES:
            entry.add("properties", *graph.texts(iri, name), key=_PROPERTIES[name])
        if name in _HISTORY:
            for value in graph.nodes[iri][name]:
                target = value.value if isinstance(value, Literal) else value
                entry.link(codes.get(target) or _curie(target), _HISTORY[name], EdgeKind.HISTORICAL)
    entry.add("xrefs", *map(_curie, graph.links(iri, "exactMatch")))
    if cui := graph.first(iri, ("cui",)):
        entry.add("xrefs", f"UMLS:{cui}")
    entry.scalars["group"] = TYPE_GROUPS.get(graph.first(iri, ("tui",)), "")
    retired = any(
        _tail(kind) in {"ObsoleteClass", "DeprecatedClass"} for kind in graph.links(iri, "subClassOf", "type")
    )
    entry.scalars["active"] = not retired and graph.first(iri, ("deprecated",)).lower() not in {"true", "1"}
    for target in graph.links(iri, "related"):
        entry.link(codes.get(target, ""), "related to")
    _link_superclasses(graph, iri, codes, entry)
    return entry


def _link_superclasses(graph: _Graph, iri: str, codes: dict[str, str], entry: Entry) -> None:
    """Named parents, found through scaffolding and intersections, and simple restrictions as typed edges."""
    waiting = graph.links(iri, *_PARENTS) + [
        node for node in graph.links(iri, "equivalentClass") if node.startswith(_BLANK)
    ]
    seen = set(waiting)
    for node in waiting:
        if node in codes:
            entry.link(codes[node])
        elif properties := graph.links(node, "onProperty"):
            for filler in graph.links(node, *_FILLERS):
                entry.link(codes.get(filler, ""), _relation(graph, properties[0]))
        elif node in graph.classes or node.startswith(_BLANK):
            further = [
                next_one
                for next_one in graph.links(node, *_PARENTS, "intersectionOf", "first", "rest")
                if next_one not in seen
            ]
            seen.update(further)
            waiting.extend(further)
        elif not node.startswith(_BUILT_IN):
            entry.link(_curie(node))  # never declared, so it is reported as dangling


def _relation(graph: _Graph, iri: str) -> str:
    name = _RELATIONS.get(_tail(iri)) or graph.first(iri, _LABELS) or _tail(iri)
    return _words(name.removeprefix("UNDEFINED_")).lower().replace("is part of", "part of")


def _info(graph: _Graph, codes: dict[str, str]) -> ReleaseInfo:
    header = graph.headers[0] if graph.headers else ""
    bases = Counter(iri.removesuffix(code) for iri, code in codes.items() if iri.endswith(code))
    base = bases.most_common(1)[0][0] if bases.total() > len(codes) / 2 else ""
    title = graph.first(header, ("title", *_LABELS)) or _tail(header).removesuffix(".owl")
    version = graph.first(header, ("versionInfo", "hasVersion", "hasDate", "modified"))
    version = re.sub(r"^(\d{4}-\d\d-\d\d)T\d\d:.*", r"\1", version)
    system = header if header.startswith("http") else ""
    return ReleaseInfo("rdf", title.upper() if len(title) <= 4 else title, version[:60], system, iri_base=base)
