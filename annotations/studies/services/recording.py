"""Recording many ratings at once: those made elsewhere, and those of simulated raters."""

from collections.abc import Mapping

import polars as pl
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotations.projects import audit, bulk
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, User
from annotations.studies import frames, raters
from annotations.studies.models import Answer, Assignment, Rater, Rating, Ruling, Study
from annotations.studies.models.ratings import MAX_COMMENT
from annotations.studies.services.pairs import in_code_order
from scoring.errors import InputError

MAX_RATERS = 200
MAX_NAME = 150


def require_unclosed(study: Study) -> None:
    if study.state == Study.State.CLOSED:
        raise ConflictError(f"“{study}” is closed. A researcher can reopen it.")


def check_outside_ratings(study: Study, ratings: pl.DataFrame) -> None:
    """A file can add raters, but can never speak for someone who rates here."""
    names = ratings["rater"].unique().sort().to_list()
    if len(names) > MAX_RATERS or any(len(name) > MAX_NAME for name in names):
        raise InputError(
            f"A file may have {MAX_RATERS} raters, with names of {MAX_NAME} characters. Is that the column of raters?"
        )
    if here := study.raters.filter(name__in=names, done__gt=0).exclude(user=None).first():
        raise InputError(f"{here} has rated in this study, and an import cannot change that. Rename or remove them.")
    if "comment" in ratings.columns and (ratings["comment"].str.len_chars() > MAX_COMMENT).any():
        raise InputError(f"A comment has more than {MAX_COMMENT:,} characters. Shorten it.")


def _outside_rater(study: Study, name: str) -> Rater:
    if study.raters.filter(name=name).exclude(user=None).exists():
        name = f"{name} (imported)"
    return study.raters.get_or_create(user=None, name=name, defaults={"simulated": "simulated" in name.lower()})[0]


def _with_pair_ids(study: Study, rows: pl.DataFrame) -> pl.DataFrame:
    known = frames.fetch(study.pairs, {"id": pl.Int64, "code_a": pl.String, "code_b": pl.String})
    rows = in_code_order(rows).join(known, on=["code_a", "code_b"], how="left", maintain_order="left")
    if (strangers := rows.filter(pl.col("id").is_null())).height:
        raise InputError(f"{strangers['code_a'][0]} and {strangers['code_b'][0]} are not a pair of “{study}”.")
    return rows.rename({"id": "pair_id"})


def _recount(study: Study, people: list[Rater]) -> None:
    claims = Assignment.objects.filter(pair=OuterRef("pk")).exclude(answer=Answer.SKIP).order_by().values("pair")
    study.pairs.update(claims=Coalesce(Subquery(claims.annotate(count=Count("pk")).values("count")), 0))
    for rater in people:
        Rater.objects.filter(pk=rater.pk).update(done=rater.assignments.exclude(answer="").count())
    raters.offer_again(study)


@transaction.atomic
def record_ratings(
    member: Membership, study: Study, ratings: pl.DataFrame, users: Mapping[str, User] | None = None
) -> int:
    """Add the rows that say something new, and return how many those are.

    `ratings` has `code_a`, `code_b`, `rater` and `answer`, and may have `comment`, `rated_at` and `seconds`. `users`
    gives the accounts behind any of the raters' names; the other raters are outsiders.
    """
    study, users = raters.locked(study), users or {}
    require_unclosed(study)
    check_outside_ratings(study, ratings.filter(~pl.col("rater").is_in(list(users))))
    people = {
        name: raters.enrol(study, users[name]) if name in users else _outside_rater(study, name)
        for name in ratings["rater"].unique(maintain_order=True)
    }
    optional = {"comment": pl.lit(""), "rated_at": pl.lit(timezone.now()), "seconds": pl.lit(None, pl.Float64)}
    rows = _with_pair_ids(study, ratings).with_columns(
        **{name: value for name, value in optional.items() if name not in ratings.columns},
        rater_id=pl.col("rater").replace_strict({name: r.pk for name, r in people.items()}, return_dtype=pl.Int64),
    )
    key, words = ["pair_id", "rater_id"], ["answer", "comment"]
    theirs = Assignment.objects.filter(rater__in=people.values())
    held = frames.fetch(theirs, dict.fromkeys(["id", *key], pl.Int64) | dict.fromkeys(words, pl.String))
    rows = rows.unique(key, keep="last", maintain_order=True)
    rows = rows.join(held, on=key + words, how="anti", maintain_order="left")
    if rows.is_empty():
        return 0

    raters.revise(study, first_rated=study.first_rated or timezone.now())
    for replaced in held.join(rows, on=key, how="semi").iter_slices(10_000):
        Assignment.objects.filter(pk__in=replaced["id"].to_list()).delete()
    assignments = rows.select(*key, *words, flagged=pl.lit(""), swapped=False)
    bulk.insert_rows(Assignment, assignments.columns, assignments.iter_rows())
    time = pl.col("rated_at").dt.convert_time_zone("UTC").dt.to_string("%F %T%.6f")
    history = rows.select(*key, *words, "seconds", time, flagged=pl.lit(""), study_id=study.pk, revision=study.revision)
    bulk.insert_rows(Rating, history.columns, history.iter_rows())
    _recount(study, list(people.values()))
    audit.record(member, "recorded ratings", study, ratings=rows.height, raters=[r.name for r in people.values()])
    return rows.height


@transaction.atomic
def record_rulings(member: Membership, study: Study, rulings: pl.DataFrame) -> None:
    """Rulings made elsewhere (`code_a`, `code_b`, `ruling`), for the pairs that have none here."""
    study = raters.locked(study)
    ruled = frames.rulings(study)["pair"].implode()
    rows = _with_pair_ids(study, rulings).filter(~pl.col("pair_id").is_in(ruled)).select("pair_id", "ruling")
    if rows.height:
        Ruling.objects.bulk_create(
            Ruling(study=study, pair_id=pair_id, user=member.user, answer=answer, comment="Imported")
            for pair_id, answer in rows.iter_rows()
        )
        raters.revise(study)
