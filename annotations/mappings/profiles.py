"""Residents' ICF profiles. They are patient data, so they are built, kept and deleted inside their set's folder."""

import shutil
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Max, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from annotations.imports.services import forget
from annotations.jobs.registry import task
from annotations.jobs.run import Run
from annotations.jobs.services import enqueue
from annotations.mappings.classifications import last_classification, rules_of
from annotations.mappings.models import AssessmentSet, ProfileRun, Version
from annotations.mappings.sheets import loaded
from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, Role
from scoring.cache import publishing
from scoring.errors import InputError
from scoring.mapping.answers import Finding
from scoring.mapping.profile import Profiles, build_profiles

LISTERS = (Role.RESEARCHER, Role.OWNER)  # an owner sees that a set exists, to delete it, but nothing in it
ANSWERS = "answers.parquet"
_TABLES = ("residents", "categories", "evidence", "unused")
_WHOSE, _CATEGORY = ["resident", "assessment"], ["category", "perspective"]


def assessment_sets(member: Membership) -> QuerySet[AssessmentSet]:
    """Each has `built_from`, the number of the version that its profiles come from."""
    built_from = Max("runs__version__number", filter=Q(runs__finished__isnull=False))
    found = AssessmentSet.objects.filter(map__project=member.project).select_related("map")
    return found.annotate(built_from=built_from).order_by("-pk")


def _write(profiling: ProfileRun) -> None:
    assessments, version = profiling.assessments, profiling.version
    rules = rules_of(assessments.map, profiling.classified_to)
    answers = pl.read_parquet(assessments.folder / ANSWERS)
    profiles = build_profiles(answers, loaded(version.links), version.source.terminology(), rules)
    with publishing(profiling.folder) as folder:
        for name in _TABLES:
            getattr(profiles, name).write_parquet(folder / f"{name}.parquet", row_group_size=50_000)


@task()
def make_profiles(run: Run, run_id: int) -> None:
    profiling = ProfileRun.objects.select_related("assessments__map").filter(pk=run_id, job=run.job).first()
    if profiling is None:
        return
    assessments = profiling.assessments
    try:
        run.progress("Applying the map to each assessment")
        _write(profiling)
    finally:
        if not AssessmentSet.objects.filter(pk=assessments.pk).exists():  # deleted meanwhile
            shutil.rmtree(assessments.folder, ignore_errors=True)
    replaced = [earlier.folder for earlier in assessments.runs.filter(pk__lt=run_id)]
    with run.finishing():
        ProfileRun.objects.filter(pk=run_id).update(finished=timezone.now())
        assessments.runs.filter(pk__lt=run_id).delete()
    for folder in replaced:
        shutil.rmtree(folder, ignore_errors=True)


@transaction.atomic
def start_profiles(member: Membership, assessments: AssessmentSet, version: Version | None = None) -> ProfileRun:
    """Apply a published version, by default the latest, with the answers as they are classified now."""
    map = assessments.map.lock()
    version = version or map.versions.defer("links").first()
    if version is None:
        raise InputError("Profiles come from a published version. Ask a curator to publish the map first.")
    if any(earlier.job and earlier.job.is_open for earlier in assessments.runs.select_related("job")):
        raise ConflictError("These profiles are already being built.")
    profiling = ProfileRun.objects.create(
        assessments=assessments, version=version, classified_to=last_classification(map)
    )
    title, url = f"Build the profiles of {assessments}", assessments.get_absolute_url()
    profiling.job = enqueue(make_profiles, member, title, url, run_id=profiling.pk)
    profiling.save()
    audit.record(member, "built profiles", assessments, version=version.number)
    return profiling


def finished_run(assessments: AssessmentSet) -> ProfileRun | None:
    return assessments.runs.exclude(finished=None).select_related("version").defer("version__links").first()


def _table(assessments: AssessmentSet, name: str) -> pl.LazyFrame:
    if (profiling := finished_run(assessments)) is None:
        raise ConflictError("The profiles of these assessments have not been built yet.")
    return pl.scan_parquet(profiling.folder / f"{name}.parquet")


def unused_items(assessments: AssessmentSet) -> pl.DataFrame:
    return _table(assessments, "unused").collect()


def residents(member: Membership, assessments: AssessmentSet) -> pl.DataFrame:
    """A row per assessment. Addresses and the audit trail use its `number`, so that they name no resident."""
    rows = _table(assessments, "residents").with_row_index("number", 1).collect()
    audit.record(member, "listed profiles", assessments)
    return rows


def _one(assessments: AssessmentSet, number: int) -> tuple[dict[str, Any], pl.DataFrame, pl.DataFrame]:
    """An assessment's row, its categories with a problem, and all its answers."""
    everyone = _table(assessments, "residents").collect()
    if not 1 <= number <= everyone.height:
        raise Http404
    resident = everyone.row(number - 1, named=True) | {"number": number, "of": everyone.height}
    own = {name: resident[name] for name in _WHOSE}
    categories, evidence = (_table(assessments, name).filter(**own).collect() for name in ("categories", "evidence"))
    return resident, categories, evidence


def traced_profile(assessments: AssessmentSet, number: int) -> pl.DataFrame:
    _, categories, evidence = _one(assessments, number)
    return evidence.join(categories, on=_CATEGORY, how="semi", maintain_order="left")


def open_profile(member: Membership, assessments: AssessmentSet, number: int) -> dict[str, Any]:
    """One assessment's categories with a recorded problem, each with the answers behind it, and its other answers."""
    resident, categories, evidence = _one(assessments, number)
    audit.record(member, "opened profile", assessments, number=number)
    named = [*_CATEGORY, "category_label"]
    evidence = evidence.sort(*_CATEGORY, pl.col("finding").cast(pl.Enum(Finding)), "item")  # problems first
    traces = evidence.group_by(named, maintain_order=True).agg(answers=pl.struct(pl.exclude(*named, *_WHOSE)))
    problems = traces.join(categories.select(*_CATEGORY, "qualifier"), on=_CATEGORY, maintain_order="left")
    others = traces.join(categories, on=_CATEGORY, how="anti", maintain_order="left")
    return resident | {"problems": problems.to_dicts(), "others": others.to_dicts()}


def all_profiles(assessments: AssessmentSet) -> Profiles:
    return Profiles(*(_table(assessments, name).collect() for name in _TABLES))


def delete_assessments(member: Membership, assessments: AssessmentSet) -> None:
    """The files go first: if that is cut short, the set is still listed and can be deleted again."""
    folder = assessments.folder
    if folder.exists():
        shutil.rmtree(folder)
    with transaction.atomic():
        forget(assessments)
        audit.record(member, "deleted assessments", assessments, assessments=assessments.assessment_count)
        assessments.delete()
    shutil.rmtree(folder, ignore_errors=True)  # a worker may have written into it meanwhile
