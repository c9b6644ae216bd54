"""What a page works on, from its address."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotations.corpora import finders, services
from annotations.corpora.forms import ReleaseForm
from annotations.corpora.models import Corpus, MentionRun
from annotations.projects.models import Membership
from annotations.terminologies.models import Concept, Release


def chosen_corpus(member: Membership, corpus_id: int) -> Corpus:
    return get_object_or_404(member.project.corpora.available(), pk=corpus_id)


def chosen_run(request: HttpRequest, member: Membership, corpus: Corpus) -> MentionRun | None:
    asked = request.GET.get("run", "")[:18]
    return services.run_to_show(member, corpus, int(asked) if asked.isdecimal() else None)


def chosen_release(request: HttpRequest, member: Membership) -> Release | None:
    """The one asked for, or the project's last, or a clinical one, or any."""
    form = ReleaseForm(request.POST or request.GET)
    if form.is_valid():
        asked: Release = form.cleaned_data["release"]
        return asked
    if run := services.visible_runs(member).first():
        return run.release
    releases = Release.objects.published()
    clinical = Concept.objects.filter(release__in=releases, code__in=finders.CLINICAL_ROOTS).values("release")
    return releases.filter(pk__in=clinical).first() or releases.first()
