"""The problems and sentences that synthetic notes are made of."""

import re
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

import yaml

from annotations.site.samples.concepts import concepts
from annotations.site.samples.files import DATA, listed

KINDS = ("diagnoses", "symptoms", "signs", "results")


class Template:
    """Text in which {a|b} is a choice, {1.5..3} a number and @ the subject."""

    def __init__(self, text: str) -> None:
        self._slots = [_options(slot) for slot in re.findall(r"\{(.*?)\}", text)]
        self._format = re.sub(r"\{.*?\}", "{}", text).replace("@", "{subject}")

    def fill(self, random: Random, subject: str = "") -> str:
        return self._format.format(*map(random.choice, self._slots), subject=subject)

    def sentence(self, random: Random, subject: str = "") -> str:
        text = self.fill(random, subject)
        return text[0].upper() + text[1:]


@dataclass(frozen=True, eq=False)
class Topic:
    kind: str
    names: list[list[str]]  # for each concept, the ways to write it
    sentences: list[Template]


@dataclass(frozen=True, eq=False)
class Problem:
    name: str
    share: float
    only: frozenset[str]
    unless: frozenset[str]
    labs: Template
    medications: list[Template]
    topics: list[Topic]

    def befalls(self, traits: set[str], random: Random) -> bool:
        fits = (not self.only or bool(self.only & traits)) and not self.unless & traits
        return fits and random.random() < self.share


@cache
def names_of(label: str) -> list[str]:
    """A concept's names as they stand in mid-sentence."""
    return [label.lower() if label[1:].islower() else label, *concepts()[label].synonyms]


@cache
def problems(group: str) -> list[Problem]:
    """The "stages", "conditions" or "episodes"."""
    return [
        Problem(
            name,
            entry["share"],
            frozenset(entry.get("only", ())),
            frozenset(entry.get("unless", ())),
            Template(entry.get("labs", "")),
            [Template(text) for text in entry.get("medications", ())],
            [
                Topic(kind, [names_of(label) for label in listed(labels)], [Template(text) for text in texts])
                for kind in KINDS
                for labels, texts in entry.get(kind, {}).items()
            ],
        )
        for name, entry in _read("problems.yaml")[group].items()
    ]


@cache
def phrases(purpose: str) -> list[Template]:
    return [Template(text) for text in _read("phrases.yaml")[purpose]]


@cache
def _read(name: str) -> Any:
    return yaml.safe_load((DATA / name).read_text(encoding="utf-8"))


def _options(slot: str) -> list[str]:
    if ".." not in slot:
        return slot.split("|")
    low, high = slot.split("..")
    places = len(low.partition(".")[2])
    scale = 10**places
    return [f"{step / scale:.{places}f}" for step in range(round(float(low) * scale), round(float(high) * scale) + 1)]
