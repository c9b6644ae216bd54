"""A map as a file: the working copy, or a published version that never changes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotations.mappings import visibility
from annotations.mappings.models import Map, Version
from annotations.mappings.sheets import loaded, stored
from annotations.projects import audit
from annotations.projects.access import require_role
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from annotations.terminologies.models import Release
from scoring.cache import fingerprint
from scoring.errors import InputError
from scoring.io.maps import write_map
from scoring.mapping.links import Link, MapInfo, Status
from scoring.terminology import Terminology

MAX_NAMED = 5


def _labels(release: Release, codes: set[str]) -> dict[str, str]:
    """Of those that are active."""
    return dict(release.concepts.filter(code__in=codes, active=True).values_list("code", "label"))


def current_links(map: Map) -> list[Link]:
    """The map's links, with the labels of its present releases."""
    links = visibility.shared_links(map)
    if not map.upgrades.exclude(applied=None).exists():
        return links
    sources = _labels(map.source, {link.source_code for link in links})
    targets = _labels(map.target, {link.target_code for link in links})
    return [
        replace(
            link,
            source_label=sources.get(link.source_code, link.source_label),
            target_label=targets.get(link.target_code, link.target_label),
        )
        for link in links
    ]


def _about(map: Map) -> dict[str, Any]:
    return {"title": map.title, "description": map.description, "license": map.license}


def export(map: Map, file_format: str, uri: str, version: Version | None = None, *, proposed: bool = False) -> bytes:
    """Approved links only, unless those `proposed` are asked for too. `uri` names the map in the file."""
    of = version or map
    releases: dict[str, Any] = {
        "source": Terminology.load_info(of.source.folder),
        "target": Terminology.load_info(of.target.folder),
    }
    if version:
        date, about = timezone.localdate(version.time), version.about
        info = MapInfo(uri=uri, version=str(version.number), date=date, **about, **releases)
        return write_map(file_format, info, loaded(version.links))
    info = MapInfo(uri=uri, date=timezone.localdate(), **_about(map), **releases)
    return write_map(file_format, info, current_links(map), proposed=proposed)


def _refuse_retired(map: Map, links: Sequence[Link]) -> None:
    targets = {"", *_labels(map.target, {link.target_code for link in links})}
    retired = set(map.items.filter(retired=True).values_list("code", flat=True))
    if items := sorted({k.source_code for k in links if k.source_code in retired or k.target_code not in targets}):
        named = ", ".join(items[:MAX_NAMED]) + (f" and {len(items) - MAX_NAMED:,} more" * (len(items) > MAX_NAMED))
        raise ConflictError(f"A version cannot hold a retired item or target. Check these in the workbench: {named}.")


def publish(member: Membership, map: Map, note: str = "") -> Version:
    """Freeze the approved links, and the rejections, under the next number. Curators need not wait while it reads."""
    require_role(member, Role.CURATOR)
    map = visibility.maps(member).get(pk=map.pk)
    links = [link for link in current_links(map) if link.status != Status.PROPOSED]
    if not (approved := [link for link in links if link.status == Status.APPROVED]):
        raise InputError("Nothing is approved yet, so there is nothing to publish.")
    _refuse_retired(map, approved)
    version = Version(map=map, source=map.source, target=map.target, user=member.user, note=note, about=_about(map))
    version.links, version.link_count = stored(links), len(approved)
    version.digest = fingerprint(version.links, version.about, map.source_id, map.target_id)
    with transaction.atomic():
        map = map.lock()
        if (map.source_id, map.target_id) != (version.source_id, version.target_id):
            raise ConflictError("The map has just moved to another release. Look at it, and publish again.")
        last = map.versions.defer("links").first()
        if last and last.digest == version.digest:
            raise ConflictError(f"Nothing has changed since version {last.number}.")
        version.number = last.number + 1 if last else 1
        version.save()
        audit.record(member, "published map", map, version=version.number)
    return version
