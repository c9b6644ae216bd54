"""Names that differ by a word and its opposite. Such concepts share contexts and parents, but not their meaning."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy import sparse

from scoring.similarity.pairs import Concepts, Pairs, Scores, once
from scoring.similarity.words import marks, number_words, split_words

# Words on different sides of a bar exclude each other.
_CONTRASTS = """
    left | right
    upper superior | lower inferior
    anterior front ventral | posterior back dorsal
    medial | lateral
    proximal | distal
    internal inner | external outer
    central | peripheral
    ascending | descending
    acute | chronic
    benign | malignant
    primary | secondary
    congenital | acquired
    open | closed
    early premature | late delayed
    systolic | diastolic
    inspiratory | expiratory
    arterial artery | venous vein
    motor | sensory
    male | female
    maternal | fetal
    positive present | negative absent
    increased increase elevated high raised excessive gain | decreased decrease reduced low diminished loss deficiency
    large enlarged tall long | small short
    wide broad | narrow
    thick | thin
    fast rapid | slow
    warm hot heat | cold
    wet | dry
    with | without
    acidosis | alkalosis
    flexion | extension
    valgus | varus
    stenosis | regurgitation insufficiency
    1 i first | 2 ii second | 3 iii third | 4 iv fourth | 5 v fifth
"""
# The same, for two words that go on alike: hyperkalemia and hypokalemia. An empty side is the bare word.
_PREFIXES = """
    hyper | hypo
    tachy | brady
    macro | micro
    poly | olig oligo
    over | under
    pre | post
    intra | extra
    supra | infra sub
    endo eso | exo
    uni | bi
    non un ab ir |
"""
_SHORTEST_ROOT = 4


def _sides(table: str) -> Iterator[tuple[int, int, str]]:
    for line, contrast in enumerate(table.strip().splitlines()):
        for side, words in enumerate(contrast.split("|")):
            yield from ((line, side, word) for word in words.split() or [""])


def _stances(word: str) -> list[tuple[str, int]]:
    """Each contrast in which the word takes a side, and that side."""
    whole = [(str(line), side) for line, side, listed in _word_sides if listed == word]
    return whole + [
        (f"{line} {word.removeprefix(prefix)}", side)
        for line, side, prefix in _prefix_sides
        if word.startswith(prefix) and len(word) - len(prefix) >= _SHORTEST_ROOT
    ]


_word_sides, _prefix_sides = list(_sides(_CONTRASTS)), list(_sides(_PREFIXES))


def _taken(words: list[str]) -> dict[str, tuple[int, str]]:
    """The contrasts in which a label takes exactly one side, each with that side and its word."""
    sides: dict[str, dict[int, str]] = {}
    for word in words:
        for contrast, side in _stances(word):
            sides.setdefault(contrast, {})[side] = word
    return {contrast: next(iter(taken.items())) for contrast, taken in sides.items() if len(taken) == 1}


@once
def _label_stances(concepts: Concepts) -> list[dict[str, tuple[int, str]]]:
    labels = concepts.frame["label"].str.replace_all(r"(?i)\bnon[- ]", "non")
    return [_taken(words) for words in split_words(labels).to_list()]


def opposed_words(concepts: Concepts, a: int, b: int) -> list[tuple[str, str]]:
    first, second = (_label_stances(concepts)[row] for row in (a, b))
    return [(word, second[key][1]) for key, (side, word) in first.items() if key in second and second[key][0] != side]


def _marked(keys: list[list[str]]) -> sparse.csr_array[np.int32]:
    rows, columns, vocabulary = number_words(pl.Series(keys, dtype=pl.List(pl.String)))
    return marks(rows, columns, (len(keys), len(vocabulary)))


@once
def opposites(pairs: Pairs) -> Scores:
    """1 where the labels take part in more contrasts together than they agree in."""
    stances = _label_stances(pairs.concepts)
    contrasts = _marked([list(taken) for taken in stances])
    sides = _marked([[f"{contrast}|{side}" for contrast, (side, _) in taken.items()] for taken in stances])
    return (pairs.dots(contrasts) > pairs.dots(sides)).astype(np.float64)
