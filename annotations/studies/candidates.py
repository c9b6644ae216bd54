"""The candidate table, and the evidence behind one pair's scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl
from django.http import HttpRequest

from annotations.projects.models import Membership
from annotations.projects.pages.listing import Listing, listing
from annotations.studies import blinding, contexts, frames
from annotations.studies.models import Pair, Study
from annotations.terminologies.models import Release
from scoring.errors import InputError
from scoring.similarity import MEASURES, Explanation, Measure, SimilarityOptions, explain_pair, score_pairs
from scoring.terminology import Terminology
from scoring.terminology.paths import Step

OUTCOMES = {
    "similar": ("Similar", pl.col("similar")),
    "different": ("Not similar", ~pl.col("similar")),
    "waiting": ("Waiting for ratings", pl.col("similar").is_null()),
    "disputed": ("Raters disagree", pl.col("disputed")),
    "commented": ("With a comment", pl.col("comments") > 0),
    "flagged": ("With a flagged concept", pl.col("flags") > 0),
}


def table(
    request: HttpRequest,
    study: Study,
    measure: str = "score",
    least: float | None = None,
    most: float | None = None,
    pool: str = "",
    outcome: str = "",
    ids: Sequence[int] = (),
) -> Listing[pl.DataFrame]:
    """The pairs that pass the filters, searched and sorted by the request's `q` and `sort`."""
    rows = frames.judged(study)
    if measure not in rows.columns:
        raise InputError(f"This study has no such measure. It has: {', '.join(study.measures)}.")
    said = frames.ratings(study).filter((pl.col("comment") != "") | (pl.col("flagged") != ""))
    remarks = said.group_by("pair").agg(comments=(pl.col("comment") != "").sum(), flags=(pl.col("flagged") != "").sum())
    rows = rows.join(remarks, on="pair", how="left", maintain_order="left")
    rows = rows.with_columns(pl.col("comments", "flags").fill_null(0)).filter(
        pl.lit(True),
        True if least is None else pl.col(measure) >= least,
        True if most is None else pl.col(measure) <= most,
        pl.col("pool") == pool if pool else True,
        OUTCOMES[outcome][1] if outcome else True,
        pl.col("pair").is_in(ids) if ids else True,
    )
    sorts = {name: name for name in ("score", *study.measures, "label_a", "label_b", "answers")}
    return listing(request, rows, search=["label_a", "label_b", "code_a", "code_b"], sorts=sorts, default="-score")


@dataclass(frozen=True)
class Explained:
    scores: Mapping[str, float | None]
    evidence: Explanation
    terminology: Terminology

    @property
    def steps(self) -> list[tuple[str, Step, str]]:
        """Each step of the path as a sentence: a label, the relation, a label."""
        ends = [(it.start, it, it.end) if it.forward else (it.end, it, it.start) for it in self.evidence.path or ()]
        return [(self.terminology[source].label, step, self.terminology[target].label) for source, step, target in ends]

    @property
    def measures(self) -> list[tuple[Measure, float | None]]:
        return [(measure, self.scores[name]) for name, measure in MEASURES.items() if name in self.scores]

    def to_json(self) -> dict[str, Any]:
        path = self.evidence.path
        return {"scores": self.scores, **vars(self.evidence), "path": path and [vars(step) for step in path]}


def explain(study: Study, pair: Pair) -> Explained:
    counted = contexts.load(study) if study.has_notes else None
    terminology = study.release.terminology()
    evidence = explain_pair(pair.code_a, pair.code_b, terminology, counted, study.similarity_options)
    return Explained(pair.scores, evidence, terminology)


def compare(member: Membership, release: Release, code_a: str, code_b: str) -> Explained:
    """The measures that need neither notes nor a language model, for any two concepts."""
    blinding.require_sight_of_pair(member, code_a, code_b)
    terminology, options = release.terminology(), SimilarityOptions(lexical=True)
    row = score_pairs(pl.DataFrame({"code_a": [code_a], "code_b": [code_b]}), terminology, None, options).to_dicts()[0]
    scores = {name: value for name, value in row.items() if name in MEASURES}
    return Explained(scores, explain_pair(code_a, code_b, terminology, None, options), terminology)
