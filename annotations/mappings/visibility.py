"""Who sees which decisions. This is the one blinding rule: every page, endpoint and export reads through it.

A blind decision is seen only by its curator until two curators have decided that item. What is shared never depends
on a blind decision before then, so counts, exports and suggestions cannot give one away.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import BigIntegerField, Case, Count, F, FilteredRelation, Q, QuerySet, Value, When
from django.db.models.functions import Coalesce

from annotations.mappings.models import BlindSheet, Decision, Item, Map, State
from annotations.mappings.sheets import loaded
from annotations.projects.models import Membership, Role
from scoring.mapping.links import Link, Status

MAPPERS = (Role.CURATOR, Role.RESEARCHER)
SETTLED = (State.MAPPED, State.NO_MAP)

UNCHECKED = Q(upgrade__isnull=False) & (Q(decision=None) | ~Q(decision__checked=F("upgrade")))  # by what is shared
_UNSHARED = Q(compared=False) & (Q(decision=None) | Q(decision__state=State.OPEN))
_TO_RECHECK = Q(upgrade__isnull=False) & ~Q(checked=F("upgrade"))


def maps(*members: Membership) -> QuerySet[Map]:
    projects = [member.project_id for member in members]
    return Map.objects.filter(project__in=projects).select_related("source", "target", "job")


def is_blind(map: Map, item: Item) -> bool:
    """Whether a curator's next decision on the item is theirs alone."""
    return map.is_blind and not item.compared and (item.decision is None or item.decision.state == State.OPEN)


def all_items(member: Membership, *maps: Map) -> QuerySet[Any]:
    """Items with `version` (the decision that the member sees, or 0), `state`, `flagged` and `recheck`."""
    found: QuerySet[Any] = Item.objects.filter(map__in=maps)
    if any_blind := any(map.is_blind for map in maps):
        found = found.annotate(own=FilteredRelation("blind_sheets", condition=Q(blind_sheets__user=member.user_id)))

    def seen(field: str, otherwise: object, **options: Any) -> Coalesce:
        own = [Case(When(_UNSHARED, then=f"own__decision__{field}"))] if any_blind else []
        return Coalesce(*own, f"decision__{field}", Value(otherwise), **options)

    found = found.annotate(
        version=seen("id", 0, output_field=BigIntegerField()),
        state=seen("state", State.OPEN.value),
        flagged=seen("flagged", False),
        proposer=seen("proposer", 0, output_field=BigIntegerField()),
        checked=seen("checked", 0, output_field=BigIntegerField()),
    )
    return found.annotate(recheck=Case(When(_TO_RECHECK, then=True), default=False))  # type: ignore[no-any-return]


def items(member: Membership, *maps: Map) -> QuerySet[Any]:
    """What the maps cover now. A retired item stays until a curator has checked it."""
    return all_items(member, *maps).filter(Q(retired=False) | Q(recheck=True))


def to_do(member: Membership) -> Q:
    """Of `items`: those that wait for this member."""
    to_review = Q(state=State.PROPOSED) & ~Q(proposer=member.user_id)
    return Q(state__in=[State.OPEN, State.DISPUTED]) | to_review | Q(recheck=True)


def counts_by_map(member: Membership, maps: Sequence[Map]) -> dict[int, dict[str, int]]:
    found = {map.pk: dict.fromkeys([*State.values, "total", "settled", "flagged", "recheck"], 0) for map in maps}
    groups = items(member, *maps).order_by().values_list("map", "state", "flagged", "recheck")
    for map_id, state, flagged, recheck, size in groups.annotate(size=Count("pk")):
        totals = found[map_id]
        totals[state] += size
        totals["total"] += size
        totals["settled"] += size * (state in SETTLED)
        totals["flagged"] += size * flagged
        totals["recheck"] += size * recheck
    return found


def counts(member: Membership, map: Map) -> dict[str, int]:
    return counts_by_map(member, [map])[map.pk]


def decisions(member: Membership, map: Map) -> QuerySet[Decision]:
    in_sight = Q(blind=False) | Q(step__user=member.user_id) | Q(item__compared=True)
    return Decision.objects.filter(in_sight, item__map=map).select_related("step__user")


def blind_pairs(map: Map) -> QuerySet[BlindSheet]:
    """The two blind decisions of each item that has both."""
    sealed = BlindSheet.objects.filter(item__map=map, item__compared=True, decision__state=State.SEALED)
    return sealed.select_related("decision", "user").order_by("item", "user")


def shared_decisions(map: Map) -> QuerySet[Item]:
    """The items whose decisions make up the map."""
    return map.items.filter(Q(retired=False) | UNCHECKED, decision__isnull=False)


def shared_links(map: Map, *, trust_proposals: bool = False) -> list[Link]:
    """All that the map says. With `trust_proposals`, a curator's decision counts before it has been reviewed."""
    links = []
    for rows, proposer in shared_decisions(map).values_list("decision__links", "decision__proposer"):
        trusted = {"status": Status.APPROVED} if trust_proposals and proposer else {}
        links += loaded(row | trusted if row["status"] == Status.PROPOSED else row for row in rows)
    return links
