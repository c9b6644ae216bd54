"""A corpus's notes on disk: parts that workers share out, and an index that finds one note without reading the rest."""

import shutil
from collections.abc import Iterable, Iterator
from typing import Any

import polars as pl
from django.utils import timezone

from annotations.corpora.models import Corpus
from annotations.imports.models import Import
from annotations.projects.models import Project
from scoring.cache import publishing

PART_BYTES = 2_000_000
ROW_GROUP = 64  # notes; opening one note unpacks one group

Note = dict[str, Any]  # a row of the index, with or without `text`


def _parts(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Each frame, cut into nearly equal parts."""
    for frame in frames:
        sizes = frame["text"].str.len_bytes().cast(pl.Int64)
        total = int(sizes.sum())
        part = (sizes.cum_sum() - sizes) * max(1, round(total / PART_BYTES)) // max(1, total)
        yield from frame.with_columns(part=part).partition_by("part", include_key=False)


def store(
    project: Project,
    name: str,
    frames: Iterable[pl.DataFrame],
    labels: pl.DataFrame | None = None,
    upload: Import | None = None,
) -> Corpus:
    """Write frames of `NOTE_SCHEMA` as a corpus, which stays hidden until it is published."""
    corpus = Corpus.objects.create(project=project, name=name[:200], upload=upload)
    remove_files(corpus)  # a restored database may use an id again
    listed = []
    with publishing(corpus.folder / "notes") as attempt:
        for part, notes in enumerate(_parts(frames)):
            notes.write_parquet(attempt / f"{part}.parquet", row_group_size=ROW_GROUP, statistics=False)
            text = pl.col("text")
            described = notes.with_columns(characters=text.str.len_chars(), text=text.hash(), part=pl.lit(part))
            listed.append(described.with_row_index("row"))
        index = pl.concat(listed).with_row_index("number", 1)
        index.drop("text").write_parquet(attempt / "index.parquet", row_group_size=20_000)
        if labels is not None:
            labels.write_parquet(attempt / "labels.parquet")
    counts = index.select(
        part_count=len(listed),
        note_count=pl.len(),
        distinct_count=pl.col("text").n_unique(),
        patient_count=pl.col("patient").filter(pl.col("patient") != "").n_unique(),
        type_count=pl.col("note_type").filter(pl.col("note_type") != "").n_unique(),
        character_count=pl.col("characters").cast(pl.Int64).sum(),
        label_count=0 if labels is None else labels.height,
        first_date=pl.col("date").min(),
        last_date=pl.col("date").max(),
    )
    Corpus.objects.filter(pk=corpus.pk).update(**counts.row(0, named=True))
    corpus.refresh_from_db()
    return corpus


def publish(corpus: Corpus) -> Corpus:
    corpus.published = timezone.now()
    corpus.save(update_fields=["published"])
    return corpus


def remove_files(corpus: Corpus) -> None:
    if corpus.folder.is_file():
        corpus.folder.unlink()
    shutil.rmtree(corpus.folder, ignore_errors=True)


def index(corpus: Corpus) -> pl.LazyFrame:
    """Each note's `number` (from 1), `note_id`, `patient`, `date`, `note_type`, `characters`, `part` and `row`."""
    return pl.scan_parquet(corpus.folder / "notes" / "index.parquet", glob=False)


def read(corpus: Corpus, numbers: Iterable[int]) -> dict[int, Note]:
    """Some notes with their text. Whoever shows them to a person must add to the audit trail, as `reading` does."""
    with corpus.in_use():
        notes = index(corpus).filter(pl.col("number").is_in(list(numbers))).collect().to_dicts()
        texts = pl.collect_all(corpus.notes([note["part"]]).select("text").slice(note["row"], 1) for note in notes)
    return {note["number"]: note | {"text": text.item()} for note, text in zip(notes, texts, strict=True)}
