"""What the two hierarchies say about a pair: concepts that match tend to have relatives that match."""

import numpy as np
import polars as pl

from scoring.mapping.lexical import Matrix, Scores
from scoring.terminology import EdgeKind, Terminology
from scoring.terminology.hierarchy import Positions


def above(terminology: Terminology, concepts: Positions) -> Matrix:
    """Row i marks what `concepts[i]` is a kind or a part of, up to two steps away."""
    upward = (pl.col("kind") == EdgeKind.IS_A.value) | pl.col("type").str.contains(r"(?i)part.?of$")
    followed = terminology.edges.select(upward).to_series().to_numpy()
    ends = tuple(end[followed] for end in terminology.edge_ends)
    step = Matrix((np.ones(followed.sum(), np.float32), ends), (len(terminology), len(terminology)))
    reached = step[concepts]
    return Matrix((reached + reached @ step).sign())


def row_products(left: Matrix, left_rows: Positions, right: Matrix, right_rows: Positions) -> Scores:
    """The dot product of each pair of rows, a block at a time."""
    blocks = (slice(start, start + 50_000) for start in range(0, len(left_rows), 50_000))
    return np.concatenate([left[left_rows[b]].multiply(right[right_rows[b]]).sum(axis=1) for b in blocks])


def support(source_above: Matrix, target_above: Matrix, pairs: pl.DataFrame) -> dict[str, Scores]:
    """For each pair, whether the item's relatives are anchored to the target's relatives, or only elsewhere.

    The matrices are square, and the `anchored` pairs are those that are near certain.
    """
    items, targets, anchored = (pairs[name].to_numpy() for name in ("item", "target", "anchored"))
    shape = (source_above.shape[0], target_above.shape[0])
    anchors = Matrix((np.ones(anchored.sum(), np.float32), (items[anchored], targets[anchored])), shape)
    found = {}
    directions = {"above": (source_above, target_above), "below": (source_above.T.tocsr(), target_above.T.tocsr())}
    for name, (ours, theirs) in directions.items():
        expected = ours @ anchors
        agreeing = row_products(expected, items, theirs, targets)
        found[f"agree_{name}"] = (agreeing > 0).astype(np.float32)
        found[f"differ_{name}"] = ((agreeing == 0) & (expected.sum(axis=1)[items] > 0)).astype(np.float32)
    return found
