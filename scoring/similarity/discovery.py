"""Find the pairs of mentioned concepts that are most worth rating, and samples of those that were passed over."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from scoring.embeddings import load_encoder
from scoring.errors import InputError
from scoring.progress import Progress, silent
from scoring.similarity.candidates import compare_all, propose
from scoring.similarity.contexts import Contexts
from scoring.similarity.cosines import Reservoir, best_pairs
from scoring.similarity.measures.combined import score
from scoring.similarity.measures.notes import tfidf_vectors
from scoring.similarity.options import MAX_PAIRS, SimilarityOptions
from scoring.similarity.pairs import Concepts, Pairs
from scoring.similarity.scores import rounded, score_table
from scoring.terminology import Terminology
from scoring.terminology.hierarchy import Positions

_PROPOSALS_PER_PAIR = 5  # by each source, for each pair that is kept
_FEWEST_PROPOSALS = 5000
REST = "All other pairs"


@dataclass(frozen=True)
class Bracket:
    """Pairs that were passed over. About `size` × the share of its sample that is rated similar were missed."""

    name: str
    size: int
    sampled: int


@dataclass(frozen=True, eq=False)
class Discovery:
    pairs: pl.DataFrame  # the score table, with `pool`, `bracket` and `found_by`; the main pool first, best first
    brackets: tuple[Bracket, ...]
    compared: int
    note_threshold: float | None  # the cut-off that the paper's method used
    model: str


class _Selection(NamedTuple):
    main: Positions
    found_by: list[str]
    samples: list[tuple[Bracket, Positions]]
    note_threshold: float | None = None


def _bracket(name: str, size: int, sample: Positions) -> tuple[Bracket, Positions]:
    return Bracket(name, size, len(sample)), sample


def _span(title: str, low: float, high: float) -> str:
    return f"{title} {low:.3f} to {high:.3f}"


def _sample_outside(pairs: Positions, concepts: int, wanted: int, rng: np.random.Generator) -> tuple[int, Positions]:
    """How many pairs of `concepts` rows are not among `pairs`, and a uniform sample of them. None is ever listed."""
    rows = np.arange(concepts)
    # Number all pairs in order. Those whose lower row is r begin at first[r].
    first = rows * concepts - rows * (rows + 1) // 2
    taken = np.sort(first[pairs[:, 0]] + pairs[:, 1] - pairs[:, 0] - 1)
    size = concepts * (concepts - 1) // 2 - len(taken)
    numbers = rng.choice(size, min(wanted, size), replace=False)
    numbers += np.searchsorted(taken - np.arange(len(taken)), numbers, side="right")  # step over those that are taken
    lower = np.searchsorted(first, numbers, side="right") - 1
    return size, np.column_stack([lower, numbers - first[lower] + lower + 1])


def _ranked(concepts: Concepts, pairs: Positions) -> tuple[Positions, list[float]]:
    """The order of the pairs, best first, and their scores in that order."""
    scores = rounded(score(Pairs(concepts, pairs[:, 0], pairs[:, 1]))) if len(pairs) else np.empty(0)
    order = np.lexsort((pairs[:, 1], pairs[:, 0], -scores))
    return order, scores[order].tolist()


def _select_ours(concepts: Concepts, rng: np.random.Generator) -> _Selection:
    """The best of all sources' proposals. The brackets: the next twice as many, the other proposals, and the rest."""
    top, wanted = concepts.options.top, concepts.options.bracket_sample
    pairs, sources = propose(concepts, max(top * _PROPOSALS_PER_PAIR, _FEWEST_PROPOSALS))
    order, scores = _ranked(concepts, pairs)
    samples = []
    for start, stop in ((top, min(3 * top, len(order))), (3 * top, len(order))):
        if wanted and start < stop:
            sample = pairs[rng.choice(order[start:stop], min(wanted, stop - start), replace=False)]
            samples.append(_bracket(_span("Score", scores[stop - 1], scores[start]), stop - start, sample))
    samples.append(_bracket(REST, *_sample_outside(pairs, len(concepts), wanted, rng)))
    return _Selection(pairs[order[:top]], [sources[row] for row in order[:top]], samples)


def _select_as_paper(concepts: Concepts, rng: np.random.Generator) -> _Selection:
    """The pairs above a cut-off on note context. The brackets are the thirds below it: from 0.5, 0.25 and 0."""
    options, vectors = concepts.options, tfidf_vectors(concepts)
    blocks = compare_all(concepts, vectors, "Finding candidates by notes")
    if (threshold := options.note_threshold) is None:
        pairs, cosines = best_pairs(blocks, options.top)
        threshold = float(cosines.min(initial=1))
    else:
        pairs, _ = best_pairs(blocks, MAX_PAIRS + 1, threshold)
        if len(pairs) > MAX_PAIRS:
            raise InputError(
                f"More than {MAX_PAIRS:,} pairs reach a note similarity of {threshold}. Raise the cut-off."
            )
    main, passed_over = np.split(pairs[_ranked(concepts, pairs)[0]], [options.top])
    samples = []
    if wanted := options.bracket_sample:
        sample = rng.choice(passed_over, min(wanted, len(passed_over)), replace=False)
        samples.append(_bracket("Above the cut-off, but not among the best", len(passed_over), sample))
        edges = [threshold, threshold * 2 / 3, threshold / 3, 0]
        reservoirs = [Reservoir(low, high, wanted, rng) for high, low in pairwise(edges)]
        for block in compare_all(concepts, vectors, "Sampling lower brackets"):
            for reservoir in reservoirs:
                reservoir.add(block)
        samples += [_bracket(_span("Note context", it.low, it.high), it.size, it.pairs) for it in reservoirs]
    return _Selection(main, ["notes"] * len(main), samples, threshold)


def _frequent_concepts(contexts: Contexts, options: SimilarityOptions) -> pl.Series:
    codes = contexts.frequent(options.min_mentions)
    if len(codes) < 2:
        left = "; ".join(f"{step.title.lower()}: {step.concepts:,}" for step in contexts.funnel)
        raise InputError(
            f"Fewer than two concepts are mentioned {options.min_mentions} or more times, so there is no pair to "
            f"compare. Add notes, lower the minimum or widen the filters. Concepts left after each step: {left}."
        )
    return codes


def discover(
    terminology: Terminology,
    contexts: Contexts,
    options: SimilarityOptions,
    progress: Progress = silent,
    snomed: Terminology | None = None,
) -> Discovery:
    positions = terminology.positions(_frequent_concepts(contexts, options))
    concepts = Concepts(terminology, positions, contexts, options, progress, snomed)
    select = _select_as_paper if options.method == "paper" else _select_ours
    main, found_by, samples, threshold = select(concepts, np.random.default_rng(options.seed))

    samples = [(bracket, sample) for bracket, sample in samples if bracket.sampled]
    chosen = np.concatenate([main, *(sample for _, sample in samples)])
    names = [bracket.name for bracket, _ in samples for _ in range(bracket.sampled)]
    table = score_table(Pairs(concepts, chosen[:, 0], chosen[:, 1])).with_columns(
        pool=pl.Series(["main"] * len(main) + ["bracket"] * len(names), dtype=pl.String),
        bracket=pl.Series([""] * len(main) + names, dtype=pl.String),
        found_by=pl.Series(found_by + ["sample"] * len(names), dtype=pl.String),
    )
    return Discovery(
        table.sort("pool", "score", "code_a", "code_b", descending=[True, True, False, False]),
        tuple(bracket for bracket, _ in samples),
        len(concepts) * (len(concepts) - 1) // 2,
        threshold,
        load_encoder(options.model).name if options.uses_model else "",
    )
