"""What answers mean, and the assessments that a map is applied to. No row holds anything of a resident."""

from pathlib import Path

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.jobs.models import Job
from annotations.mappings.models.maps import Map, Version
from annotations.projects.history import AppendOnly
from annotations.projects.models import User
from annotations.terminologies.models import MAX_CODE_LENGTH


class Classification(AppendOnly):
    """What the answers of a shared scale mean, or those of one item. The latest for each stands."""

    map = models.ForeignKey(Map, models.PROTECT, related_name="classifications")
    scale = models.CharField(max_length=32, blank=True)
    item = models.CharField(max_length=MAX_CODE_LENGTH, blank=True)
    rules = models.JSONField()
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    time = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Answers of {self.item or 'a shared scale'}"


def assessments_folder(name: object) -> Path:
    return Path(settings.DATA_DIR) / "assessments" / str(name)


class AssessmentSet(models.Model):
    """Filled-in assessments. Their answers, and the profiles made from them, are all in `folder`."""

    map = models.ForeignKey(Map, models.PROTECT, related_name="assessment_sets")
    title = models.CharField(max_length=200)
    folder_name = models.CharField(max_length=40)
    resident_count = models.PositiveIntegerField()
    assessment_count = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("mappings:profiles", args=[self.map.project_id, self.pk])

    @property
    def folder(self) -> Path:
        return assessments_folder(self.folder_name)


class ProfileRun(models.Model):
    """A published version applied to a set of assessments, with the answers classified as they were then."""

    assessments = models.ForeignKey(AssessmentSet, models.CASCADE, related_name="runs")
    version = models.ForeignKey(Version, models.PROTECT, related_name="+")
    classified_to = models.BigIntegerField(help_text="The last classification that it uses, or 0.")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Profiles of {self.assessments}"

    @property
    def folder(self) -> Path:
        return self.assessments.folder / "profiles" / str(self.pk)
