"""The evidence behind one pair's scores."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from scoring.similarity.contexts import Contexts
from scoring.similarity.measures.definitions import definition_words
from scoring.similarity.measures.notes import both_and_rarer, context_vectors, inclusions
from scoring.similarity.measures.ontological import ontological
from scoring.similarity.measures.opposites import opposed_words
from scoring.similarity.options import SimilarityOptions
from scoring.similarity.pairs import Pairs
from scoring.similarity.words import STOP_WORDS, stems
from scoring.terminology import Terminology
from scoring.terminology.paths import Step, shortest_path

_CONTEXT_WORDS = 20


@dataclass(frozen=True)
class Explanation:
    shared_words: list[str]  # of the names and definitions
    words_a: list[str]  # that only the first concept has
    words_b: list[str]
    opposites: list[tuple[str, str]]
    path: list[Step] | None
    path_score: float | None
    context_words: list[tuple[str, float]] = field(default_factory=list)  # stems but stop words, and their share
    mentions: tuple[int, int] = (0, 0)
    shared_sentences: int = 0
    shared_notes: int = 0  # that affirm both
    inclusion: tuple[float, float] = (0.0, 0.0)  # of the first concept's contexts in the second's, and the reverse


def _from_notes(pair: Pairs, contexts: Contexts) -> dict[str, Any]:
    vectors = context_vectors(pair.concepts)
    terms = vectors[pair.a].multiply(vectors[pair.b]).tocsr()
    shared = pl.DataFrame({"word": contexts.words["word"].gather(terms.indices), "share": terms.data})
    telling = shared.with_columns(pl.col("share") / terms.data.sum()).filter(~pl.col("word").is_in(stems(STOP_WORDS)))
    mentions = contexts.mentions(pair.concepts.frame["code"])
    return {
        "context_words": telling.sort("share", "word", descending=[True, False]).head(_CONTEXT_WORDS).rows(),
        "mentions": (int(mentions[pair.a[0]]), int(mentions[pair.b[0]])),
        "shared_sentences": int(np.nan_to_num(both_and_rarer(pair, contexts.together)[0][0])),
        "shared_notes": int(np.nan_to_num(both_and_rarer(pair, contexts.affirmed)[0][0])),
        "inclusion": tuple(float(np.nan_to_num(share[0])) for share in inclusions(pair)),
    }


def explain_pair(
    code_a: str, code_b: str, terminology: Terminology, contexts: Contexts | None, options: SimilarityOptions
) -> Explanation:
    pair = Pairs.of(terminology, (terminology.positions([code_a]), terminology.positions([code_b])), contexts, options)
    held, vocabulary = definition_words(pair.concepts)
    first, second = ({vocabulary[column] for column in held[row].indices} for row in (pair.a, pair.b))
    path = shortest_path(terminology, code_a, code_b, options.weights)
    return Explanation(
        shared_words=sorted(first & second),
        words_a=sorted(first - second),
        words_b=sorted(second - first),
        opposites=opposed_words(pair.concepts, pair.a[0], pair.b[0]),
        path=path,
        path_score=None if path is None else float(ontological(pair)[0]),
        **({} if contexts is None else _from_notes(pair, contexts)),
    )
