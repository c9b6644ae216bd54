"""How a map file differs from the map, and taking it in by steps that can be undone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, lru_cache

from django.db import models, transaction

from annotations.mappings import steps
from annotations.mappings.decisions import current_offer
from annotations.mappings.models import Action, Decision, Item, Map, MapImport, Review, Step
from annotations.mappings.sheets import Sheet, loaded
from annotations.mappings.steps import Change, Place
from annotations.mappings.suggestions import described_items, queue_suggestions
from annotations.projects import audit
from annotations.projects.access import require_role
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from scoring.errors import InputError
from scoring.mapping.links import Link, Status
from scoring.mapping.suggestions import MAX_ITEMS

NOT_COVERED = 0  # in place of a decision's id


class Outcome(models.TextChoices):
    NEW = "new", "New"
    DIFFERENT = "different", "Differs"
    SAME = "same", "Same"


@dataclass(frozen=True)
class Difference:
    code: str
    label: str
    outcome: Outcome
    now: Sheet
    in_file: Sheet
    is_item: bool  # or else the map does not cover it yet

    @cached_property
    def row(self) -> dict[str, str]:
        def said(sheet: Sheet) -> str:
            parts = [steps.summary(sheet) + " (awaiting review)" * sheet.is_proposed] if sheet.links else []
            parts += [f"Note: {link.comment}" for link in sheet.links if link.comment]
            return ". ".join([*parts, *(f"Rejects {link.target_code}" for link in sheet.rejections)])

        texts = {"now": said(self.now), "in_file": said(self.in_file)}
        return {"code": self.code, "label": self.label, "outcome": self.outcome.value, **texts}


def _awaits_review(map: Map, in_file: Sheet) -> bool:
    """A file is no way round a review: what names no reviewer waits for one."""
    return map.review != Review.NONE and any(k.status != Status.APPROVED or not k.reviewer for k in in_file.links)


def _outcome(map: Map, now: Sheet, in_file: Sheet) -> Outcome:
    if in_file.links and not now.links:
        return Outcome.NEW
    approves = now.is_proposed and not (in_file.is_proposed or _awaits_review(map, in_file))
    if in_file.links and (approves or not now.says(in_file.links)):
        return Outcome.DIFFERENT
    rejected = {k.target_code for k in in_file.rejections} - {k.target_code for k in (*now.rejections, *in_file.links)}
    if rejected & {link.target_code for link in now.links}:
        return Outcome.DIFFERENT
    return Outcome.NEW if rejected else Outcome.SAME


def _require_current(file: MapImport, map: Map) -> None:
    if (file.source_id, file.target_id) != (map.source_id, map.target_id):
        raise ConflictError("The map has moved to another release since this file was read. Import it again.")


@lru_cache(maxsize=2)
def _links_by_item(file: MapImport, created: datetime) -> dict[str, list[Link]]:
    by_item: dict[str, list[Link]] = defaultdict(list)
    for link in loaded(file.links):
        by_item[link.source_code].append(link)
    return dict(sorted(by_item.items()))


@lru_cache(maxsize=2)
def _compared(file: MapImport, created: datetime, review: str) -> dict[tuple[str, int | None], Difference]:
    """Where differences are kept, by the item's code and its decision, which never changes."""
    return {}


def differences(file: MapImport) -> list[Difference]:
    """One for each item that the file speaks of. Items that it leaves out are never touched."""
    map = file.map
    _require_current(file, map)
    by_item, known = _links_by_item(file, file.created), _compared(file, file.created, map.review)
    decision_of = dict(map.items.values_list("code", "decision"))
    keys = [(code, decision_of.get(code, NOT_COVERED)) for code in by_item]
    unknown = [key for key in keys if key not in known]
    decisions = Decision.objects.only("links").in_bulk([decision for _, decision in unknown if decision])
    for code, decision in unknown:
        now = Sheet().holding(loaded(decisions[decision].links if decision else ()))
        in_file, label = Sheet().holding(by_item[code]), by_item[code][0].source_label
        known[code, decision] = Difference(code, label, _outcome(map, now, in_file), now, in_file, code in decision_of)
    return [known[key] for key in keys]


@dataclass(frozen=True)
class Comparison:
    """The differences in words."""

    rows: list[dict[str, str]]
    outside: int  # how many of them the map does not cover yet
    lacks_perspectives: bool


def comparison(file: MapImport) -> Comparison:
    found = differences(file)
    unviewed = any(not (link.no_map or link.perspective) for each in found for link in each.in_file.links)
    outside = sum(not each.is_item for each in found)
    return Comparison([each.row for each in found], outside, file.map.to_icf and unviewed)


def _merged(member: Membership, map: Map, now: Sheet, in_file: Sheet) -> Sheet:
    """The file's authors and dates are kept."""
    if not in_file.links:
        refuted = {link.target_code for link in in_file.rejections}
        kept = tuple(link for link in now.links if link.target_code not in refuted)
        return replace(now, links=kept).rejecting(in_file.rejections)
    proposer = member.user_id if _awaits_review(map, in_file) else None
    return now.rejecting(in_file.rejections).deciding(in_file.links, proposer)


def _cover(member: Membership, file: MapImport, codes: Sequence[str]) -> None:
    """Add these concepts to the map's items."""
    if file.map.items.count() + len(codes) > MAX_ITEMS:
        raise InputError(f"A map covers up to {MAX_ITEMS:,} items, and this file would add more. Split it by branch.")
    rows = described_items(file.source.terminology(), file.map.roots, codes).to_dicts()
    with transaction.atomic():
        map = file.map.lock()
        _require_current(file, map)
        Item.objects.bulk_create((Item(map=map, **row) for row in rows), batch_size=500, ignore_conflicts=True)
        queue_suggestions(member, map)


def apply_file(member: Membership, file: MapImport, *, revision: int, overwrite: bool = False) -> Step | None:
    """Take in what is new and, with `overwrite`, what differs, or as much of that as one step holds.

    `revision` is the map's when the curator saw the difference. The decisions that it replaces stay in the history.
    """
    require_role(member, Role.CURATOR)
    compared = file.map.revision
    seen = {Outcome.NEW: compared} | ({Outcome.DIFFERENT: min(revision, compared)} if overwrite else {})
    waiting = [each for each in differences(file) if each.outcome in seen]
    chosen = {each.code: each for each in waiting[: steps.MAX_ITEMS]}
    if outside := [code for code, each in chosen.items() if not each.is_item]:
        _cover(member, file, outside)

    def plan(map: Map) -> list[Change]:
        _require_current(file, map)
        changes = []
        for item in map.items.filter(code__in=chosen).select_related("decision", "suggestions"):
            place, difference = Place(item, False, item.decision), chosen[item.code]
            if item.revision > seen[difference.outcome]:
                raise steps.stale(place, "Nothing was imported. Look at the difference again.")
            sheet = _merged(member, map, place.sheet, difference.in_file)
            if difference.in_file.links:
                sheet = replace(sheet, checked=item.upgrade_id or 0)
            changes.append(Change(place, Action.IMPORT, sheet, f"From {file}", current_offer(item)))
        return changes

    if step := steps.take(member, file.map, plan, bulk=True):
        audit.record(member, "applied map file", file.map, file=file.title, items=step.item_count)
    return step
