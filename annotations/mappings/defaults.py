"""What is filled in for a curator, who sees it and can change it before approving."""

import re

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


def likely_perspective(item: Concept | None) -> Perspective:
    """By the label, or else by the question's two ends, since the instructions between them may mention anything."""
    if item is None:
        return Perspective.PERFORMANCE
    for text in (item.label, f"{item.wording[:_END]} … {item.wording[-_END:]}"):
        for perspective, cue in _CUES.items():
            if cue.search(text):
                return perspective
    # An MDS master file has no questions. There only the section says that "Listening to music" is a preference.
    return Perspective.PREFERENCE if _CUES[Perspective.PREFERENCE].search(item.section) else Perspective.PERFORMANCE


def likely_relation(item: Concept | None, target: Concept, *, to_icf: bool) -> Relation:
    """The same if they share a name. Otherwise an item is usually an instance of its ICF category."""

    def names(concept: Concept) -> set[str]:
        return {name.casefold() for name in (concept.label, *concept.other_names) if not name.isupper()}

    if item:
        topic = ": ".join(topics([Expander()(item.label)])[0]).casefold()  # "Eating (Dschg Goal)" is about eating
        if (names(item) | {topic} if to_icf else names(item)) & names(target):
            return Relation.EXACT
    return Relation.BROADER if to_icf else Relation.RELATED
