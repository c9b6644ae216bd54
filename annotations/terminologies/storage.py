"""Writing and removing what a release consists of: its row, its concepts, its files and its search index."""

import shutil

import polars as pl
from django.utils import timezone

from annotations.imports.models import Import
from annotations.projects import bulk
from annotations.terminologies import rows, search
from annotations.terminologies.models import MAX_CODE_LENGTH, Concept, Release
from scoring.cache import publishing
from scoring.errors import InputError
from scoring.progress import Progress, silent
from scoring.terminology import Terminology


def store(terminology: Terminology, title: str, upload: Import | None = None, progress: Progress = silent) -> Release:
    """Write a release, which stays hidden until it is published."""
    concepts, info = terminology.concepts, terminology.info
    if (too_long := concepts.filter(pl.col("code").str.len_chars() > MAX_CODE_LENGTH)).height:
        start = too_long["code"][0][:40]
        raise InputError(f"The code “{start}…” has over {MAX_CODE_LENGTH} characters. Is that the column of codes?")
    counts = terminology.counts()
    release = Release.objects.create(
        title=title[:200],
        version=info.version[:100],
        format=info.format,
        prefix=info.prefix,
        system=info.system,
        checksum=terminology.checksum,
        concept_count=counts["concepts"],
        retired_count=counts["inactive"],
        name_count=counts["names"],
        definition_count=counts["definitions"],
        relation_count=counts["relations"],
        upload=upload,
        project=upload.project if upload else None,
    )
    progress("Saving concepts")
    shutil.rmtree(release.folder, ignore_errors=True)  # a restored database may use an id again
    with publishing(release.folder) as attempt:
        terminology.save(attempt)
    bulk.insert_rows(Concept, rows.COLUMNS, rows.concept_rows(release, terminology, progress))
    search.build_index(release, concepts.lazy(), progress)
    return release


def publish(release: Release) -> Release:
    release.published = timezone.now()
    release.save(update_fields=["published"])
    return release


def remove(release: Release) -> None:
    """Remove a hidden release, in steps that are short enough not to hold up other writers."""
    bulk.delete_rows(release.concepts.only("pk"))
    # A worker that was killed while it wrote the files has left its attempt beside them.
    for folder in (release.folder, *release.folder.parent.glob(f".{release.pk}-*")):
        shutil.rmtree(folder, ignore_errors=True)
    if not Release.objects.filter(checksum=release.checksum).exclude(pk=release.pk).exists():
        search.remove_index(release)
    release.delete()
