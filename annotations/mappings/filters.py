"""The ways to narrow a map's items, which the list and the bulk actions share."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet

from annotations.mappings import visibility
from annotations.mappings.models import Map, State
from annotations.projects.models import Membership
from annotations.projects.pages.listing import MAX_SEARCH_WORDS

_OPEN = Q(state=State.OPEN)


def _always(condition: Q) -> Callable[[Membership], Q]:
    return lambda member: condition


VIEWS: dict[str, tuple[str, Callable[[Membership], Q]]] = {
    "all": ("All items", _always(Q())),
    "to_do": ("Waiting for me", visibility.to_do),
    "assigned": ("Assigned to me", lambda member: Q(assignee=member.user_id)),
    **{state.value: (state.label, _always(Q(state=state))) for state in State},
    "confident": ("Undecided, with a confident suggestion", _always(_OPEN & Q(suggestions__confident=True))),
    "no_target": ("Undecided, probably no target", _always(_OPEN & Q(suggestions__no_target=True))),
    "no_perspective": (
        "Mapped, without a perspective",
        _always(Q(state=State.MAPPED, decision__links__0__perspective__isnull=True)),
    ),
    "flagged": ("Flagged", _always(Q(flagged=True))),
    "recheck": ("To check after an upgrade", _always(Q(recheck=True))),
}


def views_of(map: Map) -> list[tuple[str, str]]:
    """The views that can hold anything in this map."""
    absent = ([] if map.is_blind else [State.SEALED, State.DISPUTED]) + ([] if map.to_icf else ["no_perspective"])
    return [(key, label) for key, (label, _) in VIEWS.items() if key not in absent]


def matching(member: Membership, map: Map, show: str = "all", section: str = "", q: str = "") -> QuerySet[Any]:
    found = visibility.items(member, map).filter(VIEWS[show][1](member))
    for word in q.split()[:MAX_SEARCH_WORDS]:
        found = found.filter(Q(code__icontains=word) | Q(label__icontains=word))
    return found.filter(section=section) if section else found
