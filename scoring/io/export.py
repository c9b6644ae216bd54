"""The writer of every table that people download. Their text never becomes a formula, and codes stay text."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import polars as pl
import polars.selectors as cs
import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_rowcol_to_cell

from scoring.errors import InputError

CSV_TYPE = "text/csv; charset=utf-8"
WORKBOOK_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"

_CHUNK_ROWS = 20_000
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
# Text that already starts with apostrophes gets one more, so that taking one off always restores it.
_FORMULA = r"^'*(?:[\t\r]|\s*[=+\-@＝＋－＠])"
_HARMLESS = r"^-(?:[0-9]+(?:\.[0-9]+)?)?$"
_CONTROLS = {chr(code): f"_x{code:04X}_" for code in (*range(32), 0xFFFE, 0xFFFF) if chr(code) not in "\t\n\r"}
_XML_ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;", **_CONTROLS}


def guarded(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return pl.when(_is_formula(text)).then("'" + text).otherwise(text)


def unguarded(text: pl.Expr) -> pl.Expr:
    """The exact inverse of `guarded`, for reading our own CSV files back."""
    rest = text.str.strip_prefix("'")
    return pl.when(_is_formula(rest)).then(rest).otherwise(text)


def _is_formula(text: pl.Expr) -> pl.Expr:
    return text.str.contains(_FORMULA) & ~text.str.contains(_HARMLESS)


def csv_chunks(
    frames: pl.DataFrame | Iterable[pl.DataFrame], *, separator: str = ",", bom: bool = True
) -> Iterator[bytes]:
    """One frame, or a stream of frames with the same columns, as UTF-8. Excel needs the mark to see that it is."""
    for number, frame in enumerate([frames] if isinstance(frames, pl.DataFrame) else frames):
        if number == 0:
            yield (b"\xef\xbb\xbf" if bom else b"") + _csv_rows(_header(frame), separator)
        for chunk in frame.iter_slices(_CHUNK_ROWS):
            yield _csv_rows(chunk, separator)


def _csv_rows(frame: pl.DataFrame, separator: str) -> bytes:
    cells = _plain(frame)
    cells = cells.with_columns(guarded(pl.col(name)).alias(name) for name in cells.select(cs.string()).columns)
    return cells.write_csv(separator=separator, include_header=False).encode()


def _header(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({name: [name] for name in frame.columns})


def _plain(frame: pl.DataFrame) -> pl.DataFrame:
    """Only text, finite numbers, booleans and nulls, under names that polars cannot take for patterns."""
    frame = frame.rename({name: str(number) for number, name in enumerate(frame.columns)})
    columns = []
    for name, kind in frame.schema.items():
        column = pl.col(name)
        if kind.is_float():
            column = pl.when(column.is_finite()).then(column)
        elif isinstance(kind, pl.Datetime):
            column = column.dt.to_string("%Y-%m-%dT%H:%M:%S" + ("%:z" if kind.time_zone else ""))
        elif isinstance(kind, pl.List):
            column = column.cast(pl.List(pl.String)).list.join("; ").replace("", None)
        elif not (kind.is_numeric() or kind == pl.Boolean):
            column = column.cast(pl.String).replace("", None)
        columns.append(column.alias(name))
    return frame.select(columns)


def workbook_chunks(sheets: Mapping[str, pl.DataFrame]) -> Iterator[bytes]:
    """An .xlsx file with a sheet per frame, each with a frozen header row and filters. A refusal comes at once.

    XlsxWriter lays out the empty sheets, and polars renders their rows, many times faster than a call per cell.
    """
    tables = [(_header(frame), _plain(frame)) for frame in sheets.values()]
    layout = io.BytesIO()
    with xlsxwriter.Workbook(layout, {"in_memory": True}) as book:
        text = book.add_format({"num_format": "@"})  # so that a code stays text when someone edits its cell
        bold = book.add_format({"num_format": "@", "bold": True})
        for name, (header, cells) in zip(_sheet_names(sheets), tables, strict=True):
            _check_fits(name, cells)
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            sheet.set_row(0, None, bold)
            sheet.autofilter(0, 0, cells.height, cells.width - 1)
            for number, (title, column) in enumerate(zip(header.columns, cells, strict=True)):
                longest = max([len(title) + 2, *column.head(200).cast(pl.String).str.len_chars().drop_nulls()])
                sheet.set_column(number, number, min(longest + 2, 60), text if column.dtype == pl.String else None)

    def filled(empty: bytes, header: pl.DataFrame, cells: pl.DataFrame) -> Iterator[bytes]:
        before, after = re.split("<sheetData>.*</sheetData>", empty.decode())
        extent = f'<dimension ref="A1:{xl_rowcol_to_cell(cells.height, cells.width - 1)}"/>'
        yield f"{re.sub('<dimension [^>]*>', extent, before)}<sheetData>".encode()
        yield _sheet_rows(_plain(header), 1, bold.xf_index)
        for start in range(0, cells.height, _CHUNK_ROWS):
            yield _sheet_rows(cells.slice(start, _CHUNK_ROWS), start + 2, text.xf_index)
        yield f"</sheetData>{after}".encode()

    with zipfile.ZipFile(layout) as archive:
        parts: dict[str, Iterable[bytes]] = {name: [archive.read(name)] for name in archive.namelist()}
        for number, table in enumerate(tables, 1):
            name = f"xl/worksheets/sheet{number}.xml"
            parts[name] = filled(archive.read(name), *table)
    return _zipped(parts)


def workbook(sheets: Mapping[str, pl.DataFrame]) -> bytes:
    return b"".join(workbook_chunks(sheets))


class _Outlet(io.RawIOBase):
    """Holds what a zip writes until it is taken."""

    def __init__(self) -> None:
        self._held = bytearray()

    def write(self, data: Any) -> int:
        self._held += data
        return len(data)

    def take(self) -> bytes:
        taken, self._held = self._held, bytearray()
        return bytes(taken)


def _zipped(parts: Mapping[str, Iterable[bytes]]) -> Iterator[bytes]:
    """Each chunk of a part is made while the one before it is compressed."""
    outlet = _Outlet()
    with ThreadPoolExecutor(1) as maker, zipfile.ZipFile(outlet, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, part in parts.items():
            make_next = partial(maker.submit, next, iter(part), b"")
            with archive.open(name, "w") as stream:
                upcoming = make_next()
                while chunk := upcoming.result():
                    upcoming = make_next()
                    stream.write(chunk)
                    yield outlet.take()
    yield outlet.take()


def _sheet_names(titles: Iterable[str]) -> list[str]:
    """Excel wants distinct names of at most 31 characters, without some punctuation."""
    names: list[str] = []
    for number, title in enumerate(titles, 1):
        name = re.sub(r"[\[\]:*?/\\\x00-\x1f]", " ", title)[:31].strip(" '") or "Sheet"
        names.append(f"{name[:26]} ({number})" if name.lower() in map(str.lower, names) else name)
    return names


def _check_fits(name: str, cells: pl.DataFrame) -> None:
    if cells.height > _SHEET_ROWS:
        raise InputError(f"“{name}” has {cells.height:,} rows and a sheet holds {_SHEET_ROWS:,}. Download it as CSV.")
    if any((column.str.len_chars() > _CELL_CHARACTERS).any() for column in cells.select(cs.string())):
        raise InputError(
            f"“{name}” has a text longer than a cell's {_CELL_CHARACTERS:,} characters. Download it as CSV."
        )


def _sheet_rows(cells: pl.DataFrame, first_row: int, text_style: int | None) -> bytes:
    """Rows as SpreadsheetML. An inline string is never evaluated, so it needs no guard."""
    row = pl.col("row")
    rendered = []
    for number, (name, kind) in enumerate(cells.schema.items()):
        value, start, end = pl.col(name), '"><v>', "</v></c>"
        if kind == pl.String:
            value = value.str.replace_all("_(x[0-9A-Fa-f]{4})", "_x005F_${1}").str.replace_many(_XML_ESCAPES)
            start, end = f'" s="{text_style}" t="inlineStr"><is><t xml:space="preserve">', "</t></is></c>"
        elif kind == pl.Boolean:
            value, start = value.cast(pl.UInt8), '" t="b"><v>'
        rendered.append(
            pl.concat_str(pl.lit(f'<c r="{xl_col_to_name(number)}'), row, pl.lit(start), value, pl.lit(end))
        )
    rows = pl.concat_str(pl.lit('<row r="'), row, pl.lit('">'), *rendered, pl.lit("</row>"), ignore_nulls=True)
    numbered = cells.with_row_index("row", first_row).with_columns(row.cast(pl.String))
    return str(numbered.select(rows.str.join()).item()).encode()
