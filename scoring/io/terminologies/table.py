"""Any table with a code and a label."""

import re
from contextlib import suppress

import polars as pl

from scoring.errors import InputError
from scoring.io.cells import parse_numbers
from scoring.io.columns import header_key
from scoring.io.sources import Source
from scoring.io.tables import Column, Table, TableFile, open_table
from scoring.io.terminologies.draft import Collector, Draft, Entry, Reading
from scoring.io.terminologies.identity import are_sctids
from scoring.io.text import opening
from scoring.io.xml import root_name
from scoring.terminology import ReleaseInfo
from scoring.terminology.sctid import is_rounded

_CODE = (
    "concept_code source_code item_code item_id itm_id concept_id term_id class_id loinc_num sctid cui notation id "
    "identifier variable_field_name"
)
_LABEL = (
    "name preferred_term preferred_label preferred_name pref_label concept_name source_name source_label "
    "item_label display term title long_common_name field_label source_code_description question item_text "
    "source_display long_description description short_description"
)
COLUMNS = (
    Column("code", _CODE.split(), required=True, identifier=True, endings=["code"]),
    Column("label", _LABEL.split(), required=True, endings=["label", "name", "term", "description"]),
    Column(
        "parents",
        ["parent", "parent_code", "parent_codes", "parent_id", "parent_ids", "is_a", "broader"],
        identifier=True,
    ),
    Column("synonyms", ["synonym", "aliases", "alt_labels", "alt_label", "other_names"]),
    Column("definition", ["definitions", "description"]),
    Column("frequency", ["source_frequency", "freq", "count"]),
    Column("section", ["form_name"]),
    Column("inclusions", ["inclusion", "includes"]),
    Column("exclusions", ["exclusion", "excludes"]),
    Column("active", ["is_active", "status"]),
    Column("retired", ["obsolete", "is_obsolete", "deprecated", "inactive", "invalid_reason"]),
)
_NO = {"0", "0.0", "false", "f", "no", "n"}
_RETIRED = _NO | {"inactive", "retired", "obsolete", "deprecated"}
_NO_VALUE = {"", "-", "na", "n/a", "nan", "null", "none", "#n/a", "\\n"}
_NOT_TABLES = {".md", ".pdf", ".html", ".htm", ".dtd", ".xsd", ".yml", ".yaml", ".png", ".jpg", ".log"}
_FURTHER_COLUMNS = 20
_NOT_IN_A_KEY = {character: None for character in range(128) if not chr(character).isalnum()}


def recognises(source: Source) -> bool:
    return bool(source.head(1)) and source.suffix not in _NOT_TABLES and not root_name(source)


def has_columns(source: Source, *headers: str) -> bool:
    """Whether a file is a table with these columns, for the formats that are tables with a fixed header."""
    start = opening(source).lower().translate(_NOT_IN_A_KEY)
    if source.is_workbook or start.startswith("par1") or all(header_key(header) in start for header in headers):
        with suppress(InputError):
            return not open_table(source, [Column(header, required=True) for header in headers]).problem
    return False


def tables(reading: Reading) -> list[TableFile]:
    """Beside a table of concepts, a file that is none is left out. If there is no such table, the first says why."""
    if len(reading.sources) == 1:
        return [open_table(reading.sources[0], COLUMNS, reading.options)]
    usable, unusable = [], []
    for source in reading.sources:
        with suppress(InputError):
            if not (file := open_table(source, COLUMNS, reading.options)).problem:
                usable.append(file)
                continue
        unusable.append(source.name)
    reading.report.warn_about("Files without a code and a label column, left out", unusable)
    return usable or [open_table(reading.sources[0], COLUMNS, reading.options)]


def read(reading: Reading) -> Draft:
    collector = Collector(reading)
    read_tables = [_without_rounded_ids(file.read(reading.report)) for file in tables(reading)]
    codes = {code for table in read_tables for code in table.frame["code"]}
    for table in read_tables:
        labelled = pl.col("code").is_in(table.frame.filter(pl.col("label") != "")["code"].implode())
        table = table.reject((pl.col("code") != "") & ~labelled, "It has no label.")
        frequencies = parse_numbers(table.frame["frequency"])
        unread = table.frame.filter(
            frequencies.is_null() & ~table.frame["frequency"].str.to_lowercase().is_in(_NO_VALUE)
        )
        reading.report.warn_about("Codes whose frequency is not a number, kept without one", unread["code"])
        for row, frequency in zip(table.frame.iter_rows(named=True), frequencies, strict=True):
            entry = _entry(row, codes, table.others[:_FURTHER_COLUMNS])
            entry.scalars["frequency"] = frequency
            collector.take(entry, table.file, row["row"], counted=True)
    return collector.draft(ReleaseInfo("table"))


def _without_rounded_ids(table: Table) -> Table:
    if not are_sctids(table.frame["code"]):
        return table
    rounded = is_rounded(table.frame["code"].cast(pl.Int64, strict=False).fill_null(0).to_numpy())
    reason = pl.format("The SNOMED CT id {} fails its check digit: a spreadsheet has probably rounded it.", "code")
    return table.reject(pl.lit(pl.Series(rounded)), reason)


def _entry(row: dict[str, str], codes: set[str], others: list[str]) -> Entry:
    is_active = row["active"].lower() not in _RETIRED and row["retired"].lower() in _NO | _NO_VALUE
    entry = Entry(row["code"], row["label"], {"section": row["section"], "active": is_active})
    entry.add("definitions", *_listed(row["definition"], None))
    for name in ("synonyms", "inclusions", "exclusions"):
        entry.add(name, *_listed(row[name], r"[|\n]" if "|" in row[name] else r"[;\n]"))
    for parent in [row["parents"]] if row["parents"] in codes else _listed(row["parents"], r"[|;,\n]"):
        # A column of numbers that has gaps comes out of a data frame as 12.0.
        entry.link(parent if parent in codes else re.sub(r"^(\d+)\.0$", r"\1", parent))
    for name in others:
        if re.fullmatch(r"synonym\d+", header_key(name)):
            entry.add("synonyms", row[name])
        else:
            entry.add("properties", row[name], key=name)
    return entry


def _listed(cell: str, separators: str | None) -> list[str]:
    if cell.lower() in _NO_VALUE and cell != "Na":
        return []
    return [part.strip() for part in re.split(separators, cell)] if separators else [cell]
