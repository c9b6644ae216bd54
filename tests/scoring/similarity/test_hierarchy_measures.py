import itertools
import math
from collections import Counter

import networkx as nx
import polars as pl
import pytest

from scoring.similarity import SimilarityOptions, score_pairs
from scoring.terminology import Concept, Edge, Terminology


def all_scores(terminology, contexts=None):
    pairs = pl.DataFrame(list(itertools.product(terminology.codes, repeat=2)), ["code_a", "code_b"], orient="row")
    return score_pairs(pairs, terminology, contexts, SimilarityOptions(lexical=True)).to_dicts()


def upward_graph(terminology):
    graph = nx.DiGraph(terminology.edges.select("source", "target").rows())
    return graph, dict(nx.all_pairs_shortest_path_length(graph))


def test_path_measures_follow_the_papers_equations(terminology):
    graph, up = upward_graph(terminology)
    depth = {code: 1 + min(steps for top, steps in up[code].items() if not graph.out_degree(top)) for code in graph}
    deepest = max(depth.values())
    for row in all_scores(terminology):
        a, b = row["code_a"], row["code_b"]
        expected = dict.fromkeys(["cdist", "path", "lch", "wup", "nam"])
        if common := up[a].keys() & up[b].keys():
            top = min(common, key=lambda top: (up[a][top] + up[b][top], -depth[top]))
            length = up[a][top] + up[b][top] + 1
            expected = {
                "cdist": length,
                "path": 1 / length,
                "lch": -math.log(length / (2 * deepest)),
                "wup": 2 * depth[top] / (depth[top] + up[a][top] + depth[top] + up[b][top]),
                "nam": math.log((length - 1) * (deepest - depth[top]) + 2),
            }
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def check_information(terminology, rows, weight, suffix=""):
    graph, up = upward_graph(terminology)
    total = sum(map(weight, graph))
    ic = {c: -math.log(sum(map(weight, nx.ancestors(graph, c) | {c})) / total) / math.log(total) for c in graph}
    for row in rows:
        a, b = row["code_a"], row["code_b"]
        expected = [None] * 3
        if common := up[a].keys() & up[b].keys():
            shared, both = max(ic[top] for top in common), ic[a] + ic[b]
            expected = [shared, 2 * shared / both if both else 1, 1 - (both - 2 * shared) / 2]
        assert [row[name + suffix] for name in ("resnik", "lin", "jiang_conrath")] == pytest.approx(expected, abs=1e-6)


def test_information_content_from_the_hierarchy_and_from_the_corpus(terminology, contexts, notes_and_mentions):
    rows, counts = all_scores(terminology, contexts), Counter(notes_and_mentions[1]["code"])
    check_information(terminology, rows, lambda code: 1)
    check_information(terminology, rows, lambda code: counts[code] + 1, "_corpus")


def test_information_content_in_a_hierarchy_of_hundreds():
    concepts = [Concept(f"c{i:03}", "x") for i in range(400)]
    edges = {Edge(f"c{i:03}", f"c{parent:03}") for i in range(1, 400) for parent in (i // 2, i * 7 % 11 * i // 11)}
    terminology = Terminology.of(concepts, edges)
    pairs = pl.DataFrame({"code_a": terminology.codes * 8}).with_columns(code_b=pl.col("code_a").shuffle(0))
    rows = score_pairs(pairs, terminology, None, SimilarityOptions(lexical=True)).to_dicts()
    check_information(terminology, rows, lambda code: 1)


def test_ancestry_and_siblings(terminology):
    graph, up = upward_graph(terminology)
    for row in all_scores(terminology):
        a, b = row["code_a"], row["code_b"]
        steps = up[a].get(b, up[b].get(a))
        assert row["ancestry"] == pytest.approx(0 if steps is None else 1 / max(steps, 1), abs=1e-6)
        assert row["siblings"] == (steps is None and bool(set(graph[a]) & set(graph[b])))
