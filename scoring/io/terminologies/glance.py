"""The first concepts of a release, for its preview. The usual reader finds them in the start of each file."""

import io
from collections.abc import Callable
from dataclasses import replace
from functools import cache

import polars as pl

from scoring.errors import InputError
from scoring.io import limits
from scoring.io.preview import ROWS_SHOWN
from scoring.io.sources import Source
from scoring.io.terminologies.draft import Reading
from scoring.io.text import opening
from scoring.io.xml import closed_off, root_name

_FILES = 30
_START_BYTES = limits.MEGABYTE // 2
_JSON_BYTES = 4 * limits.MEGABYTE  # JSON can only be read whole


def first_concepts(read: Callable[[Reading], pl.DataFrame], reading: Reading) -> list[list[str]]:
    """Codes and labels. A start that cannot be read by itself gives none, and proves nothing about the whole."""
    try:
        concepts = read(replace(reading, sources=[_start_of(source) for source in reading.sources[:_FILES]]))
    except InputError:
        return []
    named = concepts.filter(pl.col("label") != "").head(ROWS_SHOWN)
    return [[code, label] for code, label in named.select("code", "label").rows()]


def _start_of(source: Source) -> Source:
    @cache
    def start() -> bytes:
        size = _JSON_BYTES if opening(source).startswith("{") else _START_BYTES
        if len(data := source.head(size)) < size:
            return data
        if root_name(source):
            return closed_off(data)
        # An empty line ends an OBO term, and nearly always a statement of Turtle.
        lines = data.replace(b"\r\n", b"\n")
        return (lines.rpartition(b"\n\n")[0] or lines.rpartition(b"\n")[0]) + b"\n\n"

    return Source(source.path, _START_BYTES, lambda: io.BytesIO(start()))
