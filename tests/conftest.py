import os
from pathlib import Path

import pytest
from django.core.cache import cache
from hypothesis import settings
from rest_framework.test import APIClient

import simweb.celery as _celery  # noqa: F401
from annotations.jobs.models import Job
from annotations.jobs.worker import JobWorker
from annotations.projects.models import Membership, Project, Role, User

pytest_plugins = [f"tests.fixtures.{name}" for name in ("servers", "releases", "corpora", "studies", "maps", "world")]

settings.register_profile("quick", max_examples=40, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIMWEB_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def reference_data():
    """The folder of real files, which cannot ship with the project."""
    folder = os.environ.get("SIMWEB_REFERENCE_DATA")
    if not folder:
        pytest.skip("SIMWEB_REFERENCE_DATA does not name the folder of reference files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def encoder():
    from scoring.embeddings import load_encoder
    from scoring.errors import ModelUnavailableError

    try:
        load_encoder().encode(["kidney"])
    except ModelUnavailableError as error:
        pytest.skip(str(error))
    return load_encoder()


@pytest.fixture
def simweb(capfd):
    """Run a command in this process: `simweb("inspect", path)` gives (status, stdout, stderr)."""
    from simweb.commands import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return (status, *capfd.readouterr())

    return run


@pytest.fixture(autouse=True)
def private_data_dir(request):
    """Row ids repeat from test to test, so each test that has a database gets a data folder of its own."""
    if {"db", "transactional_db", "live_server"} & set(request.fixturenames):
        request.getfixturevalue("settings").DATA_DIR = request.getfixturevalue("tmp_path_factory").mktemp("data")
        cache.clear()


@pytest.fixture
def project(db):
    return Project.objects.create(name="Kidney project")


@pytest.fixture
def join(project):
    """Make a member: `join("ada", "physician", "researcher")`. Pass `project=` for another project."""

    def make(username, *roles, project=project):
        user = User.objects.create_user(username, name=username.title())
        return Membership.objects.create(project=project, user=user, **{f"is_{role}": True for role in roles})

    return make


@pytest.fixture
def owner(join):
    return join("owner", "owner")


@pytest.fixture
def researcher(join):
    return join("researcher", "researcher")


@pytest.fixture
def curator(join):
    return join("curator", "curator")


@pytest.fixture
def physician(join):
    return join("physician", "physician")


@pytest.fixture
def outsider(join):
    """Holds every role, in another project."""
    return join("outsider", *Role.values, project=Project.objects.create(name="Another project"))


@pytest.fixture
def client_of(db):
    """A client signed in as a member. It posts JSON; give a page's form `format="multipart"`."""

    def sign_in(member):
        client = APIClient()
        client.force_login(member.user, "django.contrib.auth.backends.ModelBackend")
        return client

    return sign_in


@pytest.fixture
def run_jobs(db):
    """Run every queued job in this process, as a worker would. A fault in a task fails the test."""

    def run():
        while job := Job.objects.filter(state="queued").order_by("pk").first():
            JobWorker("test", []).work(job.pk)
        assert not Job.objects.filter(error_code="fault").exists(), "a task raised: see the captured log"

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Continuous integration provides everything, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("SIMWEB_TEST_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"No test may skip: {report.longrepr}"
    return report


def pytest_make_parametrize_id(val, argname):
    """A file's bytes make an unreadable id, and an archive's hold the time, on which parallel workers would differ."""
    return argname if isinstance(val, bytes) else None
