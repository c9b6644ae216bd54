"""A study's figures as one JSON document. The dashboard, the API, the report and a frozen analysis all show it."""

import threading
import time
from collections import OrderedDict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from uuid import UUID

import polars as pl
from django.db.models import Sum
from django.shortcuts import get_object_or_404

from annotations.studies import frames
from annotations.studies.dashboard import learning
from annotations.studies.dashboard.choices import Choice, title_of
from annotations.studies.dashboard.methods import methods_paragraph
from annotations.studies.models import Pool, Rating, Study
from scoring.stats.accuracy import accuracy_figures, measure_accuracy
from scoring.stats.agreement import agreement_figures
from scoring.stats.estimate import to_json
from scoring.stats.learned import LEARNED, LearnedModel

Results = dict[str, Any]

RANKED_SHOWN = 10
KEPT = 16
LARGE_STUDY = 10_000  # pairs


def compute(study: Study, choice: Choice, model: LearnedModel, model_is_current: bool = True) -> Results:
    judged = learning.judged_pairs(study, choice.policy)
    if model.pairs or choice.measure == LEARNED:
        judged = model.added_to(judged)
    sizes = {bracket["name"]: bracket["size"] for bracket in study.brackets}
    accuracy = accuracy_figures(
        judged, reference=choice.measure, pool=choice.pool, bracket_sizes=sizes, width=choice.width
    )
    agreement = agreement_figures(frames.ratings(study), maybe=choice.policy.maybe)

    best = (
        judged.unrated().frame.top_k(RANKED_SHOWN, by=LEARNED).sort(LEARNED, descending=True) if model.pairs else None
    )
    ranked = best.select("pair", probability=LEARNED).drop_nulls().to_dicts() if best is not None else []
    named = [*(row["pair"] for row in ranked), *(row.pair for row in accuracy.disagreements)]
    labels = judged.frame.filter(pl.col("pair").is_in(named)).select("pair", "label_a", "label_b")
    return {
        "policy": str(choice.policy),
        "is_headline": choice.policy == study.policy,
        "simulated": study.has_simulated_raters,
        "agreement": to_json(agreement),
        "accuracy": to_json(accuracy),
        "learned": to_json({"auc": model.auc, "weights": model.weights})
        | {"best_unrated": ranked, "is_current": model_is_current},
        # Lists keep their order in any database, where an object's keys may not.
        "measures": [{"name": name, "title": title_of(name)} for name in judged.measures],
        "pair_labels": {str(pair): both for pair, *both in labels.iter_rows()},
        "shares": dict(study.raters.filter(done__gt=0).values_list("name", "expected")),
        "methods": methods_paragraph(study, agreement, accuracy),
    }


def final(study: Study) -> Results:
    """The figures to freeze: under the study's own policy, with a model that has learned from every rating."""
    return compute(study, Choice(study.policy), learning.fit_now(study, study.policy, Pool.MAIN))


def version_of(project_id: int, study_id: int) -> str | None:
    """Changes whenever a figure may have. This one query is all that an unchanged study costs."""
    found = (
        Study.objects.filter(project=project_id, pk=study_id).values_list("revision").annotate(Sum("fits__revision"))
    )
    return next((f"{revision}.{fits}" for revision, fits in found.order_by()), None)


@dataclass
class Computed:
    version: str | None
    results: Results
    fresh_until: float = 0
    rendered: dict[str, str] = field(default_factory=dict)  # by section, for everyone who has it open


_computed: OrderedDict[tuple[UUID, Choice], Computed] = OrderedDict()
_computing = threading.Lock()


def current(study: Study, choice: Choice, *, patient: bool = False) -> Computed:
    """The figures, worked out once for everyone who asks.

    While ratings pour in, a `patient` caller takes figures that are a moment old. So open dashboards together use at
    most a quarter of the server's time, and never queue up on the threads that raters need.
    """
    if choice.analysis:
        return Computed(None, get_object_or_404(study.analyses, number=choice.analysis).results)
    key = study.uid, choice
    if patient and (recent := _computed.get(key)) and (_computing.locked() or time.monotonic() < recent.fresh_until):
        return recent
    with _computing:
        known, version, started = _computed.get(key), version_of(study.project_id, study.pk), time.monotonic()
        if known is None or known.version != version:
            study.refresh_from_db()  # so that the figures are no older than their version
            known = _computed[key] = Computed(version, compute(study, choice, *learning.latest_model(study, choice)))
            known.fresh_until = started + max(0.5, 4 * (time.monotonic() - started))
        _computed.move_to_end(key)
        if len(_computed) > KEPT:
            _computed.popitem(last=False)
        return known


def read_ahead() -> None:
    """For a server that has just started: work out the figures of the study that was rated last, if it is large."""
    last = Rating.objects.select_related("study").last()
    if last and last.study.pair_count >= LARGE_STUDY:
        current(last.study, Choice(last.study.policy))


def headline_kappa(agreement: Results) -> tuple[str, Results]:
    """Cohen's kappa, which is for two raters, or else Fleiss's."""
    view = agreement["views"][agreement["headline"]]
    if sum(rater["answered"] > 0 for rater in agreement["raters"]) > 2:
        return "Fleiss's kappa", view["fleiss_kappa"]
    return "Cohen's kappa", view["cohen_kappa"]


@lru_cache(maxsize=256)
def _headline(study: Study, uid: UUID, revision: int) -> str:
    rated = learning.judged_pairs(study, study.policy).in_pool(Pool.MAIN).rated()
    ranking = rated.ranking(Choice.measure)
    auc = measure_accuracy(ranking, ranking, rated.sample()).auc
    answers = frames.ratings(study).select("pair", "rater", "answer")
    _, kappa = headline_kappa(to_json(agreement_figures(answers, maybe=study.policy.maybe)))
    figures = {"AUC": auc.value, "kappa": kappa["value"]}
    return ", ".join(f"{name} {value:.2f}" for name, value in figures.items() if value is not None)


def headline(study: Study) -> str:
    """The two main figures, for a list of studies."""
    return _headline(study, study.uid, study.revision) if study.first_rated else ""
