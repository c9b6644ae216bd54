"""Queueing, ending and cancelling jobs: every change of state but the claim."""

import logging
from collections.abc import Collection
from datetime import timedelta
from functools import partial
from typing import Any

from celery import current_app
from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError as BrokerError

from annotations.jobs.models import Job, Worker
from annotations.jobs.registry import Task, find_task
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Project, Role

logger = logging.getLogger(__name__)

ROLES = (Role.RESEARCHER, Role.CURATOR, Role.OWNER)
WAKE = "simweb.wake"
MAX_TRIES = 3
NO_BROKER = "Waiting for the message broker, which cannot be reached"


def wake(job: Job) -> None:
    """Send a message once the row is committed. If it is lost, an idle worker sends another."""
    transaction.on_commit(partial(_send, job))


def _send(job: Job) -> None:
    try:
        current_app.send_task(WAKE, [job.pk], queue=job.queue, ignore_result=True)
    except Exception:  # each transport has errors of its own, and the row is safe whatever they are
        logger.warning("The message broker cannot be reached; job %s waits for it.", job.pk)
        Job.objects.filter(pk=job.pk, state=Job.State.QUEUED).update(stage=NO_BROKER)


def broker_answers() -> bool:
    try:
        with current_app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except BrokerError:
        return False
    return True


def enqueue(task: Task, by: Membership | Project, title: str, url: str = "", **arguments: Any) -> Job:
    """Queue `task` with `arguments`, which are ids. A job that a project starts, not a member, is housekeeping.

    Housekeeping is not queued again while the same job is still waiting, so a burst of ratings causes one refit.
    """
    fields = {"task": task.name, "arguments": arguments, "state": Job.State.QUEUED}
    if isinstance(by, Project):
        if waiting := by.jobs.filter(**fields).first():
            return waiting
        project, user = by, None
    else:
        project, user = by.project, by.user
    job = Job.objects.create(project=project, user=user, title=title[:300], url=url, queue=task.queue, **fields)
    wake(job)
    return job


def locked(jobs: QuerySet[Job]) -> Job | None:
    """The first of `jobs`, held until the transaction ends. Its parent is locked first, to rule out deadlock."""
    list(Job.objects.filter(pk__in=jobs.values("parent")).select_for_update())
    return jobs.select_for_update().first()


def end(job: Job, state: Job.State, error: str = "", error_code: str = "") -> None:
    """Give a locked job its last state, and pass the news to its family."""
    job.state, job.error, job.error_code, job.finished, job.claim = state, error, error_code, timezone.now(), None
    job.progress = None
    job.save()
    if job.parent_id:
        _settle(Job.objects.get(pk=job.parent_id))
    elif state == Job.State.DONE:
        job.children.all().delete()
    elif cleanup := find_task(job.task).cleanup:
        enqueue(cleanup, job.project, f"Tidy up after “{job.title}”", **job.arguments)


def _stop_children(job: Job) -> None:
    job.children.filter(state=Job.State.QUEUED).update(state=Job.State.CANCELLED, finished=timezone.now())
    job.children.filter(state=Job.State.RUNNING).update(cancel_requested=True)


def _settle(parent: Job) -> None:
    """Move a waiting parent on. It ends only once no child is still writing."""
    failure = parent.children.filter(state=Job.State.FAILED).first()
    if failure or parent.cancel_requested:
        _stop_children(parent)
    siblings = parent.children.filter(step=parent.stage)
    if left := siblings.filter(state__in=Job.OPEN_STATES).count():
        parent.progress = 1 - left / siblings.count()
        parent.save(update_fields=["progress"])
    elif failure:
        end(parent, Job.State.FAILED, failure.error, failure.error_code)
    elif parent.cancel_requested:
        end(parent, Job.State.CANCELLED)
    else:
        parent.tries = 0
        _requeue(parent)


def _requeue(job: Job) -> None:
    job.state, job.claim = Job.State.QUEUED, None
    job.save()
    wake(job)


def release(abandoned: QuerySet[Job]) -> None:
    """Queue again the running jobs whose worker has gone."""
    abandoned = abandoned.filter(state=Job.State.RUNNING)
    for job_id in abandoned.values_list("pk", flat=True):
        with transaction.atomic():
            if not (job := locked(abandoned.filter(pk=job_id))):
                continue
            if job.cancel_requested:
                end(job, Job.State.CANCELLED)
            elif job.tries >= MAX_TRIES:
                message = "The worker stopped three times during this job. The server may be short of memory."
                end(job, Job.State.FAILED, message, "worker_lost")
            else:
                _requeue(job)


@transaction.atomic
def cancel(member: Membership, job: Job) -> None:
    """A running job stops when it next reports progress."""
    current = locked(Job.objects.filter(pk=job.pk, state__in=Job.OPEN_STATES))
    if current is None:
        raise ConflictError("This job has already ended.")
    current.cancel_requested = True
    current.save()
    if current.state == Job.State.QUEUED:
        end(current, Job.State.CANCELLED)
    elif current.state == Job.State.WAITING:
        _settle(current)
    audit.record(member, "cancelled job", job)


def listed_jobs(member: Membership) -> QuerySet[Job]:
    """The jobs that people started, and any housekeeping that is unfinished or has failed."""
    return member.project.jobs.filter(Q(user__isnull=False) | ~Q(state=Job.State.DONE), parent=None)


def set_aside(workers: Collection[str]) -> None:
    """Queue again the jobs of workers that were stopped on purpose, which costs them no try."""
    Job.objects.filter(worker__in=workers, state=Job.State.RUNNING).update(tries=0)
    release(Job.objects.filter(worker__in=workers))
    Worker.objects.filter(name__in=workers).delete()


def sweep() -> None:
    """Forget finished housekeeping, and workers that have gone."""
    long_ago = timezone.now() - timedelta(hours=1)
    Worker.objects.filter(seen__lt=long_ago).delete()
    Job.objects.filter(state=Job.State.DONE, user=None, parent=None, finished__lt=long_ago).delete()
