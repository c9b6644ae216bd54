"""Starting and removing runs, as the pages, the API and the demo do."""

import shutil
from dataclasses import replace

from django.db import transaction
from django.db.models import ProtectedError, QuerySet
from django.shortcuts import get_object_or_404

from annotations.corpora import corrections, finding, tasks
from annotations.corpora.models import Cooccurrence, Corpus, MentionRun
from annotations.imports import services as imports
from annotations.jobs.models import Job
from annotations.jobs.services import enqueue
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from annotations.terminologies.models import Release
from scoring.mentions import MentionOptions


def visible_runs(member: Membership) -> QuerySet[MentionRun]:
    runs = MentionRun.objects.filter(corpus__project=member.project, corpus__deleted=None)
    return runs.select_related("corpus", "release", "cooccurrence", "learned_from")


def finished_run(member: Membership, run_id: int) -> MentionRun:
    run = get_object_or_404(visible_runs(member), pk=run_id)
    if not run.finished:
        raise ConflictError("This run has not finished, so it has no results yet.")
    return run


def run_to_show(member: Membership, corpus: Corpus, run_id: int | None = None) -> MentionRun | None:
    """The finished run that was asked for, or else the corpus's latest."""
    runs = visible_runs(member).filter(corpus=corpus).exclude(finished=None)
    return runs.first() if run_id is None else get_object_or_404(runs, pk=run_id)


@transaction.atomic
def find_concepts(
    member: Membership,
    corpus: Corpus,
    release: Release,
    options: MentionOptions | None = None,
    cooccurrence: Cooccurrence | None = None,
    learned_from: Corpus | None = None,
) -> MentionRun:
    """Queue a run, unless the same one has finished or is under way."""
    run = finding.plan(corpus, release, options, cooccurrence, learned_from)
    if not run.finished and not run.jobs.filter(state__in=Job.OPEN_STATES).exists():
        title = f"Find concepts in {corpus}"
        run.jobs.add(enqueue(tasks.find_concepts, member, title, run.get_absolute_url(), run_id=run.pk))
        audit.record(member, "started finding concepts", corpus, terminology=str(run.release))
    return run


def repeat(member: Membership, run: MentionRun, corpus: Corpus | None = None, lexical_only: bool = False) -> MentionRun:
    """Use a run's settings again, with the present corrections, on its own notes or on others."""
    options = replace(run.mention_options, embeddings=False) if lexical_only else run.mention_options
    return find_concepts(member, corpus or run.corpus, run.release, options, run.cooccurrence, run.learned_from)


@transaction.atomic
def remove_run(member: Membership, run: MentionRun) -> None:
    corrections.lock(member.project)
    if run.jobs.filter(state__in=Job.OPEN_STATES).exists():
        raise ConflictError("A job is still using this run. Cancel it, or wait for it to end.")
    try:
        run.delete()
    except ProtectedError:
        raise ConflictError("A study was made from this run, so it stays.") from None
    audit.record(member, "removed run", run)
    shutil.rmtree(run.folder, ignore_errors=True)  # under the lock, since the same run may be planned again at once


def remove_cooccurrence(member: Membership, cooccurrence: Cooccurrence) -> None:
    with transaction.atomic():
        corrections.lock(member.project)
        imports.forget(cooccurrence)
        try:
            cooccurrence.delete()
        except ProtectedError:
            raise ConflictError(f"A run uses “{cooccurrence}”. Remove that run first.") from None
        audit.record(member, "deleted co-occurrence file", cooccurrence)
    shutil.rmtree(cooccurrence.file.parent, ignore_errors=True)
