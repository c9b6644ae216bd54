"""Whether a mention is negated, uncertain, or about a relative.

A cue reaches forward or back within its sentence until something ends it, in the manner of NegEx and ConText.
"""

import numpy as np
import polars as pl

from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import Flags, Hashes, Indices, running
from scoring.mentions.layout import SECTION_NAMES, Layout
from scoring.mentions.tokens import Tokens, tokenize
from scoring.mentions.wordlists import read_list

REACH_AFTER = 6  # content words from a cue, or from the last comma or conjunction of its list
REACH_BEFORE = 2

_KINDS = [kind for kind, _ in read_list("cues")]
_FAMILY_SECTION = SECTION_NAMES.index_of("family history")
_REVIEW_SECTION = SECTION_NAMES.index_of("review of systems")
_STEP = np.uint64(0x9E3779B97F4A7C15)


def _cue_table() -> tuple[pl.DataFrame, Hashes]:
    cues = [(1 << bit, phrase) for bit, (_, phrases) in enumerate(read_list("cues")) for phrase in phrases]
    tokens = tokenize(pl.Series([phrase for _, phrase in cues]), v.Vocabulary())
    first, sizes = tokens.bounds[:-1], np.diff(tokens.bounds)
    keys = np.zeros(len(cues), dtype=np.uint64)
    for place in range(sizes.max()):
        more = sizes > place
        keys[more] = keys[more] * _STEP + tokens.hashes("form", first[more] + place)
    table = pl.DataFrame({"key": keys, "kinds": [kind for kind, _ in cues], "size": sizes})
    return table.unique().group_by("key", "size").sum().sort("key"), np.unique(tokens.records["form"])


_CUES, _CUE_WORDS = _cue_table()
_KEYS, _KINDS_OF = _CUES["key"].to_numpy(), _CUES["kinds"].to_numpy()
_LONGEST = int(_CUES["size"].to_numpy().max())


def _find_cues(tokens: Tokens, layout: Layout) -> tuple[Indices, Indices, Indices]:
    """The first token, last token and kinds of each cue that is not part of a longer one."""
    usable = np.isin(tokens.records["form"], _CUE_WORDS)[tokens.piece]
    continues = tokens.after(usable & ~layout.opens_sentence)
    first = np.flatnonzero(usable)
    keys = np.zeros(len(first), dtype=np.uint64)
    last, kinds = np.full(len(tokens), -1), np.zeros(len(tokens), dtype=np.int64)
    for place in range(_LONGEST):
        keys = keys * _STEP + tokens.hashes("form", first + place)
        row = np.searchsorted(_KEYS, keys) % len(_KEYS)
        hit = _KEYS[row] == keys
        last[first[hit]], kinds[first[hit]] = first[hit] + place, _KINDS_OF[row[hit]]
        more = continues[first + place]
        first, keys = first[more], keys[more]
    first = np.flatnonzero(last >= 0)
    # "Nausea: no" answers its heading. "Nausea: no vomiting" does not.
    answers = (
        ~tokens.has(v.COLON | v.HYPHEN, first) | ~tokens.after(tokens.has(v.WORD) & ~layout.opens_sentence)[last[first]]
    )
    first = first[answers]
    first = first[last[first] > np.append(-1, np.maximum.accumulate(last[first]))[:-1]]
    return first, last[first], kinds[first]


