"""Measures on is-a edges alone. A path climbs to a common ancestor and descends, and its length counts concepts."""

from typing import NamedTuple

import numpy as np

from scoring.similarity.pairs import Pairs, Scores, once
from scoring.similarity.subsumers import nearest_common_ancestor


class Meeting(NamedTuple):
    """The shortest path through a common ancestor, taking the deepest of equally near ones. NaN without one."""

    length: Scores
    depth: Scores  # of that ancestor; a root is at 1
    deepest: int  # the depth of the whole hierarchy


@once
def meeting(pairs: Pairs) -> Meeting:
    hierarchy = pairs.concepts.terminology.hierarchy
    return Meeting(*nearest_common_ancestor(hierarchy, *pairs.ends), int(hierarchy.depth.max(initial=1)))


def cdist(pairs: Pairs) -> Scores:
    """Eq. 1: the length of the path."""
    return meeting(pairs).length


def path(pairs: Pairs) -> Scores:
    """1 / length."""
    return 1 / meeting(pairs).length


def lch(pairs: Pairs) -> Scores:
    """Eq. 2: −log(length / (2 × depth of the hierarchy))."""
    length, _, deepest = meeting(pairs)
    return np.log(2 * deepest / length)


def wup(pairs: Pairs) -> Scores:
    """Eq. 3: 2 × depth(ancestor) / (depth(a) + depth(b)), with both depths taken through that ancestor."""
    length, depth, _ = meeting(pairs)
    return 2 * depth / (2 * depth + length - 1)


def nam(pairs: Pairs) -> Scores:
    """Eq. 4: log((length − 1) × (depth of the hierarchy − depth(ancestor)) + 2)."""
    length, depth, deepest = meeting(pairs)
    return np.log((length - 1) * (deepest - depth) + 2)


@once
def ancestry(pairs: Pairs) -> Scores:
    """1 / steps where one concept is an ancestor of the other, 1 for a concept with itself, and else 0."""
    ancestors = pairs.concepts.terminology.hierarchy.ancestors
    a, b = pairs.ends
    levels = np.maximum(ancestors[a, b], ancestors[b, a]).astype(np.float64)
    return np.where(levels > 0, 1 / np.maximum(levels - 1, 1), 0)


@once
def siblings(pairs: Pairs) -> Scores:
    """1 where two concepts share a parent and neither is an ancestor of the other."""
    parents = pairs.concepts.terminology.hierarchy.parents[pairs.concepts.positions]
    return np.where((pairs.dots(parents) > 0) & (ancestry(pairs) == 0), 1.0, 0.0)
