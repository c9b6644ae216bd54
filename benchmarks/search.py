"""Searching a SNOMED-sized release as you type, in process.

The peer is SQLite's FTS5 over the same names, asked for the same word beginnings and ranked by BM25. It forgives no
typo.
"""

import os
import random
import sqlite3
from functools import partial

import numpy as np
import polars as pl

from benchmarks.inputs import SIZES, Inputs, scratch
from benchmarks.measure import BesidePeers, timed_each
from scoring.io.terminologies import load_terminology
from simweb.commands.manage import start_django

CONCEPTS_SOUGHT, NAMES_TYPED = 100, 10


def misspell(label, chance):
    word = max(label.split(), key=len)
    at = chance.randrange(1, len(word) - 1)
    slips = [word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :]]
    return label.replace(word, chance.choice(slips), 1)


def peer_search(concepts):
    names = concepts.select(pl.concat_list("label", "preferred", "synonyms").alias("name"), "code").explode("name")
    database = sqlite3.connect(":memory:")
    database.execute("CREATE VIRTUAL TABLE names USING fts5(name, code UNINDEXED, prefix='1 2 3')")
    database.executemany("INSERT INTO names VALUES (?, ?)", names.iter_rows())

    def search(text):
        words = " ".join(f'"{word}"*' for word in text.replace('"', " ").split())
        return database.execute("SELECT * FROM names(?) ORDER BY rank LIMIT 20", [words]).fetchall()

    return search


def our_search(terminology, folder):
    """In a site of its own, which Django must know of before any model is imported."""
    os.environ["SIMWEB_DATA_DIR"] = str(folder / "site")
    os.environ.pop("DATABASE_URL", None)
    start_django()
    from django.core.management import call_command

    from annotations.terminologies import storage
    from annotations.terminologies.search import search

    call_command("migrate", verbosity=0)
    return partial(search, storage.publish(storage.store(terminology, "Benchmark")))


def measure(concepts, search):
    table, chance = BesidePeers(), random.Random(0)
    labels, codes = concepts.filter("active").sample(CONCEPTS_SOUGHT, seed=0).select("label", "code")
    for work, texts in {
        "Words in another order": [" ".join(reversed(label.split())) for label in labels],
        "A name with a typo": [misspell(label, chance) for label in labels],
        "A code": codes,
    }.items():
        ours = timed_each(search, texts)
        found = [code in [hit.concept.code for hit in search(text, 5)] for text, code in zip(texts, codes, strict=True)]
        table.add(work, f"{len(texts)} searches, {np.mean(found):.0%} found in the first five", ours)
    typed = [label[:length] for label in labels[:NAMES_TYPED] for length in range(1, len(label))]
    ours, peer = timed_each(search, typed), timed_each(peer_search(concepts), typed)
    table.add("Each keystroke of a name", f"{len(typed)} searches", ours, {"SQLite FTS5": peer})


def main():
    with scratch() as folder:
        terminology = load_terminology(Inputs(SIZES["large"], folder).release)
        measure(terminology.concepts, our_search(terminology, folder))


if __name__ == "__main__":
    main()
