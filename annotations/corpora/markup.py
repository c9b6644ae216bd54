"""A note's text, cut into plain and marked pieces. Offsets are code points, so only the server ever cuts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl

from annotations.terminologies.models import GROUP_NAMES
from scoring.mentions import QUALIFIERS, RULES

# The semantic groups that have a colour and a letter of their own; the rest share those of OTHER.
GROUPS = {group: GROUP_NAMES[group] for group in ("DISO", "ANAT", "CHEM", "PROC", "PHYS")}
OTHER = "Other"
_CANDIDATE = ["code", "label", "group", "source", "name", "match", "ed", "ds", "removed_by", "chosen", *QUALIFIERS]


@dataclass(frozen=True)
class Span:
    """A phrase of the note with its candidates, the chosen ones first."""

    start: int
    end: int
    text: str
    section: str
    candidates: list[dict[str, Any]]

    @property
    def chosen(self) -> list[dict[str, Any]]:
        return [candidate for candidate in self.candidates if candidate["chosen"]]


@dataclass(frozen=True)
class Piece:
    """Plain text, which may open a `section`, or a mark over spans that overlap."""

    text: str
    start: int
    section: str = ""
    spans: list[int] = field(default_factory=list)  # positions in the note's list of spans, the most important first
    group: str = ""
    qualifiers: list[str] = field(default_factory=list)
    candidates: int = 0
    chosen: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def group_name(group: str) -> str:
    return GROUPS.get(group, OTHER)


def read_spans(explained: pl.DataFrame) -> list[Span]:
    """From the rows of `Finder.explain`."""
    grouped = explained.group_by("start", "end", maintain_order=True).agg(
        pl.col("text", "section").first(), candidates=pl.struct(_CANDIDATE)
    )
    spans = [Span(**row) for row in grouped.sort("start", -pl.col("end")).iter_rows(named=True)]
    for span in spans:
        for candidate in span.candidates:
            candidate["reason"] = RULES.get(candidate["removed_by"], "")
    return spans


def _clusters(spans: Sequence[Span], positions: Sequence[int]) -> Iterator[tuple[int, int, list[int]]]:
    """The start, end and members of each chain of overlapping spans."""
    start, end, members = 0, 0, list[int]()
    for position in positions:
        span = spans[position]
        if members and span.start >= end:
            yield start, end, members
            members = []
        start, end = (start, max(end, span.end)) if members else (span.start, span.end)
        members.append(position)
    if members:
        yield start, end, members


def _mark(text: str, spans: Sequence[Span], start: int, end: int, near: Sequence[int]) -> Piece:
    under = [position for position in near if spans[position].start < end and start < spans[position].end]
    under.sort(key=lambda position: not spans[position].chosen)
    chosen = [candidate for position in under for candidate in spans[position].chosen]
    return Piece(
        text[start:end],
        start,
        spans=under,
        group=group_name(spans[under[0]].candidates[0]["group"]),
        qualifiers=[name for name in QUALIFIERS if any(candidate[name] for candidate in chosen)],
        candidates=sum(len(spans[position].candidates) for position in under),
        chosen=bool(chosen),
    )


def _marks(text: str, spans: Sequence[Span], only_chosen: bool) -> Iterator[Piece]:
    for _, _, near in _clusters(spans, range(len(spans))):
        shown = [position for position in near if spans[position].chosen or not only_chosen]
        for start, end, _ in _clusters(spans, shown):
            yield _mark(text, spans, start, end, near)


def cut(text: str, spans: Sequence[Span], sections: Mapping[int, str], only_chosen: bool) -> list[Piece]:
    """Pieces that add up to the text. `sections` maps an offset to the section that begins there."""
    openings = [Piece("", start, section) for start, section in sections.items() if section]
    pieces, reached = [], 0
    for piece in sorted([*openings, *_marks(text, spans, only_chosen)], key=lambda piece: piece.start):
        if piece.start > reached:
            pieces.append(Piece(text[reached : piece.start], reached))
        pieces.append(piece)
        reached = max(reached, piece.end)
    return [*pieces, Piece(text[reached:], reached)]
