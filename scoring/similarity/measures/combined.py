"""Scores made of other measures."""

from collections.abc import Callable
from functools import partial

import numpy as np

from scoring.similarity.measures.definitions import definitional
from scoring.similarity.measures.embedding import embedding
from scoring.similarity.measures.hierarchy import ancestry
from scoring.similarity.measures.information import intrinsic, lin
from scoring.similarity.measures.notes import note_tfidf
from scoring.similarity.measures.ontological import ontological
from scoring.similarity.measures.opposites import opposites
from scoring.similarity.pairs import Pairs, Scores


def average(*measures: Callable[[Pairs], Scores]) -> Callable[[Pairs], Scores]:
    """The paper's mean of note context and `measures`. No path counts as 0; with no context, the rest are averaged."""

    def compute(pairs: Pairs) -> Scores:
        total = np.sum([np.nan_to_num(measure(pairs)) for measure in measures], axis=0)
        context = np.full(len(pairs), np.nan) if pairs.concepts.contexts is None else note_tfidf(pairs)
        return np.where(np.isnan(context), total / len(measures), (total + context) / (len(measures) + 1))

    return compute


hybrid = average(ontological, definitional)


def score(pairs: Pairs) -> Scores:
    if pairs.concepts.options.method == "paper":
        return hybrid(pairs)
    parts = [definitional, partial(lin, intrinsic), ancestry]
    if pairs.concepts.options.uses_model:
        parts += [embedding] * 2
    return average(*parts)(pairs) * (1 - opposites(pairs) / 2)
