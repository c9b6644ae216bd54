"""The account of an import: every row read is kept, rejected for a reason, or left out on purpose."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import polars as pl

from scoring.io import limits
from scoring.io.columns import unique_headers

REJECTED_SCHEMA = pl.Schema({"file": pl.String(), "row": pl.Int64(), "reason": pl.String()})
_EXAMPLES = 5
_ROWS_WITH_CELLS = 100_000  # of each file

Row = tuple[int, list[str]]  # its number and its cells
Rows = Callable[[], Iterable[Row]]


@dataclass
class Report:
    """Reasons and warnings may quote codes, but never a note."""

    read: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # such as retired descriptions, or other languages
    warnings: list[str] = field(default_factory=list)
    _frames: list[pl.DataFrame] = field(default_factory=list)
    _rows: list[tuple[str, int, str]] = field(default_factory=list)
    _tables: dict[str, list[tuple[Sequence[str], Rows]]] = field(default_factory=dict)

    @property
    def rejected(self) -> int:
        return len(self._rows) + sum(frame.height for frame in self._frames)

    @property
    def kept(self) -> int:
        return self.read - self.rejected - sum(self.skipped.values())

    @property
    def rejected_rows(self) -> pl.DataFrame:
        singles = pl.DataFrame(self._rows, schema=REJECTED_SCHEMA, orient="row")
        return pl.concat([singles, *self._frames]).sort("file", "row")

    def note_table(self, file: str, header: Sequence[str], rows: Rows) -> None:
        """Say how a file's rows can be read again, so that no reader has to carry a row's cells to its rejection."""
        self._tables.setdefault(file, []).append((header, rows))

    def rejected_with_cells(self) -> pl.DataFrame:
        """`rejected_rows`, each followed by its own cells. These may hold a note, so `save` never writes them."""
        parts = [self.rejected_rows.clear()]
        for rejected in self.rejected_rows.partition_by("file"):
            tables = self._tables.get(rejected["file"][0], [])
            # Of two files with one name, a row could be from either.
            parts.append(_with_cells(rejected, *tables[0]) if len(tables) == 1 else rejected)
        return pl.concat(parts, how="diagonal")

    def reject(self, frame: pl.DataFrame, where: pl.Expr, reason: str | pl.Expr, file: str = "") -> pl.DataFrame:
        """Record the rows that meet `where`, and return the rest. The frame has `row`, and `file` if not given."""
        bad = frame.select(where.fill_null(False)).to_series()
        if not bad.any():
            return frame
        rows = frame.filter(bad).select(
            file=pl.lit(file) if file else pl.col("file"),
            row="row",
            reason=pl.lit(reason) if isinstance(reason, str) else reason,
        )
        self._frames.append(rows.cast(REJECTED_SCHEMA))
        return frame.filter(~bad)

    def reject_row(self, file: str, row: int, reason: str) -> None:
        self._rows.append((file, row, reason))

    def skip(self, frame: pl.DataFrame, where: pl.Expr, reason: str) -> pl.DataFrame:
        """Count the rows that meet `where` as left out on purpose, and return the rest."""
        rest = frame.filter(~where.fill_null(False))
        self.count_skipped(frame.height - rest.height, reason)
        return rest

    def count_skipped(self, count: int, reason: str) -> None:
        if count:
            self.skipped[reason] = self.skipped.get(reason, 0) + count

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def warn_about(self, what: str, examples: pl.Series | list[str]) -> None:
        """One warning for any number of like cases, with their count and the first few."""
        if count := len(examples):
            listed = ", ".join(examples[:_EXAMPLES]) + (", …" if count > _EXAMPLES else "")
            self.warn(f"{what} ({count:,}): {listed}")

    def first_reason(self) -> str:
        """A sentence to end a message with, when nothing could be kept."""
        if not self.rejected:
            return "".join(f" Left out: {count:,} {reason}." for reason, count in self.skipped.items())
        file, row, reason = self.rejected_rows.row(0)
        return f" Rows rejected: {self.rejected:,}. The first is row {row} of {file}: {reason}"

    def summary(self) -> dict[str, Any]:
        counts = {"read": self.read, "kept": self.kept, "rejected": self.rejected}
        return {**counts, "skipped": self.skipped, "warnings": self.warnings}

    def save(self, folder: Path) -> None:
        (folder / "report.json").write_text(json.dumps(self.summary()), encoding="utf-8")
        self.rejected_rows.write_parquet(folder / "rejected.parquet")

    @classmethod
    def load(cls, folder: Path) -> Self:
        saved = json.loads((folder / "report.json").read_text(encoding="utf-8"))
        return cls(saved["read"], saved["skipped"], saved["warnings"], [pl.read_parquet(folder / "rejected.parquet")])


def _with_cells(rejected: pl.DataFrame, header: Sequence[str], rows: Rows) -> pl.DataFrame:
    numbers = rejected["row"].to_list()
    wanted, found = set(numbers[:_ROWS_WITH_CELLS]), dict[int, list[str]]()
    for number, cells in rows():
        if number in wanted:
            found[number] = cells[: limits.COLUMNS]
            if len(found) == len(wanted):
                break
    surplus = max(map(len, found.values()), default=0) - len(header)
    names = unique_headers([*header, *[""] * surplus], taken=rejected.columns)
    listed = pl.Series([found.get(number) for number in numbers], dtype=pl.List(pl.String))
    return rejected.hstack([listed.list.get(at, null_on_oob=True).rename(name) for at, name in enumerate(names)])
