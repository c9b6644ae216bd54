"""Sentences, headings and sections, also in notes whose line breaks became commas."""

import re
from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import Flags, Indices, latest, ranges, running
from scoring.mentions.tokens import Tokens, tokenize
from scoring.mentions.wordlists import read_list

LONGEST_HEADING = 7  # tokens
WRAPPED_LINE = 50  # a line at least this long, before one that begins in lower case, was wrapped

_SECTIONS = [(name, re.compile(rf"\b(?:{'|'.join(marks)})\b")) for name, marks in read_list("sections")]
SECTION_NAMES = pl.Series(["", *(name for name, _ in _SECTIONS)])
_MARK = "|".join(mark for _, marks in read_list("sections") for mark in marks)
_QUALIFIER = "|".join(dict(read_list("classes"))["qualifier"])
_BARE_HEADING = re.compile(rf"(?:(?:{_QUALIFIER}|{_MARK}) )*(?:{_MARK})(?: visit)?")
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
        return (self.site[at] > 0) | np.isin(self.section[at], SECTION_NAMES.is_in(_OBSERVED).arg_true())


def _sentence_openings(tokens: Tokens) -> Flags:
    word, lower, spaced, comma = (tokens.has(trait) for trait in (v.WORD, v.LOWER, v.SPACED, v.COMMA))
    number, full_stop = tokens.has(v.NUMBER), tokens.has(v.FULL_STOP)

    new_line = tokens.has(v.NEW_LINE) | tokens.opens_text
    lines = np.flatnonzero(new_line)
    long_line = tokens.end(lines[1:] - 1) - tokens.start(lines[:-1]) >= WRAPPED_LINE
    new_line[lines[1:][long_line & lower[lines[1:]] & ~tokens.has(v.NEW_PARAGRAPH, lines[1:])]] = False

    stops = np.flatnonzero(full_stop & tokens.before(word))
    initial = (tokens.length(stops - 1) == 1) & ~number[stops - 1]
    shortened = tokens.has(v.SHORT, stops - 1) | (
        initial & (tokens.after(lower)[stops] | tokens.before(full_stop)[stops - 1])
    )
    ends = full_stop.copy()
    ends[stops[shortened]] = False

    # In "effective.,PLAN:,1. Rest", each comma was once a line break.
    was_line_break = comma & (
        tokens.before(full_stop & ends | tokens.has(v.COLON))
        | tokens.after(~spaced & word & ~lower & (~number | tokens.after(full_stop)))
        & ~tokens.before(number & ~tokens.after(spaced))
    )
    opens = (
        new_line
        | tokens.opens_text
        | tokens.before(was_line_break)
        | (tokens.before(ends) & (spaced | word & ~lower & ~number))
    )
    opens &= ~comma | tokens.opens_text
    list_number = opens & number & tokens.after(full_stop)
    return opens & ~tokens.before(tokens.before(list_number)) | tokens.opens_text


def _read_heading(text: str, has_colon: bool) -> tuple[int, int, bool]:
    """The section that a heading begins (or `_KEEP`), the body site that it names, and whether it says nothing else."""
    plain = " ".join(re.findall(r"[a-z]+", text.lower()))
    if plain in _SITE_OF and (has_colon or not text.islower()):
        return _KEEP, _SITE_OF[plain], True
    if has_colon and all(word in _SITE_OF or word == "and" for word in plain.split() or [""]):
        return _KEEP, _SITE_OF["general"], True
    bare = _BARE_HEADING.fullmatch(plain) is not None
    for section, (_, marks) in enumerate(_SECTIONS if has_colon or bare else [], 1):
        found = marks.search(plain)
        # "History of stroke: yes" is no heading. "HISTORY OF STROKE:" is one, and also a mention.
        if found and (bare or found.end() == len(plain) or text.isupper()):
            return section, 0, bare or found.end() == len(plain)
    return _KEEP, 0, False


def _spread(tokens: Tokens, at: Indices, values: Indices, resets: Flags) -> Indices:
    """Each value from its token to the next value or reset."""
    marked, value = resets.copy(), np.zeros(len(tokens), dtype=np.int64)
    marked[at], value[at] = True, values
    return value[latest(marked)]


def _possible_headings(tokens: Tokens, opens: Flags, line: Flags) -> tuple[Indices, Indices, Flags]:
    """A few words that open a sentence and end in a colon, or have a line to themselves: first, last, and which."""
    colon = tokens.has(v.COLON)
    has_colon = tokens.after(colon & ~line)
    last = np.flatnonzero(tokens.has(v.WORD) & ~tokens.has(v.NUMBER) & (has_colon | tokens.after(line)))
    first = latest(opens | tokens.before(colon | tokens.has(v.COMMA)))[last]
    well_placed = np.where(has_colon[last], opens[first] | ~tokens.has(v.LOWER, first), line[first])
    keep = well_placed & (last - first < LONGEST_HEADING)
    return first[keep], last[keep], has_colon[last[keep]]


def _resume_examination(note: Indices, section: Indices, site: Indices) -> Indices:
    """The sites that follow the vital signs are the rest of the examination."""
    above = latest(section != _KEEP)
    resumed = (site > 0) & (above >= 0) & (section[above] == _VITAL_SIGNS) & (note[above] == note)
    return np.where(resumed, _EXAMINATION, section)


def read_layout(tokens: Tokens) -> Layout:
    opens, line = _sentence_openings(tokens), tokens.has(v.NEW_LINE) | tokens.opens_text
    first, last, has_colon = _possible_headings(tokens, opens, line)
    read = list(map(cache(_read_heading), tokens.phrases(first, last), has_colon.tolist()))
    section, site, bare = np.array(read, dtype=np.int64).reshape(-1, 3).T
    section = _resume_examination(tokens.text[first], section, site)

    known = (section != _KEEP) | (site > 0)
    in_heading = np.zeros(len(tokens), dtype=np.bool_)
    in_heading[ranges(first[bare > 0], last[bare > 0] + 1)[1]] = True
    opens[first[known]] = True
    bounds = np.append(np.flatnonzero(opens), len(tokens))
    final = bounds[1:] - 1
    # A site lasts until the next heading of any kind, or to the end of the line that its findings are on.
    leaves_site = (line & opens & ~tokens.before(tokens.has(v.COLON) | in_heading)) | tokens.opens_text
    return Layout(
        opens_sentence=opens,
        sentence=running(opens)[1:].astype(np.int64) - 1,
        sentence_bounds=bounds,
        sentence_last=final - (tokens.has(v.COMMA, final) & (final > bounds[:-1])),
        in_heading=in_heading,
        section=_spread(tokens, first[section != _KEEP], section[section != _KEEP], tokens.opens_text),
        site=_spread(tokens, first[known | has_colon], site[known | has_colon], leaves_site),
    )


def read_sections(text: str) -> dict[int, str]:
    """Each section's name, by the offset at which it begins."""
    tokens = tokenize(pl.Series([text]), v.Vocabulary())
    section = read_layout(tokens).section
    first = np.flatnonzero(np.diff(section, prepend=0))
    return dict(zip(tokens.start(first).tolist(), SECTION_NAMES.gather(section[first]), strict=True))
