"""A study's runs: finding its pairs in the notes, and scoring pairs that were brought to it."""

import shutil
from dataclasses import asdict
from typing import Any

import polars as pl
from django.db import transaction

from annotations.corpora.finding import ensure_mentions
from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.projects.models import Membership
from annotations.studies import contexts, frames, history, raters
from annotations.studies.models import Study
from annotations.studies.services import pairs, recording
from scoring.embeddings import load_encoder
from scoring.errors import InputError
from scoring.similarity import Contexts, discover, score_pairs
from scoring.similarity.options import MAX_PAIRS


def _read_notes(run: Run, study: Study) -> tuple[Contexts | None, dict[str, Any]]:
    """The study's contexts, and what it keeps of how they were made."""
    if study.corpus and study.mention_run is None:
        study.mention_run = ensure_mentions(run, study.corpus, study.release, contexts.mention_options(study))
    if study.pair_count and not study.has_notes:
        return None, {}
    found = contexts.load(study, run.progress)
    if found is None:
        return None, {}
    funnel = [asdict(step) for step in found.funnel]
    return found, {"mention_run": study.mention_run, "funnel": funnel, "note_types": found.note_types.to_dicts()}


def _write(run: Run, study: Study, scored: pl.DataFrame) -> dict[str, Any]:
    pairs.write(study, scored, run.progress)
    return {} if study.pair_count else {"practice": pairs.practice_pairs(study, scored)}


@task()
def find_pairs(run: Run, study_id: int) -> None:
    study = Study.objects.get(pk=study_id)
    counted, findings = _read_notes(run, study)
    assert counted is not None  # such a study cannot be started without notes
    snomed = study.snomed.terminology() if study.snomed else None
    found = discover(study.release.terminology(), counted, study.similarity_options, run.progress, snomed)
    if found.pairs.is_empty():
        raise InputError("No pair reaches the cut-off on note context. Start a study with a lower one.")
    findings |= _write(run, study, found.pairs)
    findings |= {"compared": found.compared, "note_threshold": found.note_threshold, "model": found.model}
    with run.finishing():
        study = raters.locked(study)
        pairs.publish(study, found.pairs, brackets=[asdict(bracket) for bracket in found.brackets], **findings)
    frames.scored_pairs(study)  # so that the first page need not decode the scores


def _score_new(run: Run, study: Study, new: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Any]]:
    if study.pair_count + new.height > 3 * MAX_PAIRS:
        raise InputError(f"A study holds at most {3 * MAX_PAIRS:,} pairs. Divide them among several.")
    counted, findings = _read_notes(run, study)
    options, snomed = study.similarity_options, study.snomed.terminology() if study.snomed else None
    scored = score_pairs(new, study.release.terminology(), counted, options, run.progress, snomed)
    if study.mention_run and counted is None:
        # The notes are deleted. Scores made without them could not be compared with those of the study's other pairs.
        scored = scored.with_columns(pl.lit(None, pl.Float64).alias(name) for name in study.measures)
    scored = scored.hstack(new.drop("code_a", "code_b"))
    findings["model"] = load_encoder(options.model).name if options.uses_model else ""
    return scored, findings | _write(run, study, scored)


def _discard_unpublished(study: Study) -> None:
    recording.discard_unpublished(study)
    pairs.discard_unpublished(study)


@task()
def tidy_up(run: Run, study_id: int, delivery: str) -> None:
    """After a run that failed or was cancelled. No other can be queued while this works."""
    with transaction.atomic():
        study = Study.objects.select_for_update().filter(pk=study_id).first()
    if study and not study.is_running:
        _discard_unpublished(study)


@task(cleanup=tidy_up)
def add_pairs(run: Run, study_id: int, delivery: str) -> None:
    """Score the pairs that `services.runs.deliver` left, and record the ratings and rulings that came with them."""
    study = Study.objects.get(pk=study_id)
    _discard_unpublished(study)
    folder = study.folder / delivery
    brought = {file.stem: pl.read_parquet(file) for file in folder.iterdir()}
    new = brought["pairs"].join(frames.scored_pairs(study), on=["code_a", "code_b"], how="anti", maintain_order="left")
    if study.source == Study.Source.NOTES:  # so that the methods can tell these from the pairs that it found itself
        new = new.drop("found_by", strict=False)
    scored, findings = _score_new(run, study, new) if new.height else (new, {})
    written = rulings = None
    if "ratings" in brought:
        written = recording.write(study, brought["ratings"], progress=run.progress)
        rulings = recording.with_pair_ids(study, brought["rulings"])
    with run.finishing():
        study, member = raters.locked(study), Membership(project=study.project, user=run.job.user)
        if written:
            recording.publish(member, study, written)
        if rulings is not None:
            recording.record_rulings(member, study, rulings)
        if new.height:
            pairs.publish(study, scored, **findings)
    shutil.rmtree(folder)
    frames.scored_pairs(study)
    history.checkpoint(study)
