from typing import Any

import polars as pl
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.http import urlencode

from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.listing import listing
from annotations.studies import blinding
from annotations.studies.access import find_study, study_page
from annotations.studies.dashboard import drawing, lookups, results
from annotations.studies.dashboard.choices import ChoiceForm
from annotations.studies.dashboard.panels import SECTIONS
from annotations.studies.dashboard.panels.parts import Scene, estimate
from annotations.studies.models import Study
from scoring.stats.estimate import to_json


def _section(request: HttpRequest) -> str:
    section = request.GET.get("section", "overview")
    if section not in SECTIONS:
        raise Http404
    return section


def _board(form: ChoiceForm, computed: results.Computed, section: str) -> dict[str, Any]:
    scene = Scene(form.study, computed.results, form.query)
    return {
        "study": form.study,
        "project": form.study.project,
        "scene": scene,
        "query": urlencode(scene.query),
        "section": section,
        "version": computed.version,
        "headlines": drawing.headlines(scene),
        "panels": drawing.draw(scene, section),
    }


@study_page(Role.RESEARCHER)
def dashboard(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    form = ChoiceForm(study, request.GET)
    board = _board(form, results.current(study, form.choice()), _section(request))
    context = {"form": form, "sections": SECTIONS, "analyses": study.analyses.defer("results")}
    return render(request, "studies/dashboard/dashboard.html", board | context)


@requires(Role.RESEARCHER)
def changes(request: HttpRequest, member: Membership, study_id: int) -> HttpResponse:
    """The parts of an open dashboard to replace, or nothing while it is current."""
    seen = request.GET.get("version", "")
    if seen == results.version_of(member.project_id, study_id):
        return HttpResponse(status=204)
    study, section = find_study(member, study_id), _section(request)
    blinding.require_sight(member, study)
    form = ChoiceForm(study, request.GET)
    computed = results.current(study, form.choice(), patient=True)
    if seen == computed.version:
        return HttpResponse(status=204)
    if section not in computed.rendered:
        computed.rendered[section] = render_to_string("studies/dashboard/changes.html", _board(form, computed, section))
    return HttpResponse(computed.rendered[section])


def _pair_list(request: HttpRequest, study: Study, rows: pl.DataFrame, **words: str) -> HttpResponse:
    sorts = {"value": "value", "first": "label_a", "second": "label_b"}
    pairs = listing(request, rows, search=["label_a", "label_b", "code_a", "code_b"], sorts=sorts, default="-value")
    kept = {name: value for name, value in request.GET.items() if name not in {"q", "sort", "page"}}
    return render(request, "studies/dashboard/pairs.html", {"study": study, "listing": pairs, "kept": kept, **words})


@study_page(Role.RESEARCHER)
def cell(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    rows = lookups.cell_pairs(study, request.GET.dict())
    heading = "{} said {}, and {} said {}".format(*(request.GET[name] for name in lookups.CELL))
    return _pair_list(request, study, rows, heading=heading, value="Score", section="agreement")


@study_page(Role.RESEARCHER)
def ranking(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    rows = lookups.ranked_pairs(study, ChoiceForm(study, request.GET).choice())
    heading = "Unrated pairs, ranked by the learned model"
    return _pair_list(request, study, rows, heading=heading, value="Chance of similar", section="decisions")


@study_page(Role.RESEARCHER)
def comparison(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    context: dict[str, Any] = {
        "study": study,
        "others": member.project.studies.exclude(pk=study.pk).exclude(pair_count=0),
    }
    if request.GET.get("other"):
        other = lookups.find_other(member, study, request.GET["other"])
        found = lookups.comparison(study, other)
        tables = lookups.comparison_tables(study, other, found)
        context |= {"other": other, "found": found, "kappa": estimate(to_json(found.kappa)), "tables": tables}
    return render(request, "studies/dashboard/comparison.html", context)
