import itertools
import math
import re
from collections import Counter, defaultdict

import polars as pl
import pytest
import Stemmer

from scoring.similarity import SimilarityOptions, score_pairs
from scoring.terminology import Concept, Edge, EdgeKind, Terminology

PAPER = SimilarityOptions(method="paper")


def scored(terminology, *pairs, contexts=None, options=PAPER, **more):
    frame = pl.DataFrame(pairs, ["code_a", "code_b"], orient="row")
    return score_pairs(frame, terminology, contexts, options, **more)


def chain(*kinds):
    codes = [f"s{number}" for number in range(len(kinds) + 1)]
    edges = [Edge(a, b, kind.value, kind) for (a, b), kind in zip(itertools.pairwise(codes), kinds, strict=True)]
    return Terminology.of([Concept(code, code, active=code != "s0") for code in [*codes, "island"]], edges)


def test_the_worked_example_of_the_ontological_measure():
    amnesia = chain(EdgeKind.HISTORICAL, EdgeKind.IS_A, EdgeKind.HISTORICAL)
    assert scored(amnesia, ("s0", "s3"), ("s3", "s0"))["ontological"].round(4).to_list() == [0.5333, 0.5333]


def test_the_worked_example_of_the_definitional_measure():
    names = ["Muscle tenderness", "Muscle soreness", "Tender muscles"]
    terminology = Terminology.of(
        [
            Concept("a", "Skeletal muscle tender", True, ["Skeletal muscle tender (finding)"], names, tag="finding"),
            Concept("b", "Tender muscles", preferred=["Tender muscles (finding)"], tag="finding"),
            Concept("c", "Sore throat", preferred=["Sore throat (finding)"], tag="finding"),
        ]
    )
    assert scored(terminology, ("a", "b"), ("b", "c"))["definitional"].to_list() == [1, 0]


def test_a_long_path_scores_zero_and_no_path_has_no_score():
    table = scored(chain(*[EdgeKind.QUALIFIER] * 4), ("s0", "s4"), ("s0", "island"), ("s1", "s1"))
    assert table["ontological"].to_list() == [0, None, 1]
    assert table["score"].to_list() == [0, 0, 1]


def test_weights_and_the_penalty_can_be_edited():
    options = SimilarityOptions(method="paper", weights={"attribute": 0.8}, step_penalty=0.1)
    table = scored(chain(EdgeKind.IS_A, EdgeKind.ATTRIBUTE), ("s0", "s2"), options=options)
    assert table["ontological"].item() == pytest.approx(0.8)


def test_umls_concepts_average_over_their_snomed_codes_or_else_use_their_own_edges():
    umls = Terminology.of(
        [
            Concept("C1", "one", xrefs=["SCTID:s0", "SCTID:s1", "MESH:s2"]),
            Concept("C2", "two", xrefs=["SCTID:s2", "SCTID:absent"]),
            Concept("C3", "three"),
        ],
        [Edge("C3", "C2", "part of", EdgeKind.ADDITIONAL)],
    )
    table = scored(umls, ("C1", "C2"), ("C2", "C3"), ("C1", "C1"), snomed=chain(EdgeKind.IS_A, EdgeKind.IS_A))
    assert table["ontological"].to_list() == pytest.approx([(0.8 + 1) / 2, 0.7, 1])


def test_definitional_overlap_agrees_with_sets(terminology):
    words = {
        code: set(" ".join(terminology[code].names + terminology[code].definitions).split())
        for code in terminology.codes
    }
    pairs = list(itertools.product(words, repeat=2))
    expected = [len(words[a] & words[b]) / min(len(words[a]), len(words[b])) for a, b in pairs]
    assert scored(terminology, *pairs)["definitional"].to_list() == pytest.approx(expected, abs=1e-6)


def test_lesk_sums_the_squares_of_shared_phrases_with_the_parents_texts():
    terminology = Terminology.of(
        [
            Concept("a", "Cramp", definitions=["Sudden painful contraction of the calf, lasting minutes"]),
            Concept("b", "Spasm", definitions=["A sudden painful contraction, often over within minutes"]),
            Concept("c", "Night cramp"),
            Concept("d", "Leg cramp by night"),
        ],
        [Edge("c", "a"), Edge("d", "c")],
    )
    assert scored(terminology, ("a", "b"), ("c", "b"), ("d", "b"))["lesk"].to_list() == [3**2 + 1, 3**2 + 1, 0]


def context_vectors(notes, divided):
    stem = Stemmer.Stemmer("english").stemWords
    lines = [line for text in notes["text"] for line in text.splitlines()]
    holding = Counter(word for line in lines for word in set(stem(re.findall(r"\w+", line))))
    vectors = defaultdict(Counter)
    for line in lines:
        codes = set(re.findall(r"\[(\w+)\]", line))
        for code, word in itertools.product(codes, stem(re.findall(r"\w+", line))):
            vectors[code][word] += math.log(len(lines) / holding[word]) / (len(codes) if divided else 1)
    return {code: Counter({w: x / math.hypot(*v.values()) for w, x in v.items()}) for code, v in vectors.items()}


@pytest.mark.parametrize("method", ["paper", "ours"])
def test_note_context_is_the_cosine_of_tf_idf_vectors(terminology, contexts, notes_and_mentions, method):
    plain, own = (context_vectors(notes_and_mentions[0], divided) for divided in (False, method == "ours"))
    pairs = list(itertools.product(own, repeat=2))
    table = scored(terminology, *pairs, contexts=contexts, options=SimilarityOptions(method=method, lexical=True))
    for column, vectors in (("note", own), ("note_tfidf", plain)):
        expected = [sum(weight * vectors[b][word] for word, weight in vectors[a].items()) for a, b in pairs]
        assert table[column].to_list() == pytest.approx(expected, abs=1e-6)
    within = {(a, b): sum(weight**2 for word, weight in own[a].items() if word in own[b]) for a, b in pairs}
    assert table["inclusion"].to_list() == pytest.approx([max(within[a, b], within[b, a]) for a, b in pairs], abs=1e-6)


def test_the_averages_and_a_concept_that_the_notes_never_mention(terminology, contexts):
    seen, unseen = scored(terminology, ("c01", "c02"), ("c01", "c28"), contexts=contexts).to_dicts()
    note, ontological, definitional = seen["note"], seen["ontological"], seen["definitional"]
    assert [seen["note_ontological"], seen["note_definitional"], seen["hybrid"], seen["score"]] == pytest.approx(
        [(note + ontological) / 2, (note + definitional) / 2, *[(note + ontological + definitional) / 3] * 2], abs=1e-5
    )
    assert unseen["note"] is None
    assert unseen["score"] == pytest.approx((unseen["ontological"] + unseen["definitional"]) / 2, abs=1e-5)
