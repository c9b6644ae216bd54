"""From notes and mentions to contexts, a chunk at a time. How the corpus is split never changes the result."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import sparse

from scoring.errors import InputError
from scoring.progress import Progress, silent
from scoring.similarity.contexts import Contexts, FunnelStep
from scoring.similarity.filters import choose_note_types, concepts_in_scope, sections_left_out
from scoring.similarity.options import SimilarityOptions
from scoring.similarity.words import marks, number_words, split_words, stems, tally
from scoring.terminology import Terminology

Chunk = tuple[pl.DataFrame, pl.DataFrame]  # notes, and the mentions in those notes

TEXT_DIGEST = pl.col("text").str.strip_chars().hash().alias("digest")
AFFIRMED = ~pl.any_horizontal("negated", "uncertain", "family")
_CONTEXT_WORD = r"\p{L}[\p{L}\p{N}]*"  # a bare number is a measurement, a date or an identifier
_WHOLE = 60  # shares are integers, since a sum of fractions would depend on its order
_STEPS = ("All notes", "Identical texts counted once", "Concepts of the chosen kinds", "Sections", "Note types")


class _Sum:
    """A sum of sparse matrices that grow wider. Like-sized terms are added first, so the cost stays near linear."""

    def __init__(self) -> None:
        self._terms: list[sparse.csr_array[Any]] = []

    def add(self, term: sparse.csr_array[Any]) -> None:
        while self._terms and self._terms[-1].nnz <= 2 * term.nnz:
            term = self._absorb(term)
        self._terms.append(term)

    def total(self, shape: tuple[int, int]) -> sparse.csr_array[Any]:
        term: Any = sparse.csr_array(shape, dtype=np.int32)
        while self._terms:
            term = self._absorb(term)
        return sparse.csr_array(term)

    def _absorb(self, term: sparse.csr_array[Any]) -> sparse.csr_array[Any]:
        earlier: Any = self._terms.pop()
        earlier.resize(term.shape)
        return sparse.csr_array(earlier + term)


class _SentenceCounter:
    def __init__(self, concepts: int) -> None:
        self.concepts = concepts
        self.columns: dict[str, int] = {}  # by stem
        self.word_columns: dict[str, int] = {}
        self.counts, self.shares, self.together, self.affirmed, self.word_sentences = (_Sum() for _ in range(5))
        self.sentences = 0

    def add(self, texts: pl.Series, mentions: pl.DataFrame) -> None:
        """`mentions` has each mention's `note` (a row of `texts`), its sentence and its concept's `position`."""
        place = ["note", "sentence_start", "sentence_end"]
        mentions = mentions.sort(place).with_columns(sentence=pl.struct(place).rle_id())
        start, end = pl.col("sentence_start"), pl.col("sentence_end")
        sentences = mentions.unique("sentence", maintain_order=True).select(
            pl.lit(texts).gather(pl.col("note")).str.slice(start, end - start)
        )
        rows, words, vocabulary = number_words(split_words(sentences.to_series(), _CONTEXT_WORD))
        new = [word for word in vocabulary if word not in self.word_columns]
        for word, stem in zip(new, stems(new), strict=True):
            self.word_columns[word] = self.columns.setdefault(stem, len(self.columns))
        columns = np.fromiter(map(self.word_columns.get, vocabulary), np.int64, len(vocabulary))
        width = len(self.columns)
        said = tally(rows, columns[words], (sentences.height, width))
        found = marks(
            mentions["position"].to_numpy(), mentions["sentence"].to_numpy(), (self.concepts, sentences.height)
        )
        self.counts.add(found @ said)
        shared: Any = found.astype(np.int64)
        shared.data = np.maximum(_WHOLE // np.bincount(found.indices)[found.indices], 1)
        self.shares.add(shared @ said)
        self.together.add(found @ found.T)
        affirmed = mentions.filter("affirmed")
        noted = marks(affirmed["position"].to_numpy(), affirmed["note"].to_numpy(), (self.concepts, len(texts)))
        self.affirmed.add(noted @ noted.T)
        self.word_sentences.add(sparse.csr_array(np.bincount(said.indices, minlength=width)[None].astype(np.int32)))
        self.sentences += sentences.height

    def contexts(
        self, codes: pl.Series, mentions: NDArray[np.int64], funnel: list[FunnelStep], note_types: pl.DataFrame
    ) -> Contexts:
        rows, width = np.flatnonzero(mentions), len(self.columns)
        words = sorted(self.columns)
        columns = np.array([self.columns[word] for word in words], dtype=np.int64)
        counts, shares = (part.total((self.concepts, width))[rows][:, columns] for part in (self.counts, self.shares))
        square = self.concepts, self.concepts
        together, affirmed = (part.total(square)[rows][:, rows] for part in (self.together, self.affirmed))
        for matrix in (counts, shares, together, affirmed):
            matrix.sort_indices()
        word_sentences = self.word_sentences.total((1, width)).toarray()[0, columns]
        return Contexts(
            pl.DataFrame({"code": codes.gather(rows), "mentions": mentions[rows], "sentences": together.diagonal()}),
            pl.DataFrame({"word": pl.Series(words, dtype=pl.String), "sentences": word_sentences}),
            counts,
            shares,
            together,
            affirmed,
            self.sentences,
            tuple(funnel),
            note_types,
        )


def _locate(
    terminology: Terminology, scope: NDArray[np.bool_], options: SimilarityOptions, chunk: Chunk
) -> pl.DataFrame:
    """The chunk's mentions, with their note's row, their concept's position and the filters that they pass."""
    notes, mentions = chunk
    codes = mentions["code"].unique()
    if not all(code in terminology for code in codes):
        raise InputError("The mentions were found with another terminology. Find them again with this one.")
    positions = terminology.positions(codes)[mentions["code"].cast(pl.Enum(codes)).to_physical().to_numpy()]
    return mentions.select(
        "sentence_start",
        "sentence_end",
        affirmed=AFFIRMED,
        note=pl.col("note_id").cast(pl.Enum(notes["note_id"]), strict=False).to_physical(),
        position=pl.Series(positions),
        in_scope=pl.Series(scope[positions]),
        in_section=~pl.col("section").is_in(sections_left_out(options)),
    ).drop_nulls("note")


