"""Recording many ratings at once: those made elsewhere, and those of simulated raters.

They are written in short steps beside the people who are rating, under a revision far ahead of the study's. Nothing
reads beyond a study's revision, so all of them appear together when `publish` moves it there.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.db import transaction
from django.db.models import Count, OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from annotations.projects import audit, bulk
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership, User
from annotations.studies import frames, raters
from annotations.studies.fetching import fetch
from annotations.studies.models import Answer, Assignment, Pair, Rater, Rating, Ruling, Study
from annotations.studies.models.ratings import MAX_COMMENT
from annotations.studies.services.pairs import in_code_order
from scoring.errors import InputError
from scoring.progress import Progress, silent

MAX_RATERS = 200
MAX_NAME = 150
LEAP = 10**9  # far more revisions than a study could go through during an import

_KEY = ["pair_id", "rater_id"]
_SAID = ["answer", "comment", "flagged"]
_UNKNOWN = {
    "comment": pl.lit(""),
    "flagged": pl.lit(""),
    "seconds": pl.lit(None, pl.Float64),
    "swapped": pl.lit(None, pl.Boolean),
    "path_shown": pl.lit(None, pl.Boolean),
}


@dataclass(frozen=True)
class Written:
    """Ratings that are stored but do not count yet."""

    revision: int
    count: int
    raters: list[Rater]  # with the counters that they will have


def require_unclosed(study: Study) -> None:
    if study.state == Study.State.CLOSED:
        raise ConflictError(f"“{study}” is closed. A researcher can reopen it.")


def _name_key(name: str) -> str:
    return " ".join(name.casefold().split()).removeprefix("rater_")


def with_known_names(study: Study, ratings: pl.DataFrame) -> pl.DataFrame:
    """Spell each rater as the study does, or "dr cho" and the column "rater_Dr Cho" would count Dr Cho again."""
    known, given = list(study.raters.order_by("-pk").values_list("name", flat=True)), set(ratings["rater"].unique())
    free = {_name_key(name): name for name in known if name not in given}
    spellings = {name: free.pop(_name_key(name), name) for name in sorted(given.difference(known))}
    return ratings.with_columns(pl.col("rater").replace(spellings))


def count_changed(study: Study, ratings: pl.DataFrame) -> int:
    """How many of the outsiders' standing answers these would change."""
    standing = fetch(
        Assignment.objects.filter(rater__study=study, rater__user=None).order_by(),
        dict.fromkeys(["pair__code_a", "pair__code_b", "rater__name", "answer"], pl.String),
    )
    standing.columns = ["code_a", "code_b", "rater", "before"]
    both = in_code_order(ratings).join(standing, on=["code_a", "code_b", "rater"])
    return both.filter(pl.col("answer") != pl.col("before")).height


def check_outside_ratings(study: Study, ratings: pl.DataFrame) -> None:
    """A file can add raters, but can never speak for someone who rates here."""
    names = ratings["rater"].unique().sort().to_list()
    if len(names) > MAX_RATERS or any(len(name) > MAX_NAME for name in names):
        raise InputError(
            f"A file may have {MAX_RATERS} raters, with names of {MAX_NAME} characters. Is that the column of raters?"
        )
    if here := study.raters.filter(name__in=names, done__gt=0).exclude(user=None):
        raise InputError(
            f"A file cannot answer for someone who has rated in this study: {', '.join(sorted(map(str, here)))}. "
            "Take their answers out of the file or, if it means someone else, change the name there."
        )
    if "comment" in ratings.columns and (ratings["comment"].str.len_chars() > MAX_COMMENT).any():
        raise InputError(f"A comment has more than {MAX_COMMENT:,} characters. Shorten it.")


def _outside_rater(study: Study, name: str) -> Rater:
    if study.raters.filter(name=name).exclude(user=None).exists():
        name = f"{name} (imported)"
    return study.raters.get_or_create(user=None, name=name, defaults={"simulated": "simulated" in name.lower()})[0]


def with_pair_ids(study: Study, rows: pl.DataFrame) -> pl.DataFrame:
    """Add each row's `pair_id`. Its pair may be one that the same run is about to publish."""
    known = fetch(Pair.objects.filter(study=study), {"id": pl.Int64, "code_a": pl.String, "code_b": pl.String})
    rows = in_code_order(rows).join(known, on=["code_a", "code_b"], how="left", maintain_order="left")
    if (strangers := rows.filter(pl.col("id").is_null())).height:
        raise InputError(f"{strangers['code_a'][0]} and {strangers['code_b'][0]} are not a pair of “{study}”.")
    return rows.rename({"id": "pair_id"})


def _assignments(rater_ids: pl.Series) -> pl.DataFrame:
    theirs = Assignment.objects.filter(rater__in=rater_ids.unique().to_list()).order_by()
    return fetch(theirs, dict.fromkeys(["id", *_KEY], pl.Int64) | dict.fromkeys(_SAID, pl.String))


def _reported(rows: pl.DataFrame, stage: str, progress: Progress) -> Iterator[tuple[Any, ...]]:
    for at, part in enumerate(rows.iter_slices(1000)):
        progress(stage, 1000 * at / rows.height)
        yield from part.iter_rows()


def _batches(ids: pl.Series) -> Iterator[list[int]]:
    start = 0
    for size in bulk.slices():
        if start >= len(ids):
            return
        yield ids.slice(start, size).to_list()
        start += size


