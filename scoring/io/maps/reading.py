"""Reading a map in any format, with an account of every row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import polars as pl

from scoring.errors import InputError
from scoring.io.dates import iso_dates
from scoring.io.export import unguarded
from scoring.io.maps import fhir, spreadsheet, sssom
from scoring.io.maps.identifiers import resolve
from scoring.io.maps.records import Parsed, RecordError, link_of
from scoring.io.report import Report
from scoring.io.sources import Paths, Source, find_sources
from scoring.io.tables import TableFile, TableOptions, open_table
from scoring.mapping.links import Link, MapInfo, Status
from scoring.terminology import Terminology

Rows = dict[int, Link]


@dataclass(frozen=True)
class MapFile:
    format: str  # sssom, fhir-r4, fhir-r5, snap2snomed or table
    info: MapInfo
    links: list[Link]
    report: Report


def read_map(
    path: Paths,
    source: Terminology | None = None,
    target: Terminology | None = None,
    options: TableOptions | None = None,
) -> MapFile:
    """Read a map, whose format is recognised from its content.

    Given a release, that side's codes become the release's own, and rows with other or retired codes are rejected.
    """
    file, metadata = _files(path)
    parsed = fhir.read(file) if fhir.recognises(file) else _read_table(file, metadata, options)
    report = parsed.report
    stated = _without_refuted_no_maps(_links(parsed, file.name), report)
    rows = _resolved(_resolved(stated, "source", source, parsed, file.name), "target", target, parsed, file.name)
    if source and target and all(link.no_map for link in rows.values()):
        _refuse_reversed(list(stated.values()), source, target, parsed, file.name)
    links = _distinct(rows, report, file.name)
    if report.rejected and not links:
        raise InputError(f"No row of {file.name} can be used.{report.first_reason()}")
    return MapFile(parsed.format, parsed.info, links, report)


def _files(path: Paths) -> tuple[Source, list[Source]]:
    """The map, and any SSSOM metadata that came with it or lies beside it."""
    found = find_sources(path)
    metadata = [file for file in found if file.suffix in (".yml", ".yaml")]
    maps = [file for file in found if file not in metadata]
    if len(maps) != 1:
        raise InputError(f"Import one map at a time, with its .sssom.yml file if it has one. This has {len(maps)}.")
    if not metadata and (local := maps[0].local):
        beside = [local.with_suffix(suffix) for suffix in (".yml", ".yaml")]
        metadata = [
            file for other in beside if other.is_file() and other.stat().st_size for file in find_sources(other)
        ]
    return maps[0], metadata


def _read_table(file: Source, metadata: Sequence[Source], options: TableOptions | None) -> Parsed:
    as_sssom = open_table(file, sssom.COLUMNS, options)
    is_sssom = bool({"subject_id", "subject_label"} & as_sssom.found.keys())
    opened: TableFile = as_sssom if is_sssom else open_table(file, spreadsheet.COLUMNS, options)
    table = opened.read(Report())
    frame = table.frame
    if opened.layout.kind == "delimited":
        frame = frame.with_columns(unguarded(pl.col(name)).alias(name) for name in table.found)
    table = replace(table, frame=frame.with_columns(iso_dates(frame["mapping_date" if is_sssom else "date"])))
    return sssom.read(table, metadata) if is_sssom else spreadsheet.read(table)


def _links(parsed: Parsed, file: str) -> Rows:
    rows = {}
    for row, record in parsed.records.items():
        try:
            link = None if "skip" in record else link_of(record)
        except RecordError as error:
            parsed.report.reject_row(file, row, str(error))
            continue
        if link:
            rows[row] = link
        else:
            parsed.report.count_skipped(1, record.get("skip", "rows without a decision"))
    return rows


def _without_refuted_no_maps(rows: Rows, report: Report) -> Rows:
    """SSSOM can say that a concept has no exact match, and then give a broader one. That concept has a target."""
    mapped = {(link.source_code, link.status) for link in rows.values() if not link.no_map}
    kept = {row: link for row, link in rows.items() if not (link.no_map and (link.source_code, link.status) in mapped)}
    report.count_skipped(len(rows) - len(kept), "no-map rows of concepts that have a target")
    return kept


def _resolved(rows: Rows, side: str, release: Terminology | None, parsed: Parsed, file: str) -> Rows:
    if release is None:
        return rows
    written = {row: link.source_code if side == "source" else link.target_code for row, link in rows.items()}
    codes = resolve(set(written.values()) - {""}, release, parsed.prefixes)
    used = release.concepts.filter(pl.col("code").is_in(list(codes.values())))
    labels: Mapping[str, str] = dict(used.select("code", "label").iter_rows())
    retired = set(used.filter(~pl.col("active"))["code"])
    resolved = {}
    for row, link in rows.items():
        code = codes.get(written[row])
        if not written[row]:
            resolved[row] = link
        elif code is None:
            reason = f"The {side} code {written[row]} is not in {release.info.title or 'the release'}."
            if written[row].isdigit() and any("0" * zeros + written[row] in release for zeros in range(1, 9)):
                reason += " A spreadsheet has probably dropped its leading zeros. Export that column as text."
            parsed.report.reject_row(file, row, reason)
        elif code in retired:
            remedy = "Import the file into a map of the release that it was made for, and upgrade that map."
            parsed.report.reject_row(file, row, f"The {side} code {written[row]} is retired. {remedy}")
        elif side == "source":
            resolved[row] = replace(link, source_code=code, source_label=link.source_label or labels[code])
        else:
            resolved[row] = replace(link, target_code=code, target_label=link.target_label or labels[code])
    return resolved


def _refuse_reversed(
    links: Sequence[Link], source: Terminology, target: Terminology, parsed: Parsed, file: str
) -> None:
    subjects, objects = {link.source_code for link in links}, {link.target_code for link in links} - {""}
    if resolve(subjects, target, parsed.prefixes) and resolve(objects, source, parsed.prefixes):
        raise InputError(f"{file} maps in the other direction: its sources are in this map's target release.")


def _distinct(rows: Rows, report: Report, file: str) -> list[Link]:
    """One link per pair and perspective. A decision outranks a proposal, and decisions that disagree are refused."""
    repeats: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for row, link in rows.items():
        repeats[link.source_code, link.target_code, link.perspective].append(row)
    links = []
    for same in repeats.values():
        decided = [row for row in same if rows[row].status != Status.PROPOSED]
        approved = [row for row in decided if rows[row].status == Status.APPROVED]
        relations = {(rows[row].relation, rows[row].no_map_reason) for row in approved}
        # Denying one relation, as in "not an exact match", leaves room for another.
        denied = {(rows[row].relation, rows[row].no_map_reason) for row in decided if row not in approved}
        if len(relations) > 1 or relations & denied:
            for row in same:
                report.reject_row(
                    file, row, f"Rows {decided[0]} and {decided[-1]} say different things about one pair."
                )
        else:
            links.append(rows[(approved or decided or same)[0]])
            report.count_skipped(len(same) - 1, "repeats of a pair")
    return links
