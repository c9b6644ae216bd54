"""SSSOM/TSV: writes version 1.0, and reads 1.0 and 1.1."""

import re
import uuid
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote

import polars as pl
import yaml

from scoring.errors import InputError
from scoring.io.export import csv_chunks
from scoring.io.maps.identifiers import curie_of
from scoring.io.maps.records import NAMESPACE, Parsed, Record, folded, iso_date, record_of
from scoring.io.sources import Source
from scoring.io.tables import Column, Table
from scoring.io.text import read_text
from scoring.mapping.links import Link, MapInfo, Relation, Status
from scoring.terminology import ReleaseInfo

PREDICATES = {
    Relation.EXACT: "skos:exactMatch",
    Relation.BROADER: "skos:broadMatch",
    Relation.NARROWER: "skos:narrowMatch",
    Relation.OVERLAPPING: "skos:closeMatch",
    Relation.RELATED: "skos:relatedMatch",
}
_RELATIONS = {folded(predicate.partition(":")[2]): relation for relation, predicate in PREDICATES.items()} | {
    "equivalentclass": Relation.EXACT,
    "equivalentproperty": Relation.EXACT,
    "sameas": Relation.EXACT,
    "subclassof": Relation.BROADER,
    "subpropertyof": Relation.BROADER,
    "superclassof": Relation.NARROWER,
    "hasdbxref": Relation.RELATED,
    "seealso": Relation.RELATED,
}
_NO_TERM = "sssom:NoTermFound"
_NO_TERMS = (folded(_NO_TERM), "sssomnomapping")
_MANUAL, _AUTOMATIC = "semapv:ManualMappingCuration", "semapv:CompositeMatching"
_NO_LICENSE = "https://w3id.org/sssom/license/unspecified"
_PREFIXES = {
    "semapv": "https://w3id.org/semapv/vocab/",
    "simweb": NAMESPACE,
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "sssom": "https://w3id.org/sssom/",
}
_SLOTS = {
    "subject_label": "source_label",
    "object_label": "target_label",
    "author_label": "author",
    "reviewer_label": "reviewer",
    "mapping_date": "date",
    "confidence": "confidence",
    "comment": "comment",
}
_OTHER = ("status", "perspective", "no_map_reason", "bulk")  # in the slot `other`, as key=value|key=value
_WRITTEN = (
    *("subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label"),
    *("mapping_justification", "author_id", "author_label", "reviewer_id", "reviewer_label", "mapping_date"),
    *("confidence", "other", "comment"),
)
COLUMNS = [
    Column(
        name,
        required=name == "predicate_id",
        identifier=name in ("subject_id", "object_id"),
        verbatim=name == "comment",
    )
    for name in (*_WRITTEN, "reviewer_agreement")
]


def write(info: MapInfo, links: Sequence[Link]) -> bytes:
    return _write(info, links, _set_id(info), info.title)


def write_rejections(info: MapInfo, links: Sequence[Link]) -> bytes:
    """A set of its own, since many tools overlook `predicate_modifier` and would take a rejection for a link."""
    return _write(info, links, f"{_set_id(info)}#rejections", f"{info.title} (rejected suggestions)".strip())


def _set_id(info: MapInfo) -> str:
    return info.uri or uuid.uuid5(uuid.NAMESPACE_URL, NAMESPACE + info.title).urn


def _write(info: MapInfo, links: Sequence[Link], set_id: str, title: str) -> bytes:
    prefixes = dict(_PREFIXES)
    rows = pl.DataFrame([_row(link, info, prefixes) for link in links], schema=dict.fromkeys(_WRITTEN, pl.String))
    metadata = {
        "curie_map": dict(sorted(prefixes.items())),
        "mapping_set_id": set_id,
        "mapping_set_version": info.version,
        "mapping_set_title": title,
        "mapping_set_description": info.description,
        "license": info.license or _NO_LICENSE,
        "subject_source": f"simweb:terminology/{quote(info.source.title or 'source', safe='')}",
        "subject_source_version": info.source.version,
        "object_source": f"simweb:terminology/{quote(info.target.title or 'target', safe='')}",
        "object_source_version": info.target.version,
        "publication_date": info.date and info.date.isoformat(),
    }
    block = yaml.safe_dump(
        {key: value for key, value in metadata.items() if value}, sort_keys=False, allow_unicode=True
    )
    header = "".join(f"#{line}\n" for line in block.removesuffix("\n").split("\n"))
    return header.encode() + b"".join(csv_chunks(rows, separator="\t", bom=False))


