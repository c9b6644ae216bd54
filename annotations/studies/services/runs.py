"""Queueing a study's runs. It has one at a time, since each numbers its pairs from where the last one stopped."""

import shutil
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl
from django.db import transaction

from annotations.jobs.models import Job
from annotations.jobs.registry import Task, find_task
from annotations.jobs.services import enqueue
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from annotations.studies import raters, tasks
from annotations.studies.models import Study
from annotations.studies.services import pairs
from annotations.studies.services.recording import require_unclosed
from scoring.cache import publishing
from scoring.errors import InputError
from scoring.similarity.options import MAX_PAIRS

PAIR_COLUMNS = ("code_a", "code_b", "pool", "bracket", "found_by")


def require_idle(study: Study) -> None:
    if study.is_running:
        raise ConflictError(f"“{study}” is still scoring pairs. Wait for that to finish, or cancel it.")
    if Job.objects.filter(task=tasks.tidy_up.name, state=Job.State.RUNNING, arguments__study_id=study.pk).exists():
        raise ConflictError(f"“{study}” is being tidied after its last run. Try again in a minute.")


def _queue(member: Membership, study: Study, task: Task, title: str, **arguments: object) -> None:
    require_unclosed(study)
    require_idle(study)
    study.job = enqueue(task, member, title, study.get_absolute_url(), **arguments | {"study_id": study.pk})
    study.save(update_fields=["job"])


def find_pairs(member: Membership, study: Study) -> None:
    _queue(member, study, tasks.find_pairs, f"Find pairs for “{study}”")


def distinct_pairs(listed: pl.DataFrame) -> pl.DataFrame:
    """Each pair of two different concepts, once."""
    ordered = pairs.in_code_order(listed).filter(pl.col("code_a") != pl.col("code_b"))
    distinct = ordered.unique(["code_a", "code_b"], keep="first", maintain_order=True)
    if not 0 < distinct.height <= MAX_PAIRS:
        raise InputError(f"There are {distinct.height:,} pairs of different concepts. Bring from 1 to {MAX_PAIRS:,}.")
    return distinct.select(name for name in PAIR_COLUMNS if name in distinct.columns)


@transaction.atomic
def deliver(
    member: Membership, study: Study, listed: pl.DataFrame, answers: Mapping[str, pl.DataFrame] | None = None
) -> Study:
    """Have a worker score those of `listed` that are new to the study. `answers` holds `ratings` and `rulings`."""
    study, listed, delivery = raters.locked(study), distinct_pairs(listed), uuid.uuid4().hex
    if study.source == Study.Source.NOTES and not study.pair_count:
        raise ConflictError(f"“{study}” has yet to find its own pairs. Add others afterwards.")
    title = f"Add {'ratings' if answers else 'pairs'} to “{study}”"
    _queue(member, study, tasks.add_pairs, title, delivery=delivery)
    with publishing(study.folder / delivery) as attempt:
        for name, frame in {"pairs": listed, **(answers or {})}.items():
            frame.write_parquet(attempt / f"{name}.parquet")
    audit.record(member, "added pairs", study, pairs=listed.height)
    return study


def add_pairs(member: Membership, study: Study, listed: Sequence[Mapping[str, str]]) -> Study:
    """`deliver`, for pairs whose codes are as yet unchecked."""
    frame = pl.DataFrame(listed, dict.fromkeys(["code_a", "code_b"], pl.String))
    study.release.terminology().positions(pl.concat(frame.get_columns()))
    return deliver(member, study, frame)


def _failed(study: Study) -> Study:
    study = raters.locked(study)
    if study.job is None or study.job.is_open or study.job.is_done:
        raise ConflictError("This study has no failed or cancelled run.")
    return study


@transaction.atomic
def run_again(member: Membership, study: Study, lexical: bool = False) -> Study:
    """Start a failed or cancelled run again. `lexical` does without the language model."""
    study = _failed(study)
    assert study.job is not None
    if lexical:
        if study.pair_count and study.similarity_options.uses_model:
            raise ConflictError("This study's pairs were scored with the language model, so new ones must be too.")
        raters.revise(study, options=replace(study.similarity_options, lexical=True).to_json())
    _queue(member, study, find_task(study.job.task), study.job.title, **study.job.arguments)
    audit.record(member, "restarted run", study, lexical=lexical)
    return study


@transaction.atomic
def dismiss_run(member: Membership, study: Study) -> Study:
    """Forget the pairs that a failed or cancelled run was to add."""
    study = _failed(study)
    if study.source == Study.Source.NOTES and not study.pair_count:
        raise ConflictError("Without this run the study has no pairs. Start it again, or delete the study.")
    study.job = None
    study.save(update_fields=["job"])
    shutil.rmtree(study.folder, ignore_errors=True)
    audit.record(member, "dismissed run", study)
    return study
