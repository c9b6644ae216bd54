"""Fit the default ranker's weights on the reference labels, and write scoring/mapping/weights.json."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import mapping_data
from benchmarks.mapping_data import Task
from scoring.mapping import ranking
from scoring.mapping.families import chosen
from scoring.mapping.learning import Decisions
from scoring.mapping.options import MapOptions
from scoring.progress import silent


@dataclass(frozen=True)
class Recipe:
    """Each stage's signals, with the weights that they would have without any labels, toward which the fit shrinks."""

    match: dict[str, float]
    decisions: dict[str, float]
    no_target: dict[str, float]
    confidence: dict[str, float]
    listwise: bool
    shrink: float


LINKING = Recipe(
    match={
        "topic": 3,
        "wording": 3,
        "centre": 3,
        "part": 1,
        "detail": 1,
        "title": 0,
        "answers": 1,
        "branch": 1,
        "heading": 1,
        "topic_words": 1,
        "wording_words": 1,
        "phrase": 0.5,
        "covered": 0.5,
        "parent": 1,
        "below": 1,
        "structure": -1,
        "grouping": -2,
        "divided": 0,
        "fourth_level": -0.5,
        "everyday": 1,
    },
    decisions={
        "voted": 3,
        "lift": 0.6,
        "sibling": 3,
        "used": 0.5,
        "used_in_section": 1,
        "passed_over": -1,
        "refused": -4,
    },
    no_target={
        "best": -0.7,
        "best_around": -0.2,
        "unlinkable_example": 5,
        "hc_centre": 3,
        "nc_centre": 2,
        "hc_centre_around": 3,
        "hc_heading": 2,
        "catch_all": 6,
        "like_linked": -4,
        "like_unlinked": 4,
        "section_unlinked": 2,
    },
    confidence={"odds": 0.7, "score": 0.1, "linkable": 1, "agreement": 1},
    listwise=True,
    shrink=0.6,
)
MATCHING = Recipe(
    match={
        "nearness": 8,
        "meaning": 0,
        "words": 0,
        "labels": 1,
        "same": 2,
        "spelling": 1,
        "acronym": -2,
        "loose": 0,
        "cited": 8,
        "item_left": -1,
        "item_unexplained": -1,
        "target_left": -1,
        "target_unexplained": -1,
        "clash": -2,
        "usual": 0.5,
        "lead": 8,
        "rival": 8,
        "open_lead": 4,
        "open_rival": 4,
        "overlap": 1,
        "agree_above": 1,
        "differ_above": -0.5,
        "agree_below": 1,
        "differ_below": -0.5,
    },
    decisions={"voted": 1, "sibling": 2, "used": -1, "refused": -3},
    no_target={"best": -0.5},
    confidence={"score": 1, "share": 0.5, "claim": 0.3},
    listwise=False,
    shrink=0.1,
)


def fit(
    rows: pl.DataFrame, prior: dict[str, float], shrink: float, *, listwise: bool = False, offset: str = ""
) -> dict[str, float]:
    """Ridge regression toward `prior`: logistic on `right`, or softmax within each `group` of rows."""
    if listwise:
        rows = rows.filter(pl.col("right").any().over("group"))
    elif not offset:
        rows, prior = rows.with_columns(intercept=1.0), {"intercept": 0.0, **prior}
    signals, right = rows.select(list(prior)).cast(pl.Float64).fill_null(0).to_numpy(), rows["right"].to_numpy()
    base, weight = rows[offset].to_numpy() if offset else 0, rows["weight"].to_numpy()
    start = np.array(list(prior.values()), dtype=float)
    pull = np.array([0 if name == "intercept" else shrink for name in prior])
    group = rows["group"].rank("dense").to_numpy() - 1

    def loss(weights):
        scores = signals @ weights + base
        if listwise:
            wanted = right / np.bincount(group, right)[group]
            found = np.exp(scores) / np.bincount(group, np.exp(scores))[group]
            value = -(weight * wanted) @ np.log(found)
        else:
            wanted, found = right, expit(scores)
            value = weight @ (np.logaddexp(0, scores) - right * scores)
        return value + pull @ (weights - start) ** 2 / 2, signals.T @ (weight * (found - wanted)) + pull * (
            weights - start
        )

    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 2000}).x
    return dict(zip(prior, found.round(2).tolist(), strict=True))


