import math
import random

import networkx as nx
import pytest

from scoring.errors import InputError
from scoring.mapping.options import Feedback, MapOptions
from scoring.mapping.suggestions import suggest
from scoring.terminology import Concept, Edge, Terminology


def options_for(tmp_path, vectors, **settings):
    lines = [f"{len(vectors)} 2", *(f"{word} {x} {y}" for word, (x, y) in vectors.items())]
    (path := tmp_path / "vectors.txt").write_text("\n".join(lines))
    return MapOptions(method="paper", word2vec=str(path), **settings)


@pytest.fixture
def family():
    concepts = [Concept("a", "Mind"), Concept("b", "Memory"), Concept("c", "Gait")]
    return Terminology.of([Concept("x", "Recall of the Past")]), Terminology.of(concepts, [Edge("b", "a")])


VECTORS = {"recall": (0, 0), "past": (2, 0), "the": (50, 50), "memory": (1, 1), "mind": (1, 3), "gait": (4, 4)}


def test_a_parent_takes_its_best_descendants_score_and_yields_the_tie(tmp_path, family):
    rows = suggest(*family, options_for(tmp_path, VECTORS))
    assert rows["target_code"].to_list() == ["b", "a", "c"]
    assert rows["score"].to_list() == pytest.approx([math.exp(-1), math.exp(-1), math.exp(-5)], abs=1e-4)
    assert rows["why"][1] == "Score earned by b Memory"
    assert not rows["confident"].any()


def test_a_rejected_pair_makes_way(tmp_path, family):
    rows = suggest(*family, options_for(tmp_path, VECTORS, top=2), feedback=Feedback(rejected=[("x", "b")]))
    assert rows["target_code"].to_list() == ["a", "c"]


def test_vectors_for_other_words_are_refused(tmp_path, family):
    with pytest.raises(InputError, match="none of the words"):
        suggest(*family, options_for(tmp_path, {"gedächtnis": (1, 1)}))


@pytest.mark.parametrize(("seed", "balance"), [(0, 0.9), (1, 0.5), (2, 1.0), (3, 0.2)])
def test_the_ranking_is_that_of_the_equations_written_out(tmp_path, seed, balance):
    chance = random.Random(seed)
    words = [f"w{n}" for n in range(30)]
    vectors = {word: (chance.uniform(0, 3), chance.uniform(0, 3)) for word in [*words, "item"]}
    tree = nx.DiGraph((chance.choice(words[:n]), words[n]) for n in range(1, len(words)))
    depth = {word: steps + 1 for word, steps in nx.shortest_path_length(tree, "w0").items()}
    own = {word: 1 / math.exp(math.dist(vectors["item"], vectors[word])) for word in words}
    score = {word: max(own[other] for other in {word} | nx.descendants(tree, word)) for word in words}

    def marginal(y):
        shared = (2 * depth[nx.lowest_common_ancestor(tree, y, z)] / (depth[y] + depth[z]) for z in expected)
        return balance * score[y] - (1 - balance) * max(shared, default=0), own[y] == score[y], depth[y]

    expected = []
    for _ in range(5):
        expected.append(max((word for word in words if word not in expected), key=marginal))

    target = Terminology.of((Concept(w, w) for w in words), (Edge(child, parent) for parent, child in tree.edges))
    rows = suggest(Terminology.of([Concept("x", "item")]), target, options_for(tmp_path, vectors, mmr_lambda=balance))
    assert rows["target_code"].to_list() == expected


def test_without_a_file_the_encoder_embeds_single_words(encoder, family):
    rows = suggest(Terminology.of([Concept("x", "Remembering")]), family[1], MapOptions(method="paper"))
    word, title = encoder.encode(["remembering", "memory"])
    assert rows.row(0, named=True)["target_code"] == "b"
    assert rows["score"][0] == pytest.approx(math.exp(-math.dist(word, title)), abs=1e-3)