def _row(link: Link, info: MapInfo, prefixes: dict[str, str]) -> Record:
    record = record_of(link)
    automatic = link.bulk or (link.status == Status.PROPOSED and not link.author)
    return {slot: record[name] for slot, name in _SLOTS.items()} | {
        "subject_id": curie_of(link.source_code, info.source, "source", prefixes),
        "predicate_id": PREDICATES[link.relation or Relation.EXACT],
        "predicate_modifier": "Not" if link.status == Status.REJECTED else "",
        "object_id": _NO_TERM if link.no_map else curie_of(link.target_code, info.target, "target", prefixes),
        "mapping_justification": _AUTOMATIC if automatic else _MANUAL,
        "author_id": _person_id(link.author, prefixes),
        "reviewer_id": _person_id(link.reviewer, prefixes),
        "other": "|".join(f"{name}={record[name]}" for name in _OTHER if record[name]),
    }


def _person_id(names: str, prefixes: dict[str, str]) -> str:
    """A person who came from another SSSOM file with only an ORCID keeps it."""
    people = [name for name in names.split("|") if name]
    orcids = {name for name in people if re.fullmatch(r"orcid:[0-9X-]{19}", name)}
    if orcids:
        prefixes["orcid"] = "https://orcid.org/"
    return "|".join(name if name in orcids else f"simweb:person/{quote(name, safe='')}" for name in people)


def read(table: Table, beside: Sequence[Source]) -> Parsed:
    """`beside` are the YAML files that came with the table."""
    metadata = _metadata(table, beside)
    texts = {key: value for key, value in metadata.items() if isinstance(value, str)}
    curies = metadata.get("curie_map")
    prefixes = {key: base for key, base in curies.items() if isinstance(base, str)} if isinstance(curies, dict) else {}
    info = MapInfo(
        title=texts.get("mapping_set_title", ""),
        uri=texts.get("mapping_set_id", ""),
        version=texts.get("mapping_set_version", ""),
        description=texts.get("mapping_set_description", ""),
        license=texts.get("license", "").replace(_NO_LICENSE, ""),
        date=iso_date(texts.get("publication_date", "")),
        source=ReleaseInfo("", version=texts.get("subject_source_version", "")),
        target=ReleaseInfo("", version=texts.get("object_source_version", "")),
    )
    relations = {name: _RELATIONS.get(folded(re.split("[:#/]", name)[-1])) for name in set(table.frame["predicate_id"])}
    if unknown := sorted(name or "(empty)" for name, relation in relations.items() if relation is None):
        table.report.warn(
            f"Rows with an unfamiliar predicate were read as related, and proposed: {', '.join(unknown[:5])}."
        )
    records = {
        row["row"]: _record(row, relations[row["predicate_id"]], texts) for row in table.frame.iter_rows(named=True)
    }
    return Parsed("sssom", info, records, table.report, prefixes)


def _metadata(table: Table, beside: Sequence[Source]) -> dict[str, Any]:
    file, text = table.file, "\n".join(line[1:].rstrip("\t") if line.startswith("#") else "" for line in table.preamble)
    if not text.strip() and beside:
        file, text = beside[0].name, read_text(beside[0])
    try:
        metadata = yaml.load(text, yaml.BaseLoader)  # which builds nothing but strings, so version 1.10 stays 1.10
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        place = (
            f" at line {mark.line + 1} (“{''.join(text.splitlines()[mark.line : mark.line + 1]).strip()[:80]}”)"
            if mark
            else ""
        )
        raise InputError(
            f"The metadata of {file} is not valid YAML{place}. "
            "Write each entry as “name: value”, and indent a line that continues the one above."
        ) from None
    return metadata if isinstance(metadata, dict) else {}


def _record(row: Mapping[str, str], relation: Relation | None, metadata: Mapping[str, str]) -> Record:
    if folded(row["subject_id"]) in _NO_TERMS:
        return {"skip": "no source concept"}
    other = dict(pair.partition("=")[::2] for pair in row["other"].split("|"))
    no_map = folded(row["object_id"]) in _NO_TERMS
    record = {name: row[slot] for slot, name in _SLOTS.items()} | {name: other.get(name, "") for name in _OTHER}
    return record | {
        "source_code": row["subject_id"] or row["subject_label"],  # a literal has no id
        "target_code": "" if no_map else row["object_id"] or row["object_label"],
        "no_map": str(no_map),
        "relation": relation or Relation.RELATED,
        "status": _status(row, record["status"], relation),
        "author": row["author_label"] or row["author_id"],
        "reviewer": row["reviewer_label"] or row["reviewer_id"],
        "date": row["mapping_date"] or metadata.get("mapping_date", ""),
    }


def _status(row: Mapping[str, str], stated: str, relation: Relation | None) -> str:
    """A machine's match that nobody reviewed is only proposed."""
    agreement = row["reviewer_agreement"]
    unsure = re.fullmatch(r"-?0([.,]0*)?", agreement)
    if folded(row["predicate_modifier"]) == "not" or (agreement.startswith("-") and not unsure):
        return Status.REJECTED
    if stated in list(Status):
        return stated
    by_person = folded(row["mapping_justification"]) in (folded(_MANUAL), "semapvmappingreview")
    checked = by_person or row["reviewer_id"] or row["reviewer_label"]
    return Status.APPROVED if checked and relation and not unsure else Status.PROPOSED
