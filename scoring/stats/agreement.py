"""The agreement figures of a study, from its ratings."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

import numpy as np
import polars as pl
from scipy import sparse

from scoring.errors import InputError
from scoring.stats import coefficients
from scoring.stats.coefficients import NO_OVERLAP, Patterns, cohen_kappas, linear, nominal
from scoring.stats.consensus import ANSWERS, SKIP, Maybe
from scoring.stats.estimate import Estimate, Floats, Integers, proportion

MAX_RATERS = 200
MAX_RATERS_TIMES_ANSWERS = 2000
MAX_ANSWERS = 101
MAX_PERIODS = 20
MIN_PERIOD_PAIRS = 25
LONGEST_PAUSE_SECONDS = 300  # a longer gap between two answers is a break
UNORDERED = Estimate.undefined("The answers have no order: they are neither numbers nor yes, maybe and no.")


class View(StrEnum):
    AS_GIVEN = "as_given"
    MAYBE_AS_YES = "maybe_as_yes"
    MAYBE_AS_NO = "maybe_as_no"


# Rows are no, maybe and yes. Columns are no and yes.
MERGES = {
    View.MAYBE_AS_YES: np.array([[1.0, 0], [0, 1], [0, 1]]),
    View.MAYBE_AS_NO: np.array([[1.0, 0], [1, 0], [0, 1]]),
}


@dataclass(frozen=True)
class Coefficients:
    cohen_kappa: Estimate
    fleiss_kappa: Estimate
    krippendorff_alpha: Estimate
    gwet_ac1: Estimate
    raw_agreement: Estimate
    prevalence: dict[str, Estimate]


@dataclass(frozen=True)
class RaterPair:
    first: str
    second: str
    confusion: list[list[int]]  # rows are the first rater's answers
    kappa: dict[View, Estimate]
    weighted_kappa: Estimate


@dataclass(frozen=True)
class Rater:
    name: str
    answered: int
    skipped: int
    shares: dict[str, Estimate]
    seconds_per_pair: float | None


@dataclass(frozen=True)
class Period:
    """Fleiss's kappa of the pairs that got their last answer in one period, and of all pairs up to its end."""

    end: datetime
    within: Estimate
    so_far: Estimate


@dataclass(frozen=True)
class AgreementFigures:
    pairs: int
    ratings: int
    answers: tuple[str, ...]
    headline: View
    views: dict[View, Coefficients]
    weighted_kappa: Estimate
    ordinal_alpha: Estimate
    rater_pairs: tuple[RaterPair, ...]
    raters: tuple[Rater, ...]
    over_time: tuple[Period, ...]


def _scale(answers: pl.Series) -> tuple[tuple[str, ...], Floats | None]:
    """The possible answers in order, and their positions if they have an order."""
    used = answers.unique().sort()
    if set(used) <= set(ANSWERS):
        return ANSWERS, np.arange(3.0)
    numbers = used.cast(pl.Float64, strict=False)
    if numbers.has_nulls() or not numbers.is_finite().all():
        return tuple(used), None
    return tuple(used.gather(numbers.arg_sort())), numbers.sort().to_numpy()


