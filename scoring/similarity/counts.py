"""The table that data mining starts from: how often each patient, or each note, has each concept group."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import polars as pl
from scipy import sparse

from scoring.errors import InputError
from scoring.similarity.counting import AFFIRMED, TEXT_DIGEST, Chunk
from scoring.similarity.words import marks

Unit = Literal["patient", "note"]

_BLOCK_CELLS = 10_000_000
_COVERAGE = pl.Schema(
    {
        "group": pl.String(),
        "concepts": pl.Int64(),
        "best_code": pl.String(),  # the member that covers the most rows
        "best_alone": pl.Int64(),
        "merged": pl.Int64(),  # the rows that any member covers
        "gain": pl.Int64(),
        "share": pl.Float64(),  # merged, of all rows
    }
)


@dataclass(frozen=True, eq=False)
class ConceptCounts:
    """Mentions that are not negated, uncertain or about a relative. A patient's identical notes count once."""

    owners: pl.Series  # every patient, or every note, even one with no mention
    codes: pl.Series
    counts: sparse.csr_array[np.int32]  # codes by owners

    def save(self, folder: Path) -> None:
        self.owners.to_frame().write_parquet(folder / "owners.parquet")
        self.codes.to_frame().write_parquet(folder / "codes.parquet")
        sparse.save_npz(folder / "counts.npz", self.counts, compressed=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        owners, codes = (pl.read_parquet(folder / f"{name}.parquet").to_series() for name in ("owners", "codes"))
        return cls(owners, codes, sparse.csr_array(sparse.load_npz(folder / "counts.npz")))


def count_concepts(chunks: Iterable[Chunk], by: Unit = "patient") -> ConceptCounts:
    key, every_note, every_mention = "patient" if by == "patient" else "note_id", [], []
    for notes, mentions in chunks:
        every_note.append(notes.select("note_id", TEXT_DIGEST, owner=key))
        every_mention.append(mentions.filter(AFFIRMED).group_by("note_id", "code").len("mentions"))
    if not every_note:
        raise InputError("There are no notes to count in.")
    notes = pl.concat(every_note)
    if (unowned := int((notes["owner"] == "").sum())) == notes.height:
        raise InputError("These notes name no patients. Count by note instead.")
    owners = notes["owner"].unique().sort().rename(key)
    if unowned:  # they keep a row of their own, with an empty name, so that no mention is lost
        owners = owners.shift(-1, fill_value="")
    distinct = notes.sort("note_id").unique(["owner", "digest"], keep="first")
    found = pl.concat(every_mention).join(
        distinct.select("note_id", pl.col("owner").cast(pl.Enum(owners))), on="note_id"
    )
    codes = found["code"].unique().sort()
    places = (column.to_physical().to_numpy() for column in (found["code"].cast(pl.Enum(codes)), found["owner"]))
    mentioned = found["mentions"].to_numpy().astype(np.int32)
    return ConceptCounts(owners, codes, sparse.csr_array((mentioned, tuple(places)), (len(codes), len(owners))))


class GroupCounts:
    """Iterating gives the table, with a column per group, a block of rows at a time."""

    def __init__(self, concepts: ConceptCounts, groups: Mapping[str, Sequence[str]]) -> None:
        if concepts.owners.name in groups:
            raise InputError(
                f"A group cannot be called “{concepts.owners.name}”, which names the first column. Rename it."
            )
        self._concepts, self._groups = concepts, {name: sorted(set(codes)) for name, codes in groups.items()}
        self.rows, self.columns = len(concepts.owners), len(groups)
        self._row_of = {code: row for row, code in enumerate(concepts.codes)}

    @cached_property
    def _counts(self) -> sparse.csr_array[np.int32]:
        """Groups by owners."""
        cells = [
            (at, self._row_of[code])
            for at, codes in enumerate(self._groups.values())
            for code in codes
            if code in self._row_of
        ]
        groups, codes = np.array(cells, dtype=np.int64).reshape(-1, 2).T
        return sparse.csr_array(marks(groups, codes, (self.columns, len(self._row_of))) @ self._concepts.counts)

    def __iter__(self) -> Iterator[pl.DataFrame]:
        by_owner: Any = self._counts.tocsc()
        step = max(_BLOCK_CELLS // max(self.columns, 1), 1)
        for start in range(0, self.rows, step):
            rows = slice(start, start + step)
            columns = dict(zip(self._groups, by_owner[:, rows].toarray("C"), strict=True))
            yield pl.DataFrame({self._concepts.owners.name: self._concepts.owners[rows], **columns})

    @property
    def coverage(self) -> pl.DataFrame:
        alone = dict(zip(self._row_of, np.diff(self._concepts.counts.indptr).tolist(), strict=True))
        rows = []
        for (name, codes), merged in zip(self._groups.items(), np.diff(self._counts.indptr).tolist(), strict=True):
            best = max(codes, key=lambda code: alone.get(code, 0), default="")
            most = alone.get(best, 0)
            rows.append((name, len(codes), best, most, merged, merged - most, merged / self.rows))
        return pl.DataFrame(rows, _COVERAGE, orient="row")
