"""What each kind of table file gives to the table reader."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import polars as pl

from scoring.io import limits
from scoring.io.report import Report, Row, Rows

HEADER_SEARCH_ROWS = 400
BATCH_CHARACTERS = 8 * limits.MEGABYTE
_CELL_OVERHEAD = 50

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
    records: Rows | None = None  # the rows as they stand, where `batches` rejects some that do have cells

    def rows(self) -> Iterable[Row]:
        if self.records:
            return self.records()
        return ((number, cells) for batch in self.batches(Report(), float) for number, *cells in batch.iter_rows())


def batched(rows: Iterable[Row], width: int) -> Iterator[pl.DataFrame]:
    batch: list[Row] = []
    size = 0
    for row in rows:
        batch.append(row)
        if (size := size + sum(map(len, row[1])) + _CELL_OVERHEAD * width) > BATCH_CHARACTERS:
            yield _as_frame(batch, width)
            batch, size = [], 0
    yield _as_frame(batch, width)


def _as_frame(rows: list[Row], width: int) -> pl.DataFrame:
    columns = [pl.Series(str(at), [cells[at] for _, cells in rows], pl.String) for at in range(width)]
    return pl.DataFrame([pl.Series("row", [number for number, _ in rows], pl.Int64), *columns])
