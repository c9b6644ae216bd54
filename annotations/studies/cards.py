"""A pair as a rater sees it. Nothing here may tell its score, its pool or anyone else's answer."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string

from annotations.studies.models import Assignment, Pair, Study
from annotations.terminologies.models import Concept


def _concept(concept: Concept) -> dict[str, Any]:
    shown = ("code", "label", "tag", "active", "definitions", "other_names", "parents", "attributes")
    return {name: getattr(concept, name) for name in shown}


@lru_cache(maxsize=4096)
def _drawn(checksum: str, code: str, concept: Concept) -> str:
    """A concept never changes, and is in many pairs. Its row's id alone may be used again after a restore."""
    return render_to_string("terminologies/concept_card.html", {"concept": concept})


def _draw(study: Study, left: Concept, right: Concept, path: Any, concepts: Mapping[str, Concept]) -> str:
    drawn = [_drawn(study.release.checksum, concept.code, concept) for concept in (left, right)]
    context = {"study": study, "left": left, "right": right, "drawn": drawn, "path": path, "concepts": concepts}
    return render_to_string("studies/card.html", context)


def _card(study: Study, assignment: Assignment, concepts: Mapping[str, Concept]) -> dict[str, Any]:
    left, right = (concepts[side["code"]] for side in assignment.sides)
    path = assignment.pair.path if study.show_path else None
    return {
        "id": assignment.pk,
        "answer": assignment.answer or None,
        "comment": assignment.comment,
        "flagged": assignment.flagged,
        "left": _concept(left),
        "right": _concept(right),
        "path_shown": study.show_path,
        "path": path and [{name: value for name, value in step.items() if name != "weight"} for step in path],
        "html": _draw(study, left, right, path, concepts),
    }


def cards(study: Study, assignments: Iterable[Assignment]) -> list[dict[str, Any]]:
    """One query, however many there are."""
    assignments, codes = list(assignments), set()
    for pair in (assignment.pair for assignment in assignments):
        codes |= {pair.code_a, pair.code_b, *(step["end"] for step in pair.path or ())}
    concepts = study.release.find(codes)
    return [_card(study, assignment, concepts) for assignment in assignments]


def practice_cards(study: Study) -> Sequence[dict[str, Any]]:
    """Pairs whose answers are never sent."""
    return cards(study, (Assignment(pair=Pair(**fields)) for fields in study.practice))
