"""Moving a map to a new release. No decision changes: the items concerned are queued for curators to check."""

from collections import defaultdict
from dataclasses import asdict
from typing import Any

import polars as pl
from django.db import transaction
from django.utils import timezone

from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.jobs.services import enqueue
from annotations.mappings import visibility
from annotations.mappings.models import Item, Map, Upgrade
from annotations.mappings.suggestions import described_items, queue_suggestions
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from annotations.terminologies.models import Release
from scoring.errors import InputError
from scoring.mapping.upgrade import ChangeKind, Side, preview_upgrade
from scoring.terminology import Terminology

MAX_ATTEMPTS = 5
_DESCRIBING = ["label", "section", "family", "retired"]


def _losing_answers(map: Map, old: Terminology, new: Terminology) -> int:
    """How many items have answers in the old release and none in the new, as when the MDS is loaded without them."""
    answered = pl.col("answers").list.len() > 0
    lost = set(old.concepts.filter(answered)["code"]) & set(new.concepts.filter("active", ~answered)["code"])
    return len(lost.intersection(map.items.values_list("code", flat=True)))


def _compare(upgrade: Upgrade, map: Map) -> None:
    old, new = upgrade.old.terminology(), upgrade.new.terminology()
    links = visibility.shared_links(map)
    found = preview_upgrade(links, old, new, Side(upgrade.side), include=map.include, roots=map.roots)
    upgrade.changes = [asdict(change) for change in found.changes]
    upgrade.counts = {kind.value: found.count(kind) for kind in ChangeKind} | {
        "unchanged": found.unchanged,
        "other_additions": found.other_additions,
        "to_check": len(_notices(upgrade)),
        "losing_answers": _losing_answers(map, old, new) if upgrade.side == Side.SOURCE else 0,
    }
    upgrade.revision = map.revision


def _notices(upgrade: Upgrade) -> dict[str, list[dict[str, Any]]]:
    """For each item that a curator should look at, why."""
    notices = defaultdict(list)
    for change in upgrade.changes:
        is_new_item = upgrade.side == Side.SOURCE and change["kind"] == ChangeKind.ADDED
        for code in [change["code"]] if is_new_item else change["items"]:
            notices[code].append({name: change[name] for name in change if name != "items"} | {"side": upgrade.side})
    return notices


def _moved_items(upgrade: Upgrade, map: Map) -> list[Item]:
    """The items that change with the release, and the new ones, unsaved."""
    items = {item.code: item for item in map.items.all()}
    moved = {}
    if upgrade.side == Side.SOURCE:
        new = upgrade.new.terminology()
        added = {change["code"] for change in upgrade.changes if change["kind"] == ChangeKind.ADDED}
        active = (items.keys() | added) & set(new.concepts.filter("active")["code"])
        rows = described_items(new, map.roots, active).to_dicts()
        described = {row["code"]: row | {"retired": False} for row in rows}
        for code in items.keys() | active:
            item, row = items.setdefault(code, Item(map=map, code=code)), described.get(code, {"retired": True})
            if any(getattr(item, name) != value for name, value in row.items()):
                vars(item).update(row)
                moved[code] = item
    unchecked = set(map.items.filter(visibility.UNCHECKED).values_list("code", flat=True))
    for code, notices in _notices(upgrade).items():
        item = moved.get(code, items[code])
        if item.retired and code not in moved:
            continue  # an earlier upgrade has said so
        item.upgrade, item.notices = upgrade, (item.notices if code in unchecked else []) + notices
        moved[code] = item
    return list(moved.values())


@task()
def make_preview(run: Run, upgrade_id: int) -> None:
    if upgrade := Upgrade.objects.filter(pk=upgrade_id, job=run.job).first():
        run.progress("Comparing the releases")
        _compare(upgrade, upgrade.map)
        with run.finishing():
            made = {name: getattr(upgrade, name) for name in ("changes", "counts", "revision")}
            Upgrade.objects.filter(pk=upgrade_id).update(**made)


class _OvertakenError(Exception):
    """A curator decided something while the releases were being compared."""


def _switch(member: Membership, upgrade: Upgrade, items: list[Item]) -> None:
    map = upgrade.map.lock()
    _require_current(upgrade, map)
    if map.revision != upgrade.revision:
        raise _OvertakenError
    Item.objects.bulk_create(
        (
            Item(**{name: getattr(item, name) for name in ("map_id", "code", "upgrade_id", "notices", *_DESCRIBING)})
            for item in items
        ),
        batch_size=500,
        update_conflicts=True,
        unique_fields=["map", "code"],
        update_fields=[*_DESCRIBING, "upgrade", "notices"],
    )
    setattr(map, upgrade.side, upgrade.new)
    map.revision += 1
    map.save()
    upgrade.applied = timezone.now()
    upgrade.save()
    queue_suggestions(member, map)
    audit.record(member, "upgraded map", map, side=upgrade.side, old=str(upgrade.old), new=str(upgrade.new))


@task()
def move_map(run: Run, upgrade_id: int) -> None:
    """Compares again, so that decisions made since the preview are queued too."""
    assert run.job.user
    member = Membership(project=run.job.project, user=run.job.user)
    for _ in range(MAX_ATTEMPTS):
        upgrade = Upgrade.objects.get(pk=upgrade_id)
        run.progress("Comparing the releases")
        _compare(upgrade, upgrade.map)
        items = _moved_items(upgrade, upgrade.map)
        try:
            with run.finishing():
                _switch(member, upgrade, items)
        except _OvertakenError:
            continue
        return
    raise ConflictError("Curators kept deciding while the map was being moved. Try again at a quieter moment.")


def _require_current(upgrade: Upgrade, map: Map) -> None:
    if getattr(map, upgrade.side) != upgrade.old:
        raise ConflictError("The map has already moved from that release. Start a new preview.")


@transaction.atomic
def start_upgrade(member: Membership, map: Map, side: str, release: Release) -> Upgrade:
    """Queue a preview, which changes nothing."""
    map = map.lock()
    if not map.is_ready:
        raise ConflictError("This map's suggestions are not ready yet.")
    if release in (map.source, map.target):
        raise InputError("The map already uses that release. Choose a newer one.")
    upgrade = Upgrade.objects.create(map=map, side=Side(side), old=getattr(map, side), new=release)
    upgrade.job = enqueue(make_preview, member, f"Compare {upgrade}", upgrade.get_absolute_url(), upgrade_id=upgrade.pk)
    upgrade.save()
    audit.record(member, "previewed upgrade", map, side=side, new=str(release))
    return upgrade


def _idle(upgrade: Upgrade) -> Upgrade:
    upgrade.map.lock()
    upgrade.refresh_from_db()
    if upgrade.applied or (upgrade.job and upgrade.job.is_open):
        raise ConflictError("This upgrade has been applied, or is being worked on.")
    return upgrade


@transaction.atomic
def apply_upgrade(member: Membership, upgrade: Upgrade) -> Upgrade:
    _require_current(_idle(upgrade), upgrade.map.lock())
    if upgrade.revision is None:
        raise ConflictError("This upgrade has no preview. Start a new one.")
    title = f"Move {upgrade.map} to {upgrade.new}"
    upgrade.job = enqueue(move_map, member, title, upgrade.get_absolute_url(), upgrade_id=upgrade.pk)
    upgrade.save(update_fields=["job"])
    return upgrade


@transaction.atomic
def discard_upgrade(member: Membership, upgrade: Upgrade) -> None:
    audit.record(member, "discarded upgrade", upgrade.map, new=str(upgrade.new))
    _idle(upgrade).delete()
