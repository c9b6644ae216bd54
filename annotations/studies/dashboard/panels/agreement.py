"""How far the raters agree."""

from collections.abc import Callable
from operator import itemgetter
from typing import Any

from annotations.projects.pages.charts import PALETTE, figure, plain
from annotations.studies.dashboard.panels.parts import Cell, Content, Scene, Table, estimate, number, panel, words
from scoring.stats.agreement import View
from scoring.stats.coefficients import NO_OVERLAP

VIEWS = {View.AS_GIVEN: "Three-way", View.MAYBE_AS_YES: "Maybe as yes", View.MAYBE_AS_NO: "Maybe as no"}
COEFFICIENTS = {
    "cohen_kappa": "Cohen's kappa",
    "fleiss_kappa": "Fleiss's kappa",
    "krippendorff_alpha": "Krippendorff's alpha",
    "gwet_ac1": "Gwet's AC1",
    "raw_agreement": "Raw agreement",
}
WEIGHTED = {"cohen_kappa": "weighted_kappa", "krippendorff_alpha": "ordinal_alpha"}


def _basis(scene: Scene, detail: str = "") -> str:
    figures = scene.results["agreement"]
    n = figures["views"][View.AS_GIVEN]["raw_agreement"]["n"]
    headline = VIEWS[figures["headline"]].lower()
    policy = f"{headline} is the headline" if scene.results["is_headline"] else f"sensitivity analysis, {headline}"
    return f"n = {n:,} pairs with two or more answers · {detail or policy}"


def _overlapping(scene: Scene) -> list[dict[str, Any]]:
    return [pair for pair in scene.results["agreement"]["rater_pairs"] if pair["weighted_kappa"]["n"]]


def _kappas(pair: dict[str, Any]) -> dict[str, Any]:
    return {**{title: pair["kappa"][view] for view, title in VIEWS.items()}, "Weighted": pair["weighted_kappa"]}


def _names(pair: dict[str, Any]) -> Cell:
    return words(f"{pair['first']} and {pair['second']}")


@panel("Cohen's kappa", "How far each two raters agree beyond chance: 0 is chance and 1 is perfect.")
def kappa(scene: Scene) -> Content:
    view = scene.results["agreement"]["headline"]
    rows = [[_names(p), number(p["kappa"][view]["n"]), estimate(p["kappa"][view])] for p in _overlapping(scene)]
    return Content(
        _basis(scene), table=Table(["Raters", "Pairs", "Kappa"], rows), undefined=None if rows else NO_OVERLAP
    )


@panel(
    "Agreement of all raters",
    "For the first four, 0 is chance and 1 is perfect. Kappa falls when one answer dominates and AC1 does not, so read "
    "them beside the share of yes. The weighted forms count yes against maybe as a near miss.",
    wide=True,
)
def coefficients(scene: Scene) -> Content:
    figures = scene.results["agreement"]

    def row(title: str, pick: Callable[[Any], Any], weighted: str = "") -> list[Cell]:
        return [
            words(title),
            *(estimate(pick(figures["views"][view])) for view in VIEWS),
            estimate(figures.get(weighted)),
        ]

    rows = [row(title, itemgetter(name), WEIGHTED.get(name, "")) for name, title in COEFFICIENTS.items()]
    if len(figures["raters"]) > 2:
        del rows[0]  # Cohen's kappa is given for each two of them below
    rows.append(row("Share of yes", lambda view: view["prevalence"].get("yes")))
    return Content(_basis(scene), table=Table(["Figure", *VIEWS.values(), "Weighted (ordinal)"], rows))


@panel(
    "Cohen's kappa for each two raters",
    "Darker is closer agreement. One pale row or column points to a rater who reads the question differently.",
    chart_height=17,
    wide=True,
)
def kappa_map(scene: Scene) -> Content:
    pairs = _overlapping(scene)
    if not pairs:
        return Content(_basis(scene), undefined=NO_OVERLAP)
    kappas = [_kappas(pair) for pair in pairs]
    first, second = ([plain(pair[side]) for pair in pairs] for side in ("first", "second"))
    traces, titles = [], []
    layout: dict[str, Any] = {}
    for index, title in enumerate(kappas[0]):
        axis, cells = str(index + 1).removeprefix("1"), [estimate(of[title]) for of in kappas]
        traces.append(
            {
                "type": "heatmap",
                "x": first,
                "y": second,
                "z": [of[title]["value"] for of in kappas],
                "text": [f"{cell.text} ({cell.detail}), {cell.hint}" for cell in cells],
                "xaxis": f"x{axis}",
                "coloraxis": "coloraxis",
                "xgap": 2,
                "ygap": 2,
                "texttemplate": "%{z:.2f}",
                "hoverongaps": False,
                "hovertemplate": "%{x} and %{y}<br>%{text}<extra></extra>",
            }
        )
        left = index / 4
        layout[f"xaxis{axis}"] = {
            "domain": [left, left + 0.23],
            "type": "category",
            "showgrid": False,
            "automargin": True,
        }
        place = {"xref": "paper", "yref": "paper", "x": left + 0.115, "y": 1, "xanchor": "center", "yanchor": "bottom"}
        titles.append({"text": title, "showarrow": False, **place})
    scale = {"cmin": 0, "cmax": 1, "colorscale": [[0, "#eef4fa"], [1, "#08457e"]], "colorbar": {"thickness": 10}}
    side = {"type": "category", "showgrid": False, "autorange": "reversed"}
    rows = [
        [_names(pair), number(pair["weighted_kappa"]["n"]), *map(estimate, of.values())]
        for pair, of in zip(pairs, kappas, strict=True)
    ]
    chart = figure(traces, coloraxis=scale, yaxis=side, annotations=titles, **layout)
    return Content(_basis(scene), chart, Table(["Raters", "Pairs", *kappas[0]], rows))


