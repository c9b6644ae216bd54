from dataclasses import replace
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Model
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotations.imports import services
from annotations.imports.forms import OptionsForm
from annotations.imports.kinds import Kind, find_kind, kinds, kinds_for
from annotations.imports.models import Import
from annotations.projects.access import requires
from annotations.projects.models import Membership
from annotations.projects.pages.listing import listing
from scoring.errors import InputError
from scoring.io.preview import Preview

# A column's menu posts "" to accept the guess, and otherwise "=" and the header, which is empty for "none".
COLUMN, CHOSEN = "column-", "="
COLUMNS_SHOWN = 40


@requires(*services.ROLES)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    imports = listing(
        request,
        services.visible_imports(member),
        search=["file_name", "name", "kind"],
        sorts={"time": "pk", "file": "file_name", "kind": "kind"},
        default="-time",
    )
    offered = [kind for kind in kinds_for(member).values() if kind.targets(member) is None]
    offered.sort(key=lambda kind: kind.title)
    return render(request, "imports/index.html", {"listing": imports, "kinds": offered})


def _frame(member: Membership, kind: Kind, target: Any) -> dict[str, Any]:
    """What every step's page shows around it."""
    new = reverse("imports:new", args=[member.project_id, kind.name])
    return {
        "kind": kind,
        "target": target,
        "back": target.get_absolute_url() if target else reverse(kind.back, args=[member.project_id]),
        "new_url": f"{new}?target={target.pk}" if target else new,
    }


@requires(*services.ROLES)
def new(request: HttpRequest, member: Membership, kind: str) -> HttpResponse:
    if kind not in kinds():
        raise Http404
    given = request.GET.get("target", "")
    target: Model | None = services.find_target(
        member, kinds()[kind], int(given) if given.isdecimal() and len(given) < 19 else None
    )
    context = {"limit": settings.MAX_UPLOAD_BYTES, **_frame(member, kinds()[kind], target)}
    return render(request, "imports/new.html", context)


@requires(*services.ROLES)
def detail(request: HttpRequest, member: Membership, import_id: int) -> HttpResponse:
    """The preview, then the job's progress, then the report."""
    upload = get_object_or_404(services.visible_imports(member), pk=import_id)
    kind = find_kind(upload.kind)
    context = {"upload": upload, **_frame(member, kind, upload.target)}
    if upload.job is None:
        return _preview(request, member, upload, context)
    if upload.report:
        rejected = services.rejected_rows(upload)
        context["listing"] = listing(
            request, rejected, search=["file", "reason"], sorts={n: n for n in rejected.columns}, per_page=20
        )
        context["result_url"] = upload.result and kind.url(upload.result, member.project_id)
    return render(request, "imports/report.html", context)


def _choices(form: OptionsForm, data: QueryDict) -> services.Choices:
    posted = ((key.removeprefix(COLUMN), data.get(key, "")) for key in data if key.startswith(COLUMN))
    columns = {name: value.removeprefix(CHOSEN) for name, value in posted if value}
    options = {field.name: field.data for field in form} if form.is_bound else {}
    return services.Choices(data.get("name", ""), columns, options)


def _preview(request: HttpRequest, member: Membership, upload: Import, context: dict[str, Any]) -> HttpResponse:
    form = OptionsForm(upload, request.POST or None)
    choices = _choices(form, request.POST)
    shown, problem = None, ""
    try:
        shown = services.preview(upload, choices)
        # Another sheet or separator has other headers, so the choices among the old ones lapse.
        lasting = {name: header for name, header in choices.columns.items() if not header or header in shown.header}
        if lasting != choices.columns:
            choices = replace(choices, columns=lasting)
            shown = services.preview(upload, choices)
        problem = shown.problem
        context["earlier"] = earlier = services.earlier_import(upload)
        if earlier and earlier.result:
            context["earlier_url"] = context["kind"].url(earlier.result, member.project_id)
        if "start" in request.POST:
            return redirect(services.start(member, upload, choices, again=request.POST["start"] == "again"))
    except InputError as error:
        problem = str(error)
    context |= {"form": form, "choices": choices, "preview": shown, "problem": problem}
    return render(request, "imports/preview.html", context | (_table(context["kind"], shown, choices) if shown else {}))


def _table(kind: Kind, shown: Preview, choices: services.Choices) -> dict[str, Any]:
    """The column menus, and the first rows with the columns that will be read in front."""
    labels = {name: kind.labels.get(name) or name.replace("_", " ").capitalize() for name in shown.fields}
    menus = [
        {
            "name": COLUMN + name,
            "label": label,
            "required": name in shown.required,
            "guess": shown.mapping.get(name),
            "chosen": choices.columns.get(name),
        }
        for name, label in labels.items()
    ]
    read_as = {header: labels.get(name, name) for name, header in shown.mapping.items()}
    order = sorted(range(len(shown.header)), key=lambda at: shown.header[at] not in read_as)[:COLUMNS_SHOWN]
    return {
        "menus": menus if shown.header else [],
        "headings": [(shown.header[at], read_as.get(shown.header[at])) for at in order],
        "rows": [[row[at] if at < len(row) else "" for at in order] if order else row for row in shown.rows],
    }


@requires(*services.ROLES)
@require_POST
def discard(request: HttpRequest, member: Membership, import_id: int) -> HttpResponse:
    upload = get_object_or_404(services.visible_imports(member), pk=import_id)
    services.discard(member, upload)
    messages.success(request, f"{upload} was removed from the server.")
    return redirect(_frame(member, find_kind(upload.kind), upload.target)["new_url"])
