"""Bytes to text."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import charset_normalizer

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.sources import Source

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_BOM = "\ufeff"


def encoding_of(source: Source, named: str = "") -> str:
    """The encoding that the user named, or else the one that fits the first stretch that is not plain ASCII."""
    if named:
        try:
            io.TextIOWrapper(io.BytesIO(), named)
        except (LookupError, ValueError):
            raise InputError(f"{named} is not a known encoding. Try utf-8, utf-16 or windows-1252.") from None
        return codecs.lookup(named).name
    with source.open() as stream:
        while block := stream.read(limits.MEGABYTE):
            wide = b"\0" in block[:1024]
            if wide or not block.isascii():
                sample = block if wide else block + stream.readline(limits.ROW_BYTES)
                candidates = _ENCODINGS if wide else ["utf_8", "utf_16", "cp1252"]
                matches = charset_normalizer.from_bytes(sample, cp_isolation=candidates, threshold=20)
                # Valid UTF-8 is no accident, even where rare characters make another reading look likelier.
                match = min(matches, key=lambda match: wide or match.encoding != "utf_8", default=None)
                if match is None:
                    raise _undecodable(source, "UTF-8, UTF-16 or Windows-1252")
                return codecs.lookup(match.encoding).name
    return "utf-8"


def _undecodable(source: Source, encoding: str) -> InputError:
    return InputError(f"{source.name} is not {encoding} text throughout. Name its encoding, or save it as UTF-8.")


@contextmanager
def open_text(
    source: Source, encoding: str = "", seen: Callable[[float], object] | None = None
) -> Iterator[io.TextIOBase]:
    """The text without its byte order mark, and with line endings as they are."""
    encoding = encoding_of(source, encoding)
    try:
        with source.open(seen) as stream:
            yield io.TextIOWrapper(stream, "utf-8-sig" if encoding == "utf-8" else encoding, newline="")
    except UnicodeError:
        raise _undecodable(source, encoding) from None


def read_lines(source: Source, encoding: str = "", seen: Callable[[float], object] | None = None) -> Iterator[str]:
    with open_text(source, encoding, seen) as text:
        for line in iter(partial(text.readline, limits.ROW_BYTES), ""):
            if len(line) == limits.ROW_BYTES:
                raise InputError(f"{source.name} has a line over the limit of {limits.in_words(limits.ROW_BYTES)}.")
            yield line


def read_text(source: Source, encoding: str = "", limit: int = limits.WHOLE_FILE_BYTES) -> str:
    data = source.read(limit)
    encoding = encoding_of(source, encoding)
    try:
        return data.decode(encoding).removeprefix(_BOM)
    except UnicodeError:
        raise _undecodable(source, encoding) from None


def opening(source: Source) -> str:
    """The ASCII characters near the start, which is all that telling a format needs."""
    return source.head().replace(b"\0", b"").decode("ascii", "ignore").lstrip()
