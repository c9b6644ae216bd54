"""OWL classes and SKOS concepts, in RDF/XML, Turtle or N-Triples."""

import re

import polars as pl

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.sources import Source
from scoring.io.terminologies.draft import GENUS, Draft, Reading, as_values, edge_kinds, one_per_code, soundly_coded
from scoring.io.terminologies.identity import OBO_BASE
from scoring.io.terminologies.obo import HISTORY, PART_RELATIONS
from scoring.io.terminologies.triples import BLANK, Graph, last_part
from scoring.io.text import opening
from scoring.io.xml import root_name
from scoring.terminology import EdgeKind, ReleaseInfo
from scoring.terminology.groups import TYPE_GROUPS

_CODES = ("code", "icdCode", "notation", "id", "NHC0")
_LABELS = ("prefLabel", "P108", "preferred_name", "label", "icdTitle", "title")
_NAMES = {
    "synonyms": "prefLabel label altLabel hasExactSynonym hasSynonym synonym IAO_0000118 alternative_term P90 FULL_SYN",
    "related_names": "hasRelatedSynonym hasBroadSynonym hasNarrowSynonym hiddenLabel",
}
_TEXTS = {
    "definitions": "definition hasDefinition IAO_0000115 P97 description scopeNote",
    "inclusions": "inclusion",
    "exclusions": "exclusion",
    "xrefs": "hasDbXref hasAlternativeId",
}
_PROPERTIES = {"comment": "comment note", "example": "example", "former code": "hasAlternativeId"}
_HISTORY = {HISTORY["replaced_by"]: "IAO_0100001 isReplacedBy", HISTORY["consider"]: "consider"}
_PARENTS = ("subClassOf", "broader", "broaderTransitive", "broaderGeneric")
_FILLERS = ("someValuesFrom", "allValuesFrom", "hasValue", "onClass")

_W3 = "http://www.w3.org/"
_OWL, _SKOS = f"{_W3}2002/07/owl#", f"{_W3}2004/02/skos/core#"
_CLASSES = [f"{_OWL}Class", f"{_W3}2000/01/rdf-schema#Class", f"{_SKOS}Concept"]
_HEADERS = [f"{_OWL}Ontology", f"{_SKOS}ConceptScheme"]
_NO_CONCEPTS = [*_HEADERS, f"{_SKOS}Collection", f"{_SKOS}OrderedCollection", f"{_W3}2008/05/skos-xl#Label"]
_BUILT_IN = r"^(?:_:|http://www\.w3\.org/|http://www\.geneontology\.org/formats/oboInOwl#)"
_SEMANTIC_TYPE = "http://purl.bioontology.org/ontology/STY/"  # BioPortal appends these to each vocabulary of the UMLS
_LONGEST_VERSION = 40  # anything longer is a remark
_TURTLE = re.compile(
    r"^\s*(?:@?(?:prefix\s+[\w.-]*:|base)\s*<|<https?:[^>\s]*>\s+(?:<https?:|a\s))", re.IGNORECASE | re.MULTILINE
)

_SUBJECT, _VALUE, _CODE = pl.col("subject"), pl.col("value"), pl.col("code")


def recognises(source: Source) -> bool:
    if _TURTLE.search(opening(source)[:4096]) or source.suffix in {".ttl", ".nt", ".n3"}:
        return True
    return root_name(source) == "RDF"


def read(reading: Reading) -> Draft:
    graph, report = Graph(reading), reading.report
    classes = _classes(graph)
    report.read += classes.height
    is_type = _SUBJECT.str.starts_with(_SEMANTIC_TYPE)
    coded = report.skip(classes, is_type & ~is_type.all(), "semantic types that come with the vocabulary")
    coded = report.skip(_with_codes(graph, coded), _CODE.is_null(), "classes without a code")
    concepts = soundly_coded(report, _described(graph, coded))
    codes = concepts.select("subject", "code")
    edges = pl.concat([_superclasses(graph, codes, classes["subject"]), _other_edges(graph, codes)])
    return Draft(_info(graph, codes), one_per_code(concepts), _values(graph, codes), edges)


def _beside(frame: pl.DataFrame, **values: pl.DataFrame) -> pl.DataFrame:
    """With a column for each of `values`, which have at most one row for a subject."""
    for name, found in values.items():
        if found.is_empty():
            frame = frame.with_columns(pl.lit(None, pl.String).alias(name))
        else:
            frame = frame.join(found.rename({"value": name}), on="subject", how="left", maintain_order="left")
    return frame


def _words(name: pl.Expr) -> pl.Expr:
    return name.str.replace_all("([a-z])([A-Z])", "$1 $2").str.replace_all("_", " ", literal=True)


def _curie(iri: pl.Expr) -> pl.Expr:
    return iri.str.replace(rf"^{OBO_BASE}([A-Za-z][A-Za-z0-9_]*)_([^/#_]+)$", "$1:$2")


