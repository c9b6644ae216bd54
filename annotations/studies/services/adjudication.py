"""Disagreements between raters, and the rulings that settle them. A ruling never changes a rating."""

from typing import Any

import polars as pl
from django.db import transaction

from annotations.projects import audit
from annotations.projects.errors import ConflictError
from annotations.projects.models import Membership
from annotations.studies import blinding, frames, raters
from annotations.studies.models import Pair, Ruling, Study
from annotations.studies.services.recording import require_unclosed
from scoring.stats.consensus import ANSWERS


def disputes(study: Study, ruled: bool | None = None) -> pl.DataFrame:
    """The pairs whose answers fall on both sides, or that have a ruling. An adjudicator is shown no score."""
    has_ruling = pl.col("ruling").is_not_null()
    found = frames.judged(study).filter(pl.col("disputed") | has_ruling)
    found = found if ruled is None else found.filter(has_ruling == ruled)
    shown = found.select("pair", "code_a", "code_b", "label_a", "label_b", *ANSWERS)
    return shown.join(frames.rulings(study), on="pair", how="left", maintain_order="left")


def with_answers(study: Study, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Give each of a page of pairs its `ratings`."""
    by_pair: dict[int, dict[str, Any]] = {row["pair"]: row | {"ratings": []} for row in rows}
    for rating in frames.ratings(study).filter(pl.col("pair").is_in(list(by_pair))).sort("rater").to_dicts():
        by_pair[rating["pair"]]["ratings"].append(rating)
    return list(by_pair.values())


@transaction.atomic
def rule(member: Membership, study: Study, pair: Pair, answer: str | None, comment: str = "") -> None:
    """None withdraws the ruling."""
    study = raters.locked(study)
    blinding.require_sight(member, study)
    require_unclosed(study)
    if not pair.ratings.filter(revision__lte=study.revision).exists():
        raise ConflictError("Nobody has rated this pair, so there is nothing to rule on.")
    if (pair.rulings.values_list("answer", "comment").last() or ("", "")) == (answer or "", comment):
        return
    Ruling.objects.create(study=study, pair=pair, user=member.user, answer=answer or "", comment=comment)
    raters.revise(study)
    audit.record(member, "ruled on a pair" if answer else "withdrew a ruling", study)
