from pathlib import Path

import requests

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

        astray = command("worker", "long", "--data", tmp_path / "elsewhere", **site.variables)
        assert "not the server's data folder" in astray.stderr

        (tmp_path / "gate").touch()
        eventually(lambda: look(site, slow) == "done")
        published = "print(*sorted(AuditEvent.objects.filter(action='published').values_list('subject', flat=True)))"
        assert site.python(published) == "a b c d waited whole"
