"""Deleting a corpus's text, and everything made from it, while its studies and their ratings stay."""

import shutil
from contextlib import suppress

from django.db import transaction
from django.db.models import ProtectedError
from django.utils import timezone

from annotations.corpora import corrections, finders
from annotations.corpora.models import Corpus, CorpusDeletedError, MentionRun
from annotations.imports import services as imports
from annotations.jobs.models import Job
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership

ERASE_TRIES = 20


def delete_corpus(member: Membership, corpus: Corpus) -> None:
    """A job that is reading the notes fails, saying that they were deleted."""
    with transaction.atomic():
        corrections.lock(member.project)
        if not member.project.corpora.available().filter(pk=corpus.pk).update(deleted=timezone.now()):
            raise CorpusDeletedError(corpus)
        corpus.corrections.all().delete()
        imports.forget(corpus)
        audit.record(member, "deleted notes", corpus, notes=corpus.note_count)
    erase(corpus)
    if corpus.upload:
        for copy in member.project.imports.filter(checksum=corpus.upload.checksum, job=None):
            with suppress(ConflictError):
                imports.discard(member, copy)
    sweep()


def erase(corpus: Corpus) -> None:
    """Put an empty file in the folder's place, so that a job that is still running can never write there again."""
    for _ in range(ERASE_TRIES):
        shutil.rmtree(corpus.folder, ignore_errors=True)
        with suppress(FileExistsError):
            corpus.folder.parent.mkdir(exist_ok=True)
            corpus.folder.touch(exist_ok=False)
        if corpus.folder.is_file():
            return
    raise ConflictError(
        f"Some files of “{corpus}” could not be removed. Ask the administrator to check the data folder."
    )


def sweep() -> None:
    """Finish any deletion that was cut short, and drop the runs that no study or job needs, to free their releases."""
    finders.forget()
    for corpus in Corpus.objects.exclude(deleted=None):
        if not corpus.folder.is_file():
            erase(corpus)
    for run in MentionRun.objects.exclude(corpus__deleted=None).exclude(jobs__state__in=Job.OPEN_STATES):
        with suppress(ProtectedError):
            run.delete()
