from pathlib import Path

import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotations.imports.kinds import Kind, Loaded, kinds
from annotations.projects.models import Role
from scoring.io.tables import Column, preview_table, read_table

COLUMNS = [Column("text", required=True)]


class Remarks(Kind):
    """A kind that loads into a target, as an app above this one would declare it."""

    name = "remarks"
    title = "Load remarks"
    roles = (Role.RESEARCHER,)

    def targets(self, member):
        return type(member.project).objects.filter(pk=member.project_id)

    def fields(self, upload):
        return {"most": forms.IntegerField(initial=10, min_value=1)}

    def preview(self, upload):
        return preview_table(upload.path, COLUMNS, upload.reading())

    def load(self, upload, progress):
        table = read_table(upload.path, COLUMNS, upload.reading())

        def publish():
            upload.target.description = f"{min(table.frame.height, upload.options['most'])} remarks"
            upload.target.save()
            return upload.target

        return Loaded(table.report, publish)


@pytest.fixture
def remarks(monkeypatch):
    monkeypatch.setitem(kinds(), "remarks", Remarks())


@pytest.fixture
def codes(tmp_path):
    """Two sound rows, and one that a spreadsheet has damaged."""
    path = tmp_path / "symptoms.csv"
    path.write_text("code,label,parent\n001,Fever,\n002,High fever,001\n1.09E+15,Chills,001\n")
    return path


@pytest.fixture
def send(client_of):
    """Upload {name: text} through the API."""

    def post(member, files, kind="terminology", **fields):
        parts = [SimpleUploadedFile("file", t if isinstance(t, bytes) else t.encode()) for t in files.values()]
        body = {"kind": kind, "files": parts, "paths": list(files), **fields}
        return client_of(member).post(reverse("api:import-list", args=[member.project_id]), body, format="multipart")

    return post


@pytest.fixture
def uploaded_files(db, settings):
    return lambda: [path for path in Path(settings.DATA_DIR, "uploads").rglob("*") if path.is_file()]
