"""How a map file differs from the map, and taking it in as one step that can be undone."""

from collections import defaultdict
from dataclasses import dataclass, replace

from django.db import models, transaction

from annotations.mappings import steps
from annotations.mappings.decisions import current_offer
from annotations.mappings.models import Action, Item, Map, MapImport, Review, Step
from annotations.mappings.sheets import Sheet, loaded
from annotations.mappings.steps import Change, Place
from annotations.mappings.suggestions import described_items, queue_suggestions
from annotations.projects import audit
from annotations.projects.access import require_role
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from scoring.mapping.links import Link, Status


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

    def row(self) -> dict[str, str]:
        def said(sheet: Sheet) -> str:
            parts = [steps.summary(sheet) + " (awaiting review)" * sheet.is_proposed] if sheet.links else []
            parts += [f"Note: {link.comment}" for link in sheet.links if link.comment]
            return ". ".join([*parts, *(f"Rejects {link.target_code}" for link in sheet.rejections)])

        texts = {"now": said(self.now), "in_file": said(self.in_file)}
        return {"code": self.code, "label": self.label, "outcome": self.outcome.value, **texts}


def _outcome(now: Sheet, in_file: Sheet) -> Outcome:
    if in_file.links and not now.links:
        return Outcome.NEW
    if in_file.links and (not now.says(in_file.links) or (now.is_proposed and not in_file.is_proposed)):
        return Outcome.DIFFERENT
    rejected = {link.target_code for link in in_file.rejections} - {link.target_code for link in now.rejections}
    if rejected & {link.target_code for link in now.links}:
        return Outcome.DIFFERENT
    return Outcome.NEW if rejected else Outcome.SAME


def differences(file: MapImport) -> list[Difference]:
    """One for each item that the file speaks of. Items that it leaves out are never touched."""
    map = file.map
    if (file.source_id, file.target_id) != (map.source_id, map.target_id):
        raise ConflictError("The map has moved to another release since this file was read. Import it again.")
    by_item: dict[str, list[Link]] = defaultdict(list)
    for link in loaded(file.links):
        by_item[link.source_code].append(link)
    shared = dict(map.items.values_list("code", "decision__links"))
    found = []
    for code, links in sorted(by_item.items()):
        now, in_file = Sheet().holding(loaded(shared.get(code) or ())), Sheet().holding(links)
        found.append(Difference(code, links[0].source_label, _outcome(now, in_file), now, in_file, code in shared))
    return found


def _merged(member: Membership, map: Map, now: Sheet, in_file: Sheet) -> Sheet:
    """The file's authors and dates are kept. It is no way round a review: what names no reviewer waits for one."""
    if not in_file.links:
        refuted = {link.target_code for link in in_file.rejections}
        kept = tuple(link for link in now.links if link.target_code not in refuted)
        return replace(now, links=kept).rejecting(in_file.rejections)
    unreviewed = map.review != Review.NONE and any(k.status != Status.APPROVED or not k.reviewer for k in in_file.links)
    return now.rejecting(in_file.rejections).deciding(in_file.links, member.user_id if unreviewed else None)


@transaction.atomic
def apply_file(member: Membership, file: MapImport, *, revision: int, overwrite: bool = False) -> Step | None:
    """Take in what is new and, with `overwrite`, what differs. The decisions that it replaces stay in the history.

    `revision` is the map's when the curator saw the difference.
    """
    require_role(member, Role.CURATOR)
    map = file.map = file.map.lock()
    wanted = {Outcome.NEW, Outcome.DIFFERENT} if overwrite else {Outcome.NEW}
    chosen = {each.code: each for each in differences(file) if each.outcome in wanted}
    if outside := [code for code, each in chosen.items() if not each.is_item]:
        rows = described_items(map.source.terminology(), map.roots, outside).iter_rows(named=True)
        Item.objects.bulk_create(Item(map=map, **row) for row in rows)
    changes = []
    for item in map.items.filter(code__in=chosen).select_related("decision", "suggestions"):
        place, difference = Place(item, False, item.decision), chosen[item.code]
        if difference.outcome == Outcome.DIFFERENT and item.revision > revision:
            raise steps.stale(place, "Nothing was imported. Look at the difference again.")
        sheet = _merged(member, map, place.sheet, difference.in_file)
        if difference.in_file.links:
            sheet = replace(sheet, checked=item.upgrade_id or 0)
        if sheet != place.sheet:
            changes.append(Change(place, Action.IMPORT, sheet, f"From {file}", current_offer(item)))
    if step := steps.save(member, map, changes, None, bulk=True):
        audit.record(member, "applied map file", map, file=file.title, items=step.item_count)
    if outside:
        queue_suggestions(member, map)
    return step
