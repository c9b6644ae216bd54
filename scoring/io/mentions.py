"""Writes mentions as Parquet, or with their notes as PubTator, which annotation tools and `--learn-from` read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import IO

import polars as pl
from polars.io.plugins import register_io_source

from scoring.errors import InputError

# Each becomes one space, so that a note is one line and its offsets still hold.
_LINE_BREAKS = re.compile("[\t\n\v\f\r\x1c-\x1e\x85\u2028\u2029]")


def write_pubtator(notes: pl.DataFrame, mentions: pl.DataFrame) -> str:
    """The whole of a note is its title. The type column says `Present` or `Negated`."""
    lines = defaultdict(list)
    for note_id, start, end, text, negated, code in mentions.select(
        "note_id", "start", "end", "text", "negated", "code"
    ).iter_rows():
        kind = "Negated" if negated else "Present"
        lines[note_id].append(f"{note_id}\t{start}\t{end}\t{_LINE_BREAKS.sub(' ', text)}\t{kind}\t{code}\n")
    documents = []
    for note_id, text in notes.select("note_id", "text").iter_rows():
        if "|" in note_id or _LINE_BREAKS.search(note_id):
            raise InputError("PubTator cannot hold a note id with a | or a tab in it. Choose another format.")
        documents.append(f"{note_id}|t|{_LINE_BREAKS.sub(' ', text)}\n{note_id}|a|\n{''.join(lines[note_id])}\n")
    return "".join(documents)


def pubtator_chunks(notes: Iterable[pl.DataFrame], mentions: Iterator[pl.DataFrame]) -> Iterator[bytes]:
    """`write_pubtator` for two streams that are in the same order of notes, however each is cut."""
    waiting = next(mentions)
    for frame in notes:
        here = pl.col("note_id").is_in(frame["note_id"].implode())
        while waiting.tail(1).filter(~here).is_empty() and (more := next(mentions, None)) is not None:
            waiting = pl.concat([waiting, more])
        yield write_pubtator(frame, waiting.filter(here)).encode()
        waiting = waiting.filter(~here)


def write_parquet(frames: Iterator[pl.DataFrame], stream: IO[bytes]) -> None:
    """Writes at least one frame, holding only a few at a time."""
    first = next(frames)
    register_io_source(lambda *_: chain([first], frames), schema=first.schema).sink_parquet(stream)
