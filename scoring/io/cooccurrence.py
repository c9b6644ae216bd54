"""Reads which concepts occur together: MEDLINE's counts, or any table of code pairs."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.io.cells import parse_numbers
from scoring.io.preview import Preview
from scoring.io.report import Report
from scoring.io.sources import Source, find_sources
from scoring.io.tables import Column, TableOptions, open_table
from scoring.io.text import opening, read_lines
from scoring.mentions import merge_cooccurrence
from scoring.terminology import Terminology

COLUMNS = (
    Column("code_a", ("cui1", "code1", "concept_a", "concept1", "source_code"), required=True, identifier=True),
    Column("code_b", ("cui2", "code2", "concept_b", "concept2", "target_code"), required=True, identifier=True),
    Column("count", ("freq", "frequency", "cof", "n")),
)
# How a first row looks, and the fields that hold the two CUIs and their count.
_MEDLINE_LAYOUTS = (
    (re.compile(r"C\w?\d+\|\w*\|(?:C\w?\d+)?\|\w*\|\w+\|\w+\|\d*\|"), (0, 2, 6)),  # MRCOC.RRF
    (re.compile(r"DUI1\|CUI1\||D\d+\|C\d+\|D\d+\|C\d+\|\d+\|"), (1, 3, 4)),  # summary_CoOccurs, which replaced it
)
_FOREIGN = "pairs with a code that the terminology lacks"
_BATCH = 500_000  # lines


def _medline_rows(source: Source, fields: tuple[int, int, int], report: Report) -> Iterator[pl.DataFrame]:
    lines = (line for line in read_lines(source) if line.strip() and not line.startswith("DUI1|"))
    while batch := list(islice(lines, _BATCH)):
        cells = pl.Series(batch).str.splitn("|", max(fields) + 2).struct.unnest()
        rows = cells.select(pl.nth(at).fill_null("").alias(c.name) for at, c in zip(fields, COLUMNS, strict=True))
        yield rows.with_row_index("row", report.read + 1).cast({"row": pl.Int64})
        report.read += len(batch)


def _spellings(terminology: Terminology) -> pl.DataFrame:
    """A file may name a concept by its code, or by a UMLS CUI that the concept refers to."""
    concepts = terminology.concepts
    cuis = concepts.select("code", written="xrefs").explode("written", empty_as_null=False)
    cuis = cuis.with_columns(pl.col("written").str.extract(r"^UMLS(?:_CUI)?:(C\d+)$")).drop_nulls()
    return pl.concat([concepts.select("code", written=pl.col("code").str.to_uppercase()), cuis]).unique()


def _recognise(path: Path) -> tuple[Source, tuple[int, int, int] | None]:
    """The file to read, and its fields if it is one of MEDLINE's."""
    sources = find_sources(path)
    source, *more = [source for source in sources if source.name.upper() == "MRCOC.RRF"] or sources
    if more:
        raise InputError(f"{path.name} holds {len(more) + 1} files. Give MRCOC.RRF or one table of code pairs.")
    return source, next((fields for start, fields in _MEDLINE_LAYOUTS if start.match(opening(source))), None)


def preview_cooccurrence(path: Path, options: TableOptions | None = None) -> Preview:
    source, fields = _recognise(path)
    if fields:
        return Preview("mrcoc", "MEDLINE co-occurrences (MRCOC)", [source.name])
    return open_table(source, COLUMNS, options).preview()


def read_cooccurrence(
    path: Path, terminology: Terminology, options: TableOptions | None = None, report: Report | None = None
) -> pl.DataFrame:
    """`code_a`, `code_b` and `count`, for the pairs of which the terminology has both concepts.

    A table without a count column lists pairs that have occurred together once.
    """
    report = report or Report()
    source, fields = _recognise(path)
    frames = _medline_rows(source, fields, report) if fields else open_table(source, COLUMNS, options).frames(report)
    spellings = _spellings(terminology)

    def known_pairs(rows: pl.DataFrame) -> pl.DataFrame:
        rows = rows.with_columns(count=parse_numbers(rows["count"].replace("", "1")))
        rows = report.reject(
            rows, pl.col("count").fill_null(-1) < 0, "Its count is not a number from 0 up.", source.name
        )
        known = pl.col("code_a", "code_b").str.to_uppercase().is_in(spellings["written"].implode())
        rows = report.skip(rows, ~pl.all_horizontal(known), _FOREIGN)
        for side in ("code_a", "code_b"):
            rows = rows.join(spellings, left_on=pl.col(side).str.to_uppercase(), right_on="written", coalesce=False)
            rows = rows.with_columns(pl.col("code").alias(side)).drop("code", "written")
        count = pl.col("count").clip(upper_bound=1e12).ceil().cast(pl.Int64)
        return rows.select("code_a", "code_b", count).filter(pl.col("count") > 0)

    pairs = merge_cooccurrence(map(known_pairs, frames))
    if pairs.is_empty():
        raise InputError(
            f"{source.name} has no pair of codes that are both in {terminology.info.title or 'the terminology'}. "
            "Give a file for this terminology, or leave it out to count co-occurrence in the notes."
        )
    if foreign := report.skipped.get(_FOREIGN):
        report.warn(f"{source.name}: {foreign:,} of {report.read:,} rows were left out, as {_FOREIGN}.")
    return pairs
