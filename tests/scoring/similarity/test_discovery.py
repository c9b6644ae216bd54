import itertools
import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import sparse
from sklearn.metrics.pairwise import cosine_similarity

from scoring.errors import InputError, ModelUnavailableError
from scoring.similarity import SimilarityOptions, build_contexts, cosines, discover, discovery, score_pairs
from scoring.similarity.words import unit_rows


def every_pair(terminology, contexts, options):
    codes = contexts.frequent(options.min_mentions)
    pairs = pl.DataFrame(list(itertools.combinations(codes, 2)), ["code_a", "code_b"], orient="row")
    return score_pairs(pairs, terminology, contexts, options)


def codes(frame):
    return set(frame.select("code_a", "code_b").rows())


@pytest.fixture
def many_blocks(monkeypatch):
    monkeypatch.setattr(cosines, "_BLOCK_CELLS", 1)
    rng = np.random.default_rng(0)
    vectors = sparse.csr_array(rng.random((200, 300)) * (rng.random((200, 300)) < 1 / np.arange(1, 301) ** 0.7))
    return list(cosines.cosine_blocks(unit_rows(vectors))), cosine_similarity(vectors)


def test_the_best_pairs_are_scikit_learns(many_blocks):
    blocks, expected = many_blocks
    pairs, values = cosines.best_pairs(blocks, 500)
    assert len(blocks) > 2
    assert values == pytest.approx(np.sort(expected[np.triu_indices(200, 1)])[::-1][:500], abs=1e-6)
    assert values == pytest.approx(expected[pairs[:, 0], pairs[:, 1]], abs=1e-6)


def test_a_bracket_sample_is_uniform_over_the_blocks(many_blocks):
    blocks, expected = many_blocks
    reservoir = cosines.Reservoir(0.1, 0.4, 2000, np.random.default_rng(0))
    for block in blocks:
        reservoir.add(block)
    inside = np.argwhere(np.triu((expected >= 0.1) & (expected < 0.4), 1))
    assert reservoir.size == len(inside)
    assert len(set(map(tuple, reservoir.pairs)) & set(map(tuple, inside))) == 2000
    assert reservoir.pairs[:, 0].mean() == pytest.approx(inside[:, 0].mean(), abs=3)


def test_the_default_method_keeps_the_best_scores_and_score_pairs_agrees(terminology, contexts):
    options = SimilarityOptions(top=20, lexical=True)
    found = discover(terminology, contexts, options)
    expected = every_pair(terminology, contexts, options).sort("score", descending=True, maintain_order=True)
    assert found.compared == expected.height
    assert_frame_equal(found.pairs.select(expected.columns), expected.head(20))
    assert {"notes", "hierarchy"} <= set(found.pairs["found_by"])


def test_the_papers_method_reorders_the_pairs_above_its_cut_off(terminology, contexts):
    options = SimilarityOptions(method="paper", note_threshold=0.3, bracket_sample=5)
    found, table = discover(terminology, contexts, options), every_pair(terminology, contexts, options)
    main = found.pairs.filter(pool="main")
    assert codes(main) == codes(table.filter(pl.col("note") >= 0.3)) != set()
    assert main["score"].to_list() == sorted(main["hybrid"], reverse=True)
    for bracket, (low, high) in zip(found.brackets, [(0.2, 0.3), (0.1, 0.2), (0, 0.1)], strict=True):
        inside = codes(table.filter(pl.col("note").is_between(low, high, "left")))
        assert bracket.size == len(inside)
        assert len(codes(found.pairs.filter(bracket=bracket.name)) & inside) == bracket.sampled == 5


def test_the_papers_cut_off_scales_to_leave_the_number_asked_for(terminology, contexts):
    options = SimilarityOptions(method="paper", top=15, bracket_sample=1000)
    found, best = (
        discover(terminology, contexts, options),
        every_pair(terminology, contexts, options).top_k(15, by="note"),
    )
    assert codes(found.pairs.filter(pool="main")) == codes(best)
    assert found.note_threshold == pytest.approx(best["note"].min(), abs=1e-5)
    assert len(codes(found.pairs)) == found.pairs.height


@pytest.mark.parametrize("options", [{"lexical": True}, {"method": "paper", "note_threshold": 0.1}])
def test_the_brackets_hold_every_pair_that_was_not_kept(terminology, contexts, monkeypatch, options):
    monkeypatch.setattr(discovery, "_FEWEST_PROPOSALS", 0)
    options = SimilarityOptions(top=3, bracket_sample=10**4, **options)
    found = discover(terminology, contexts, options)
    assert len(found.brackets) >= 3
    assert 3 + sum(bracket.size for bracket in found.brackets) == found.pairs.height == found.compared
    assert codes(found.pairs) == codes(every_pair(terminology, contexts, options))


def test_a_cut_off_that_nothing_reaches_gives_an_empty_table(terminology, contexts):
    pairs = discover(terminology, contexts, SimilarityOptions(method="paper", note_threshold=1)).pairs
    assert pairs.is_empty()
    assert pairs.schema["score"] == pl.Float64


def test_bracket_samples_lie_below_the_main_pool_and_follow_the_seed(terminology, contexts):
    def run(seed):
        return discover(terminology, contexts, SimilarityOptions(top=20, bracket_sample=8, lexical=True, seed=seed))

    found = run(0)
    assert found.pairs["pool"].to_list() == ["main"] * 20 + ["bracket"] * 16
    assert found.pairs["score"].is_sorted(descending=True)
    assert [bracket.size for bracket in found.brackets] == [40, found.compared - 60]
    assert codes(found.pairs) == codes(run(0).pairs) != codes(run(1).pairs)


def test_embeddings_propose_pairs_and_the_model_is_recorded(terminology, contexts, encoder):
    found = discover(terminology, contexts, SimilarityOptions(top=50))
    assert "embedding" in found.pairs["found_by"]
    assert found.model == encoder.name


def test_a_missing_model_is_an_error_unless_the_run_needs_none(terminology, contexts, tmp_path):
    with pytest.raises(ModelUnavailableError):
        discover(terminology, contexts, SimilarityOptions(model=str(tmp_path)))
    found = discover(terminology, contexts, SimilarityOptions(model=str(tmp_path), lexical=True))
    assert "embedding" not in found.pairs.columns


def test_notes_without_mentions_say_what_to_change(terminology, corpus):
    contexts = build_contexts(lambda: [corpus([{"text": "all well"}])], terminology, SimilarityOptions())
    with pytest.raises(InputError, match="lower the minimum"):
        discover(terminology, contexts, SimilarityOptions())


def test_options_survive_json():
    options = SimilarityOptions(groups=(), tags=("finding",), weights={"finding site": 0.6}, top=5)
    assert SimilarityOptions.from_json(json.loads(json.dumps(options.to_json()))) == options


@pytest.mark.parametrize(
    "values",
    [{"top": 0}, {"method": "best"}, {"weights": {"is_a": 2}}, {"note_threshold": 0.5}, {"seed": -1}, {"colour": 1}],
)
def test_bad_options_are_refused(values):
    with pytest.raises(InputError):
        SimilarityOptions.from_json(values)
