from pathlib import Path
from unittest.mock import patch

import polars as pl
import requests
from polars.testing import assert_frame_equal

from annotations.corpora import finding, notes
from annotations.corpora.models import MentionRun
from annotations.jobs.registry import task
from annotations.jobs.services import enqueue
from annotations.projects.models import Project
from annotations.site import samples
from annotations.terminologies import storage
from scoring.io.notes import read_notes
from scoring.io.terminologies import load_terminology
from scoring.mentions import Finder, MentionOptions, find_mentions
from tests.sites import Site, command, eventually

QUEUE = """
import simweb.celery
from annotations.jobs.services import enqueue
from tests.fixtures import tasks
project = Project.objects.get_or_create(name="Jobs")[0]
print(enqueue(tasks.{task}, project, "Job", **{arguments!r}).pk)
"""


def cluster(tmp_path, postgres, redis):
    variables = {"DATABASE_URL": postgres, "CELERY_BROKER_URL": redis.url, "PYTHONPATH": Path(__file__).parents[2]}
    return Site(tmp_path / "data", "--workers", "2", **variables)


def queue(site, task, **arguments):
    return site.python(QUEUE.format(task=task, arguments=arguments))


def look(site, job, field="state"):
    return site.python(f"print(Job.objects.get(pk={job}).{field})")


def test_jobs_run_side_by_side_and_outlive_the_broker(tmp_path, postgres, redis):
    with cluster(tmp_path, postgres, redis) as site:
        eventually(lambda: requests.get(f"{site.address}/health/ready/").ok)
        slow = queue(site, "wait_for_file", path=str(tmp_path / "gate"))
        split = queue(site, "split")
        eventually(lambda: look(site, split) == "done")
        assert look(site, slow) == "running"

        redis.stop()
        short = queue(site, "tidy")
        assert "broker" in look(site, short, "stage")
        assert requests.get(f"{site.address}/health/ready/").json()["broker"] is False
        redis.start()
        eventually(lambda: look(site, short) == "done")

        (tmp_path / "elsewhere").mkdir()
        astray = command("worker", "long", "--data", tmp_path / "elsewhere", **site.variables)
        assert "not the server's data folder" in astray.stderr

        (tmp_path / "gate").touch()
        eventually(lambda: look(site, slow) == "done")
        published = "print(*sorted(AuditEvent.objects.filter(action='published').values_list('subject', flat=True)))"
        assert site.python(published) == "a b c d waited whole"


def wait_for_another_worker(run):
    siblings = run.job.parent.children.filter(step=run.job.step).exclude(worker__in=["", run.job.worker])
    eventually(siblings.exists)


@task()
def scan_in_company(run, **share):
    wait_for_another_worker(run)
    finding.scan_parts.function(run, **share)


@task()
def choose_in_company(run, **share):
    wait_for_another_worker(run)
    finding.choose_parts.function(run, **share)


@task()
def find_in_company(run, run_id):
    """The real passes, in small shares, of which no worker can take them all."""
    with patch.multiple(finding, scan_parts=scan_in_company, choose_parts=choose_in_company, PARTS_PER_JOB=2):
        finding.complete(run, MentionRun.objects.get(pk=run_id))


def start_finding(terminology, note_file):
    """Runs in the site's own Django."""
    project = Project.objects.create(name="Notes")
    release = storage.publish(storage.store(load_terminology(Path(terminology)), "Sample"))
    with patch.object(notes, "PART_BYTES", 40_000):
        corpus = notes.publish(notes.store(project, "Notes", read_notes(Path(note_file))))
    return enqueue(find_in_company, project, "Find", run_id=finding.plan(corpus, release, MentionOptions()).pk).pk


def test_several_workers_find_the_same_mentions_as_one(tmp_path, postgres, redis, sample_notes):
    terminology = samples.write_terminology(tmp_path / "terminology")
    with cluster(tmp_path, postgres, redis) as site:
        start = f"start_finding({str(terminology)!r}, {str(sample_notes)!r})"
        job = site.python(f"import simweb.celery; from tests.commands.test_cluster import *; print({start})")
        whole = read_notes(sample_notes).collect()
        expected = pl.concat(find_mentions(whole, Finder(load_terminology(terminology)), workers=1))
        eventually(lambda: look(site, job, "is_open") == "False")
        assert look(site, job) == "done", site.output

    parts = sorted(site.data.glob("corpora/*/runs/*/found/*/mentions.parquet"), key=lambda path: int(path.parent.name))
    assert len(parts) > 4
    assert expected.height > 1000
    assert_frame_equal(pl.read_parquet(parts), expected)
