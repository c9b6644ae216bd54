"""The charts of a run's page."""

import math

import polars as pl

from annotations.corpora import figures
from annotations.corpora.models import MentionRun
from annotations.projects.pages.charts import Figure, figure, plain

BARS = 10
BINS = 30


def _bars(table: pl.DataFrame, column: str, blank: str) -> Figure:
    """The largest few, and the rest as one."""
    rows = [(name or blank, count) for name, count in table.select(column, "mentions").head(BARS).iter_rows()]
    if table.height > BARS:
        rows.append((f"{table.height - BARS} more", int(table["mentions"][BARS:].sum())))
    names = [plain(name if len(name) <= 28 else name[:27] + "…") for name, _ in rows]
    places = list(range(len(rows)))
    trace = {"type": "bar", "orientation": "h", "y": places, "x": [count for _, count in rows], "customdata": names}
    trace["hovertemplate"] = "%{customdata}: %{x:,} mentions<extra></extra>"
    axis = {"tickvals": places, "ticktext": names, "range": [BARS + 0.5, -0.5], "ticklabelstandoff": 6}
    return figure([trace], x="Mentions", yaxis=axis | {"showgrid": False})


def _histogram(sentences: pl.DataFrame) -> Figure:
    """The longest 1% of notes share the last bar, so that one huge note does not squash the rest."""
    usual = sentences.filter(pl.col("notes").cum_sum() >= 0.99 * pl.col("notes").sum())["sentences"][0]
    width = max(1, math.ceil(usual / BINS))
    low = pl.col("sentences").clip(upper_bound=usual) // width * width
    bins = sentences.group_by(low=low).agg(pl.col("notes").sum(), high=pl.col("sentences").max()).sort("low")
    trace = {
        "type": "bar",
        "x": (bins["low"] + (width - 1) / 2).to_list(),
        "y": bins["notes"].to_list(),
        "width": 0.9 * width,
        "customdata": bins.select("low", "high").rows(),
        "hovertemplate": "%{customdata[0]} to %{customdata[1]} sentences: %{y:,} notes<extra></extra>",
    }
    return figure([trace], x="Sentences", y="Notes")


def run_charts(run: MentionRun) -> dict[str, object]:
    sentences = figures.read(run, "sentences")
    return {
        "sections": _bars(figures.read(run, "sections"), "section", "(no section)"),
        "note_types": _bars(figures.read(run, "note_types"), "note_type", "(no type)"),
        "sentences": _histogram(sentences),
        "mean_sentences": sentences["sentences"].dot(sentences["notes"]) / run.corpus.note_count,  # type: ignore[operator]
    }
