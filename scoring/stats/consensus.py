"""The one rule that turns raters' answers into "similar" or "not similar"."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
import polars as pl

from scoring.errors import InputError

NO, MAYBE, YES = ANSWERS = ("no", "maybe", "yes")
SKIP = "skip"

NONE_RATED = "No pair has its required ratings yet."
NONE_SIMILAR = "No rated pair is similar."


class Maybe(StrEnum):
    YES = "yes"
    NO = "no"


class Rule(StrEnum):
    ALL = "all"
    MAJORITY = "majority"
    ADJUDICATED = "adjudicated"


@dataclass(frozen=True)
class Policy:
    """The default is the similarity paper's (section 3.6.1): maybe counts as yes, and both raters must say yes."""

    maybe: Maybe = Maybe.YES
    rule: Rule = Rule.ALL
    required: int = 2

    def __post_init__(self) -> None:
        if self.maybe not in tuple(Maybe):
            raise InputError(f"Maybe counts as yes or no, not as {self.maybe!r}.")
        if self.rule not in tuple(Rule):
            raise InputError(f"There is no consensus rule {self.rule!r}. Choose {', '.join(Rule)}.")
        if self.required < 1:
            raise InputError("A pair needs at least one rating to count.")

    def __str__(self) -> str:
        condition = {
            Rule.ALL: "every rater says yes",
            Rule.MAJORITY: "more than half of its raters say yes",
            Rule.ADJUDICATED: "the adjudicator says yes or, with no ruling, every rater does (open disputes wait)",
        }[self.rule]
        answers = "1 answer" if self.required == 1 else f"{self.required} answers"
        return f"Maybe counts as {self.maybe}. A pair counts once it has {answers}, and is similar if {condition}."


def _consensus(policy: Policy, maybe: Maybe) -> pl.Expr:
    accepted = [YES, MAYBE] if maybe == Maybe.YES else [YES]
    in_favour, answers = pl.sum_horizontal(accepted), pl.col("answers")
    similar = 2 * in_favour > answers if policy.rule == Rule.MAJORITY else in_favour == answers
    if policy.rule == Rule.ADJUDICATED:
        undisputed = pl.when(similar | (in_favour == 0)).then(similar)
        similar = pl.coalesce(pl.col("ruling").is_in(accepted), undisputed)
    return pl.when(answers >= policy.required).then(similar)


def _counts(pairs: pl.Series, ratings: pl.DataFrame) -> dict[str, pl.Series]:
    """How often each of `pairs` got each answer. Their numbers lie close together, so a tally beats a join."""
    answers = ratings["answer"].cast(pl.Enum([*ANSWERS, SKIP]), strict=False)
    if answers.has_nulls():
        strange = ratings["answer"].filter(answers.is_null())[0]
        raise InputError(f"A consensus needs answers of yes, no or maybe, but one is {strange!r}.")
    wanted, rated, given = pairs.to_numpy(), ratings["pair"].to_numpy(), answers.to_physical().to_numpy()
    lowest = np.concatenate([wanted, rated]).min() if len(wanted) + len(rated) else 0
    size = wanted.max(initial=lowest) - lowest + 1
    return {
        answer: pl.Series(np.bincount(rated[given == at] - lowest, minlength=size)[wanted - lowest])
        for at, answer in enumerate(ANSWERS)
    }


def judge(pairs: pl.DataFrame, ratings: pl.DataFrame, policy: Policy) -> pl.DataFrame:
    """Give each row of `pairs` (pair, and optionally the adjudicator's `ruling`) its consensus.

    `ratings` has at most one `answer` for each `pair` and `rater`. This adds the counts `no`, `maybe`, `yes` and
    `answers`, and three columns: `similar`, null until the pair counts; `verdict`, which is "maybe" where a similar
    pair rests on a maybe; and `disputed`, true where the answers fall on both sides.
    """
    if "ruling" not in pairs.columns:
        pairs = pairs.with_columns(ruling=pl.lit(None, pl.String))
    similar, against = pl.col("similar"), pl.sum_horizontal([NO] if policy.maybe == Maybe.YES else [NO, MAYBE])
    firm = _consensus(policy, Maybe.NO).fill_null(value=False)
    return (
        pairs.with_columns(pl.col("ruling").cast(pl.String), **_counts(pairs["pair"], ratings))
        .with_columns(answers=pl.sum_horizontal(ANSWERS))
        .with_columns(similar=_consensus(policy, policy.maybe))
        .with_columns(
            verdict=pl.when(~similar).then(pl.lit(NO)).when(firm).then(pl.lit(YES)).when(similar).then(pl.lit(MAYBE)),
            disputed=(against > 0) & (against < pl.col("answers")),
        )
    )
