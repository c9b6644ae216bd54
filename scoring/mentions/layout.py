"""Sentences, headings and sections, also in notes whose line breaks became commas."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import Flags, Indices, after, before, latest, ranges, running
from scoring.mentions.tokens import Tokens
from scoring.mentions.wordlists import read_list

LONGEST_HEADING = 7  # tokens
WRAPPED_LINE = 50  # a line at least this long, before one that begins in lower case, was wrapped

_SECTIONS = [(name, re.compile(rf"\b(?:{'|'.join(marks)})\b")) for name, marks in read_list("sections")]
SECTION_NAMES = pl.Series(["", *(name for name, _ in _SECTIONS)])
_WHOLE_HEADINGS = {mark for _, marks in read_list("sections") for mark in marks}
_SITE_LINES = read_list("sites")
SITES = [[], *([word for word in implied if word != "-"] for _, implied in _SITE_LINES)]
_SITE_OF = {heading: site for site, (line, _) in enumerate(_SITE_LINES, 1) for heading in line.split(", ")}
_OBSERVED = ("vital signs", "physical examination", "review of systems", "results", "findings")
_VITAL_SIGNS, _EXAMINATION = ([name for name, _ in _SECTIONS].index(name) + 1 for name in _OBSERVED[:2])
_KEEP = -1


@dataclass(frozen=True, eq=False)
class Layout:
    opens_sentence: Flags
    sentence: Indices  # of each token
    sentence_bounds: Indices  # first tokens, and then the number of tokens
    sentence_last: Indices  # last tokens, without a comma that stands for a line break
    in_heading: Flags
    section: Indices  # of each token, in SECTION_NAMES
    site: Indices  # of each token, in SITES

    def is_observation(self, at: Indices) -> Flags:
        """Whether tokens are where an examination or a test is reported."""
        return (self.site[at] > 0) | SECTION_NAMES.is_in(_OBSERVED).to_numpy()[self.section[at]]


def _sentence_openings(tokens: Tokens) -> Flags:
    word, lower, spaced, comma = (tokens.has(trait) for trait in (v.WORD, v.LOWER, v.SPACED, v.COMMA))
    number, full_stop = tokens.has(v.NUMBER), tokens.has(v.FULL_STOP)

    new_line = tokens.has(v.NEW_LINE) | tokens.opens_text
    lines = np.flatnonzero(new_line)
    long_line = tokens.end(lines[1:] - 1) - tokens.start(lines[:-1]) >= WRAPPED_LINE
    new_line[lines[1:][long_line & lower[lines[1:]] & ~tokens.has(v.NEW_PARAGRAPH, lines[1:])]] = False

    stops = np.flatnonzero(full_stop & before(word) & ~tokens.opens_text)
    initial = (tokens.length(stops - 1) == 1) & ~number[stops - 1]
    shortened = tokens.has(v.SHORT, stops - 1) | (initial & (after(lower)[stops] | before(full_stop)[stops - 1]))
    ends = full_stop.copy()
    ends[stops[shortened]] = False

    was_line_break = comma & (
        before(full_stop & ends | tokens.has(v.COLON))
        | after(~spaced & word & ~lower & (~number | after(full_stop))) & ~before(number & ~after(spaced))
    )
    opens = new_line | tokens.opens_text | before(was_line_break) | (before(ends) & (spaced | word & ~lower & ~number))
    opens &= ~comma | tokens.opens_text
    list_number = opens & number & after(full_stop)
    return opens & ~before(before(list_number)) | tokens.opens_text


@lru_cache(maxsize=20_000)
def _read_heading(text: str, has_colon: bool) -> tuple[int, int]:
    """The section that a heading begins, or `_KEEP`, and the body site that it names."""
    plain = " ".join(re.findall(r"[a-z]+", text.lower()))
    if plain in _SITE_OF:
        return _KEEP, _SITE_OF[plain]
    if has_colon and all(word in _SITE_OF or word == "and" for word in plain.split() or [""]):
        return _KEEP, _SITE_OF["general"]
    if has_colon or text.isupper() or plain in _WHOLE_HEADINGS or text.istitle():
        for section, (_, marks) in enumerate(_SECTIONS, 1):
            # "Family history of stroke: mother" says something, and is no heading.
            if (found := marks.search(plain)) and (text.isupper() or found.end() == len(plain)):
                return section, 0
    return _KEEP, 0


def _spread(tokens: Tokens, at: Indices, values: Indices, resets: Flags) -> Indices:
    """Each value from its token to the next value or reset."""
    marked, value = resets.copy(), np.zeros(len(tokens), dtype=np.int8)
    marked[at], value[at] = True, values
    return value[latest(marked)]


def read_layout(tokens: Tokens) -> Layout:
    """A heading is a few words that open a sentence and end in a colon, or that have a line to themselves."""
    opens = _sentence_openings(tokens)
    colon, line = tokens.has(v.COLON), tokens.has(v.NEW_LINE) | tokens.opens_text
    last = np.flatnonzero(tokens.has(v.WORD) & ~tokens.has(v.NUMBER) & (after(colon & ~line) | after(line)))
    first = latest(opens | before(colon | tokens.has(v.COMMA)))[last]
    has_colon = after(colon & ~line)[last]
    keep = (last - first < LONGEST_HEADING) & np.where(
        has_colon, opens[first] | ~tokens.has(v.LOWER, first), line[first]
    )
    first, last, has_colon = first[keep], last[keep], has_colon[keep]
    read = list(map(_read_heading, tokens.phrases(first, last), has_colon.tolist()))
    section, site = np.array(read, dtype=np.int64).reshape(-1, 2).T

    known = (section != _KEEP) | (site > 0)
    in_heading = np.zeros(len(tokens), dtype=np.bool_)
    in_heading[ranges(first[known], last[known] + 1)[1]] = True
    opens[first[known]] = True
    bounds = np.append(np.flatnonzero(opens), len(tokens))
    final = bounds[1:] - 1
    titled = known | has_colon
    # The sites that follow the vital signs are the rest of the examination.
    titles = np.flatnonzero(section != _KEEP)
    above = np.append(-1, titles)[np.searchsorted(titles, np.arange(len(first)), side="right")]
    resumed = (
        (site > 0) & (above >= 0) & (section[above] == _VITAL_SIGNS) & (tokens.text[first[above]] == tokens.text[first])
    )
    section = np.where(resumed, _EXAMINATION, section)
    return Layout(
        opens_sentence=opens,
        sentence=running(opens)[1:].astype(np.int64) - 1,
        sentence_bounds=bounds,
        sentence_last=final - (tokens.has(v.COMMA, final) & (final > bounds[:-1])),
        in_heading=in_heading,
        section=_spread(tokens, first[section != _KEEP], section[section != _KEEP], tokens.opens_text),
        site=_spread(
            tokens, first[titled], site[titled], line & opens & ~before(colon | in_heading) | tokens.opens_text
        ),
    )
