import itertools
import math

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.errors import InputError
from scoring.similarity import counts
from scoring.similarity.counts import ConceptCounts, GroupCounts, count_concepts
from scoring.similarity.groups import ConceptGroup, concept_groups, missing_pairs, network_layout

SCHEMA = {"code_a": pl.String, "code_b": pl.String, "verdict": pl.String}
PAIRS = list(itertools.combinations("abcdef", 2))
any_verdicts = st.dictionaries(st.sampled_from(PAIRS), st.sampled_from(["yes", "yes", "maybe", "no"]))


def verdicts(**answers):
    return pl.DataFrame([(*pair, verdict) for pair, verdict in answers.items()], SCHEMA, orient="row")


def test_a_chain_does_not_merge_unless_asked():
    chain = verdicts(ab="maybe", cb="yes")
    assert concept_groups(chain) == [ConceptGroup(("b", "c"), False)]
    assert concept_groups(chain, chain=True) == [ConceptGroup(("a", "b", "c"), True)]


def test_a_group_that_needs_a_maybe_is_marked():
    triangle = verdicts(ab="yes", bc="yes", ac="maybe")
    assert concept_groups(triangle) == [ConceptGroup(("a", "b", "c"), True)]
    assert concept_groups(triangle, chain=True) == [ConceptGroup(("a", "b", "c"), False)]


def test_the_better_score_settles_a_contested_concept():
    contested = verdicts(ab="yes", bc="yes", ac="no").with_columns(score=pl.Series([0.5, 0.9, 0.1]))
    assert concept_groups(contested) == [ConceptGroup(("b", "c"), False)]


@given(any_verdicts)
def test_groups_are_disjoint_fully_accepted_and_cannot_be_merged(answers):
    frame = verdicts(**{a + b: verdict for (a, b), verdict in answers.items()})
    groups = [group.codes for group in concept_groups(frame)]
    grouped = [code for group in groups for code in group]

    def complete(codes):
        return all(answers.get(pair, "no") != "no" for pair in itertools.combinations(sorted(codes), 2))

    assert len(grouped) == len(set(grouped))
    assert all(map(complete, groups))
    parts = groups + [(code,) for code in "abcdef" if code not in grouped]
    assert not any(complete(first + second) for first, second in itertools.combinations(parts, 2))
    assert concept_groups(frame.reverse()) == concept_groups(frame)


def test_missing_pairs_are_those_that_could_complete_a_group_or_a_merge():
    rated = verdicts(ab="yes", bc="yes", ad="yes", bd="no", xy="yes")
    assert missing_pairs(rated, [["a", "b"], ["x", "y", "z"]]).rows() == [("a", "c", 1), ("x", "z", 2), ("y", "z", 2)]


def test_the_layout_keeps_a_group_together_and_repeats():
    rated = verdicts(ab="yes", bc="yes", cd="maybe", xy="yes", ax="no")
    places = network_layout(rated, [["a", "b"], ["x", "y"]])
    assert set(places) == set("abcdxy")
    assert all(0 <= value <= 1 for place in places.values() for value in place)
    assert min(math.dist(p, q) for p, q in itertools.combinations(places.values(), 2)) > 0.05
    assert places == network_layout(rated.reverse(), [["a", "b"], ["x", "y"]])
    assert network_layout(verdicts(), []) == {}


@pytest.fixture
def visits(corpus):
    texts = [
        ("ann", "[a] and [b]\nno [c]"),
        ("ann", "[a] and [b]\nno [c]"),
        ("bob", "[b]\npossible [a]\nmother [c]"),
        ("cat", "well"),
        ("dan", "[a]\n[a]"),
    ]
    return corpus([{"patient": patient, "text": text} for patient, text in texts])


def test_the_patient_matrix_counts_affirmed_mentions_and_keeps_everyone(visits, tmp_path):
    count_concepts([visits]).save(tmp_path)
    table = GroupCounts(ConceptCounts.load(tmp_path), {"Cough": ["a", "b"], "Rash": ["c"]})
    assert pl.concat(table).rows() == [("ann", 2, 0), ("bob", 1, 0), ("cat", 0, 0), ("dan", 2, 0)]
    assert table.coverage.rows() == [("Cough", 2, "a", 2, 3, 1, 0.75), ("Rash", 1, "c", 0, 0, 0, 0)]


def test_the_note_matrix_has_every_note_in_blocks(visits, monkeypatch):
    monkeypatch.setattr(counts, "_BLOCK_CELLS", 2)
    by_note = count_concepts([visits], "note")
    assert [block["Cough"].to_list() for block in GroupCounts(by_note, {"Cough": ["a", "b"]})] == [[2, 2], [1, 0], [2]]
    assert pl.concat(GroupCounts(by_note, {})).height == 5


def test_counting_by_patient_needs_patients(corpus):
    with pytest.raises(InputError, match="Count by note"):
        count_concepts([corpus([{"text": "[a]"}])])
