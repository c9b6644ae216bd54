"""The method of Nguyen, Reio and Ichise (2018), "Clinical Ontology Mapping", equations 1 to 4."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from scoring.cache import derived
from scoring.embeddings import Vectors, load_encoder
from scoring.errors import InputError
from scoring.io.word2vec import read_word_vectors
from scoring.mapping.options import Feedback, MapOptions
from scoring.mapping.words import STOP_WORDS
from scoring.progress import Progress
from scoring.terminology import Hierarchy, Terminology
from scoring.terminology.hierarchy import Positions

VERSION = 2
SPARE = 10  # further rows, which move up when one is rejected
CELLS = 4_000_000  # item-by-target scores held at once
POOL = 2_000  # MMR chooses among this many best scores: all of the ICF, and the head of a larger target


def _words(title: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", title) if word.lower() not in STOP_WORDS and word.lower() != "a"]


def title_vectors(titles: Sequence[str], options: MapOptions, progress: Progress) -> tuple[Vectors, NDArray[np.bool_]]:
    """The mean of each title's word vectors, and whether it has any. A word is tried in lower case, then as written."""
    split = [_words(title) for title in titles]
    written = {word for words in split for word in words}
    lower = sorted({word.lower() for word in written})
    if options.word2vec:
        known = read_word_vectors(Path(options.word2vec), written | set(lower), progress)
        if not known:
            raise InputError(f"{Path(options.word2vec).name} has none of the words in these titles.")
    else:
        lower = lower or [""]
        known = dict(zip(lower, load_encoder(options.model).encode_cached(lower, progress), strict=True))
    column = {word: number for number, word in enumerate(known)}
    found = [[n for word in words if (n := column.get(word.lower(), column.get(word))) is not None] for words in split]
    counts = np.array([len(columns) for columns in found])
    shares = np.repeat(1 / counts.clip(min=1), counts).astype(np.float32)
    columns = np.array([n for columns in found for n in columns], dtype=np.int64)
    means = sparse.csr_array((shares, columns, np.r_[0, counts.cumsum()]), (len(titles), len(known)))
    return (means @ np.stack(list(known.values()))).astype(np.float32, copy=False), counts > 0


def similarities(items: Vectors, targets: Vectors) -> Vectors:
    """Equation 1: 1 / exp(Euclidean distance)."""
    squared = np.einsum("ij,ij->i", items, items)[:, None] + np.einsum("ij,ij->i", targets, targets)
    squared -= 2 * items @ targets.T
    scores: Vectors = np.exp(-np.sqrt(squared.clip(min=0)))
    return scores


class Structure:
    """What the equations need of the target's hierarchy."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._ancestors, self.depth = hierarchy.ancestors, hierarchy.depth
        self._descendants = hierarchy.ancestors.T.tocsr()

    def below(self, concept: int) -> NDArray[np.integer]:
        """The concept and its descendants."""
        return self._descendants.indices[self._descendants.indptr[concept] : self._descendants.indptr[concept + 1]]

    def propagate(self, scores: Vectors) -> Vectors:
        """Equation 2, for one item: each concept takes the best score among itself and its descendants."""
        return np.maximum.reduceat(scores[self._descendants.indices], self._descendants.indptr[:-1])

    def wu_palmer(self, concept: int, others: Positions) -> NDArray[np.float64]:
        """Equation 4: 2 × depth(lowest common ancestor) / (depth(y) + depth(z)), with a top concept at depth 1."""
        shared = np.zeros(len(self.depth), np.int16)
        above = self._ancestors.indices[self._ancestors.indptr[concept] : self._ancestors.indptr[concept + 1]]
        for ancestor in above[np.argsort(self.depth[above])]:
            shared[self.below(ancestor)] = self.depth[ancestor]
        # With several parents, an ancestor's shortest path from the top can be longer than its descendant's.
        ratio: NDArray[np.float64] = 2 * shared[others] / (self.depth[concept] + self.depth[others])
        return ratio.clip(max=1)


def select(
    own: Vectors, allowed: NDArray[np.bool_], structure: Structure, count: int, balance: float
) -> Iterator[tuple[int, float, int]]:
    """Equation 3, maximal marginal relevance. Yields each concept, its score, and the descendant that earned it."""
    scores = structure.propagate(own)
    pool = np.flatnonzero(allowed)
    if len(pool) > POOL:
        pool = np.sort(pool[np.argpartition(-scores[pool], POOL)[:POOL]])
    # The first of equal values wins, so this order breaks a parent's tie toward the descendant that earned the score.
    pool = pool[np.lexsort((-structure.depth[pool], own[pool] < scores[pool]))]
    relevance, redundancy = balance * scores[pool].astype(np.float64), np.zeros(len(pool))
    for _ in range(min(count, len(pool))):
        best = np.argmax(relevance - (1 - balance) * redundancy)
        concept = int(pool[best])
        relevance[best] = -np.inf
        redundancy = np.maximum(redundancy, structure.wu_palmer(concept, pool))
        below = structure.below(concept)
        earner = concept if own[concept] == scores[concept] else int(below[np.argmax(own[below])])
        yield concept, float(scores[concept]), earner


def _ranked(items: pl.DataFrame, target: Terminology, options: MapOptions, progress: Progress) -> pl.DataFrame:
    labels, codes = target.concepts["label"].to_list(), items["code"].to_list()
    vectors, usable = title_vectors([*items["label"], *labels], options, progress)
    structure, active = Structure(target.hierarchy), target.scope()
    rows, step = [], max(1, CELLS // len(target))
    for start in range(0, len(codes), step):
        progress("Ranking", start / len(codes))
        block = similarities(vectors[: len(codes)][start : start + step], vectors[len(codes) :])
        block *= usable[len(codes) :] & active
        for row, own in enumerate(block, start):
            for concept, score, earner in select(
                own * usable[row], active, structure, options.top + SPARE, options.mmr_lambda
            ):
                if not score:
                    why = "No word vectors to compare"
                elif earner == concept:
                    why = "The titles have similar words"
                else:
                    why = f"Score earned by {target.codes[earner]} {labels[earner]}"
                rows.append((codes[row], target.codes[concept], score, why))
    schema = {"source_code": pl.String, "target_code": pl.String, "score": pl.Float64, "why": pl.String}
    return pl.DataFrame(rows, schema=schema, orient="row")


def rank(
    source: Terminology,
    items: pl.DataFrame,
    target: Terminology,
    options: MapOptions,
    feedback: Feedback,
    progress: Progress,
) -> pl.DataFrame:
    """The paper learns nothing from decisions, and has no confidence. A rejected pair just makes way for the next."""
    if options.word2vec and (path := Path(options.word2vec)).is_file():
        vectors: object = (str(path.resolve()), path.stat().st_size, path.stat().st_mtime_ns)  # too large to hash
    else:
        vectors = (options.word2vec, load_encoder(options.model).identity)
    settings = (vectors, options.top, options.mmr_lambda)
    folder = derived(
        "paper-suggestions",
        (VERSION, source.checksum, items["code"].to_list(), target.checksum, settings),
        lambda into: _ranked(items, target, options, progress).write_parquet(into / "rows.parquet"),
    )
    pair = {"source_code": pl.String, "target_code": pl.String}
    rejected = pl.DataFrame(list(feedback.rejected), pair, orient="row")
    rows = pl.read_parquet(folder / "rows.parquet").join(rejected, on=list(pair), how="anti", maintain_order="left")
    return rows.with_columns(confidence=None, confident=False, no_target=False, no_target_reason=pl.lit(""))
