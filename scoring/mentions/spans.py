"""Finds the sets of nearby words that may make up a name, in any order, with small gaps and across a conjunction.

Every set grows one word at a time, all sets at once. It grows only by a word that shares some name with its last
word and with its first, which leaves few sets to look up however large the dictionary is.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import Flags, Indices, latest, ranges, running
from scoring.mentions.dictionary import Dictionary
from scoring.mentions.entries import LONGEST_NAME, pair_hashes
from scoring.mentions.layout import SITES, Layout
from scoring.mentions.tokens import Tokens

LONGEST_STEP = 6  # content words from one word of a span to the next
MOST_SKIPPED = 1
MOST_FILLERS = 2
MOST_BRANCHES = 6  # spans of one size from one word, so that a run of numbers or sites cannot multiply them
WIDEST = 62  # tokens, so that a span's words fit in a bit mask

# What lies between the words of a span, as bits.
COMMA, CONJUNCTION, SHARED_START, SHARED_END, PREPOSITION, COPULA, ATTACHED, LOOSE_TIE, BRACKET = (
    1 << bit for bit in range(9)
)
COORDINATED = SHARED_START | SHARED_END

_IMPLIED = np.array([[v.anchor_of(site[n]) if n < len(site) else 0 for site in SITES] for n in range(2)], np.uint64)


@dataclass(frozen=True)
class _Steps:
    """From one word to a later one. Those that leave token i are bounds[i] to bounds[i + 1] - 1."""

    bounds: Indices
    target: Indices
    skipped: Indices
    fillers: Indices
    between: Indices


def _near_pairs(
    tokens: Tokens, layout: Layout, dictionary: Dictionary, known: Flags, longest: int
) -> tuple[Indices, Indices]:
    """Words of one clause that share a name, with no barrier between them, in the order of the first."""
    content = np.flatnonzero(tokens.is_content)
    anchor, known = tokens.hashes("anchor", content), known[content]
    clause = running(layout.opens_sentence | tokens.has(v.BREAK))[content + 1]
    barriers = running(tokens.has(v.BARRIER, content))
    depth = (running(tokens.has(v.OPENING)) - running(tokens.has(v.CLOSING)))[content]
    sources, targets, near = [], [], np.flatnonzero(known)
    for distance in range(1, longest + 1):
        near = near[near + distance < len(content)]
        near = near[(clause[near] == clause[near + distance]) & (barriers[near + distance] == barriers[near + 1])]
        linked = near[known[near + distance]]
        linked = linked[dictionary.pairs.may_hold(pair_hashes(anchor[linked], anchor[linked + distance]))]
        # "Diabetes (type 2)" goes on in its bracket. "Cancer (2 cases)" does not.
        deeper = depth[linked + distance] - depth[linked]
        enters = (deeper == 1) & (distance == 1) & ~tokens.has(v.NUMERAL, content[linked + distance])
        linked = linked[(deeper == 0) | enters]
        for passed in range(1, distance):  # in "cleft lip and cleft palate", nothing is shared
            word = anchor[linked + passed]
            linked = linked[(word != anchor[linked]) & (word != anchor[linked + distance])]
        sources.append(content[linked])
        targets.append(content[linked + distance])
    order = np.argsort(np.concatenate(sources), kind="stable")
    return np.concatenate(sources)[order], np.concatenate(targets)[order]


def _steps(tokens: Tokens, source: Indices, target: Indices) -> _Steps:
    """The pairs that a span may step between, and what lies between them."""

    def count(flags: Flags) -> Indices:
        counts = running(flags)
        return np.subtract(counts[target], counts[source + 1], dtype=np.int64)

    solid = tokens.is_content & ~tokens.has(v.FILLER)
    infinitive = tokens.after(tokens.has(v.COPULA))  # "appears to be"
    separator = tokens.has(v.COMMA | v.CONJUNCTION)
    skipped, commas, conjunctions = count(solid), count(tokens.has(v.COMMA)), count(tokens.has(v.CONJUNCTION))
    prepositions, copulas = count(tokens.has(v.PREPOSITION) & ~infinitive), count(tokens.has(v.COPULA))
    # "long fingers and toes" shares its start, and "upper and lower limb" its end.
    listed = (skipped > 0) & (commas + conjunctions > 0)
    shared_start = listed & (latest(separator)[target] > latest(solid)[target - 1])
    shared_end = listed & ~shared_start & separator[source + 1] & (count(tokens.has(v.FUNCTION)) == conjunctions)
    parallel = (shared_start | shared_end) & (skipped <= np.maximum(commas + conjunctions, 1 + shared_end))
    # A list of two takes no comma, so in "renal cancer, and cysts" a new statement begins.
    parallel &= ~(shared_start & (commas == 1) & (count(tokens.has(v.COMMA) & tokens.after(separator)) == 1))
    # "Pain in the lateral knee" skips a modifier. "Deletion site in a gene" skips what the rest is about.
    attached = (prepositions > 0) & (skipped > 0) & ~listed & (solid[source + 1] | ~tokens.has(v.MODIFIER, target - 1))
    between = (
        (commas > 0) * COMMA | (conjunctions > 0) * CONJUNCTION | (prepositions > 0) * PREPOSITION
        | (copulas > 0) * COPULA | shared_start * SHARED_START | shared_end * SHARED_END
        | attached * ATTACHED | (count(tokens.has(v.OPENING)) > count(tokens.has(v.CLOSING))) * BRACKET
        | (count(tokens.has(v.LOOSE_TIE) & ~infinitive) > 0) * LOOSE_TIE
    )  # fmt: skip
    keep = np.where(listed, parallel, skipped <= MOST_SKIPPED) & (prepositions + (copulas > 0) <= 1)
    bounds = np.append(0, np.cumsum(np.bincount(source[keep], minlength=len(tokens))))
    fillers = count(tokens.is_content) - skipped
    return _Steps(bounds, target[keep], (skipped * ~listed)[keep], fillers[keep], between[keep])


def find_spans(tokens: Tokens, layout: Layout, dictionary: Dictionary, known: Flags, loose: bool) -> pl.DataFrame:
    """Spans whose `key` may be in the dictionary. Bit k of `mask` says that token `first` + k is one of their words.

    An `implied` span's key also has the body site that its heading names. Unless `loose`, words are adjacent.
    """
    steps = _steps(tokens, *_near_pairs(tokens, layout, dictionary, known, LONGEST_STEP if loose else 1))
    first = last = np.flatnonzero(known)
    key, mask = tokens.hashes("sense", first), np.ones(len(first), dtype=np.int64)
    skipped = fillers = between = np.zeros(len(first), dtype=np.int64)
    found = []
    for size in range(1, LONGEST_NAME + 1):
        readings = [(np.arange(len(first)), key, False)]
        for implied in _IMPLIED if loose else ():
            under = np.flatnonzero(implied[layout.site[first]])
            readings.append((under, key[under] + implied[layout.site[first[under]]], True))
        for rows, keys, is_implied in readings:
            hit = dictionary.keys.may_hold(keys)
            columns = {"first": first, "last": last, "mask": mask, "skipped": skipped, "between": between}
            found.append(
                {name: values[rows[hit]] for name, values in columns.items()}
                | {"key": keys[hit], "words": np.full(hit.sum(), size), "implied": np.full(hit.sum(), is_implied)}
            )
        span, step = ranges(steps.bounds[last], steps.bounds[last + 1])
        fits = (
            (skipped[span] + steps.skipped[step] <= MOST_SKIPPED)
            & (fillers[span] + steps.fillers[step] <= MOST_FILLERS)
            & ((between[span] & COORDINATED == 0) | (steps.between[step] & COORDINATED == 0))
            & (steps.target[step] - first[span] < WIDEST)
        )
        if size > 1:
            ends = pair_hashes(tokens.hashes("anchor", first[span]), tokens.hashes("anchor", steps.target[step]))
            fits &= dictionary.pairs.may_hold(ends)
        span, step = span[fits], step[fits]
        tightest = np.arange(len(span)) - latest(np.diff(first[span], prepend=-1) > 0) < MOST_BRANCHES
        span, step = span[tightest], step[tightest]
        if not len(span):
            break
        first, last = first[span], steps.target[step]
        key, mask = key[span] + tokens.hashes("sense", last), mask[span] | (1 << (last - first))
        skipped, fillers = skipped[span] + steps.skipped[step], fillers[span] + steps.fillers[step]
        between = between[span] | steps.between[step]
    return pl.DataFrame({name: np.concatenate([part[name] for part in found]) for name in found[0]})


def members(spans: pl.DataFrame) -> Indices:
    """The tokens that are the words of each span, one span after another."""
    first, mask = spans["first"].to_numpy(), spans["mask"].to_numpy()
    span, token = ranges(first, spans["last"].to_numpy() + 1)
    return np.extract((mask[span] >> (token - first[span])) & 1, token)
