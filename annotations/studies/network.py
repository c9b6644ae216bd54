"""Concept groups drawn as networks."""

import math
from collections.abc import Mapping, Sequence
from textwrap import wrap
from typing import Any

import polars as pl

from annotations.projects.pages.charts import PALETTE, Figure, figure, plain
from annotations.studies.services.groups import Grouping, ShownGroup, within
from scoring.similarity.groups import network_layout

Places = Mapping[str, tuple[float, float]]

GREY = "#8c8c8c"
COLOURS = [colour for colour in PALETTE if colour != GREY]
MOST_NEIGHBOURS = 10
LINES = {
    "yes": ("Accepted", "solid", GREY),
    "maybe": ("Rests on a maybe", "dot", GREY),
    "no": ("Rejected", "dash", PALETTE[5]),
}


def _wrapped(text: str) -> str:
    return "<br>".join(map(plain, wrap(text, 22, max_lines=2, placeholder="…")))


def _points(places: Sequence[tuple[float, float]], **trace: Any) -> dict[str, Any]:
    return {"x": [x for x, _ in places], "y": [y for _, y in places], "showlegend": False, **trace}


def _edges(verdicts: pl.DataFrame, verdict: str, places: Places) -> dict[str, Any]:
    name, dash, colour = LINES[verdict]
    ends = verdicts.filter(verdict=verdict).select("code_a", "code_b").rows()
    x, y = ([value for a, b in ends for value in (places[a][axis], places[b][axis], None)] for axis in (0, 1))
    line = {"dash": dash, "color": colour, "width": 1.3}
    return {"x": x, "y": y, "mode": "lines", "name": name, "line": line, "hoverinfo": "skip"}


def _network(verdicts: pl.DataFrame, places: Places, traces: list[dict[str, Any]], margin: float) -> Figure:
    return figure(
        [*(_edges(verdicts, verdict, places) for verdict in LINES), *traces],
        xaxis={"visible": False, "range": [-2 * margin, 1 + 2 * margin]},
        yaxis={"visible": False, "range": [1 + margin, -margin]},
        showlegend=True,
        legend={"orientation": "h", "y": 0},
        hovermode="closest",
    )


def overview(found: Grouping, groups: Sequence[ShownGroup]) -> Figure:
    """Each group apart, under its name. Links between groups would pull the picture into one knot."""
    number = {code: at for at, group in enumerate(groups) for code in group.codes}
    members = [group.codes for group in groups]
    inside = within(found.verdicts, members)
    places = network_layout(inside, members)
    concepts = _points(
        [places[code] for code in number],
        mode="markers",
        marker={"size": 11, "color": [COLOURS[at % len(COLOURS)] for at in number.values()]},
        hovertext=[plain(found.labels[code]) for code in number],
        hoverinfo="text",
    )
    spots = [[places[code] for code in group.codes] for group in groups]
    names = _points(
        [(sum(x for x, _ in spot) / len(spot), max(y for _, y in spot) + 0.016) for spot in spots],
        mode="text",
        text=[_wrapped(group.name) for group in groups],
        textposition="bottom center",
        hoverinfo="skip",
    )
    return _network(inside, places, [concepts, names], margin=0.01)


def around(found: Grouping, group: ShownGroup) -> Figure:
    """One group on a ring, with the concepts that were accepted with any of its own."""
    leaving = pl.col("code_a").is_in(group.codes) ^ pl.col("code_b").is_in(group.codes)
    accepted = found.verdicts.filter(leaving, pl.col("verdict") != "no").head(MOST_NEIGHBOURS)
    codes = list(dict.fromkeys([*group.codes, *accepted["code_a"], *accepted["code_b"]]))
    angles = [2 * math.pi * (at - 0.5) / len(codes) for at in range(len(codes))]
    places = {code: ((1 + math.sin(it)) / 2, (1 - math.cos(it)) / 2) for code, it in zip(codes, angles, strict=True)}
    concepts = _points(
        list(places.values()),
        mode="markers+text",
        marker={"size": 12, "color": [COLOURS[0] if code in group.codes else GREY for code in codes]},
        text=[_wrapped(found.labels[code]) for code in codes],
        textposition=["top center" if y < 0.5 else "bottom center" for _, y in places.values()],
        hoverinfo="skip",
    )
    return _network(within(found.verdicts, [codes]), places, [concepts], margin=0.17)
