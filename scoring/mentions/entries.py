"""Turns names into dictionary entries: their hashes, and the few facts about their wording that lookup asks for."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.mentions import vocabulary as v
from scoring.mentions import words
from scoring.mentions.arrays import Flags, Hashes, Indices, running
from scoring.mentions.tokens import Tokens, signatures, tokenize

LONGEST_NAME = 12  # content words
LONGEST_ACRONYM = 6
NO_CONCEPT = -1  # of an idiom or a stop phrase


@dataclass(frozen=True)
class Encoded:
    entries: pl.DataFrame
    pairs: Hashes  # of each word, and of any two words that stand in one name
    lemmas: set[str]


def pair_hashes(one: Hashes, other: Hashes) -> Hashes:
    """The same in either order."""
    return (one | np.uint64(1)) * (other | np.uint64(1))


def _pairs(tokens: Tokens, members: Indices) -> Hashes:
    anchors = tokens.hashes("anchor", members)
    senses = np.column_stack([anchors, tokens.hashes("sense", members) - anchors]).ravel()
    senses, name = senses[senses != 0], np.repeat(tokens.text[members], 2)[senses != 0]
    found, left = [senses], np.arange(len(senses))
    for distance in range(1, 2 * LONGEST_NAME):
        left = left[left + distance < len(senses)]
        left = left[name[left] == name[left + distance]]
        found.append(pair_hashes(senses[left], senses[left + distance]))
    return pl.Series(np.concatenate(found)).unique().to_numpy()


def encode(names: pl.DataFrame, vocabulary: v.Vocabulary) -> Encoded:
    """Replaces the column `text`. A name with no content word, or with too many, is left out."""
    tokens = tokenize(names["text"], vocabulary)

    def count(flags: Flags) -> Indices:
        return np.diff(running(flags)[tokens.bounds]).astype(np.int64)

    sizes = count(tokens.is_content)
    usable = (sizes > 0) & (sizes <= LONGEST_NAME)
    members, sizes = np.flatnonzero(tokens.is_content & usable[tokens.text]), sizes[usable]
    word, alone = members[np.cumsum(sizes) - sizes], sizes == 1

    def beside(edge: Indices) -> Hashes:
        # "In labor" is more than "labor", so the preposition beside a single word has to be in the note too.
        needed: Flags = alone & (edge != word) & tokens.has(v.PREPOSITION, edge)
        return tokens.hashes("form", edge) * needed

    hashes = signatures(tokens, members, sizes)
    facts = pl.DataFrame(
        {
            "name_traits": hashes.pop("traits"),
            "size": sizes.astype(np.int8),
            "acronym": alone & tokens.has(v.ACRONYM, word) & (tokens.length(word) <= LONGEST_ACRONYM),
            "letters": tokens.length(word).clip(max=LONGEST_ACRONYM).astype(np.int8),  # of use for an acronym
            "prepositional": count(tokens.has(v.PREPOSITION))[usable] > 0,
            "joined": count(tokens.has(v.CONJUNCTION))[usable] > 0,
            "before": beside(tokens.bounds[:-1][usable]),
            "after": beside(tokens.bounds[1:][usable] - 1),
        }
    )
    lemmas = {words.lemma(words.form(token)) for token in tokens.pieces.str.strip_chars().unique()}
    entries = names.filter(usable).drop("text").with_columns(*facts, **hashes)
    return Encoded(entries, _pairs(tokens, members), lemmas)
