"""What every reader produces, whatever the file format: one row per concept and one per edge."""

from dataclasses import dataclass, field
from enum import StrEnum

import polars as pl


@dataclass(frozen=True)
class ReleaseInfo:
    """What a release is, and how other systems refer to its codes."""

    format: str
    title: str = ""
    version: str = ""
    system: str = ""  # the FHIR code system URI
    prefix: str = ""  # the CURIE prefix, such as SCTID or HP
    iri_base: str = ""  # what the prefix expands to


@dataclass(frozen=True)
class Concept:
    """One row of `CONCEPT_SCHEMA`. Each of its names stands in one field only."""

    code: str
    label: str  # without the semantic tag
    active: bool = True
    preferred: list[str] = field(default_factory=list)  # further preferred labels, such as the fully specified name
    synonyms: list[str] = field(default_factory=list)  # names that mean exactly this concept
    related_names: list[str] = field(default_factory=list)  # broader, narrower and related synonyms
    definitions: list[str] = field(default_factory=list)
    inclusions: list[str] = field(default_factory=list)
    exclusions: list[str] = field(default_factory=list)
    xrefs: list[str] = field(default_factory=list)  # CURIEs, such as SCTID:22166009
    tag: str = ""  # the semantic tag or type, or an item's type
    group: str = ""  # the UMLS semantic group, such as DISO, where it is known
    source: str = ""  # the vocabulary, where a release has several
    section: str = ""  # of a questionnaire
    wording: str = ""  # an item's full question, with its parent questions
    answers: list[dict[str, str]] = field(default_factory=list)  # {"code", "text"}
    residual: bool = False  # an "other specified" or "unspecified" category
    frequency: float | None = None
    properties: list[dict[str, str]] = field(default_factory=list)  # {"name", "value"}: whatever else the file says

    @property
    def names(self) -> list[str]:
        return [self.label, *self.preferred, *self.synonyms, *self.related_names]


class EdgeKind(StrEnum):
    """The classes of relation that the ontological measure weighs."""

    IS_A = "is_a"
    HISTORICAL = "historical"
    ADDITIONAL = "additional"
    ATTRIBUTE = "attribute"
    QUALIFIER = "qualifier"
    MANDATORY_QUALIFIER = "mandatory_qualifier"


@dataclass(frozen=True)
class Edge:
    """Reads as a sentence: `source` `type` `target`, such as "Nephritis" "finding site" "Kidney"."""

    source: str
    target: str
    type: str = "is a"
    kind: EdgeKind = EdgeKind.IS_A


TRADE_NAME_OF = "trade name of"  # the edge type from a brand to its substance

_TEXTS = pl.List(pl.String)
CONCEPT_SCHEMA = pl.Schema(
    {
        "code": pl.String(),
        "label": pl.String(),
        "active": pl.Boolean(),
        "preferred": _TEXTS,
        "synonyms": _TEXTS,
        "related_names": _TEXTS,
        "definitions": _TEXTS,
        "inclusions": _TEXTS,
        "exclusions": _TEXTS,
        "xrefs": _TEXTS,
        "tag": pl.String(),
        "group": pl.String(),
        "source": pl.String(),
        "section": pl.String(),
        "wording": pl.String(),
        "answers": pl.List(pl.Struct({"code": pl.String, "text": pl.String})),
        "residual": pl.Boolean(),
        "frequency": pl.Float64(),
        "properties": pl.List(pl.Struct({"name": pl.String, "value": pl.String})),
    }
)
EDGE_SCHEMA = pl.Schema({"source": pl.String(), "target": pl.String(), "type": pl.String(), "kind": pl.String()})
