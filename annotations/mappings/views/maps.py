"""The list of maps, starting one, its workbench, its dashboard and its settings."""

from typing import Any

import polars as pl
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.mappings import charts, figures, filters, maps, profiles, steps, visibility
from annotations.mappings.bulk import BULK_ACTIONS
from annotations.mappings.forms import AssignForm, SettingsForm, StartForm
from annotations.mappings.models import State
from annotations.mappings.summaries import summarise
from annotations.mappings.views.lookup import find_map
from annotations.mappings.views.profiles import LATEST_SETS
from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted
from annotations.projects.pages.listing import listing
from annotations.terminologies.models import Release
from scoring.errors import InputError
from scoring.mapping.links import NoMapReason, Perspective, Relation
from scoring.mapping.suggestions import RANKERS

MAX_UNDOS = 50  # that are still there after the page is loaded again
MAX_LISTED_WHOLE = 1000  # a longer list opens at what waits, since it loads a part at a time


@requires(*visibility.MAPPERS, Role.OWNER)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    context: dict[str, Any] = {}
    if member.has(*visibility.MAPPERS):
        sorts = {"started": "pk", "name": "title"}
        found = listing(
            request, visibility.maps(member), search=["title"], sorts=sorts, default="-started", per_page=15
        )
        context = {"listing": found, "rows": list(zip(found.page, summarise([member], list(found.page)), strict=True))}
        context["word_vectors"] = member.project.word_vectors.all()
    if member.has(*profiles.LISTERS):
        context["sets"] = profiles.assessment_sets(member)[:LATEST_SETS]
    return render(request, "mappings/index.html", context)


@requires(*visibility.MAPPERS)
def start(request: HttpRequest, member: Membership) -> HttpResponse:
    releases = Release.objects.published().order_by("-pk")
    usual = {"source": releases.filter(format="mds").first(), "target": releases.filter(prefix="ICF").first()}
    initial: dict[str, Any] = {side: release.pk for side, release in usual.items() if release}
    initial |= {name: request.GET[name] for name in ("source", "word_vectors") if name in request.GET}
    form = StartForm(member, posted(request), initial | ({"method": "paper"} if "word_vectors" in initial else {}))
    if form.is_valid():
        with errors_into(form):
            return redirect(maps.create_map(member, **form.arguments()))
    return render(request, "mappings/start.html", {"form": form, "has_releases": releases.count() >= 2})


@requires(*visibility.MAPPERS)
def detail(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    if map.is_ready and (map.job is None or map.job.is_done):
        return redirect(map.url("workbench" if member.is_curator else "dashboard"))
    return render(request, "mappings/preparing.html", {"map": map})


@requires(*visibility.MAPPERS)
@require_POST
def suggest_again(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    lexical = {"words": True, "model": False}.get(request.POST.get("using", ""))
    return redirect(maps.suggest_again(member, find_map(member, map_id), lexical=lexical))


@requires(*visibility.MAPPERS)
@require_POST
def remove(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    maps.remove_map(member, find_map(member, map_id))
    return redirect("mappings:index", member.project_id)


@requires(*visibility.MAPPERS)
@require_POST
def remove_word_vectors(request: HttpRequest, member: Membership, vectors_id: int) -> HttpResponse:
    maps.remove_word_vectors(member, get_object_or_404(member.project.word_vectors, pk=vectors_id))
    return redirect("mappings:index", member.project_id)


@requires(Role.CURATOR)
def workbench(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    if not map.is_ready:
        return redirect(map)
    counts = visibility.counts(member, map)
    setup = {
        "me": member.user_id,
        "review": map.review,
        "toIcf": map.to_icf,
        "revision": map.revision,
        "ranked": map.ranked,
        "counts": counts,
        "undoable": list(steps.undoable(member, map).values("id", "bulk", "item_count")[:MAX_UNDOS]),
        "states": dict(State.choices),
        "relations": {
            each: {"label": each.label, "sentence": each.sentence("{source}", "{target}")} for each in Relation
        },
        "perspectives": {each: each.label for each in Perspective},
        "reasons": {each: each.label for each in NoMapReason},
    }
    context = {
        "map": map,
        "setup": setup,
        "first_view": "to_do" if counts["total"] > MAX_LISTED_WHOLE else "all",
        "views": filters.views_of(map),
        "sections": map.items.exclude(section="").order_by("section").values_list("section", flat=True).distinct(),
        "bulk_actions": BULK_ACTIONS,
    }
    return render(request, "mappings/workbench.html", context)


@requires(*visibility.MAPPERS)
def dashboard(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    if not map.is_ready:
        return redirect(map)
    if request.htmx and request.GET.get("since") == str(map.revision):  # type: ignore[attr-defined]
        return HttpResponse(status=204)
    found = figures.figures(map)
    drawn = {
        "ranks": charts.hits_by_rank(found.accuracy) if found.accuracy.by_rank else None,
        "roc": charts.confidence_roc(found.accuracy) if found.accuracy.curve else None,
        "reach": charts.icf_reach(found.reach) if map.to_icf else None,
    }
    sections = pl.DataFrame(figures.sections(member, map), infer_schema_length=None)
    sorts = {name: name for name in ("section", "progress", "settled", "coverage")}
    context = {
        "map": map,
        "counts": visibility.counts(member, map),
        "listing": listing(request, sections, search=["section"], sorts=sorts, per_page=25) if len(sections) else None,
        "figures": found,
        "charts": drawn,
        "curators": member.project.memberships.holding(Role.CURATOR).select_related("user"),
    }
    return render(request, "mappings/dashboard.html", context)


@requires(*visibility.MAPPERS)
@require_POST
def assign(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map, form = find_map(member, map_id), AssignForm(request.POST)
    if not form.is_valid():
        raise InputError("Choose a section and one of this project's curators.")
    maps.assign(member, map, **form.cleaned_data)
    return HttpResponse(status=204)


@requires(*visibility.MAPPERS)
def change(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    form = SettingsForm(posted(request), instance=find_map(member, map_id), initial=map.options)
    begun = form.fields["review"].disabled = map.steps.exists()
    form.fields["review"].help_text = "It cannot change once curators have begun."
    if form.is_valid():
        with errors_into(form):
            maps.change_map(member, map, **form.cleaned_data)
            messages.success(request, "Saved the settings.")
            return redirect(map.url("settings"))
    context = {"map": map, "form": form, "begun": begun, "method": RANKERS[map.options["method"]].title}
    return render(request, "mappings/settings.html", context)
