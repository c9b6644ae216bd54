import itertools
import random

import networkx as nx
import numpy as np
import pytest

from scoring.terminology import Concept, Edge, EdgeKind, Terminology
from scoring.terminology.paths import DEFAULT_WEIGHTS, PathFinder, Step, shortest_path, shortest_paths


def tangle(seed, size=40):
    """A random graph with parallel edges, loops, retired concepts and islands."""
    rng = random.Random(seed)
    concepts = [Concept(f"c{i:02}", f"concept {i}", active=rng.random() < 0.8) for i in range(size)]
    edges = [
        Edge(rng.choice(concepts).code, rng.choice(concepts).code, kind.value, kind)
        for kind in rng.choices(list(EdgeKind), k=rng.randint(size // 2, 3 * size))
    ]
    graph = nx.MultiGraph()
    graph.add_nodes_from(concept.code for concept in concepts)
    graph.add_weighted_edges_from((edge.source, edge.target, DEFAULT_WEIGHTS[edge.kind]) for edge in edges)
    return Terminology.of(concepts, edges), graph


def best_by_enumeration(graph, a, b):
    if not nx.has_path(graph, a, b):
        return -1, 0
    paths = list(nx.all_shortest_paths(graph, a, b))
    totals = [sum(max(e["weight"] for e in graph[u][v].values()) for u, v in itertools.pairwise(p)) for p in paths]
    return len(paths[0]) - 1, max(totals)


@pytest.mark.parametrize("seed", range(6))
def test_a_batch_agrees_with_enumerating_every_shortest_path(seed):
    terminology, graph = tangle(seed)
    pairs = list(itertools.product(terminology.codes, repeat=2))
    lengths, totals = PathFinder(terminology).measure(*(terminology.positions(end) for end in zip(*pairs, strict=True)))
    expected = np.array([best_by_enumeration(graph, a, b) for a, b in pairs])
    assert lengths.tolist() == expected[:, 0].tolist()
    assert totals == pytest.approx(expected[:, 1])


@pytest.mark.parametrize("seed", range(4))
def test_the_steps_are_a_best_shortest_path_made_of_real_edges(seed):
    terminology, graph = tangle(seed, size=20)
    edges = set(terminology.edges.select("source", "target", "type").iter_rows())
    pairs = list(itertools.permutations(terminology.codes, 2))
    paths = shortest_paths(terminology, *zip(*pairs, strict=True))
    assert paths[::7] == [shortest_path(terminology, a, b) for a, b in pairs[::7]]
    for (a, b), steps in zip(pairs, paths, strict=True):
        length, total = best_by_enumeration(graph, a, b)
        if length < 0:
            assert steps is None
            continue
        assert (len(steps), sum(step.weight for step in steps)) == (length, pytest.approx(total))
        assert [a, *(step.end for step in steps)] == [*(step.start for step in steps), b]
        assert all(((s.start, s.end, s.type) if s.forward else (s.end, s.start, s.type)) in edges for s in steps)


def test_a_weight_for_an_edge_type_overrides_its_kind_and_changes_the_route():
    edges = [
        Edge("a", "kidney", "finding site", EdgeKind.ATTRIBUTE),
        Edge("b", "kidney", "finding site", EdgeKind.ATTRIBUTE),
        Edge("a", "parent"),
        Edge("b", "parent"),
    ]
    terminology = Terminology.of([Concept(code, code) for code in ("a", "b", "kidney", "parent")], edges)
    assert shortest_path(terminology, "a", "b")[0].end == "parent"
    assert shortest_path(terminology, "a", "b", {"is_a": 0.6, "finding site": 0.8}) == [
        Step("a", "kidney", "finding site", EdgeKind.ATTRIBUTE, True, 0.8),
        Step("kidney", "b", "finding site", EdgeKind.ATTRIBUTE, False, 0.8),
    ]


def test_a_terminology_without_edges_joins_a_concept_only_to_itself():
    terminology = Terminology.of([Concept("a", "a"), Concept("b", "b")])
    assert shortest_path(terminology, "a", "a") == []
    assert shortest_path(terminology, "a", "b") is None
