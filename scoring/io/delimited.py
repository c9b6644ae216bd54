"""Tables in text files, whatever separates their cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import polars as pl

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.columns import Column, TableOptions, find_header
from scoring.io.layout import HEADER_SEARCH_ROWS, Layout, Seen, batched
from scoring.io.report import Report, Row
from scoring.io.sources import Source
from scoring.io.text import encoding_of, read_lines

_SEPARATORS = "\t,;|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*$')  # Excel's first line
_FENCE = re.compile(r"```\w*|\x1a")  # left by a copy from Markdown, or by DOS at the end of a file
_MACHINE_WRITTEN_ROWS = 20  # after this many whole rows, a short one is no slip of the hand
_SAMPLE_CHARACTERS = limits.MEGABYTE // 4

csv.field_size_limit(limits.ROW_BYTES)


def delimited_layout(source: Source, columns: Sequence[Column], options: TableOptions) -> Layout:
    encoding = encoding_of(source, options.encoding)
    sample = _sample(read_lines(source, encoding))
    if "".join(sample[:50])[:4096].count("\0") > 8 or source.head(4) in {b"%PDF", b"PK\x03\x04"}:
        raise InputError(f"{source.name} is not text, a workbook, a zip or a gzip file. Save it as one of these.")
    if not any(line.strip() for line in sample):
        raise InputError(f"{source.name} is empty.")
    readings = []
    for separator in _candidates(sample[0], options.separator):
        rows: list[list[str]] = []
        with suppress(InputError):  # the sample may end within a quoted cell
            rows.extend(islice(_records(source, sample, separator), HEADER_SEARCH_ROWS))
        top = rows or [[""]]
        readings.append((separator, top, *find_header(top, columns, options)))
    separator, top, start, _ = max(readings, key=lambda reading: reading[3])
    header = _trimmed(top[start])
    padded = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])

    def numbered(lines: Iterable[str]) -> Iterator[Row]:
        rows = islice(enumerate(_records(source, lines, separator, padded), start=1), start + 1, None)
        if len(header) == 1:  # nothing is separated, so a comma is text
            return ((number, [separator.join(_trimmed(cells))]) for number, cells in rows)
        return rows

    def batches(report: Report, seen: Seen) -> Iterator[pl.DataFrame]:
        last_line: deque[str] = deque(maxlen=1)
        rows = numbered(_remembering(read_lines(source, encoding, seen), last_line))
        yield from batched(_regular(source, rows, len(header), report, last_line), len(header))

    if padded:  # its quotes were taken for text, since they follow a space
        line = separator.join(header).replace("\n", " ").replace("\r", " ")
        header = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    preamble = [separator.join(_trimmed(row)) for row in top[:start]]
    return Layout(
        "delimited",
        header,
        batches,
        preamble,
        encoding=encoding,
        records=lambda: numbered(read_lines(source, encoding)),
    )


def _sample(lines: Iterator[str]) -> list[str]:
    sample, size = [], 0
    for line in lines:
        sample.append(line)
        if (size := size + len(line)) > _SAMPLE_CHARACTERS:
            break
    return sample


def _candidates(first_line: str, named: str) -> str:
    if named := {"tab": "\t", "\\t": "\t"}.get(named, named):
        if len(named) != 1 or named in '"\r\n':
            raise InputError("The separator must be one character, or the word tab.")
        return named
    hint = _SEPARATOR_HINT.match(first_line)
    return hint[1] if hint and hint[1] in _SEPARATORS else _SEPARATORS


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((position for position, cell in enumerate(cells) if cell.strip()), default=-1) + 1]


def _records(source: Source, lines: Iterable[str], separator: str, padded: bool = False) -> Iterator[list[str]]:
    """Cells are quoted as in CSV. Where quotes cannot be meant so, as in `"Heart attack" NOS`, they are text."""
    unread: deque[str] = deque()
    taken: list[str] = []
    rest = iter(lines)

    def take() -> str:
        taken.append(unread.popleft() if unread else next(rest, ""))
        return taken[-1]

    number = 0
    while True:
        try:
            for cells in csv.reader(iter(take, ""), delimiter=separator, strict=True, skipinitialspace=padded):
                number += 1
                taken.clear()
                yield cells
            return
        except csv.Error:
            number += 1
            first, *later = taken
            taken.clear()
            # Tab-separated files are often written without quoting, so there a quote that runs on is text too.
            if later and (
                separator != "\t" or "\t" not in first or later[0].count("\t") < first.count("\t") * bool(later[0])
            ):
                raise InputError(
                    f"Row {number} of {source.name} opens a quote that is not properly closed, or is over the limit "
                    f"of {limits.in_words(limits.ROW_BYTES)}. The file may be cut short."
                ) from None
            unread.extendleft(reversed(later))
            yield _split_literally(first, separator)


def _split_literally(line: str, separator: str) -> list[str]:
    """Split a line in which only some of the quotes enclose a whole cell."""
    mark = re.escape(separator)
    cells = re.findall(rf'(?: *"((?:[^"]|"")*+)" *|([^{mark}]*)){mark}', line.rstrip("\r\n") + separator)
    return [quoted.replace('""', '"') or plain for quoted, plain in cells]


def _remembering(lines: Iterable[str], last_line: deque[str]) -> Iterator[str]:
    for line in lines:
        last_line.append(line)
        yield line


def _regular(
    source: Source, records: Iterable[Row], width: int, report: Report, last_line: deque[str]
) -> Iterator[Row]:
    """Rows with as many cells as the header. Many programs leave out the empty cells at the end of a row."""
    number, full, short = 0, 0, list[int]()
    for number, cells in records:
        if not cells or (len(cells) == 1 and _FENCE.fullmatch(cells[0])):
            continue
        if len(cells) < width:
            short = [*short[:1], number]
            yield number, cells + [""] * (width - len(cells))
        elif any(cell.strip() for cell in cells[width:]):
            report.read += 1
            reason = "It has more cells than the header. A cell that holds the separator needs quotes around it."
            report.reject_row(source.name, number, reason)
        else:
            full += 1
            yield number, cells
    if short == [number] and not last_line[0].endswith(("\n", "\r")):
        if full >= _MACHINE_WRITTEN_ROWS:
            raise InputError(f"{source.name} is cut short: it ends within row {number:,}. Download or copy it again.")
        report.warn(f"The last row of {source.name} lacks some cells. Check that the file is not cut short.")
