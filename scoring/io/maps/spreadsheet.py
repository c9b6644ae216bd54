"""Snap2SNOMED's layout, as CSV or a workbook, down to a plain table of source and target codes."""

from collections.abc import Mapping, Sequence

import polars as pl

from scoring.io.export import csv_chunks, workbook
from scoring.io.maps import fhir, sssom
from scoring.io.maps.records import Parsed, Record, folded, record_of
from scoring.io.tables import Column, Table
from scoring.mapping.links import Link, MapInfo, Relation, Status

# The first eight are Snap2SNOMED's own, in its order.
_HEADERS = {
    "source_code": "Source code",
    "source_label": "Source display",
    "target_code": "Target code",
    "target_label": "Target display",
    "relation": "Relationship type code",
    "relation_label": "Relationship type display",
    "no_map": "No map flag",
    "status": "Status",
    "perspective": "Perspective",
    "no_map_reason": "No map reason",
    "comment": "Notes",
    "author": "Last author",
    "reviewer": "Last reviewer",
    "date": "Date",
    "confidence": "Confidence",
    "bulk": "Approved in bulk",
    "version": "Map version",
}
_ALIASES = {
    "source_code": ("source", "source_id", "local_code"),
    "target_code": ("target", "target_id", "snomed_code", "snomed_ct_code", "sctid", "icf_code"),
    "relation": ("relationship", "predicate", "predicate_id", "equivalence"),
    "comment": ("comments", "note"),
}
_CODES = ("source_code", "target_code")
COLUMNS = [
    Column(
        name,
        (header, *_ALIASES.get(name, ())),
        required=name in _CODES,
        identifier=name in _CODES,
        verbatim=name == "comment",
    )
    for name, header in _HEADERS.items()
]
# One code serves two relations, so the display text tells them apart.
_TYPES = {
    Relation.EXACT: ("TARGET_EQUIVALENT", "Target is equivalent to source"),
    Relation.BROADER: ("TARGET_BROADER", "Target is broader than source"),
    Relation.NARROWER: ("TARGET_NARROWER", "Target is narrower than source"),
    Relation.RELATED: ("TARGET_INEXACT", "Target is related to source"),
    Relation.OVERLAPPING: ("TARGET_INEXACT", "Target is an inexact match to source"),
}
_RELATIONS = {
    folded(word): relation
    for relation, words in _TYPES.items()
    for word in (*words, relation.label, sssom.PREDICATES[relation], sssom.PREDICATES[relation].partition(":")[2])
} | {folded(word): relation for word, relation in fhir.RELATIONS.items()}
_STATUSES = {"accepted": Status.APPROVED} | dict.fromkeys(
    ["unmapped", "draft", "mapped", "inreview", "reconcile"], Status.PROPOSED
)


def write_csv(info: MapInfo, links: Sequence[Link]) -> bytes:
    return b"".join(csv_chunks(_frame(info, links)))


def write_workbook(info: MapInfo, links: Sequence[Link]) -> bytes:
    return workbook({"Map": _frame(info, links)})


def _frame(info: MapInfo, links: Sequence[Link]) -> pl.DataFrame:
    rows = []
    for link in links:
        code, display = _TYPES[link.relation] if link.relation else ("", "")
        status = "ACCEPTED" if link.status == Status.APPROVED else "MAPPED" if link.author else "DRAFT"
        typed = {"no_map": link.no_map, "bulk": link.bulk, "confidence": link.confidence}
        rows.append(
            record_of(link)
            | typed
            | {"relation": code, "relation_label": display, "status": status, "version": info.version}
        )
    types = {"no_map": pl.Boolean, "bulk": pl.Boolean, "confidence": pl.Float64}
    return pl.DataFrame(rows, schema={name: types.get(name, pl.String) for name in _HEADERS}).rename(_HEADERS)


def read(table: Table) -> Parsed:
    stated = "status" in table.found
    records = {row["row"]: _record(row, stated) for row in table.frame.iter_rows(named=True)}
    if any(record["target_code"] and not record["relation"] for record in records.values()):
        table.report.warn("Links that state no relation were read as related.")
    info = MapInfo(version=next(filter(None, table.frame["version"]), ""))
    return Parsed("snap2snomed" if "no_map" in table.found else "table", info, records, table.report)


def _record(row: Mapping[str, str], has_status: bool) -> Record:
    word = row["relation"] or row["relation_label"]
    relation = _RELATIONS.get(folded(word), word)
    if relation == Relation.OVERLAPPING and _RELATIONS.get(folded(row["relation_label"])) == Relation.RELATED:
        relation = Relation.RELATED
    status = _STATUSES.get(folded(row["status"]), row["status"]) if has_status else Status.APPROVED
    return {name: row[name] for name in _HEADERS} | {"relation": relation, "status": status}
