"""What is filled in for a curator, who sees it and can change it before approving."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from annotations.terminologies.models import Concept
from scoring.mapping.families import topics
from scoring.mapping.links import Perspective, Relation
from scoring.mapping.words import Expander

_END = 80  # characters
_CUES = {
    Perspective.GOAL: re.compile(r"\bgoals?\b", re.IGNORECASE),
    Perspective.PREFERENCE: re.compile(r"\bpref(s|er\w*)?\b|\bhow important\b|\bwould you like\b", re.IGNORECASE),
    Perspective.SUPPORT: re.compile(r"\bsupport( provided)?\W*$|\bsupport provided\b", re.IGNORECASE),
    Perspective.PERFORMANCE: re.compile(r"\bperf(ormance)?\b", re.IGNORECASE),
}


def _asked(item: Concept) -> Perspective:
    """By the label, or else by the question's two ends, since the instructions between them may mention anything."""
    for text in (item.label, f"{item.wording[:_END]} … {item.wording[-_END:]}"):
        for perspective, cue in _CUES.items():
            if cue.search(text):
                return perspective
    # An MDS master file has no questions. There only the section says that "Listening to music" is a preference.
    return Perspective.PREFERENCE if _CUES[Perspective.PREFERENCE].search(item.section) else Perspective.PERFORMANCE


def likely_perspective(item: Concept | None, category: str = "") -> Perspective:
    """What the item asks. An environmental factor, such as a hearing aid, is given to a person and not performed."""
    asked = _asked(item) if item else Perspective.PERFORMANCE
    return Perspective.SUPPORT if asked.observed and category.startswith("e") else asked


def _names(concept: Concept) -> set[str]:
    return {name.casefold() for name in (concept.label, *concept.other_names) if not name.isupper()}


def likely_relation(
    item: Concept | None, target: Concept, suggested: Sequence[Mapping[str, Any]] = (), *, to_icf: bool
) -> Relation:
    """The same if they share a name. Otherwise an item is usually an instance of its ICF category.

    Against any other target, a confident row of those `suggested` means an equivalent.
    """
    names = _names(item) if item else set()
    if not to_icf:
        confident = any(row["confident"] for row in suggested if row["code"] == target.code)
        return Relation.EXACT if confident or names & _names(target) else Relation.RELATED
    if item:
        names.add(": ".join(topics([Expander()(item.label)])[0]).casefold())  # "Eating (Dschg Goal)" is about eating
    return Relation.EXACT if names & _names(target) else Relation.BROADER
