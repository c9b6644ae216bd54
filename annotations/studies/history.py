"""Reading a study's ratings quickly. Those up to a revision never change, so only the later ones are ever fetched."""

import threading
from collections import OrderedDict
from dataclasses import dataclass
from pathlib import Path
from typing import Self
from uuid import UUID

import polars as pl

from annotations.studies.fetching import fetch
from annotations.studies.models import Study
from scoring.cache import derived

STUDIES_KEPT = 8
CHECKPOINT_EVERY = 10_000  # ratings
_FORMAT = 1
_MOST_PIECES = 20
_KEY = ["pair", "rater_id"]
_FIELDS = {
    "revision": pl.Int64,
    "pair": pl.Int64,
    "rater_id": pl.Int64,
    "answer": pl.String,
    "comment": pl.String,
    "flagged": pl.String,
    "seconds": pl.Float64,
    "swapped": pl.Boolean,
    "path_shown": pl.Boolean,
}


@dataclass(frozen=True)
class History:
    """Both frames are oldest first."""

    rows: pl.DataFrame  # every rating; a null answer is an undo
    standing: pl.DataFrame  # each rater's last row for each pair, unless that is an undo

    @classmethod
    def of(cls, rows: pl.DataFrame) -> Self:
        return cls(rows, rows.filter(pl.struct(_KEY).is_last_distinct(), pl.col("answer").is_not_null()))

    @property
    def revision(self) -> int:
        """Not the study's own: its transaction may yet roll back, and a rating take that number."""
        return int(self.rows["revision"][-1]) if self.rows.height else -1

    def followed_by(self, later: pl.DataFrame) -> "History":
        if later.is_empty():
            return self
        touched = pl.col("pair").is_in(later["pair"].implode())
        replaced = self.standing.filter(touched).join(later, on=_KEY, how="semi").select(_KEY)
        kept = (
            self.standing.join(replaced, on=_KEY, how="anti", maintain_order="left")
            if replaced.height
            else self.standing
        )
        return History(_stacked(self.rows, later), _stacked(kept, self.of(later).standing))


def _stacked(earlier: pl.DataFrame, later: pl.DataFrame) -> pl.DataFrame:
    """Adding rows copies nothing, until the pieces are so many that they slow down every use."""
    return pl.concat([earlier, later], rechunk=earlier.n_chunks() > _MOST_PIECES)


def _between(study: Study, after: int, until: int) -> pl.DataFrame:
    rows = study.ratings.filter(revision__gt=after, revision__lte=until).order_by("revision", "pk")
    frame = fetch(rows, _FIELDS, time="rated_at")
    raters = fetch(study.raters.all(), {"id": pl.Int64, "name": pl.String, "simulated": pl.Boolean})
    # Django's connections are in UTC, which PostgreSQL alone spells out.
    time = pl.col("time").str.strip_suffix("+00").str.to_datetime("%F %T%.f", time_unit="us", time_zone="UTC")
    frame = frame.with_columns(pl.col("answer").replace("", None), rated_at=time).drop("time")
    return frame.join(raters.rename({"id": "rater_id", "name": "rater"}), on="rater_id", maintain_order="left")


def checkpoint(study: Study) -> Path | None:
    """A file of all but a large study's newest ratings. Workers keep it ready, so that no page has to wait for it."""
    rows = study.ratings.filter(revision__lte=study.revision).order_by("revision", "pk")
    if not (count := rows.count() // CHECKPOINT_EVERY * CHECKPOINT_EVERY):
        return None
    # After a database is restored, other ratings may come to have the same revision, but not the same time.
    revision, time = rows.values_list("revision", "rated_at")[count - 1]
    key = [study.uid.hex, count, revision, time.isoformat(), _FORMAT]
    folder = derived(
        "study-ratings", key, lambda new: _between(study, -1, revision).write_parquet(new / "rows.parquet")
    )
    return folder / "rows.parquet"


_read: OrderedDict[UUID, History] = OrderedDict()
_reading = threading.Lock()


def read(study: Study) -> History:
    """The ratings up to `study.revision`."""
    with _reading:
        known = _read.pop(study.uid, None)
        if known is None:
            file = checkpoint(study)
            known = History.of(pl.read_parquet(file) if file else _between(study, -1, study.revision))
        if known.revision < study.revision:
            known = known.followed_by(_between(study, known.revision, study.revision))
        _read[study.uid] = known
        if len(_read) > STUDIES_KEPT:
            _read.popitem(last=False)
    if known.revision > study.revision:
        return History.of(known.rows.filter(pl.col("revision") <= study.revision))
    return known