@panel("Confusion table", "How often each answer of one rater met each answer of another. A count opens its pairs.")
def confusion(scene: Scene) -> Content:
    answers = scene.results["agreement"]["answers"]

    def count(pair: dict[str, Any], row: int, column: int) -> Cell:
        found = pair["confusion"][row][column]
        cell = {
            "first": pair["first"],
            "first_answer": answers[row],
            "second": pair["second"],
            "second_answer": answers[column],
        }
        return number(found, url=scene.url("cell", **cell) if found and not scene.is_frozen else "")

    order = range(len(answers) - 1, -1, -1)
    rows = [
        [
            words(f"{pair['first']}: {answers[row]}"),
            words(pair["second"]),
            *(count(pair, row, column) for column in order),
        ]
        for pair in _overlapping(scene)
        for row in order
    ]
    table = Table(["One rater said", "and the other", *(answers[column] for column in order)], rows)
    return Content(_basis(scene, "answers as given"), table=table, undefined=None if rows else NO_OVERLAP)


@panel(
    "Agreement over time",
    "Fleiss's kappa in each period, and up to its end. A fall may mean fatigue, or a drifting reading of the question.",
    chart_height=17,
    folds_table=True,
)
def over_time(scene: Scene) -> Content:
    periods = scene.results["agreement"]["over_time"]
    if not periods:
        return Content(
            _basis(scene), undefined="Too few pairs have two answers yet, or the answers came without times."
        )
    reached = [period["so_far"]["n"] for period in periods]

    def trace(part: str, **style: Any) -> dict[str, Any]:
        cells = [estimate(period[part]) for period in periods]
        text = [
            f"{c.text} ({c.detail}), {c.hint}<br>to {p['end'][:16].replace('T', ' ')} UTC"
            for c, p in zip(cells, periods, strict=True)
        ]
        return {"x": reached, "y": [c.values[""] for c in cells], "text": text, "hoverinfo": "text", **style}

    traces = [
        trace("within", name="In the period", mode="markers", marker={"color": PALETTE[1]}),
        trace("so_far", name="So far", mode="lines+markers", marker={"color": PALETTE[0], "size": 4}),
    ]
    chart = figure(traces, "Pairs, in the order of their last answer", "Kappa", legend={"orientation": "h", "y": 1.15})
    rows = [[words(period["end"]), estimate(period["within"]), estimate(period["so_far"])] for period in periods]
    return Content(_basis(scene), chart, Table(["Period's end", "In the period", "So far"], rows))


@panel("Raters", "Each rater's progress, median time for a pair, and share of each answer.", wide=True)
def raters(scene: Scene) -> Content:
    figures, rows = scene.results["agreement"], []
    for rater in figures["raters"]:
        expected = scene.results["shares"].get(rater["name"])  # an imported rater has no queue
        share = max(expected, rater["answered"] + rater["skipped"]) if expected else None
        progress = Cell(
            f"{rater['answered']:,}", {"": rater["answered"], " of": share}, f"of {share:,}" if share else ""
        )
        shares = [estimate(rater["shares"][answer], ".0%") for answer in reversed(figures["answers"])]
        rows.append(
            [
                words(rater["name"]),
                progress,
                number(rater["skipped"]),
                number(rater["seconds_per_pair"] or None, ".1f"),
                *shares,
            ]
        )
    columns = [
        "Rater",
        "Answered",
        "Skipped",
        "Seconds a pair",
        *(answer.title() for answer in reversed(figures["answers"])),
    ]
    nobody = None if rows else "Nobody has rated yet. Physicians find this study on their home page."
    return Content(f"n = {figures['ratings']:,} answers, as given", table=Table(columns, rows), undefined=nobody)
