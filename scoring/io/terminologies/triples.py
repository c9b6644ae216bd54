"""RDF/XML, Turtle and N-Triples as frames of statements, so that no triple is handled one by one in Python."""

import re
from collections.abc import Iterator
from itertools import islice

import polars as pl
import pyoxigraph
from pyoxigraph import RdfFormat

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Reading, primary_language
from scoring.io.text import read_text
from scoring.io.xml import plain_xml, root_name

BLANK = "_:"

_BATCH_TRIPLES = 200_000
_DEEP_NESTING = re.compile(rb"(?:<<\(?[^<>]{0,200}(?:<[^<>]{0,200}>[^<>]{0,200}){0,2}){64}")
_ABOUT_AXIOMS = ["annotatedsource", "annotatedproperty", "annotatedtarget"]  # much of an OBO ontology, and never used
_WANTED, _UNTAGGED, _FOREIGN = range(3)


class _ByName:
    """Statements, to be looked up by their property. They come in the order of the names asked for."""

    def __init__(self, statements: pl.DataFrame) -> None:
        self._parts, self._none = statements.partition_by("name", as_dict=True), statements.clear()

    def __call__(self, *names: str) -> pl.DataFrame:
        found = [self._parts[key] for name in names if (key := (name.lower(),)) in self._parts]
        return pl.concat(found) if found else self._none


class Graph:
    """Statements as frames of `subject`, `name` and `value`: `links` to other resources, and `literals`.

    A property is named by the last part of its IRI, in any letter case, since publishers repeat the same few names in
    namespaces of their own.
    """

    def __init__(self, reading: Reading) -> None:
        batches = [batch for source in reading.sources for batch in _statements(source, reading)]
        links, literals = (pl.concat(frames) for frames in zip(*batches, strict=True))
        literals = _with_fit(literals, reading)
        self.links, self.literals = _ByName(links), _ByName(literals)
        texts = pl.concat([literals, self._on_nodes_of_their_own(links)])
        self._texts = _ByName(texts.sort("fit", maintain_order=True))

    def texts(self, *names: str) -> pl.DataFrame:
        """Those in the wanted language, or in none."""
        texts = self._texts(*names)
        return texts.filter(texts["fit"] != _FOREIGN)

    def first(self, *names: str) -> pl.DataFrame:
        """Each `subject` with one `value`: its first text in the wanted language, or else in any."""
        texts = self._texts(*names)
        if _FOREIGN in texts["fit"]:
            texts = texts.sort(pl.col("fit") == _FOREIGN, maintain_order=True)
        return texts["subject", "value"].filter(texts["subject"].is_first_distinct())

    def _on_nodes_of_their_own(self, links: pl.DataFrame) -> pl.DataFrame:
        """Some ontologies put each text on a node, as SKOS-XL does.

        The codes that such a term of WHO's points to follow it in brackets, as in the printed classification.
        """
        references = self.literals("text").lazy().select(value="subject", codes=pl.col("value").str.split(" "))
        pointed_to = self.links("clamlReferences").lazy().join(references, on="value").explode("codes")
        codes = pointed_to.group_by("subject").agg(pl.col("codes").sort()).with_columns(pl.col("codes").list.join(", "))
        terms = self.literals("literalForm", "label", "value").lazy()
        terms = terms.join(codes, on="subject", how="left", maintain_order="left")
        terms = terms.select("fit", node="subject", value=pl.coalesce(pl.format("{} ({})", "value", "codes"), "value"))
        uses = links.lazy().filter(~pl.col("name").is_in(["type", "subclassof"])).rename({"value": "node"})
        return uses.join(terms, on="node", maintain_order="left").select("subject", "name", "value", "fit").collect()


def last_part(iri: pl.Expr) -> pl.Expr:
    return iri.str.strip_chars_end("#/").str.split("/").list.last().str.split("#").list.last()


def _with_fit(literals: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """With how well each one's language fits the wanted one, in place of that language."""
    is_label = pl.col("name").is_in(["label", "preflabel", "literalform"])
    tags = literals.group_by("language").agg(labels=is_label.sum()).sort("labels", "language", descending=True)
    labels = {tag: count for tag, count in tags.rows() if count}
    mostly_untagged = 2 * labels.get("", 0) >= sum(labels.values())
    language = "en" if mostly_untagged and not reading.options.language else reading.language(labels)
    fits = {tag: _WANTED for tag in tags["language"] if primary_language(tag) == language} | {"": _UNTAGGED}
    return literals.select("subject", "name", "value", fit=pl.col("language").replace_strict(fits, default=_FOREIGN))


def _statements(source: Source, reading: Reading) -> Iterator[list[pl.DataFrame]]:
    """Links and literals, a batch at a time."""
    if root_name(source) == "RDF":
        data, syntax = plain_xml(source), RdfFormat.RDF_XML
    else:
        data, syntax = read_text(source).encode(), RdfFormat.TURTLE
        if _DEEP_NESTING.search(data):
            raise InputError(f"{source.name} nests its triples beyond the limit.")
    try:
        has_company = len(reading.sources) > 1  # two files may give their blank nodes the same names
        triples = pyoxigraph.parse(data, syntax, base_iri="urn:file:/", lenient=True, rename_blank_nodes=has_company)
        is_full = True
        while is_full:
            reading.progress("Reading concepts")
            written = pyoxigraph.serialize(islice(triples, _BATCH_TRIPLES), format=RdfFormat.N_TRIPLES)
            lines = pl.read_lines(written or b"\n")
            is_full = lines.height >= _BATCH_TRIPLES
            yield _split(lines, source.name)
    except pl.exceptions.ComputeError:
        raise InputError(f"{source.name} has a quote or a line break within a language tag or an IRI.") from None
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{source.name} is cut short, or is not valid {syntax.name}: {error}") from None


def _split(lines: pl.DataFrame, file: str) -> list[pl.DataFrame]:
    """N-Triples as pyoxigraph writes them, such as `<subject> <property> "text"@en .`, into links and literals."""
    term = pl.col("term")
    parts = lines.select(_cut("line", " <", "subject", "rest")).select("subject", _cut("rest", "> ", "iri", "term"))
    iris = parts.select(pl.col("iri").unique()).with_columns(name=last_part(pl.col("iri")).str.to_lowercase())
    names = iris.filter(~pl.col("name").is_in(_ABOUT_AXIOMS)).cast({"name": pl.Categorical})
    parts = parts.join(names, on="iri", maintain_order="left")
    parts = parts.with_columns(_unbracketed(pl.col("subject")), is_literal=term.str.starts_with('"'))
    links = parts.filter(~pl.col("is_literal"))
    links = links.select("subject", "name", value=_unbracketed(term.str.strip_suffix(" .")), file=pl.lit(file))
    literals = parts.filter("is_literal").with_columns(tail=term.str.split('"').list.last())
    tail = pl.col("tail")
    literals = literals.select(
        "subject",
        "name",
        value=term.str.strip_suffix(tail).str.json_decode(pl.String).str.strip_chars(),  # both escape text alike
        language=pl.when(tail.str.starts_with("@")).then(tail.str.strip_chars("@ .")).otherwise(pl.lit("")),
    )
    return [links, literals.filter(pl.col("value") != "")]


def _cut(column: str, mark: str, *names: str) -> pl.Expr:
    return pl.col(column).str.splitn(mark, 2).struct.rename_fields(names).struct.unnest()


def _unbracketed(term: pl.Expr) -> pl.Expr:
    return term.str.strip_prefix("<").str.strip_suffix(">")
