"""The answer scales of a questionnaire, and what curators say that each answer means."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

import polars as pl

from scoring.cache import fingerprint
from scoring.errors import InputError
from scoring.terminology import Terminology


class Finding(StrEnum):
    PROBLEM = "problem"
    NO_PROBLEM = "no_problem"
    UNKNOWN = "unknown"

    @property
    def label(self) -> str:
        return self.replace("_", " ").capitalize()


QUALIFIERS = {1: "Mild", 2: "Moderate", 3: "Severe", 4: "Complete"}  # the ICF's extents of a problem
MISSING_CODES = ("", "-", "^")
_NO_ANSWER = re.compile(
    r"(the )?((resident|patient) )?"
    r"(refus|declin|no response|not assessed|unable to (answer|respond|complete interview))",
    re.IGNORECASE,
)
_BOUNDS = ("Minimum value", "Maximum value")  # how the MDS lists the range of a number


@dataclass(frozen=True)
class Answer:
    code: str
    text: str

    @property
    def always_unknown(self) -> bool:
        """A blank, a skip or a refusal says nothing of functioning, whatever a rule says."""
        return self.code in MISSING_CODES or _NO_ANSWER.match(self.text) is not None


@dataclass(frozen=True)
class Scale:
    """The answers that several items share. A number with `bounds` lists only its special codes."""

    key: str  # the same in any release that has the same answers
    answers: tuple[Answer, ...]
    items: tuple[str, ...]
    bounds: tuple[float, float] | None = None


@dataclass(frozen=True)
class Rule:
    """What an answer means on a `scale`, or for one `item`, which overrides its scale."""

    answer: str
    finding: Finding
    qualifier: int | None = None
    scale: str = ""
    item: str = ""
    up_to: str = ""  # for a number: the rule covers `answer` to `up_to`, both included

    @property
    def span(self) -> tuple[float, float] | None:
        low, high = _number(self.answer), _number(self.up_to or self.answer)
        return None if low is None or high is None else (low, high)


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text) else None


def answer_scales(source: Terminology, codes: Collection[str]) -> list[Scale]:
    """The scales of the items in `codes` that have answers, the most widely shared first.

    Items share a scale when their codes and wording agree, skips aside. Numbers share none: equal ranges mean nothing.
    """
    items: dict[str, list[str]] = defaultdict(list)
    answers: dict[str, dict[str, Answer]] = defaultdict(dict)
    bounds: dict[str, tuple[float, float]] = {}
    for item, listed in source.concepts.filter(pl.col("code").is_in(list(codes))).select("code", "answers").iter_rows():
        own = [Answer(**answer) for answer in listed if answer["text"] not in _BOUNDS]
        ends = [end for answer in listed if answer["text"] in _BOUNDS and (end := _number(answer["code"])) is not None]
        meaning = sorted((a.code, a.text.casefold().split()) for a in own if a.code not in MISSING_CODES)
        if not meaning and not ends:
            continue
        key = fingerprint(meaning, [item, ends] if ends else [])[:16]
        items[key].append(item)
        answers[key] |= {answer.code: answer for answer in own}
        if ends:
            bounds[key] = (min(ends), max(ends))
    scales = [Scale(key, tuple(answers[key].values()), tuple(items[key]), bounds.get(key)) for key in items]
    return sorted(scales, key=lambda scale: (-len(scale.items), scale.items))


def check_rules(scales: Sequence[Scale], rules: Iterable[Rule]) -> None:
    """Refuse rules that fit no answer, contradict each other, or read a finding into a refusal."""
    owners = {(scale.key, ""): scale for scale in scales} | {("", i): scale for scale in scales for i in scale.items}
    seen: set[tuple[str, str, str]] = set()
    spans: dict[tuple[str, str], list[tuple[float, float]]] = defaultdict(list)
    for rule in rules:
        scale = owners.get((rule.scale, rule.item))
        if scale is None:
            raise InputError("A classification belongs to one of this map's answer scales, or to one of its items.")
        if rule.qualifier is not None and (rule.finding != Finding.PROBLEM or rule.qualifier not in QUALIFIERS):
            raise InputError("Only a problem takes a qualifier, from 1 (mild) to 4 (complete).")
        if (rule.scale, rule.item, rule.answer) in seen:
            raise InputError(f"The answer {rule.answer} is classified twice. Keep one.")
        seen.add((rule.scale, rule.item, rule.answer))
        listed = next((answer for answer in scale.answers if answer.code == rule.answer), None)
        if listed and not rule.up_to:
            if listed.always_unknown and rule.finding != Finding.UNKNOWN:
                raise InputError(f"“{listed.text}” says nothing of functioning, so it is always unknown.")
        elif scale.bounds and rule.span and scale.bounds[0] <= rule.span[0] <= rule.span[1] <= scale.bounds[1]:
            spans[rule.scale, rule.item].append(rule.span)
        else:
            given = f"{rule.answer} to {rule.up_to}" if rule.up_to else rule.answer
            raise InputError(f"{given} is not among the answers of {rule.item or scale.items[0]}.")
    if any(low <= high for ranges in spans.values() for (_, high), (low, _) in pairwise(sorted(ranges))):
        raise InputError("Two ranges overlap. Give each number one classification.")


@dataclass(frozen=True)
class Reading:
    """What a cell was taken to mean. `gap` says why it is unknown where no curator said so."""

    answer: str  # the scale's own code, or the number
    text: str
    finding: Finding = Finding.UNKNOWN
    qualifier: int | None = None
    gap: str = ""


NOT_ON_SCALE = "Some answers are not on its scale"
NOT_CLASSIFIED = "Some of its answers are not classified"


def interpret(cell: str, scale: Scale, rules: Sequence[Rule]) -> Reading:
    """Read a cell by the first of `rules` that covers it. The cell holds an answer's code or its wording."""
    number = _number(cell.replace(",", "."))
    matches = [answer for answer in scale.answers if answer.code == cell] or [
        answer
        for answer in scale.answers
        # Spreadsheets save 06 as 6.
        if cell.casefold() in (answer.code.casefold(), answer.text.casefold())
        or (number is not None and number == _number(answer.code))
    ]
    if cell in MISSING_CODES or (len(matches) == 1 and matches[0].always_unknown):
        return Reading(cell if not matches else matches[0].code, matches[0].text if matches else "")
    if len(matches) == 1:
        answer = matches[0]
        rule = next((rule for rule in rules if rule.answer == answer.code and not rule.up_to), None)
    elif not matches and scale.bounds and number is not None and scale.bounds[0] <= number <= scale.bounds[1]:
        answer = Answer(f"{number:g}", "")
        rule = next((rule for rule in rules if rule.span and rule.span[0] <= number <= rule.span[1]), None)
    else:
        return Reading("", "", gap=NOT_ON_SCALE)  # the cell could hold anything, so it goes no further
    if rule is None:
        return Reading(answer.code, answer.text, gap=NOT_CLASSIFIED)
    return Reading(answer.code, answer.text, rule.finding, rule.qualifier)
