from django.db import models
from django.utils import timezone

from annotations.projects.history import AppendOnly
from annotations.projects.models import User
from annotations.studies.models.study import Study


class Analysis(AppendOnly):
    """Every figure of a study under its own policy, as they stood when it was closed."""

    study = models.ForeignKey(Study, models.PROTECT, related_name="analyses")
    number = models.PositiveIntegerField()
    frozen = models.DateTimeField(default=timezone.now)
    frozen_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    results = models.JSONField()

    class Meta:
        ordering = ["-number"]
        verbose_name_plural = "analyses"
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_analysis_per_number")]

    def __str__(self) -> str:
        return f"Analysis {self.number}"


class Fit(models.Model):
    """The latest model learned from a study's ratings under one policy. It can always be fitted again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="fits")
    policy = models.CharField(max_length=60, help_text="What maybe counts as, the rule, the answers needed, the pool.")
    revision = models.PositiveBigIntegerField(help_text="The study's revision that it learned from.")
    model = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "policy"], name="one_fit_per_policy")]

    def __str__(self) -> str:
        return f"Fit at revision {self.revision}"
