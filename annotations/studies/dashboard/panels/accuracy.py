"""How well each measure ranks the pairs that the raters call similar."""

from collections.abc import Iterable
from itertools import cycle, pairwise, product
from typing import Any

from annotations.projects.pages.charts import PALETTE, figure, plain
from annotations.studies.dashboard.panels.parts import (
    Cell,
    Content,
    Scene,
    Table,
    estimate,
    number,
    p_value,
    panel,
    words,
)
from scoring.similarity import MEASURES
from scoring.stats.consensus import NONE_RATED
from scoring.stats.learned import LEARNED

# The paper's measures and their mean, and ours. The others start hidden in the legend.
LEADING = ("score", "note", "ontological", "definitional", "hybrid", LEARNED, "note_tfidf")
PATH_MEASURES = {"ontological": "Over every kind of relation", "cdist": "Over is-a relations only"}
VERDICTS = {
    "no": ("Not similar", PALETTE[5]),
    "maybe": ("Similar, on a maybe", PALETTE[4]),
    "yes": ("Similar", PALETTE[0]),
}
UNIT = {"range": [-0.01, 1.01], "dtick": 0.2}


def _leading(scene: Scene) -> list[str]:
    return [name for name in dict.fromkeys([*LEADING, scene.results["accuracy"]["reference"]]) if name in scene.titles]


def _named(scene: Scene, name: str) -> Cell:
    return words(scene.titles[name], hint=MEASURES[name].explanation if name in MEASURES else "")


def _curves(scene: Scene, x: str, y: str, area: str, shape: str) -> list[dict[str, Any]]:
    figures, leading, traces = scene.results["accuracy"], _leading(scene), []
    styles = cycle(product(["solid", "dash", "dot", "dashdot"], PALETTE))
    for name, (dash, colour) in zip(dict.fromkeys([*LEADING, *scene.titles]), styles, strict=False):
        measure = figures["measures"].get(name)
        if measure and (curve := measure["curve"]):
            traces.append(
                {
                    "uid": name,
                    "name": f"{plain(scene.titles[name])} {measure[area]['value']:.2f}",
                    **{axis: [v and round(v, 4) for v in curve[part]] for axis, part in (("x", x), ("y", y))},
                    "mode": "lines",
                    "line": {
                        "color": colour,
                        "dash": dash,
                        "shape": shape,
                        "width": 3 if name == figures["reference"] else 1.6,
                    },
                    "visible": True if name in leading else "legendonly",
                    "hovertemplate": "%{x:.2f}, %{y:.2f}",
                }
            )
    return traces


def _chance(start: float, end: float) -> list[dict[str, Any]]:
    line = {"color": PALETTE[6], "width": 1, "dash": "dot"}
    return [{"type": "line", "x0": 0, "x1": 1, "y0": start, "y1": end, "line": line, "layer": "below"}]


def _why_no_curve(scene: Scene) -> Content:
    figures = scene.results["accuracy"]
    return Content(scene.accuracy_basis, undefined=figures["measures"][figures["reference"]]["auc"]["reason"])


@panel(
    "ROC curves",
    "The nearer a curve comes to the top left, the better its measure tells similar pairs from the rest. "
    "The legend gives each AUC; click a measure to show or hide it.",
    chart_height=25,
)
def roc(scene: Scene) -> Content:
    if not (traces := _curves(scene, "false_positive_rate", "recall", "auc", "linear")):
        return _why_no_curve(scene)
    chart = figure(traces, "False positive rate", "True positive rate", xaxis=UNIT, yaxis=UNIT, shapes=_chance(0, 1))
    return Content(scene.accuracy_basis, chart)


@panel(
    "Precision and recall",
    "How many of the accepted pairs are right, as more of the similar ones are found. The dotted line is chance, "
    "and the legend gives each average precision.",
    chart_height=25,
)
def precision_recall(scene: Scene) -> Content:
    if not (traces := _curves(scene, "recall", "precision", "average_precision", "vh")):
        return _why_no_curve(scene)
    chance = scene.results["accuracy"]["prevalence"]["value"]
    return Content(
        scene.accuracy_basis,
        figure(traces, "Recall", "Precision", xaxis=UNIT, yaxis=UNIT, shapes=_chance(chance, chance)),
    )


def _best_first(scene: Scene, names: Iterable[str]) -> list[tuple[str, dict[str, Any]]]:
    measures = scene.results["accuracy"]["measures"]
    return sorted(((name, measures[name]) for name in names), key=lambda item: -(item[1]["auc"]["value"] or 0))


