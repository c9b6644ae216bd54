"""Concept groups from rated pairs: the clustering that the paper leaves as future work (section 5.6).

`verdicts` has a row per pair with a consensus: `code_a`, `code_b`, `verdict` and, optionally, `score`. The verdict is
"yes", "no", or "maybe" for a pair that is accepted only because maybe counts as yes.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
import numpy as np
import polars as pl
from numpy.typing import NDArray

Pair = tuple[str, str]
_ENDS = ("code_a", "code_b")
_MOST_MISSING = 12  # a merge that needs more new ratings than this is not worth offering


@dataclass(frozen=True)
class ConceptGroup:
    codes: tuple[str, ...]
    rests_on_maybe: bool  # without its "maybe" pairs the group would not hold


def _ordered(a: str, b: str) -> Pair:
    return (a, b) if a < b else (b, a)


def _distinct(verdicts: pl.DataFrame) -> pl.DataFrame:
    """Each pair once, lower code first. Of a repeated pair the most cautious verdict stands."""
    pairs = verdicts.filter(pl.col("code_a") != pl.col("code_b")).select(
        code_a=pl.min_horizontal(_ENDS),
        code_b=pl.max_horizontal(_ENDS),
        verdict=pl.col("verdict").cast(pl.Enum(["yes", "maybe", "no"])),
        rank=-pl.col("score") if "score" in verdicts.columns else pl.lit(0),
    )
    return pairs.sort("verdict").unique(_ENDS, keep="last")


def _accepted(verdicts: pl.DataFrame) -> dict[Pair, str]:
    """The verdict of each accepted pair, firmest and best-scored first."""
    accepted = _distinct(verdicts).filter(pl.col("verdict") != "no").sort("verdict", "rank", *_ENDS, nulls_last=True)
    return {(a, b): verdict for a, b, verdict in accepted.drop("rank").iter_rows()}


def concept_groups(verdicts: pl.DataFrame, chain: bool = False) -> list[ConceptGroup]:
    """Disjoint groups, largest first. Accepted pairs merge their groups in turn, the firmest first.

    Two groups merge only if every pair across them is accepted. With `chain`, one accepted pair is enough.
    """
    accepted = _accepted(verdicts)
    group_of = {code: ConceptGroup((code,), False) for code in {code for pair in accepted for code in pair}}
    for (a, b), verdict in accepted.items():
        first, second = group_of[a], group_of[b]
        if first is second:
            continue
        across = [verdict] if chain else [accepted.get(_ordered(x, y)) for x in first.codes for y in second.codes]
        if all(across):
            maybe = "maybe" in across or first.rests_on_maybe or second.rests_on_maybe
            merged = ConceptGroup(tuple(sorted(first.codes + second.codes)), maybe)
            group_of.update(dict.fromkeys(merged.codes, merged))
    groups = [group for code, group in group_of.items() if len(group.codes) > 1 and code == group.codes[0]]
    return sorted(groups, key=lambda group: (-len(group.codes), group.codes))


def missing_pairs(verdicts: pl.DataFrame, groups: Sequence[Sequence[str]]) -> pl.DataFrame:
    """Unrated pairs inside a group, or across two that an accepted pair links and no rejected pair divides.

    `missing` is how many ratings that group or merge still needs. A concept in no group is a group of one.
    """
    known = _distinct(verdicts)
    head_of = {code: group[0] for group in groups for code in group}  # a group goes by its first code
    codes = pl.concat([known["code_a"], known["code_b"], pl.Series(list(head_of), dtype=pl.String)]).unique()
    members = pl.DataFrame({"code": codes, "head": codes.replace(head_of)}).with_columns(size=pl.len().over("head"))
    sizes = members.select("head", "size").unique()
    heads = [pl.col(end).replace(head_of) for end in _ENDS]
    links = (
        known.group_by(first=pl.min_horizontal(heads), second=pl.max_horizontal(heads))
        .agg(rated=pl.len(), divided=(pl.col("verdict") == "no").any())
        .filter(pl.col("first") != pl.col("second"), ~pl.col("divided"))
        .join(sizes, left_on="first", right_on="head")
        .join(sizes, left_on="second", right_on="head")
        .filter(pl.col("size").cast(pl.Int64) * pl.col("size_right") - pl.col("rated") <= _MOST_MISSING)
    )
    within = sizes.filter(pl.col("size") > 1).select(first="head", second="head")
    both = ("code", "code_right")
    return (
        pl.concat([links.select("first", "second"), within])
        .join(members.drop("size"), left_on="first", right_on="head")
        .join(members.drop("size"), left_on="second", right_on="head")
        .filter((pl.col("first") != pl.col("second")) | (pl.col("code") < pl.col("code_right")))
        .with_columns(code_a=pl.min_horizontal(both), code_b=pl.max_horizontal(both))
        .join(known, on=_ENDS, how="anti")
        .select(*_ENDS, missing=pl.len().over("first", "second").cast(pl.Int64))
        .sort("missing", *_ENDS)
    )


def network_layout(
    verdicts: pl.DataFrame, groups: Sequence[Sequence[str]], seed: int = 0
) -> dict[str, tuple[float, float]]:
    """A place in the unit square for each concept. Connected parts are laid out alone, then shelved, largest first."""
    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from(sorted(_accepted(verdicts)), weight=1)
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
        piece: nx.Graph[str] = nx.Graph()
        piece.add_nodes_from(part)  # in a fixed order, which a subgraph view does not keep
        piece.add_edges_from(graph.edges(part, data=True))
        spread = nx.circular_layout(piece) if len(part) <= 3 else nx.spring_layout(piece, seed=seed)
        centre = np.array([x, top]) + side / 2
        places |= {code: centre + np.asarray(point) * (side - 1) / 2 for code, point in spread.items()}
        x, bottom = x + side, max(bottom, top + side)
    return {code: (float(point[0] / width), float(point[1] / bottom)) for code, point in places.items()}
