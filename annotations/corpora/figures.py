"""What a run's pages show, worked out once when the run ends, so that they open as quickly for any number of notes."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from annotations.corpora import finders, notes
from annotations.corpora.models import MentionRun
from scoring.mentions import QUALIFIERS, Finder, compare_disambiguation, evaluate
from scoring.progress import Progress

EXAMPLES = 12  # for each concept
_PLACE = ["start", "end", "sentence_start", "sentence_end"]


def read(run: MentionRun, name: str) -> pl.DataFrame:
    """One of `concepts`, `examples`, `sections`, `note_types`, `sentences` or, with labels, `errors`."""
    with run.corpus.in_use():
        return pl.read_parquet(run.folder / "figures" / f"{name}.parquet", glob=False)


def accuracy(run: MentionRun) -> dict[str, Any]:
    with run.corpus.in_use():
        return dict(json.loads((run.folder / "figures" / "accuracy.json").read_text(encoding="utf-8")))


def write(run: MentionRun, finder: Finder, folder: Path, progress: Progress) -> None:
    names = finder.terminology.concepts.select("code", "label", "group")
    tables = _tally(run, progress)
    tables["concepts"] = tables["concepts"].join(names, on="code", maintain_order="left")
    if run.corpus.label_count:
        progress("Comparing with the labels")
        scores, errors = _measure(run, finder)
        tables["errors"] = errors.join(names.drop("group"), on="code", how="left", maintain_order="left")
        (folder / "accuracy.json").write_text(json.dumps(scores), encoding="utf-8")
    for name, table in tables.items():
        table.write_parquet(folder / f"{name}.parquet")


def _tally(run: MentionRun, progress: Progress) -> dict[str, pl.DataFrame]:
    concepts, sections, by_note, examples = [], [], [], list[pl.DataFrame]()
    enough = pl.Series(dtype=pl.String)
    for (part,), listed in notes.index(run.corpus).collect().group_by("part", maintain_order=True):
        progress("Counting mentions", part / run.corpus.part_count)
        mentions = run.mentions([part])
        counts = [pl.len().alias("mentions"), pl.col("note_id").n_unique().alias("notes"), pl.col(QUALIFIERS).sum()]
        concepts.append(mentions.group_by("code").agg(counts))
        sections.append(mentions.group_by("section").agg(counts))
        sentences = pl.read_parquet(run.folder / "found" / str(part) / "sentences.parquet", glob=False)
        found = mentions.group_by("note_id").len("mentions")
        by_note.append(listed.join(sentences, on="note_id").join(found, on="note_id", how="left"))

        fresh = mentions.filter(
            ~pl.col("code").is_in(enough.implode()), pl.struct("code", "note_id").is_first_distinct()
        )
        fresh = fresh.join(listed.select("note_id", "number"), on="note_id", maintain_order="left")
        examples = [_first_examples(pl.concat([*examples, fresh.select("code", "number", *_PLACE, *QUALIFIERS)]))]
        enough = examples[0].group_by("code").len().filter(pl.col("len") == EXAMPLES)["code"]

    def total(parts: list[pl.DataFrame], key: str) -> pl.DataFrame:
        summed = pl.concat(parts).group_by(key).agg(pl.all().cast(pl.Int64).sum())
        return summed.sort(-pl.col("mentions"), key)

    every_note = pl.concat(by_note)
    return {
        "concepts": total(concepts, "code"),
        "examples": examples[0],
        "sections": total(sections, "section"),
        "note_types": total([every_note.select("note_type", "mentions", notes=1)], "note_type"),
        "sentences": every_note.group_by("sentences").len("notes").sort("sentences"),
    }


def _first_examples(mentions: pl.DataFrame) -> pl.DataFrame:
    """A mention at the very same offsets as an earlier one is all but surely in a copy of that note."""
    distinct = mentions.filter(pl.struct("code", *_PLACE).is_first_distinct())
    return distinct.filter(pl.int_range(pl.len()).over("code") < EXAMPLES)


def _measure(run: MentionRun, finder: Finder) -> tuple[dict[str, Any], pl.DataFrame]:
    corpus, labels = run.corpus, run.corpus.labels()
    evaluation = evaluate(run.mentions(range(corpus.part_count)), labels)
    counts = pl.read_parquet(finders.counts_file(run), glob=False)
    comparison = compare_disambiguation(finder, corpus.notes().collect(), labels, counts)
    sought = finder.terminology.concepts["code"].filter(finder.terminology.scope(finder.options.roots))
    scores = evaluation.to_json() | comparison.to_json()
    scores["out_of_reach"] = labels.filter(~pl.col("code").is_in(sought.implode())).height
    del scores["errors"]
    numbers = notes.index(corpus).select("note_id", "number").collect()
    return scores, evaluation.errors.join(numbers, on="note_id", maintain_order="left")
