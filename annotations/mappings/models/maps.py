"""A map, and what goes into it and comes out of it as a whole."""

from __future__ import annotations

from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.jobs.models import Job
from annotations.projects.history import AppendOnly
from annotations.projects.models import Project, User
from annotations.terminologies.models import Release
from scoring.mapping.options import MapOptions


class Review(models.TextChoices):
    NONE = "none", "One curator decides"
    SECOND = "second", "A second curator reviews each decision"
    BLIND = "blind", "Two curators decide blind, then reconcile"


class WordVectors(models.Model):
    """A word2vec file, for the paper's method."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="word_vectors")
    title = models.CharField(max_length=200)
    folder_name = models.CharField(max_length=40)

    class Meta:
        ordering = ["title", "pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return f"{reverse('mappings:start', args=[self.project_id])}?word_vectors={self.pk}"

    @property
    def folder(self) -> Path:
        return Path(settings.DATA_DIR) / "word-vectors" / self.folder_name


class Map(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="maps")
    title = models.CharField(max_length=200)
    description = models.TextField(blank=True, max_length=2000)
    license = models.URLField("licence", blank=True, help_text="The address of the licence that exports name.")
    source = models.ForeignKey(Release, models.PROTECT, related_name="+")
    target = models.ForeignKey(Release, models.PROTECT, related_name="+")
    include = models.JSONField(default=list, help_text="The groups of items that it covers besides the usual ones.")
    roots = models.JSONField(default=list, help_text="The branches of the source that it is limited to.")
    review = models.CharField(max_length=10, choices=Review, default=Review.NONE)

    options = models.JSONField(default=dict, help_text="How suggestions are made.")
    word_vectors = models.ForeignKey(WordVectors, models.PROTECT, null=True, related_name="+")
    learn_from = models.ManyToManyField("self", symmetrical=False, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    revision = models.PositiveIntegerField(default=0, help_text="Rises with each change that everyone can see.")
    ranked = models.PositiveIntegerField(default=0, help_text="Rises each time that the suggestions change.")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return self.url("detail")

    def url(self, page: str, *arguments: int) -> str:
        return reverse(f"mappings:{page}", args=[self.project_id, self.pk, *arguments])

    def lock(self) -> Map:
        """The map as it is now. Every change takes this lock first, so changes to one map never interleave."""
        return Map.objects.select_for_update(of=["self"], no_key=True).select_related("target").get(pk=self.pk)

    @property
    def is_ready(self) -> bool:
        return self.ranked > 0

    @property
    def is_blind(self) -> bool:
        return self.review == Review.BLIND

    @property
    def to_icf(self) -> bool:
        return self.target.prefix == "ICF"

    @property
    def ranking_options(self) -> MapOptions:
        vectors = next(self.word_vectors.folder.iterdir()) if self.word_vectors else ""
        return MapOptions(**{**self.options, "word2vec": str(vectors)})


class Version(AppendOnly):
    """A published map, which holds its own copy of every approved link."""

    map = models.ForeignKey(Map, models.PROTECT, related_name="versions")
    number = models.PositiveIntegerField()
    source = models.ForeignKey(Release, models.PROTECT, related_name="+")
    target = models.ForeignKey(Release, models.PROTECT, related_name="+")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    time = models.DateTimeField(default=timezone.now)
    note = models.CharField(max_length=500, blank=True)
    link_count = models.PositiveIntegerField()
    digest = models.CharField(max_length=64)
    about = models.JSONField(help_text="The map's title, description and licence at the time.")
    links = models.JSONField()

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["map", "number"], name="one_version_per_number")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class MapImport(models.Model):
    """A map file that has been read. It changes nothing until a curator has seen the difference and applies it."""

    map = models.ForeignKey(Map, models.CASCADE, related_name="imports")
    title = models.CharField(max_length=255)
    source = models.ForeignKey(Release, models.CASCADE, related_name="+")
    target = models.ForeignKey(Release, models.CASCADE, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    links = models.JSONField()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return self.map.url("difference", self.pk)


class Upgrade(models.Model):
    """A move of one side of a map to another release: first a preview, then the record of what changed."""

    map = models.ForeignKey(Map, models.CASCADE, related_name="upgrades")
    side = models.CharField(max_length=10, choices=[("source", "Source"), ("target", "Target")])
    old = models.ForeignKey(Release, models.PROTECT, related_name="+")
    new = models.ForeignKey(Release, models.PROTECT, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(default=timezone.now)
    applied = models.DateTimeField(null=True)
    revision = models.PositiveIntegerField(null=True, help_text="Of the map, when the preview was made.")
    counts = models.JSONField(default=dict)
    changes = models.JSONField(default=list)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.old} to {self.new}"

    def get_absolute_url(self) -> str:
        return self.map.url("upgrade", self.pk)
