"""Saving a curator's step, and taking one back. Decisions are only ever added."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from annotations.mappings import sheets, visibility
from annotations.mappings.models import Action, BlindSheet, Decision, Item, Map, State, Step
from annotations.mappings.sheets import Sheet
from annotations.mappings.suggestions import queue_ranking
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership

MAX_ITEMS = 5_000  # a step is one transaction, and other curators wait for it
_ON_LINKS = (Action.APPROVE, Action.NO_MAP, Action.REJECT, Action.CARRY, Action.IMPORT)


@dataclass
class Place:
    """Where a curator's next decision on an item goes, and what stands there now."""

    item: Item
    blind: bool
    current: Decision | None

    @cached_property
    def sheet(self) -> Sheet:
        return Sheet.of(self.current)

    @property
    def version(self) -> int:
        return self.current.pk if self.current else 0


@dataclass(frozen=True)
class Change:
    place: Place
    action: Action
    sheet: Sheet
    comment: str = ""
    offered: list[Any] = field(default_factory=list)
    restores: int | None = None


def places(member: Membership, map: Map, items: QuerySet[Item]) -> dict[str, Place]:
    own = BlindSheet.objects.filter(user=member.user, item__in=items).select_related("decision")
    mine = {sheet.item_id: sheet.decision for sheet in own} if map.is_blind else {}
    found = {}
    for item in items.select_related("decision", "suggestions").order_by():
        blind = visibility.is_blind(map, item)
        found[item.code] = Place(item, blind, mine.get(item.pk, item.decision) if blind else item.decision)
    return found


def summary(sheet: Sheet) -> str:
    return "; ".join(map(sheets.described, sheet.links)) or "Undecided"


def stale(place: Place, remedy: str) -> ConflictError:
    """The refusal of a change to an item that has moved on, which says how."""
    current, code = place.current, place.item.code
    if current is None:
        return ConflictError(f"{code} has no such decision. {remedy}", {"item": code, "version": 0})
    now = State(current.state).label if current.state == State.DISPUTED else summary(place.sheet)
    message = f"{current.step.user} has changed {code} meanwhile ({current.get_action_display().lower()})."
    return ConflictError(f"{message} It now stands as: {now}. {remedy}", {"item": code, "version": current.pk})


def _decision(step: Step, change: Change) -> Decision:
    place, sheet = change.place, change.sheet
    return Decision(
        step=step,
        item=place.item,
        previous=place.current,
        restores=change.restores,
        action=change.action,
        blind=place.blind,
        state=sheet.state(blind=place.blind, compared=place.item.compared),
        flagged=sheet.flagged,
        proposer_id=sheet.proposer,
        checked=sheet.checked,
        comment=change.comment,
        links=sheets.stored([*sheet.links, *sheet.rejections]),
        offered=change.offered,
    )


def _comparisons(member: Membership, changes: Sequence[Change]) -> list[Change]:
    """The shared results of those blind decisions that are an item's second."""
    sealed = {change.place.item.pk: change for change in changes if change.place.blind and change.sheet.links}
    others = BlindSheet.objects.filter(item__in=sealed, decision__state=State.SEALED).exclude(user=member.user)
    results = []
    for other in others.select_related("decision"):
        own = sealed[other.item_id]
        item = own.place.item
        item.compared = True
        shared = sheets.compared(Sheet.of(other.decision), own.sheet)
        results.append(Change(Place(item, False, item.decision), Action.COMPARE, shared))
    Item.objects.filter(pk__in=[result.place.item.pk for result in results]).update(compared=True)
    return results


def _point(items: QuerySet[Item], column: str, step: Step, which: Q, **also: Any) -> int:
    """Point each item at the last decision of its own that is `which`, if `step` made one. It is a single statement."""
    latest = Subquery(Decision.objects.filter(which, item=OuterRef("pk")).values("pk")[:1])
    return items.filter(pk__in=step.decisions.filter(which).values("item")).update(**{column: latest}, **also)


def save(member: Membership, map: Map, changes: Sequence[Change], key: UUID | None, **about: Any) -> Step | None:
    """Record `changes` as one step. The caller holds the map's lock. With no changes there is no step."""
    if not changes:
        return None
    step = Step.objects.create(
        map=map, user=member.user, key=key or uuid4(), action=changes[0].action, item_count=len(changes), **about
    )
    changes = [*changes, *_comparisons(member, changes)]
    made = Decision.objects.bulk_create((_decision(step, change) for change in changes), batch_size=500)
    BlindSheet.objects.bulk_create(
        (BlindSheet(item=decision.item, user=member.user, decision=decision) for decision in made if decision.blind),
        update_conflicts=True,
        update_fields=["decision"],
        unique_fields=["item", "user"],
    )
    _point(Item.objects.filter(first_decision=None), "first_decision", step, Q(action__in=_ON_LINKS))
    if _point(Item.objects.all(), "decision", step, Q(blind=False), revision=map.revision + 1):
        Map.objects.filter(pk=map.pk).update(revision=F("revision") + 1)
        if step.action not in (Action.FLAG, Action.UNFLAG, Action.COMMENT):
            queue_ranking(map)
    # The trail says that someone worked on a map and not what they decided, so it unblinds nobody.
    audit.record(member, "undid curation" if step.undoes else "curated map", map, items=step.item_count)
    return step


def repeated(member: Membership, map: Map, key: UUID | None) -> Step | None:
    """The step that this request has already made, if it is a retry."""
    return map.steps.filter(user=member.user, key=key).first() if key else None


def undoable(member: Membership, map: Map) -> QuerySet[Step]:
    return map.steps.filter(user=member.user, undoes=None, undone_by=None)


def _reversals(decisions: Iterable[Decision], current: dict[str, Place]) -> list[Change]:
    changes = []
    for decision in decisions:
        place = current[decision.item.code]
        if decision.blind and place.item.compared:
            raise ConflictError(
                f"Both blind decisions on {place.item.code} are in and have been shown, so yours is final. "
                "Decide the item again to change the result.",
                {"item": place.item.code},
            )
        if decision.action == Action.IMPORT:
            place = Place(place.item, False, place.item.decision)
        if place.current is None or place.current.stands_for != decision.pk:
            raise stale(place, "So this step cannot be undone.")
        before = decision.previous
        changes.append(Change(place, Action.UNDO, Sheet.of(before), restores=before.stands_for if before else 0))
    return changes


@transaction.atomic
def undo(member: Membership, step: Step) -> Step | None:
    """Put every item of one's own step back as it was, or none if any has changed since. Asking twice undoes once."""
    map = step.map.lock()
    if earlier := Step.objects.filter(undoes=step).first():
        return earlier
    if not undoable(member, map).filter(pk=step.pk).exists():
        raise ConflictError("Only your own decisions can be undone, and an undo cannot.")
    current = places(member, map, Item.objects.filter(pk__in=step.decisions.values("item")))
    decisions = step.decisions.select_related("item", "previous").order_by("pk")
    return save(member, map, _reversals(decisions, current), None, undoes=step, bulk=step.bulk)
