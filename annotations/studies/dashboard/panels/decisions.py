"""What to do next: which threshold to take, what the ratings teach, and how many more are needed."""

from annotations.projects.pages.charts import PALETTE, figure, plain
from annotations.studies.dashboard.panels.parts import Content, Scene, Table, estimate, number, panel, words
from scoring.stats.consensus import NONE_RATED


@panel(
    "Choose a threshold",
    "Accepting every pair that reaches the threshold: precision is the share of accepted pairs that are similar, "
    "and recall the share of similar pairs that are accepted.",
    chart_height=17,
    wide=True,
    folds_table=True,
    template="studies/dashboard/threshold.html",
)
def thresholds(scene: Scene) -> Content:
    figures = scene.results["accuracy"]
    steps = sorted(figures["thresholds"], key=lambda step: step["threshold"])
    if not (steps and figures["pairs"]):
        unscored = figures["pairs"] and figures["measures"][figures["reference"]]["auc"]["reason"]
        return Content(scene.accuracy_basis, undefined=unscored or NONE_RATED)
    cuts = [step["threshold"] for step in steps]
    traces = [
        {"name": part.title(), "x": cuts, "y": [step[part]["value"] for step in steps], "mode": "lines"}
        for part in ("precision", "recall")
    ]
    axis, legend = {"range": [0, 1.02], "tickformat": ".0%"}, {"orientation": "h", "y": 1.15}
    chart = figure(traces, plain(scene.titles[figures["reference"]]), yaxis=axis, legend=legend, hovermode="x")
    rows = [
        [
            number(step["threshold"], ".3f"),
            estimate(step["precision"], ".0%"),
            estimate(step["recall"], ".0%"),
            number(step["unrated_accepted"]),
        ]
        for step in steps
    ]
    shown = [
        {
            "at": cut,
            "cells": [[cell.text, (cell.detail and f"{cell.detail}, {cell.hint}") or cell.hint] for cell in row],
        }
        for cut, row in zip(cuts, rows, strict=True)
    ]
    table = Table(["Threshold", "Precision", "Recall", "Unrated pairs accepted"], rows)
    return Content(scene.accuracy_basis, chart, table, extra=shown)


def _model_basis(scene: Scene) -> str:
    model = scene.results["learned"]
    auc = estimate(model["auc"])
    quality = f"Out-of-fold AUC {auc.text} ({auc.detail}), n = {model['auc']['n']:,}" if auc.detail else ""
    refitting = "" if model["is_current"] or not quality else "being refitted"
    return " · ".join(filter(None, [quality, refitting, scene.policy_basis]))


@panel(
    "What the learned model weighs",
    "A model of this study's ratings combines the measures. A longer bar counts for more; a measure with none adds "
    "nothing to the others. Its AUC is measured on pairs that share no concept with those it learned from.",
    chart_height=24,
    folds_table=True,
)
def weights(scene: Scene) -> Content:
    model = scene.results["learned"]
    if not model["weights"]:
        return Content(scene.accuracy_basis, undefined=model["auc"]["reason"])
    ranked = sorted(((scene.titles[name], weight) for name, weight in model["weights"].items()), key=lambda it: -it[1])
    used = {plain(title): weight for title, weight in ranked if weight >= 0.005}
    bars = {"type": "bar", "orientation": "h", "y": [*used], "x": [*used.values()], "marker": {"color": PALETTE[0]}}
    side = {"autorange": "reversed", "dtick": 1, "ticksuffix": " "}
    chart = figure([bars | {"hovertemplate": "%{x:.2f}<extra></extra>"}], "Log-odds per standard deviation", yaxis=side)
    table = Table(["Measure", "Weight"], [[words(title), number(weight, ".2f")] for title, weight in ranked])
    return Content(_model_basis(scene), chart, table)


@panel(
    "Unrated pairs most likely to be similar", "The learned model's best guesses among the pairs that do not count yet."
)
def best_unrated(scene: Scene) -> Content:
    model = scene.results["learned"]
    rows = [[scene.pair(it["pair"]), number(it["probability"], ".0%")] for it in model["best_unrated"]]
    if not rows:
        return Content(scene.accuracy_basis, undefined=model["auc"]["reason"] or "Every pair has its ratings.")
    links = {} if scene.is_frozen else {"All unrated pairs, ranked": scene.url("ranking")}
    return Content(_model_basis(scene), table=Table(["Pair", "Chance of similar"], rows), links=links)


@panel(
    "How many more ratings",
    "What it would take to narrow the chosen measure's AUC interval to the width set above. "
    "This assumes that the AUC holds, and that new pairs bring new concepts.",
    wide=True,
)
def needed(scene: Scene) -> Content:
    figures = scene.results["accuracy"]
    auc, more = figures["measures"][figures["reference"]]["auc"], figures["needed"]
    if more is None:
        return Content(scene.accuracy_basis, undefined=auc["reason"])
    outlook = "Yes" if more["within_pool"] else f"No, only {figures['unrated']:,} unrated"
    row = [
        estimate(auc),
        number(auc["high"] - auc["low"], ".3f"),
        number(more["width"], ".3f"),
        number(more["more_pairs"]),
        number(more["more_ratings"]),
        words(outlook if more["more_pairs"] else "It is narrow enough"),
    ]
    columns = ["AUC", "Width now", "Width wanted", "More pairs", "More ratings", "Has the study enough pairs?"]
    return Content(scene.accuracy_basis, table=Table(columns, [row]))
