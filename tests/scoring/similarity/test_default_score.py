import itertools
import math

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from scoring.similarity import MEASURES, SimilarityOptions, build_contexts, explain_pair, score_pairs
from scoring.similarity.reach import reach_of
from scoring.terminology import Concept, Edge, Terminology

LEXICAL = SimilarityOptions(lexical=True)


def frame(*pairs):
    return pl.DataFrame(pairs, {"code_a": pl.String, "code_b": pl.String}, orient="row")


def between_labels(first, second):
    terminology = Terminology.of([Concept("a", first), Concept("b", second)])
    return score_pairs(frame(("a", "b")), terminology, None, LEXICAL).row(0, named=True)


@pytest.fixture(scope="module")
def table(terminology, contexts, encoder):
    return score_pairs(
        frame(*itertools.product(terminology.codes, repeat=2)), terminology, contexts, SimilarityOptions()
    )


def test_every_measure_is_a_column_and_symmetric(table):
    assert table.columns[4:] == list(MEASURES)
    assert_frame_equal(table[:, 4:], table.sort("code_b", "code_a")[:, 4:])


def test_every_row_has_a_score_and_a_concept_scores_one_with_itself(table):
    assert table["score"].is_between(0, 1).all(ignore_nulls=False)
    assert table.filter(pl.col("code_a") == pl.col("code_b"))["score"].unique().to_list() == [1]


def test_a_score_does_not_depend_on_the_other_rows(table, terminology, contexts):
    for rows in ([5], [27 * 32 + 31], [40, 700, 40, 33]):
        assert_frame_equal(score_pairs(table[rows], terminology, contexts, SimilarityOptions()), table[rows])


def test_no_pairs_give_an_empty_table(terminology):
    assert score_pairs(frame(), terminology, None, LEXICAL).is_empty()


def test_the_score_is_the_documented_mean(table):
    for row in table.filter(pl.col("code_a") != pl.col("code_b")).to_dicts():
        total = 4 * row["closeness"] + row["ancestry"] * (row["lin"] or 0)
        mean = total / 5 if row["note"] is None else (total + row["note"] + row["same_notes"]) / 7
        assert row["score"] == pytest.approx(mean * (1 - row["opposites"] / 2), abs=1e-5)


def test_embedding_and_closeness_agree_with_plain_loops(table, terminology, contexts, encoder):
    def vector(concept):
        names = encoder.encode([concept.label, *concept.synonyms]).mean(axis=0)
        both = names / np.linalg.norm(names) + encoder.encode([": ".join([concept.label, *concept.definitions])])[0]
        return both / np.linalg.norm(both)

    vectors, used = {code: vector(terminology[code]) for code in terminology.codes}, contexts.frequent(6).to_list()
    gap = {a: np.mean(sorted(1 - vectors[a] @ vectors[b] for b in used if b != a)[:10]) for a in vectors}
    for a, b, cosine, closeness in table.select("code_a", "code_b", "embedding", "closeness").rows():
        assert cosine == pytest.approx(vectors[a] @ vectors[b], abs=1e-5)
        assert closeness == pytest.approx(2 ** (-(1 - cosine) / ((gap[a] + gap[b]) / 2)), abs=1e-4)


