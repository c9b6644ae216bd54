from __future__ import annotations

import json
from dataclasses import fields
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar, overload

from django.conf import settings
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.jobs.models import Job
from annotations.projects.models import Membership, Project, User
from scoring.errors import InputError
from scoring.io.columns import TableOptions

ABANDONED_AFTER = timedelta(hours=1)

Options = TypeVar("Options", bound=TableOptions)


def uploads_folder() -> Path:
    return Path(settings.DATA_DIR) / "uploads"


def rejected_folder() -> Path:
    return Path(settings.DATA_DIR) / "imports"


class ImportQuerySet(models.QuerySet["Import"]):
    def of(self, result: models.Model) -> ImportQuerySet:
        return self.filter(result_type=ContentType.objects.get_for_model(result), result_id=result.pk)


class Import(models.Model):
    """One set of files on its way in. It is a preview until it has a job, and has a report once that job is done."""

    PREVIEW = "preview"

    project = models.ForeignKey(Project, models.CASCADE, related_name="imports")
    user = models.ForeignKey(User, models.PROTECT, related_name="+")
    kind = models.CharField(max_length=40)
    target_type = models.ForeignKey(ContentType, models.PROTECT, null=True, related_name="+")
    target_id = models.BigIntegerField(null=True)
    target = GenericForeignKey("target_type", "target_id")

    file_name = models.CharField(max_length=255, blank=True, help_text="Of the first file, or of the folder.")
    file_count = models.PositiveIntegerField(default=0)
    expected_files = models.PositiveIntegerField(default=0, help_text="How many files an upload in parts will have.")
    size = models.BigIntegerField(default=0, help_text="In bytes.")
    checksum = models.CharField(max_length=64, blank=True, help_text="Of the files' contents, whatever their names.")

    name = models.CharField(max_length=200, blank=True, help_text="What the user calls the result.")
    options = models.JSONField(default=dict)
    identity = models.CharField(max_length=64, blank=True, db_index=True, help_text="The same for the same import.")

    job = models.OneToOneField(Job, models.CASCADE, null=True, related_name="+")
    report = models.JSONField(null=True)
    result_type = models.ForeignKey(ContentType, models.PROTECT, null=True, related_name="+")
    result_id = models.BigIntegerField(null=True)
    result = GenericForeignKey("result_type", "result_id")

    created = models.DateTimeField(default=timezone.now)
    touched = models.DateTimeField(default=timezone.now, help_text="When files were last added or previewed.")

    objects = ImportQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.file_name

    def get_absolute_url(self) -> str:
        return reverse("imports:detail", args=[self.project_id, self.pk])

    @property
    def state(self) -> str:
        return self.job.state if self.job else self.PREVIEW

    @property
    def title(self) -> str:
        return self.name or Path(self.file_name.removesuffix(".gz")).stem[:200]

    @property
    def left_out(self) -> int:
        return sum(self.report["skipped"].values()) if self.report else 0

    @cached_property
    def member(self) -> Membership:
        """Whoever brought the files. If they have since left the project, they act with no role."""
        found = self.project.memberships.filter(user=self.user).first()
        return found or Membership(project=self.project, user=self.user)

    def check_target(self) -> None:
        if self.target_id and self.target is None:
            raise InputError("What these files were to be loaded into has been deleted.")

    @property
    def folder(self) -> Path:
        """The files, which may hold patient data. It is removed when the import ends."""
        return uploads_folder() / str(self.pk)

    @property
    def files_folder(self) -> Path:
        return self.folder / "The upload"  # readers name it in their messages

    @property
    def rejected_file(self) -> Path:
        """Its rows may hold patient data too, so it goes with the result."""
        return rejected_folder() / f"{self.pk}-rejected.parquet"

    def _kept(self, name: str) -> Any:
        file = self.folder / f"{name}.json"
        return json.loads(file.read_text(encoding="utf-8")) if file.exists() else None

    def keep(self, name: str, value: object) -> None:
        """Store `paths` or `columns` beside the files, and not in the database."""
        (self.folder / f"{name}.json").write_text(json.dumps(value), encoding="utf-8")

    @cached_property
    def columns(self) -> dict[str, str]:
        """The headers that the user chose. In a table without a header row, one of them may be a note."""
        return self._kept("columns") or {}

    @property
    def paths(self) -> list[Path]:
        if on_server := self._kept("paths"):
            return [Path(path) for path in on_server]
        if not self.files_folder.is_dir():
            raise InputError("The uploaded files are no longer on the server. Upload them again.")
        entries = list(self.files_folder.iterdir())
        return entries if len(entries) == 1 else [self.files_folder]

    @property
    def path(self) -> Path:
        first, *more = self.paths
        if more:
            raise InputError("This kind of import takes one file or folder.")
        return first

    @overload
    def reading(self) -> TableOptions: ...
    @overload
    def reading(self, options: type[Options]) -> Options: ...
    def reading(self, options: type[TableOptions] = TableOptions) -> TableOptions:
        """The user's choices, as a reader's options."""
        chosen = {**self.options, "columns": self.columns}
        return options(**{field.name: chosen[field.name] for field in fields(options) if field.name in chosen})
