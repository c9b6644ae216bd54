"""The paper's ontological measure (section 3.4)."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from scoring.similarity.pairs import Pairs, Scores, once
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions
from scoring.terminology.paths import path_finder

_SNOMED = "SCTID:"


def path_score(lengths: Positions, totals: NDArray[np.float64], step_penalty: float) -> Scores:
    """Eq. 5: mean(edge weights) − penalty × (edges − 1), floored at 0. A concept scores 1 with itself."""
    score = np.maximum(totals / np.maximum(lengths, 1) - step_penalty * (lengths - 1), 0)
    return np.select([lengths < 0, lengths == 0], [np.nan, 1.0], score)


def _along_edges(pairs: Pairs, terminology: Terminology, a: Positions, b: Positions) -> Scores:
    options = pairs.concepts.options
    paths = path_finder(terminology, options.weights).measure(a, b, pairs.concepts.progress)
    return path_score(*paths, options.step_penalty)


def _mean_over_snomed(pairs: Pairs, snomed: Terminology) -> Scores:
    """The mean over every pair of the two concepts' SNOMED CT codes that has a path."""
    xref = pl.col("xrefs")
    codes = (
        pairs.concepts.frame.select(xref, row=pl.int_range(pl.len()))
        .explode("xrefs")
        .filter(xref.str.starts_with(_SNOMED))
        .select("row", code=xref.str.strip_prefix(_SNOMED))
        .unique()
        .join(snomed.concepts.select("code", position=pl.int_range(pl.len())), on="code")
        .drop("code")
    )
    crossed = (
        pl.DataFrame({"pair": np.arange(len(pairs)), "a": pairs.a, "b": pairs.b})
        .join(codes, left_on="a", right_on="row")
        .join(codes, left_on="b", right_on="row", suffix="_b")
        .sort("pair", "position", "position_b")
    )
    scores = _along_edges(pairs, snomed, crossed["position"].to_numpy(), crossed["position_b"].to_numpy())
    means = crossed.select("pair", score=scores).fill_nan(None).group_by("pair").mean()
    result = np.full(len(pairs), np.nan)
    result[means["pair"].to_numpy()] = means["score"].to_numpy()
    return np.where(pairs.a == pairs.b, 1.0, result)


@once
def ontological(pairs: Pairs) -> Scores:
    """Eq. 5 on the best shortest path. Given a SNOMED CT release, UMLS concepts take the paper's average instead."""
    own = _along_edges(pairs, pairs.concepts.terminology, *pairs.ends)
    if pairs.concepts.snomed is None:
        return own
    averaged = _mean_over_snomed(pairs, pairs.concepts.snomed)
    return np.where(np.isnan(averaged), own, averaged)
