"""The sections that a map's items are listed and assigned by."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from scoring.terminology import Terminology

MAX_SECTIONS = 100
MAX_LENGTH = 200


def _branches(source: Terminology, roots: Sequence[str]) -> list[int]:
    """Go down from the top, opening any branch that holds most of the concepts. Larger branches come first."""
    hierarchy, active = source.hierarchy, source.scope()
    tops = source.positions([root for root in roots if root in source])
    opened: list[int] = []
    sizes: dict[int, int] = {}
    level = tops if len(tops) else hierarchy.roots
    total = (hierarchy.subtree(level) & active).sum()
    while len(level := level[active[level]]) and len(sizes) + len(level) <= MAX_SECTIONS:
        sizes |= {int(top): int((hierarchy.subtree(np.array([top])) & active).sum()) for top in level}
        largest = max(sizes, key=sizes.__getitem__)
        if 2 * sizes[largest] <= total or sizes[largest] == 1:
            break
        opened.append(largest)
        del sizes[largest]
        level = hierarchy.children[[largest]].indices.astype(np.int64)
    branches = [top for top, size in sizes.items() if size > 1]
    return [*opened, *sorted(branches, key=sizes.__getitem__, reverse=True)]


def section_names(source: Terminology, roots: Sequence[str]) -> pl.Series:
    """For each concept: its section of a questionnaire, or else the smallest main branch above it, or else its type."""
    concepts = source.concepts
    if (concepts["section"] != "").any():
        return concepts["section"].str.head(MAX_LENGTH)
    names = concepts["tag"].clone()
    for branch in _branches(source, roots):
        names.scatter(np.flatnonzero(source.hierarchy.subtree(np.array([branch]))), concepts["label"][branch])
    return names.str.head(MAX_LENGTH)
