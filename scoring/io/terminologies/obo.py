"""OBO flat files. The grammar is read leniently, since many published ontologies stray from it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

import polars as pl

from scoring.errors import InputError
from scoring.io.sources import Source
from scoring.io.terminologies.draft import GENUS, MANY_MISSING_PARENTS, Collector, Draft, Entry, Reading, edge_kinds
from scoring.io.text import opening, read_lines
from scoring.terminology import EdgeKind, ReleaseInfo

HISTORY = {"replaced_by": "replaced by", "consider": "possibly replaced by"}
PART_RELATIONS = {"BFO:0000050": "part of", "BFO:0000051": "has part"}
_SIGN = re.compile(r"\Aformat-version:|^\[(?:Term|Typedef)\]\s*$", re.MULTILINE)
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*+)"\s*(\w*)')
_LOOSELY_QUOTED = re.compile(r'"(.*)"\s*(\w*)[^"\[]*\[')  # with unescaped quotes inside
_TRAILER = re.compile(r'\s(?:!\s.*|\{[\w:/.#-]+=".*)$')
_ESCAPE = re.compile(r"\\(.)")
_OLD_SYNONYMS = {
    "exact_synonym": "EXACT",
    "narrow_synonym": "",
    "broad_synonym": "",
    "related_synonym": "",
    "synonym": "",
}

_Clauses = list[tuple[str, str]]


def recognises(source: Source) -> bool:
    return _SIGN.search(opening(source)) is not None


def read(reading: Reading) -> Draft:
    collector = Collector(reading)
    header: dict[str, str] = {}
    relations = dict(PART_RELATIONS)
    for source in reading.sources:
        for kind, row, clauses in _stanzas(source, reading, collector):
            if kind == "[Term]":
                collector.take(_entry(clauses), source.name, row)
            elif kind == "[Typedef]" and {"id", "name"} <= (typedef := dict(clauses)).keys():
                relations[_word(typedef["id"])] = _plain(typedef["name"])
            elif not kind:
                header = _header(clauses) | header
    title = header.get("title") or PurePosixPath(header.get("ontology", "")).stem.upper()
    dated = re.search(r"\d{4}-\d\d-\d\d", version := header.get("data-version", ""))
    draft = collector.draft(ReleaseInfo("obo", title, dated[0] if dated else version))
    # Relations are named at the end of the file, and only a name shows which kind of relation it is.
    name = pl.col("type").replace(relations).str.replace_all("_", " ", literal=True)
    kinds = pl.when(kind=EdgeKind.ATTRIBUTE.value).then(edge_kinds(name)).otherwise("kind")
    return replace(draft, edges=draft.edges.with_columns(type=name, kind=kinds))


def _stanzas(source: Source, reading: Reading, collector: Collector) -> Iterator[tuple[str, int, _Clauses]]:
    kind, row, clauses, raw = "", 0, _Clauses(), ""
    stray = []
    for number, raw in enumerate(read_lines(source), start=1):
        line = raw.strip()
        if not line or line[0] == "!":
            continue
        if line[0] == "[":
            yield kind, row, clauses
            kind, row, clauses = line[: line.find("]") + 1] or line, number, []
            continue
        tag, colon, value = line.partition(":")
        if colon:
            clauses.append((tag, value.lstrip()))
        else:
            stray.append(f"line {number}")
    if _is_cut_short(raw, kind, clauses, collector):
        raise InputError(f"{source.name} is cut short: it ends within a term. Download or copy it again.")
    reading.report.warn_about(f"Lines of {source.name} that are not `tag: value`, left out", stray)
    yield kind, row, clauses


def _is_cut_short(last_line: str, kind: str, clauses: _Clauses, collector: Collector) -> bool:
    """OBO has no end mark, so only the last stanza can show it. A missing line break counts with another sign."""
    if kind and not clauses:
        return True
    if last_line.endswith(("\n", "\r")):
        return False
    edges = (edge for entry in collector.entries.values() for edge in entry.edges)
    parents = {target for target, relation, _ in edges if relation == "is a"}
    return (
        (kind == "[Term]" and "name" not in dict(clauses))
        or (bool(last_line.strip()) and not last_line.startswith("!") and not last_line.partition(":")[2].strip())
        or last_line.replace('\\"', "").count('"') % 2 == 1
        or len(parents - collector.entries.keys()) >= MANY_MISSING_PARENTS
    )


def _header(clauses: _Clauses) -> dict[str, str]:
    titles = [
        _quoted(value.partition(" ")[2])[0] for tag, value in clauses if _word(value).endswith((":title", "/title"))
    ]
    return dict(clauses) | ({"title": titles[0]} if titles else {})


def _entry(clauses: _Clauses) -> Entry:
    entry = Entry()
    for tag, value in clauses:
        if tag in _OLD_SYNONYMS:
            text, scope = _quoted(value)
            entry.add("synonyms" if (_OLD_SYNONYMS[tag] or scope.upper()) == "EXACT" else "related_names", text)
        elif tag == "is_a":
            entry.link(_word(value))
        elif tag in {"xref", "xref_analog"}:
            entry.add("xrefs", _word(value.replace(": ", ":", 1)))
        elif tag == "id":
            entry.code = _word(value)
        elif tag == "name":
            entry.label = entry.label or _plain(value)
        elif tag == "def":
            entry.add("definitions", _quoted(value)[0])
        elif tag == "comment":
            entry.add("properties", _plain(value), key="comment")
        elif tag == "alt_id":
            entry.add("xrefs", _word(value))
            entry.add("properties", _word(value), key="former code")
        elif tag in {"relationship", "intersection_of"} and len(words := _plain(value).split()) > 1:
            entry.link(words[1], words[0])
        elif tag == "intersection_of":
            entry.link(_word(value), GENUS)
        elif tag == "is_obsolete":
            entry.scalars["active"] = _word(value).lower() != "true"
        elif tag == "namespace":
            entry.scalars["tag"] = _word(value).replace("_", " ")
        elif tag in HISTORY:
            entry.link(_word(value), HISTORY[tag], EdgeKind.HISTORICAL)
    return entry


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: " " if match[1] in "ntW" else match[1], text) if "\\" in text else text


def _word(value: str) -> str:
    return _unescape(value.split(maxsplit=1)[0].partition("{")[0].partition("!")[0]) if value else ""


def _plain(value: str) -> str:
    return _unescape(_TRAILER.sub("", value))


def _quoted(value: str) -> tuple[str, str]:
    """The quoted text, and the word after it."""
    match = _QUOTED.match(value)
    if match and not match[2].isupper() and value[match.start(2) :][:1] not in "[{!":
        match = _LOOSELY_QUOTED.match(value) or match
    return (_unescape(match[1]), match[2]) if match else (_plain(value).removesuffix("[]").strip('" '), "")
