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
from scoring.io.layout import BATCH_CHARACTERS, HEADER_SEARCH_ROWS, Layout, Seen, as_batch
from scoring.io.report import Report
from scoring.io.sources import Source
from scoring.io.text import encoding_of, read_lines

_SEPARATORS = "\t,;|"
_SEPARATOR_HINT = re.compile(r'"?sep=(.)"?\s*$')  # Excel's first line
_SAMPLE_CHARACTERS = limits.MEGABYTE // 4

csv.field_size_limit(limits.ROW_BYTES)


def delimited_layout(source: Source, columns: Sequence[Column], options: TableOptions) -> Layout:
    encoding = encoding_of(source, options.encoding)
    sample = _sample(read_lines(source, encoding))
    if any("\0" in line for line in sample[:5]) or source.head(5) == b"%PDF-":
        raise InputError(f"{source.name} is neither text nor a workbook.")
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

    def batches(report: Report, seen: Seen) -> Iterator[pl.DataFrame]:
        records = _records(source, read_lines(source, encoding, seen), separator, padded)
        return _batches(source, islice(enumerate(records, start=1), start + 1, None), len(header), report)

    if padded:
        header = next(
            csv.reader(
                [separator.join(header).replace("\n", " ").replace("\r", " ")],
                delimiter=separator,
                skipinitialspace=True,
            )
        )
    preamble = [separator.join(_trimmed(row)) for row in top[:start]]
    return Layout("delimited", header, batches, preamble, encoding=encoding)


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


def _batches(
    source: Source, records: Iterable[tuple[int, list[str]]], width: int, report: Report
) -> Iterator[pl.DataFrame]:
    numbers: list[int] = []
    rows: list[list[str]] = []
    size = 0
    for number, cells in records:
        if len(cells) > width and any(cell.strip() for cell in cells[width:]):
            report.read += 1
            reason = "It has more cells than the header. A cell that holds the separator needs quotes around it."
            report.reject_row(source.name, number, reason)
            continue
        numbers.append(number)
        rows.append(cells if len(cells) >= width else cells + [""] * (width - len(cells)))
        if (size := size + sum(map(len, cells)) + 50 * width) > BATCH_CHARACTERS:
            yield as_batch(numbers, rows, width)
            numbers, rows, size = [], [], 0
    yield as_batch(numbers, rows, width)
