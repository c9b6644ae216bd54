"""The one table reader: delimited text, workbooks, JSON and Parquet, with every cell as text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import polars as pl

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.columns import Column, TableOptions, header_key, match_endings, unique_headers
from scoring.io.delimited import delimited_layout
from scoring.io.layout import Layout, Seen
from scoring.io.preview import CHARACTERS_SHOWN, ROWS_SHOWN, Preview
from scoring.io.records import JSON_LINES_SUFFIXES, json_layout, parquet_layout
from scoring.io.report import Report
from scoring.io.sources import Source, find_sources
from scoring.io.text import opening
from scoring.io.workbooks import workbook_layout

__all__ = ["Column", "Table", "TableFile", "TableOptions", "open_table", "preview_table", "read_table"]

ROUNDED_ID = r"^\d(?:[.,]\d+)?[Ee]\+\d+$"
_PADDING = " \t\r\n\v\f\xa0\u2009\u200b\u202f\u3000\ufeff"
_JSON_START = re.compile(r'\{\s*["}]|\[\s*[\[{\]]')
_TITLES = {
    "delimited": "CSV or TSV",
    "workbook": "Workbook",
    "jsonl": "JSON Lines",
    "json": "JSON",
    "parquet": "Parquet",
}
_HEADERS_IN_A_MESSAGE = 30


@dataclass(frozen=True)
class Table:
    """`frame` has `row`, as a spreadsheet numbers it, then every wanted column, then `others`. No cell is null."""

    file: str
    frame: pl.DataFrame
    found: dict[str, str]  # from a wanted column to its header; those that the file lacks are all ""
    others: list[str]
    preamble: list[str]  # the lines above the header
    report: Report

    def reject(self, where: pl.Expr, reason: str | pl.Expr) -> Self:
        """The table without the rows that meet `where`, which go to the report."""
        return replace(self, frame=self.report.reject(self.frame, where, reason, self.file))


@dataclass(frozen=True)
class TableFile:
    """A table whose header has been read, and whose rows have not."""

    source: Source
    layout: Layout
    columns: Sequence[Column]
    options: TableOptions

    @property
    def header(self) -> list[str]:
        return unique_headers(self.layout.header)

    @property
    def positions(self) -> dict[str, int]:
        return match_endings(self.header, self.columns, self.options)

    @property
    def found(self) -> dict[str, str]:
        header = self.header
        return {name: header[position] for name, position in self.positions.items()}

    @property
    def problem(self) -> str:
        """Why the table cannot be read as it stands, or ""."""
        found, chosen = self.positions, self.options.columns
        missing = [c for c in self.columns if c.name not in found and (c.required or chosen.get(c.name))]
        if not missing:
            return ""
        wanted = " and no ".join(f"“{chosen.get(c.name) or c.name}” column" for c in missing)
        # A first row that names no known column may be data, which a message must not repeat.
        enough = 2 if any(column.verbatim for column in self.columns) else 1
        is_header = len(found) >= enough and all(len(cell) <= 60 for cell in self.header)
        listed = f" Its columns are: {', '.join(self.header[:_HEADERS_IN_A_MESSAGE])}." if is_header else ""
        return f"{self.source.name} has no {wanted}.{listed} Give the table a header row, or choose the column."

    def _others(self) -> dict[str, int]:
        used, taken = set(self.positions.values()), {"row", *(column.name for column in self.columns)}
        named = ((name, at) for at, name in enumerate(self.header) if at not in used)
        return {f"{name} ({at + 1})" if name in taken else name: at for name, at in named}

    def frames(self, report: Report, seen: Seen = float) -> Iterator[pl.DataFrame]:
        """The rows, a few megabytes at a time, as in `Table.frame`."""
        if problem := self.problem:
            raise InputError(problem)
        positions = self.positions
        self._refuse_twin_headers()
        report.note_table(self.source.name, self.header, self.layout.rows)
        wanted = [_cell(positions.get(column.name), column.verbatim).alias(column.name) for column in self.columns]
        others = [_cell(at).alias(name) for name, at in self._others().items()]
        blank = pl.all_horizontal(~pl.exclude("row").str.contains(r"\S"))
        header_again = pl.all_horizontal(_cell(at) == cell.strip() for at, cell in enumerate(self.layout.header))
        for batch in self.layout.batches(report, seen):
            frame = batch.filter(~blank, ~header_again).select("row", *wanted, *others)
            report.read += frame.height
            for name in (column.name for column in self.columns if column.identifier):
                reason = pl.concat_str(
                    pl.lit(f"Its {name.replace('_', ' ')} is "),
                    pl.col(name),
                    pl.lit(": a spreadsheet has probably rounded it. Export it again with that column as text."),
                )
                frame = report.reject(frame, pl.col(name).str.contains(ROUNDED_ID), reason, self.source.name)
            yield frame

    def _refuse_twin_headers(self) -> None:
        keys = [header_key(cell) for cell in self.layout.header]
        for name, at in self.positions.items():
            if name not in self.options.columns and keys.count(keys[at]) > 1:
                raise InputError(f"{self.source.name} has two columns named {self.header[at]}. Rename or choose one.")

    def read(self, report: Report) -> Table:
        others = list(self._others())
        names = [column.name for column in self.columns] + others
        empty = pl.DataFrame(schema={"row": pl.Int64, **dict.fromkeys(names, pl.String)})
        frame = pl.concat([empty, *self.frames(report)], rechunk=True)
        return Table(self.source.name, frame, self.found, others, self.layout.preamble, report)

    def preview(self) -> Preview:
        first = next(self.layout.batches(Report(), float), pl.DataFrame()).drop("row", strict=False)
        rows = [[cell[:CHARACTERS_SHOWN] for cell in row] for row in first.head(100).rows() if any(row)]
        return Preview(
            format=self.layout.kind,
            title=_TITLES[self.layout.kind],
            files=[self.source.name],
            header=self.header,
            rows=rows[:ROWS_SHOWN],
            fields=[column.name for column in self.columns],
            required=[column.name for column in self.columns if column.required],
            mapping=self.found,
            sheets=self.layout.sheets,
            sheet=self.layout.sheet,
            encoding=self.layout.encoding,
            problem=self.problem,
        )


def _cell(position: int | None, verbatim: bool = False) -> pl.Expr:
    if position is None:
        return pl.lit("")
    cell = pl.col(str(position)).str.replace_all("\0", " ", literal=True)  # which PostgreSQL cannot store
    return cell if verbatim else cell.str.strip_chars(_PADDING)


def open_table(path: Path | Source, columns: Sequence[Column], options: TableOptions | None = None) -> TableFile:
    options = options or TableOptions()
    source, *more = [path] if isinstance(path, Source) else find_sources(path)
    if more:
        raise InputError(f"{path.name} holds {len(more) + 1} files, where one table is expected.")
    if source.is_workbook:
        layout = workbook_layout(source, columns, options)
    elif source.head(4) == b"PAR1":
        layout = parquet_layout(source)
    elif source.suffix in JSON_LINES_SUFFIXES or _JSON_START.match(opening(source)):
        layout = json_layout(source, options.encoding)
    else:
        layout = delimited_layout(source, columns, options)
    if not layout.header:
        raise InputError(f"{source.name} has no header row. It may be empty, or cut short within a quoted cell.")
    if len(layout.header) > limits.COLUMNS:
        raise InputError(f"{source.name} has more columns than the limit of {limits.COLUMNS:,}.")
    return TableFile(source, layout, columns, options)


def read_table(
    path: Path | Source, columns: Sequence[Column], options: TableOptions | None = None, report: Report | None = None
) -> Table:
    return open_table(path, columns, options).read(report or Report())


def preview_table(path: Path | Source, columns: Sequence[Column], options: TableOptions | None = None) -> Preview:
    return open_table(path, columns, options).preview()
