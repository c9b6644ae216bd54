"""What a map says: its vocabulary, and the links that curators decide and files exchange."""

import datetime
from dataclasses import dataclass, field
from enum import StrEnum

from scoring.terminology import ReleaseInfo


class Relation(StrEnum):
    """How the target stands to the source: `BROADER` means that the target is the more general one."""

    EXACT = "exact"
    BROADER = "broader"
    NARROWER = "narrower"
    OVERLAPPING = "overlapping"
    RELATED = "related"

    @property
    def label(self) -> str:
        return _RELATION_WORDS[self][0]

    def sentence(self, source_label: str, target_label: str) -> str:
        """The relation with both labels in it, since its direction is the commonest mistake."""
        return f"“{target_label}” {_RELATION_WORDS[self][1]} “{source_label}”."


_RELATION_WORDS = {
    Relation.EXACT: ("Same", "means the same as"),
    Relation.BROADER: ("Target is more general", "is more general than"),
    Relation.NARROWER: ("Target is more specific", "is more specific than"),
    Relation.OVERLAPPING: ("Overlapping", "overlaps with"),
    Relation.RELATED: ("Related", "is related to"),
}


class Perspective(StrEnum):
    """What an item asks about an ICF category."""

    PERFORMANCE = "performance"
    CAPACITY = "capacity"
    GOAL = "goal"
    PREFERENCE = "preference"
    SUPPORT = "support"

    @property
    def label(self) -> str:
        return self.capitalize()

    @property
    def observed(self) -> bool:
        """Whether answers tell how a person functions, rather than what they want or are given."""
        return self in (Perspective.PERFORMANCE, Perspective.CAPACITY)


class NoMapReason(StrEnum):
    """Why an item has no category, by the ICF linking rules."""

    NOT_DEFINABLE = "nd"
    NOT_COVERED = "nc"
    PERSONAL_FACTOR = "pf"
    HEALTH_CONDITION = "hc"

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


class Status(StrEnum):
    APPROVED = "approved"
    PROPOSED = "proposed"  # a draft, a decision awaiting review, or a machine's suggestion
    REJECTED = "rejected"

    @property
    def label(self) -> str:
        return self.capitalize()


@dataclass(frozen=True, slots=True)
class Link:
    """One statement about a source concept. Without a target and a relation, it says that no target exists."""

    source_code: str
    target_code: str = ""
    relation: Relation | None = None
    status: Status = Status.APPROVED
    source_label: str = ""
    target_label: str = ""
    perspective: Perspective | None = None
    no_map_reason: NoMapReason | None = None
    comment: str = ""
    author: str = ""
    reviewer: str = ""
    date: datetime.date | None = None
    confidence: float | None = None  # from 0 to 1
    bulk: bool = False  # approved with many others at once, not looked at singly

    def __post_init__(self) -> None:
        if self.no_map != (self.relation is None):
            raise ValueError("A link has both a target and a relation, or neither.")

    @property
    def no_map(self) -> bool:
        return not self.target_code

    @property
    def sentence(self) -> str:
        source = self.source_label or self.source_code
        if self.relation is None:
            return f"“{source}” has no target."
        return self.relation.sentence(source, self.target_label or self.target_code)


@dataclass(frozen=True)
class MapInfo:
    """What a map is, and which releases it joins."""

    title: str = ""
    uri: str = ""  # identifies the map across its versions
    version: str = ""  # empty for a draft
    description: str = ""
    license: str = ""  # a URL
    date: datetime.date | None = None
    source: ReleaseInfo = field(default_factory=lambda: ReleaseInfo(""))
    target: ReleaseInfo = field(default_factory=lambda: ReleaseInfo(""))
