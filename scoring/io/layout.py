"""What each kind of table file gives to the table reader."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import polars as pl

from scoring.io import limits
from scoring.io.report import Report

HEADER_SEARCH_ROWS = 400
BATCH_CHARACTERS = 8 * limits.MEGABYTE

Seen = Callable[[float], object]


@dataclass(frozen=True)
class Layout:
    """`batches` yields the rows below the header: `row`, then one text column for each header, named "0", "1", …

    It counts and rejects the rows that it cannot yield, and tells `Seen` which share of the file it has read.
    """

    kind: str
    header: list[str]
    batches: Callable[[Report, Seen], Iterator[pl.DataFrame]]
    preamble: list[str] = field(default_factory=list)
    sheets: list[str] = field(default_factory=list)
    sheet: str = ""
    encoding: str = ""


def as_batch(numbers: list[int], rows: list[list[str]], width: int) -> pl.DataFrame:
    cells = [pl.Series(str(position), [row[position] for row in rows], pl.String) for position in range(width)]
    return pl.DataFrame([pl.Series("row", numbers, pl.Int64), *cells])
