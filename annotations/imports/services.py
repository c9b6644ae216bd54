"""The steps of an import, as the page, the API, the command and the demo all take them."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import polars as pl
from django.core.files import File
from django.db import transaction
from django.db.models import F, Model, Q
from django.utils import timezone

from annotations.imports import files, tasks
from annotations.imports.forms import checked_options
from annotations.imports.kinds import Kind, find_kind, kinds_for
from annotations.imports.models import ABANDONED_AFTER, Import, ImportQuerySet, rejected_folder, uploads_folder
from annotations.jobs.models import Job
from annotations.jobs.services import enqueue
from annotations.projects import audit
from annotations.projects.access import require_role
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from scoring.cache import fingerprint
from scoring.errors import InputError
from scoring.io.preview import Preview
from scoring.io.report import REJECTED_SCHEMA
from scoring.io.sources import Paths, as_paths

ROLES = (Role.RESEARCHER, Role.CURATOR)  # each kind narrows these
STARTED = "This import has already been started or discarded."


@dataclass(frozen=True)
class Choices:
    """A user's corrections. `columns` maps a reader's column to the file's header, or to "" for none."""

    name: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)


class AlreadyImportedError(ConflictError):
    def __init__(self, earlier: Import) -> None:
        outcome = f"already been imported, as “{earlier.result}”" if earlier.result else "just been sent for import"
        super().__init__(f"The same content has {outcome}.", {"result_id": earlier.result_id})
        self.earlier = earlier


def visible_imports(member: Membership) -> ImportQuerySet:
    """Imports of the kinds that the member may load. A preview shows the file itself, so only its uploader sees it."""
    started_or_mine = Q(job__isnull=False) | Q(user=member.user)
    found = Import.objects.filter(started_or_mine, project=member.project, kind__in=kinds_for(member))
    return found.select_related("job", "user")


def find_target(member: Membership, kind: Kind, target: Model | int | None) -> Model | None:
    """Check that the member may load this kind of file, and return what they are loading it into."""
    require_role(member, *kind.roles)
    targets = kind.targets(member)
    if targets is None:
        return None
    found: Model | None = targets.filter(pk=target.pk if isinstance(target, Model) else target).first()
    if found is None:
        raise InputError(f"Choose the {targets.model._meta.verbose_name} of this project to load the file into.")
    return found


@contextmanager
def _beginning(member: Membership, kind: str, target: Model | int | None, expected_files: int = 0) -> Iterator[Import]:
    """A new import, of which nothing remains if the block fails."""
    upload = Import(project=member.project, user=member.user, kind=kind, expected_files=expected_files)
    upload.target = find_target(member, find_kind(kind), target)
    upload.save()
    try:
        files.remove(upload)  # a restored database may use an id again
        upload.folder.mkdir(parents=True, mode=0o700)
        yield upload
    except BaseException:
        files.remove(upload)
        upload.delete()
        raise


def _unstarted(upload: Import) -> ImportQuerySet:
    return Import.objects.filter(pk=upload.pk, job=None)


def receive(
    member: Membership,
    kind: str,
    uploaded: Sequence[tuple[str, File[bytes]]],
    target: int | None = None,
    expected_files: int = 0,
) -> Import:
    """Take files, each with its path in the uploaded folder. The rest of `expected_files` come to `add_files`."""
    with _beginning(member, kind, target, expected_files) as upload:
        upload.file_name = files.relative_name(uploaded[0][0]).parts[0]
        upload.save()
        return add_files(upload, uploaded)


def add_files(upload: Import, uploaded: Sequence[tuple[str, File[bytes]]]) -> Import:
    if not _unstarted(upload).update(touched=timezone.now()):
        raise ConflictError(STARTED)
    for name, content in [(files.relative_name(name), content) for name, content in uploaded]:
        files.store(upload, name, content)
    size = sum(content.size for _, content in uploaded)
    _unstarted(upload).update(file_count=F("file_count") + len(uploaded), size=F("size") + size, checksum="")
    upload.refresh_from_db()
    return upload


def preview(upload: Import, choices: Choices) -> Preview:
    """How the files would be read with `choices`, which are set on `upload` but not saved."""
    if not _unstarted(upload).update(touched=timezone.now()):
        raise ConflictError(STARTED)
    if upload.file_count < upload.expected_files:
        raise InputError(f"Only {upload.file_count:,} of {upload.expected_files:,} files arrived. Upload them again.")
    if not upload.checksum:
        upload.checksum = files.content_checksum(upload.paths)
        _unstarted(upload).filter(file_count=upload.file_count).update(checksum=upload.checksum)
    kind = find_kind(upload.kind)
    upload.name = " ".join(choices.name.replace("\0", "").split())[:200] if kind.named else ""
    upload.columns, upload.options = dict(choices.columns), checked_options(upload, choices.options)
    place = None if kind.site_wide else (upload.project_id, upload.target_id)
    upload.identity = fingerprint(kind.name, place, upload.checksum, upload.columns, upload.options)
    return kind.preview(upload)