def test_wording_weighs_rare_words_and_takes_the_best_name():
    terminology = Terminology.of(
        [
            Concept("a", "Arthralgia", synonyms=["Joint pains"]),
            Concept("b", "Knee pain", definitions=["Pain in the largest joint"]),
            Concept("c", "Chest pain"),
            Concept("d", "The"),
        ]
    )
    pain, knee = math.log(1 + 4 / 3), math.log(1 + 4 / 2)
    table = score_pairs(frame(("a", "b"), ("a", "d")), terminology, None, LEXICAL)
    assert table["wording"].to_list() == pytest.approx([(1 + pain / (pain + knee)) / 2, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("first", "second", "opposed"),
    [
        ("Left hip pain", "Right hip pain", 1),
        ("Hyperkalemia", "Hypokalemia", 1),
        ("Nonunion of fracture", "Union of fracture", 1),
        ("Non-healing wound", "Healing wound", 1),
        ("Diabetes type 1", "Diabetes type II", 1),
        ("Diabetes type 2", "Diabetes type II", 0),
        ("Hypertension", "Hypoxia", 0),
        ("Acute on chronic kidney failure", "Chronic kidney failure", 0),
        ("Left hip pain", "Hip pain", 0),
        ("Low back pain", "Lower back pain", 0),
        ("Fever", "Cough", 0),
    ],
)
def test_opposites(first, second, opposed):
    assert between_labels(first, second)["opposites"] == opposed


@pytest.fixture
def ward(corpus):
    terminology = Terminology.of(
        [
            Concept("a", "Acute cough", tag="finding"),
            Concept("b", "Chronic cough", tag="disorder"),
            Concept("c", "Cough", tag="finding"),
            Concept("d", "Rash", tag="finding"),
        ],
        [Edge("a", "c"), Edge("b", "c")],
    )
    texts = ["[a] nightly\n[b] nightly", "no [a] or [b]", "[a] barking", "[b] dry", "[b] smoker", "no [d]", "[c] seen"]
    return terminology, build_contexts(lambda: [corpus([{"text": text} for text in texts])], terminology, LEXICAL)


def test_sharing_a_sentence_and_sharing_a_note_are_told_apart(ward):
    table = score_pairs(frame(("a", "b"), ("a", "d"), ("a", "a")), *ward, LEXICAL)
    assert table["co_mention"].to_list() == pytest.approx([1 / 3, 0, 0], abs=1e-6)
    assert table["same_notes"].to_list() == [1 / 2, 0, 1]


def test_an_explanation_gives_the_words_and_the_path(ward):
    explanation = explain_pair("a", "b", *ward, SimilarityOptions(model="not needed"))
    assert {word for word, _ in explanation.context_words} == {"night", "b", "no"}  # not "a" or "or"
    shares = [share for _, share in explanation.context_words]
    assert shares == sorted(shares, reverse=True)
    assert 0 < sum(shares) < 1
    assert (explanation.mentions, explanation.shared_sentences, explanation.shared_notes) == ((3, 4), 1, 1)
    assert (explanation.shared_words, explanation.words_a, explanation.words_b) == (["cough"], ["acute"], ["chronic"])
    assert explanation.opposites == [("acute", "chronic")]
    assert [(step.end, step.forward) for step in explanation.path] == [("c", True), ("b", False)]
    assert explanation.path_score == pytest.approx(0.8)


def test_an_explanation_without_notes_or_a_path(ward):
    explanation = explain_pair("d", "a", ward[0], None, LEXICAL)
    assert (explanation.context_words, explanation.path, explanation.path_score) == ([], None, None)


def test_reach_gives_shares_of_concepts_and_mentions_and_the_types_paired(ward):
    reach = reach_of(frame(("a", "b"), ("b", "c"), ("a", "c")).with_columns(note=pl.Series([0.9, 0.2, 0.2])), *ward)
    assert (reach.concepts, reach.concept_share, reach.mention_share) == (3, 3 / 4, 8 / 9)
    assert reach.frequency_bias == pytest.approx(1)
    assert reach.types.rows() == [("disorder", "finding", 2), ("finding", "finding", 1)]


def test_equal_labels_are_told_apart_by_their_tags():
    terminology = Terminology.of([Concept("a", "Cyst", tag="disorder"), Concept("b", "Cyst", tag="morphology")])
    table = score_pairs(frame(("a", "b"), ("a", "a")), terminology, None, LEXICAL)
    assert table.select("label_a", "label_b").rows() == [("Cyst (disorder)", "Cyst (morphology)"), ("Cyst", "Cyst")]
