import logging
from datetime import timedelta

import pytest
from django.utils import timezone

from annotations.jobs import services
from annotations.jobs.models import Job
from annotations.jobs.run import Run
from annotations.jobs.worker import JobWorker
from annotations.projects.errors import ConflictError
from annotations.projects.models import AuditEvent
from simweb.logs import PrivateFormatter
from tests.fixtures import tasks


def traces(action="published"):
    return [event.subject for event in AuditEvent.objects.filter(action=action).order_by("pk")]


def state(job):
    job.refresh_from_db()
    return job.state


def expire_leases():
    Job.objects.filter(state="running").update(lease_until=timezone.now() - timedelta(seconds=1))
    JobWorker("another", ["long"]).beat()


@pytest.fixture
def job(researcher):
    return services.enqueue(tasks.publish, researcher, "Publish", name="x")


def test_a_job_woken_twice_runs_once(job):
    for name in ("first", "second"):
        JobWorker(name, ["long"]).work(job.pk)
    assert (state(job), traces()) == ("done", ["x"])


def test_a_worker_that_lost_its_lease_cannot_publish(job, run_jobs):
    slow = Run.claim(job.pk, "slow")
    expire_leases()
    quick = Run.claim(job.pk, "quick")
    slow.execute()
    assert (state(job), traces()) == ("running", [])
    quick.execute()
    assert (state(job), traces()) == ("done", ["x"])


def test_a_job_fails_after_losing_three_workers(job, run_jobs):
    for _ in range(3):
        assert Run.claim(job.pk, "doomed")
        expire_leases()
    run_jobs()
    assert (state(job), job.error_code, traces(), traces("tidied")) == ("failed", "worker_lost", [], [""])


def test_stopping_the_server_costs_no_try(job, run_jobs):
    for _ in range(5):
        Run.claim(job.pk, "embedded")
        services.set_aside(["embedded"])
    run_jobs()
    assert state(job) == "done"


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [("input", "invalid", "Row 3"), ("model", "no_model", "model"), ("disk", "disk_full", "disk")],
)
def test_a_failure_is_explained_and_publishes_nothing(researcher, run_jobs, error, code, words):
    job = services.enqueue(tasks.publish, researcher, "Publish", name="x", error=error)
    run_jobs()
    assert (state(job), job.error_code, traces(), traces("tidied")) == ("failed", code, [], [""])
    assert words in job.error


def test_a_fault_quotes_no_data_on_screen_or_in_the_log(researcher, caplog):
    job = services.enqueue(tasks.publish, researcher, "Publish", name="x", error="fault")
    caplog.handler.setFormatter(PrivateFormatter())
    logging.getLogger("annotations.jobs.run").addHandler(caplog.handler)
    JobWorker("test", []).work(job.pk)
    logging.getLogger("annotations.jobs.run").removeHandler(caplog.handler)
    assert state(job) == "failed"
    assert "KeyError" in caplog.text
    assert "secret" not in caplog.text + job.error


@pytest.mark.parametrize("started", [False, True])
def test_a_cancelled_job_publishes_nothing(job, researcher, run_jobs, started):
    run = Run.claim(job.pk, "test") if started else None
    services.cancel(researcher, job)
    if run:
        run.execute()
    run_jobs()
    assert (state(job), traces(), traces("tidied")) == ("cancelled", [], [""])
    with pytest.raises(ConflictError):
        services.cancel(researcher, job)


def test_a_parent_continues_after_each_round_of_children(researcher, run_jobs):
    job = services.enqueue(tasks.split, researcher, "Split")
    run_jobs()
    assert (state(job), traces()) == ("done", ["a", "b", "c", "d", "whole"])


def test_a_failed_child_stops_its_siblings_and_fails_the_parent(researcher, run_jobs):
    job = services.enqueue(tasks.split, researcher, "Split", error="input")
    run_jobs()
    assert (state(job), job.error, traces(), traces("tidied")) == ("failed", "Row 3 has no code.", ["a"], [""])


def test_a_cancelled_parent_waits_for_its_running_child(researcher):
    job = services.enqueue(tasks.split, researcher, "Split")
    JobWorker("test", []).work(job.pk)
    child = Run.claim(job.children.first().pk, "test")
    services.cancel(researcher, job)
    assert state(job) == "waiting"
    child.execute()
    assert (state(job), traces()) == ("cancelled", [])


def test_housekeeping_is_not_queued_twice(project):
    assert services.enqueue(tasks.tidy, project, "Tidy", study_id=1) == services.enqueue(
        tasks.tidy, project, "Tidy", study_id=1
    )
    services.enqueue(tasks.tidy, project, "Tidy", study_id=2)
    assert Job.objects.count() == 2


def test_the_page_says_when_no_worker_is_running(job, researcher, client_of):
    client = client_of(researcher)
    assert "No worker is running" in client.get(job.get_absolute_url()).text
    JobWorker("test", ["long"]).beat()
    assert "No worker is running" not in client.get(job.get_absolute_url()).text
