"""Suggest target concepts for source concepts. A new ranker is one module and one line in `RANKERS`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from scoring.errors import InputError
from scoring.mapping import paper, ranking
from scoring.mapping.families import chosen
from scoring.mapping.options import Feedback, MapOptions
from scoring.progress import Progress, silent
from scoring.terminology import Terminology

MAX_ITEMS = 100_000
SUGGESTION_SCHEMA = pl.Schema(
    {
        "source_code": pl.String(),
        "rank": pl.Int64(),
        "target_code": pl.String(),
        "score": pl.Float64(),
        "confidence": pl.Float64(),  # the chance that the row is right, where the ranker can tell
        "confident": pl.Boolean(),
        "why": pl.String(),
        "no_target": pl.Boolean(),  # of the item: it probably has no target
        "no_target_reason": pl.String(),
    }
)


@dataclass(frozen=True)
class Ranker:
    """`rank` takes the source, its chosen rows and the target, and gives each item's rows best first, without ranks."""

    title: str
    description: str
    rank: Callable[[Terminology, pl.DataFrame, Terminology, MapOptions, Feedback, Progress], pl.DataFrame]


RANKERS = {
    "ours": Ranker(
        "Recommended",
        "Compares names, wording, definitions and both hierarchies, and learns from each decision.",
        ranking.rank,
    ),
    "paper": Ranker(
        "Word vectors (Nguyen et al., 2018)",
        "Compares the averaged word vectors of titles, then spreads the suggestions over the hierarchy.",
        paper.rank,
    ),
}


def _usable(feedback: Feedback, source: Terminology, target: Terminology) -> Feedback:
    """Decisions about known codes and current targets, once each. Where they conflict, an approval stands."""
    active = target.scope()

    def known(pairs: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
        usable = ((a, b) for a, b in pairs if a in source and b in target and active[target.positions([b])[0]])
        return sorted(dict.fromkeys(usable), key=lambda pair: pair[0])  # an item's main target stays first

    approved = known(feedback.approved)
    linked = {code for code, _ in approved}
    no_maps = {code: str(reason or "") for code, reason in feedback.no_maps if code in source and code not in linked}
    return Feedback(approved, sorted(set(known(feedback.rejected)) - set(approved)), sorted(no_maps.items()))


def _approved_first(rows: pl.DataFrame, feedback: Feedback) -> pl.DataFrame:
    approved = pl.DataFrame(list(feedback.approved), {"source_code": pl.String, "target_code": pl.String}, orient="row")
    items = rows.group_by("source_code").agg(pl.col("score").max())
    first = approved.join(items, on="source_code", maintain_order="left").with_columns(
        confidence=1.0, confident=True, why=pl.lit("Already approved"), no_target=False, no_target_reason=pl.lit("")
    )
    merged = pl.concat([first, rows], how="diagonal_relaxed")
    return merged.unique(["source_code", "target_code"], keep="first", maintain_order=True)


def suggest(
    source: Terminology,
    target: Terminology,
    options: MapOptions = MapOptions(),  # noqa: B008 (frozen)
    codes: Sequence[str] | None = None,
    feedback: Feedback = Feedback(),  # noqa: B008 (frozen)
    progress: Progress = silent,
) -> pl.DataFrame:
    """The best `options.top` targets of each of `codes`, or of every active concept, as `SUGGESTION_SCHEMA`.

    All that does not depend on `feedback` is cached under the releases and `codes`. So pass all of a map's items every
    time, decided or not: ranking them again after a decision is then quick.
    """
    if options.method not in RANKERS:
        raise InputError(f"There is no method “{options.method}”. Choose one of: {', '.join(RANKERS)}.")
    if not target.scope().any():
        raise InputError(f"{target.info.title or 'The target'} has no active concepts to suggest.")
    items = chosen(source, codes)
    if items.is_empty():
        return SUGGESTION_SCHEMA.to_frame()
    if len(items) > MAX_ITEMS:
        raise InputError(f"A map can have {MAX_ITEMS:,} items, not {len(items):,}. Choose a root to map one part.")
    feedback = _usable(feedback, source, target)
    rows = _approved_first(RANKERS[options.method].rank(source, items, target, options, feedback, progress), feedback)
    ranked = rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over("source_code"))
    kept = ranked.filter(pl.col("rank") <= options.top).sort("source_code", "rank")
    return kept.select(SUGGESTION_SCHEMA.names()).cast(SUGGESTION_SCHEMA).with_columns(pl.col(pl.Float64).round(4))
