"""Classifying answers, and the profiles that researchers see."""

from typing import Any

import polars as pl
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.mappings import classifications, profiles, visibility
from annotations.mappings.classifications import Classified
from annotations.mappings.forms import AnswersForm
from annotations.mappings.models import AssessmentSet, Map
from annotations.mappings.views.lookup import find_map
from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted
from annotations.projects.pages.listing import listing
from scoring.mapping.answers import QUALIFIERS

LATEST_SETS = 5
_SCALE_COLUMNS = {
    **dict.fromkeys(["key", "answers", "items"], pl.String),
    **dict.fromkeys(["item_count", "used", "open", "overrides"], pl.Int64),
}


def _scale_row(each: Classified) -> tuple[object, ...]:
    scale = each.scale
    answers = [f"{answer.code} {answer.text}" for answer in scale.answers if not answer.always_unknown]
    if scale.bounds:
        answers.insert(0, "A number from {:g} to {:g}".format(*scale.bounds))
    counts = len(scale.items), len(each.used), each.open_answers, len(each.overrides)
    return scale.key, " · ".join(answers), ", ".join(scale.items), *counts


def _scale_url(map: Map, key: str) -> str:
    return reverse("mappings:scale", args=[map.project_id, map.pk, key])


@requires(*visibility.MAPPERS)
def scales(request: HttpRequest, member: Membership, map_id: int) -> HttpResponse:
    map = find_map(member, map_id)
    found = classifications.scales_of(map)
    rows = pl.DataFrame([_scale_row(each) for each in found], _SCALE_COLUMNS, orient="row")
    sorts = {"used": "used", "items": "item_count", "open": "open"}
    context = {
        "map": map,
        "listing": listing(request, rows, search=["answers", "items"], sorts=sorts, default="-used", per_page=25),
        "has_scales": bool(found),
        "to_classify": sum(bool(each.used and each.open_answers) for each in found),
        "sets": profiles.assessment_sets(member).filter(map=map)[:LATEST_SETS] if member.has(*profiles.LISTERS) else (),
    }
    return render(request, "mappings/scales.html", context)


@requires(Role.CURATOR)
def scale(request: HttpRequest, member: Membership, map_id: int, key: str) -> HttpResponse:
    map, item = find_map(member, map_id), request.GET.get("item", "")
    found = classifications.scales_of(map)
    shown = next((each for each in found if each.scale.key == key), None)
    if shown is None or (item and item not in shown.scale.items):
        raise Http404
    rules = shown.overrides.get(item, []) if item else shown.rules
    blank = "As the scale" if item else "Not classified"
    form = AnswersForm(shown.scale, rules, shown.versions.get(item, 0), posted(request), blank)
    if form.is_valid():
        with errors_into(form):
            owner = {"item": item} if item else {"scale": key}
            classifications.classify(member, map, form.rules(), version=form.cleaned_data["version"], **owner)
            messages.success(request, "Saved the classification.")
            following = next((each for each in found if each.used and each.open_answers and each is not shown), None)
            if item:
                return redirect(_scale_url(map, key))
            if following and "next" in request.POST:
                return redirect(_scale_url(map, following.scale.key))
            return redirect(map.url("scales"))
    items = map.items.filter(code__in=shown.scale.items).values_list("code", "label")
    labels = dict(sorted(items, key=lambda each: each[0] not in shown.used))
    context = {"map": map, "classified": shown, "form": form, "item": item, "label": labels.get(item), "labels": labels}
    return render(request, "mappings/scale.html", context | {"inherited": shown.rules if item else ()})


@requires(*profiles.LISTERS)
def sets(request: HttpRequest, member: Membership) -> HttpResponse:
    rows, sorts = profiles.assessment_sets(member), {"loaded": "pk", "name": "title"}
    found = listing(request, rows, search=["title", "map__title"], sorts=sorts, default="-loaded")
    return render(request, "mappings/sets.html", {"listing": found})


def _find_set(member: Membership, set_id: int) -> AssessmentSet:
    return get_object_or_404(profiles.assessment_sets(member), pk=set_id)


@requires(Role.RESEARCHER)
def residents(request: HttpRequest, member: Membership, set_id: int) -> HttpResponse:
    assessments = _find_set(member, set_id)
    map, built = assessments.map, profiles.finished_run(assessments)
    versions = map.versions.defer("links")
    if request.method == "POST":
        number = request.POST.get("version", "")[:9]
        version = get_object_or_404(versions, number=number) if number.isdecimal() else None
        profiles.start_profiles(member, assessments, version)
        return redirect(assessments)
    latest = assessments.runs.select_related("job").first()
    context: dict[str, Any] = {
        "set": assessments,
        "map": map,
        "built": built,
        "versions": versions,
        "job": latest.job if latest and not latest.finished else None,
    }
    if built:
        sorts = {"resident": "number"} | {name: name for name in ("categories", "problem", "no_problem", "unknown")}
        context |= {
            "listing": listing(request, profiles.residents(member, assessments), search=["resident"], sorts=sorts),
            "unused_count": profiles.unused_items(assessments)["item"].n_unique(),
            "reclassified": built.classified_to != classifications.last_classification(map),
        }
    return render(request, "mappings/residents.html", context)


@requires(Role.RESEARCHER)
def unused(request: HttpRequest, member: Membership, set_id: int) -> HttpResponse:
    assessments = _find_set(member, set_id)
    rows, sorts = profiles.unused_items(assessments), {name: name for name in ("item", "reason", "answers")}
    found = listing(request, rows, search=["item", "item_label", "reason"], sorts=sorts, default="-answers")
    return render(request, "mappings/unused.html", {"set": assessments, "map": assessments.map, "listing": found})


@requires(Role.RESEARCHER)
def profile(request: HttpRequest, member: Membership, set_id: int, number: int) -> HttpResponse:
    assessments = _find_set(member, set_id)
    opened = profiles.open_profile(member, assessments, number)
    for category in opened["problems"]:
        category["extent"] = QUALIFIERS.get(category["qualifier"], "")
    return render(request, "mappings/profile.html", {"set": assessments, "map": assessments.map, "profile": opened})


@requires(Role.OWNER)
@require_POST
def delete(request: HttpRequest, member: Membership, set_id: int) -> HttpResponse:
    assessments = _find_set(member, set_id)
    profiles.delete_assessments(member, assessments)
    messages.success(request, f"Deleted “{assessments}” and its profiles.")
    return redirect("mappings:index", member.project_id)
