"""Seeded, synthetic files of every kind that simweb reads, at three sizes. No method was tuned on them."""

import os
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, wraps
from pathlib import Path

import numpy as np
import polars as pl

from annotations.site import samples
from benchmarks.clinical_words import REWORDINGS
from benchmarks.synthetic_rf2 import SNOMED_SIZE, write_release
from scoring.io.terminologies import read_terminology

NOTE_LENGTH = 3000
NEIGHBOURS = 20  # each concept of a study is paired with so many others
RATERS = ("First", "Second")


@dataclass(frozen=True)
class Size:
    title: str
    concepts: int
    findings: int  # that the notes mention: 5,300 make the similarity paper's 14 million pairs
    notes: int
    pairs: int
    items: int  # of a map, and as many residents' assessments
    extras: int  # labelled notes, corrections, and a hundred times as many counts and word vectors

    @property
    def target(self):
        """The size of release that items are mapped to. Work is items times targets, so it stops at the usual."""
        return min(self, SIZES["usual"], key=lambda size: size.concepts)

    def __str__(self):
        return (
            f"{self.title}: {self.concepts:,} concepts, {self.notes:,} notes of 3 kB, "
            f"{self.pairs:,} pairs rated twice, {self.items:,} items to map to {self.target.concepts:,}, "
            f"{self.items:,} residents"
        )


SIZES = {
    "small": Size("Small", 3_700, 530, 1_700, 1_000, 200, 20),
    "usual": Size("Usual", 37_000, 1_700, 17_000, 10_000, 2_000, 200),
    "large": Size("Ten times", SNOMED_SIZE, 5_300, 170_000, 100_000, 20_000, 2_000),
}


def add_sizes_argument(parser):
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))


def reference_file(*parts):
    if "SIMWEB_REFERENCE_DATA" not in os.environ:
        raise SystemExit("Set SIMWEB_REFERENCE_DATA to the folder of reference files.")
    return Path(os.environ["SIMWEB_REFERENCE_DATA"], *parts).resolve()


@contextmanager
def scratch():
    """An empty folder, which is also where derived files go, so that nothing is cached at first."""
    with tempfile.TemporaryDirectory() as name:
        os.environ["SIMWEB_CACHE_DIR"] = f"{name}/derived"
        yield Path(name)


def _file(name):
    """A property that gives a file's path, and has its method write the file if it is not there yet."""

    def decorate(write):
        @wraps(write)
        def path_of(self):
            if not (path := self._folder / name).exists():
                write(self, unfinished := path.with_name(f"unfinished-{name}"))
                unfinished.rename(path)
            return path

        return property(path_of)

    return decorate


