"""How close a sentence encoder puts two concepts."""

from dataclasses import replace

import numpy as np

from scoring.embeddings import Vectors, load_encoder
from scoring.similarity.pairs import Concepts, Pairs, Scores, once

_MOST_NAMES = 8
_NEIGHBOURS = 10
_USUAL_GAP = 0.5  # stands in for the distance to the neighbours where there are no notes
_ROWS = 500


def _unit(vectors: Vectors) -> Vectors:
    unit: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    return unit


@once
def embeddings(concepts: Concepts) -> Vectors:
    """Half the mean of a concept's exact names, and half "label: definition"."""
    names, glosses = [], []
    for label, synonyms, definitions in concepts.frame.select("label", "synonyms", "definitions").iter_rows():
        names.append([label, *synonyms][:_MOST_NAMES])
        glosses.append(": ".join([label, *definitions[:1]]))
    texts = [*glosses, *(name for own in names for name in own)]
    vectors = load_encoder(concepts.options.model).encode(texts, concepts.progress)
    starts = np.cumsum([len(glosses), *map(len, names[:-1])])
    return _unit(vectors[: len(glosses)] + _unit(np.add.reduceat(vectors, starts)))


@once
def embedding(pairs: Pairs) -> Scores:
    return pairs.dots(embeddings(pairs.concepts))


@once
def _gaps(concepts: Concepts) -> Scores:
    """Each concept's mean cosine distance to its nearest neighbours among the concepts that the notes use."""
    contexts = concepts.contexts
    if contexts is None or len(codes := contexts.frequent(concepts.options.min_mentions)) <= _NEIGHBOURS:
        return np.full(len(concepts), _USUAL_GAP)
    used = concepts.terminology.positions(codes)
    crowd = concepts if np.array_equal(used, concepts.positions) else replace(concepts, positions=used)
    others = embeddings(crowd).astype(np.float64).T
    gaps: list[Scores] = []
    for start in range(0, len(concepts), _ROWS):
        rows = slice(start, start + _ROWS)
        distances = np.where(concepts.positions[rows, None] == used, np.inf, 1 - embeddings(concepts)[rows] @ others)
        gaps.append(np.partition(distances, _NEIGHBOURS - 1)[:, :_NEIGHBOURS].mean(axis=1))
    return np.concatenate(gaps).clip(0.01)


@once
def closeness(pairs: Pairs) -> Scores:
    """2^(−distance / gap): 1/2 for a pair that is as close as its concepts' nearest neighbours are.

    Dozens of kinds of pain lie close together without being the same, so distance is judged by how crowded a place is.
    """
    gaps = _gaps(pairs.concepts)
    scaled: Scores = np.exp2(-2 * np.maximum(1 - embedding(pairs), 0) / (gaps[pairs.a] + gaps[pairs.b]))
    return scaled