def _classes(graph: Graph) -> pl.DataFrame:
    """Whatever is declared as a class or a concept, or is spoken of as one."""
    is_declaration = pl.col("name") == "type"
    statements = graph.links("type", *_PARENTS, "inScheme", "topConceptOf")
    others = statements.filter(is_declaration, _VALUE.is_in(_NO_CONCEPTS))["subject"]
    found = statements.filter(~is_declaration | _VALUE.is_in(_CLASSES)).filter(_SUBJECT.is_first_distinct())
    found = found.filter(~_SUBJECT.str.contains(_BUILT_IN), ~_SUBJECT.is_in(others.implode()))
    return found.select("subject", "file").with_row_index("row", offset=1)


def _with_codes(graph: Graph, classes: pl.DataFrame) -> pl.DataFrame:
    """Where most classes have codes, the rest are scaffolding. Otherwise a class goes by the end of its IRI."""
    classes = _beside(classes, code=graph.first(*_CODES), label=graph.first(*_LABELS))
    if classes["code"].count():
        is_obo_term = pl.col("label").is_not_null() & (_curie(_SUBJECT) != _SUBJECT)
        classes = classes.with_columns(_CODE.fill_null(pl.when(is_obo_term).then(_curie(_SUBJECT))))
        if 2 * classes["code"].count() >= classes.select(pl.coalesce("code", "label").count()).item():
            return classes
    short = classes.with_columns(short=_CODE.fill_null(last_part(_SUBJECT)))
    # Two namespaces may have a class of the same name.
    return short.with_columns(_CODE.fill_null(pl.when(pl.col("short").is_unique()).then("short").otherwise(_SUBJECT)))


def _as_name(text: pl.Expr) -> pl.Expr:
    """Without the code that a label for display starts with, and with spaces for the underscores of Left_Kidney."""
    rest = text.str.strip_prefix(_CODE)
    follows_code = (rest != text) & rest.str.contains(r"^[.:]?\s+\S")
    return (
        pl.when(follows_code & (_CODE.str.contains(r"\d") | rest.str.starts_with(".")))
        .then(rest.str.strip_chars_start(".:").str.strip_chars_start().str.strip_prefix("- "))
        .when(text.str.contains(" ", literal=True))
        .then(text)
        .otherwise(text.str.replace_all("_", " ", literal=True))
    )


def _described(graph: Graph, classes: pl.DataFrame) -> pl.DataFrame:
    label = pl.col("label")
    # In the ICF, the clean title of a label such as "b1. CHAPTER 1 MENTAL FUNCTIONS" is an alternative label.
    titles = classes.filter(label.str.starts_with(_CODE + ". ")).join(
        graph.texts("altLabel"), on="subject", maintain_order="right"
    )
    titles = titles.filter(label.str.ends_with(_VALUE)).filter(_SUBJECT.is_first_distinct()).select("subject", "value")
    facts = {"type": "tui", "deprecated": "deprecated", "tag": "hasOBONamespace"}
    classes = _beside(classes, title=titles, **{fact: graph.first(name) for fact, name in facts.items()})
    retired = graph.links("subClassOf", "type").filter(_VALUE.str.contains("[#/](?:Obsolete|Deprecated)Class$"))
    deprecated = pl.col("deprecated").str.to_lowercase().is_in(["true", "1"]).fill_null(False)
    unnamed = pl.when(label.is_null()).then(_SUBJECT)
    return classes.select(
        *("subject", "file", "row", "code"),
        label=_as_name(pl.coalesce("title", label)).fill_null(_words(last_part(unnamed))),
        tag=pl.col("tag").str.replace_all("_", " ", literal=True),
        group=pl.col("type").replace_strict(TYPE_GROUPS, default=""),
        active=~deprecated & ~_SUBJECT.is_in(retired["subject"].implode()),
    )


def _values(graph: Graph, codes: pl.DataFrame) -> pl.DataFrame:
    def of_concepts(statements: pl.DataFrame) -> pl.DataFrame:
        return statements.join(codes, on="subject", maintain_order="left")

    def texts(meanings: dict[str, str]) -> pl.DataFrame:
        found = (graph.texts(*names.split()).with_columns(meaning=pl.lit(key)) for key, names in meanings.items())
        return of_concepts(pl.concat(found))

    meaning = pl.col("meaning")
    return pl.concat(
        [
            as_values(texts(_NAMES), meaning, _as_name(_VALUE)),
            as_values(texts(_TEXTS), meaning, _VALUE),
            as_values(texts(_PROPERTIES), "properties", _VALUE, key=meaning),
            as_values(of_concepts(graph.links("exactMatch")), "xrefs", _curie(_VALUE)),
            as_values(of_concepts(graph.texts("cui", "P207")), "xrefs", "UMLS:" + _VALUE),
        ]
    )


