"""Filled-in assessments, wide or long. They are patient data: no message quotes a cell."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.io.dates import iso_dates
from scoring.io.report import Report
from scoring.io.tables import ROUNDED_ID, Column, Table, TableOptions, read_table
from scoring.mapping.scope import FREE_FORM_TYPES
from scoring.terminology import Terminology

_PEOPLE = ("resident_id", "patient", "patient_id", "person_id", "subject_id", "rsdnt_intrnl_id", "mrn", "id")
COLUMNS = [
    Column("resident", _PEOPLE, required=True),
    Column("assessment", ("assessment_id", "asmt_id")),
    Column("date", ("assessment_date", "assessment_reference_date", "ard", "A2300")),
    Column("item", ("item_id", "item_code", "itm_id", "question")),
    Column("answer", ("answer_code", "response", "value", "val_id")),
]
_KEY = ["resident", "assessment"]


@dataclass(frozen=True, eq=False)
class Assessments:
    answers: pl.DataFrame  # resident, assessment (its date and id, where the file has them), item, answer
    report: Report


def read_assessments(path: Path, source: Terminology, options: TableOptions | None = None) -> Assessments:
    """The answers to `source`'s items. Names, dates, free text and every other column are left behind."""
    table = read_table(path, COLUMNS, options)
    table = table.reject(pl.col("resident") == "", "It names no resident.")
    for name in _KEY:
        reason = f"A spreadsheet has probably rounded its {name} id. Export it again with that column as text."
        table = table.reject(pl.col(name).str.contains(ROUNDED_ID), reason)
    occasion = pl.concat_str(pl.lit(iso_dates(table.frame["date"])), "assessment", separator=" ").str.strip_chars()
    frame = table.frame.with_columns(assessment=occasion)
    read = _long if {"item", "answer"} <= table.found.keys() else _wide
    answers = read(frame, table, source).select(*_KEY, "item", "answer")
    if answers.is_empty():
        raise InputError(
            f"{table.file} has no answers to the items of {source.info.title or 'the source'}. It needs a column per "
            f"item, headed by the item's code, or the columns item and answer.{table.report.first_reason()}"
        )
    return Assessments(answers, table.report)


def _items(names: Iterable[str], source: Terminology) -> dict[str, str]:
    """The item that each name is, or starts with, as in `C0700 Short-term memory`."""
    codes = {code.casefold(): code for code in source.codes}
    found = {
        name: name
        if name in source
        else codes.get(name.casefold()) or codes.get(re.split(r"[\s_:]", name)[0].casefold())
        for name in names
    }
    return {name: code for name, code in found.items() if code}


def _free_form(source: Terminology) -> list[str]:
    return source.concepts.filter(pl.col("tag").is_in(FREE_FORM_TYPES))["code"].to_list()


def _wide(frame: pl.DataFrame, table: Table, source: Terminology) -> pl.DataFrame:
    items, private = _items(table.others, source), set(_free_form(source))
    if strangers := len(table.others) - len(items):
        table.report.warn(f"Columns that are not items of the source were left out: {strangers:,}.")
    columns: dict[str, str] = {}
    for header, item in items.items():
        if item not in private and columns.setdefault(item, header) != header:
            raise InputError(f"{table.file} has two columns for the item {item}. Keep one.")
    if not columns:
        return frame.clear()
    blank = pl.all_horizontal(frame[header] == "" for header in columns.values())
    frame = table.report.skip(frame, blank, "rows without answers")
    # Rows that nothing tells apart are still separate assessments.
    numbered = pl.format("{} (row {})", "assessment", "row").str.strip_chars()
    occasion = pl.when(pl.len().over(_KEY) > 1).then(numbered).otherwise("assessment")
    cells = (frame[header].alias(item) for item, header in columns.items())
    wide = frame.select("resident", assessment=occasion).with_columns(cells)
    return wide.unpivot(index=_KEY, variable_name="item", value_name="answer")


def _long(frame: pl.DataFrame, table: Table, source: Terminology) -> pl.DataFrame:
    report, key = table.report, [*_KEY, "item"]
    items = _items(frame["item"].unique(), source)
    frame = frame.with_columns(pl.col("item").replace_strict(items, default=None, return_dtype=pl.String))
    frame = report.reject(frame, pl.col("item").is_null(), "Its item is not in the source release.", table.file)
    frame = report.skip(frame, pl.col("item").is_in(_free_form(source)), "names, dates and free text")
    reason = "The resident has different answers to this item. Add a date or assessment column to tell them apart."
    frame = report.reject(frame, pl.col("answer").n_unique().over(key) > 1, reason, table.file)
    return report.skip(frame, ~pl.struct(key).is_first_distinct(), "repeated rows")
