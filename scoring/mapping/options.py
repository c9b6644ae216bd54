"""What a run of suggestions is asked to do, and what it may learn from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from scoring.errors import InputError
from scoring.mapping.links import Link, Status

MAX_TOP = 50


@dataclass(frozen=True)
class MapOptions:
    """Holds only what JSON can, so that a run can be stored and repeated."""

    method: str = "ours"
    top: int = 5
    mmr_lambda: float = 0.9  # the paper's balance of relevance against diversity
    word2vec: str = ""  # the paper's word vectors; without them the encoder embeds single words
    lexical: bool = False  # use no embedding model
    residuals: bool = False  # offer "other specified" and "unspecified" categories too
    model: str = ""  # an encoder's name or folder, if not the default

    def __post_init__(self) -> None:
        if not 1 <= self.top <= MAX_TOP:
            raise InputError(f"Ask for 1 to {MAX_TOP} suggestions per item, not {self.top}.")
        if not 0 <= self.mmr_lambda <= 1:
            raise InputError(f"Lambda must lie between 0 and 1, not {self.mmr_lambda}.")
        if self.lexical and self.method == "paper":
            raise InputError("The paper's method needs word vectors. For a lexical-only run, use the default method.")
        if self.word2vec and self.method != "paper":
            raise InputError("Only the paper's method reads a word2vec file. Choose that method, or leave it out.")


@dataclass(frozen=True)
class Feedback:
    """Decisions so far, in this map or in another between the same terminologies."""

    approved: Sequence[tuple[str, str]] = ()  # source code, target code
    rejected: Sequence[tuple[str, str]] = ()
    no_maps: Sequence[tuple[str, str]] = ()  # source code, reason (which may be empty)

    @classmethod
    def of(cls, links: Iterable[Link]) -> Self:
        """What a map's links teach. A proposal that nobody has approved teaches nothing."""
        approved, rejected, no_maps = [], [], []
        for link in links:
            if link.status == Status.APPROVED and link.no_map:
                no_maps.append((link.source_code, str(link.no_map_reason or "")))
            elif link.status == Status.APPROVED:
                approved.append((link.source_code, link.target_code))
            elif link.status == Status.REJECTED:
                rejected.append((link.source_code, link.target_code))
        return cls(approved, rejected, no_maps)