def _edges(links: pl.DataFrame, codes: pl.DataFrame, kind: pl.Expr) -> pl.DataFrame:
    """From `subject`, `type` and `value`. A value that is no concept stays, and is reported as dangling."""
    links = links.join(codes.rename({"code": "source"}), on="subject")
    links = links.join(codes, left_on="value", right_on="subject", how="left")
    undeclared = _curie(pl.when(_CODE.is_null()).then(_VALUE))
    return links.select("source", target=_CODE.fill_null(undeclared), type="type", kind=kind)


def _other_edges(graph: Graph, codes: pl.DataFrame) -> pl.DataFrame:
    related = graph.links("related").filter(_VALUE.is_in(codes["subject"].implode()))
    links = [related.select("subject", "value", type=pl.lit("related to"), kind=pl.lit(EdgeKind.ATTRIBUTE.value))]
    for relation, names in _HISTORY.items():
        for found in (graph.links(*names.split()), graph.literals(*names.split())):
            links.append(
                found.select("subject", "value", type=pl.lit(relation), kind=pl.lit(EdgeKind.HISTORICAL.value))
            )
    return _edges(pl.concat(links), codes, pl.col("kind"))


def _superclasses(graph: Graph, codes: pl.DataFrame, classes: pl.Series) -> pl.DataFrame:
    """Named parents, found through scaffolding and intersections, and simple restrictions as typed edges."""
    is_concept = _VALUE.is_in(codes["subject"].implode())
    asserted = pl.concat(
        [
            graph.links(*_PARENTS, "intersectionOf", "first", "rest").select("subject", "value"),
            graph.links("narrower").select(subject="value", value="subject"),
        ]
    )
    defining = graph.links("equivalentClass").filter(_VALUE.str.starts_with(BLANK)).select("subject", "value")
    steps = pl.concat([asserted.with_columns(type=pl.lit("is a")), defining.with_columns(type=pl.lit(GENUS))])
    reached = _reached(steps, codes)
    parents = reached.filter(is_concept | ~(_VALUE.str.contains(_BUILT_IN) | _VALUE.is_in(classes.implode())))
    fillers = graph.links(*_FILLERS).filter(is_concept).select("subject", "value")
    restrictions = fillers.join(_relations(graph), on="subject")
    typed = reached.select("subject", node="value").join(restrictions, left_on="node", right_on="subject")
    return _edges(pl.concat([parents, typed.select(parents.columns)]), codes, edge_kinds(pl.col("type")))


def _reached(steps: pl.DataFrame, codes: pl.DataFrame) -> pl.DataFrame:
    """Each concept with every node that steps lead to, short of passing through another concept."""
    from_concept = steps["subject"].is_in(codes["subject"].implode())
    reached = latest = steps.filter(from_concept)
    onward = steps.filter(~from_concept).select(value="subject", further="value")
    for _ in range(limits.HIERARCHY_DEPTH):
        latest = latest.join(onward, on="value").select("subject", pl.col("further").alias("value"), "type")
        if latest.is_empty():
            return reached
        latest = latest.unique().join(reached, on=reached.columns, how="anti")
        reached = pl.concat([reached, latest])
    raise InputError(f"A class is defined in more steps than the limit of {limits.HIERARCHY_DEPTH:,}.")


def _relations(graph: Graph) -> pl.DataFrame:
    """Each restriction's property, in words, as `type`."""
    uses = graph.links("onProperty").select("subject", property="value")
    properties = _beside(uses.select(subject=pl.col("property").unique()), label=graph.first(*_LABELS))
    own = last_part(_SUBJECT)
    name = pl.coalesce(own.str.replace("_", ":").replace_strict(PART_RELATIONS, default=None), "label", own)
    words = _words(name.str.strip_prefix("UNDEFINED_")).str.to_lowercase().str.replace("is part of", "part of")
    return uses.join(properties.select(property="subject", type=words), on="property").drop("property")


def _info(graph: Graph, codes: pl.DataFrame) -> ReleaseInfo:
    header = next(iter(graph.links("type").filter(_VALUE.is_in(_HEADERS))["subject"]), "")

    def stated(*names: str) -> str:
        return next(iter(graph.first(*names).filter(subject=header)["value"]), "")

    bases = codes.filter(_SUBJECT.str.ends_with(_CODE)).select(_SUBJECT.str.strip_suffix(_CODE)).to_series()
    base = str(bases.mode().min()) if 2 * len(bases) > codes.height else ""
    title = stated("title", *_LABELS) or re.split("[#/]", header.rstrip("#/"))[-1].removesuffix(".owl")
    version = stated("versionInfo", "hasVersion", "hasDate", "modified")
    if not 0 < len(version) <= _LONGEST_VERSION:  # the OBO Foundry's releases are dated in their address
        address = graph.links("versionIRI").filter(subject=header)["value"]
        version = next(iter(re.findall(r"\d{4}-\d\d-\d\d", " ".join([*address, version]))), "")
    version = re.sub(r"^(\d{4}-\d\d-\d\d)T\d\d:.*", r"\1", version)
    system = header if header.startswith("http") else ""
    return ReleaseInfo("rdf", title.upper() if len(title) <= 4 else title, version, system, iri_base=base)
