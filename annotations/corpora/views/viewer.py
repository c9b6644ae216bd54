from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.debug import sensitive_post_parameters

from annotations.corpora import corrections, reading
from annotations.corpora.forms import PasteForm
from annotations.corpora.views.choices import chosen_corpus, chosen_release, chosen_run
from annotations.projects.access import requires
from annotations.projects.models import Membership, Role
from annotations.projects.pages.forms import errors_into, posted


@requires(Role.RESEARCHER)
def note(request: HttpRequest, member: Membership, corpus_id: int, number: int) -> HttpResponse:
    corpus = chosen_corpus(member, corpus_id)
    run, corrected = chosen_run(request, member, corpus), request.GET.get("corrected") != "false"
    opened, explained = reading.open_note(member, corpus, number, run, corrected)
    context = {"corpus": corpus, "run": run, "note": opened, "explained": explained, "corrected": corrected}
    return render(request, "corpora/note.html", context | {"changes": run and corrections.changed_since(run)})


@requires(Role.RESEARCHER)
@sensitive_post_parameters()
def paste(request: HttpRequest, member: Membership) -> HttpResponse:
    release, explained = chosen_release(request, member), None
    form = PasteForm(posted(request), initial={"release": release})
    if release and form.is_valid():
        with errors_into(form):
            explained = reading.explain_pasted(member, form.cleaned_data["text"], release, form.options())
    return render(request, "corpora/paste.html", {"form": form, "release": release, "explained": explained})
