"""Word vectors in word2vec's text and binary formats. Files of several gigabytes are streamed."""

import gzip
import re
import zlib
from collections.abc import Collection, Iterator
from io import BufferedIOBase, BufferedReader
from pathlib import Path

import numpy as np

from scoring.embeddings import Vectors
from scoring.errors import InputError
from scoring.progress import Progress, silent

MAX_DIMENSIONS = 10_000
MAX_LINE = 32 * MAX_DIMENSIONS
CHUNK = 1 << 20
_HEADER = re.compile(rb"(?:\xef\xbb\xbf)?\s*(\d{1,10})\s+(\d{1,5})\s*")
_TEXT_ROW = re.compile(rb"\s*\S+[ \t]([-+.\deE \t]+)(\r?\n|$)")


def _text_rows(stream: BufferedIOBase) -> Iterator[tuple[bytes, bytes]]:
    while line := stream.readline(MAX_LINE):
        if not line.isspace():
            word, numbers = line.split(maxsplit=1)
            yield word, numbers


def _binary_rows(stream: BufferedIOBase, width: int) -> Iterator[tuple[bytes, bytes]]:
    held = b""
    while len(held) < MAX_LINE and (chunk := stream.read(CHUNK)):
        held, at = held + chunk, 0
        while (space := held.find(b" ", at)) >= 0 and space + width < len(held):
            yield held[at:space].lstrip(b"\n"), held[space + 1 : space + 1 + width]
            at = space + 1 + width
        held = held[at:]


def _read(stream: BufferedIOBase, name: str, words: Collection[str], progress: Progress) -> dict[str, Vectors]:
    header = _HEADER.fullmatch(stream.readline(100))
    count, dimensions = map(int, header.groups()) if header else (0, 0)
    if not count or not 0 < dimensions <= MAX_DIMENSIONS:
        raise InputError(f"{name} is not a word2vec file: its first line must give the number of words and their size.")
    start = stream.tell()
    first = _TEXT_ROW.match(stream.read(MAX_LINE))
    is_text = first is not None and len(first[1].split()) == dimensions
    stream.seek(start)

    wanted, found, seen = {word.encode() for word in words}, dict[str, Vectors](), 0
    for seen, (word, values) in enumerate(_text_rows(stream) if is_text else _binary_rows(stream, 4 * dimensions), 1):
        if seen % 100_000 == 0:
            progress("Reading the word vectors", min(seen / count, 1))
        if word in wanted:
            vector = np.array(values.split(), dtype=np.float32) if is_text else np.frombuffer(values, "<f4")
            if len(vector) != dimensions or not np.isfinite(vector).all():
                raise InputError(
                    f"Word {seen:,} of {name} does not have {dimensions} numbers. Download the file again."
                )
            found.setdefault(word.decode(), vector)
    if seen < count:
        raise InputError(f"{name} ends after {seen:,} of its {count:,} words. Download it again.")
    return found


def read_word_vectors(path: Path, words: Collection[str], progress: Progress = silent) -> dict[str, Vectors]:
    """The vectors of those `words` that the file holds. It may be gzipped."""
    try:
        with path.open("rb") as raw:
            stream: BufferedReader | gzip.GzipFile = (
                gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            )
            return _read(stream, path.name, words, progress)
    except (FileNotFoundError, IsADirectoryError):
        raise InputError(f"There is no word2vec file at {path}.") from None
    except (EOFError, ValueError, gzip.BadGzipFile, zlib.error):
        raise InputError(f"{path.name} is damaged or cut short. Download it again.") from None
