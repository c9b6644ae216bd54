import re
import signal
import stat
from pathlib import Path

import psutil
import pytest
import requests

from tests.sites import Site, command, eventually

ROOT = Path(__file__).parents[2]
START_JOB = """
from annotations.jobs.services import enqueue
from tests.fixtures import tasks
import simweb.celery
enqueue(tasks.wait_for_file, Project.objects.create(name="Jobs"), "Wait", path={path!r})
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("serve") / "data", PYTHONPATH=ROOT) as running:
        yield running


def all_gone(processes):
    return not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


def test_a_first_start_is_private_and_offers_the_administrator_link(site):
    assert "Create the administrator" in requests.get(re.search(r"http\S+/setup/\S+", site.output)[0]).text
    assert stat.S_IMODE(site.data.stat().st_mode) == 0o700
    assert stat.S_IMODE((site.data / "secret-key").stat().st_mode) == 0o600
    assert "URLconf" not in requests.get(f"{site.address}/nowhere/").text
    assert requests.get(f"{site.address}/static/plotly/plotly.min.js").ok
    eventually(lambda: requests.get(f"{site.address}/health/ready/").ok)


def test_a_busy_port_and_a_busy_folder_are_explained(site, tmp_path):
    assert f"Port {site.port} is in use" in command("serve", "--data", tmp_path, "--port", site.port).stderr
    assert "already running" in command("serve", "--data", site.data, "--port", 0).stderr


def test_listening_beyond_loopback_needs_host_names(tmp_path):
    refused = command("serve", "--data", tmp_path, "--listen", "0.0.0.0")
    assert (refused.returncode, "SIMWEB_HOSTS" in refused.stderr) == (1, True)


def test_a_job_finishes_once_after_its_worker_is_killed(site, tmp_path):
    gate, pid = tmp_path / "gate", tmp_path / "gate.pid"
    site.python(START_JOB.format(path=str(gate)))
    first = int(eventually(lambda: pid.exists() and pid.read_text()))
    psutil.Process(first).kill()
    eventually(lambda: pid.read_text() not in {"", str(first)})
    gate.touch()
    eventually(lambda: site.python("print(Job.objects.get().state)") == "done")
    assert site.python("print(AuditEvent.objects.filter(action='published').count())") == "1"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopping_leaves_no_process_behind(site, how):
    workers = site.workers
    assert len(workers) == 2
    status = site.stop(how)
    assert status == (0 if how == signal.SIGINT else -how)
    eventually(lambda: all_gone(workers))
    assert "Traceback" not in site.output
    site.start()


def test_the_deployment_checks_are_clean_behind_a_proxy(tmp_path):
    variables = {"SIMWEB_DATA_DIR": tmp_path, "SIMWEB_HTTPS": "true", "SIMWEB_HOSTS": "simweb.example.org"}
    checked = command("check", "--deploy", "--fail-level", "WARNING", **variables)
    assert checked.returncode == 0, checked.stderr


@pytest.mark.parametrize("setting", [{"SIMWEB_TIME_ZONE": "London"}, {"SIMWEB_IDLE_MINUTES": "1h"}])
def test_a_wrong_setting_is_named_at_start(tmp_path, setting):
    refused = command("serve", "--data", tmp_path, "--port", 0, **setting)
    assert refused.stderr.startswith(f"simweb serve: {next(iter(setting))} must be")


@pytest.mark.parametrize("line", ["backup copy.zip", "check-data", "worker long", "changepassword ada"])
def test_a_mistyped_folder_is_named_and_not_made(simweb, tmp_path, line):
    status, _, errors = simweb(*line.split(), "--data", tmp_path / "stie")
    assert (status, "There is no folder" in errors, list(tmp_path.iterdir())) == (1, True, [])


def test_the_version_is_the_newest_in_the_changelog(simweb):
    newest = re.search(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text(), re.MULTILINE)[1]
    assert simweb("--version")[1] == f"simweb {newest}\n"
