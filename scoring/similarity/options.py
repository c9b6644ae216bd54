"""Everything that a similarity run depends on, besides its terminology and its notes."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from scoring.errors import InputError
from scoring.terminology.paths import DEFAULT_WEIGHTS

METHODS = ("ours", "paper")
MAX_PAIRS = 200_000  # the most that one run keeps; the paper rated 994


@dataclass(frozen=True)
class SimilarityOptions:
    method: str = "ours"
    groups: tuple[str, ...] | None = None  # None: disorders and findings, unless tags or roots choose the concepts
    tags: tuple[str, ...] = ()
    roots: tuple[str, ...] = ()
    sections_left_out: tuple[str, ...] = ("family history", "medications")
    note_types: tuple[str, ...] = ()  # none: choose them by their number of mentions
    min_type_mentions: int | None = None  # a note type needs more than this; None scales with the corpus
    min_mentions: int = 6
    top: int = 1000
    note_threshold: float | None = None  # the paper's cut-off; None is whatever leaves `top` pairs
    bracket_sample: int = 0
    weights: Mapping[str, float] = field(default_factory=dict, hash=False)  # by edge kind or edge type
    step_penalty: float = 0.2
    lexical: bool = False
    model: str | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        for option in fields(self):
            if isinstance(value := getattr(self, option.name), list):
                object.__setattr__(self, option.name, tuple(value))
        object.__setattr__(self, "weights", {**DEFAULT_WEIGHTS, **self.weights})
        if self.method not in METHODS:
            raise InputError(f"There is no method “{self.method}”. Choose {' or '.join(METHODS)}.")
        if self.note_threshold is not None and self.method != "paper":
            raise InputError(
                "A cut-off on note similarity belongs to the paper's method. Choose it, or drop the cut-off."
            )
        _check("The number of pairs", self.top, 1, MAX_PAIRS)
        _check("The sample from each lower bracket", self.bracket_sample, 0, MAX_PAIRS)
        _check("The minimum number of mentions", self.min_mentions, 1)
        _check("The minimum number of mentions in a note type", self.min_type_mentions, 0)
        _check("The cut-off on note similarity", self.note_threshold, 0, 1)
        _check("The penalty for each further step", self.step_penalty, 0, 1)
        _check("The seed", self.seed, 0)
        for name, weight in self.weights.items():
            _check(f"The weight of “{name}”", weight, 0, 1)

    @property
    def uses_model(self) -> bool:
        return self.method == "ours" and not self.lexical

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in vars(self).items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        if unknown := sorted(set(values) - {option.name for option in fields(cls)}):
            raise InputError(f"There is no similarity option “{unknown[0]}”.")
        return cls(**values)


def _check(what: str, value: float | None, low: int, high: float = float("inf")) -> None:
    if value is not None and not low <= value <= high:
        allowed = f"at least {low}" if high == float("inf") else f"from {low} to {high:,}"
        raise InputError(f"{what} must be {allowed}, not {value}.")
