"""Concept groups drawn as a network."""

from collections.abc import Sequence
from textwrap import wrap
from typing import Any

import polars as pl

from annotations.projects.pages.charts import PALETTE, Figure, figure, plain
from annotations.studies.services.groups import Grouping, ShownGroup
from scoring.similarity.groups import network_layout

GREY = "#8c8c8c"
MOST_NEIGHBOURS = 15
_LINES = {
    "yes": ("Accepted", "solid", GREY),
    "maybe": ("Rests on a maybe", "dot", GREY),
    "no": ("Rejected", "dash", PALETTE[5]),
}


def _edges(verdicts: pl.DataFrame, verdict: str, places: dict[str, tuple[float, float]]) -> dict[str, Any]:
    name, dash, colour = _LINES[verdict]
    ends = verdicts.filter(verdict=verdict).select("code_a", "code_b").rows()
    x, y = ([value for a, b in ends for value in (places[a][axis], places[b][axis], None)] for axis in (0, 1))
    line = {"dash": dash, "color": colour, "width": 1.3}
    return {"x": x, "y": y, "mode": "lines", "name": name, "line": line, "hoverinfo": "skip"}


def network(found: Grouping, groups: Sequence[ShownGroup], neighbours: bool = False) -> Figure:
    """The concepts of `groups`, coloured by group. `neighbours` adds those that were accepted with any of them."""
    number = {code: at for at, group in enumerate(groups) for code in group.codes}
    codes = list(number)
    if neighbours:
        touching = found.verdicts.filter(pl.col("code_a").is_in(codes) ^ pl.col("code_b").is_in(codes))
        accepted = touching.filter(pl.col("verdict") != "no").head(MOST_NEIGHBOURS)
        codes = sorted({*codes, *accepted["code_a"], *accepted["code_b"]})
    among = found.verdicts.filter(pl.col("code_a").is_in(codes), pl.col("code_b").is_in(codes))
    if not neighbours:  # links between groups would pull the whole picture into one knot
        among = among.filter(pl.col("code_a").replace_strict(number) == pl.col("code_b").replace_strict(number))
    places = network_layout(among, [group.codes for group in groups])
    labels = [plain(found.labels[code]) for code in codes]
    names = [plain(groups[number[code]].name) if code in number else "Not in this group" for code in codes]
    colours = [colour for colour in PALETTE if colour != GREY]
    nodes = {
        "x": [places[code][0] for code in codes],
        "y": [places[code][1] for code in codes],
        "mode": "markers+text" if neighbours else "markers",
        "text": labels,
        "textposition": "top center",
        "hovertext": [f"{label}<br>{name}" for label, name in zip(labels, names, strict=True)],
        "hoverinfo": "text",
        "marker": {"size": 11, "color": [colours[number[c] % len(colours)] if c in number else GREY for c in codes]},
        "showlegend": False,
        "cliponaxis": False,
    }
    traces = [*(_edges(among, verdict, places) for verdict in _LINES), nodes]
    if not neighbours:
        traces.append(_captions(groups, places))
    axes = {"xaxis": {"visible": False, "range": [-0.05, 1.05]}, "yaxis": {"visible": False, "range": [1.03, -0.03]}}
    return figure(traces, **axes, showlegend=True, legend={"orientation": "h", "y": 0}, hovermode="closest")


def _captions(groups: Sequence[ShownGroup], places: dict[str, tuple[float, float]]) -> dict[str, Any]:
    return {
        "x": [sum(places[code][0] for code in group.codes) / len(group.codes) for group in groups],
        "y": [max(places[code][1] for code in group.codes) + 0.012 for group in groups],
        "text": [
            plain("\n".join(wrap(group.name, 22, max_lines=2, placeholder="…"))).replace("\n", "<br>")
            for group in groups
        ],
        "mode": "text",
        "textposition": "bottom center",
        "textfont": {"size": 11},
        "hoverinfo": "skip",
        "showlegend": False,
    }
