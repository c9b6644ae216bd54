"""The optional pass that looks up, by their embeddings, the phrases in which the dictionary found nothing."""

import numpy as np
import polars as pl

from scoring.embeddings import Encoder
from scoring.mentions import vocabulary as v
from scoring.mentions.arrays import ranges, running
from scoring.mentions.candidates import Match
from scoring.mentions.layout import Layout
from scoring.mentions.names import Doubt, Origin
from scoring.mentions.rules import STANDING
from scoring.mentions.tokens import Tokens
from scoring.progress import Progress

LEAST_COSINE = 0.85
FEWEST_WORDS, MOST_WORDS = 2, 6
_CELLS = 20_000_000  # cosines held at once


class MeaningIndex:
    def __init__(self, entries: pl.DataFrame, encoder: Encoder, progress: Progress) -> None:
        usable = pl.col("origin").is_in([Origin.LABEL, Origin.SYNONYM]) & ~pl.col("acronym") & ~pl.col("brand")
        names = entries.with_row_index("entry").filter(usable).sort("concept", "name")
        self._names = names.select("entry", "concept", "slot", "origin")
        self._encoder = encoder
        self._vectors = encoder.encode_cached(names["name"].to_list(), progress)

    def extend(self, candidates: pl.DataFrame, tokens: Tokens, layout: Layout) -> pl.DataFrame:
        """Adds the nearest name of each unexplained phrase, if it is near enough."""
        phrases = _unexplained(candidates, tokens, layout)
        if phrases.is_empty() or self._names.is_empty():
            return candidates
        vectors = self._encoder.encode(tokens.phrases(phrases["first"].to_numpy(), phrases["last"].to_numpy()))
        blocks = np.array_split(vectors, 1 + len(vectors) * len(self._vectors) // _CELLS)
        nearest = np.concatenate([(block @ self._vectors.T).argmax(axis=1) for block in blocks])
        near = (vectors * self._vectors[nearest]).sum(axis=1) >= LEAST_COSINE
        found = pl.concat([phrases, self._names[nearest]], how="horizontal").filter(near)
        found = found.with_columns(
            match=Match.MEANING.value, mask=1, traits=0, negated=False, doubt=pl.lit(Doubt.NONE.value, pl.Int8)
        )
        return pl.concat([candidates, found], how="diagonal_relaxed")


def _unexplained(candidates: pl.DataFrame, tokens: Tokens, layout: Layout) -> pl.DataFrame:
    """Runs of words between punctuation, conjunctions and the like, that touch no mention and no stop phrase."""
    cuts = (
        tokens.has(v.BREAK | v.FULL_STOP | v.COMMA | v.CONJUNCTION | v.OPENING | v.CLOSING | v.BARRIER)
        | layout.in_heading
    )
    run = running(cuts | layout.opens_sentence)[1:]
    taken = candidates.filter(STANDING | pl.col("stopped"))
    covered = ranges(taken["first"].to_numpy(), taken["last"].to_numpy() + 1)[1]
    words = np.flatnonzero(tokens.is_content & ~cuts & ~tokens.has(v.FILLER) & ~np.isin(run, run[covered]))
    return (
        pl.DataFrame({"run": run[words], "token": words})
        .group_by("run", maintain_order=True)
        .agg(first=pl.col("token").first(), last=pl.col("token").last(), words=pl.len())
        .filter(pl.col("words").is_between(FEWEST_WORDS, MOST_WORDS))
        .drop("run")
    )
