"""Runs both passes over a corpus of any size, on all cores, in bounded memory."""

import os
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import polars as pl

from scoring.corpus import MENTION_SCHEMA
from scoring.mentions.cooccurrence import merge_cooccurrence
from scoring.mentions.finder import Finder, Scan
from scoring.progress import Progress, silent

CHUNK_BYTES = 2_000_000

T = TypeVar("T")
R = TypeVar("R")


def _chunks(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    for frame in frames:
        chunk = (pl.col("text").str.len_bytes().cast(pl.Int64).fill_null(0) + 1).cum_sum() // CHUNK_BYTES
        yield from frame.select("note_id", "text", chunk=chunk).partition_by("chunk", include_key=False)


def _in_parallel(work: Callable[[T], R], items: Iterable[T], workers: int | None) -> Iterator[R]:
    """In order, reading only a little ahead. Threads suffice, as numpy and polars release the interpreter."""
    workers = workers or os.cpu_count() or 1
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def scan_all(
    notes: pl.DataFrame | Iterable[pl.DataFrame], finder: Finder, workers: int | None = None
) -> Iterator[Scan]:
    """The first pass, a chunk at a time."""
    return _in_parallel(finder.scan, _chunks([notes] if isinstance(notes, pl.DataFrame) else notes), workers)


def find_mentions(
    notes: pl.DataFrame | Iterable[pl.DataFrame],
    finder: Finder,
    cooccurrence: pl.DataFrame | None = None,
    progress: Progress = silent,
    workers: int | None = None,
) -> Iterator[pl.DataFrame]:
    """Frames of `MENTION_SCHEMA` in the notes' order. Without `cooccurrence`, the notes' own is counted.

    Between the passes the candidates wait in a file that has no name, so even a killed run leaves nothing on disk.
    """
    sizes: list[int] = []
    with tempfile.TemporaryFile() as waiting:

        def first_pass() -> Iterator[pl.DataFrame]:
            for scan in scan_all(notes, finder, workers):
                progress("Finding mentions")
                sizes.append(waiting.write(scan.candidates.write_ipc(None, compression="lz4").getbuffer()))
                if cooccurrence is None:
                    yield scan.cooccurrence

        counted = merge_cooccurrence(first_pass())
        links = finder.links(counted if cooccurrence is None else cooccurrence)
        waiting.seek(0)
        second_pass = _in_parallel(
            lambda packed: finder.choose(pl.read_ipc(packed), links), map(waiting.read, sizes), workers
        )
        for done, mentions in enumerate(second_pass):
            progress("Choosing between candidates", done / len(sizes))
            yield mentions
    if not sizes:
        yield pl.DataFrame(schema=MENTION_SCHEMA)
