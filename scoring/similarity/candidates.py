"""Sources of pairs that are worth scoring. Each gives rows of `concepts`, two to a pair, the lower first."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from scoring.embeddings import Vectors
from scoring.similarity.cosines import Block, best_pairs, cosine_blocks
from scoring.similarity.measures.embedding import embeddings
from scoring.similarity.measures.information import intrinsic_content
from scoring.similarity.measures.names import name_vectors
from scoring.similarity.measures.notes import context_vectors
from scoring.similarity.pairs import Concepts
from scoring.similarity.words import unit_rows
from scoring.terminology.hierarchy import Positions


def compare_all(concepts: Concepts, vectors: sparse.csr_array[np.float64] | Vectors, stage: str) -> Iterator[Block]:
    for block in cosine_blocks(vectors):
        concepts.progress(stage, 1 - (1 - block.start / len(concepts)) ** 2)
        yield block


def _lineages(concepts: Concepts) -> sparse.csr_array[np.float64]:
    """Each concept's ancestors, itself included, weighted by their information content."""
    hierarchy = concepts.terminology.hierarchy
    lineages = hierarchy.ancestors[concepts.positions].astype(np.float64)
    lineages.data = intrinsic_content(hierarchy)[lineages.indices]
    return unit_rows(lineages)


def propose(concepts: Concepts, count: int) -> tuple[Positions, list[str]]:
    """The `count` nearest pairs by each source, and for each pair the source that ranks it highest."""
    sources: dict[str, Callable[[Concepts], sparse.csr_array[np.float64] | Vectors]] = {
        "notes": context_vectors,
        "hierarchy": _lineages,
        "names": name_vectors,
    }
    if concepts.options.uses_model:
        sources["embedding"] = embeddings
    found = [
        best_pairs(compare_all(concepts, vectors(concepts), f"Finding candidates by {name}"), count)[0]
        for name, vectors in sources.items()
    ]
    by_rank = np.argsort(np.concatenate([np.arange(len(pairs)) for pairs in found]), kind="stable")
    names = np.repeat(list(sources), [len(pairs) for pairs in found])[by_rank]
    pairs, first = np.unique(np.concatenate(found)[by_rank], axis=0, return_index=True)
    return pairs, names[first].tolist()
