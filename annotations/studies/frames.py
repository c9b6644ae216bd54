"""A study's pairs, ratings and rulings as frames. These apply no blinding: their callers do."""

from functools import lru_cache
from pathlib import Path
from uuid import UUID

import polars as pl

from annotations.studies import history
from annotations.studies.fetching import fetch
from annotations.studies.models import Pair, Study
from scoring.cache import derived
from scoring.stats.consensus import Policy, judge

PAIR_TEXT = ("code_a", "code_b", "label_a", "label_b", "pool", "bracket", "found_by")
_FORMAT = 1


@lru_cache(maxsize=history.STUDIES_KEPT)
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


def ratings(study: Study) -> pl.DataFrame:
    """Each rater's standing answer or skip for each pair, oldest first."""
    return history.read(study).standing


@lru_cache(maxsize=history.STUDIES_KEPT)
def _judged(study: Study, uid: UUID, revision: int, policy: Policy) -> pl.DataFrame:
    return judge(pairs(study), ratings(study), policy)


def judged(study: Study, policy: Policy | None = None) -> pl.DataFrame:
    """`pairs`, with the counts of answers and the consensus, under the study's own policy unless another is given."""
    return _judged(study, study.uid, study.revision, policy or study.policy)
