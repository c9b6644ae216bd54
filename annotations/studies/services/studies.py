"""Starting a study, changing its protocol and its raters, and ending it."""

import shutil
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import ValidationError
from django.db import transaction
from django.shortcuts import get_object_or_404

from annotations.corpora.models import Corpus
from annotations.projects import audit, bulk
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, User
from annotations.studies import blinding, frames, raters
from annotations.studies.dashboard import results
from annotations.studies.models import Analysis, Pair, Rater, Study
from annotations.studies.services import recording, runs
from annotations.studies.services.recording import require_unclosed
from annotations.terminologies.models import Release
from scoring.errors import InputError
from scoring.similarity import SimilarityOptions
from scoring.similarity.filters import choose_note_types, concepts_in_scope, sections_left_out

SETTINGS = ("name", *Study.PROTOCOL, "raters_per_pair", "overlap", "show_path", "chain_groups")
_VERBS: dict[str, str] = {Study.State.OPEN: "opened", Study.State.PAUSED: "paused", Study.State.CLOSED: "closed"}


def _check(study: Study) -> None:
    try:
        study.clean_fields(exclude=[field.name for field in Study._meta.fields if field.name not in SETTINGS])
    except ValidationError as error:
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in error.message_dict.items())) from None


def _check_inputs(member: Membership, study: Study) -> None:
    if study.corpus is None and study.source == Study.Source.NOTES:
        raise InputError("Choose the notes to find pairs in, or choose to upload a list of pairs.")
    if study.corpus and not member.project.corpora.available().filter(pk=study.corpus.pk).exists():
        raise InputError("Those notes are not in this project, or have been deleted.")
    options = study.similarity_options
    if unknown := set(options.roots) - set(study.release.find(options.roots)):
        raise InputError(f"The code {min(unknown)[:40]} is not in {study.release}.")
    # A slip in these would otherwise stop the run only after it had read all the notes.
    sections_left_out(options)
    if options.groups or options.tags:
        concepts_in_scope(study.release.terminology(), options)
    if study.corpus and options.note_types:
        with study.corpus.in_use():
            types = study.corpus.notes().select("note_type").unique().collect()
        choose_note_types(types.with_columns(digest=0, mentions=0), options)


def start_study(
    member: Membership,
    release: Release,
    corpus: Corpus | None = None,
    options: Mapping[str, Any] | None = None,
    source: str = Study.Source.NOTES,
    pairs_from: Study | None = None,
    snomed: Release | None = None,
    **settings: Any,
) -> Study:
    """Queue the search for pairs, or the scoring of another study's. A study from a list waits for its import."""
    study = Study(project=member.project, created_by=member.user, release=release, corpus=corpus, **settings)
    study.source, study.snomed = Study.Source.LIST if pairs_from else source, snomed
    study.options = SimilarityOptions.from_json(options or {}).to_json()
    _check(study)
    _check_inputs(member, study)
    with transaction.atomic():
        study.save()
        audit.record(member, "started study", study, terminology=str(release), notes=str(corpus or ""))
        if pairs_from:
            return _copy_pairs(member, pairs_from, study)
        if study.source == Study.Source.NOTES:
            runs.find_pairs(member, study)
    return study


def _copy_pairs(member: Membership, original: Study, study: Study) -> Study:
    """Whoever has seen these pairs' scores there cannot rate them blind here."""
    blinding.require_sight(member, original)
    seen = original.raters.exclude(unblinded=None).values("user_id", "name", "simulated", "unblinded")
    Rater.objects.bulk_create(Rater(study=study, **fields) for fields in seen)
    raters.revise(study, brackets=original.brackets)
    return runs.deliver(member, study, frames.scored_pairs(original))


@transaction.atomic
def change_study(member: Membership, study: Study, **settings: Any) -> Study:
    study = raters.locked(study)
    changes = {name: value for name, value in settings.items() if value != getattr(study, name)}
    if changes.keys() - {"name", "chain_groups"}:
        require_unclosed(study)
    if study.first_rated and (frozen := [name for name in Study.PROTOCOL if name in changes]):
        raise ConflictError(f"Rating has begun, so this is fixed: {', '.join(frozen)}. Start a new study to change it.")
    if changes:
        vars(study).update(changes)
        _check(study)
        raters.revise(study, **changes)
        if changes.keys() & {"raters_per_pair", "overlap"}:
            raters.offer_again(study)
        audit.record(member, "changed study", study, settings=sorted(changes))
    return study


@transaction.atomic
def _move(member: Membership, study: Study, state: str) -> Study:
    study = raters.locked(study)
    if not study.pair_count:
        raise ConflictError("This study has no pairs yet.")
    if state != study.state:
        raters.revise(study, state=state)
        audit.record(member, f"{_VERBS[state]} study", study)
    return study


def _close(member: Membership, study: Study) -> Study:
    """A large study's figures take seconds, so they are worked out while it is paused and no lock is held."""
    with transaction.atomic():
        study = raters.locked(study)
        runs.require_idle(study)
        if not study.first_rated or study.state == Study.State.CLOSED:
            return _move(member, study, Study.State.CLOSED)
        paused = _move(member, study, Study.State.PAUSED)
    figures = results.final(paused)
    with transaction.atomic():
        study = raters.locked(study)
        runs.require_idle(study)
        if study.revision != paused.revision:
            raise ConflictError("Someone changed this study while its figures were being frozen. Close it again.")
        study = _move(member, study, Study.State.CLOSED)
        number = study.analyses.count() + 1
        Analysis.objects.create(study=study, number=number, frozen_by=member.user, results=figures)
        audit.record(member, "froze analysis", study, number=number)
    return study


def set_state(member: Membership, study: Study, state: str) -> Study:
    """Pause, close or open it. Closing freezes a numbered analysis."""
    if state not in _VERBS:
        raise InputError("A study can be open, paused or closed.")
    return _close(member, study) if state == Study.State.CLOSED else _move(member, study, state)


@transaction.atomic
def set_rater(member: Membership, study: Study, user_id: int, rates: bool) -> Rater:
    """Take a physician off the study, which hands their open pairs to the others, or put them back on it."""
    study = raters.locked(study)
    user = get_object_or_404(User, pk=user_id, memberships__project=study.project_id)
    rater = raters.enrol(study, user)
    if not raters.physicians(study).filter(user=user).exists() and (rates or not rater.assignments.exists()):
        raise InputError(f"{user} is not a physician of this project. An owner can give them that role.")
    if rates and rater.unblinded:
        raise ConflictError(f"{user} has seen this study's results, and so cannot rate it.")
    if rater.removed == rates:
        rater.removed = not rates
        rater.save(update_fields=["removed"])
        if rater.removed:
            raters.release(study, rater)
        audit.record(member, "added rater" if rates else "removed rater", study, rater=user.username)
    return rater


def delete_study(member: Membership, study: Study) -> None:
    """Ratings are never deleted, so this is only for a study that has none."""
    with transaction.atomic():
        study = raters.locked(study)
        runs.require_idle(study)
        if study.first_rated or study.rulings.exists():
            raise ConflictError("This study has ratings, which are never deleted. Close it instead.")
        # Nobody can rate it from here on, so its pairs can go in short steps.
        raters.revise(study, state=Study.State.PREPARING, pair_count=0, job=None, source=Study.Source.NOTES)
        audit.record(member, "deleted study", study)
    recording.discard_unpublished(study)
    blinding.remember_sight(study)
    bulk.delete_rows(Pair.objects.filter(study=study))
    shutil.rmtree(study.folder, ignore_errors=True)
    study.delete()
