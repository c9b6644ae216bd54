import shutil

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from annotations.jobs.models import Queue, Worker
from annotations.jobs.services import broker_answers
from annotations.mappings import summaries as maps
from annotations.projects.access import EVERYONE, requires, signed_in
from annotations.projects.models import Membership
from annotations.projects.pages.listing import listing
from annotations.projects.pages.summary import Summary
from annotations.site.first_steps import first_steps
from annotations.studies import summaries as studies

LEAST_FREE_BYTES = 50 * 2**20


def _work(*members: Membership) -> dict[Membership, list[Summary]]:
    """The studies and maps in each of one person's projects."""
    kinds = [studies.by_project(members), maps.by_project(members)]
    return {member: [summary for kind in kinds for summary in kind[member.project_id]] for member in members}


def home(request: HttpRequest) -> HttpResponse:
    memberships = listing(
        request,
        signed_in(request).memberships.select_related("project", "user"),
        search=["project__name"],
        sorts={"name": "project__name"},
        per_page=10,
    )
    projects = _work(*memberships.page).items()
    return render(request, "site/home.html", {"listing": memberships, "projects": projects})


@requires(*EVERYONE)
def project(request: HttpRequest, member: Membership) -> HttpResponse:
    steps = first_steps(member)
    context = {"work": _work(member)[member], "steps": steps if not all(step.done for step in steps) else []}
    return render(request, "site/project.html", context)


@login_not_required
def live(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"server": True})


@login_not_required
def ready(request: HttpRequest) -> HttpResponse:
    try:
        served = set(Worker.objects.alive().values_list("queue", flat=True))
        checks = {"database": True, "workers": served == set(Queue)}
    except DatabaseError:
        checks = {"database": False, "workers": False}
    checks |= {"broker": broker_answers(), "disk": shutil.disk_usage(settings.DATA_DIR).free > LEAST_FREE_BYTES}
    return JsonResponse(checks, status=200 if all(checks.values()) else 503)
