"""Concept groups from rated pairs: the clustering that the paper leaves as future work (section 5.6).

`verdicts` has a row per pair with a consensus: `code_a`, `code_b`, `verdict` and, optionally, `score`. The verdict is
"yes", "no", or "maybe" for a pair that is accepted only because maybe counts as yes.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

import networkx as nx
import numpy as np
import polars as pl
from numpy.typing import NDArray

Pair = tuple[str, str]
_MOST_MISSING = 12  # a merge that needs more new ratings than this is not worth offering


@dataclass(frozen=True)
class ConceptGroup:
    codes: tuple[str, ...]
    rests_on_maybe: bool  # without its "maybe" pairs the group would not hold


def _ordered(a: str, b: str) -> Pair:
    return (a, b) if a < b else (b, a)


def _by_pair(verdicts: pl.DataFrame) -> dict[Pair, str]:
    """Each pair's verdict, firmest and best-scored first. Of a repeated pair the most cautious verdict stands."""
    firmness = pl.col("verdict").replace_strict({"yes": 0, "maybe": 1, "no": 2})
    score = -pl.col("score") if "score" in verdicts.columns else pl.lit(0)
    ranked = (
        verdicts.filter(pl.col("code_a") != pl.col("code_b"))
        .select(
            a=pl.min_horizontal("code_a", "code_b"),
            b=pl.max_horizontal("code_a", "code_b"),
            verdict="verdict",
            firmness=firmness,
            score=score,
        )
        .sort("firmness", "score", "a", "b", nulls_last=True)
        .unique(["a", "b"], keep="last", maintain_order=True)
    )
    return (
        {(a, b): verdict for a, b, verdict in ranked.select("a", "b", "verdict").iter_rows()} if verdicts.height else {}
    )


def concept_groups(verdicts: pl.DataFrame, chain: bool = False) -> list[ConceptGroup]:
    """Disjoint groups, largest first. Accepted pairs merge their groups in turn, the firmest first.

    Two groups merge only if every pair across them is accepted. With `chain`, one accepted pair is enough.
    """
    known = _by_pair(verdicts)
    accepted = {pair: verdict for pair, verdict in known.items() if verdict != "no"}
    group_of = {code: ConceptGroup((code,), False) for pair in accepted for code in pair}
    for (a, b), verdict in accepted.items():
        first, second = group_of[a], group_of[b]
        if first is second:
            continue
        across = [(a, b)] if chain else (_ordered(*pair) for pair in product(first.codes, second.codes))
        if all(pair in accepted for pair in across):
            maybe = verdict == "maybe" or first.rests_on_maybe or second.rests_on_maybe
            if not chain:
                maybe = maybe or any(
                    accepted[_ordered(*pair)] == "maybe" for pair in product(first.codes, second.codes)
                )
            merged = ConceptGroup(tuple(sorted(first.codes + second.codes)), maybe)
            group_of.update(dict.fromkeys(merged.codes, merged))
    groups = [group for code, group in group_of.items() if len(group.codes) > 1 and code == group.codes[0]]
    return sorted(groups, key=lambda group: (-len(group.codes), group.codes))


def missing_pairs(verdicts: pl.DataFrame, groups: Sequence[Sequence[str]]) -> pl.DataFrame:
    """Unrated pairs inside a group, or across two that an accepted pair links and no rejected pair divides.

    `missing` is how many ratings that group or merge still needs. A concept in no group is a group of one.
    """
    known = _by_pair(verdicts)
    members = {code: (code,) for pair in known for code in pair} | {code: tuple(g) for g in groups for code in g}
    links = {tuple(sorted((members[a], members[b]))) for (a, b), verdict in known.items() if verdict != "no"}
    needs = [[pair for pair in combinations(sorted(group), 2) if pair not in known] for group in groups]
    for first, second in links:
        if first != second:
            across = [_ordered(*pair) for pair in product(first, second)]
            unrated = [pair for pair in across if pair not in known]
            if len(unrated) <= _MOST_MISSING and all(known.get(pair) != "no" for pair in across):
                needs.append(unrated)
    rows = [(*pair, len(pairs)) for pairs in needs for pair in pairs]
    schema = {"code_a": pl.String, "code_b": pl.String, "missing": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row").sort("missing", "code_a", "code_b")


def network_layout(
    verdicts: pl.DataFrame, groups: Sequence[Sequence[str]], seed: int = 0
) -> dict[str, tuple[float, float]]:
    """A place in the unit square for each concept. Connected parts are laid out alone, then shelved, largest first."""
    graph: nx.Graph[str] = nx.Graph()
    graph.add_edges_from(sorted(pair for pair, verdict in _by_pair(verdicts).items() if verdict != "no"), weight=1)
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
