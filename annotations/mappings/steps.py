"""Saving a curator's step, and taking one back. Decisions are only ever added."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any
from uuid import UUID, uuid4, uuid5

from django.db import transaction
from django.db.models import F, OuterRef, Q, QuerySet, Subquery

from annotations.mappings import sheets, visibility
from annotations.mappings.models import Action, BlindSheet, Decision, Item, Map, State, Step
from annotations.mappings.sheets import Sheet
from annotations.mappings.suggestions import queue_ranking
from annotations.projects import audit, bulk
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from scoring.errors import InputError

MAX_ITEMS = 5_000  # a step is one transaction, and other curators wait for it
_ON_LINKS = (Action.APPROVE, Action.NO_MAP, Action.REJECT, Action.CARRY, Action.IMPORT)
_COLUMNS = (
    *("step_id", "item_id", "previous_id", "restores", "action", "blind"),
    *("state", "flagged", "proposer_id", "checked", "comment", "links", "offered"),
)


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


Plan = Callable[[Map], Sequence[Change]]  # it only reads, and may be asked twice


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


def _row(change: Change) -> tuple[object, ...]:
    """The decision's `_COLUMNS`, after its step."""
    place, sheet = change.place, change.sheet
    return (
        place.item.pk,
        place.version or None,
        change.restores,
        change.action.value,
        place.blind,
        sheet.state(blind=place.blind, compared=place.item.compared).value,
        sheet.flagged,
        sheet.proposer,
        sheet.checked,
        change.comment,
        json.dumps(sheets.stored([*sheet.links, *sheet.rejections])),
        json.dumps(change.offered),
    )


def _comparisons(member: Membership, changes: Sequence[Change]) -> Iterator[Change]:
    """The shared results of those blind decisions that are an item's second."""
    sealed = {change.place.item.pk: change for change in changes if change.place.blind and change.sheet.links}
    others = BlindSheet.objects.filter(item__in=sealed, decision__state=State.SEALED).exclude(user=member.user)
    for other in others.select_related("decision"):
        own = sealed[other.item_id]
        item = own.place.item
        item.compared = True
        shared = sheets.compared(Sheet.of(other.decision), own.sheet)
        yield Change(Place(item, False, item.decision), Action.COMPARE, shared)


class _Draft:
    """A step that is worked out, down to its rows, and not yet saved."""

    def __init__(self, member: Membership, map: Map, plan: Plan) -> None:
        self._rules = self._rules_of(map)
        self._last_step = map.steps.values_list("pk", flat=True).first() or 0
        self.changes = plan(map)
        self.rows = [_row(change) for change in [*self.changes, *_comparisons(member, self.changes)]]

    @staticmethod
    def _rules_of(map: Map) -> tuple[object, ...]:
        return map.source_id, map.target_id, map.review, map.options

    def is_overtaken(self, map: Map) -> bool:
        """Whether the map's rules, or any of these items, have changed since."""
        touched = Decision.objects.filter(step__in=map.steps.filter(pk__gt=self._last_step)).order_by()
        items = {change.place.item.pk for change in self.changes}
        return self._rules_of(map) != self._rules or not items.isdisjoint(touched.values_list("item", flat=True))


def _point(items: QuerySet[Item], column: str, step: Step, which: Q, **also: Any) -> int:
    """Point each item at the last decision of its own that is `which`, if `step` made one. It is a single statement."""
    latest = Subquery(Decision.objects.filter(which, item=OuterRef("pk")).values("pk")[:1])
    return items.filter(pk__in=step.decisions.filter(which).values("item")).update(**{column: latest}, **also)


def _keep_blind(step: Step) -> None:
    """Make the step's blind decisions its curator's latest, and open the items that now have two."""
    made = step.decisions.filter(blind=True)
    BlindSheet.objects.filter(user=step.user, item__in=made.values("item")).delete()
    rows = [(step.user_id, *row) for row in made.values_list("item", "pk")]
    bulk.insert_rows(BlindSheet, ["user_id", "item_id", "decision_id"], rows)
    Item.objects.filter(pk__in=step.decisions.filter(action=Action.COMPARE).values("item")).update(compared=True)


def _write(member: Membership, map: Map, draft: _Draft, **about: Any) -> Step:
    action, count = draft.changes[0].action, len(draft.changes)
    step = Step.objects.create(map=map, user=member.user, action=action, item_count=count, **about)
    bulk.insert_rows(Decision, _COLUMNS, ((step.pk, *row) for row in draft.rows))
    if map.is_blind:
        _keep_blind(step)
    _point(Item.objects.filter(first_decision=None), "first_decision", step, Q(action__in=_ON_LINKS))
    if _point(Item.objects.all(), "decision", step, Q(blind=False), revision=map.revision + 1):
        Map.objects.filter(pk=map.pk).update(revision=F("revision") + 1)
        if action not in (Action.FLAG, Action.UNFLAG, Action.COMMENT):
            queue_ranking(map)
    # The trail says that someone worked on a map and not what they decided, so it unblinds nobody.
    audit.record(member, "undid curation" if step.undoes else "curated map", map, items=count)
    return step


def take(member: Membership, map: Map, plan: Plan, key: UUID | None = None, **about: Any) -> Step | None:
    """Save the changes of `plan` as one step, if there are any. A `key` that was used before gives its step again.

    Working out a large step takes seconds, so that is done before anyone is made to wait. Only if its items have
    changed meanwhile is it done again under the map's lock.
    """
    key = key or uuid4()
    earlier = map.steps.filter(user=member.user, key=key)
    try:
        draft = _Draft(member, Map.objects.select_related("source", "target").get(pk=map.pk), plan)
    except InputError:
        if step := earlier.first():  # a retry finds its own change in the way
            return step
        raise
    with transaction.atomic():
        map = map.lock()
        if step := earlier.first():
            return step
        if draft.is_overtaken(map):
            draft = _Draft(member, map, plan)
        return _write(member, map, draft, key=key, **about) if draft.changes else None


def undoable(member: Membership, map: Map) -> QuerySet[Step]:
    return map.steps.filter(user=member.user, undoes=None, undone_by=None)


def _reversals(member: Membership, step: Step, map: Map) -> list[Change]:
    if not undoable(member, map).filter(pk=step.pk).exists():
        raise ConflictError("Only your own decisions can be undone, and an undo cannot.")
    current = places(member, map, Item.objects.filter(pk__in=step.decisions.values("item")))
    changes = []
    for decision in step.decisions.select_related("item", "previous").order_by("pk"):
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


def undo(member: Membership, step: Step) -> Step | None:
    """Put every item of one's own step back as it was, or none if any has changed since. Asking twice undoes once."""
    plan = partial(_reversals, member, step)
    return take(member, step.map, plan, uuid5(step.key, "undo"), undoes=step, bulk=step.bulk)
