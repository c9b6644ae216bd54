"""Listing, starting and managing studies."""

from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted
from annotations.projects.pages.listing import listing
from annotations.studies import blinding, raters, summaries
from annotations.studies.access import TEAM, study_page
from annotations.studies.forms import OptionsForm, SettingsForm, StartForm
from annotations.studies.models import Study
from annotations.studies.services import runs, studies
from annotations.terminologies.models import Release


def _chosen(rows: Any, pk: object) -> Any:
    return rows.filter(pk=pk).first() if str(pk).isdecimal() and len(str(pk)) < 19 else None


@requires(*TEAM)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    found = listing(
        request,
        summaries.visible(member).select_related("release"),
        search=["name", "population"],
        sorts={"started": "pk", "name": "name", "state": "state", "pairs": "pair_count"},
        default="-started",
        per_page=20,
    )
    rows = zip(found.page, summaries.summarise({member.project_id: member}, list(found.page)), strict=True)
    return render(request, "studies/index.html", {"listing": found, "rows": rows})


@requires(Role.RESEARCHER)
def start(request: HttpRequest, member: Membership) -> HttpResponse:
    original = _chosen(member.project.studies, request.GET.get("like"))
    initial = model_to_dict(original) | {"name": f"{original}, again"} if original else {}
    initial |= {name: request.GET[name] for name in ("corpus", "release") if name in request.GET}
    form = StartForm(member, posted(request), initial=initial, original=original)
    options = OptionsForm(posted(request), like=original.similarity_options if original else None)
    if form.is_valid() and options.is_valid():
        source = form.cleaned_data["source"]
        with errors_into(form):
            pairs_from = original if source == "same" else None
            study = studies.start_study(member, **form.cleaned_data, options=options.options, pairs_from=pairs_from)
            return redirect(study)
    context = {
        "form": form,
        "options": options,
        "release": _chosen(Release.objects.published(), form["release"].value()),
        "has_releases": Release.objects.published().exists(),
        "has_notes": member.project.corpora.available().exists(),
    }
    return render(request, "studies/start.html", context)


def _funnel(study: Study) -> list[dict[str, Any]]:
    """Each step, with the mentions that it removed and the share that is left."""
    steps = study.funnel
    return [
        step
        | {"removed": before["mentions"] - step["mentions"], "share": step["mentions"] / (steps[0]["mentions"] or 1)}
        for before, step in pairwise([*steps[:1], *steps])
    ]


@study_page(*TEAM, blinded=False)
def detail(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    context: dict[str, Any] = {"study": study, "mine": summaries.standing(member, study)}
    if context["mine"].is_blind:
        context["others"] = blinding.also_ended(member, study)
    if member.is_researcher:
        team = raters.team(study)
        context |= {"team": team, "funnel": _funnel(study), "given": summaries.ratings_given(study, team)}
        context["able"] = sum(person.rates or person.answered > 0 for person in team)
    return render(request, "studies/detail.html", context)


@study_page(Role.RESEARCHER, blinded=False)
def settings(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = SettingsForm(posted(request), initial=model_to_dict(study), frozen=study.first_rated is not None)
    if form.is_valid():
        with errors_into(form):
            changes = {name: value for name, value in form.cleaned_data.items() if name in form.changed_data}
            studies.change_study(member, study, **changes)
            messages.success(request, "Saved the settings.")
            return redirect(study)
    return render(request, "studies/settings.html", {"study": study, "form": form})


@study_page(Role.RESEARCHER, blinded=False)
@require_POST
def set_state(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    return redirect(studies.set_state(member, study, request.POST.get("state", "")))


@study_page(Role.RESEARCHER, blinded=False)
@require_POST
def set_rater(request: HttpRequest, member: Membership, study: Study, user_id: int) -> HttpResponse:
    studies.set_rater(member, study, user_id, rates="rates" in request.POST)
    return redirect(study)


@study_page(Role.RESEARCHER, blinded=False)
@require_POST
def retry(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    if "dismiss" in request.POST:
        return redirect(runs.dismiss_run(member, study))
    return redirect(runs.run_again(member, study, lexical="lexical" in request.POST))


@study_page(Role.RESEARCHER, blinded=False)
@require_POST
def delete(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    studies.delete_study(member, study)
    messages.success(request, f"Deleted “{study}”.")
    return redirect("studies:index", member.project_id)


@study_page(*blinding.READERS, blinded=False)
@require_POST
def unblind(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    blinding.unblind(member, study)
    return redirect(study.url("dashboard" if member.is_researcher else "disputes"))
