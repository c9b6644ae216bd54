"""Splits many texts at once into one run of tokens. Names and notes pass through the same code."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import Flags, Hashes, Indices

# A hyphen after one of these, or after a combining form such as "kypho", joins two parts of one word.
_PREFIXES = (
    "non|pre|post|peri|para|intra|inter|infra|supra|sub|hyper|hypo|anti|micro|macro|hemi|bi|over|under|mid|sensori"
    "|[a-z]{3,}[b-df-np-t]o"
)
# A piece takes the white space before it, so the lengths of the pieces add up to offsets.
_PIECE = (
    rf"[\s\x1c-\x1f]*(?:[0-9]+(?:\.[0-9]+)+|[A-Z]-[A-Z](?-u:\b)|(?:(?i-u:{_PREFIXES})-)*[\p{{L}}\p{{N}}][\p{{L}}\p{{N}}\p{{M}}]*(?:['’][stS])?"
    r"|[^\s\x1c-\x1f])"
)
_ORDER = np.random.SeedSequence(0).generate_state(64, np.uint64) | np.uint64(1)


@dataclass(frozen=True, eq=False)
class Tokens:
    texts: pl.Series
    bounds: Indices  # the tokens of text i are bounds[i] to bounds[i + 1] - 1
    pieces: pl.Series  # the distinct pieces
    records: NDArray[np.void]  # a `RECORD` for each of them
    piece: Indices  # which of them each token is

    def __len__(self) -> int:
        return len(self.piece)

    def hashes(self, reading: str, at: Indices) -> Hashes:
        """The `form`, `lemma`, `root`, `sense` or `anchor` of some tokens."""
        return np.ascontiguousarray(self.records[reading])[self.piece[at]]

    def has(self, traits: int, at: Indices | None = None) -> Flags:
        """Whether each token, or each of those `at`, has any of the traits."""
        return ((self.traits if at is None else self.traits[at]) & traits).astype(np.bool_)

    def before(self, flags: Flags) -> Flags:
        """Whether the token before each, in the same text, is flagged."""
        shifted: Flags = np.append(False, flags)[:-1]
        return shifted & ~self.opens_text

    def after(self, flags: Flags) -> Flags:
        return np.append(flags & ~self.opens_text, False)[1:]

    def start(self, at: Indices) -> Indices:
        """Where tokens begin in their own text, in code points."""
        starts: Indices = self.end(at) - self.length(at)
        return starts

    def end(self, at: Indices) -> Indices:
        return self._offsets[at + 1] - self._offsets[self.bounds[self.text[at]]]

    def length(self, at: Indices) -> Indices:
        lengths: Indices = (self.records["width"] - self.records["indent"])[self.piece[at]]
        return lengths

    def phrases(self, first: Indices, last: Indices) -> list[str]:
        """The text from each `first` token to its `last`."""
        texts = self._texts
        spans = zip(self.text[first].tolist(), self.start(first).tolist(), self.end(last).tolist(), strict=True)
        return [texts[text][start:end] for text, start, end in spans]

    @cached_property
    def text(self) -> Indices:
        """Which text each token is in."""
        return np.repeat(np.arange(len(self.texts)), np.diff(self.bounds))

    @cached_property
    def opens_text(self) -> Flags:
        flags = np.zeros(len(self) + 1, dtype=np.bool_)
        flags[self.bounds] = True
        return flags[:-1]

    @cached_property
    def shouted(self) -> Flags:
        """Words in capitals beside another such word, where capitals are no sign of an acronym."""
        capitals = self.has(v.CAPITALS)
        joined = capitals & self.before(capitals)
        return joined | self.after(joined)

    @cached_property
    def is_content(self) -> Flags:
        """The words that count in a name: all but function words, and also "AS" and the "A" of "vitamin A"."""
        word = self.has(v.WORD)
        follows_word = self.before(word) & ~self.has(v.NEW_LINE)
        letter = self.has(v.LETTER_A) & follows_word & (~self.has(v.LOWER) | self.before(self.has(v.LETTERED)))
        return word & (~self.has(v.FUNCTION) | letter | (self.has(v.CAPITALS) & ~self.shouted))

    @cached_property
    def traits(self) -> NDArray[np.int64]:
        return np.ascontiguousarray(self.records["traits"])[self.piece]

    @cached_property
    def _offsets(self) -> Indices:
        return np.append(0, np.cumsum(self.records["width"].astype(np.int64)[self.piece]))

    @cached_property
    def _texts(self) -> list[str]:
        return self.texts.to_list()


def tokenize(texts: pl.Series, vocabulary: v.Vocabulary) -> Tokens:
    split = texts.fill_null("").str.extract_all(_PIECE)
    bounds = np.append(0, np.cumsum(split.list.len().to_numpy(), dtype=np.int64))
    flat = split.explode(empty_as_null=False)
    pieces = flat.unique()
    piece = flat.cast(pl.Enum(pieces)).to_physical().to_numpy().astype(np.int64)
    return Tokens(texts, bounds, pieces, vocabulary.describe(pieces.to_list()), piece)


def signatures(tokens: Tokens, members: Indices, sizes: Indices) -> dict[str, NDArray[Any]]:
    """What phrases look like at each level of likeness. `members` lists the content words of one after another.

    A sum of hashes is the same in any word order. `exact` and `inflected` weigh each word by its place.
    """
    starts = np.cumsum(sizes) - sizes
    weights = _ORDER[(np.arange(len(members)) - np.repeat(starts, sizes)) % len(_ORDER)]
    form, lemma, root, sense = (tokens.hashes(reading, members) for reading in ("form", "lemma", "root", "sense"))
    parts = {
        "exact": form * weights, "inflected": lemma * weights, "ordered": sense * weights,
        "lemmas": lemma, "roots": root, "key": sense,
    }  # fmt: skip
    traits = np.bitwise_or.reduceat(tokens.traits[members], starts)
    return {"traits": traits, **{name: np.add.reduceat(hashes, starts) for name, hashes in parts.items()}}
