"""A panel is a chart or a table, with a sentence on how to read it. Its table serves both the page and the CSV."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from django.utils.http import urlencode

from annotations.projects.pages.charts import Figure
from annotations.studies.dashboard.choices import RULES
from annotations.studies.dashboard.results import Results
from annotations.studies.models import Study


@dataclass(frozen=True)
class Cell:
    text: str
    values: Mapping[str, Any]  # unrounded, by the ending of each one's CSV column
    detail: str = ""
    hint: str = ""
    url: str = ""
    numeric: bool = True


def words(text: str, url: str = "", hint: str = "") -> Cell:
    return Cell(text, {"": text}, url=url, hint=hint, numeric=False)


def number(value: float | None, style: str = ",", url: str = "") -> Cell:
    return Cell("–" if value is None else format(value, style), {"": value}, url=url)


def estimate(found: Mapping[str, Any] | None, style: str = ".2f") -> Cell:
    if found is None:
        return Cell("–", {})
    values = {"": found["value"], **{f" {part}": found[part] for part in ("low", "high", "n", "reason")}}
    if found["value"] is None:
        return Cell("undefined", values, hint=found["reason"])
    interval = f"{found['low']:{style}} to {found['high']:{style}}"
    return Cell(format(found["value"], style), values, interval, f"n = {found['n']:,}")


def p_value(difference: Mapping[str, Any] | None) -> Cell:
    p = difference and difference["p_value"]
    return Cell("<0.001", {"": p}) if isinstance(p, float) and p < 0.001 else number(p or None, ".3f")


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def headings(self) -> list[tuple[str, bool]]:
        """Each column's name, and whether it holds numbers."""
        return [(name, cell.numeric) for name, cell in zip(self.columns, self.rows[0], strict=True)]

    @property
    def reasons(self) -> list[str]:
        """Why the undefined figures are so."""
        return sorted({reason for row in self.rows for cell in row if (reason := cell.values.get(" reason"))})

    def to_frame(self) -> pl.DataFrame:
        records = [
            {
                name + end: value
                for name, cell in zip(self.columns, row, strict=True)
                for end, value in cell.values.items()
            }
            for row in self.rows
        ]
        names = [
            name + end for i, name in enumerate(self.columns) for end in {e: 0 for r in self.rows for e in r[i].values}
        ]
        return pl.DataFrame({name: [r.get(name) for r in records] for name in names or self.columns}, strict=False)


@dataclass(frozen=True)
class Content:
    basis: str  # the n and the policy behind it
    figure: Figure | None = None
    table: Table | None = None
    undefined: str | None = None  # why there is nothing to show
    links: Mapping[str, str] = field(default_factory=dict)
    extra: Any = None  # for the panel's own template


@dataclass(frozen=True)
class Scene:
    """What a panel is drawn from."""

    study: Study
    results: Results
    query: Mapping[str, str] = field(default_factory=dict)

    @property
    def titles(self) -> dict[str, str]:
        return {measure["name"]: measure["title"] for measure in self.results["measures"]}

    @property
    def is_frozen(self) -> bool:
        return bool(self.query.get("analysis"))

    @property
    def policy_basis(self) -> str:
        figures = self.results["accuracy"]
        policy, pool = figures["policy"], "main pool" if figures["pool"] == "main" else "bracket samples"
        kind = "" if self.results["is_headline"] else "Sensitivity analysis: "
        return f"{kind}{pool}, maybe as {policy['maybe']}, {RULES[policy['rule']]}"

    @property
    def accuracy_basis(self) -> str:
        return "n = {pairs:,} pairs, {similar:,} similar · ".format(**self.results["accuracy"]) + self.policy_basis

    def pair(self, pair_id: int) -> Cell:
        return words(" ↔ ".join(self.results["pair_labels"][str(pair_id)]), self.study.url("pair", pair_id))

    def url(self, page: str, **query: str) -> str:
        return f"{self.study.url(page)}?{urlencode({**self.query, **query})}"


@dataclass(frozen=True)
class Panel:
    key: str
    title: str
    reading: str
    draw: Callable[[Scene], Content]
    chart_height: int = 0  # in rem; 0 if it has no chart
    wide: bool = False
    folds_table: bool = False  # the table only repeats the chart, so it is offered as a file and not shown
    template: str = ""


def panel(title: str, reading: str, **options: Any) -> Callable[[Callable[[Scene], Content]], Panel]:
    return lambda draw: Panel(draw.__name__.replace("_", "-"), title, reading, draw, **options)
