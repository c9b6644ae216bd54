import random
import re

import polars as pl
import pytest

from scoring.corpus import MENTION_SCHEMA, NOTE_SCHEMA
from scoring.similarity import SimilarityOptions, build_contexts
from scoring.terminology import Concept, Edge, Terminology

WORDS = "pain swelling kidney cough rash chronic nodule fever of the severe tender muscle limb cyst".split()  # noqa: SIM905


def _corpus(notes):
    """Notes are dicts with a `text`, where [code] is a mention and a line is a sentence, perhaps after "section:"."""
    rows, mentions = [], []
    for number, note in enumerate(notes):
        row = {"note_id": f"n{number:03}", "patient": "", "date": None, "note_type": "", **note}
        rows.append(row)
        for line in re.finditer(r"(?:([a-z ]+):)?.+", row["text"]):
            mentions += [
                {
                    "note_id": row["note_id"],
                    "start": line.start() + found.start(),
                    "end": line.start() + found.end(),
                    "text": found[1],
                    "code": found[1],
                    "negated": line[0].startswith("no "),
                    "uncertain": line[0].startswith("possible "),
                    "family": line[0].startswith("mother "),
                    "section": line[1] or "",
                    "sentence_start": line.start(),
                    "sentence_end": line.end(),
                }
                for found in re.finditer(r"\[(\w+)\]", line[0])
            ]
    return pl.DataFrame(rows, NOTE_SCHEMA), pl.DataFrame(mentions, MENTION_SCHEMA)


@pytest.fixture(scope="session")
def corpus():
    return _corpus


@pytest.fixture(scope="session")
def terminology():
    """A random hierarchy with several parents to a concept, and a second root with one child."""
    rng = random.Random(1)

    def phrase(longest):
        return " ".join(rng.sample(WORDS, rng.randint(1, longest)))

    concepts = [
        Concept(f"c{i:02}", phrase(3), synonyms=[phrase(3)] * (i % 2), definitions=[phrase(6)] * (i % 3 > 0))
        for i in range(32)
    ]
    edges = [
        Edge(f"c{i:02}", f"c{parent:02}")
        for i in range(1, 30)
        for parent in {rng.randrange(i) for _ in range(rng.choice([1, 1, 2]))}
    ]
    return Terminology.of(concepts, [*edges, Edge("c31", "c30")])


@pytest.fixture(scope="session")
def notes_and_mentions():
    """Concepts c00 to c24 are mentioned, each among words of its own liking."""
    rng = random.Random(2)
    words = [*WORDS, "pains", "coughing", "naïve", "😀", *(f"w{i}" for i in range(60))]
    liked = {f"c{i:02}": rng.sample(words, 12) for i in range(25)}

    def sentence():
        codes = rng.choices(list(liked), k=rng.choice([1, 1, 2, 3]))
        return " ".join([*rng.choices(liked[codes[0]], k=5), *(f"[{code}]" for code in codes)])

    return _corpus([{"text": "\n".join(sentence() for _ in range(4))} for _ in range(60)])


@pytest.fixture(scope="session")
def contexts(terminology, notes_and_mentions):
    return build_contexts(lambda: [notes_and_mentions], terminology, SimilarityOptions())
