"""Each resident's ICF profile: the categories with a recorded problem, traced to items and answers."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from scoring.mapping.answers import Finding, Rule, Scale, answer_scales, interpret
from scoring.mapping.links import Link, Status
from scoring.terminology import Terminology

_ASSESSMENT = ["resident", "assessment"]
_CATEGORY = ["category", "category_label", "perspective"]
_TRACE = ["relation", "item", "item_label", "answer", "answer_text", "finding", "qualifier"]


@dataclass(frozen=True, eq=False)
class Profiles:
    """Patient data, apart from `unused`."""

    residents: pl.DataFrame  # a row per assessment: its problem categories, and its answers by finding
    categories: pl.DataFrame  # a row per assessment, category and perspective with a recorded problem
    evidence: pl.DataFrame  # every answer that bears on a category, whatever its finding
    unused: pl.DataFrame  # item, item_label, reason, and how many answers that cost

    def traced(self) -> pl.DataFrame:
        """The answers that bear on each listed category, including those that record no problem."""
        return self.evidence.join(self.categories, on=[*_ASSESSMENT, *_CATEGORY], how="semi", maintain_order="left")

    def table(self) -> pl.DataFrame:
        """`categories`, each with the `answers` that record its problem, as in "C0700: 1 Memory problem"."""
        said = pl.format("{}: {} {}", "item", "answer", "answer_text").str.strip_chars_end()
        problems = self.evidence.filter(finding=Finding.PROBLEM.value)
        answers = problems.group_by(*_ASSESSMENT, *_CATEGORY).agg(answers=said.str.join(" | "))
        return self.categories.join(answers, on=[*_ASSESSMENT, *_CATEGORY], maintain_order="left")

    def sheets(self) -> dict[str, pl.DataFrame]:
        """The workbook."""
        return {
            "Profiles": self.table(),
            "Answers": self.traced(),
            "Residents": self.residents,
            "Items not used": self.unused,
        }


def build_profiles(
    answers: pl.DataFrame, links: Iterable[Link], source: Terminology, rules: Iterable[Rule]
) -> Profiles:
    """Apply a map to `answers`, which has the columns resident, assessment, item and answer.

    A category is listed when any answer linked to it is a problem, with the highest qualifier of those answers.
    Performance and capacity stay apart, as they do in the ICF.
    """
    approved: dict[str, list[Link]] = defaultdict(list)
    for link in links:
        if link.status == Status.APPROVED:
            approved[link.source_code].append(link)
    counts = answers.group_by("item").agg(answers=(pl.col("answer") != "").sum())
    present = set(counts["item"])
    scales = {item: scale for scale in answer_scales(source, present) for item in scale.items}
    obstacles = {item: reason for item in present if (reason := _obstacle(approved[item], item in scales))}
    obstacles |= {
        item: "It is not in the file" for item in approved.keys() - present if not _obstacle(approved[item], True)
    }
    usable = present - obstacles.keys()
    labels = source.concepts.select(item="code", item_label="label")

    cells = answers.filter(pl.col("item").is_in(list(usable))).rename({"answer": "cell"})
    read = cells.join(_readings(cells, scales, rules), on=["item", "cell"])
    evidence = (
        read.join(_targets([link for item in usable for link in approved[item] if _observed(link)]), on="item")
        .join(labels, on="item")
        .select(*_ASSESSMENT, *_CATEGORY, *_TRACE)
        .sort(*_ASSESSMENT, "category", "perspective", "item")
    )
    categories = (
        evidence.filter(finding=Finding.PROBLEM.value)
        .group_by(*_ASSESSMENT, *_CATEGORY, maintain_order=True)
        .agg(pl.col("qualifier").max(), items=pl.col("item").str.join(", "))
    )
    blocked = pl.DataFrame(list(obstacles.items()), schema={"item": pl.String, "reason": pl.String}, orient="row")
    gaps = read.filter(pl.col("gap") != "").group_by("item", reason="gap").len("answers")
    unused = (
        pl.concat([blocked.join(counts, on="item", how="left"), gaps])
        .join(labels, on="item", how="left")
        .select("item", pl.col("item_label").fill_null(""), "reason", pl.col("answers").fill_null(0))
        .sort("item", "reason")
    )
    return Profiles(_residents(answers, read, categories), categories, evidence, unused)


def _observed(link: Link) -> bool:
    return not link.no_map and link.perspective is not None and link.perspective.observed


def _obstacle(links: Sequence[Link], has_scale: bool) -> str:
    """Why an item's answers cannot enter a profile, if they cannot."""
    perspectives = {link.perspective for link in links if not link.no_map}
    if not links:
        return "It has no approved link"
    if not perspectives:
        return "It has no target"
    if any(map(_observed, links)):
        return "" if has_scale else "The release lists no answers for it"
    if None in perspectives:
        return "Its link has no perspective"
    return f"It records {' and '.join(sorted(map(str, perspectives)))}, not observed functioning"


def _targets(links: Sequence[Link]) -> pl.DataFrame:
    rows = [(k.source_code, k.target_code, k.target_label, str(k.perspective), str(k.relation)) for k in links]
    targets = pl.DataFrame(rows, schema=dict.fromkeys(["item", *_CATEGORY, "relation"], pl.String), orient="row")
    return targets.unique(["item", "category", "perspective"], keep="first", maintain_order=True)


def _readings(cells: pl.DataFrame, scales: dict[str, Scale], rules: Iterable[Rule]) -> pl.DataFrame:
    """The meaning of each distinct cell of each item. There are few, however many residents there are."""
    owned: dict[tuple[str, str], list[Rule]] = defaultdict(list)
    for rule in rules:
        owned[rule.scale, rule.item].append(rule)
    rows = []
    for item, cell in cells.select("item", "cell").unique().iter_rows():
        reading = interpret(cell, scales[item], owned["", item] + owned[scales[item].key, ""])
        rows.append((item, cell, reading.answer, reading.text, str(reading.finding), reading.gap, reading.qualifier))
    texts = dict.fromkeys(["item", "cell", "answer", "answer_text", "finding", "gap"], pl.String())
    return pl.DataFrame(rows, schema=pl.Schema({**texts, "qualifier": pl.Int8()}), orient="row")


def _residents(answers: pl.DataFrame, read: pl.DataFrame, categories: pl.DataFrame) -> pl.DataFrame:
    """Everyone in the file, so that no recorded problem can be told from no usable answer."""
    problems = categories.group_by(_ASSESSMENT).agg(categories=pl.col("category").n_unique())
    findings = read.group_by(_ASSESSMENT).agg((pl.col("finding") == f.value).sum().alias(f.value) for f in Finding)
    everyone = answers.select(_ASSESSMENT).unique()
    counted = everyone.join(problems, on=_ASSESSMENT, how="left").join(findings, on=_ASSESSMENT, how="left")
    return counted.fill_null(0).sort(_ASSESSMENT)