@panel("AUC", "The chance that a similar pair outscores one that is not: 0.5 is guessing and 1 is perfect.")
def leading_auc(scene: Scene) -> Content:
    rows = [[_named(scene, name), estimate(it["auc"])] for name, it in _best_first(scene, _leading(scene))]
    links = {f"All {len(scene.titles)} measures": scene.url("dashboard", section="accuracy")}
    return Content(scene.accuracy_basis, table=Table(["Measure", "AUC"], rows), links=links)


@panel(
    "AUC of every measure",
    "Pairs share concepts, so the intervals and paired tests resample concepts. DeLong's figures treat pairs as "
    "independent, and are usually too narrow. The p values are not adjusted for the number of measures.",
    wide=True,
)
def auc(scene: Scene) -> Content:
    rows = [
        [
            _named(scene, name),
            words(MEASURES[name].family.value if name in MEASURES else "out of fold"),
            estimate(it["auc"], ".3f"),
            estimate(it["difference"] and it["difference"]["estimate"], "+.3f"),
            p_value(it["difference"]),
            estimate(it["delong"], ".3f"),
            p_value(it["delong_difference"]),
            estimate(it["average_precision"]),
        ]
        for name, it in _best_first(scene, scene.titles)
    ]
    against = f"Difference from {scene.titles[scene.results['accuracy']['reference']]}"
    columns = ["Measure", "Kind", "AUC", against, "p", "AUC (DeLong)", "p (DeLong)", "Average precision"]
    return Content(scene.accuracy_basis, table=Table(columns, rows))


@panel(
    "Scores by answer",
    "The less the colours mix, the better a threshold on the chosen measure can separate them.",
    chart_height=18,
    folds_table=True,
)
def distribution(scene: Scene) -> Content:
    figures = scene.results["accuracy"]
    if not figures["pairs"]:
        return Content(scene.accuracy_basis, undefined=NONE_RATED)
    bins, by_verdict = list(pairwise(figures["distribution"]["edges"])), figures["distribution"]["by_verdict"]
    middles = [(low + high) / 2 for low, high in bins]
    traces = [
        {"type": "bar", "name": name, "x": middles, "y": by_verdict[verdict]["counts"], "marker": {"color": colour}}
        for verdict, (name, colour) in VERDICTS.items()
    ]
    legend = {"orientation": "h", "y": 1.15, "traceorder": "normal"}
    chart = figure(
        traces, plain(scene.titles[figures["reference"]]), "Pairs", barmode="stack", bargap=0.06, legend=legend
    )
    rows = [
        [*map(number, ends), *(number(by_verdict[v]["counts"][i]) for v in VERDICTS)] for i, ends in enumerate(bins)
    ]
    return Content(scene.accuracy_basis, chart, Table(["From", "To", *(name for name, _ in VERDICTS.values())], rows))


@panel("Pairs with no path", "A path measure cannot score these pairs, so they are ranked last and not dropped.")
def no_path(scene: Scene) -> Content:
    measures = scene.results["accuracy"]["measures"]
    rows = [
        [words(title), *(estimate(measures[name][part], ".1%") for part in ("unscored", "unscored_similar"))]
        for name, title in PATH_MEASURES.items()
        if name in measures
    ]
    return Content(scene.accuracy_basis, table=Table(["Path", "Of all pairs", "Of similar pairs"], rows))


@panel(
    "Yield of each score bracket",
    "The share of rated pairs that are similar, and so how many similar pairs the unrated ones may hold. "
    "Lower brackets appear if the study was started with a sample of them.",
    wide=True,
)
def brackets(scene: Scene) -> Content:
    rows = [
        [
            words("Main pool" if it["name"] == "main" else it["name"]),
            *map(number, (it["size"], it["share"]["n"], it["similar"])),
            estimate(it["share"], ".1%"),
            estimate(it["missed"], ",.0f"),
        ]
        for it in scene.results["accuracy"]["brackets"]
    ]
    columns = ["Bracket", "Pairs", "Rated", "Similar", "Share similar", "Similar among the unrated"]
    return Content(scene.accuracy_basis, table=Table(columns, rows))


@panel(
    "Where the score and the physicians disagree most",
    "The best-scoring pairs that were rejected, and the worst-scoring that were accepted. "
    "“Out of order” is the share of the other class that the score puts on the wrong side of the pair.",
    wide=True,
)
def disagreements(scene: Scene) -> Content:
    figures = scene.results["accuracy"]
    rows = [
        [
            scene.pair(it["pair"]),
            words("Similar" if it["similar"] else "Not similar"),
            number(it["score"], ".3f"),
            number(it["misordered"], ".0%"),
        ]
        for it in figures["disagreements"]
    ]
    table = Table(["Pair", "Physicians", scene.titles[figures["reference"]], "Out of order"], rows)
    reason = figures["measures"][figures["reference"]]["auc"]["reason"] or "The score orders every rated pair rightly."
    return Content(scene.accuracy_basis, table=table, undefined=None if rows else reason)
