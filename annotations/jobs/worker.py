"""What a Celery worker process does: run the jobs it is woken for, and keep house beside them."""

import logging
import threading
from collections.abc import Collection
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone
from django.utils.module_loading import import_string

from annotations.jobs import services
from annotations.jobs.models import Job, Worker
from annotations.jobs.run import Run

logger = logging.getLogger(__name__)

BEAT_SECONDS = 4
CHORES_EVERY = timedelta(minutes=1)


class JobWorker:
    def __init__(self, name: str, queues: Collection[str]) -> None:
        self.name, self.queues = name, queues
        self._run: Run | None = None
        self._next_chores = timezone.now() + CHORES_EVERY
        self._stopping = threading.Event()

    def work(self, job_id: int) -> None:
        self._run = Run.claim(job_id, self.name)
        try:
            if self._run:
                self._run.execute()
        finally:
            self._run = None

    def start(self) -> None:
        # A job under this worker's name was left by the process that it replaces, so its lease need not run out.
        services.release(Job.objects.filter(worker=self.name))
        threading.Thread(target=self._keep_beating, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        Worker.objects.filter(name=self.name).delete()

    def _keep_beating(self) -> None:
        while not self._stopping.is_set():
            try:
                close_old_connections()
                self.beat()
            except Exception:  # such as a full disk: the next beat may work
                logger.exception("The worker's heartbeat failed.")
            self._stopping.wait(BEAT_SECONDS)

    def beat(self) -> None:
        now = timezone.now()
        beats = [Worker(name=self.name, queue=queue, seen=now) for queue in self.queues]
        Worker.objects.bulk_create(
            beats, update_conflicts=True, unique_fields=["name", "queue"], update_fields=["seen"]
        )
        if run := self._run:
            run.renew_lease()
            return
        services.release(Job.objects.filter(lease_until__lt=now))
        # This worker is idle, so the messages for any queued jobs have been lost.
        for job in Job.objects.filter(state=Job.State.QUEUED, queue__in=self.queues).order_by("pk")[:100]:
            services.wake(job)
        if now >= self._next_chores:
            self._next_chores = now + CHORES_EVERY
            for chore in settings.CHORES:
                import_string(chore)()
