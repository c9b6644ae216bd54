"""The table of every measure for given pairs."""

import numpy as np
import polars as pl

from scoring.progress import Progress, silent
from scoring.similarity.contexts import Contexts
from scoring.similarity.measures import MEASURES
from scoring.similarity.options import SimilarityOptions
from scoring.similarity.pairs import Pairs, Scores
from scoring.terminology import Terminology


def rounded(scores: Scores) -> Scores:
    """Six decimals, so that scores that are equal on paper tie, whatever the order of a sum."""
    return np.round(scores, 6) + 0.0


def score_table(pairs: Pairs) -> pl.DataFrame:
    """Codes, labels and a column for each measure that applies; null where one is undefined for a pair."""
    concepts = pairs.concepts
    a, b = (concepts.frame.select("code", "label", "tag")[rows] for rows in (pairs.a, pairs.b))
    # SNOMED CT has "Abscess" as a disorder and as a morphology; only the tag tells the two apart.
    twins = (a["label"] == b["label"]) & (a["tag"] != b["tag"])
    label = pl.when(twins & (pl.col("tag") != "")).then(pl.format("{} ({})", "label", "tag")).otherwise("label")
    columns = {"code_a": a["code"], "code_b": b["code"]}
    columns |= {"label_a": a.select(label).to_series(), "label_b": b.select(label).to_series()}
    for name, measure in MEASURES.items():
        if measure.applies_to(concepts):
            concepts.progress("Scoring pairs")
            scores = rounded(measure.compute(pairs)) if len(pairs) else np.empty(0)
            columns[name] = pl.Series(scores, dtype=pl.Float64, nan_to_null=True)
    return pl.DataFrame(columns)


def score_pairs(
    pairs: pl.DataFrame,
    terminology: Terminology,
    contexts: Contexts | None,
    options: SimilarityOptions,
    progress: Progress = silent,
    snomed: Terminology | None = None,
) -> pl.DataFrame:
    """Score each row's `code_a` and `code_b`, in the order given. No score depends on the other rows."""
    ends = terminology.positions(pairs["code_a"]), terminology.positions(pairs["code_b"])
    return score_table(Pairs.of(terminology, ends, contexts, options, progress, snomed))
