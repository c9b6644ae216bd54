"""The unquoted, UTF-8 files of RF2 and RRF releases, in which a quote is ordinary text. They are read in blocks."""

from collections.abc import Iterator, Sequence
from functools import partial

import polars as pl

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.report import Row
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Reading

_BLOCK_BYTES = 16 * limits.MEGABYTE
_SPILL = "spill"


def flat_rows(
    reading: Reading, source: Source, separator: str, names: Sequence[str], last: str, has_header: bool = False
) -> Iterator[pl.DataFrame]:
    """Frames of `row` and the fields, as text or null. A row that ends before the field `last` is rejected."""
    report, stage = reading.report, f"Reading {source.name}"
    header = separator.join([*names, _SPILL]).encode() + b"\n"
    first_row = 1 + has_header
    report.note_table(source.name, names, partial(_records, source, separator))
    with source.open(lambda done: reading.progress(stage, done)) as stream:
        if has_header:
            stream.readline(limits.ROW_BYTES)
        while block := stream.read(_BLOCK_BYTES) + stream.readline(limits.ROW_BYTES):
            frame = _parse(source, header + block.removeprefix(b"\xef\xbb\xbf"), separator)
            frame = frame.with_row_index("row", offset=first_row)
            first_row += frame.height
            if not block.endswith(b"\n") and frame.height and frame[last][-1] is None:
                raise InputError(f"{source.name} is cut short: it ends within row {first_row - 1:,}. Copy it again.")
            frame = frame.filter(pl.any_horizontal(pl.col(names).is_not_null()))
            report.read += frame.height
            ragged = pl.col(last).is_null() | pl.col(_SPILL).is_not_null()
            yield report.reject(frame, ragged, f"It does not have the {len(names)} fields of its file.", source.name)


def _records(source: Source, separator: str) -> Iterator[Row]:
    with source.open() as stream:
        for number, line in enumerate(iter(partial(stream.readline, limits.ROW_BYTES), b""), start=1):
            yield number, line.decode(errors="replace").rstrip("\r\n").removesuffix("|").split(separator)


def _parse(source: Source, block: bytes, separator: str) -> pl.DataFrame:
    try:
        return pl.read_csv(block, separator=separator, quote_char=None, infer_schema=False, truncate_ragged_lines=True)
    except pl.exceptions.ComputeError:
        raise InputError(f"{source.name} is not UTF-8 text throughout. Use the file as it was released.") from None
