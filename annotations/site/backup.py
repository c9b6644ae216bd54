"""A backup is one zip: the database as a SQLite file, whichever database the site uses, and the stored files."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS

from annotations.projects import audit
from annotations.projects.models import User
from annotations.site import databases, upgrade
from scoring.errors import InputError

DATABASE = "database.sqlite3"
FILES = "files"
NOT_KEPT = {"backups", "derived", "tmp", "uploads"}


def stored_files() -> Iterator[Path]:
    """The files in the data folder's subfolders. A name that starts with a dot is an unfinished attempt."""
    for path in sorted(settings.DATA_DIR.glob("*/**/*")):
        parts = path.relative_to(settings.DATA_DIR).parts
        if path.is_file() and parts[0] not in NOT_KEPT and not any(part.startswith(".") for part in parts):
            yield path


def back_up(path: Path) -> None:
    upgrade.require_current()
    if path.exists():
        raise InputError(f"{path} exists. Choose another name, so that no backup is overwritten.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent} to write the backup in.")
    with tempfile.TemporaryDirectory(prefix=".simweb-backup-", dir=path.parent) as scratch:
        database, partial = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        # Files are in place before the rows that publish them, so the database goes first. Only a deletion can
        # then part the two, and it shows as a file that was listed before the snapshot and is gone after it.
        before = set(stored_files())
        databases.snapshot(database)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.write(database, DATABASE)
            for file in sorted(before.union(stored_files())):
                try:
                    archive.write(file, Path(FILES, file.relative_to(settings.DATA_DIR)))
                except FileNotFoundError:
                    raise InputError("Data was deleted or an import ended during the backup. Run it again.") from None
        partial.rename(path)
    audit.record(None, "made backup", path.name)


def restore(path: Path) -> None:
    """Fill an empty site. The backup may be from an older version, or from the other kind of database."""
    upgrade.migrate()
    if User.objects.exists():
        raise InputError("This site already holds data. Restore into an empty folder and database.")
    with tempfile.TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        try:
            with zipfile.ZipFile(path) as archive:
                archive.getinfo(DATABASE)
                archive.extractall(scratch)
        except (zipfile.BadZipFile, KeyError):
            raise InputError(f"{path} is not a simweb backup, or it is damaged.") from None
        with databases.attached(Path(scratch, DATABASE)) as alias:
            upgrade.migrate(alias)
            if (files := Path(scratch, FILES)).is_dir():
                shutil.copytree(files, settings.DATA_DIR, copy_function=shutil.move, dirs_exist_ok=True)
            databases.copy_rows(alias, DEFAULT_DB_ALIAS)
    audit.record(None, "restored backup", path.name)
