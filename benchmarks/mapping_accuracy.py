"""How often the suggestions are right. Each half of the labels is scored with weights fitted on the other half."""

from collections.abc import Iterator
from unittest.mock import patch

import polars as pl

from benchmarks import mapping_data, mapping_fit
from benchmarks.mapping_data import HALVES, Task
from scoring.mapping import linking as linking_route
from scoring.mapping import ranking, texts
from scoring.mapping.options import Feedback, MapOptions
from scoring.mapping.paper import VERSION, similarities
from scoring.mapping.suggestions import suggest
from scoring.mapping.vectors import unit

PAPER_SECTIONS = r"^[BCGHK]\d"
Models = dict[str, ranking.Weights]  # by the half that they are to score


def crossed(tasks: list[Task], recipe: mapping_fit.Recipe, options: MapOptions) -> Models:
    return {half: mapping_fit.fit_model(tasks, recipe, options, other) for half, other in (HALVES, HALVES[::-1])}


def marked(task: Task, options: MapOptions, models: Models, given: pl.DataFrame | None = None) -> pl.DataFrame:
    """The suggestions for each labelled item that is not `given`, with whether each is `right`."""
    feedback = Feedback() if given is None else mapping_data.feedback(given)
    right = task.labels.select("source_code", "target_code", right=True).unique()
    asked = task.labels if given is None else task.labels.join(given, on="source_code", how="anti")
    items = asked.group_by("source_code", "half").agg(links=pl.col("target_code").count())
    frames = []
    for half in HALVES:
        with patch.object(ranking, "fitted_weights", lambda name, half=half: models[half]):
            rows = suggest(task.source, task.target, options, task.codes, feedback)
        frames.append(rows.join(items.filter(half=half), on="source_code"))
    rows = pl.concat(frames).join(right, on=["source_code", "target_code"], how="left")
    return rows.with_columns(pl.col("right").fill_null(False))


def line(name: str, rows: pl.DataFrame) -> str:
    first, sure = rows.filter(rank=1), rows.filter("confident")
    linkable, flagged = first.filter(pl.col("links") > 0), first.filter("no_target")
    cells = (
        name,
        len(linkable),
        f"{rows.filter('right')['source_code'].n_unique() / len(linkable):.0%}",
        f"{linkable['right'].mean():.0%}",
        f"{sure['right'].sum()} of {len(sure)}",
        f"{2 * sure['right'].sum() / (len(sure) + first['links'].sum()):.3f}",
        f"{len(flagged.filter(links=0))} of {len(flagged)}, of {len(first) - len(linkable)}",
    )
    return f"| {' | '.join(map(str, cells))} |"


def calibration(rows: pl.DataFrame) -> str:
    band = pl.sum_horizontal(pl.col("confidence") >= edge for edge in (0.1, 0.3, 0.5, 0.7, 0.9))
    bands = rows.group_by(band.alias("band")).agg(pl.mean("confidence", "right"), pl.len()).sort("band")
    return "; ".join(f"{said:.0%} → {found:.0%} ({count:,})" for _, said, found, count in bands.rows())


def linking(notes: list[str]) -> Iterator[str]:
    task, *others = tasks = mapping_data.linking_tasks()
    ours, lexical, paper = MapOptions(), MapOptions(lexical=True), MapOptions(method="paper")
    models = crossed(tasks, mapping_fit.LINKING, ours)
    results = {"default": marked(task, ours, models), "paper": marked(task, paper, models)}
    results["lexical"] = marked(task, lexical, crossed(tasks, mapping_fit.LINKING, lexical))
    with (
        patch("scoring.mapping.paper.similarities", lambda items, targets: similarities(unit(items), unit(targets))),
        patch("scoring.mapping.paper.VERSION", (VERSION, "unit")),
    ):
        results["paper with unit-length means"] = marked(task, paper, models)
    for name, rows in results.items():
        yield line(f"{task.name}, {name}", rows)
        sections = rows.filter(pl.col("source_code").str.contains(PAPER_SECTIONS))
        hits = sections.group_by("source_code").agg(pl.col("right").any())["right"]
        notes.append(
            f"The paper's sections, {name}: {hits.sum()} of {len(hits)} items, {sections['right'].mean():.0%} of rows"
        )
    for half in HALVES:
        yield line(f"{task.name}, {half} half", results["default"].filter(half=half))
    yield from (line(other.name, marked(other, ours, models)) for other in others)
    for name, fold in (("half", "fold"), ("half, never a sibling,", "family_fold")):
        rounds = (marked(task, ours, models, task.labels.filter(pl.col(fold) % 2 == side)) for side in (0, 1))
        yield line(f"{task.name}, with {name} decided", pl.concat(rounds))
    with (
        patch.object(texts, "everyday_names", lambda names: names.clear()),
        patch.object(ranking, "VERSION", (ranking.VERSION, "plain")),
    ):
        plain = crossed(tasks, mapping_fit.LINKING, ours)
        for each in (task, others[-1]):
            yield line(f"{each.name}, without everyday terms", marked(each, ours, plain))
    notes.append(f"Confidence against the share right, ICF: {calibration(results['default'])}")
    for options in (ours, paper):
        first = suggest(task.source, task.target, options).filter(rank=1)
        chapters = mapping_data.gold("mds-icf-chapters.tsv").join(first, on="source_code")
        right = chapters["target_code"].str.head(2) == chapters["chapter"]
        notes.append(f"PACIO's chapter first, {options.method}: {right.mean():.0%}")


def matching(notes: list[str]) -> Iterator[str]:
    tasks = mapping_data.matching_tasks()
    ours, lexical = MapOptions(), MapOptions(lexical=True)
    models = crossed(tasks, mapping_fit.MATCHING, ours)
    results = [marked(task, ours, models) for task in tasks]
    yield from (line(task.name, rows) for task, rows in zip(tasks, results, strict=True))
    anatomy = tasks[0]
    unseen = mapping_fit.fit_model(tasks[1:], mapping_fit.MATCHING, ours)
    rows = marked(anatomy, ours, dict.fromkeys(HALVES, unseen))
    yield line(f"{anatomy.name}, fitted without its links", rows)
    yield from (line(f"… the {half} half", rows.filter(half=half)) for half in HALVES)
    phrases = mapping_data.exam_phrases()
    yield line(phrases.name, marked(phrases, ours, models))
    with patch.object(linking_route, "applies", lambda target: False):
        for task in (mapping_data.mds(), mapping_data.bare_mds()):
            yield line(f"{task.name}, as if it were any other target", marked(task, ours, models))
    yield line(f"{anatomy.name}, lexical", marked(anatomy, lexical, crossed(tasks, mapping_fit.MATCHING, lexical)))
    yield line(f"{anatomy.name}, paper", marked(anatomy, MapOptions(method="paper"), models))
    notes.append(f"Confidence against the share right, terms: {calibration(pl.concat(results))}")


def main() -> None:
    notes: list[str] = []
    print("| Task | Linkable items | Right in five | Right first | Confident rows right | F1 | No-target flags right |")
    print("|---" * 7 + "|")
    for group in (linking, matching):
        for row in group(notes):
            print(row, flush=True)
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
