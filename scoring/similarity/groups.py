"""Concept groups from rated pairs: the clustering that the paper leaves as future work (section 5.6).

`verdicts` has one row for each pair with a consensus: `code_a`, `code_b`, `verdict` and, optionally, `score`. The
verdict is "yes", "no", or "maybe" for a pair that is accepted only because maybe counts as yes.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import Any

import networkx as nx
import numpy as np
import polars as pl
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
_ENDS = ("code_a", "code_b")
_MOST_MISSING = 12  # a merge that needs more new ratings than this is not worth offering


@dataclass(frozen=True)
class ConceptGroup:
    codes: tuple[str, ...]
    rests_on_maybe: bool  # without its "maybe" pairs the group would not hold


def _numbered(*columns: pl.Series) -> tuple[pl.Series, list[Numbers]]:
    """The sorted codes, and each column as places among them. Numbers are far quicker to compare than text."""
    codes = pl.concat(columns).unique().sort()
    return codes, [column.cast(pl.Enum(codes)).to_physical().to_numpy().astype(np.int64) for column in columns]


def _accepted(verdicts: pl.DataFrame) -> pl.DataFrame:
    return verdicts.filter(pl.col("verdict") != "no")


def concept_groups(verdicts: pl.DataFrame, chain: bool = False) -> list[ConceptGroup]:
    """Disjoint groups, largest first. Accepted pairs merge their groups in turn, the firmest and best-scored first.

    Two groups merge only if every pair across them is accepted. With `chain`, one accepted pair is enough.
    """
    accepted = _accepted(verdicts)
    codes, (a, b) = _numbered(*accepted.select(_ENDS))
    maybe = (accepted["verdict"] == "maybe").to_numpy()
    rank = -accepted["score"].to_numpy() if "score" in accepted.columns else np.zeros(len(a))
    order = np.lexsort((a * len(codes) + b, rank, maybe))
    # By concept: its group's members, and the concepts that were accepted with every one of those.
    members = [[number] for number in range(len(codes))]
    open_to: list[set[int]] = [set() for _ in members]
    turns = a[order].tolist(), b[order].tolist()
    for x, y in zip(*turns, strict=True):
        open_to[x].add(y)
        open_to[y].add(x)
    joined = np.zeros(len(a), dtype=np.bool_)
    for turn, x, y in zip(order.tolist(), *turns, strict=True):
        if members[x] is not members[y] and (chain or open_to[x].issuperset(members[y])):
            merged, common, joined[turn] = sorted(members[x] + members[y]), open_to[x] & open_to[y], True
            for number in merged:
                members[number], open_to[number] = merged, common
    head = np.array([group[0] for group in members], dtype=np.int64)
    needed = joined if chain else head[a] == head[b]
    doubtful, names = set(head[a[needed & maybe]].tolist()), codes.to_list()
    groups = [group for number, group in enumerate(members) if len(group) > 1 and number == group[0]]
    groups.sort(key=len, reverse=True)
    return [ConceptGroup(tuple(names[number] for number in group), group[0] in doubtful) for group in groups]


def missing_pairs(verdicts: pl.DataFrame, groups: Sequence[Sequence[str]]) -> pl.DataFrame:
    """Unrated pairs inside a group, or across two that an accepted pair links and no rejected pair divides.

    `missing` is how many ratings that group or merge still needs. A concept in no group is a group of one.
    """
    grouped = pl.Series([code for group in groups for code in group], dtype=pl.String)
    codes, (a, b, placed) = _numbered(*verdicts.select(_ENDS), grouped)
    lengths, head = np.array([len(group) for group in groups], dtype=np.int64), np.arange(len(codes))
    head[placed] = np.repeat(placed[np.cumsum(lengths) - lengths], lengths)  # a group goes by its first concept
    size = np.bincount(head, minlength=len(codes))

    def key(first: Numbers, second: Numbers) -> Numbers:
        return np.asarray(np.minimum(first, second) * len(codes) + np.maximum(first, second))

    across, rejected = key(head[a], head[b]), (verdicts["verdict"] == "no").to_numpy()
    links, rated = np.unique(across[~rejected], return_counts=True)
    divided = pl.Series(links).is_in(pl.Series(across[rejected]).implode()).to_numpy()
    first, second = np.divmod(links, max(len(codes), 1))
    promising = (first != second) & ~divided & (size[first] * size[second] - rated <= _MOST_MISSING)
    heads = np.flatnonzero(size > 1)
    members = pl.DataFrame({"head": head, "code": np.arange(len(codes))})
    wanted = (
        pl.DataFrame({"first": np.r_[first[promising], heads], "second": np.r_[second[promising], heads]})
        .join(members, left_on="first", right_on="head")
        .join(members, left_on="second", right_on="head")
        .filter((pl.col("first") != pl.col("second")) | (pl.col("code") < pl.col("code_right")))
    )
    wanted = (
        wanted.with_columns(key=key(wanted["code"].to_numpy(), wanted["code_right"].to_numpy()))
        .filter(~pl.col("key").is_in(pl.Series(key(a, b)).implode()))
        .select("key", missing=pl.len().over("first", "second").cast(pl.Int64))
        .sort("missing", "key")
    )
    low, high = np.divmod(wanted["key"].to_numpy(), max(len(codes), 1))
    return pl.DataFrame({"code_a": codes.gather(low), "code_b": codes.gather(high), "missing": wanted["missing"]})


@lru_cache(maxsize=1024)
def _spread(codes: tuple[str, ...], edges: tuple[tuple[str, str, int], ...], seed: int) -> dict[str, Any]:
    """One connected part around the origin. Few parts change from one drawing of a study to the next."""
    piece: nx.Graph[str] = nx.Graph()
    piece.add_nodes_from(codes)
    piece.add_weighted_edges_from(edges)
    return dict(nx.circular_layout(piece) if len(codes) <= 3 else nx.spring_layout(piece, seed=seed))


def network_layout(
    verdicts: pl.DataFrame, groups: Sequence[Sequence[str]], seed: int = 0
) -> dict[str, tuple[float, float]]:
    """A place in the unit square for each concept. Connected parts are laid out alone, then shelved, largest first."""
    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from(sorted(_accepted(verdicts).select(_ENDS).rows()), weight=1)
    for group in groups:
        graph.add_nodes_from(group)
        graph.add_edges_from(combinations(group, 2), weight=2)
    parts = sorted((sorted(part) for part in nx.connected_components(graph)), key=lambda part: (-len(part), part))
    sides = [math.sqrt(len(part)) + 0.5 for part in parts]
    width = 1.15 * math.sqrt(sum(side**2 for side in sides))
    places: dict[str, NDArray[np.float64]] = {}
    x = top = bottom = 0.0
    for part, side in zip(parts, sides, strict=True):
        if x + side > width:
            x, top = 0.0, bottom
        spread = _spread(tuple(part), tuple(graph.edges(part, data="weight")), seed)
        centre = np.array([x, top]) + side / 2
        places |= {code: centre + np.asarray(point) * (side - 1) / 2 for code, point in spread.items()}
        x, bottom = x + side, max(bottom, top + side)
    return {code: (float(point[0] / width), float(point[1] / bottom)) for code, point in places.items()}
