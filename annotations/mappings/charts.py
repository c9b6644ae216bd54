"""The dashboard's charts."""

from annotations.mappings.figures import Accuracy, Reach
from annotations.projects.pages.charts import PALETTE, Figure, figure, plain

_SHARE = {"tickformat": ".0%", "range": [0, 1.02]}
_LEGEND = {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0, "traceorder": "normal"}
_COMPONENTS = {"b": "Body functions", "s": "Body structures", "d": "Activities and participation", "e": "Environment"}


def hits_by_rank(accuracy: Accuracy) -> Figure:
    ranks = list(range(1, len(accuracy.by_rank) + 1))
    shared = {"x": ranks, "hovertemplate": "%{y:.0%}"}
    traces = [
        {"type": "bar", "name": "At this rank", "y": [each.value for each in accuracy.by_rank], **shared},
        {
            "mode": "lines+markers",
            "name": "Up to this rank",
            "y": [each.value for each in accuracy.within_rank],
            **shared,
        },
    ]
    return figure(traces, "Rank", "Mapped items", xaxis={"dtick": 1}, yaxis=_SHARE, legend=_LEGEND, bargap=0.45)


def confidence_roc(accuracy: Accuracy) -> Figure:
    assert accuracy.curve
    chance: Figure = {
        "x": [0, 1],
        "y": [0, 1],
        "mode": "lines",
        "line": {"dash": "dot", "width": 1, "color": PALETTE[6]},
    }
    curve = {
        "x": accuracy.curve.false_positive_rate,
        "y": accuracy.curve.recall,
        "customdata": accuracy.curve.threshold,
        "mode": "lines",
        "line": {"color": PALETTE[0]},
        "hovertemplate": "From %{customdata:.0%}: %{y:.0%} of the approved, %{x:.0%} of the rest<extra></extra>",
    }
    traces: list[Figure] = [chance | {"hoverinfo": "skip"}, curve]
    return figure(
        traces, "Other suggestions kept", "Approved suggestions kept", xaxis=_SHARE, yaxis=_SHARE, showlegend=False
    )


def icf_reach(chapters: list[Reach]) -> Figure:
    traces = []
    for letter, name in _COMPONENTS.items():
        own = [chapter for chapter in chapters if chapter.code.startswith(letter)]
        notes = [f"{plain(each.label)}<br>{each.reached} of {each.categories} categories reached" for each in own]
        traces.append(
            {
                "type": "bar",
                "name": name,
                "x": [plain(chapter.code) for chapter in own],
                "y": [chapter.items for chapter in own],
                "customdata": notes,
                "hovertemplate": "%{x} %{customdata}<br>%{y} items<extra></extra>",
            }
        )
    return figure(traces, "ICF chapter", "Items", yaxis={"rangemode": "tozero"}, legend=_LEGEND, barmode="stack")
