import json

import polars as pl
import pytest

from scoring.mentions import Scores, compare_disambiguation, evaluate


def mentions(*rows):
    schema = {"note_id": str, "start": int, "end": int, "code": str, "negated": bool}
    return pl.DataFrame(list(rows), schema, orient="row").with_columns(text="code")


def test_scores_by_document_by_span_and_by_overlap():
    labels = mentions(("a", 0, 5, "x", False), ("a", 10, 15, "y", True), ("b", 0, 5, "x", False))
    found = mentions(
        ("a", 0, 5, "x", False), ("a", 12, 15, "y", True), ("a", 20, 25, "x", True), ("b", 0, 5, "z", False)
    )

    result = evaluate(found, labels)

    assert result.document == Scores(2 / 3, 2 / 3, pytest.approx(2 / 3), 2, 3, 3)
    assert result.span == Scores(1 / 4, 1 / 3, pytest.approx(2 / 7), 1, 4, 3)
    assert result.overlap == Scores(2 / 4, 2 / 3, pytest.approx(4 / 7), 2, 4, 3)
    assert result.negated == Scores(1 / 2, 1, pytest.approx(2 / 3), 1, 2, 1)
    assert result.errors.select("note_id", "start", "code", "error").rows() == [
        ("a", 20, "x", "spurious"),
        ("b", 0, "x", "missed"),
        ("b", 0, "z", "spurious"),
    ]


def test_a_share_of_nothing_is_undefined():
    result = json.loads(json.dumps(evaluate(mentions(), mentions(("a", 0, 5, "x", False))).to_json()))
    assert [result["document"][name] for name in ("precision", "recall", "f1")] == [None, 0, 0]
    assert result["negated"]["f1"] is None


def test_methods_are_compared_on_the_ambiguous_mentions(finder, as_notes):
    notes = as_notes("RA, joint swelling.", "RA, pallor.", "RA, pallor. Cough. Hiccups.")
    labels = mentions(
        ("n0", 0, 2, "Rheumatoid arthritis", False),
        ("n1", 0, 2, "Refractory anemia", False),
        ("n1", 4, 10, "Pallor", False),
        ("n2", 0, 2, "Rash", False),
        ("n2", 12, 17, "Asthma", False),
        ("n2", 19, 26, "Cough", False),
    )
    cooccurrence = pl.DataFrame(
        {"code_a": ["Rheumatoid arthritis", "Refractory anemia"], "code_b": ["Joint swelling", "Pallor"], "count": 1}
    )

    comparison = compare_disambiguation(finder, notes, labels, cooccurrence)

    accuracy = comparison.methods.select("method", "ambiguous", "ambiguous_accuracy").rows()
    assert accuracy == [("ED", 2, 0.5), ("DS", 2, 1), ("DS+ED", 2, 1)]
    assert comparison.classes["mentions"].to_list() == [1, 2, 1, 1, 1]
