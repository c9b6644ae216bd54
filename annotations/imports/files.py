"""Keeping uploaded files until their import ends."""

import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path, PurePosixPath

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage

from annotations.imports.models import Import
from scoring.cache import checksum, fingerprint
from scoring.errors import InputError

MAX_NAME_BYTES, MAX_PATH_BYTES = 255, 900
UNWRITABLE = re.compile(r"[\x00-\x1f\ud800-\udfff]")


def relative_name(name: str) -> PurePosixPath:
    """A name that a browser or a client sent, as a path that stays inside the upload's folder."""
    path = PurePosixPath(name.replace("\\", "/"))
    sizes = [len(part.encode(errors="replace")) for part in path.parts]
    if not sizes or path.is_absolute() or ".." in path.parts or UNWRITABLE.search(name):
        raise InputError("A file's name must be a plain name, or a path within the uploaded folder.")
    if max(sizes) > MAX_NAME_BYTES or sum(sizes) + len(sizes) > MAX_PATH_BYTES:
        raise InputError(f"The name of “{path.name[:40]}…” is too long. Shorten it.")
    return path


def store(upload: Import, name: PurePosixPath, content: File[bytes]) -> None:
    """A large upload is moved from the server's temporary folder, not copied."""
    storage = FileSystemStorage(upload.files_folder, file_permissions_mode=0o600, directory_permissions_mode=0o700)
    if storage.exists(str(name)) or any((upload.files_folder / parent).is_file() for parent in name.parents):
        raise InputError(f"Two of the files are named {name}. Rename one, or upload their folder.")
    storage.save(str(name), content)


def copy(upload: Import, paths: Sequence[Path]) -> None:
    upload.files_folder.mkdir()
    for path in paths:
        place = upload.files_folder / path.name
        if place.exists():
            raise InputError(f"Two of the files are named {path.name}. Rename one, or give their folder.")
        if path.is_dir():
            shutil.copytree(path, place)
        else:
            shutil.copyfile(path, place)


def each_file(paths: Sequence[Path]) -> Iterator[Path]:
    for path in paths:
        yield from (file for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file())


def content_checksum(paths: Sequence[Path]) -> str:
    return fingerprint(sorted(checksum(file) for file in each_file(paths)))


def remove(upload: Import) -> None:
    """Files that were read from a path on the server lie elsewhere, and stay."""
    shutil.rmtree(upload.folder, ignore_errors=True)


def remove_interrupted(before: datetime) -> None:
    """Django's temporary copies of uploads outlive a server that was killed while it received them."""
    for file in Path(settings.FILE_UPLOAD_TEMP_DIR).glob("*.upload*"):
        with suppress(FileNotFoundError):
            if file.stat().st_mtime < before.timestamp():
                file.unlink()
