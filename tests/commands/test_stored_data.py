"""Data that a released version stored, opened by this one, backed up and restored. Never change a released zip."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.sites import Site, command

RELEASED = sorted((Path(__file__).parents[1] / "released").glob("*.zip"))
CONTENTS = """
import json
from django.apps import apps
from scoring.cache import fingerprint
contents = {}
for model in apps.get_models():
    if model.__module__.startswith("annotations.") and model.__name__ not in {"AuditEvent", "Worker"}:
        rows = json.loads(json.dumps(list(model.objects.order_by("pk").values()), default=str))
        contents[model.__name__] = [len(rows), fingerprint(rows)]
print(json.dumps(contents))
"""
CRAWL = """
import html, json, re
from django.test import Client
from django.urls import resolve
statuses = {}
for user in User.objects.filter(username__in=["researcher", "curator", "owner", "physician"]):
    client, waiting, seen = Client(headers={"Host": "localhost"}), ["/"], set()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    while waiting:
        url = waiting.pop()
        name = resolve(url.partition("?")[0]).view_name
        if name not in seen:
            seen.add(name)
            response = client.get(url, follow=True)
            statuses[f"{user.username} {name}"] = response.status_code
            page = response.getvalue().decode(errors="replace")
            links = re.findall(r'<a [^>]*href="(/(?:api/)?projects/[^"#]*)', page)
            waiting += map(html.unescape, links)
print(json.dumps(statuses))
"""


@pytest.fixture(params=RELEASED, ids=lambda path: path.stem)
def stored(request, tmp_path):
    with zipfile.ZipFile(request.param) as archive:
        archive.extractall(tmp_path / "stored")
    return tmp_path / "stored"


def execute(folder, statement):
    with closing(sqlite3.connect(folder / "simweb.sqlite3", isolation_level=None)) as database:
        return database.execute(statement).fetchall()


def test_released_data_opens_whole(stored):
    history = ("studies_rating", "studies_ruling", "mappings_decision", "terminologies_concept")
    counts = [execute(stored, f"SELECT count(*) FROM {table}") for table in history]
    with Site(stored, "--workers", "0") as site:
        assert [execute(stored, f"SELECT count(*) FROM {table}") for table in history] == counts
        assert "are whole" in command("check-data", "--data", stored).stdout
        statuses = json.loads(site.python(CRAWL))
    assert {page: status for page, status in statuses.items() if status != 200} == {}
    assert {"researcher studies:dashboard", "curator mappings:workbench", "researcher corpora:note"} <= statuses.keys()


def test_a_backup_moves_a_running_site_to_postgresql_and_back(stored, postgres, tmp_path):
    with Site(stored, "--workers", "0") as site:
        assert command("backup", tmp_path / "first.zip", "--data", stored).returncode == 0
        original = site.python(CONTENTS)
        assert "already running" in command("restore", tmp_path / "first.zip", "--data", stored).stderr
    assert "already holds data" in command("restore", tmp_path / "first.zip", "--data", stored).stderr

    moved, back = Site(tmp_path / "moved", DATABASE_URL=postgres), Site(tmp_path / "back")
    for copy, backup in ((moved, "first.zip"), (back, "second.zip")):
        for verb in (["restore", tmp_path / backup], ["check-data"], ["backup", tmp_path / f"{copy.data.name}.zip"]):
            done = command(*verb, "--data", copy.data, **copy.variables)
            assert done.returncode == 0, done.stdout + done.stderr
        assert json.loads(copy.python(CONTENTS)) == json.loads(original)
        (tmp_path / f"{copy.data.name}.zip").replace(tmp_path / "second.zip")
    assert moved.python("print(Project.objects.create(name='New').pk == Project.objects.count())") == "True"


def test_an_upgrade_is_preceded_by_a_backup_and_newer_data_is_refused(stored):
    command("migrate", SIMWEB_DATA_DIR=stored)
    command("migrate", "sessions", "zero", SIMWEB_DATA_DIR=stored)
    with Site(stored, "--workers", "0"):
        (copy,) = (stored / "backups").iterdir()
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT count(*) FROM django_migrations WHERE app = 'sessions'").fetchone() == (0,)

    execute(stored, "INSERT INTO django_migrations (app, name, applied) VALUES ('studies', '9999_later', '2100-01-01')")
    assert "newer version" in command("serve", "--data", stored, "--port", 0).stderr


def test_damage_is_found(stored, tmp_path):
    command("migrate", SIMWEB_DATA_DIR=stored)
    next(stored.glob("corpora/*/notes/0.parquet")).write_bytes(b"damaged")
    next(stored.glob("releases/*/edges.parquet")).unlink()
    checked = command("check-data", "--data", stored)
    assert checked.returncode == 1
    assert all(words in checked.stdout for words in ("0.parquet is damaged", "collection of notes", "the release"))

    (tmp_path / "wrong.zip").write_text("not a zip")
    assert "not a simweb backup" in command("restore", tmp_path / "wrong.zip", "--data", tmp_path / "new").stderr