class Context:
    def __init__(self, tokens: Tokens, layout: Layout) -> None:
        self._tokens, self._layout = tokens, layout
        self._first, self._last, self._kinds = _find_cues(tokens, layout)
        self._content = running(tokens.is_content)
        self._separators = np.flatnonzero(tokens.has(v.COMMA | v.CONJUNCTION))
        self._commas = np.flatnonzero(tokens.has(v.COMMA))
        self._colons = np.flatnonzero(tokens.has(v.COLON))
        self._depth = running(tokens.has(v.OPENING)) - running(tokens.has(v.CLOSING))

    def attributes(self, first: Indices, last: Indices) -> dict[str, Flags]:
        """For mentions from `first` to `last` tokens."""
        new_items = self._cues("new item")[0]
        new_items = new_items[self._tokens.before(self._tokens.has(v.COMMA))[new_items]]
        ends = np.unique(np.concatenate([self._cues("end")[1], new_items - 1, self._colons]))
        return {
            "negated": (self._follows("negated after", first, ends) & ~self._opens_clause(first, last))
            | self._precedes("negated before", last)
            | self._has_minus(first),
            "uncertain": self._follows("uncertain after", first, ends)
            | self._precedes("uncertain before", last)
            | self._is_queried(first, last),
            "family": self._is_family(first, last),
        }

    def _opens_clause(self, first: Indices, last: Indices) -> Flags:
        """As in "no fever, the cough is worse", where the comma joins two statements and is no part of a list."""
        comma = _previous(self._commas, first)
        opens: Flags = (
            np.isin(last + 1, self._cues("course")[0])
            & (comma > _previous(self._cues("negated after")[1], first))
            & (comma == _previous(self._separators, first))
        )
        return opens

    def _has_minus(self, first: Indices) -> Flags:
        """As in "+cough, -nausea". A dash is as often a bullet, so it needs a plus nearby or a review of systems."""
        tokens, layout = self._tokens, self._layout
        pluses = self._signs(np.flatnonzero((tokens.records["form"] == v.digest("+"))[tokens.piece]))
        dashes = self._signs(np.flatnonzero(tokens.has(v.HYPHEN)))
        in_review = (layout.section[dashes] == _REVIEW_SECTION) & ~tokens.has(v.NEW_LINE, dashes)
        minuses = dashes[in_review | np.isin(layout.sentence[dashes], layout.sentence[pluses])]
        return np.isin(first - 1, minuses)

    def _signs(self, marks: Indices) -> Indices:
        """Those of the `marks` that touch the word after them, and no word before."""
        tokens = self._tokens
        marks = marks[marks + 1 < len(tokens)]
        apart = tokens.has(v.SPACED, marks) | tokens.opens_text[marks] | tokens.has(v.COMMA | v.OPENING, marks - 1)
        touching = tokens.has(v.WORD, marks + 1) & ~tokens.has(v.SPACED | v.NUMBER, marks + 1)
        signs: Indices = marks[apart & touching & ~tokens.opens_text[marks + 1]]
        return signs

    def _is_queried(self, first: Indices, last: Indices) -> Flags:
        """As in "?pneumonia", and "pneumonia versus atelectasis"."""
        tokens = self._tokens
        marks = np.flatnonzero((tokens.records["form"] == v.digest("?"))[tokens.piece])
        leading = marks[tokens.has(v.SPACED, marks) | tokens.opens_text[marks] | tokens.has(v.OPENING, marks - 1)]
        alternatives = self._cues("alternative")[0]
        alternatives = alternatives[~self._layout.opens_sentence[alternatives]]
        on_same_line = ~tokens.has(v.NEW_LINE, first) & ~tokens.opens_text[first]
        return (np.isin(first - 1, leading) & on_same_line) | np.isin(last + 1, alternatives)

    def _is_family(self, first: Indices, last: Indices) -> Flags:
        patient = self._cues("patient")[1]
        has = _previous(np.union1d(self._cues("has")[1], self._colons), first)
        family: Flags = (
            self._follows("family after", first, patient, reach=2 * REACH_AFTER)
            | (self._follows("relative", first, patient) & (has > _previous(self._cues("relative")[1], first)))
            | self._precedes("family before", last)
            | (self._layout.section[first] == _FAMILY_SECTION)
        )
        return family

    def _cues(self, kind: str) -> tuple[Indices, Indices]:
        chosen = (self._kinds & (1 << _KINDS.index(kind))) > 0
        return self._first[chosen], self._last[chosen]

    def _follows(self, kind: str, first: Indices, ends: Indices, reach: int = REACH_AFTER) -> Flags:
        cue = _previous(self._cues(kind)[1], first)
        sentence = self._layout.sentence_bounds[self._layout.sentence[first]]
        since = np.maximum(cue, _previous(self._separators, first))
        follows: Flags = (
            (cue >= sentence)
            & (_previous(ends, first) <= cue)
            & (self._content[first] - self._content[since + 1] <= reach)
            & (self._depth[first] >= self._depth[cue + 1])  # a cue in brackets stays in them
        )
        return follows

    def _precedes(self, kind: str, last: Indices) -> Flags:
        firsts, lasts = self._cues(kind)
        # In "fever and absent reflexes" the cue belongs to the word after it.
        solid = self._tokens.is_content & ~self._tokens.has(v.FILLER | v.BARRIER) & ~self._layout.opens_sentence
        firsts = firsts[~self._tokens.after(solid)[lasts]]
        cue = np.append(firsts, len(self._tokens))[np.searchsorted(firsts, last, side="right")]
        precedes: Flags = (
            (cue < self._layout.sentence_bounds[self._layout.sentence[last] + 1])
            & (self._content[cue] - self._content[last + 1] <= REACH_BEFORE)
            & (_previous(self._commas, cue) < last)
            & (_previous(self._cues("end")[0], cue) <= last)
        )
        return precedes


def _previous(positions: Indices, at: Indices) -> Indices:
    """The greatest of the sorted `positions` below each of `at`, or -1."""
    return np.append(-1, positions)[np.searchsorted(positions, at)]