def earlier_import(upload: Import) -> Import | None:
    """An import of the same content in the same way, which is under way or whose result still exists."""
    same = Import.objects.filter(identity=upload.identity, job__state__in=[*Job.OPEN_STATES, Job.State.DONE])
    return next((other for other in same.exclude(pk=upload.pk) if other.result_id is None or other.result), None)


def start(member: Membership, upload: Import, choices: Choices, again: bool = False) -> Import:
    """Queue the import. Content that was imported before is refused, unless it is wanted `again`."""
    shown = preview(upload, choices)
    if unknown := sorted(set(choices.columns) - set(shown.fields)):
        raise InputError(f"This import has no column “{unknown[0][:40]}”. It has: {', '.join(shown.fields) or 'none'}.")
    if shown.problem:
        raise InputError(shown.problem)
    with transaction.atomic():
        if not _unstarted(upload).select_for_update().exists():
            raise ConflictError(STARTED)
        if not again and (earlier := earlier_import(upload)):
            raise AlreadyImportedError(earlier)
        upload.keep("columns", upload.columns)
        upload.job = enqueue(tasks.load, member, f"Import {upload}", upload.get_absolute_url(), import_id=upload.pk)
        upload.save()
    return upload


def discard(member: Membership, upload: Import) -> None:
    with transaction.atomic():
        if not _unstarted(upload).select_for_update().exists():
            raise ConflictError(STARTED)
        _unstarted(upload).delete()
        audit.record(member, "discarded upload", upload, kind=upload.kind)
    files.remove(upload)


def import_paths(
    member: Membership,
    kind: str,
    paths: Paths,
    *,
    title: str = "",
    target: Model | int | None = None,
    options: Mapping[str, Any] | None = None,
    again: bool = False,
    in_place: bool = False,
) -> Import:
    """Queue an import of files on the server, or return the earlier import of the same content.

    `options` may hold `columns`. The files are copied, unless the worker is to read them `in_place`.
    """
    listed = [path.resolve() for path in as_paths(paths)]
    options = dict(options or {})
    choices = Choices(title, options.pop("columns", {}), options)
    try:
        with _beginning(member, kind, target) as upload:
            if in_place:
                upload.keep("paths", [str(path) for path in listed])
            else:
                files.copy(upload, listed)
            sizes = [file.stat().st_size for file in files.each_file(listed)]
            upload.file_name, upload.file_count, upload.size = listed[0].name, len(sizes), sum(sizes)
            return start(member, upload, choices, again)
    except AlreadyImportedError as repeat:
        return repeat.earlier


def rejected_rows(upload: Import, with_cells: bool = False) -> pl.DataFrame:
    """The file, row and reason of each row that a finished import rejected. Its cells may hold a note."""
    if upload.report and upload.rejected_file.exists():
        return pl.read_parquet(upload.rejected_file, columns=None if with_cells else REJECTED_SCHEMA.names())
    return REJECTED_SCHEMA.to_frame()


def forget(result: Model) -> None:
    """Call this as a result is deleted. Its rejected rows go too, and the same files can be imported afresh."""
    for upload in Import.objects.of(result):
        transaction.on_commit(partial(upload.rejected_file.unlink, missing_ok=True))
    Import.objects.of(result).update(identity="", result_type=None, result_id=None)


def sweep() -> None:
    """Remove the previews that were abandoned, and any files that a stopped worker or server left behind."""
    long_ago = timezone.now() - ABANDONED_AFTER
    files.remove_interrupted(long_ago)
    _remove_orphaned_rejections()
    folders = {int(folder.name): folder for folder in uploads_folder().glob("*") if folder.name.isdecimal()}
    known = Import.objects.select_related("job").in_bulk(folders)
    for key, folder in folders.items():
        upload = known.get(key)
        if upload is None:  # its row may not be committed yet, or the folder may have gone meanwhile
            with suppress(FileNotFoundError):
                if folder.stat().st_mtime < long_ago.timestamp():
                    shutil.rmtree(folder)
        elif upload.job:
            if not upload.job.is_open:
                files.remove(upload)
        elif upload.touched < long_ago:
            with transaction.atomic():
                if _unstarted(upload).filter(touched__lt=long_ago).select_for_update().exists():
                    files.remove(upload)
                    upload.delete()


def _remove_orphaned_rejections() -> None:
    """Those of a result that went with its map or study, or whose deletion was interrupted."""
    found = {int(file.name.partition("-")[0]): file for file in rejected_folder().glob("[0-9]*-rejected.parquet")}
    known = Import.objects.prefetch_related("result").in_bulk(found)
    for key, file in found.items():
        if key not in known or (known[key].report and known[key].result is None):
            file.unlink(missing_ok=True)
