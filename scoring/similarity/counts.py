"""The table that data mining starts from: how often each patient, or each note, has each concept group."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from scoring.errors import InputError
from scoring.similarity.counting import AFFIRMED, TEXT_DIGEST, Chunk
from scoring.similarity.words import tally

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
class GroupCounts:
    matrix: pl.DataFrame
    coverage: pl.DataFrame

    @property
    def rows(self) -> int:
        return self.matrix.height


def _gather(chunks: Iterable[Chunk], codes: list[str], key: str) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Every note's owner and digest, and its affirmed mentions of `codes`."""
    all_notes, found = [], []
    for notes, mentions in chunks:
        all_notes.append(notes.select("note_id", TEXT_DIGEST, owner=key))
        affirmed = mentions.filter(AFFIRMED, pl.col("code").is_in(codes))
        found.append(affirmed.group_by("note_id", "code").len("mentions"))
    if not all_notes:
        raise InputError("There are no notes to count in.")
    return pl.concat(all_notes), pl.concat(found)


def count_matrix(
    chunks: Iterable[Chunk], groups: Mapping[str, Sequence[str]], by: Literal["patient", "note"] = "patient"
) -> GroupCounts:
    """Mentions that are not negated, uncertain or about a relative. Rows with none stay, as zeros.

    A patient's identical notes count once.
    """
    key = "patient" if by == "patient" else "note_id"
    if key in groups:
        raise InputError(f"A group cannot be called “{key}”, which names the first column. Rename it.")
    codes = sorted({code for members in groups.values() for code in members})
    notes, found = _gather(chunks, codes, key)
    if (unowned := int((notes["owner"] == "").sum())) == notes.height:
        raise InputError("These notes name no patients. Count by note instead.")
    owners = notes["owner"].unique().sort()
    if unowned:  # they keep a row of their own, with an empty name, so that no mention is lost
        owners = owners.shift(-1, fill_value="")
    found = found.join(notes.sort("note_id").unique(["owner", "digest"], keep="first"), on="note_id")
    rows, columns = (
        np.repeat(found[name].cast(pl.Enum(known)).to_physical().to_numpy(), found["mentions"].to_numpy())
        for name, known in (("owner", owners), ("code", codes))
    )
    counts = tally(columns, rows, (len(codes), len(owners)))
    row_of = {code: row for row, code in enumerate(codes)}
    matrix, coverage = {key: owners}, []
    for name, listed in groups.items():
        members = sorted(set(listed))
        own = counts[np.array([row_of[code] for code in members], dtype=np.int64)]
        matrix[name] = pl.Series(own.sum(axis=0), dtype=pl.Int32)
        alone, merged = np.diff(own.indptr), int((matrix[name] > 0).sum())
        best, most = (members[alone.argmax()], int(alone.max())) if members else ("", 0)
        coverage.append((name, len(members), best, most, merged, merged - most, merged / len(owners)))
    return GroupCounts(pl.DataFrame(matrix), pl.DataFrame(coverage, _COVERAGE, orient="row"))
