"""The files of an import, found through folders, zips and gzip.

Members are read straight from their archive and never written to disk, so no member's name can lead anywhere.
"""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from scoring.errors import InputError
from scoring.io import limits

Paths = Path | Sequence[Path]

_ZIP, _GZIP, _OLD_WORKBOOK = b"PK", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"
_ZIP_STARTS = (_ZIP + b"\x03\x04", _ZIP + b"\x05\x06")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_CLUTTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
DAMAGE = (EOFError, zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, NotImplementedError)
_OTHER_ARCHIVE = re.compile(
    rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar(?:\0|  \0)", re.DOTALL
)
_HEAD_BYTES = 64 * 1024


@dataclass(frozen=True)
class Source:
    """One file, unpacked as it is read."""

    path: PurePosixPath  # within the folder or archive, without ".gz"
    size: int  # in bytes, before gzip is undone
    opener: Callable[[], IO[bytes]]
    local: Path | None = None  # where the same bytes lie on disk, if they do
    gzipped: bool = False
    is_workbook: bool = False

    @property
    def name(self) -> str:
        return self.path.name

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @contextmanager
    def open(self, seen: Callable[[float], object] | None = None) -> Iterator[io.BufferedReader]:
        """The unpacked bytes. `seen` is told which share of the file has been read."""
        try:
            with ExitStack() as stack:
                stored = stream = stack.enter_context(self.opener())
                if self.gzipped:
                    stream = cast("IO[bytes]", stack.enter_context(gzip.GzipFile(fileobj=stored)))
                metered = _Metered(self, stream, lambda: seen and seen(stored.tell() / max(self.size, 1)))
                yield stack.enter_context(io.BufferedReader(metered, _HEAD_BYTES))
        except DAMAGE:
            raise _damaged(self.name) from None

    def head(self, size: int = _HEAD_BYTES) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def read(self, limit: int = limits.WHOLE_FILE_BYTES) -> bytes:
        whole = io.BytesIO()
        with self.open() as stream:
            while block := stream.read(_HEAD_BYTES):
                whole.write(block)
                if max(self.size, whole.tell()) > limit:
                    raise InputError(f"{self.name} is over the limit of {limits.in_words(limit)} for its kind of file.")
        return whole.getvalue()


class _Metered(io.RawIOBase):
    """Counts what a stream gives, since gzip does not say beforehand how much that will be."""

    def __init__(self, source: Source, stream: IO[bytes], tick: Callable[[], object]) -> None:
        self._name, self._stream, self._tick = source.name, stream, tick
        self._allowance = limits.unpacked_allowance(source.size)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._stream.read(len(buffer))
        self._allowance -= len(block)
        if self._allowance < 0:
            raise limits.too_large_unpacked(self._name)
        buffer[: len(block)] = block
        self._tick()
        return len(block)


def as_paths(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, Path) else list(paths)
    for path in listed:
        if not path.exists():
            raise InputError(f"There is no file or folder at {path}.")
    return listed


def find_sources(paths: Paths) -> list[Source]:
    """Every file under `paths`, in name order, leaving out hidden files and what file managers add."""
    listed = as_paths(paths)
    found: list[Source] = []
    total = 0
    for source in (inner for path in listed for outer in _on_disk(path) for inner in _unpack(outer, 0)):
        found.append(source)
        total += source.size
        if len(found) > limits.FILES or total > limits.UNPACKED_BYTES:
            size = limits.in_words(limits.UNPACKED_BYTES)
            raise InputError(f"One import can hold {limits.FILES:,} files and {size}. Import it in parts.")
    if not any(source.head(1) for source in found):
        raise InputError(f"{', '.join(path.name for path in listed) or 'The import'} is empty.")
    if len(found) == 1 and _OTHER_ARCHIVE.match(found[0].head(512)):
        raise InputError(f"{listed[0].name} is an archive of a kind that is not read. Unpack it, or make it a zip.")
    return found


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is cut short or damaged, so it cannot be unpacked. Download or copy it again.")


def _is_clutter(path: PurePosixPath) -> bool:
    return any(part in _CLUTTER or (part.startswith((".", "~$")) and part != "..") for part in path.parts)


def _on_disk(path: Path) -> Iterator[Source]:
    if not path.is_dir() and not path.is_file():  # a pipe gives its bytes only once
        with path.open("rb") as stream:
            data = Source(PurePosixPath(path.name), limits.WHOLE_FILE_BYTES, lambda: stream).read()
        yield Source(PurePosixPath(path.name), len(data), partial(io.BytesIO, data))
        return
    folder = path if path.is_dir() else path.parent
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        name = PurePosixPath(file.relative_to(folder).as_posix())
        if file == path or (file.is_file() and not _is_clutter(name)):
            yield Source(name, file.stat().st_size, partial(io.FileIO, file), file)


def _unpack(source: Source, depth: int) -> Iterator[Source]:
    start = source.head(4)
    if start.startswith(_GZIP) and not source.gzipped:
        path = source.path.with_suffix("") if source.suffix == ".gz" else source.path
        yield from _unpack(replace(source, path=path, local=None, gzipped=True), depth)
    elif start.startswith(_ZIP_STARTS):
        yield from _members(source, depth)
    else:
        yield replace(source, is_workbook=start == _OLD_WORKBOOK)


def _members(source: Source, depth: int) -> Iterator[Source]:
    try:
        archive = zipfile.ZipFile(source.local or io.BytesIO(source.read()))
    except (*DAMAGE, ValueError, OSError):
        raise _damaged(source.name) from None
    members = sorted(archive.infolist(), key=lambda member: member.filename)
    unpacked = sum(member.file_size for member in members)
    if unpacked > limits.unpacked_allowance(source.size):
        raise limits.too_large_unpacked(source.name)
    if _WORKBOOK_PARTS.intersection(archive.namelist()):
        if unpacked > limits.WHOLE_FILE_BYTES:
            raise InputError(f"{source.name} is too large for a workbook. Save it as CSV.")
        yield replace(source, is_workbook=True)
        return
    if "[Content_Types].xml" in archive.namelist():  # another office document, which is one file to its owner
        yield source
        return
    if depth >= limits.ARCHIVE_DEPTH:
        raise InputError(f"{source.name} lies within more archives than the limit of {limits.ARCHIVE_DEPTH}.")
    for member in members:
        path = PurePosixPath(member.filename.replace("\\", "/"))
        if member.flag_bits & 1:
            raise InputError(f"{source.name} is protected by a password. Unpack it first.")
        if path.name and not member.filename.endswith(("/", "\\")) and not _is_clutter(path):
            yield from _unpack(Source(path, member.file_size, partial(_open_member, archive, member)), depth + 1)


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except (ValueError, OSError) as error:
        raise zipfile.BadZipFile from error
