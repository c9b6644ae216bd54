"""A study's pairs, ratings and rulings as frames. These apply no blinding: their callers do."""

import threading
from collections import OrderedDict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

import polars as pl
from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.functions import Cast

from annotations.studies.models import Pair, Study
from scoring.cache import derived
from scoring.stats.consensus import Policy, judge, latest_ratings

PAIR_TEXT = ("code_a", "code_b", "label_a", "label_b", "pool", "bracket", "found_by")
_HISTORY = {
    "pair": pl.Int64,
    "rater_id": pl.Int64,
    "answer": pl.String,
    "comment": pl.String,
    "flagged": pl.String,
    "seconds": pl.Float64,
    "swapped": pl.Boolean,
    "path_shown": pl.Boolean,
}
_STUDIES_KEPT = 8
_FORMAT = 1


def fetch(rows: QuerySet[Any], schema: Mapping[str, Any], **as_text: str) -> pl.DataFrame:
    """Fields of `rows`, without Django's work on each value. `as_text` names further fields for polars to parse."""
    texts = {name: Cast(field, TextField()) for name, field in as_text.items()}
    with connection.cursor() as cursor:
        cursor.execute(*rows.annotate(**texts).values_list(*schema, *texts).query.sql_with_params())
        return pl.DataFrame(cursor.fetchall(), {**schema, **dict.fromkeys(texts, pl.String)}, orient="row")


@lru_cache(maxsize=_STUDIES_KEPT)
def _scored_pairs(study_id: int, uid: UUID, count: int, measures: tuple[str, ...]) -> pl.DataFrame:
    def build(folder: Path) -> None:
        rows = Pair.objects.filter(study=study_id, number__lt=count).order_by("number")
        frame = fetch(rows, {"id": pl.Int64, **dict.fromkeys(PAIR_TEXT, pl.String)}, text="scores")
        scores = pl.col("text").str.json_decode(pl.Struct(dict.fromkeys(measures, pl.Float64))).struct.unnest()
        frame.select(pl.col("id").alias("pair"), *PAIR_TEXT, scores).write_parquet(folder / "pairs.parquet")

    return pl.read_parquet(derived("study-pairs", [uid.hex, count, measures, _FORMAT], build) / "pairs.parquet")


def scored_pairs(study: Study) -> pl.DataFrame:
    """`pair` (its id), `PAIR_TEXT` and a column per measure, in the study's random order."""
    return _scored_pairs(study.pk, study.uid, study.pair_count, tuple(study.measures or ["score"]))


def rulings(study: Study) -> pl.DataFrame:
    """`pair`, `ruling`, `ruling_comment` and `ruled_by`, for each pair with a standing ruling."""
    rows = study.rulings.values_list("pair", "answer", "comment", "user__username")
    schema = {"pair": pl.Int64, "ruling": pl.String, "ruling_comment": pl.String, "ruled_by": pl.String}
    frame = pl.DataFrame(list(rows), schema, orient="row")
    return frame.filter(pl.col("pair").is_last_distinct(), pl.col("ruling") != "")


def pairs(study: Study) -> pl.DataFrame:
    """`scored_pairs`, with each one's `ruling`."""
    return scored_pairs(study).join(
        rulings(study).select("pair", "ruling"), on="pair", how="left", maintain_order="left"
    )


# The ratings up to a revision never change, so a process that has read them once needs only the later ones.
_read: OrderedDict[UUID, tuple[int, pl.DataFrame]] = OrderedDict()
_reading = threading.Lock()


def _ratings_between(study: Study, after: int) -> pl.DataFrame:
    rows = study.ratings.filter(revision__gt=after, revision__lte=study.revision).order_by("revision", "pk")
    frame = fetch(rows, {"revision": pl.Int64, **_HISTORY}, time="rated_at")
    # Django's connections are in UTC, which PostgreSQL alone spells out.
    time = pl.col("time").str.strip_suffix("+00").str.to_datetime("%F %T%.f", time_unit="us", time_zone="UTC")
    return frame.with_columns(pl.col("answer").replace("", None), rated_at=time).drop("time")


def history(study: Study) -> pl.DataFrame:
    """Every rating up to `study.revision`, oldest first. A null answer is an undo."""
    with _reading:
        revision, frame = _read.pop(study.uid, (-1, None))
        if frame is None or revision < study.revision:
            later = _ratings_between(study, revision)
            if frame is None or later.height:
                frame = later if frame is None else pl.concat([frame, later], rechunk=True)
            # Not the study's own revision: its transaction may yet roll back, and a rating take that number.
            revision = frame["revision"][-1] if frame.height else -1
        _read[study.uid] = revision, frame
        if len(_read) > _STUDIES_KEPT:
            _read.popitem(last=False)
    schema = {"id": pl.Int64, "name": pl.String, "simulated": pl.Boolean}
    names = fetch(study.raters.all(), schema).rename({"id": "rater_id", "name": "rater"})
    named = frame.filter(pl.col("revision") <= study.revision).join(names, on="rater_id", maintain_order="left")
    return named.select("pair", "rater", pl.exclude("pair", "rater", "revision"))


def ratings(study: Study) -> pl.DataFrame:
    """Each rater's standing answer or skip for each pair, oldest first."""
    return latest_ratings(history(study))


def judged(study: Study, policy: Policy | None = None) -> pl.DataFrame:
    """`pairs`, with the counts of answers and the consensus, under the study's own policy unless another is given."""
    return judge(pairs(study), history(study), policy or study.policy)
