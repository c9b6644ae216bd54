from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotations.corpora import corrections, deletion, lists, searches, services
from annotations.corpora.models import MAX_PHRASE_LENGTH
from annotations.corpora.views.choices import chosen_corpus, chosen_release, chosen_run
from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.listing import listing
from annotations.terminologies.models import Release


@requires(Role.RESEARCHER, Role.OWNER)
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    corpora = listing(
        request,
        member.project.corpora.available().annotate(run_count=Count("runs", filter=Q(runs__finished__isnull=False))),
        search=["name"],
        sorts={"loaded": "published", "name": "name", "notes": "note_count", "patients": "patient_count"},
        default="-loaded",
    )
    files = member.project.cooccurrences.select_related("release")
    return render(request, "corpora/index.html", {"listing": corpora, "cooccurrences": files})


@requires(Role.RESEARCHER)
def notes(request: HttpRequest, member: Membership, corpus_id: int) -> HttpResponse:
    corpus = chosen_corpus(member, corpus_id)
    run = chosen_run(request, member, corpus)
    if request.method == "POST":
        typed = searches.Search(*(request.POST.get(name, "")[:MAX_PHRASE_LENGTH].strip() for name in ("q", "text")))
        query = request.GET.copy()
        query["search"], query["page"] = searches.remember(corpus, typed), "1"
        return redirect(f"{request.path}?{query.urlencode()}")
    search = searches.recall(corpus, request.GET.get("search", ""))
    found = lists.note_list(request, member, corpus, search)
    return render(request, "corpora/notes.html", {"corpus": corpus, "run": run, "search": search, "listing": found})


@requires(Role.OWNER)
def delete(request: HttpRequest, member: Membership, corpus_id: int) -> HttpResponse:
    corpus = chosen_corpus(member, corpus_id)
    if request.method == "POST":
        deletion.delete_corpus(member, corpus)
        messages.success(request, f"Deleted the notes “{corpus}”.")
        return redirect("corpora:index", member.project_id)
    taken = corrections.current(member.project).filter(corpus=corpus).count()
    return render(request, "corpora/delete.html", {"corpus": corpus, "corrections": taken})


@requires(Role.RESEARCHER)
@require_POST
def remove_cooccurrence(request: HttpRequest, member: Membership, cooccurrence_id: int) -> HttpResponse:
    services.remove_cooccurrence(member, get_object_or_404(member.project.cooccurrences, pk=cooccurrence_id))
    return redirect("corpora:index", member.project_id)


@requires(Role.RESEARCHER)
def correction_list(request: HttpRequest, member: Membership) -> HttpResponse:
    context = {
        "listing": lists.correction_list(request, corrections.current(member.project)),
        "release": chosen_release(request, member),
        "releases": Release.objects.published(),
    }
    return render(request, "corpora/corrections.html", context)


@requires(Role.RESEARCHER)
@require_POST
def remove_correction(request: HttpRequest, member: Membership, correction_id: int) -> HttpResponse:
    corrections.remove(member, get_object_or_404(corrections.current(member.project), pk=correction_id))
    return redirect("corpora:corrections", member.project_id)
