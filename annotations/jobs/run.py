"""One attempt at a job, as its task sees it."""

import logging
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotations.jobs import services
from annotations.jobs.models import Job
from annotations.jobs.registry import Task, find_task
from annotations.projects.errors import explain
from scoring.errors import ModelUnavailableError

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=45)
REPORT_EVERY = 0.4  # seconds


class Stopped(BaseException):
    """Unwinds a task that must not go on: it was cancelled, lost its lease, or now waits for its children."""


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._stage, self._reported = "", 0.0

    @classmethod
    def claim(cls, job_id: int, worker: str) -> "Run | None":
        """Take a queued job. Of all the workers woken for it, one succeeds."""
        claim = uuid.uuid4()
        Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(
            state=Job.State.RUNNING,
            claim=claim,
            worker=worker,
            lease_until=timezone.now() + LEASE,
            tries=F("tries") + 1,
            stage="Starting",
            progress=None,
        )
        job = Job.objects.filter(pk=job_id, claim=claim).first()
        return cls(job) if job else None

    @property
    def _mine(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim)

    def renew_lease(self) -> None:
        self._mine.update(lease_until=timezone.now() + LEASE)

    def progress(self, stage: str, done: float | None = None) -> None:
        """A `scoring.progress.Progress`, and the point at which a cancelled job stops."""
        if stage == self._stage and time.monotonic() - self._reported < REPORT_EVERY:
            return
        self._stage, self._reported = stage, time.monotonic()
        if not self._mine.filter(cancel_requested=False).update(stage=stage[:200], progress=done):
            raise Stopped

    def _locked(self) -> Job:
        job = services.locked(self._mine.filter(cancel_requested=False))
        if job is None:
            raise Stopped
        return job

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The last, short step. What it writes commits with the job's end, so a result appears exactly once."""
        with transaction.atomic():
            job = self._locked()
            yield
            services.end(job, Job.State.DONE)

    def fan_out(self, stage: str, task: Task, parts: Sequence[Mapping[str, Any]]) -> None:
        """Run `task` as a child job for each of `parts`, on any free workers, and return once all are done.

        The worker does not wait: this job is set aside, and starts again from the top when its children have finished.
        """
        if not parts or self.job.children.filter(step=stage).exists():
            return
        with transaction.atomic():
            job = self._locked()
            job.state, job.claim, job.stage, job.progress = Job.State.WAITING, None, stage, 0
            job.save()
            shared = {
                "project_id": job.project_id,
                "title": stage,
                "step": stage,
                "task": task.name,
                "queue": task.queue,
            }
            for child in Job.objects.bulk_create(Job(parent=job, arguments=part, **shared) for part in parts):
                services.wake(child)
        raise Stopped

    def execute(self) -> None:
        try:
            find_task(self.job.task).function(self, **self.job.arguments)
        except Stopped:
            self._end(Job.State.CANCELLED)
        except Exception as error:
            self._end(Job.State.FAILED, *self._describe(error))
        else:
            self._end(Job.State.DONE)

    @transaction.atomic
    def _end(self, state: Job.State, error: str = "", error_code: str = "") -> None:
        """Does nothing if the job has finished, is waiting or belongs to a later attempt."""
        if job := services.locked(self._mine):
            services.end(job, state, error, error_code)

    def _describe(self, error: Exception) -> tuple[str, str]:
        if isinstance(error, ModelUnavailableError):
            return str(error), "no_model"
        if refusal := explain(error):
            return refusal.message, refusal.code
        logger.error("Job %s (%s) failed.", self.job.pk, self.job.task, exc_info=error)
        return f"simweb hit a fault of its own ({type(error).__name__}). The server's log shows where.", "fault"