def _survey(chunks: Iterable[Chunk], locate: Callable[[Chunk], pl.DataFrame], progress: Progress) -> pl.DataFrame:
    """A row per note: its id, its type, a digest of its text and its number of mentions in scope."""
    parts = []
    for chunk in chunks:
        progress("Choosing note types")
        counted = locate(chunk).filter("in_scope", "in_section")["note"].to_numpy()
        mentions = pl.Series(np.bincount(counted, minlength=chunk[0].height))
        parts.append(chunk[0].select("note_id", "note_type", TEXT_DIGEST, mentions=mentions))
    if not sum(part.height for part in parts):
        raise InputError("There are no notes to read.")
    return pl.concat(parts)


def build_contexts(
    chunks: Callable[[], Iterable[Chunk]],
    terminology: Terminology,
    options: SimilarityOptions,
    progress: Progress = silent,
) -> Contexts:
    """Filter the mentions and count the words around them. Negated mentions count, as in the paper.

    `chunks` is called twice, since which note types are dense and which texts repeat is only known at the end.
    """
    locate = partial(_locate, terminology, concepts_in_scope(terminology, options), options)
    survey = _survey(chunks(), locate, progress)
    note_types = choose_note_types(survey, options)
    # A text filed under several note types stays if any of them does.
    distinct = (
        survey.join(note_types.select("note_type", "kept"), on="note_type")
        .sort("kept", "note_id", descending=[True, False])
        .unique("digest", keep="first")
    )
    type_kept = dict(distinct.select("note_id", "kept").iter_rows())

    counter = _SentenceCounter(len(terminology))
    left = np.zeros((len(_STEPS), len(terminology)), dtype=np.int64)
    done = 0
    for chunk in chunks():
        progress("Counting context words", done / survey.height)
        notes, mentions = chunk[0], locate(chunk)
        kept = pl.Series([type_kept.get(note) for note in notes["note_id"]], dtype=pl.Boolean)
        mentions = mentions.with_columns(kept=kept.gather(mentions["note"]))
        passes = [pl.lit(True), pl.col("kept").is_not_null(), pl.col("in_scope"), pl.col("in_section"), pl.col("kept")]
        for counts, condition in zip(left, passes, strict=True):
            mentions = mentions.filter(condition)
            counts += np.bincount(mentions["position"].to_numpy(), minlength=len(counts))
        if mentions.height:
            counter.add(notes["text"], mentions)
        done += notes.height

    final = sum(type_kept.values())
    steps = zip(
        (*_STEPS, f"Concepts with {options.min_mentions} or more mentions"),
        (survey.height, *[distinct.height] * 3, final, final),
        (*left, np.where(left[-1] >= options.min_mentions, left[-1], 0)),
        strict=True,
    )
    funnel = [FunnelStep(title, notes, int(found.sum()), int((found > 0).sum())) for title, notes, found in steps]
    return counter.contexts(terminology.concepts["code"], left[-1], funnel, note_types)
