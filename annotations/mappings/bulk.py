"""One action on every item that a filter finds. It is one step, and its approvals are exported as made in bulk."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from annotations.mappings import steps
from annotations.mappings.decisions import Edit, Target, changes
from annotations.mappings.models import Action, Map, State, Step
from annotations.mappings.steps import Change, Place
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from scoring.errors import InputError


@dataclass(frozen=True)
class BulkAction:
    label: str
    applies_to: Callable[[Membership], Q]


_OPEN = Q(state=State.OPEN, retired=False)
BULK_ACTIONS = {
    Action.APPROVE: BulkAction("Approve the first suggestion", lambda _: _OPEN & Q(suggestions__no_target=False)),
    Action.NO_MAP: BulkAction("Mark as having no target", lambda _: _OPEN),
    Action.CONFIRM: BulkAction(
        "Confirm other curators' decisions", lambda member: Q(state=State.PROPOSED) & ~Q(proposer=member.user_id)
    ),
    Action.KEEP: BulkAction("Mark as checked: retired items leave the map", lambda _: Q(recheck=True)),
    Action.REOPEN: BulkAction("Reopen", lambda _: ~Q(state__in=[State.OPEN, State.DISPUTED])),
    Action.FLAG: BulkAction("Flag", lambda _: Q(flagged=False)),
    Action.UNFLAG: BulkAction("Remove flags", lambda _: Q(flagged=True)),
}


def bulk_counts(member: Membership, items: QuerySet[Any]) -> dict[str, int]:
    """How many of `items` each action would change."""
    return {action: items.filter(bulk.applies_to(member)).count() for action, bulk in BULK_ACTIONS.items()}


def _edit(place: Place, action: str, relation: str, reason: str) -> Edit | None:
    item = place.item
    if action != Action.APPROVE:
        return Edit(item.code, action, reason=reason or (item.suggestions.no_target_reason if item.suggested else ""))
    # A rejection may be newer than the ranking, and a blind one never reaches it.
    rejected = {link.target_code for link in place.sheet.rejections}
    first = next((row["code"] for row in item.suggested if row["code"] not in rejected), None)
    return Edit(item.code, action, [Target(first, relation)]) if first else None


def decide_in_bulk(
    member: Membership,
    map: Map,
    items: QuerySet[Any],
    action: str,
    *,
    revision: int,
    relation: str = "",
    reason: str = "",
    key: UUID | None = None,
) -> Step | None:
    """Act on those of `items` that the action suits, unless any has changed since the curator saw `revision`.

    Without a `relation` or `reason`, each item gets the one that the workbench would preselect.
    """
    chosen = items.filter(BULK_ACTIONS[Action(action)].applies_to(member))

    def plan(map: Map) -> list[Change]:
        if (count := chosen.count()) > steps.MAX_ITEMS:
            raise InputError(f"That is {count:,} items, and one step takes {steps.MAX_ITEMS:,}. Narrow the list first.")
        places = steps.places(member, map, map.items.filter(pk__in=chosen.values("pk")))
        if moved := next((place.item for place in places.values() if place.item.revision > revision), None):
            raise ConflictError(
                f"{moved.code} has changed since you counted these items, so nothing was saved. Look again."
            )
        edits = [edit for place in places.values() if (edit := _edit(place, action, relation, reason))]
        return changes(member, map, edits, places, bulk=True)

    return steps.take(member, map, plan, key, bulk=True)
