"""The pairs behind a figure, and two studies side by side."""

from collections.abc import Mapping
from functools import lru_cache
from uuid import UUID

import polars as pl
from django.shortcuts import get_object_or_404

from annotations.projects.models import Membership
from annotations.studies import blinding, frames
from annotations.studies.dashboard import learning
from annotations.studies.dashboard.choices import Choice, title_of
from annotations.studies.dashboard.panels.parts import Table, estimate, number, p_value, words
from annotations.studies.models import Study
from scoring.errors import InputError
from scoring.stats.agreement import pairs_in_cell
from scoring.stats.comparison import Comparison, compare
from scoring.stats.consensus import ANSWERS
from scoring.stats.estimate import to_json
from scoring.stats.learned import LEARNED

CELL = ("first", "first_answer", "second", "second_answer")
_SHOWN = ("pair", "code_a", "label_a", "code_b", "label_b")


def cell_pairs(study: Study, query: Mapping[str, str]) -> pl.DataFrame:
    """The pairs to which two raters gave the answers that `query` names."""
    first, first_answer, second, second_answer = (query.get(name, "") for name in CELL)
    if not (first and second and first != second and {first_answer, second_answer} <= set(ANSWERS)):
        raise InputError(f"Name two raters and an answer of each, with {', '.join(CELL)}.")
    found = pairs_in_cell(frames.ratings(study), {first: first_answer, second: second_answer})
    return frames.scored_pairs(study).filter(pl.col("pair").is_in(found)).select(*_SHOWN, value="score")


def ranked_pairs(study: Study, choice: Choice) -> pl.DataFrame:
    """The unrated pairs, with the learned model's chance that each is similar, best first."""
    model, _ = learning.latest_model(study, choice)
    unrated = model.added_to(learning.judged_pairs(study, choice.policy)).in_pool(choice.pool).unrated().frame
    return (
        unrated.select(*_SHOWN, value=LEARNED).drop_nulls("value").sort("value", descending=True, maintain_order=True)
    )


def find_other(member: Membership, study: Study, other_id: str) -> Study:
    if not (other_id.isascii() and other_id.isdecimal() and len(other_id) < 12):
        raise InputError("Choose the study to compare with, by its id, as `other`.")
    other = get_object_or_404(member.project.studies.exclude(pk=study.pk), pk=other_id)
    blinding.require_sight(member, other)
    return other


@lru_cache(maxsize=4)
def _comparison(study: Study, other: Study, *versions: tuple[UUID, int]) -> Comparison:
    return compare(learning.judged_pairs(study, study.policy), learning.judged_pairs(other, other.policy))


def comparison(study: Study, other: Study) -> Comparison:
    """Each study's verdicts follow its own policy."""
    return _comparison(study, other, (study.uid, study.revision), (other.uid, other.revision))


def comparison_tables(study: Study, other: Study, found: Comparison) -> dict[str, Table]:
    reversed_here = frames.scored_pairs(study).filter(pl.col("pair").is_in([it.first_pair for it in found.reversals]))
    labels = {pair: f"{a} ↔ {b}" for pair, a, b in reversed_here.select("pair", "label_a", "label_b").rows()}
    verdicts = {True: "Similar", False: "Not similar"}
    reversals = [
        [
            words(labels[it.first_pair]),
            words(verdicts[it.similar_in_first], study.url("pair", it.first_pair)),
            words(verdicts[not it.similar_in_first], other.url("pair", it.second_pair)),
        ]
        for it in found.reversals
    ]
    measures = [
        [
            words(title_of(name)),
            estimate(it["first"]["auc"]),
            estimate(it["second"]["auc"]),
            estimate(it["second"]["difference"] and it["second"]["difference"]["estimate"], "+.3f"),
            p_value(it["second"]["difference"]),
        ]
        for name, it in to_json(found.measures).items()
    ]
    counts = [[words(verdicts[bool(row)]), *map(number, found.confusion[row][::-1])] for row in (1, 0)]
    return {
        "verdicts": Table(["In this study", "Similar in the other", "Not similar in the other"], counts),
        "reversals": Table(["Pair", "In this study", "In the other"], reversals),
        "measures": Table(["Measure", "AUC here", "AUC in the other", "Other minus this", "p"], measures),
    }
