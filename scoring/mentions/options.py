"""What a run can be told: its settings, and the corrections that people or labelled files supply."""

import re
from dataclasses import asdict, dataclass
from typing import Any, Self

from scoring.errors import InputError
from scoring.mentions.wordlists import read_list

PIPELINES = ("default", "paper")
DISAMBIGUATIONS = ("DS+ED", "DS", "ED")

_CLASSES = dict(read_list("classes"))
_IGNORED = {*_CLASSES["article"], *_CLASSES["preposition"]} - {"a"}  # which may be a letter, as in "hepatitis a"


@dataclass(frozen=True)
class MentionOptions:
    roots: tuple[str, ...] = ()  # only these concepts and their descendants are looked for
    pipeline: str = "default"
    disambiguation: str = "DS+ED"
    nested: bool = False  # also report a mention that lies inside a longer one
    embeddings: bool = False  # also look up, by meaning, the phrases that the dictionary misses

    def __post_init__(self) -> None:
        object.__setattr__(self, "roots", tuple(self.roots))  # JSON brings a list
        for value, choices in ((self.pipeline, PIPELINES), (self.disambiguation, DISAMBIGUATIONS)):
            if value not in choices:
                raise InputError(f"“{value}” is not a method. Choose one of {', '.join(choices)}.")

    @property
    def paper(self) -> bool:
        return self.pipeline == "paper"


@dataclass(frozen=True)
class Alias:
    phrase: str
    code: str
    negated: bool = False  # the phrase denies the concept, as "steady gait" denies ataxia


def plain(phrase: str) -> str:
    """What is left of a phrase without case, punctuation and function words, which lookup ignores."""
    words = re.findall(r"[^\W_]+", phrase.casefold())
    content = [word for word in words if word not in _IGNORED]
    return " ".join(content if len(content) > 1 else words)


@dataclass(frozen=True)
class Corrections:
    """An alias overrules the terminology's own names, and a stop phrase is never a mention."""

    aliases: tuple[Alias, ...] = ()
    stop_phrases: tuple[str, ...] = ()
    stop_codes: tuple[str, ...] = ()  # concepts that are found through aliases alone
    stop_matches: tuple[str, ...] = ()  # kinds of match, from `MATCHES`, that count for aliases alone

    def __or__(self, later: "Corrections") -> "Corrections":
        """Both sets. Where both speak of a phrase, `later` wins."""
        overruled = {plain(alias.phrase) for alias in later.aliases} | set(map(plain, later.stop_phrases))
        return Corrections(
            (*(alias for alias in self.aliases if plain(alias.phrase) not in overruled), *later.aliases),
            (*(phrase for phrase in self.stop_phrases if plain(phrase) not in overruled), *later.stop_phrases),
            tuple(dict.fromkeys((*self.stop_codes, *later.stop_codes))),
            tuple(dict.fromkeys((*self.stop_matches, *later.stop_matches))),
        )

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, value: dict[str, Any]) -> Self:
        stops = {name: tuple(listed) for name, listed in value.items() if name != "aliases"}
        return cls(tuple(Alias(**alias) for alias in value["aliases"]), **stops)
