"""Concept groups: the network, the list, and editing one."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode
from django.views.decorators.http import require_POST

from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted
from annotations.projects.pages.listing import listing
from annotations.studies import exports, network
from annotations.studies.access import study_page
from annotations.studies.forms import GroupForm
from annotations.studies.models import Study
from annotations.studies.services import groups, studies

MISSING_SHOWN = 20
COVERAGE_SHOWN = 15


@study_page(Role.RESEARCHER)
def index(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    found = groups.grouping(study)
    sorts = {"size": "size", "name": "name"}
    listed = listing(request, found.table, search=["name", "words"], sorts=sorts, default="-size", per_page=30)
    shown = [found.groups[row["at"]] for row in listed.page]
    drawn = [group for group in shown if group.merged]
    context = {
        "study": study,
        "grouping": found,
        "listing": listed,
        "groups": shown,
        "figure": network.overview(found, drawn) if drawn else None,
        "height": round(10 + 4.5 * len(drawn) ** 0.5),
    }
    return render(request, "studies/groups.html", context)


@study_page(Role.RESEARCHER)
def coverage(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    """A part of the page that loads afterwards, since it reads every note's mentions."""
    tables = exports.Tables(study)
    counts = tables.counts(tables.unit)
    rows = counts.coverage.sort("gain", "group", descending=[True, False]).head(COVERAGE_SHOWN).to_dicts()
    return render(request, "studies/coverage.html", {"rows": rows, "total": counts.rows, "unit": tables.unit})


@study_page(Role.RESEARCHER)
def edit(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    """The group that holds `code`, or a new one."""
    found = groups.grouping(study)
    group = found.holding(request.GET.get("code", ""))
    if group and group.id and "reset" in request.POST:
        groups.reset_group(member, study, group.id)
        return redirect(study.url("groups"))
    initial = {"name": group.name, "codes": group.codes, "merged": group.merged} if group else {"merged": True}
    form = GroupForm(group.concepts if group else [], posted(request), initial=initial)
    if form.is_valid():
        name, merged, added = (form.cleaned_data[field] for field in ("name", "merged", "add"))
        codes = [*form.cleaned_data["codes"], *filter(None, [added])]
        with errors_into(form):
            groups.save_group(member, study, name, codes, merged, group.id if group else None)
            messages.success(request, f"Saved “{name}”.")
            return redirect(f"{request.path}?{urlencode({'code': added})}" if added else study.url("groups"))
    figure = network.around(found, group) if group else None
    return render(request, "studies/group.html", {"study": study, "group": group, "form": form, "figure": figure})


@study_page(Role.RESEARCHER)
@require_POST
def set_chaining(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    studies.change_study(member, study, chain_groups="chain" in request.POST)
    return redirect(study.url("groups"))


@study_page(Role.RESEARCHER)
def missing(request: HttpRequest, member: Membership, study: Study) -> HttpResponse:
    """A part of the page that loads afterwards, and its button."""
    if request.method == "POST":
        return redirect(groups.offer_missing(member, study))
    found = groups.missing(study)
    new = found.filter(waiting=False)
    context = {"shown": new.head(MISSING_SHOWN).to_dicts(), "count": new.height, "waiting": found.height - new.height}
    return render(request, "studies/missing.html", {"study": study, **context})
