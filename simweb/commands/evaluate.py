"""Measure scores against ratings: each measure's AUC, with its interval and a paired test."""

import argparse
from dataclasses import replace
from pathlib import Path

import polars as pl

from scoring.errors import InputError
from scoring.io.ratings import RatingTable, ScoreTable, read_pair_ratings, read_scores
from scoring.similarity import MEASURES
from scoring.stats.accuracy import accuracy_figures
from scoring.stats.consensus import Maybe, Policy, Rule, judge
from scoring.stats.estimate import to_json
from scoring.stats.learned import LEARNED, learn
from scoring.stats.pairs import MAIN_POOL, pair_key
from scoring.stats.scores import JudgedPairs
from simweb.commands import inputs
from simweb.commands.output import add_output, warn, write_json

ALL_POOLS = "all"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scores", type=Path, metavar="SCORES", help="a table with code_a, code_b and a column per measure")
    add("ratings", type=Path, metavar="RATINGS", help="a table of yes, no and maybe for the same pairs")
    add("--maybe", choices=[it.value for it in Maybe], default=Policy.maybe, help="what maybe counts as (default: yes)")
    add("--rule", choices=[it.value for it in Rule], default=Policy.rule, help="the consensus rule (default: all)")
    add("--required", type=int, metavar="N", help="answers that a pair needs (default: 2, or 1 if none has two)")
    add("--against", metavar="MEASURE", help="test the others against this measure (default: the first)")
    add("--distance", action="append", default=[], metavar="MEASURE", help="a column on which lower is more similar")
    add("--pool", default=MAIN_POOL, help=f"the pool to measure, or {ALL_POOLS} (default: {MAIN_POOL})")
    add("--width", type=float, default=0.05, help="say how many more ratings narrow the interval to this width")
    add("--learn", action="store_true", help="add a model that combines the measures, scored out-of-fold")
    add("--curves", action="store_true", help="add the points of each curve and the table of thresholds")
    inputs.add_reading(parser)
    add_output(parser)


def _pairs(scores: ScoreTable, rated: RatingTable) -> pl.DataFrame:
    """The scored pairs under the ratings' numbers, and those that nobody rated under negative ones."""
    numbers = rated.pairs.select(pair_key(), "pair", "ruling", rated_pool="pool", rated_bracket="bracket")
    pairs = scores.frame.with_columns(pair_key()).join(numbers, on="key", how="left", maintain_order="left")
    if not pairs["pair"].count():
        raise InputError("No rated pair has a score. Check that both tables write their codes the same way.")
    if absent := numbers.height - pairs["pair"].count():
        warn(f"{absent:,} of the {numbers.height:,} rated pairs are not in the table of scores, and are left out.")
    return pairs.with_columns(
        pl.col("pair").fill_null(-1 - pl.int_range(pl.len())),
        pool=pl.coalesce(pl.col("rated_pool").replace(MAIN_POOL, None), "pool"),
        bracket=pl.coalesce(pl.col("rated_bracket").replace("", None), "bracket"),
    )


def _judged(args: argparse.Namespace) -> JudgedPairs:
    options = inputs.table_options(args)
    scores, rated = read_scores(args.scores, options), read_pair_ratings(args.ratings, options)
    inputs.tell(scores.report)
    inputs.tell(rated.report)
    if unknown := set(args.distance) - set(scores.measures):
        raise InputError(f"There is no measure {min(unknown)!r}. Choose from {', '.join(scores.measures)}.")
    usual = Policy.required if rated.ratings["pair"].is_duplicated().any() else 1
    policy = Policy(args.maybe, args.rule, usual if args.required is None else args.required)
    distances = [*args.distance, *(name for name, measure in MEASURES.items() if not measure.higher_is_similar)]
    return JudgedPairs(judge(_pairs(scores, rated), rated.ratings, policy), policy, scores.measures, distances)


def run(args: argparse.Namespace) -> None:
    judged, pool = _judged(args), None if args.pool == ALL_POOLS else args.pool
    if judged.in_pool(pool).frame.is_empty():
        pools = ", ".join(judged.frame["pool"].unique().sort())
        raise InputError(f"No pair is in the pool {pool!r}. Give --pool one of {pools}, {ALL_POOLS}.")
    extras = {}
    if args.learn:
        model = learn(judged, pool=pool)
        judged = model.added_to(judged)
        extras[LEARNED] = to_json({"auc": model.auc, "weights": model.weights})
    figures = accuracy_figures(judged, reference=args.against, pool=pool, width=args.width)
    if not args.curves:
        measures = {name: replace(measure, curve=None) for name, measure in figures.measures.items()}
        figures = replace(figures, measures=measures, thresholds=())
    summary = {
        "pairs": figures.pairs,
        "similar": figures.similar,
        "policy": str(figures.policy),
        "measures": {
            name: {"auc": it.auc.value, "low": it.auc.low, "high": it.auc.high, "reason": it.auc.reason}
            for name, it in figures.measures.items()
        },
    }
    write_json({**summary, **extras, "details": to_json(figures)}, args.output)
