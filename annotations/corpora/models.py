from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import polars as pl
from django.conf import settings
from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from annotations.imports.models import Import
from annotations.jobs.models import Job
from annotations.projects.errors import ConflictError
from annotations.projects.models import Project, User
from annotations.terminologies.models import MAX_CODE_LENGTH, Release
from scoring.cache import fingerprint, publishing
from scoring.mentions import MentionOptions

MAX_PHRASE_LENGTH = 120
PARTS_PER_CHUNK = 4


class CorpusDeletedError(ConflictError):
    def __init__(self, corpus: Corpus) -> None:
        super().__init__(f"The notes “{corpus}” have been deleted.")


class CorpusQuerySet(models.QuerySet["Corpus"]):
    def available(self) -> CorpusQuerySet:
        return self.filter(published__isnull=False, deleted=None)

    def labelled(self) -> CorpusQuerySet:
        return self.filter(label_count__gt=0)


class Corpus(models.Model):
    """Notes, which never change. Their text, and all that is made from it, is in `folder` and nowhere else.

    It is hidden while it loads. Once it is deleted, this row stays for the studies that were made from it.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    name = models.CharField(max_length=200)
    upload = models.ForeignKey(Import, models.SET_NULL, null=True, related_name="+")

    part_count = models.PositiveIntegerField(default=0)
    note_count = models.PositiveIntegerField("notes", default=0)
    distinct_count = models.PositiveIntegerField("distinct texts", default=0)
    patient_count = models.PositiveIntegerField("patients", default=0)
    type_count = models.PositiveIntegerField("note types", default=0)
    character_count = models.PositiveBigIntegerField("characters", default=0)
    label_count = models.PositiveIntegerField("labelled mentions", default=0)
    first_date = models.DateField(null=True)
    last_date = models.DateField(null=True)

    published = models.DateTimeField(null=True)
    deleted = models.DateTimeField(null=True)

    objects = CorpusQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]
        verbose_name = "collection of notes"
        verbose_name_plural = "collections of notes"

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpora:corpus", args=[self.project_id, self.pk])

    @property
    def folder(self) -> Path:
        return Path(settings.DATA_DIR) / "corpora" / str(self.pk)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Wrap any work on its files. If they are deleted meanwhile, whatever then goes wrong is reported as that."""
        try:
            yield
        except Exception:
            if self.folder.is_file():  # see `deletion.erase`
                raise CorpusDeletedError(self) from None
            raise

    def notes(self, parts: Sequence[int] | None = None) -> pl.LazyFrame:
        """The notes of some parts, or of all, as `NOTE_SCHEMA`."""
        numbers = range(self.part_count) if parts is None else parts
        return pl.scan_parquet([self.folder / "notes" / f"{part}.parquet" for part in numbers], glob=False)

    def labels(self) -> pl.DataFrame:
        return pl.read_parquet(self.folder / "notes" / "labels.parquet", glob=False)

    def derived(self, kind: str, key: object, build: Callable[[Path], object]) -> Path:
        """Like `scoring.cache.derived`, for what is made from note text, and so must be deleted with it."""
        folder = self.folder / "derived" / kind / fingerprint(key)
        with self.in_use():
            if not folder.is_dir():
                with publishing(folder) as attempt:
                    build(attempt)
        return folder


