"""The accuracy figures of docs/methods/mentions.md: document-level F1 on the labelled corpora.

`python -m benchmarks.mention_accuracy --embeddings` also measures the embedding pass, which downloads a model.
"""

import os
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from scoring.io.notes import read_notes
from scoring.io.pubtator import read_pubtator_labels
from scoring.io.terminologies import load_terminology
from scoring.mentions import Corrections, Finder, MentionOptions, compare_disambiguation, evaluate, find_mentions, learn
from scoring.terminology import Terminology

FOLDS = 5
SETTINGS: dict[str, dict[str, Any]] = {
    "Default": {},
    "The paper's pipeline": {"pipeline": "paper"},
    "Nested mentions": {"nested": True},
}


@dataclass(frozen=True)
class Corpus:
    terminology: Terminology
    options: MentionOptions
    notes: pl.DataFrame
    labels: pl.DataFrame

    def part(self, parts: int, *wanted: int) -> "Corpus":
        """Notes are dealt by the CRC-32 of their ids. Part 1 of 2 is held out from error analysis."""
        ids = [note for note in self.notes["note_id"] if zlib.crc32(note.encode()) % parts in wanted]
        chosen = pl.col("note_id").is_in(ids)
        return replace(self, notes=self.notes.filter(chosen), labels=self.labels.filter(chosen))

    def mentions(self, teacher: "Corpus | None" = None, **changes: Any) -> pl.DataFrame:
        options = replace(self.options, **changes)
        corrections = learn(self.terminology, options, teacher.notes, teacher.labels) if teacher else Corrections()
        return pl.concat(find_mentions(self.notes, Finder(self.terminology, options, corrections)))

    def f1(self, mentions: pl.DataFrame) -> str:
        return f"{evaluate(mentions, self.labels).document.f1:.3f}"


def _rows(data: Path) -> Iterator[list[object]]:
    def corpus(name: str, release: str, *roots: str) -> Corpus:
        path, terminology = data / "gold" / f"{name}.pubtator", load_terminology(data / "terminologies" / release)
        return Corpus(terminology, MentionOptions(roots), read_notes(path).collect(), read_pubtator_labels(path))

    exams, abstracts = (corpus(name, "hpo-2025.obo.gz", "HP:0000118") for name in ("physical-exams", "gsc-plus-dev"))
    diseases, training = (corpus(f"ncbi-disease-{name}", "medic-2017.obo.gz") for name in ("dev", "train"))
    corpora = [exams, exams.part(2, 1), abstracts, diseases, training.part(2, 1)]
    yield ["Setting", "Exams", "Exams, held out", "GSC+", "NCBI dev", "NCBI train, held out"]
    yield ["---"] * 6
    for title, changes in SETTINGS.items():
        yield [title, *(each.f1(each.mentions(**changes)) for each in corpora)]
    if "--embeddings" in sys.argv:
        yield ["Embedding pass", *(each.f1(each.mentions(embeddings=True)) for each in corpora[:3]), "", ""]
    negated = (evaluate(each.mentions(), each.labels).negated.f1 for each in corpora[:2])
    yield ["Negated mentions alone", *(f"{f1:.3f}" for f1 in negated), "", "", ""]

    def cross_validated(whole: Corpus) -> pl.DataFrame:
        others = ([other for other in range(FOLDS) if other != fold] for fold in range(FOLDS))
        return pl.concat(whole.part(FOLDS, fold).mentions(whole.part(FOLDS, *rest)) for fold, rest in enumerate(others))

    def on(part: Corpus, mentions: pl.DataFrame) -> str:
        return part.f1(mentions.join(part.notes, on="note_id", how="semi"))

    learned = cross_validated(exams)
    taught = diseases.f1(diseases.mentions(training))
    yield [
        "After learning",
        on(exams, learned),
        on(corpora[1], learned),
        "",
        taught,
        on(corpora[4], cross_validated(training)),
    ]

    for pipeline in ("paper", "default"):
        finder = Finder(training.terminology, MentionOptions(pipeline=pipeline))
        comparison = compare_disambiguation(finder, training.notes, training.labels)
        print(f"\nNCBI train, {pipeline} pipeline", comparison.methods, comparison.classes, sep="\n")


def main() -> None:
    if "SIMWEB_REFERENCE_DATA" not in os.environ:
        sys.exit("Set SIMWEB_REFERENCE_DATA to the folder of reference files.")
    for cells in _rows(Path(os.environ["SIMWEB_REFERENCE_DATA"])):
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


if __name__ == "__main__":
    main()
