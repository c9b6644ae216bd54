"""A run's mentions as a file, written a few megabytes at a time."""

import tempfile
from collections.abc import Callable, Iterator

import polars as pl

from annotations.corpora import figures, notes
from annotations.corpora.models import MentionRun
from scoring.corpus import MENTION_SCHEMA
from scoring.io.export import CSV_TYPE, csv_chunks
from scoring.io.mentions import write_parquet, write_pubtator

_BLOCK = 2**20  # bytes


def _tables(run: MentionRun) -> Iterator[pl.DataFrame]:
    labels = figures.read(run, "concepts").select("code", "label")
    for chunk, mentions in run.chunks(without=["text"]):
        named = mentions.join(labels, on="code", maintain_order="left")
        yield named.join(chunk, on="note_id", maintain_order="left")


def _csv(run: MentionRun) -> Iterator[bytes]:
    return csv_chunks(_tables(run))


def _parquet(run: MentionRun) -> Iterator[bytes]:
    with tempfile.TemporaryFile() as file:  # it has no name, so even a killed server leaves nothing behind
        write_parquet(_tables(run), file)
        file.seek(0)
        yield from iter(lambda: file.read(_BLOCK), b"")


def _pubtator(run: MentionRun) -> Iterator[bytes]:
    # A note id that PubTator cannot hold is refused now, and not halfway through the download.
    write_pubtator(notes.index(run.corpus).select("note_id", text=pl.lit("")).collect(), MENTION_SCHEMA.to_frame())
    return (write_pubtator(chunk, mentions).encode() for chunk, mentions in run.chunks())


FORMATS: dict[str, tuple[Callable[[MentionRun], Iterator[bytes]], str]] = {
    "csv": (_csv, CSV_TYPE),
    "parquet": (_parquet, "application/vnd.apache.parquet"),
    "pubtator": (_pubtator, "text/plain; charset=utf-8"),
}
