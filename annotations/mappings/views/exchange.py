"""Downloads and published versions, imported files, and upgrades."""

import polars as pl
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotations.mappings import differences, exchange, steps, upgrades, visibility
from annotations.mappings.differences import Outcome
from annotations.mappings.forms import ApplyFileForm, PublishForm, UpgradeForm
from annotations.mappings.views.lookup import find_map
from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted
from annotations.projects.pages.listing import listing
from scoring.io.maps import EXPORTS
from scoring.mapping.upgrade import ChangeKind


@requires(*visibility.MAPPERS)
def exports(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map, form = find_map(member, map_id), PublishForm(posted(request))
    if form.is_valid():
        with errors_into(form):
            version = exchange.publish(member, map, **form.cleaned_data)
            messages.success(request, f"Published version {version.number}. It will never change.")
            return redirect(map.url("exports"))
    versions = map.versions.select_related("user", "source", "target").defer("links")
    context = {
        "map": map,
        "form": form,
        "formats": EXPORTS,
        "counts": visibility.counts(member, map),
        "listing": listing(request, versions, search=["note"], sorts={"number": "number"}, default="-number"),
        "file_count": map.imports.count(),
    }
    return render(request, "mappings/exports.html", context)


@requires(Role.CURATOR)
def files(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map, sorts = find_map(member, map_id), {"read": "pk", "name": "title"}
    found = listing(request, map.imports.defer("links"), search=["title"], sorts=sorts, default="-read")
    return render(request, "mappings/files.html", {"map": map, "listing": found})


@requires(Role.CURATOR)
def difference(request: HttpRequest, member: Membership, map_id: int, file_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    file = get_object_or_404(map.imports.defer("links"), pk=file_id)
    if (form := ApplyFileForm(posted(request))).is_valid():
        step = differences.apply_file(member, file, **form.cleaned_data)
        count = step.item_count if step else 0
        undo = " Undo, in the workbench, takes it back." if step else ""
        messages.success(request, f"The file changed {count:,} item{pluralize(count)}.{undo}")
        return redirect(file if count == steps.MAX_ITEMS else map.url("exports"))
    found = differences.comparison(file)
    rows = pl.DataFrame(found.rows, dict.fromkeys(["code", "label", "outcome", "now", "in_file"], pl.String))
    sorts = {"outcome": "outcome", "item": "code"}
    context = {
        "map": map,
        "file": file,
        "listing": listing(request, rows, search=["code", "label", "now", "in_file"], sorts=sorts),
        "counts": {outcome.value: (rows["outcome"] == outcome.value).sum() for outcome in Outcome},
        "lacks_perspectives": found.lacks_perspectives,
        "per_step": steps.MAX_ITEMS,
        "outside": found.outside,
    }
    return render(request, "mappings/difference.html", context)


@requires(*visibility.MAPPERS)
def releases(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    form = UpgradeForm(map, posted(request))
    if form.is_valid():
        with errors_into(form):
            return redirect(upgrades.start_upgrade(member, map, **form.cleaned_data))
    earlier = map.upgrades.select_related("old", "new").defer("changes")
    names = [f"{release}__{field}" for release in ("old", "new") for field in ("title", "version")]
    found = listing(request, earlier, search=names, sorts={"started": "pk"}, default="-started")
    context = {"map": map, "form": form, "listing": found, "counts": visibility.counts(member, map)}
    return render(request, "mappings/upgrades.html", context)


@requires(*visibility.MAPPERS)
def upgrade(request: HttpRequest, member: Membership, map_id: int, upgrade_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    shown = get_object_or_404(map.upgrades.select_related("old", "new", "job"), pk=upgrade_id)
    if request.method == "POST":
        return redirect(upgrades.apply_upgrade(member, shown))
    kind = request.GET.get("kind", "")
    texts = ["code", "old_label", "new_label"]
    rows = pl.DataFrame(
        [
            (number, len(change["items"]), *(change[name] for name in texts))
            for number, change in enumerate(shown.changes)
            if kind in ("", change["kind"])
        ],
        {"number": pl.Int64, "decided": pl.Int64, **dict.fromkeys(texts, pl.String)},
        orient="row",
    )
    sorts = {"decided": "decided", "change": "number", "code": "code"}
    found = listing(request, rows, search=texts, sorts=sorts, default="-decided")
    context = {
        "map": map,
        "upgrade": shown,
        "listing": found,
        "changes": [shown.changes[row["number"]] for row in found.page],
        "kinds": list(ChangeKind),
        "kind": kind,
    }
    return render(request, "mappings/upgrade.html", context)


@requires(*visibility.MAPPERS)
@require_POST
def discard_upgrade(request: HttpRequest, member: Membership, map_id: int, upgrade_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    upgrades.discard_upgrade(member, get_object_or_404(map.upgrades, pk=upgrade_id))
    return redirect(map.url("upgrades"))
