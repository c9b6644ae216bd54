"""Declaring a function as a task. A job row names its task by dotted path."""

from collections.abc import Callable
from dataclasses import dataclass

from django.utils.module_loading import import_string

from annotations.jobs.models import Queue


@dataclass(frozen=True)
class Task:
    function: Callable[..., None]
    queue: Queue
    cleanup: "Task | None"

    @property
    def name(self) -> str:
        return f"{self.function.__module__}.{self.function.__name__}"


def task(queue: Queue = Queue.LONG, cleanup: Task | None = None) -> Callable[[Callable[..., None]], Task]:
    """Declare `function(run: Run, **ids)`. It may be started again from the top at any point, so it must be idempotent.

    `cleanup` is queued with the same arguments if the job fails or is cancelled.
    """
    return lambda function: Task(function, queue, cleanup)


def find_task(name: str) -> Task:
    found = import_string(name)
    if not isinstance(found, Task):
        raise TypeError(f"{name} is not a task.")
    return found
