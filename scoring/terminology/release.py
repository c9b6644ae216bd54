"""A terminology in memory, and its stored form."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.cache import fingerprint
from scoring.errors import InputError
from scoring.terminology.concepts import CONCEPT_SCHEMA, EDGE_SCHEMA, Concept, Edge, EdgeKind, ReleaseInfo
from scoring.terminology.hierarchy import Hierarchy, Positions


@dataclass(frozen=True, eq=False)
class Terminology:
    """One release. Codes are unique and sorted, both ends of every edge exist, and is-a edges form no cycle.

    A concept's position is its row in `concepts`. Positions index arrays; only codes are ever stored.
    """

    info: ReleaseInfo
    concepts: pl.DataFrame  # CONCEPT_SCHEMA
    edges: pl.DataFrame  # EDGE_SCHEMA
    checksum: str  # identifies the content, for the keys of derived files

    @classmethod
    def of(cls, concepts: Iterable[Concept], edges: Iterable[Edge] = (), info: ReleaseInfo | None = None) -> Self:
        """A small terminology from concepts and edges that are known to be sound."""
        concept_rows, edge_rows = [vars(concept) for concept in concepts], [vars(edge) for edge in edges]
        return cls(
            info or ReleaseInfo("table"),
            pl.DataFrame(concept_rows, schema=CONCEPT_SCHEMA).sort("code"),
            pl.DataFrame(edge_rows, schema=EDGE_SCHEMA),
            fingerprint(concept_rows, edge_rows),
        )

    @classmethod
    def load(cls, folder: Path) -> Self:
        header = json.loads((folder / "release.json").read_text(encoding="utf-8"))
        concepts, edges = (pl.read_parquet(folder / f"{name}.parquet") for name in ("concepts", "edges"))
        return cls(ReleaseInfo(**header["info"]), concepts, edges, header["checksum"])

    @staticmethod
    def load_info(folder: Path) -> ReleaseInfo:
        """What a stored release is, without the cost of loading it."""
        return ReleaseInfo(**json.loads((folder / "release.json").read_text(encoding="utf-8"))["info"])

    def save(self, folder: Path) -> None:
        self.concepts.write_parquet(folder / "concepts.parquet")
        self.edges.write_parquet(folder / "edges.parquet")
        header = {"info": asdict(self.info), "checksum": self.checksum}
        (folder / "release.json").write_text(json.dumps(header), encoding="utf-8")

    def counts(self) -> dict[str, int]:
        """Names and definitions are those of the active concepts."""
        active = self.concepts.lazy().filter("active")
        counts = active.select(
            concepts=pl.len(),
            inactive=len(self) - pl.len(),
            names=pl.len() + pl.sum_horizontal(pl.col("preferred", "synonyms", "related_names").list.len()).sum(),
            definitions=pl.col("definitions").list.len().sum(),
        )
        return counts.collect().row(0, named=True) | {"relations": self.edges.height}

    def __len__(self) -> int:
        return self.concepts.height

    def __contains__(self, code: str) -> bool:
        return code in self._position_of

    def __getitem__(self, code: str) -> Concept:
        return Concept(**self.concepts.row(int(self.positions([code])[0]), named=True))

    @cached_property
    def codes(self) -> list[str]:
        return self.concepts["code"].to_list()

    @cached_property
    def _position_of(self) -> dict[str, int]:
        return {code: position for position, code in enumerate(self.codes)}

    def positions(self, codes: Sequence[str] | pl.Series) -> Positions:
        try:
            listed = codes.to_list() if isinstance(codes, pl.Series) else codes
            return np.fromiter(map(self._position_of.__getitem__, listed), dtype=np.int64, count=len(listed))
        except KeyError as error:
            raise InputError(f"The code {error.args[0]} is not in {self.info.title or 'the terminology'}.") from None

    @cached_property
    def edge_ends(self) -> tuple[Positions, Positions]:
        """The positions of each edge's source and target."""
        known = pl.Enum(self.concepts["code"])
        sources, targets = (self.edges[end].cast(known).to_physical().to_numpy() for end in ("source", "target"))
        return sources.astype(np.int64), targets.astype(np.int64)

    @cached_property
    def hierarchy(self) -> Hierarchy:
        is_a = (self.edges["kind"] == EdgeKind.IS_A.value).to_numpy()
        sources, targets = self.edge_ends
        return Hierarchy(len(self), sources[is_a], targets[is_a])

    def scope(self, roots: Sequence[str] = ()) -> NDArray[np.bool_]:
        """A mask of the active concepts, limited to the subtrees of `roots` if any are given."""
        active: NDArray[np.bool_] = self.concepts["active"].to_numpy()
        return active & self.hierarchy.subtree(self.positions(roots)) if roots else active
