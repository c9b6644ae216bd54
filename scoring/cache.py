"""Derived files: built once, keyed by everything that they depend on, and safe to delete at any time.

Nothing made from note text belongs here.
"""

import hashlib
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import platformdirs

LONGEST_BUILD = 24 * 3600  # seconds


def cache_root() -> Path:
    return Path(os.environ.get("SIMWEB_CACHE_DIR") or platformdirs.user_cache_path("simweb") / "derived")


def fingerprint(*parts: object) -> str:
    """A short, stable digest of values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def checksum(path: Path) -> str:
    """The SHA-256 of a file, or of the names and contents of a folder's files."""
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file())
        listing = json.dumps([(file.relative_to(path).as_posix(), checksum(file)) for file in files])
        return hashlib.sha256(listing.encode()).hexdigest()
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """Yield a private scratch folder that becomes `folder` whole, or not at all. The first to finish wins."""
    folder.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
    attempt = Path(tempfile.mkdtemp(prefix=f".{folder.name}-", dir=folder.parent))
    try:
        yield attempt
        try:
            attempt.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
    finally:
        shutil.rmtree(attempt, ignore_errors=True)


def derived(kind: str, key: object, build: Callable[[Path], object]) -> Path:
    """The folder that `build` fills, made on first use.

    `key` holds the input's checksum, the parameters, the model, and a version that is raised when `build` changes.
    """
    folder = cache_root() / kind / fingerprint(key)
    if not folder.is_dir():
        with publishing(folder) as attempt:
            build(attempt)
    return folder


def remove_abandoned() -> None:
    """Remove the attempts of processes that were killed while they built."""
    for attempt in cache_root().glob("*/.*-*"):
        with suppress(OSError):  # it may be published or removed meanwhile
            if attempt.stat().st_mtime < time.time() - LONGEST_BUILD:
                shutil.rmtree(attempt)
