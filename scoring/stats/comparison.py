"""Two runs, or two studies, on the pairs that they share."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from scoring.stats.accuracy import MeasureAccuracy, measure_accuracy
from scoring.stats.coefficients import cohen_kappas, nominal
from scoring.stats.estimate import Estimate
from scoring.stats.pairs import MAIN_POOL, pair_key
from scoring.stats.scores import JudgedPairs


@dataclass(frozen=True)
class MeasureComparison:
    """One measure in both runs, against the same verdicts. `second.difference` is the second minus the first."""

    first: MeasureAccuracy
    second: MeasureAccuracy


@dataclass(frozen=True)
class Reversal:
    code_a: str
    code_b: str
    first_pair: int
    second_pair: int
    similar_in_first: bool


@dataclass(frozen=True)
class Comparison:
    shared: int
    only_first: int
    only_second: int
    confusion: list[list[int]]  # of pairs judged in both: rows are the first's (not similar, similar)
    kappa: Estimate
    reversals: tuple[Reversal, ...]
    verdicts_from: str  # "first" or "second": whose verdicts the AUCs rest on
    measures: dict[str, MeasureComparison]


def _distinct(judged: JudgedPairs) -> pl.DataFrame:
    rated_first = judged.frame.sort(pl.col("similar").is_null(), maintain_order=True)
    return rated_first.with_columns(pair_key()).unique("key", keep="first", maintain_order=True)


def _measures(first: JudgedPairs, second: JudgedPairs, similar: pl.Series) -> dict[str, MeasureComparison]:
    first, second = (replace(side, frame=side.frame.with_columns(similar)).rated() for side in (first, second))
    sample, measures = first.sample(), {}
    for name in first.measures:
        if name in second.measures:
            before, after, sign = first.ranking(name), second.ranking(name), first.sign(name)
            measures[name] = MeasureComparison(*(measure_accuracy(it, before, sample, sign) for it in (before, after)))
    return measures


def compare(first: JudgedPairs, second: JudgedPairs) -> Comparison:
    """Where the verdicts differ, and each measure's AUC in both, on the main pool of the side that has more of them."""
    all_first, all_second = _distinct(first), _distinct(second)
    left = all_first.join(all_second, on="key", how="semi", maintain_order="left")
    right = left.select("key").join(all_second, on="key", maintain_order="left")
    both = left.select(
        "code_a", "code_b", first_pair="pair", second_pair=right["pair"], first="similar", second=right["similar"]
    ).drop_nulls()
    cells = 2 * both["first"].cast(pl.Int64) + both["second"].cast(pl.Int64)
    table = np.bincount(cells.to_numpy(), minlength=4).reshape(2, 2)
    kappa = cohen_kappas(table[None].astype(float), nominal(2))[0]
    if both.height < 2:
        kappa = Estimate.undefined("Fewer than two pairs have their required ratings in both.", both.height)
    reversals = both.filter(pl.col("first") != pl.col("second")).drop("second")
    from_first = left["similar"].count() >= right["similar"].count()
    judge = left if from_first else right
    # Other pools would inflate the AUCs.
    verdicts = judge.select(pl.when(pl.col("pool") == MAIN_POOL if "pool" in judge.columns else True).then("similar"))
    return Comparison(
        shared=left.height,
        only_first=all_first.height - left.height,
        only_second=all_second.height - left.height,
        confusion=table.tolist(),
        kappa=kappa,
        reversals=tuple(Reversal(*row) for row in reversals.iter_rows()),
        verdicts_from="first" if from_first else "second",
        measures=_measures(replace(first, frame=left), replace(second, frame=right), verdicts.to_series()),
    )