class Cooccurrence(models.Model):
    """Counts of the concepts that occur together, brought in a file, to use in place of the notes' own."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="cooccurrences")
    release = models.ForeignKey(Release, models.PROTECT, related_name="+")
    name = models.CharField(max_length=200)
    upload = models.OneToOneField(Import, models.PROTECT, related_name="+")
    pair_count = models.PositiveBigIntegerField("pairs")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpora:index", args=[self.project_id]) + "#cooccurrence"

    @property
    def file(self) -> Path:
        return Path(settings.DATA_DIR) / "cooccurrence" / str(self.upload_id) / "cooccurrence.parquet"


class Correction(models.Model):
    """A phrase that means a concept (an alias) or, without a code, one that is never a mention (a stop phrase).

    A removed one stays for the runs that used it. A phrase that was taken from a corpus is note text, so it is kept in
    that corpus's folder and deleted with it. With a `note`, the correction is of one mention alone.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="corrections")
    typed = models.CharField(max_length=MAX_PHRASE_LENGTH, blank=True, help_text="The phrase, unless it has a corpus.")
    key = models.CharField(max_length=32, help_text="The same for phrases that differ only in case and spacing.")
    terminology = models.TextField(blank=True, help_text="The same for all releases in which the code means this.")
    code = models.CharField(max_length=MAX_CODE_LENGTH, blank=True)
    label = models.TextField(blank=True)
    negated = models.BooleanField(default=False, help_text="The phrase denies the concept.")
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="corrections")
    note = models.PositiveIntegerField(null=True, help_text="Its number in the corpus.")
    start = models.PositiveIntegerField(null=True)
    end = models.PositiveIntegerField(null=True)
    uncertain = models.BooleanField(default=False, db_default=False)
    family = models.BooleanField(default=False, db_default=False)
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    removed = models.DateTimeField(null=True)

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "key", "terminology"], condition=Q(removed=None), name="one_meaning_per_phrase"
            )
        ]

    def __str__(self) -> str:
        return f"Correction {self.pk}"  # the phrase stays out of logs and the audit trail

    @property
    def file(self) -> Path | None:
        return self.corpus.folder / "corrections" / f"{self.pk}.txt" if self.corpus else None

    @cached_property
    def phrase(self) -> str:
        if self.corpus is None or self.file is None:
            return self.typed
        with self.corpus.in_use():
            return self.file.read_text(encoding="utf-8")


class MentionRun(models.Model):
    """The mentions of one release's concepts in one corpus. All the jobs that need the same ones share a run."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="runs")
    release = models.ForeignKey(Release, models.PROTECT, related_name="+")
    options = models.JSONField()
    cooccurrence = models.ForeignKey(Cooccurrence, models.PROTECT, null=True, related_name="runs")
    learned_from = models.ForeignKey(Corpus, models.PROTECT, null=True, related_name="+")
    corrections = models.ManyToManyField(Correction, related_name="runs")
    correction_count = models.PositiveIntegerField(help_text="Including any that were since deleted with their notes.")
    key = models.CharField(max_length=32, help_text="The same for the same inputs.")

    jobs = models.ManyToManyField(Job, related_name="mention_runs")
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    mention_count = models.PositiveBigIntegerField("mentions", null=True)
    concept_count = models.PositiveIntegerField("concepts", null=True)

    class Meta:
        ordering = ["-pk"]
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="one_run_per_inputs")]

    def __str__(self) -> str:
        return f"{self.release} in {self.corpus}"

    def get_absolute_url(self) -> str:
        return reverse("corpora:run", args=[self.corpus.project_id, self.pk])

    @property
    def mention_options(self) -> MentionOptions:
        return MentionOptions(**self.options)

    @cached_property
    def job(self) -> Job | None:
        """A job that is working on it, or else the last that did."""
        return max(self.jobs.all(), key=lambda job: (job.is_open, job.pk), default=None)

    @property
    def state(self) -> str:
        if self.finished:
            return Job.State.DONE
        return self.job.state if self.job else Job.State.CANCELLED

    @property
    def folder(self) -> Path:
        return self.corpus.folder / "runs" / self.key

    def mentions(self, parts: Sequence[int]) -> pl.DataFrame:
        """The mentions in those parts of the corpus, as `MENTION_SCHEMA`."""
        return pl.read_parquet([self.folder / "found" / str(part) / "mentions.parquet" for part in parts], glob=False)

    def chunks(self, without: Sequence[str] = ()) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        """A few megabytes of notes at a time, in order and `without` some columns, with their mentions."""
        every = range(self.corpus.part_count)
        for first in every[::PARTS_PER_CHUNK]:
            parts = every[first : first + PARTS_PER_CHUNK]
            with self.corpus.in_use():
                chunk = self.corpus.notes(parts).drop(without).collect(), self.mentions(parts)
            yield chunk