def _refuse_oversized(raters: int, answers: int) -> None:
    if raters > MAX_RATERS:
        raise InputError(f"There are {raters:,} raters, and agreement is measured among at most {MAX_RATERS}.")
    most = min(MAX_ANSWERS, MAX_RATERS_TIMES_ANSWERS // max(raters, 1))
    if answers > most:
        raise InputError(f"There are {answers:,} different answers. Group them into at most {most} categories.")


def _positions(column: pl.Series, values: tuple[str, ...]) -> Integers:
    return column.cast(pl.Enum(values)).to_physical().to_numpy().astype(np.int64)


def _rater_pairs(
    given: sparse.csr_array, names: tuple[str, ...], merges: dict[View, Floats], positions: Floats | None
) -> tuple[RaterPair, ...]:
    """`given` has a row per pair and a column per rater and answer, so one product holds every confusion table."""
    size = len(merges[View.AS_GIVEN])
    first, second = np.triu_indices(len(names), 1)
    tables = (given.T @ given).toarray().reshape(len(names), size, len(names), size)[first, :, second, :]
    kappas = {view: cohen_kappas(merge.T @ tables @ merge, nominal(merge.shape[1])) for view, merge in merges.items()}
    weighted = [UNORDERED] * len(tables) if positions is None else cohen_kappas(tables, linear(positions))
    return tuple(
        RaterPair(names[first[i]], names[second[i]], table, {view: kappas[view][i] for view in merges}, weighted[i])
        for i, table in enumerate(tables.astype(int).tolist())
    )


def _patterns(counts: Integers) -> tuple[Patterns, Integers]:
    """The distinct rows of `counts`, and which of them each row is."""
    which = np.zeros(len(counts), np.int64)
    for column in counts.T:  # numbering the rows a column at a time needs no sort
        keys = which * (MAX_RATERS + 1) + column
        which = np.cumsum(np.bincount(keys) > 0)[keys] - 1
    repeats = np.bincount(which)
    example = np.zeros(len(repeats), np.int64)
    example[which] = np.arange(len(which))
    return Patterns(counts[example].astype(float), repeats), which


def _coefficients(patterns: Patterns, answers: tuple[str, ...], cohen_kappa: Estimate) -> Coefficients:
    totals = patterns.repeats @ patterns.shares
    return Coefficients(
        cohen_kappa,
        coefficients.fleiss_kappa(patterns),
        coefficients.krippendorff_alpha(patterns),
        coefficients.gwet_ac1(patterns),
        coefficients.raw_agreement(patterns),
        {answer: proportion(total, patterns.n, NO_OVERLAP) for answer, total in zip(answers, totals, strict=True)},
    )


def _paces(ratings: pl.DataFrame) -> dict[str, float | None]:
    """The median time on screen or, where that was not recorded, the median gap between a rater's answers."""
    if "rated_at" not in ratings.columns:
        return {}
    gaps = pl.col("rated_at").sort().diff().dt.total_milliseconds() / 1000
    pace = gaps.filter((gaps > 0) & (gaps <= LONGEST_PAUSE_SECONDS)).median()
    if "seconds" in ratings.columns:
        pace = pl.col("seconds").median().fill_null(pace)
    return dict(ratings.group_by("rater").agg(pace).iter_rows())


def _raters(ratings: pl.DataFrame, answers: tuple[str, ...]) -> tuple[Rater, ...]:
    counts = {(rater, answer): count for rater, answer, count in ratings.group_by("rater", "answer").len().iter_rows()}
    paces, raters = _paces(ratings), []
    for name in sorted({rater for rater, _ in counts}):
        given = {answer: counts.get((name, answer), 0) for answer in answers}
        answered = sum(given.values())
        shares = {answer: proportion(count, answered, "No answers yet.") for answer, count in given.items()}
        raters.append(Rater(name, answered, counts.get((name, SKIP), 0), shares, paces.get(name)))
    return tuple(raters)


def _over_time(patterns: Patterns, which: Integers, finished: pl.Series) -> tuple[Period, ...]:
    order = finished.arg_sort(nulls_last=True).to_numpy()[: finished.count()]
    if finished.min() == finished.max():  # such as ratings that were imported with no times of their own
        return ()
    periods, so_far = [], np.zeros_like(patterns.repeats)
    for batch in np.array_split(order, min(MAX_PERIODS, max(1, len(order) // MIN_PERIOD_PAIRS))):
        within = np.bincount(which[batch], minlength=len(so_far))
        so_far = so_far + within
        kappas = (coefficients.fleiss_kappa(Patterns(patterns.counts, repeats)) for repeats in (within, so_far))
        periods.append(Period(finished[int(batch[-1])], *kappas))
    return tuple(periods)


def agreement_figures(ratings: pl.DataFrame, maybe: Maybe | None = None) -> AgreementFigures:
    """All agreement figures of `ratings`: one `answer` per `pair` and `rater`, perhaps with `rated_at`, `seconds`.

    Answers may be yes, no and maybe, numbers or any labels. `maybe` picks the view for the headline and for
    agreement over time; without it, that is the answers as given.
    """
    answered = ratings.filter(pl.col("answer") != SKIP)
    names = tuple(answered["rater"].unique().sort())
    answers, positions = _scale(answered["answer"])
    _refuse_oversized(len(names), len(answers))
    merges = {View.AS_GIVEN: np.eye(len(answers))} | (MERGES if answers == ANSWERS else {})
    headline = View(f"maybe_as_{maybe}") if maybe and answers == ANSWERS else View.AS_GIVEN

    pairs, pair = np.unique(answered["pair"].to_numpy(), return_inverse=True)
    answer, size = _positions(answered["answer"], answers), len(answers)
    cells = (pair, _positions(answered["rater"], names) * size + answer)
    given = sparse.csr_array((np.ones(len(pair)), cells), shape=(len(pairs), len(names) * size))
    rater_pairs = _rater_pairs(given, names, merges, positions)
    counts = np.bincount(pair * size + answer, minlength=len(pairs) * size).reshape(-1, size)
    shared = counts.sum(axis=1) > 1
    patterns, which = _patterns(counts[shared])
    merged = {view: Patterns(patterns.counts @ merge, patterns.repeats) for view, merge in merges.items()}

    if len(rater_pairs) == 1:
        kappas, weighted = rater_pairs[0].kappa, rater_pairs[0].weighted_kappa
    else:
        several = f"Cohen's kappa is for two raters, and there are {len(names)}. See each pair of raters."
        weighted = Estimate.undefined(several if rater_pairs else NO_OVERLAP, patterns.n)
        kappas = dict.fromkeys(merges, weighted)
    over_time: tuple[Period, ...] = ()
    if "rated_at" in answered.columns:
        finished = answered.group_by("pair").agg(pl.col("rated_at").max()).sort("pair")["rated_at"]
        over_time = _over_time(merged[headline], which, finished.filter(shared))
    return AgreementFigures(
        pairs=len(pairs),
        ratings=answered.height,
        answers=answers,
        headline=headline,
        views={
            view: _coefficients(merged[view], answers if view == View.AS_GIVEN else ANSWERS[::2], kappas[view])
            for view in merges
        },
        weighted_kappa=weighted,
        ordinal_alpha=UNORDERED if positions is None else coefficients.krippendorff_alpha(patterns, ordinal=True),
        rater_pairs=rater_pairs,
        raters=_raters(ratings, answers),
        over_time=over_time,
    )


def pairs_in_cell(ratings: pl.DataFrame, answers: dict[str, str]) -> list[int]:
    """The pairs behind one cell of a confusion table, given as {first rater: answer, second rater: answer}."""
    fits = pl.any_horizontal((pl.col("rater") == rater) & (pl.col("answer") == it) for rater, it in answers.items())
    found = ratings.filter(fits).group_by("pair").len()
    return found.filter(pl.col("len") == len(answers))["pair"].sort().to_list()
