"""What a corpus says about each concept: the words around it and the concepts beside it."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse


@dataclass(frozen=True)
class FunnelStep:
    """What is left after one filter."""

    title: str
    notes: int
    mentions: int
    concepts: int


@dataclass(frozen=True, eq=False)
class Contexts:
    """Counts over the sentences that mention a concept and pass the filters. It holds word stems from the notes."""

    concepts: pl.DataFrame  # code (sorted), mentions, sentences
    words: pl.DataFrame  # word (a stem; sorted), sentences
    counts: sparse.csr_array[np.int32]  # concepts by words
    shares: sparse.csr_array[np.int64]  # the same in sixtieths, where a sentence is divided among its concepts
    together: sparse.csr_array[np.int32]  # concepts by concepts: the sentences that mention both
    affirmed: sparse.csr_array[np.int32]  # concepts by concepts: the notes that say that the patient has both
    sentences: int
    funnel: tuple[FunnelStep, ...]
    note_types: pl.DataFrame  # note_type, notes, mentions, kept

    def rows(self, codes: pl.Series) -> NDArray[np.int64]:
        """The row of each code, or -1 for a concept that is never mentioned."""
        known = pl.Enum(self.concepts["code"])
        return codes.cast(known, strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()

    def frequent(self, min_mentions: int) -> pl.Series:
        """The codes of the concepts that are mentioned often enough to be paired."""
        return self.concepts.filter(pl.col("mentions") >= min_mentions)["code"]

    def mentions(self, codes: pl.Series) -> NDArray[np.int64]:
        return np.append(self.concepts["mentions"].to_numpy(), 0)[self.rows(codes)]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        for name in _FRAMES:
            getattr(self, name).write_parquet(folder / f"{name}.parquet")
        for name in _MATRICES:
            sparse.save_npz(folder / f"{name}.npz", getattr(self, name), compressed=False)
        header = {"sentences": self.sentences, "funnel": [asdict(step) for step in self.funnel]}
        (folder / "contexts.json").write_text(json.dumps(header), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        header = json.loads((folder / "contexts.json").read_text(encoding="utf-8"))
        parts = {name: pl.read_parquet(folder / f"{name}.parquet") for name in _FRAMES}
        header |= parts | {name: sparse.load_npz(folder / f"{name}.npz") for name in _MATRICES}
        return cls(**header | {"funnel": tuple(FunnelStep(**step) for step in header["funnel"])})


_FRAMES = ("concepts", "words", "note_types")
_MATRICES = ("counts", "shares", "together", "affirmed")
