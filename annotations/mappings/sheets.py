"""All that is decided about one item, as a value, and what each act of a curator makes of it. No database here."""

from __future__ import annotations

import datetime
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from annotations.mappings.models import Decision, State
from scoring.mapping.links import Link, NoMapReason, Perspective, Relation, Status

_LINK_FIELDS = [field.name for field in fields(Link)]
_READERS: dict[str, Any] = {
    "relation": Relation,
    "status": Status,
    "perspective": Perspective,
    "no_map_reason": NoMapReason,
    "date": datetime.date.fromisoformat,
}


def _is_set(value: object) -> bool:
    return bool(value) or isinstance(value, float)  # a confidence of 0 says something


def stored(links: Iterable[Link]) -> list[dict[str, Any]]:
    """Links as JSON, without their empty fields."""
    rows = ({name: getattr(link, name) for name in _LINK_FIELDS} for link in links)
    return [
        {name: str(value) if name in _READERS else value for name, value in row.items() if _is_set(value)}
        for row in rows
    ]


def loaded(rows: Iterable[Mapping[str, Any]]) -> list[Link]:
    return [Link(**{k: _READERS[k](value) if k in _READERS else value for k, value in row.items()}) for row in rows]


def meaning(links: Iterable[Link]) -> set[tuple[object, ...]]:
    """What links say, whoever said it and whenever."""
    return {(link.target_code, link.relation, link.perspective, link.no_map_reason) for link in links}


def described(link: Link) -> str:
    if link.no_map:
        return f"No target ({link.no_map_reason.label.lower()})" if link.no_map_reason else "No target"
    how = ", ".join(part.label.lower() for part in (link.relation, link.perspective) if part)
    return f"{link.target_code} {link.target_label} ({how})"


@dataclass(frozen=True)
class Sheet:
    links: tuple[Link, ...] = ()  # the targets, main one first, or else one link that says there is none
    rejections: tuple[Link, ...] = ()
    flagged: bool = False
    proposer: int | None = None  # the curator whose decision awaits someone else's review
    checked: int = 0

    @classmethod
    def of(cls, decision: Decision | None) -> Sheet:
        if decision is None:
            return cls()
        return cls((), (), decision.flagged, decision.proposer_id, decision.checked).holding(loaded(decision.links))

    def holding(self, links: Sequence[Link]) -> Sheet:
        rejections = tuple(link for link in links if link.status == Status.REJECTED)
        return replace(self, links=tuple(k for k in links if k.status != Status.REJECTED), rejections=rejections)

    @property
    def is_proposed(self) -> bool:
        return any(link.status == Status.PROPOSED for link in self.links)

    def state(self, *, blind: bool, compared: bool) -> State:
        if not self.links:
            return State.DISPUTED if compared else State.OPEN
        if self.is_proposed:
            return State.SEALED if blind else State.PROPOSED
        return State.NO_MAP if self.links[0].no_map else State.MAPPED

    def says(self, links: Sequence[Link]) -> bool:
        """Whether it already has these links, notes included."""
        notes = [{(link.target_code, link.comment) for link in each} for each in (links, self.links)]
        return meaning(links) == meaning(self.links) and notes[0] == notes[1]

    def deciding(self, links: Sequence[Link], proposer: int | None = None) -> Sheet:
        """With `links` in place of any earlier ones. Given a `proposer`, they wait for another curator."""
        if proposer:
            links = [replace(link, status=Status.PROPOSED, reviewer="") for link in links]
        unrejected = self.restoring({link.target_code for link in links})
        return replace(unrejected, links=tuple(links), proposer=proposer)

    def confirming(self, reviewer: str, *, bulk: bool = False) -> Sheet:
        links = (
            replace(link, status=Status.APPROVED, reviewer=reviewer, bulk=bulk)
            if link.status == Status.PROPOSED
            else link
            for link in self.links
        )
        return replace(self, links=tuple(links), proposer=None)

    def rejecting(self, links: Sequence[Link]) -> Sheet:
        known = {link.target_code for link in self.rejections}
        added = (replace(link, status=Status.REJECTED) for link in links if link.target_code not in known)
        return replace(self, rejections=(*self.rejections, *added))

    def restoring(self, codes: Collection[str]) -> Sheet:
        return replace(self, rejections=tuple(link for link in self.rejections if link.target_code not in codes))


def compared(first: Sheet, second: Sheet) -> Sheet:
    """The shared result of two blind decisions: approved if they say the same, and otherwise left to reconcile."""
    shared = Sheet(flagged=first.flagged or second.flagged, checked=second.checked)
    if meaning(first.links) != meaning(second.links):
        return shared
    notes = {link.target_code: link.comment for link in second.links}
    agreed = [replace(link, comment=link.comment or notes[link.target_code]) for link in first.links]
    in_bulk = first.links[0].bulk or second.links[0].bulk
    decided = shared.rejecting(first.rejections).rejecting(second.rejections).deciding(agreed)
    return decided.confirming(second.links[0].author, bulk=in_bulk)
