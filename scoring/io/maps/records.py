"""What every map format is read into and written from: a link as text, under the names of `Link`'s fields."""

import datetime
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import TypeVar

from scoring.io.report import Report
from scoring.mapping.links import Link, MapInfo, NoMapReason, Perspective, Relation, Status

Record = dict[str, str]
Choice = TypeVar("Choice", bound=StrEnum)

# The fields that neither SSSOM nor FHIR has a place for are named under this address, which is never looked up.
NAMESPACE = "https://simweb.invalid/"

_BOOLEANS = dict.fromkeys(["true", "yes", "y", "x", "1"], True) | dict.fromkeys(["false", "no", "n", "0", ""], False)


@dataclass(frozen=True)
class Parsed:
    """A file's statements by row number, before their values and codes are checked.

    A record may also hold `no_map`, a flag, and `skip`, the reason why it is no statement about a source concept.
    """

    format: str
    info: MapInfo
    records: dict[int, Record]
    report: Report
    prefixes: Mapping[str, str] = field(default_factory=dict)


class RecordError(ValueError):
    """Why one row cannot be used."""


def record_of(link: Link) -> Record:
    values = {spec.name: getattr(link, spec.name) for spec in fields(Link)} | {"bulk": "true" if link.bulk else None}
    return {name: "" if value is None else str(value) for name, value in values.items()}


def link_of(record: Mapping[str, str]) -> Link | None:
    """The link that a record states, or None where its source concept is still undecided."""
    source, target = record.get("source_code", ""), record.get("target_code", "")
    reason = _choice(NoMapReason, record.get("no_map_reason", ""), "no-map reason")
    no_map = _flag(record.get("no_map", ""), "no-map flag") or reason is not None
    if not source:
        raise RecordError("The source code is empty.")
    if no_map and target:
        raise RecordError("It has a target and also says that there is none.")
    if not no_map and not target:
        return None
    return Link(
        source,
        target,
        relation=None if no_map else _choice(Relation, record.get("relation", ""), "relation") or Relation.RELATED,
        status=_choice(Status, record.get("status", ""), "status") or Status.PROPOSED,
        perspective=_choice(Perspective, record.get("perspective", ""), "perspective"),
        no_map_reason=reason,
        date=_date(record.get("date", "")),
        confidence=_confidence(record.get("confidence", "")),
        bulk=_flag(record.get("bulk", ""), "bulk flag"),
        source_label=record.get("source_label", ""),
        target_label=record.get("target_label", ""),
        comment=record.get("comment", ""),
        author=record.get("author", ""),
        reviewer=record.get("reviewer", ""),
    )


def folded(word: str) -> str:
    """A keyword without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", word).casefold()


def iso_date(text: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(text[:10])
    except ValueError:
        return None


def _choice(kind: type[Choice], text: str, what: str) -> Choice | None:
    if not text:
        return None
    word = folded(text)
    for member in kind:
        if word == member.value or word == member.name.replace("_", "").lower():
            return member
    raise RecordError(f"The {what} “{text}” is not one of {', '.join(kind)}.")


def _flag(text: str, what: str) -> bool:
    if text.casefold() not in _BOOLEANS:
        raise RecordError(f"The {what} “{text}” is neither true nor false.")
    return _BOOLEANS[text.casefold()]


def _date(text: str) -> datetime.date | None:
    date = iso_date(text)
    if text and date is None:
        raise RecordError(f"The date “{text}” is not clear. Write it as year-month-day.")
    return date


def _confidence(text: str) -> float | None:
    if folded(text) in ("", "na", "nan"):
        return None
    try:
        value = float(text.removesuffix("%").replace(",", ".")) / (100 if text.endswith("%") else 1)
    except ValueError:
        value = -1
    if not 0 <= value <= 1:
        raise RecordError(f"The confidence “{text}” is not a number from 0 to 1.")
    return value
