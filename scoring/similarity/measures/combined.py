"""Scores made of other measures."""

from collections.abc import Callable

import numpy as np

from scoring.similarity.measures.definitions import definitional
from scoring.similarity.measures.embedding import closeness
from scoring.similarity.measures.hierarchy import ancestry
from scoring.similarity.measures.information import intrinsic, lin
from scoring.similarity.measures.names import wording
from scoring.similarity.measures.notes import note, note_tfidf, same_notes
from scoring.similarity.measures.ontological import ontological
from scoring.similarity.measures.opposites import opposites
from scoring.similarity.pairs import Pairs, Scores, once


def average(*measures: Callable[[Pairs], Scores]) -> Callable[[Pairs], Scores]:
    """The paper's mean of note context and `measures`. No path counts as 0; with no context, the rest are averaged."""

    def compute(pairs: Pairs) -> Scores:
        total: Scores = np.sum([np.nan_to_num(measure(pairs)) for measure in measures], axis=0)
        context = np.full(len(pairs), np.nan) if pairs.concepts.contexts is None else note_tfidf(pairs)
        return np.where(np.isnan(context), total / len(measures), (total + context) / (len(measures) + 1))

    return compute


hybrid = average(ontological, definitional)


@once
def score(pairs: Pairs) -> Scores:
    """(4 × closeness + ancestry × Lin + note context + same notes) / 7, halved for opposites.

    A term that is undefined for a pair is left out with its weight. A lexical-only run puts wording, at weight 2, and
    Lin, at weight 1, in place of closeness.
    """
    options = pairs.concepts.options
    if options.method == "paper":
        return hybrid(pairs)
    shared = np.nan_to_num(lin(intrinsic, pairs))
    terms = [(4, closeness(pairs))] if options.uses_model else [(2, wording(pairs)), (1, shared)]
    terms.append((1, ancestry(pairs) * shared))
    if pairs.concepts.contexts is not None:
        terms += [(1, note(pairs)), (1, same_notes(pairs))]
    weights, values = (np.array(column) for column in zip(*terms, strict=True))
    mean = (weights @ np.nan_to_num(values)) / (weights @ ~np.isnan(values))
    return np.where(pairs.a == pairs.b, 1.0, mean * (1 - opposites(pairs) / 2))
