from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.imports.services import visible_imports
from annotations.jobs.models import Job
from annotations.projects.access import EVERYONE, requires
from annotations.projects.models import Membership
from annotations.projects.pages.listing import listing
from annotations.terminologies import browsing, services
from annotations.terminologies.diagrams.ancestors import draw_ancestors
from annotations.terminologies.models import Release
from scoring.terminology.paths import shortest_path

ANCESTORS_DRAWN, CHILDREN_LISTED = 40, 30


def _release(release_id: int) -> Release:
    return get_object_or_404(Release.objects.published(), pk=release_id)


@requires(*EVERYONE)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    releases = listing(
        request,
        Release.objects.published(),
        search=["title", "version", "format"],
        sorts={"title": "title", "version": "version", "concepts": "concept_count", "loaded": "published"},
    )
    loading = visible_imports(member).filter(kind="terminology", job__state__in=Job.OPEN_STATES)
    context = {"listing": releases, "loading": loading, "may_load": member.has(*services.LOADERS)}
    return render(request, "terminologies/index.html", context)


@requires(*EVERYONE)
def release(request: HttpRequest, member: Membership, release_id: int) -> HttpResponse:
    release = _release(release_id)
    code = request.GET.get("code", "")
    context = {
        "release": release,
        "concept": release.find([code]).get(code),
        "upload": visible_imports(member).of(release).first(),
        "may_delete": services.may_delete(member, release),
    }
    return render(request, "terminologies/release.html", context)


@requires(*EVERYONE)
def card(request: HttpRequest, member: Membership, release_id: int) -> HttpResponse:
    concept = browsing.get_concept(_release(release_id), request.GET.get("code", ""))
    return render(request, "terminologies/concept_card.html", {"concept": concept, "linked": "linked" in request.GET})


@requires(*EVERYONE)
def concept(request: HttpRequest, member: Membership, release_id: int, code: str) -> HttpResponse:
    release = _release(release_id)
    concept = browsing.get_concept(release, code)
    ancestry = browsing.ancestry(release, concept, ANCESTORS_DRAWN + 1)
    context = {
        "release": release,
        "concept": concept,
        "drawing": draw_ancestors(ancestry[:ANCESTORS_DRAWN]) if concept.parents else None,
        "versions": browsing.other_versions(release, concept),
        "is_cut": len(ancestry) > ANCESTORS_DRAWN,
        "children": browsing.in_order(release, concept.children[:CHILDREN_LISTED]),
    }
    return render(request, "terminologies/concept.html", context)


@requires(*EVERYONE)
def compare(request: HttpRequest, member: Membership, release_id: int) -> HttpResponse:
    release = _release(release_id)
    codes = [request.GET.get(side, "").strip() for side in "ab"]
    found = release.find(codes)
    a, b = map(found.get, codes)
    context = {
        "release": release,
        "a": a,
        "b": b,
        "unknown": [code for code in codes if code and code not in found],
        "steps": shortest_path(release.terminology(), a.code, b.code) if a and b else None,
    }
    return render(request, "terminologies/compare.html", context)


@requires(*services.LOADERS)
@require_POST
def delete(request: HttpRequest, member: Membership, release_id: int) -> HttpResponse:
    release = _release(release_id)
    services.delete_release(member, release)
    messages.success(request, f"Deleted {release}.")
    return redirect("terminologies:index", member.project_id)