class Round:
    """Some of a task's labels given as decisions, and the others to be predicted."""

    def __init__(
        self, task: Task, options: MapOptions, given: pl.DataFrame, asked: pl.DataFrame, weight: float
    ) -> None:
        self.target, self.weight = task.target, weight
        self.evidence = ranking.gather(task.source, chosen(task.source, task.codes), task.target, options, silent)
        self.decisions = Decisions(self.evidence, task.target, mapping_data.feedback(given))
        self.truth = Decisions(self.evidence, task.target, mapping_data.feedback(asked))

    def label(self, rows: pl.DataFrame) -> pl.DataFrame:
        asked = pl.concat([self.truth.approved["item"], self.truth.no_maps["item"]])
        rows = rows.filter(pl.col("item").is_in(asked.implode()))
        # Siblings are one observation, however many times the instrument asks it.
        rows = rows.with_columns(
            weight=self.weight
            / pl.lit(self.evidence.items.select(pl.len().over("family")).to_series().gather(rows["item"])).sqrt()
        )
        if "target" not in rows.columns:
            return rows.with_columns(right=pl.col("item").is_in(self.truth.no_maps["item"].implode()))
        right = self.truth.approved.select("item", "target", right=True).unique()
        return rows.join(right, on=["item", "target"], how="left").with_columns(pl.col("right").fill_null(False))


def _stack(rounds: Sequence[Round], frames: Sequence[pl.DataFrame]) -> pl.DataFrame:
    labelled = (
        r.label(frame).with_columns(group=pl.col("item") * 100 + n)
        for n, (r, frame) in enumerate(zip(rounds, frames, strict=True))
    )
    return pl.concat(labelled, how="vertical_relaxed")


def fit_model(tasks: Sequence[Task], recipe: Recipe, options: MapOptions, half: str = "") -> ranking.Weights:
    fresh, taught = [], []
    for task in tasks:
        labels = task.half(half) if half else task.labels
        fresh.append(Round(task, options, labels.clear(), labels, 1 / len(tasks)))
        for fold in range(3):
            asked = pl.col("fold") % 3 == fold
            taught.append(Round(task, options, labels.filter(~asked), labels.filter(asked), 1 / len(tasks)))
    every, weights = fresh + taught, {}
    weights["match"] = fit(
        _stack(fresh, [r.evidence.pairs for r in fresh]), recipe.match, recipe.shrink, listwise=recipe.listwise
    )
    pairs = [ranking.matched(r.evidence, r.decisions, weights) for r in every]
    weights["decisions"] = fit(
        _stack(taught, pairs[len(fresh) :]), recipe.decisions, 1.0, listwise=recipe.listwise, offset="match"
    )
    pairs = [ranking.scored(frame, r.target, weights) for r, frame in zip(every, pairs, strict=True)]
    items = [ranking.described(frame, r.decisions) for r, frame in zip(every, pairs, strict=True)]
    weights["no target"] = fit(_stack(every, items), recipe.no_target, 0.3)
    pairs = [ranking.with_doubt(frame, about, weights) for frame, about in zip(pairs, items, strict=True)]
    offered = _stack(every, pairs).filter(pl.col("score").rank("ordinal", descending=True).over("group") <= 5)
    weights["confidence"] = fit(offered, recipe.confidence, 1.0)
    return weights


def main() -> None:
    linking = mapping_data.linking_tasks(), LINKING
    matching = mapping_data.matching_tasks(), MATCHING
    models = {
        ranking.model_name(tasks[0].target, options): fit_model(tasks, recipe, options)
        for tasks, recipe in (linking, matching)
        for options in (MapOptions(), MapOptions(lexical=True))
    }
    Path(ranking.__file__).with_name("weights.json").write_text(json.dumps(models, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
