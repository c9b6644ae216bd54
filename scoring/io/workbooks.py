"""Tables in Excel and OpenDocument workbooks."""

from collections.abc import Iterator, Sequence

import fastexcel
import polars as pl

from scoring.errors import InputError
from scoring.io.columns import Column, TableOptions, find_header
from scoring.io.layout import HEADER_SEARCH_ROWS, Layout, Seen
from scoring.io.report import Report
from scoring.io.sources import Source

_BATCH_ROWS = 5_000
_MIDNIGHT = r"^(\d{4}-\d\d-\d\d) 00:00:00$"
_TOO_LONG_FOR_A_NUMBER = r"^(\d)(\d{14})\d+$"


def workbook_layout(source: Source, columns: Sequence[Column], options: TableOptions) -> Layout:
    """The sheet that the user named, or else the first whose header fits best."""
    try:
        book = fastexcel.read_excel(source.read())
        names = book.sheet_names
        if options.sheet and options.sheet not in names:
            raise InputError(f"{source.name} has no sheet {options.sheet}. Its sheets are: {', '.join(names)}.")
        sheets = {
            name: cells
            for name in ([options.sheet] if options.sheet else names)
            if (cells := _cells(book, name)).height
        }
    except (fastexcel.FastExcelError, pl.exceptions.PanicException):
        raise InputError(f"{source.name} is damaged, or protected by a password, or not a workbook.") from None
    if not sheets:
        raise InputError(f"{source.name} is empty.")
    found = {
        name: find_header(cells.head(HEADER_SEARCH_ROWS).rows(), columns, options) for name, cells in sheets.items()
    }
    sheet = max(found, key=lambda name: found[name][1][:2])
    cells, (start, fit) = sheets[sheet], found[sheet]
    rivals = [name for name in found if name != sheet and fit[0] and found[name][1][0]]

    def batches(report: Report, seen: Seen) -> Iterator[pl.DataFrame]:
        report.warn_about(f"Only the sheet {sheet} was read. Other sheets with such columns", rivals)
        numbered = cells.with_row_index("row", offset=1).cast({"row": pl.Int64})
        for offset in range(start + 1, cells.height + 1, _BATCH_ROWS):
            seen(offset / cells.height)
            yield numbered.slice(offset, _BATCH_ROWS)

    preamble = ["\t".join(row).strip() for row in cells.head(start).rows()]
    return Layout("workbook", list(cells.row(start)), batches, preamble, names, sheet)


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
