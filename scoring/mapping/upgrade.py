"""What a new release of its source or target means for a map. It alters no decision: it says which to look at."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import polars as pl

from scoring.mapping.links import Link, Status
from scoring.mapping.replacements import Replacement, find_replacements, similar_wording
from scoring.mapping.scope import source_scope
from scoring.terminology import EdgeKind, Terminology

_COMPARED = ("label", "wording", "definitions", "inclusions", "exclusions", "answers")


class Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"


class ChangeKind(StrEnum):
    RETIRED = "retired"
    REWORDED = "reworded"
    ADDED = "added"

    @property
    def label(self) -> str:
        return self.capitalize()


@dataclass(frozen=True)
class Difference:
    field: str
    old: str
    new: str


@dataclass(frozen=True)
class Change:
    code: str
    kind: ChangeKind
    old_label: str = ""
    new_label: str = ""
    differences: tuple[Difference, ...] = ()
    items: tuple[str, ...] = ()  # the source concepts whose decisions it puts in question
    replacements: tuple[Replacement, ...] = ()


@dataclass(frozen=True)
class Upgrade:
    changes: list[Change]
    unchanged: int  # of the concepts that the map covers or points to
    other_additions: int = 0  # new targets that bear on no decision

    def count(self, kind: ChangeKind) -> int:
        return sum(change.kind == kind for change in self.changes)


def preview_upgrade(
    links: Iterable[Link],
    old: Terminology,
    new: Terminology,
    side: Side,
    *,
    include: Collection[str] = (),
    roots: Sequence[str] = (),
) -> Upgrade:
    """Compare two releases of one `side` of a map. `include` and `roots` are its scope on the source side."""
    decisions = [link for link in links if link.status != Status.REJECTED]
    items: dict[str, set[str]] = defaultdict(set)
    for link in decisions:
        if code := link.source_code if side == Side.SOURCE else link.target_code:
            items[code].add(link.source_code)
    was_active, active = (set(release.concepts.filter("active")["code"]) for release in (old, new))

    if side == Side.SOURCE:
        concerned = items.keys() | _scope(old, include, roots)
        offered = _scope(new, include, roots)
        added = offered - concerned
        additions = {code: set[str]() for code in added}
    else:
        concerned, offered, added = set(items), active, active - was_active - items.keys()
        additions = _bearing_additions(added, new, items, decisions)

    before, after = _rows(old, concerned), _rows(new, concerned | additions.keys())
    retired = sorted(concerned - active)
    replacements = find_replacements(retired, old, new, offered)
    changes = [
        Change(
            code,
            ChangeKind.RETIRED,
            old_label=before[code]["label"] if code in before else "",
            items=tuple(sorted(items[code])),
            replacements=replacements[code],
        )
        for code in retired
    ]
    for code in sorted(concerned & active & before.keys()):
        if differences := _differences(before[code], after[code]):
            labels = before[code]["label"], after[code]["label"]
            changes.append(Change(code, ChangeKind.REWORDED, *labels, differences, tuple(sorted(items[code]))))
    unchanged = len(concerned) - len(changes)
    changes += [
        Change(code, ChangeKind.ADDED, new_label=after[code]["label"], items=tuple(sorted(additions[code])))
        for code in sorted(additions)
    ]
    return Upgrade(changes, unchanged, len(added) - len(additions))


def _scope(release: Terminology, include: Collection[str], roots: Sequence[str]) -> set[str]:
    """A root may itself be gone from a release, and then covers nothing there."""
    known = [root for root in roots if root in release]
    return set() if roots and not known else set(source_scope(release, include, known))


def _rows(release: Terminology, codes: Collection[str]) -> dict[str, dict[str, Any]]:
    concepts = release.concepts.filter(pl.col("code").is_in(list(codes))).select("code", *_COMPARED)
    return {row["code"]: row for row in concepts.iter_rows(named=True)}


def _differences(before: Mapping[str, Any], after: Mapping[str, Any]) -> tuple[Difference, ...]:
    """Only what both releases state is compared: an MDS master file loaded without its answers has not lost them."""
    texts = [Difference(field, _text(before[field]), _text(after[field])) for field in _COMPARED]
    return tuple(text for text in texts if text.old and text.new and _words(text.old) != _words(text.new))


def _text(value: str | list[str] | list[dict[str, str]]) -> str:
    if isinstance(value, str):
        return value
    return "; ".join(sorted(part if isinstance(part, str) else f"{part['code']} {part['text']}" for part in value))


def _words(text: str) -> list[str]:
    """Case, spacing and punctuation change no meaning; a sign or a comparison can."""
    return re.findall(r"\w+|[<>=≤≥+%]", text.casefold())


def _bearing_additions(
    added: set[str], new: Terminology, items: Mapping[str, set[str]], decisions: Sequence[Link]
) -> dict[str, set[str]]:
    """New targets that may suit an item better: children of its target, or worded like an item that had none."""
    bearing: dict[str, set[str]] = defaultdict(set)
    is_a = new.edges.filter(pl.col("source").is_in(list(added)), kind=EdgeKind.IS_A.value)
    for child, parent in is_a.select("source", "target").iter_rows():
        if parent in items:
            bearing[child] |= items[parent]
    unmapped = {link.source_code: [link.source_label] for link in decisions if link.no_map}
    for item, matches in similar_wording(unmapped, new, added).items():
        for match in matches:
            bearing[match.code].add(item)
    return bearing
