"""Tables in Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence

import fastexcel
import polars as pl
from lxml import etree

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.columns import Column, TableOptions, find_header, match_endings
from scoring.io.layout import HEADER_SEARCH_ROWS, Layout, Seen
from scoring.io.padded_numbers import padded_as_text, with_leading_zeros
from scoring.io.report import Report
from scoring.io.sources import DAMAGE, Source

_BATCH_ROWS = 5_000
_FAR_COLUMN = re.compile(rb'<c r="([A-Z]{2,3})\d+"[^<>]*(?<!/)>')
_FAR_ROW = re.compile(rb'<c r="[A-Z]+(\d{4,9})"[^<>]*(?<!/)>')
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"
_TOO_LONG_FOR_A_NUMBER = r"^(\d)(\d{14})\d+$"
_UNREADABLE = (
    *(fastexcel.FastExcelError, pl.exceptions.PanicException, pl.exceptions.OutOfBoundsError, etree.LxmlError),
    *(*DAMAGE, LookupError, ValueError, RuntimeError),
)


def workbook_layout(source: Source, columns: Sequence[Column], options: TableOptions) -> Layout:
    """The sheet that the user named, or else the first whose header fits best."""
    try:
        data = source.read()
        _refuse_sprawl(source, data)
        book = fastexcel.read_excel(padded_as_text(data))
        names = book.sheet_names
        if options.sheet and options.sheet not in names:
            raise InputError(f"{source.name} has no sheet {options.sheet}. Its sheets are: {', '.join(names)}.")
        sheets = {
            name: with_leading_zeros(cells, data, name)
            for name in ([options.sheet] if options.sheet else names)
            if (cells := _cells(book, name)).height
        }
    except _UNREADABLE:
        raise InputError(f"{source.name} is damaged, or protected by a password, or not a workbook.") from None
    if not sheets:
        raise InputError(f"{source.name} is empty.")
    starts = {
        name: find_header(cells.head(HEADER_SEARCH_ROWS).rows(), columns, options)[0] for name, cells in sheets.items()
    }
    found = {name: match_endings(sheets[name].row(start), columns, options) for name, start in starts.items()}
    required = {column.name for column in columns if column.required}
    complete = [name for name in found if found[name] and required <= found[name].keys()]
    # One known word proves little: a cover sheet is often headed "Notes".
    sheet = max(found, key=lambda name: (len(found[name]) > 1, name in complete, len(found[name])))
    cells, start = sheets[sheet], starts[sheet]
    rivals = [name for name in complete if name != sheet]

    def batches(report: Report, seen: Seen) -> Iterator[pl.DataFrame]:
        report.warn_about(f"Only the sheet {sheet} was read. Other sheets with such columns", rivals)
        numbered = cells.with_row_index("row", offset=1).cast({"row": pl.Int64})
        for offset in range(start + 1, cells.height + 1, _BATCH_ROWS):
            seen(offset / cells.height)
            yield numbered.slice(offset, _BATCH_ROWS)

    preamble = ["\t".join(row).strip() for row in cells.head(start).rows()]
    return Layout("workbook", list(cells.row(start)), batches, preamble, names, sheet)


def _refuse_sprawl(source: Source, data: bytes) -> None:
    """A sheet is read as a full grid, so one stray value in its far corner would take all the memory."""
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/")):
            sheet = archive.read(name)
            if far := set(_FAR_COLUMN.findall(sheet)):
                width = max(
                    sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters))) for letters in far
                )
                if width * max(map(int, _FAR_ROW.findall(sheet)), default=0) > limits.WORKBOOK_CELLS:
                    raise InputError(
                        f"A sheet of {source.name} spans more than the limit of {limits.WORKBOOK_CELLS:,} cells. "
                        "Clear any stray value far from the table, or save it as CSV."
                    )


def _cells(book: fastexcel.ExcelReader, name: str) -> pl.DataFrame:
    text = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    cells = pl.DataFrame(
        [column.fill_null("").str.replace(_MIDNIGHT, "$1").alias(str(at)) for at, column in enumerate(text)]
    )
    long = [at for at, column in enumerate(cells) if column.str.contains(_TOO_LONG_FOR_A_NUMBER).any()]
    if long:
        # A number keeps 15 digits. Write longer ones as Excel shows them, so that they are not taken for sound ids.
        # Read as booleans, only the cells that hold numbers have a value.
        numeric = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
        for at in long:
            cell = pl.col(str(at))
            rounded = numeric.to_series(at).is_not_null() & cells.to_series(at).str.contains(_TOO_LONG_FOR_A_NUMBER)
            shown = pl.format("{}E+{}", cell.str.replace(_TOO_LONG_FOR_A_NUMBER, "$1.$2"), cell.str.len_chars() - 1)
            cells = cells.with_columns(pl.when(rounded).then(shown).otherwise(cell).alias(str(at)))
    return cells