def _assign(study: Study, touched: pl.DataFrame, wanted: pl.DataFrame, progress: Progress = silent) -> None:
    """Give the `touched` raters and pairs only the `wanted` assignments, and count those pairs' claims again."""
    for ids in _batches(_assignments(touched["rater_id"]).join(touched, on=_KEY, how="semi")["id"]):
        Assignment.objects.filter(pk__in=ids).delete()
    rows = wanted.select(*_KEY, *_SAID, swapped=False).sort(_KEY)
    bulk.insert_rows(Assignment, rows.columns, _reported(rows, "Updating the raters' queues", progress))
    claims = Assignment.objects.filter(pair=OuterRef("pk")).exclude(answer=Answer.SKIP).order_by().values("pair")
    counted = Coalesce(Subquery(claims.annotate(count=Count("pk")).values("count")), 0)
    for ids in _batches(touched["pair_id"].unique().sort()):
        with transaction.atomic():
            raters.locked(study)
            Pair.objects.filter(pk__in=ids).update(claims=counted)


def discard_unpublished(study: Study) -> None:
    """Undo what a `write` that was never published has done. The ratings go last, since they tell what to undo."""
    unpublished = study.ratings.filter(revision__gt=study.revision + LEAP // 2)
    touched = fetch(unpublished, dict.fromkeys(_KEY, pl.Int64))
    if touched.height:
        standing = frames.ratings(study).rename({"pair": "pair_id"})
        _assign(study, touched, standing.join(touched, on=_KEY, how="semi"))
        raters.offer_again(study)
        bulk.delete_rows(unpublished)
    study.raters.filter(user=None, done=0).delete()


def write(
    study: Study, ratings: pl.DataFrame, users: Mapping[str, User] | None = None, progress: Progress = silent
) -> Written | None:
    """Store the rows that say something new, if any do.

    `ratings` has `code_a`, `code_b`, `rater` and `answer`, and may have `rated_at` and the columns of `_UNKNOWN`.
    `users` gives the accounts behind any of the raters' names; the other raters are outsiders.
    """
    users, revision = users or {}, study.revision + LEAP
    check_outside_ratings(study, ratings.filter(~pl.col("rater").is_in(list(users))))
    with transaction.atomic():
        raters.locked(study)
        people = {
            name: raters.enrol(study, users[name]) if name in users else _outside_rater(study, name)
            for name in ratings["rater"].unique(maintain_order=True)
        }
    unknown = _UNKNOWN | {"rated_at": pl.lit(timezone.now())}
    rows = ratings.with_columns(
        **{name: value for name, value in unknown.items() if name not in ratings.columns},
        rater_id=pl.col("rater").replace_strict({name: r.pk for name, r in people.items()}, return_dtype=pl.Int64),
    )
    rows = with_pair_ids(study, rows.with_columns(pl.col("swapped") ^ (pl.col("code_a") > pl.col("code_b"))))
    rows = rows.unique(_KEY, keep="last", maintain_order=True)
    rows = rows.join(_assignments(rows["rater_id"]), on=_KEY + _SAID, how="anti", maintain_order="left")
    if rows.is_empty():
        return None

    time = pl.col("rated_at").dt.convert_time_zone("UTC").dt.to_string("%F %T%.6f")
    history = rows.select(*_KEY, "answer", *_UNKNOWN, time, study_id=study.pk, revision=pl.lit(revision, pl.Int64))
    bulk.insert_rows(Rating, history.columns, _reported(history.sort(_KEY), "Saving ratings", progress))
    _assign(study, rows, rows, progress)
    for rater in people.values():
        rater.done = rater.assignments.exclude(answer="").count()
        rater.skipped = rater.assignments.filter(answer=Answer.SKIP).count()
    return Written(revision, rows.height, list(people.values()))


def publish(member: Membership, study: Study, written: Written) -> None:
    """Let the ratings that `write` stored count, in a locked study."""
    require_unclosed(study)
    raters.revise(study, revision=written.revision, first_rated=study.first_rated or timezone.now())
    Rater.objects.bulk_update(written.raters, ["done", "skipped"])
    raters.offer_again(study)
    audit.record(member, "recorded ratings", study, ratings=written.count, raters=[it.name for it in written.raters])


@transaction.atomic
def record_ratings(
    member: Membership, study: Study, ratings: pl.DataFrame, users: Mapping[str, User] | None = None
) -> None:
    """`write` and `publish` in one transaction, for which any raters wait."""
    study = raters.locked(study)
    if written := write(study, ratings, users):
        publish(member, study, written)


def record_rulings(member: Membership, study: Study, rulings: pl.DataFrame) -> None:
    """Rulings made elsewhere (`pair_id`, `ruling`), for the pairs of a locked study that have none here."""
    rows = rulings.join(frames.rulings(study), left_on="pair_id", right_on="pair", how="anti").select(
        "pair_id",
        answer="ruling",
        study_id=study.pk,
        user_id=member.user.pk,
        comment=pl.lit("Imported"),
        ruled_at=pl.lit(f"{timezone.now():%F %T.%f}"),
    )
    if rows.height:
        bulk.insert_rows(Ruling, rows.columns, rows.iter_rows())
        raters.revise(study)
