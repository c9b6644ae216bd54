import itertools
import random

import numpy as np
import polars as pl
import pytest

from scoring.mentions import RULES, Finder, Links, MentionOptions
from scoring.mentions.disambiguation import edit_scores, subgraph_scores
from scoring.terminology import Concept, Edge, EdgeKind, Terminology
from scoring.terminology.concepts import TRADE_NAME_OF

JOINT_NOTE, BLOOD_NOTE = "RA with joint swelling and morning stiffness.", "RA with pallor and fatigue."
BACKGROUND = ("Rheumatoid arthritis, joint swelling, morning stiffness.", "Refractory anemia, pallor, fatigue.")


def pairs(*rows):
    return pl.DataFrame([(*row, 1) for row in rows], ["code_a", "code_b", "count"], orient="row")


def meanings_of_ra(found):
    return found.filter(pl.col("text") == "RA")["code"].to_list()


def fates(finder, text):
    return dict(finder.explain(text).select("code", "removed_by").rows())


@pytest.mark.parametrize("pipeline", ["default", "paper"])
def test_ra_is_read_differently_in_a_joint_note_and_an_anemia_note(find, pipeline):
    found = find(JOINT_NOTE, BLOOD_NOTE, *BACKGROUND, pipeline=pipeline)
    assert meanings_of_ra(found) == ["Rheumatoid arthritis", "Refractory anemia"]


def test_the_edit_score_alone_cannot_tell_them_apart(find):
    assert meanings_of_ra(find(JOINT_NOTE, BLOOD_NOTE, *BACKGROUND, disambiguation="ED")) == ["Refractory anemia"] * 2


def test_given_cooccurrence_replaces_the_notes_own(find):
    crossed = pairs(("Pallor", "Rheumatoid arthritis"), ("Refractory anemia", "Joint swelling"))
    found = find(JOINT_NOTE, BLOOD_NOTE, *BACKGROUND, cooccurrence=crossed)
    assert meanings_of_ra(found) == ["Refractory anemia", "Rheumatoid arthritis"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("RA with joint swelling and arthritis.", "HP:0001370"),
        ("RA with pancytopenia and macrocytic anemia.", "HP:0005505"),
    ],
)
def test_the_hierarchy_settles_ra_in_a_single_note(reference_data, text, code):
    from scoring.io.terminologies import load_terminology

    hpo = load_terminology(reference_data / "terminologies" / "hpo-2025.obo.gz")
    assert meanings_of_ra(Finder(hpo).explain(text).filter("chosen")) == [code]


def test_a_definition_holds_throughout_its_own_note_only(find):
    defining = "RA again. Refractory anemia (RA), joint swelling, morning stiffness."
    found = find(defining, JOINT_NOTE, cooccurrence=pairs(("Rheumatoid arthritis", "Joint swelling")))
    assert meanings_of_ra(found) == ["Refractory anemia", "Refractory anemia", "Rheumatoid arthritis"]


def test_a_note_can_coin_an_abbreviation_or_give_one_another_meaning(codes, finder):
    assert codes("Kidney failure (KF). The KF is stable.") == ["Kidney failure"] * 3
    text = "The anterior longitudinal ligament (ALL) is torn."
    assert fates(finder, text) == {"Acute lymphoblastic leukemia": "defined otherwise"}


def test_the_edit_score_is_that_of_the_nearest_preferred_label():
    labels = pl.Series([["sitting", "mitten"], ["Kitten"], ["sitting"]])
    assert edit_scores(pl.Series(["kitten"] * 3), labels).tolist() == [1 / 2, 1, 1 / 4]


def papers_scores(mentions, edges):
    """Section 3.3, step by step. Ties go to the first mention and against the last candidate."""
    mentions = [list(candidates) for candidates in mentions]

    def neighbours(at, concept):
        others = ((other, rival) for other, rivals in enumerate(mentions) if other != at for rival in rivals)
        return [other for other, rival in others if frozenset((concept, rival)) in edges]

    while len(mentions[at := max(range(len(mentions)), key=lambda m: len(mentions[m]))]) > 5:
        mentions[at].remove(min(reversed(mentions[at]), key=lambda concept: len(neighbours(at, concept))))
    scores = {}
    for at, candidates in enumerate(mentions):
        raw = {concept: len(neighbours(at, concept)) * len(set(neighbours(at, concept))) for concept in candidates}
        total = sum(raw.values())
        scores |= {(at, concept): raw[concept] / total if total else 1 / len(raw) for concept in candidates}
    return scores


@pytest.mark.parametrize("seed", range(20))
def test_subgraph_scores_agree_with_a_plain_reading_of_the_paper(seed):
    chance, names = random.Random(seed), [f"c{number:02}" for number in range(20)]
    edges = {frozenset(pair) for pair in itertools.combinations(range(20), 2) if chance.random() < 0.2}
    mentions = [sorted(chance.sample(range(20), chance.randint(1, 9))) for _ in range(6)]
    terminology = Terminology.of(Concept(name, name) for name in names)
    links = Links(terminology, pairs(*((names[a], names[b]) for a, b in edges)), paper=True)
    rows = [(at, concept) for at, candidates in enumerate(mentions) for concept in candidates]
    (mention, concept), zeros = np.array(rows).T, np.zeros(len(rows), dtype=np.int64)

    scores, _ = subgraph_scores(zeros, mention, concept, zeros * 1.0, zeros, links)

    ours = {row: score for row, score in zip(rows, scores, strict=True) if not np.isnan(score)}
    assert ours == pytest.approx(papers_scores(mentions, edges))


def test_the_edit_score_breaks_a_tie_and_pruning_is_explained(make_terminology):
    terminology = make_terminology(
        " | ".join(f"Ache{'s' * n}x; sore spot" for n in range(6)) + " | Sore spots x; sore spot"
    )
    explained = Finder(terminology).explain("a sore spot")
    assert explained.filter("chosen").select("code", "ds").rows() == [("Sore spots x", 0.2)]
    assert explained["removed_by"].drop_nulls().to_list() == ["pruned"] * 2


@pytest.mark.parametrize("pipeline", ["default", "paper"])
def test_the_papers_three_rules(pipeline):
    concepts = [
        Concept("brand", "Percocet"),
        Concept("apap", "Acetaminophen"),
        Concept("oxy", "Oxycodone"),
        Concept("entire", "Entire left foot", synonyms=["Left foot"]),
        Concept("structure", "Structure of left foot", synonyms=["Left foot"]),
        Concept("vertigo", "Benign paroxysmal positional vertigo", synonyms=["BPPV"]),
        Concept("unrelated", "Kidney disorder", synonyms=["BPPV"]),
    ]
    edges = [Edge("brand", substance, TRADE_NAME_OF, EdgeKind.ADDITIONAL) for substance in ("apap", "oxy")]
    finder = Finder(Terminology.of(concepts, edges), MentionOptions(pipeline=pipeline))
    text = "Percocet for the left foot after BPPV."

    assert finder.explain(text).filter("chosen")["code"].to_list() == ["apap", "oxy", "structure", "vertigo"]
    removed = {code: rule for code, rule in fates(finder, text).items() if rule}
    assert removed == {"brand": "trade name", "entire": "structure of", "unrelated": "abbreviation validation"}
    assert set(removed.values()) <= set(RULES)
