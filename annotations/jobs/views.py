from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotations.jobs import services
from annotations.projects.access import requires
from annotations.projects.models import Membership
from annotations.projects.pages.listing import listing


@requires(*services.ROLES)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    jobs = listing(
        request,
        services.listed_jobs(member).select_related("user"),
        search=["title"],
        sorts={"started": "pk", "title": "title", "state": "state"},
        default="-started",
    )
    return render(request, "jobs/index.html", {"listing": jobs, "busy": any(job.is_open for job in jobs.page)})


@requires(*services.ROLES)
def detail(request: HttpRequest, member: Membership, job_id: int) -> HttpResponse:
    return render(request, "jobs/detail.html", {"job": get_object_or_404(member.project.jobs, pk=job_id, parent=None)})


@requires(*services.ROLES)
def status(request: HttpRequest, member: Membership, job_id: int) -> HttpResponse:
    """The status card polls this. Once the job has ended, the page around the card reloads to show the result."""
    job = get_object_or_404(member.project.jobs, pk=job_id, parent=None)
    return render(request, "jobs/status.html", {"job": job}) if job.is_open else HttpResponseClientRefresh()


@requires(*services.ROLES)
@require_POST
def cancel(request: HttpRequest, member: Membership, job_id: int) -> HttpResponse:
    job = get_object_or_404(member.project.jobs, pk=job_id, parent=None)
    services.cancel(member, job)
    return HttpResponseClientRefresh() if "HX-Request" in request.headers else redirect(job)