class Inputs:
    """Topics share their files through the folder that SIMWEB_BENCH_INPUTS names. Without it, they go in `folder`."""

    def __init__(self, size, folder):
        self.size, self._folder = size, Path(os.environ.get("SIMWEB_BENCH_INPUTS", folder), str(size.concepts))
        self._folder.mkdir(parents=True, exist_ok=True)

    @_file("release.zip")
    def release(self, path):
        write_release(path, self.size.concepts)

    @_file("concepts.parquet")
    def _concepts(self, path):
        concepts = read_terminology(self.release)[0].concepts.filter("active")
        concepts.select("code", "label", "group").sample(fraction=1, shuffle=True, seed=0).write_parquet(path)

    @cached_property
    def concepts(self):
        """The release's, in a random order."""
        return pl.read_parquet(self._concepts)

    @cached_property
    def findings(self):
        """In the order of their labels, so that neighbours are alike."""
        return self.concepts.filter(group="DISO").head(self.size.findings).sort("label", "code")

    @_file("notes.csv")
    def notes(self, path):
        samples.write_notes(path, self.size.notes, length=NOTE_LENGTH, extra_terms=self.findings["label"])

    @_file("labelled.pubtator")
    def labelled_notes(self, path):
        """The last of each note's mentions has no label, so that there are errors to list."""
        with path.open("w", encoding="utf-8") as file:
            for number in range(self.size.extras):
                text, labels = "Seen today. ", []
                for code, label, _ in self.findings.sample(10, seed=number).rows():
                    labels.append(f"{number}\t{len(text) + 4}\t{len(text) + 4 + len(label)}\t{label}\tFinding\t{code}")
                    text += f"Has {label}. "
                print(f"{number}|t|{text[:11]}", f"{number}|a|{text[12:]}", *labels[:-1], "", sep="\n", file=file)

    @_file("cooccurrence.csv")
    def cooccurrence(self, path):
        random, count = np.random.default_rng(0), 100 * self.size.extras
        a, b = (self.concepts["code"].sample(count, with_replacement=True, seed=seed) for seed in (1, 2))
        pl.DataFrame({"code_a": a, "code_b": b, "count": random.integers(1, 100, count)}).write_csv(path)

    @_file("vectors.txt")
    def word_vectors(self, path):
        values = np.random.default_rng(0).normal(size=(100 * self.size.extras, 50))
        table = pl.DataFrame(values).select(pl.format("word{}", pl.int_range(pl.len())), pl.all())
        rows = table.write_csv(separator=" ", include_header=False, float_precision=3)
        path.write_text("{} {}\n".format(*values.shape) + rows, encoding="utf-8")

    def _neighbours(self, start):
        first, step = np.divmod(np.arange(start, start + self.size.pairs), NEIGHBOURS)
        codes = self.findings["code"]
        return pl.DataFrame({"code_a": codes[first], "code_b": codes[first + step + 1], "distance": step})

    @_file("pairs.csv")
    def pairs(self, path):
        self._neighbours(0).drop("distance").write_csv(path)

    @_file("ratings.csv")
    def ratings(self, path):
        """Near neighbours are similar. A twentieth of `pairs` stays unrated, and as many others are added."""
        random, rated = np.random.default_rng(0), self._neighbours(self.size.pairs // 20)

        def answers(rater):
            levels = np.digitize(rated["distance"] + random.normal(0, 1, rated.height), [1.5, 2.5])
            answer = pl.Series(["yes", "maybe", "no"]).gather(levels)
            return rated.select("code_a", "code_b", rater=pl.lit(rater), answer=answer)

        pl.concat(map(answers, RATERS)).write_csv(path)

    @_file("some-ratings.csv")
    def some_ratings(self, path):
        pl.read_csv(self.ratings, infer_schema=False).sort("code_a", "code_b").head(self.size.pairs // 10).write_csv(
            path
        )

    @cached_property
    def target(self):
        return Inputs(self.size.target, self._folder.parent)

    @cached_property
    def _items(self):
        """Concepts of the target, in other words."""
        number = pl.int_range(pl.len())
        return self.target.concepts.tail(self.size.items).select(
            code=pl.format("Q{}", number.cast(pl.String).str.zfill(5)),
            label=pl.col("label").str.replace_many(REWORDINGS).str.replace(r"^(\S+) (.+)$", "$2, $1"),
            section=pl.format("Form {}", number % 20),
            target_code="code",
        )

    @_file("items.csv")
    def items(self, path):
        self._items.drop("target_code").write_csv(path)

    @_file("next-items.csv")
    def next_items(self, path):
        """Their next release, which drops a fiftieth and rewords a twentieth."""
        number = pl.int_range(pl.len())
        reworded = pl.when(number % 20 == 0).then(pl.col("label") + " at admission").otherwise("label")
        self._items.drop("target_code").with_columns(label=reworded).filter(number % 50 != 1).write_csv(path)

    @_file("links.csv")
    def links(self, path):
        """Another tool's map of a quarter of the items."""
        self._items.tail(self.size.items // 4).select("target_code", source_code="code").write_csv(path)

    @_file("assessments.csv")
    def assessments(self, path):
        samples.write_assessments(path, self.size.items)
