"""Checking that what a site has stored is whole, and that its files and rows agree."""

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl
from django.conf import settings
from django.db import IntegrityError, connection
from django.db.models import OuterRef, QuerySet, Subquery

from annotations.corpora.models import Cooccurrence, Corpus, MentionRun
from annotations.mappings.models import AssessmentSet, WordVectors
from annotations.site.backup import stored_files
from annotations.studies.models import Assignment, Rating, Study
from annotations.terminologies.models import Release
from scoring.terminology import Terminology

UNREADABLE = (OSError, ValueError, pl.exceptions.PolarsError)


def _release(release: Release) -> bool:
    stored = Terminology.load(release.folder)
    return stored.checksum == release.checksum and len(stored) == release.concepts.count()


def _corpus(corpus: Corpus) -> bool:
    return bool(corpus.notes().select(pl.len()).collect().item() == corpus.note_count)


def _mention_run(run: MentionRun) -> bool:
    return sum(run.mentions([part]).height for part in range(run.corpus.part_count)) == run.mention_count


def _study(study: Study) -> bool:
    """Its pairs are all there, and each rater's queue shows the answer that they gave last."""
    last = Rating.objects.filter(pair=OuterRef("pair"), rater=OuterRef("rater")).order_by("-pk").values("answer")[:1]
    queues = Assignment.objects.filter(rater__study=study).values_list("answer", Subquery(last))
    return study.pairs.count() == study.pair_count and all(shown == (given or "") for shown, given in queues.iterator())


def _checks() -> list[tuple[QuerySet[Any], Callable[[Any], bool]]]:
    return [
        (Release.objects.published(), _release),
        (Corpus.objects.available(), _corpus),
        (MentionRun.objects.filter(finished__isnull=False, corpus__deleted=None), _mention_run),
        (Cooccurrence.objects.all(), lambda table: table.file.is_file()),
        (Study.objects.all(), _study),
        (AssessmentSet.objects.all(), lambda assessments: any(assessments.folder.iterdir())),
        (WordVectors.objects.all(), lambda vectors: any(vectors.folder.iterdir())),
    ]


def _database_problems() -> Iterator[str]:
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            yield from (
                f"The database is damaged: {line}"
                for (line,) in cursor.execute("PRAGMA integrity_check")
                if line != "ok"
            )
    try:
        connection.check_constraints()
    except IntegrityError as error:
        yield str(error)


def problems() -> Iterator[str]:
    yield from _database_problems()
    for path in stored_files():
        try:
            if path.suffix == ".parquet":
                pl.read_parquet(path, glob=False)
        except UNREADABLE:
            yield f"The file {path.relative_to(settings.DATA_DIR)} is damaged."
    for rows, is_whole in _checks():
        for row in rows:
            try:
                whole = is_whole(row)
            except UNREADABLE:
                whole = False
            if not whole:
                yield f"Part of the {row._meta.verbose_name} “{row}” is missing, or does not match its records."
