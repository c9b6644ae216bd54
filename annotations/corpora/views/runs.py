from typing import Any

import polars as pl
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.corpora import charts, corrections, figures, finders, lists, reading, services
from annotations.corpora.forms import FindForm, RepeatForm
from annotations.corpora.models import MentionRun
from annotations.corpora.views.choices import chosen_corpus, chosen_release, chosen_run
from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted
from annotations.projects.pages.listing import listing
from annotations.terminologies.models import Concept, Release
from scoring.errors import InputError

LEVELS = {
    "document": ("By document", "The concept is found somewhere in the right note."),
    "span": ("By exact span", "The concept is found on exactly the labelled words."),
    "overlap": ("By overlapping span", "The concept is found on some of the labelled words."),
    "negated": ("Negated, by document", "The concept is found in the right note, and as negated."),
}


@requires(Role.RESEARCHER)
def corpus(request: HttpRequest, member: Membership, corpus_id: int) -> HttpResponse:
    """Its latest results, or else the run that is under way, or else a start."""
    shown = get_object_or_404(member.project.corpora.exclude(published=None), pk=corpus_id)
    if shown.deleted:  # studies and import reports still link here
        messages.info(request, f"The notes “{shown}” have been deleted.")
        return redirect("corpora:index", member.project_id)
    latest = services.run_to_show(member, shown) or services.visible_runs(member).filter(corpus=shown).first()
    return redirect(latest) if latest else redirect("corpora:find", member.project_id, shown.pk)


@requires(Role.RESEARCHER)
def find(request: HttpRequest, member: Membership, corpus_id: int) -> HttpResponse:
    notes = chosen_corpus(member, corpus_id)
    context: dict[str, Any] = {"corpus": notes, "run": services.run_to_show(member, notes)}
    if release := chosen_release(request, member):
        form = FindForm(posted(request), member.project, release)
        if form.is_valid():
            with errors_into(form):
                inputs = {name: form.cleaned_data[name] for name in ("cooccurrence", "learned_from")}
                return _started(request, services.find_concepts(member, notes, release, form.options(), **inputs))
        roots = release.find(finders.default_options(release).roots).values()
        context |= {"form": form, "release": release, "releases": Release.objects.published(), "roots": roots}
    return render(request, "corpora/find.html", context)


def _started(request: HttpRequest, run: MentionRun, route: str = "corpora:run") -> HttpResponse:
    if run.finished:
        messages.info(request, "These notes have already been read with the same settings. Here are the results.")
    return redirect(route, run.corpus.project_id, run.pk)


@requires(Role.RESEARCHER)
def runs(request: HttpRequest, member: Membership, corpus_id: int) -> HttpResponse:
    notes = chosen_corpus(member, corpus_id)
    found = listing(
        request,
        services.visible_runs(member).filter(corpus=notes).prefetch_related("jobs"),
        search=["release__title", "release__version"],
        sorts={"started": "pk", "terminology": "release__title", "mentions": "mention_count"},
        default="-started",
    )
    codes = {code for run in found.page for code in run.mention_options.roots}
    roots = Concept.objects.filter(release__in={run.release_id for run in found.page}, code__in=codes)
    labels = {(release, code): label for release, code, label in roots.values_list("release", "code", "label")}
    rows = [
        (run, [labels.get((run.release_id, code), code) for code in run.mention_options.roots]) for run in found.page
    ]
    context = {"corpus": notes, "run": chosen_run(request, member, notes), "listing": found, "rows": rows}
    return render(request, "corpora/runs.html", context)


def _about(member: Membership, run_id: int) -> tuple[MentionRun, dict[str, Any]]:
    run = get_object_or_404(services.visible_runs(member), pk=run_id)
    roots = run.release.find(run.mention_options.roots).values()
    return run, {"corpus": run.corpus, "run": run, "roots": roots, "changes": corrections.changed_since(run)}


@requires(Role.RESEARCHER)
def run(request: HttpRequest, member: Membership, run_id: int) -> HttpResponse:
    shown, context = _about(member, run_id)
    if not shown.finished:
        return render(request, "corpora/unfinished.html", context)
    concepts = lists.concept_list(request, shown)
    examples = {row["code"]: row for row in reading.examples(member, shown, [row["code"] for row in concepts.page], 1)}
    rows = [row | {"example": examples[row["code"]]} for row in concepts.page]
    return render(request, "corpora/run.html", context | {"listing": concepts, "rows": rows} | charts.run_charts(shown))


@requires(Role.RESEARCHER)
def concept(request: HttpRequest, member: Membership, run_id: int) -> HttpResponse:
    shown, code = services.finished_run(member, run_id), request.GET.get("code", "")
    counts = figures.read(shown, "concepts").filter(pl.col("code") == code)
    if counts.is_empty():
        raise Http404("That concept was not found in these notes.")
    context = {"corpus": shown.corpus, "run": shown, "counts": counts.row(0, named=True)}
    context |= {"concept": shown.release.find([code])[code], "examples": reading.examples(member, shown, [code])}
    return render(request, "corpora/concept.html", context)


@requires(Role.RESEARCHER)
def accuracy(request: HttpRequest, member: Membership, run_id: int) -> HttpResponse:
    shown, context = _about(member, run_id)
    if not shown.finished:
        return render(request, "corpora/unfinished.html", context)
    if not shown.corpus.label_count:
        labelled = member.project.corpora.available().labelled()
        return render(request, "corpora/unlabelled.html", context | {"labelled": labelled})
    scores, errors = figures.accuracy(shown), lists.error_list(request, shown)
    levels = [
        {"title": title, "meaning": meaning, **scores[level]}
        for level, (title, meaning) in LEVELS.items()
        if scores[level]["expected"]
    ]
    quoted = reading.quote(member, shown.corpus, list(errors.page))
    context |= {"scores": scores, "levels": levels, "listing": errors, "errors": quoted}
    return render(request, "corpora/accuracy.html", context)


@requires(Role.RESEARCHER)
def corrections_used(request: HttpRequest, member: Membership, run_id: int) -> HttpResponse:
    shown, context = _about(member, run_id)
    used = corrections.used_by(shown)
    context |= {"listing": lists.correction_list(request, used), "deleted": shown.correction_count - len(used)}
    return render(request, "corpora/corrections_used.html", context)


@requires(Role.RESEARCHER)
@require_POST
def repeat(request: HttpRequest, member: Membership, run_id: int) -> HttpResponse:
    earlier = get_object_or_404(services.visible_runs(member), pk=run_id)
    form = RepeatForm(request.POST, member.project)
    if not form.is_valid():
        raise InputError("Choose one of this project’s collections of notes.")
    route = "corpora:accuracy" if form.cleaned_data["corpus"] else "corpora:run"
    return _started(request, services.repeat(member, earlier, **form.cleaned_data), route)


@requires(Role.RESEARCHER)
@require_POST
def remove(request: HttpRequest, member: Membership, run_id: int) -> HttpResponse:
    unwanted = get_object_or_404(services.visible_runs(member), pk=run_id)
    services.remove_run(member, unwanted)
    return redirect("corpora:runs", member.project_id, unwanted.corpus_id)
