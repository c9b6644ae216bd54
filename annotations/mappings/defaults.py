"""What is filled in for a curator, who sees it and can change it before approving."""

import re

from annotations.terminologies.models import Concept
from scoring.mapping.links import Perspective, Relation

_CUES = {
    Perspective.GOAL: re.compile(r"\bgoals?\b", re.IGNORECASE),
    Perspective.PREFERENCE: re.compile(r"\bpref(s|er\w*)?\b|\bhow important\b|\bwould you like\b", re.IGNORECASE),
    Perspective.SUPPORT: re.compile(r"\bsupport( provided)?\W*$|\bsupport provided\b", re.IGNORECASE),
    Perspective.PERFORMANCE: re.compile(r"\bperf(ormance)?\b", re.IGNORECASE),
}


def likely_perspective(item: Concept | None) -> Perspective:
    """The label is read first, since a question's instructions may speak of both performance and goals."""
    for text in (item.label, item.wording) if item else ():
        for perspective, cue in _CUES.items():
            if cue.search(text):
                return perspective
    return Perspective.PERFORMANCE


def likely_relation(item: Concept | None, target: Concept, *, to_icf: bool) -> Relation:
    """The same if they share a name. Otherwise an item is usually an instance of its ICF category."""

    def names(concept: Concept) -> set[str]:
        return {name.casefold() for name in (concept.label, *concept.other_names) if not name.isupper()}

    if item and names(item) & names(target):
        return Relation.EXACT
    return Relation.BROADER if to_icf else Relation.RELATED
