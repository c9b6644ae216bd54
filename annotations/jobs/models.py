from __future__ import annotations

from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone
from django.utils.timesince import timesince

from annotations.projects.models import Project, User

WORKER_SILENCE = timedelta(seconds=20)


class Queue(models.TextChoices):
    """Each has workers of its own, so that a long import never holds up a short job."""

    LONG = "long"
    SHORT = "short"


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        WAITING = "waiting", "Running"  # for its children
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN_STATES = (State.QUEUED, State.RUNNING, State.WAITING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    title = models.CharField(max_length=300)
    url = models.CharField("page of its result", max_length=300, blank=True)
    task = models.CharField(max_length=200, help_text="The dotted path of the function.")
    arguments = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, choices=Queue)
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="children")
    step = models.CharField(max_length=200, blank=True, help_text="The parent's fan-out that this is part of.")

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(null=True, help_text="The share of the stage that is done.")
    error = models.TextField(blank=True)
    error_code = models.CharField(max_length=30, blank=True)
    cancel_requested = models.BooleanField(default=False)

    claim = models.UUIDField(null=True, help_text="Known only to the attempt that may publish.")
    worker = models.CharField(max_length=200, blank=True)
    lease_until = models.DateTimeField(null=True)
    tries = models.PositiveSmallIntegerField(default=0)

    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-pk"]
        indexes = [models.Index(fields=["state", "queue"])]
        constraints = [
            models.CheckConstraint(
                condition=~Q(state="running") | Q(claim__isnull=False, lease_until__isnull=False),
                name="running_job_has_a_lease",
            )
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("jobs:detail", args=[self.project_id, self.pk])

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN_STATES

    @property
    def is_done(self) -> bool:
        return self.state == self.State.DONE

    @property
    def duration(self) -> str:
        """From being queued to its end, in words."""
        end = self.finished or timezone.now()
        seconds = (end - self.created).total_seconds()
        return f"{max(seconds, 1):.0f} s" if seconds < 120 else timesince(self.created, end)

    @property
    def lacks_worker(self) -> bool:
        return self.is_open and not Worker.objects.alive().filter(queue=self.queue).exists()


class WorkerQuerySet(models.QuerySet["Worker"]):
    def alive(self) -> WorkerQuerySet:
        return self.filter(seen__gt=timezone.now() - WORKER_SILENCE)


class Worker(models.Model):
    """A worker's heartbeat on one of its queues."""

    name = models.CharField(max_length=200)
    queue = models.CharField(max_length=10, choices=Queue)
    seen = models.DateTimeField()

    objects = WorkerQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["name", "queue"], name="one_heartbeat_per_queue")]

    def __str__(self) -> str:
        return self.name
