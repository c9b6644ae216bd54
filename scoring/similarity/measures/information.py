"""Measures on information content (IC): how much it says to know that a concept, or one below it, applies."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoring.similarity.pairs import Pairs, Scores, once, ratio
from scoring.similarity.subsumers import most_informative
from scoring.terminology import Hierarchy


class Information(NamedTuple):
    shared: Scores  # the IC of the most informative common ancestor
    both: Scores  # IC(a) + IC(b)


def _content(hierarchy: Hierarchy, counts: NDArray[np.int64]) -> Scores:
    """−log(p) / log(total), where p is the share of all counts that fall on a concept or below it."""
    ancestors = hierarchy.ancestors
    below = np.bincount(ancestors.indices, np.repeat(counts, np.diff(ancestors.indptr)), hierarchy.size)
    content: Scores = 1 - np.log(below) / np.log(max(counts.sum(), 2))
    return content


@once
def intrinsic_content(hierarchy: Hierarchy) -> Scores:
    """Every concept counts once, so a leaf has 1 and a sole root 0."""
    return _content(hierarchy, np.ones(hierarchy.size, dtype=np.int64))


def _information(pairs: Pairs, content: Scores) -> Information:
    a, b = pairs.ends
    return Information(most_informative(pairs.concepts.terminology.hierarchy, content, a, b), content[a] + content[b])


@once
def intrinsic(pairs: Pairs) -> Information:
    return _information(pairs, intrinsic_content(pairs.concepts.terminology.hierarchy))


@once
def from_corpus(pairs: Pairs) -> Information:
    """Every concept counts its mentions and one more, so that an unmentioned concept has a finite IC."""
    terminology, contexts = pairs.concepts.terminology, pairs.concepts.contexts
    assert contexts is not None
    return _information(pairs, _content(terminology.hierarchy, contexts.mentions(terminology.concepts["code"]) + 1))


def resnik(source: Callable[[Pairs], Information], pairs: Pairs) -> Scores:
    """IC(ancestor)."""
    return source(pairs).shared


def lin(source: Callable[[Pairs], Information], pairs: Pairs) -> Scores:
    """2 × IC(ancestor) / (IC(a) + IC(b))."""
    shared, both = source(pairs)
    return ratio(2 * shared, both, otherwise=1)


def jiang_conrath(source: Callable[[Pairs], Information], pairs: Pairs) -> Scores:
    """1 − (IC(a) + IC(b) − 2 × IC(ancestor)) / 2: their distance, turned into a similarity from 0 to 1."""
    shared, both = source(pairs)
    return 1 - both / 2 + shared
